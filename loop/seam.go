package loop

import (
	"context"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A seam joins an attempt's text to the text before it. A model that is asked
// to go on may first repeat its last words, or all of them, so the new text is
// held back until it is plain whether it does.
type seam struct {
	before string
	out    *textSink

	held     strings.Builder
	match    int  // where held first occurs in before, or -1 once it does not
	open     bool // the seam is settled, and text passes straight through
	repeated int  // the bytes that were dropped when it was settled
}

func (s *seam) write(piece string) {
	if s.open {
		s.out.write(piece)
		return
	}
	s.held.WriteString(piece)
	held := s.held.String()
	if s.before == "" {
		// White space alone cannot be sent back to go on from, so it must not be seen yet.
		if !isBlank(piece) {
			s.settle(0)
		}
		return
	}
	if s.match < 0 || strings.HasPrefix(s.before[s.match+len(held)-len(piece):], piece) {
		return
	}
	if next := strings.Index(s.before[s.match:], held); next >= 0 {
		s.match += next
		return
	}
	s.match = -1
	if n := overlap(s.before, held); n == 0 || fusesWords(held[:n], held[n:]) {
		s.settle(n)
	}
}

// finish settles the seam at the end of a whole reply. An overlap may be the
// model's echo or the text's own, as in "very, " and "very, very good". The two
// look the same, so retell asks for the reply afresh, to see how it runs there.
// If the run ends meanwhile, the new text stays held and ctx's error is returned.
func (s *seam) finish(ctx context.Context, retell func(context.Context, string) (text string, ended bool)) error {
	held := s.held.String()
	if s.open || s.before == "" {
		return nil
	}
	n := overlap(s.before, held)
	if n > 0 && !fusesWords(held[:n], held[n:]) {
		// Up to the first byte at which keeping the overlap and dropping it differ.
		differs := 0
		for n+differs < len(held) && held[differs] == held[n+differs] {
			differs++
		}
		twice := s.before + held[:differs+1]
		fresh, _ := retell(ctx, twice)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		saysNothing := !strings.HasPrefix(fresh, s.before)
		if strings.HasPrefix(fresh, twice) || saysNothing && oftenDoubled(held[:n], n == len(s.before)) {
			n = 0
		}
	}
	s.settle(n)
	return nil
}

// oftenDoubled reports whether an overlap is likelier the text's own than an
// echo: marks, a line of one word such as "</div>", or one sign of a script
// without case. all is set if it is all the text so far.
func oftenDoubled(overlap string, all bool) bool {
	shortLine := strings.Contains(overlap, "\n") && len(strings.Fields(overlap)) == 1
	oneSign := utf8.RuneCountInString(overlap) == 1 && !isCased(firstRune(overlap))
	return !hasLetter(overlap) || !all && (shortLine || oneSign)
}

func (s *seam) settle(repeated int) {
	s.open, s.repeated = true, repeated
	s.out.write(s.held.String()[repeated:])
}

// withheld returns how many bytes at the start of the new text were not passed on.
func (s *seam) withheld() int {
	if s.open {
		return s.repeated
	}
	return s.held.Len()
}

// overlap returns the length of the longest end of before that after starts
// with, and that a model might repeat: all of it, or words from a word's start.
func overlap(before, after string) int {
	for start := max(0, len(before)-len(after)); start < len(before); start++ {
		tail := before[start:]
		if start > 0 && (!utf8.RuneStart(tail[0]) || insideWord(before[:start], tail)) {
			continue
		}
		if strings.HasPrefix(after, tail) {
			if start == 0 || hasLetter(tail) {
				return len(tail)
			}
			return 0
		}
	}
	return 0
}

// insideWord reports whether a word runs from left into right. In scripts
// without case, which mostly have no spaces either, a word may start anywhere.
func insideWord(left, right string) bool {
	return isCased(lastRune(left)) && isCased(firstRune(right))
}

// fusesWords reports whether writing echo twice would run two words together,
// as in "HelHello" or "the broThe brown", which no model means to do.
func fusesWords(echo, rest string) bool {
	capitalised := unicode.IsUpper(firstRune(echo)) && unicode.IsLower(lastRune(echo)) && unicode.IsLower(firstRune(rest))
	return insideWord(echo, echo) && (capitalised || strings.Contains(echo, " "))
}

func isCased(r rune) bool { return unicode.IsLower(r) || unicode.IsUpper(r) }

func hasLetter(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

func lastRune(text string) rune {
	r, _ := utf8.DecodeLastRuneInString(text)
	return r
}
