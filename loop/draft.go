package loop

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/understudy/understudy/llm"
)

// continuePrompt is a user message because newer models refuse a conversation
// that ends with their own.
const continuePrompt = "Your last message was cut off by a connection error. " +
	"Continue from exactly where it stopped, even in the middle of a word. " +
	"Do not repeat any of it, and do not mention the interruption."

// A draft is a step's reply while it is put together from one or more attempts.
type draft struct {
	run      *run
	step     *Step
	req      llm.Request // as first sent
	kept     llm.Message // what the next attempt goes on from
	out      *textSink
	thinking echoFilter
}

func newDraft(r *run, step *Step, req llm.Request, emit func(llm.Event)) *draft {
	return &draft{run: r, step: step, req: req, out: r.newSink(emit), thinking: echoFilter{emit: emit}}
}

func (d *draft) continues() bool { return len(d.kept.Parts) > 0 }

// attempt asks once, and leaves all that has arrived in the step.
func (d *draft) attempt(ctx context.Context) error {
	req := d.req
	if d.continues() {
		req.Messages = append(slices.Clip(req.Messages), d.kept, llm.UserMessage(continuePrompt))
		req.Format = nil // a provider that enforces it would make the model start a new value
	}
	joint := &seam{before: d.kept.Text(), out: d.out}
	resp, err := d.receive(ctx, req, joint)
	d.step.Stop = ""
	if err == nil {
		d.step.Stop = stopOf(resp)
		err = joint.finish(ctx, d.retell)
	}
	d.step.Reply = join(d.kept, withoutText(resp.Message, joint.withheld()))
	if err == nil {
		err = d.flaw(ctx, resp.Message)
	}
	if err != nil {
		d.keep()
	}
	return err
}

// receive sends one request. Its text goes to joint and its thinking to the
// caller, whether the provider streams or not.
func (d *draft) receive(ctx context.Context, req llm.Request, joint *seam) (llm.Response, error) {
	var streamed strings.Builder
	thought := false
	d.thinking.restart()
	resp, err := d.run.generate(ctx, req, func(event llm.Event) {
		switch event.Kind {
		case llm.EventText:
			streamed.WriteString(event.Text)
			joint.write(event.Text)
		case llm.EventThinking:
			thought = true
			d.thinking.write(event.Text)
		}
	})
	d.step.Usage = d.step.Usage.Add(resp.Usage)
	if !thought {
		for _, thinking := range llm.PartsOf[llm.Thinking](resp.Message) {
			d.thinking.write(thinking.Text)
		}
	}
	if rest, ok := strings.CutPrefix(resp.Message.Text(), streamed.String()); ok {
		joint.write(rest)
	} else if err != nil {
		resp.Message = llm.AssistantMessage(streamed.String()) // the provider lost what the caller has seen
	}
	return resp, err
}

// flaw returns an error for a reply that ended properly and is of no use.
func (d *draft) flaw(ctx context.Context, latest llm.Message) error {
	if d.step.Stop == llm.StopMalformedCall {
		return transient(llm.KindMalformed, ErrMalformedCall)
	}
	if d.step.Stop != llm.StopEnd || len(llm.PartsOf[llm.Media](latest)) > 0 {
		return nil
	}
	whole := d.step.Reply.Text()
	if isBlank(d.run.answerIn(whole)) {
		// The caller has seen no answer text, so the next attempt starts afresh.
		d.step.Reply.Parts = nil
		d.out.reset()
		return transient(llm.KindIncomplete, ErrEmptyReply)
	}
	if isBlank(latest.Text()) {
		// Either the break came after the last word, or half an answer is all there is.
		if text, ended := d.retell(ctx, whole); !ended || text != whole {
			return transient(llm.KindIncomplete, ErrEmptyReply)
		}
	}
	if d.req.Format != nil && d.continues() && !llm.JSON(d.run.answerIn(whole)).Valid() {
		return errors.New("the answer broke off, and with its continuation it is not JSON")
	}
	return nil
}

// keep notes what the next attempt goes on from.
func (d *draft) keep() {
	d.kept = salvage(d.step.Reply)
	if isBlank(d.kept.Text()) {
		d.kept = llm.Message{}
	}
}

// retell sends the step's first request again, to see whether the model's text
// runs as in want. The caller sees none of it. ended reports that the model
// finished its answer.
//
// Whoever reads the traffic should find the last answer whole, and no call that
// went without a result. So it hangs up early unless the reply is the answer.
func (d *draft) retell(ctx context.Context, want string) (text string, ended bool) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	resp, err := d.run.generate(ctx, d.req, func(event llm.Event) {
		var agrees bool
		if event.Kind == llm.EventText && d.step.Stop != llm.StopEnd {
			if want, agrees = strings.CutPrefix(want, event.Text); !agrees || want == "" {
				hangUp()
			}
		}
	})
	d.step.Usage = d.step.Usage.Add(resp.Usage)
	return resp.Message.Text(), err == nil && stopOf(resp) == llm.StopEnd
}

// An echoFilter passes on thinking, but for what an attempt repeats from the
// start of the one before.
type echoFilter struct {
	emit    func(llm.Event)
	earlier string // what the caller saw, as long as this attempt agrees with it
	current strings.Builder
}

func (f *echoFilter) restart() {
	if f.current.Len() > len(f.earlier) {
		f.earlier = f.current.String()
	}
	f.current.Reset()
}

func (f *echoFilter) write(piece string) {
	at := f.current.Len()
	f.current.WriteString(piece)
	if at < len(f.earlier) {
		if strings.HasPrefix(f.earlier[at:], piece) {
			return
		}
		var repeats bool
		if piece, repeats = strings.CutPrefix(f.current.String(), f.earlier); !repeats {
			f.earlier = ""
		}
	}
	if piece != "" {
		f.emit(llm.Event{Kind: llm.EventThinking, Text: piece})
	}
}
