package scenario

// A callIndex lists calls by their tool, and by each plain value in their
// arguments, so that pairing need not try every expected call on every call.
type callIndex map[trait][]int

// A trait is a tool, with a value that its arguments hold at any depth under
// the field. With absent{} for the value it is the tool alone.
type trait struct {
	tool, field string
	value       any
}

func indexCalls(calls []*madeCall) callIndex {
	index := make(callIndex, len(calls))
	for j, call := range calls {
		add := func(field string, value any) {
			key := trait{call.Name, field, value}
			if list := index[key]; len(list) == 0 || list[len(list)-1] != j {
				index[key] = append(list, j)
			}
		}
		add("", absent{})
		eachPlainValue("", call.arguments, add)
	}
	return index
}

// candidates returns, in order, calls among which are all that fit want.
func (index callIndex) candidates(want *ExpectedCall) []int {
	fewest := index[trait{want.name, "", absent{}}]
	for _, m := range want.arguments {
		eachPlainValue("", m.literal, func(field string, value any) {
			if list := index[trait{want.name, field, value}]; len(list) < len(fewest) {
				fewest = list
			}
		})
	}
	return fewest
}

// eachPlainValue visits the strings, numbers and booleans that a value holds,
// or that whatever matches it must hold.
func eachPlainValue(field string, value any, visit func(field string, value any)) {
	switch v := value.(type) {
	case nil:
	case Matcher:
		if !v.optional {
			eachPlainValue(field, v.literal, visit)
		}
	case map[string]any:
		for key, inner := range v {
			eachPlainValue(key, inner, visit)
		}
	case []any:
		for _, item := range v {
			eachPlainValue(field, item, visit)
		}
	default:
		visit(field, value)
	}
}
