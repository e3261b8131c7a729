package wire

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/understudy/understudy/llm"
)

// An ErrorTable lists a provider's errors, for writing and for reading them.
// The first row of a kind is its usual form. Rows with words come before the
// plain row of their type.
type ErrorTable []ErrorRow

// An ErrorRow is one form of an error.
type ErrorRow struct {
	Kind    llm.ErrorKind
	Status  int
	Type    string
	Message string
	// Words, in lower case, are set where only the message tells this kind from
	// others of the same type. One of them is enough.
	Words []string
}

func (row ErrorRow) saidBy(message string) bool {
	message = strings.ToLower(message)
	return slices.ContainsFunc(row.Words, func(words string) bool { return strings.Contains(message, words) })
}

// Complete gives the zero fields of e their usual values. Where only the
// wording marks the kind, a message that lacks it follows the usual one.
func (t ErrorTable) Complete(e llm.Error) llm.Error {
	kind := cmp.Or(e.Kind, KindOfStatus(e.Status))
	i := slices.IndexFunc(t, func(row ErrorRow) bool { return row.Kind == kind })
	if i < 0 {
		i = slices.IndexFunc(t, func(row ErrorRow) bool { return row.Kind == llm.KindServer })
	}
	usual := t[i]
	if j := slices.IndexFunc(t, func(row ErrorRow) bool { return row.Kind == kind && row.Status == e.Status }); j >= 0 && e.Status != 0 {
		usual.Type, usual.Words = t[j].Type, t[j].Words
	}
	if e.Message != "" && usual.Words != nil && !usual.saidBy(e.Message) {
		e.Message = usual.Message + " (" + e.Message + ")"
	}
	e.Status, e.Type, e.Message = cmp.Or(e.Status, usual.Status), cmp.Or(e.Type, usual.Type), cmp.Or(e.Message, usual.Message)
	return e
}

// Classify sets e.Kind from e's type and message, if the table knows them. A
// 400 that lost its type on the way is still known by its words.
func (t ErrorTable) Classify(e *llm.Error) {
	untyped := e.Type == "" && e.Status == http.StatusBadRequest
	for _, row := range t {
		if row.Type == e.Type && row.Words == nil || (row.Type == e.Type || untyped) && row.saidBy(e.Message) {
			e.Kind = row.Kind
			return
		}
	}
}
