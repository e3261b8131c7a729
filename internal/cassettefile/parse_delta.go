package cassettefile

import (
	"slices"
	"sort"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/jsonx"
)

const pointerSize = 8

// A keyHistory is the members that have had one key, in the order of their requests.
type keyHistory []requestMember

type requestMember struct {
	request int
	*parsedMember
}

// A parsedMember is what a reference points to.
type parsedMember struct {
	jsondoc.Member
	size     int  // of its JSON
	extended bool // a later request has taken the spare capacity of Items
}

// delta reads the members of a JSON body, up to its closing brace.
func (p *parser) delta(number int) *jsondoc.Doc {
	members := make([]jsondoc.Member, 0, 16)
	for size := 0; p.err == nil && !p.take("}"); {
		key := gjson.Parse(p.line)
		value, ok := strings.CutPrefix(p.line, key.Raw+":")
		if key.Type != gjson.String || !ok {
			p.unexpected(`a "key": value line or "}"`)
			break
		}
		m := p.member(number, key.Str, strings.TrimSpace(value))
		size += m.size
		p.expand(0, size)
		p.members[key.Str] = append(p.members[key.Str], requestMember{number, m})
		members = append(members, jsondoc.Member{Key: key.Str, Value: m.Value, Items: slices.Clip(m.Items)})
		p.next()
	}
	return &jsondoc.Doc{Members: slices.Clone(members)}
}

func (p *parser) member(number int, key, value string) *parsedMember {
	if request, ok := strings.CutPrefix(value, sameLabel); ok {
		m := p.earlier(number, key, request)
		p.expand(len(m.Items)*pointerSize, 0)
		return m
	}
	m := &parsedMember{}
	switch {
	case value == "[]":
	case value == "[":
		for p.next(); p.err == nil && p.line != "]"; p.next() {
			if reference, ok := strings.CutPrefix(p.line, sameLabel); ok {
				p.copyItems(m, number, key, reference)
			} else {
				m.Items, m.size = append(m.Items, p.node(p.line)), m.size+len(p.line)
			}
		}
	case strings.HasPrefix(value, "["):
		p.fail("an array needs a line for each item")
	default:
		m.Value, m.size = p.node(value), len(value)
	}
	return m
}

func (p *parser) node(raw string) *jsondoc.Node {
	if p.checks || raw == "" { // at the end of the file, a list was never closed
		if err := jsonx.Check(raw); err != nil {
			p.fail("the JSON on this line is damaged: %v", err)
		}
	}
	return &jsondoc.Node{Raw: raw}
}

func (p *parser) earlier(number int, key, request string) *parsedMember {
	n, _ := p.count(request, "the number of an earlier request", 1, number-1)
	history := p.members[key]
	after := sort.Search(len(history), func(i int) bool { return history[i].request > n }) // a reference means the last of equal keys
	if after == 0 || history[after-1].request != n {
		p.fail("request %d has no %q", n, key)
		return &parsedMember{}
	}
	return history[after-1].parsedMember
}

func (p *parser) copyItems(into *parsedMember, number int, key, reference string) {
	request, span, _ := strings.Cut(reference, itemsLabel)
	from := p.earlier(number, key, request)
	firstText, lastText, _ := strings.Cut(span, "-")
	first, _ := p.count(firstText, "an item of that request", 1, len(from.Items))
	last, _ := p.count(lastText, "an item of that request", first, len(from.Items))
	if p.err != nil {
		return
	}
	items := from.Items[first-1 : last]
	for _, item := range items {
		into.size += len(item.Raw)
	}
	switch {
	case !p.expand(len(items)*pointerSize, into.size):
	case into.Items == nil && last == len(from.Items) && !from.extended:
		into.Items, from.extended = items, true // a growing history shares one array
	default:
		into.Items = append(into.Items, items...)
	}
}
