package view

import (
	"io"
	"strings"
	"unicode"

	"github.com/understudy/understudy/internal/view/align"
	"github.com/understudy/understudy/internal/view/behaviour"
)

type diffPage struct {
	Verdict string
	Sides   [2]side
	Groups  []rowGroup
}

type side struct {
	run
	Title string
	Chart chart
}

// A rowGroup is one changed row, or a run of unchanged ones.
type rowGroup struct {
	Rows   []pageRow
	Folded bool
}

type pageRow struct {
	Heading string
	Status  status
	Ends    [2]rowEnd
	Cells   [][2]*cell
}

// A rowEnd closes one side of a row. Only the last row of a step has a Step.
type rowEnd struct {
	*behaviour.Step
	Anchor string
}

type cell struct {
	behaviour.Fact
	Status status
	Spans  []span
}

// A span is a stretch of text, marked if the other run lacks it.
type span struct {
	Text   string
	Marked bool
}

func diffHTML(w io.Writer, d difference) error {
	most, places := max(mostTokens(d.a), mostTokens(d.b)), max(len(d.a.Steps), len(d.b.Steps))
	anchors := [2]string{"before-", "after-"}
	page := diffPage{Verdict: d.verdict(), Sides: [2]side{
		{d.a, "Before", chartOf(d.a, anchors[0], most, places)},
		{d.b, "After", chartOf(d.b, anchors[1], most, places)},
	}}
	lastRow := map[*behaviour.Step]int{}
	for i, row := range d.rows {
		lastRow[row.A], lastRow[row.B] = i, i
	}
	for i, row := range d.rows {
		shown := pageRow{Heading: heading(row), Status: statusOf(row)}
		for j, s := range []*behaviour.Step{row.A, row.B} {
			if lastRow[s] == i {
				shown.Ends[j] = rowEnd{s, anchors[j]}
			}
		}
		for _, pair := range row.Pairs {
			shown.Cells = append(shown.Cells, cellsOf(pair))
		}
		page.add(shown)
	}
	return writePage(w, "diff.html", page)
}

func (p *diffPage) add(row pageRow) {
	const mostUnfolded = 2
	if n := len(p.Groups); n == 0 || row.Status != same || p.Groups[n-1].Rows[0].Status != same {
		p.Groups = append(p.Groups, rowGroup{})
	}
	group := &p.Groups[len(p.Groups)-1]
	group.Rows = append(group.Rows, row)
	group.Folded = len(group.Rows) > mostUnfolded
}

func cellsOf(p behaviour.Pair) (cells [2]*cell) {
	var texts [2]string
	for i, fact := range []*behaviour.Fact{p.A, p.B} {
		if fact != nil {
			texts[i] = strings.Join(linesOf(fact.Text, wantsIndent(p.A) || wantsIndent(p.B)), "\n")
			cells[i] = &cell{*fact, same, []span{{Text: texts[i]}}}
			if p.Changed() {
				cells[i].Status = []status{removed, added}[i]
			}
		}
	}
	if p.A != nil && p.B != nil && p.Changed() {
		was, is := words(texts[0]), words(texts[1])
		pairs := align.By(was, is, func(a, b string) bool { return a == b })
		cells[0].Spans = spansOf(was, pairs, func(p align.Pair) int { return p.A })
		cells[1].Spans = spansOf(is, pairs, func(p align.Pair) int { return p.B })
	}
	return cells
}

func spansOf(words []string, pairs []align.Pair, index func(align.Pair) int) []span {
	var spans []span
	start, marked := 0, false
	for _, p := range pairs {
		if i := index(p); i != align.None && marked == p.Both() {
			spans = append(spans, span{strings.Join(words[start:i], ""), marked})
			start, marked = i, !marked
		}
	}
	return append(spans, span{strings.Join(words[start:], ""), marked})
}

// words splits text into runs of letters and digits, and single other characters.
func words(text string) []string {
	var all []string
	start, inWord := 0, false
	for i, r := range text {
		wordy := unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
		if i > 0 && (!wordy || !inWord) {
			all, start = append(all, text[start:i]), i
		}
		inWord = wordy
	}
	return append(all, text[start:])
}
