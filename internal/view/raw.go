package view

import (
	"fmt"
	"strings"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/match"
	"github.com/understudy/understudy/internal/view/align"
	"github.com/understudy/understudy/internal/view/behaviour"
)

// rawRequest writes a request as it was sent, but refers to the step before
// for what that one sent too. Otherwise a page would grow with the square of
// the conversation. Headers and the query are left out, as they may hold a key.
func rawRequest(s *behaviour.Step) string {
	sent := s.Exchange.Request
	var out strings.Builder
	fmt.Fprintf(&out, "%s %s%s\n", sent.Method, sent.URL.Host, sent.URL.EscapedPath())
	if sent.JSON == nil {
		return display.Safe(out.String() + match.SpellBody("", sent.Raw))
	}
	earlier, note := map[string]jsondoc.Member{}, ""
	if s.Previous != nil && s.Previous.Exchange.Request.JSON != nil {
		note = fmt.Sprintf("as in step %d", s.Previous.Number)
		for _, member := range s.Previous.Exchange.Request.JSON.Members {
			earlier[member.Key] = member
		}
	}
	out.WriteString("{\n")
	for _, member := range sent.JSON.Members {
		fmt.Fprintf(&out, "  %s: %s\n", jsonx.Quote(member.Key), rawMember(earlier[member.Key], member, note))
	}
	return display.Safe(out.String() + "}")
}

func rawMember(was, is jsondoc.Member, note string) string {
	const short = 80
	if is.Value != nil {
		if was.Value != nil && len(is.Value.Raw) > short && was.Value.Raw == is.Value.Raw {
			return "… " + note
		}
		return is.Value.Raw
	}
	var out strings.Builder
	// The items from start to end of the earlier list are repeated next.
	start, end := 0, behaviour.SharedPrefix(was.Items, is.Items)
	flush := func() {
		if end > start {
			fmt.Fprintf(&out, "    … items %d to %d %s\n", start+1, end, note)
		}
		start = end
	}
	kept := end
	for _, p := range align.By(was.Items[kept:], is.Items[kept:], func(a, b *jsondoc.Node) bool { return a.Raw == b.Raw }) {
		if p.Both() {
			end++
			continue
		}
		if flush(); p.B == align.None {
			start, end = end+1, end+1
		} else {
			fmt.Fprintf(&out, "    %s\n", is.Items[kept+p.B].Raw)
		}
	}
	flush()
	return "[\n" + out.String() + "  ]"
}
