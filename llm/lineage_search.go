package llm

import "slices"

// place finds the step that req follows, trying the surest signs first.
func (tr *tracer) place(req Request) link {
	n := len(req.Messages)
	start, end := turnBefore(req.Messages, n)
	s, e := tr.setting(req, start), tr.echo(req.Messages[start:end]...)
	// A reply that waits comes before a request that failed: of two identical
	// conversations, the one that failed may never ask again.
	if i := tr.take(tr.whole, cross([]uint64{s.exact}, e.withIDs, e.content)...); i != none && end > 0 {
		return tr.follow(i, req, start, end)
	}
	if i := tr.take(tr.failed, clue{before: tr.setting(req, n).exact}); i != none {
		return tr.repeat(i, n)
	}
	if i := tr.waiting(cross([]uint64{s.exact, s.history}, e.withIDs, e.content)...); i != none && end > 0 {
		return tr.follow(i, req, start, end)
	}
	if i := tr.take(tr.failed, tr.tail(req)); i != none {
		return tr.repeat(i, n)
	}
	if i := tr.reclaim(clue{s.exact, e.content}); i != none {
		return tr.follow(i, req, start, end)
	}
	for kept := n - 1; kept >= max(end, 1); kept-- { // asked again, with a nudge
		if i := tr.take(tr.failed, clue{before: tr.setting(req, kept).exact}); i != none {
			return tr.repeat(i, kept)
		}
	}
	if i := tr.edited(req.Messages, s, e, end); i != none {
		return tr.follow(i, req, start, end)
	}
	// The agent may have written the last turns itself, as with a prefill.
	for from, to := turnBefore(req.Messages, start); to > 0; from, to = turnBefore(req.Messages, from) {
		if i := tr.waiting(nearby(tr.setting(req, from), tr.echo(req.Messages[from:to]...))...); i != none {
			return tr.follow(i, req, from, to)
		}
	}
	if i, ok := tr.last[clue{s.opening, e.content}]; ok && end > 0 {
		return tr.follow(i, req, start, end)
	}
	for kept := n - 1; kept > 0; kept-- { // the agent keeps no replies
		if i := tr.waiting(clue{before: tr.setting(req, kept).exact}); i != none {
			return link{previous: i, parent: none, fresh: kept}
		}
	}
	return link{previous: none, parent: none}
}

// nearby lists the clues that hold when the history was trimmed or edited.
func nearby(s setting, e echo) []clue {
	loose := []uint64{s.history, s.ends, s.recent, s.opening}
	return slices.Concat(cross(loose, e.withIDs), []clue{{reply: e.withIDs}}, cross(loose, e.content))
}

// edited finds the reply that ends at end when it, or the history before
// it, is not as it was, or when it has been followed once already.
func (tr *tracer) edited(messages []Message, s setting, e echo, end int) int {
	var byID []clue
	for _, result := range PartsOf[ToolResult](messages[end:]...) {
		byID = append(byID, tr.idClue(result.CallID))
	}
	if end == 0 {
		return tr.waiting(byID...) // the provider holds the calls
	}
	if i := tr.waiting(nearby(s, e)...); i != none {
		return i
	}
	if i, ok := tr.last[clue{s.exact, e.content}]; ok {
		return i
	}
	rewritten := []clue{{before: s.exact}}
	return tr.waiting(slices.Concat(rewritten, byID, cross([]uint64{s.opening}, e.calls...), []clue{{reply: e.content}})...)
}

// waiting returns the step, not yet followed, that the first useful clue leads to.
func (tr *tracer) waiting(clues ...clue) int {
	for _, c := range clues {
		for _, steps := range []map[clue][]int{tr.whole, tr.spoiled} {
			if i := tr.take(steps, c); i != none {
				return i
			}
		}
	}
	return none
}

// take prefers the latest of equal steps: an older one was probably abandoned.
func (tr *tracer) take(steps map[clue][]int, clues ...clue) int {
	for _, c := range clues {
		for stack := steps[c]; len(stack) > 0; {
			i := stack[len(stack)-1]
			if !tr.links[i].followed {
				return i
			}
			stack = stack[:len(stack)-1]
			steps[c] = stack
		}
	}
	return none
}

// reclaim finds a cut reply that seemed retried, but is being continued.
func (tr *tracer) reclaim(c clue) int {
	stack := tr.doubtful[c]
	if len(stack) == 0 {
		return none
	}
	cut := stack[len(stack)-1]
	tr.doubtful[c], tr.continued[cut] = stack[:len(stack)-1], true
	return cut
}
