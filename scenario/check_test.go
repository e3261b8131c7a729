package scenario_test

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/testfake"
	"github.com/understudy/understudy/llm"
	. "github.com/understudy/understudy/scenario" //nolint:revive // the checks read as sentences
)

func holds(t *testing.T, run *played, checks ...Check) {
	t.Helper()
	assert.NoError(t, Verify(run, checks...))
}

// failsWith expects a failure whose reason, without the trajectory, has each part.
func failsWith(t *testing.T, run *played, check Check, parts ...string) {
	t.Helper()
	outcome := Evaluate(run, check)[0]
	if assert.Error(t, outcome.Err, "%s held", check) {
		for _, part := range parts {
			assert.Contains(t, outcome.Reason, part)
		}
	}
}

func TestAssertReportsOnceAndGoesOn(t *testing.T) {
	wentOn := false
	fake := testfake.Run(t, func(fake *testfake.T) {
		assert.True(t, Assert(fake, playOrders(), Answer(Contains("3 recent"))))
		assert.False(t, fake.Failed())
		wentOn = !Assert(fake, playOrders(), Calls(), Answer(Contains("100%d")))
	})
	assert.True(t, wentOn && fake.Failed())
	assert.Contains(t, fake.Logged(), "100%d")
	assert.Equal(t, 1, strings.Count(fake.Logged(), "trajectory:"))
}

func TestEvaluate(t *testing.T) {
	outcomes := Evaluate(playOrders(), ErrorsAreJSON(), MaxSteps(3), Custom("is quiet", func(llm.Transcript) error { return io.EOF }))
	require.Len(t, outcomes, 2)
	assert.Equal(t, Outcome{Check: "at most 3 model calls"}, outcomes[0])
	assert.Equal(t, "is quiet", outcomes[1].Check)
	assert.ErrorIs(t, outcomes[1].Err, io.EOF)
}

func TestWrongArgumentNamesPositionToolPathAndValues(t *testing.T) {
	run := calling(did("geo", "{}"), did("weather", `{"at":[{"city":"Rome"}]}`))
	failsWith(t, run, Calls(Call("geo"), Call("weather").With(llm.Args{"at": []llm.Args{{"city": "Oslo"}}})),
		"call 2 (weather, step 2)", ".at[0].city", `want: "Oslo"`, `got:  "Rome"`)
}

func TestWrongOrderAndWrongAnswerNameTheStep(t *testing.T) {
	failsWith(t, playOrders(), Calls(Call("fetch_orders"), Call("resolve_customer")), "step 1", "want: fetch_orders", "got:  resolve_customer")
	failsWith(t, playOrders(), Answer(Contains("4 recent")), "step 3", `want: contains "4 recent"`, `got:  "Customer C-1007 has 3`)
}

func TestAnyOrderListsMissingAndSurplusApart(t *testing.T) {
	failsWith(t, calling(did("a", "{}"), did("c", "{}")), CallsInAnyOrder(Call("b"), Call("a")), "missing:\n  b\nsurplus:\n  step 2: c({})")
}

func TestACallExpectedTwiceMustComeTwice(t *testing.T) {
	ping, want := did("ping", "{}"), Call("ping").With(llm.Args{})
	for _, check := range []Check{
		Calls(want, want), CallsInOrder(want, want), CallsInAnyOrder(want, want), CallsInclude(want, want), Times(2, want), AtLeast(2, want),
	} {
		holds(t, calling(ping, ping), check)
		failsWith(t, calling(ping), check)
	}
}

func TestAnyOrderIsNotGreedy(t *testing.T) {
	loose, exact := Call("book"), Call("book").With(llm.Args{"id": 1})
	one, two := did("book", `{"id":1}`), did("book", `{"id":2}`)
	for _, run := range []*played{calling(one, two), calling(two, one)} {
		holds(t, run, CallsInAnyOrder(loose, exact), CallsInAnyOrder(exact, loose), CallsInclude(loose, exact), CallsWithin(loose, exact))
	}
	failsWith(t, calling(two, two), CallsInAnyOrder(loose, exact))
}

func TestOneCallsArgumentsCanBeIgnored(t *testing.T) {
	check := Calls(Call("log"), Call("save").With(llm.Args{"id": 1}))
	log := did("log", `{"at":"2026-01-02T03:04:05Z"}`)
	holds(t, calling(log, did("save", `{"id":1}`)), check)
	failsWith(t, calling(log, did("save", `{"id":2}`)), check, ".id")
}

func TestOptionalArgument(t *testing.T) {
	check := Calls(Call("list").With(llm.Args{"status": "open", "page": Optional(1)}))
	holds(t, calling(did("list", `{"status":"open"}`)), check)
	holds(t, calling(did("list", `{"status":"open","page":1}`)), check)
	failsWith(t, calling(did("list", `{"status":"open","page":2}`)), check, ".page", "got:  2")
	failsWith(t, calling(did("list", `{"status":"open","purge":true}`)), check, ".purge", "want: no such field")
}

func TestTogether(t *testing.T) {
	a, b, c := did("a", "{}"), did("b", "{}"), did("c", "{}")
	pair := Together(Call("a"), Call("b"))
	for _, check := range []Check{Calls(pair, Call("c")), CallsInOrder(pair, Call("c"))} {
		holds(t, play("Go.").turn(a, b).turn(c).says("Done."), check)
		holds(t, play("Go.").turn(b, a).turn(c).says("Done."), check)
		failsWith(t, calling(a, b, c), check)
		failsWith(t, play("Go.").turn(a, b, c).says("Done."), check)
		failsWith(t, play("Go.").turn(c).turn(a, b).says("Done."), check)
	}
	crowded := play("Go.").turn(c, a, b).says("Done.")
	holds(t, crowded, CallsInOrder(pair))
	failsWith(t, crowded, Calls(Call("c"), pair), "shares its turn")
	failsWith(t, crowded, CallsInOrder(Call("c"), pair))
}

func TestCalledIsNotSucceeded(t *testing.T) {
	run, pay := calling(did("pay", `{"n":1}`).failing("declined")), Call("pay").With(llm.Args{"n": 1})
	holds(t, run, Calls(pay))
	failsWith(t, run, Calls(pay.Succeeds()), "want: success", `an error: "declined"`)
}

func TestFailureThenSuccess(t *testing.T) {
	pay := did("pay", "{}")
	for _, content := range []string{"card declined", `{"error":"card declined"}`} {
		run := calling(pay.failing(content), pay.giving(`{"paid": 1.0}`))
		holds(t, run, Calls(Call("pay").Fails(Equals("card declined")), Call("pay").Succeeds().Returns(llm.Args{"paid": 1})))
		failsWith(t, run, Calls(Call("pay").Fails(Contains("expired")), Call("pay")), "wrong error")
		failsWith(t, run, Calls(Call("pay"), Call("pay").Fails()), "want: an error")
		failsWith(t, run, Calls(Call("pay"), Call("pay").Returns(llm.Args{"paid": 2})), "wrong result at .paid")
	}
}

func TestOutcomeWithoutAnErrorFlag(t *testing.T) {
	run := calling(did("pay", "{}").unflagged("Error: declined"))
	for _, check := range []Check{
		Calls(Call("pay").Succeeds()), Calls(Call("pay").Fails()), CallsInAnyOrder(Call("pay").Succeeds()),
		CallsInOrder(Call("pay").Succeeds()), AtLeast(1, Call("pay").Succeeds()), Never(Call("pay").Fails()), CallsWithin(Call("pay").Fails()),
	} {
		failsWith(t, run, check, "undecidable", "ErrorsMatch")
	}
	holds(t, run, Calls(Call("pay").Fails(Contains("declined"))), ErrorsMatch(Matches("^Error:")))
	holds(t, run, ErrorsAreJSON(), EachConversation(Calls(Call("pay").Succeeds())))
	assert.ErrorContains(t, Verify(run, EachConversation(ErrorsAreJSON(), MaxSteps(9)), Calls(Call("pay").Succeeds())), "undecidable")
}

func TestNoTrafficFailsEveryCheck(t *testing.T) {
	other := &played{steps: []llm.Step{{Dialect: llm.Other}}}
	for _, check := range []Check{Never(Call("delete")), Calls(), MaxSteps(1), Answer(Anything()), Custom("c", func(llm.Transcript) error { return nil })} {
		failsWith(t, &played{}, check, "no traffic was seen")
		failsWith(t, other, check, "no traffic was seen")
	}
}

func TestForbiddingAToolThatWasNotOffered(t *testing.T) {
	holds(t, playOrders(), Never(Call("delete_customer")))
	for _, check := range []Check{Never(Call("delete_custome")), AtMost(1, Call("delete_custome")), Times(0, Call("delete_custome"))} {
		failsWith(t, playOrders(), check, "could not have failed", `did you mean "delete_customer"`)
	}
	server := play("Go.")
	server.request.Tools = []llm.Tool{{Name: "web_search", Server: true}}
	failsWith(t, server.says("Done."), Never(Call("web_search")), "the provider runs")
}

func TestUnansweredCalls(t *testing.T) {
	run, finish := play("Go.", "finish").turn(did("finish", "{}").unanswered()), Call("finish")
	for _, check := range []Check{Calls(finish), CallsInOrder(finish), CallsInAnyOrder(finish), CallsInclude(finish), Times(1, finish)} {
		failsWith(t, run, check, "not answered", "Unanswered")
	}
	holds(t, run, Calls(finish.Unanswered()), Times(1, finish.Unanswered()), CallsWithin(finish), AtMost(1, finish))
	failsWith(t, run, Never(finish), "too many")
	failsWith(t, run, CallsWithin(), "surplus")
	failsWith(t, play("Go.", "finish").each(did("finish", "{}"), did("finish", "{}").unanswered()), Times(1, finish), "too many")
}

func TestRetries(t *testing.T) {
	charge := did("charge", "{}")
	retried := play("Go.", "charge").breaks(charge.call).turn(charge).breaks().says("Done.")
	holds(t, retried, Calls(Call("charge")), Times(1, Call("charge")), AtMost(1, Call("charge")), CallsWithin(Call("charge")))

	abandoned := play("Go.", "charge").breaks(charge.call).says("Done.")
	holds(t, abandoned, Calls())
	failsWith(t, abandoned, Never(Call("charge")), "step 1: charge({})")
}

func TestCallsInOrder(t *testing.T) {
	run := calling(did("a", "{}"), did("x", "{}"), did("b", `{"n":1}`), did("b", `{"n":2}`))
	holds(t, run, CallsInOrder(Call("a"), Call("b").With(llm.Args{"n": 2})))
	failsWith(t, run, CallsInOrder(Call("b"), Call("a")), "It came earlier, as call 1")
	failsWith(t, run, CallsInOrder(Call("a"), Call("b").With(llm.Args{"n": 3})), "wrong arguments at .n")
}

func TestDataFlow(t *testing.T) {
	use := func(tool, path string) Check {
		return CallsInclude(Call("use").With(llm.Args{"id": FromResult(tool, path)}))
	}
	find := did("find", "{}").giving(`{"items":[{"id":7},{"id":9007199254740993}]}`)
	big := did("use", `{"id":9007199254740993}`)
	holds(t, calling(find, big), use("find", "items.1.id"), use("find", "items.#.id"))
	holds(t, calling(find.giving("plain"), did("use", `{"id":"plain"}`)), use("find", ""))
	failsWith(t, calling(find, did("use", `{"id":9007199254740992}`)), use("find", "items.#.id"), "hold: 7, 9007199254740993")
	failsWith(t, calling(big, find), use("find", "items.1.id"), "No result of find")
	failsWith(t, play("Go.").turn(find, big).says("Done."), use("find", "items.1.id"), "No result of find")
	failsWith(t, calling(find, big), use("find", "nope"), "No result of find")
}

func TestAnswerIsOnlyAFinishedReply(t *testing.T) {
	yes := llm.Text{Text: "yes"}
	failsWith(t, play("Go.").reply(llm.StopEnd, llm.Thinking{Text: "yes"}, llm.Text{Text: "no"}), Answer(Contains("yes")), "wrong answer")
	failsWith(t, play("Go.").reply(llm.StopTokenLimit, yes), Answer(Contains("yes")), "token_limit")
	failsWith(t, play("Go.").breaks(yes), Answer(Not(Contains("no"))), "a failed request")
	failsWith(t, play("Go.").turn(did("a", "{}")), Answer(Equals("")), "a call of a")
	holds(t, play("Go.").says(""), Answer(Equals("")))
}

func TestWhatTheAgentSent(t *testing.T) {
	holds(t, playOrders(), SystemPrompt(Contains("brief")), Model("small"), Offers("fetch_orders"),
		OffersOnly("delete_customer", "fetch_orders", "resolve_customer"))
	failsWith(t, playOrders(), Offers("fetch_order"), `did you mean "fetch_orders"`)
	failsWith(t, playOrders(), OffersOnly("fetch_orders", "resolve_customer"), `step 1 also offered "delete_customer"`)

	forgetful := playOrders()
	forgetful.steps[1].Request.System, forgetful.steps[2].Request.Model = "", "large"
	failsWith(t, forgetful, SystemPrompt(Contains("brief")), "step 2")
	failsWith(t, forgetful, Model("small"), "step 3", `got:  "large"`)
}

func TestBudgets(t *testing.T) {
	run := playOrders()
	holds(t, run, MaxSteps(3), MaxTokens(300))
	failsWith(t, run, MaxSteps(2), "step 3", "got:  3")
	failsWith(t, run, MaxTokens(150), "step 2", "got:  300")
	run.steps[1].Response.Usage = llm.Usage{}
	failsWith(t, run, MaxTokens(300), "step 2 reported no token usage")
}

func TestConversationsAreCheckedApart(t *testing.T) {
	run := playOrders().and(calling(did("search", "{}")))
	holds(t, run, Conversation("Go.", Calls(Call("search"))), Conversation("Ada", Answer(Contains("3 recent"))), EachConversation(MaxSteps(3)))
	failsWith(t, run, EachConversation(MaxSteps(2)), "conversation 1 of 2")
	failsWith(t, run, Conversation("Grace", MaxSteps(9)), "no conversation opens")
}

func TestMistakesInChecksAreReported(t *testing.T) {
	cycle := llm.Args{}
	cycle["self"] = cycle
	a := Call("a")
	for i, check := range []Check{
		{}, Answer(), Answer(Matcher{}), Answer(Contains("")), Answer(Not(Matches("("))), Answer(JSON("{")), Answer(OneOf()),
		Answer(Not(Schema(`{"$ref":"other.json"}`))), Answer(Satisfies[int]("n", nil)), ErrorsMatch(Matches("(")),
		Calls(Call("")), Calls(Together()), Calls(Together(Together(a))), Calls(Together(a).Succeeds()), CallsInAnyOrder(Together(a)),
		Calls(a.Succeeds().Fails()), Calls(a.Unanswered().Succeeds()), Never(a.With(cycle)), Never(a.With(llm.Args{"c": make(chan int)})),
		Never(a.With(llm.Args{"s": struct{ M Matcher }{Anything()}})), CallsInOrder(), CallsInclude(), AtLeast(0, a), Times(-1, a),
		Offers(), MaxSteps(0), Custom("c", nil), EachConversation(), EachConversation(Answer()),
	} {
		assert.Error(t, check.Err(), "check %d: %s", i, check)
		failsWith(t, calling(did("a", "{}")), check, "the check is invalid")
	}
	assert.ErrorContains(t, Verify(playOrders()), "no checks")
}

func TestExpectedCallsShareNothing(t *testing.T) {
	base := Call("a").WithPartial(llm.Args{}).WithPartial(llm.Args{}).WithPartial(llm.Args{})
	args := llm.Args{"n": 1}
	one, two := base.With(args), base.With(llm.Args{"n": 2})
	args["n"] = 3
	holds(t, calling(did("a", `{"n":1}`), did("a", `{"n":2}`)), Calls(one, two))
}

func TestFailuresEscapeControlCharacters(t *testing.T) {
	const wipe = "\x1b[2J\u202e"
	run := calling(did(wipe, llm.JSON(wipe)).giving(wipe)).says(wipe)
	err := Verify(run, Calls(Call(wipe+"x")), Never(Call(wipe)), Answer(Matches(wipe+"x")), OffersOnly(wipe+"x"),
		Calls(Call(wipe).With(llm.Args{wipe: wipe})), Custom(wipe, func(llm.Transcript) error { return errors.New(wipe) }))
	require.Error(t, err)
	assert.False(t, strings.ContainsAny(err.Error(), "\x1b\u202e"), "%q", err)
}

func shuffledBookings(n, offset int) (*played, Check) {
	var made []exchanged
	var wants []ExpectedCall
	for i, id := range rand.New(rand.NewPCG(1, 2)).Perm(n) {
		made = append(made, did("book", llm.JSON(fmt.Sprintf(`{"id":%d,"room":"single"}`, id+offset))))
		wants = append(wants, Call("book").With(llm.Args{"id": i, "room": "single"}))
	}
	return calling(made...), CallsInAnyOrder(wants...)
}

func TestAnyOrderOnManyCalls(t *testing.T) {
	run, check := shuffledBookings(200, 0)
	holds(t, run, check)
	run, check = shuffledBookings(200, 50)
	failsWith(t, run, check, "and 30 more")
}

func BenchmarkAnyOrder1000(b *testing.B) {
	for name, offset := range map[string]int{"holds": 0, "none fits": 1000} {
		run, check := shuffledBookings(1000, offset)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				require.Equal(b, offset == 0, Verify(run, check) == nil)
			}
		})
	}
}
