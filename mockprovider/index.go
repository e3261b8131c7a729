package mockprovider

import "slices"

const (
	// indexFrom is the length from which a script is quicker to index than to search.
	indexFrom = 32
	gramSize  = 4
)

// An index names the rules that may match a request, so that the cost of a
// request does not grow with the script.
type index struct {
	always []int
	byTool map[string][]int
	byGram map[string][]int // OnUser rules, each by the few bytes of its text that fewest others have
}

func newIndex(s Script) index {
	var x index
	shared := map[string]int{}
	if len(s) >= indexFrom {
		x.byTool, x.byGram = map[string][]int{}, map[string][]int{}
		for i := range s {
			for text := s[i].trigger.text; len(text) >= gramSize; text = text[1:] {
				shared[text[:gramSize]]++
			}
		}
	}
	for i := range s {
		switch trigger := &s[i].trigger; {
		case len(s) >= indexFrom && trigger.wantsResult():
			x.byTool[trigger.text] = append(x.byTool[trigger.text], i)
		case len(s) >= indexFrom && trigger.kind == onUser && len(trigger.text) >= gramSize:
			gram := rarestGram(trigger.text, shared)
			x.byGram[gram] = append(x.byGram[gram], i)
		default:
			x.always = append(x.always, i)
		}
	}
	return x
}

func rarestGram(text string, shared map[string]int) string {
	rarest := text[:gramSize]
	for ; len(text) >= gramSize; text = text[1:] {
		if shared[text[:gramSize]] < shared[rarest] {
			rarest = text[:gramSize]
		}
	}
	return rarest
}

// candidates returns rules in the order of the script.
func (x index) candidates(latest latestMessage) []int {
	if x.byGram == nil {
		return x.always
	}
	rules, added := slices.Clone(x.always), map[int]bool{}
	add := func(group []int) {
		if len(group) > 0 && !added[group[0]] {
			rules, added[group[0]] = append(rules, group...), true
		}
	}
	for _, answered := range latest.Results {
		add(x.byTool[answered.Call.Name])
	}
	for text := latest.Text; latest.fromUser && len(text) >= gramSize; text = text[1:] {
		add(x.byGram[text[:gramSize]])
	}
	slices.Sort(rules)
	return rules
}
