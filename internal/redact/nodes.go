package redact

import (
	"slices"
	"strings"
	"sync/atomic"

	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/rewrite"
)

func (r *Redactor) doc(doc *jsondoc.Doc) *jsondoc.Doc {
	if doc == nil {
		return nil
	}
	clean, secrets := doc, r.values.list()
	member := func(i int) *jsondoc.Member {
		if clean == doc {
			clean = &jsondoc.Doc{Members: slices.Clone(doc.Members)}
		}
		return &clean.Members[i]
	}
	for i, m := range doc.Members {
		place := place{r, m.Key, isConversation(doc, m.Key)}
		if m.Value != nil {
			if node := place.redact(m.Value, secrets); node != m.Value {
				member(i).Value = node
			}
		}
		copied := false
		for j, item := range m.Items {
			if node := place.redact(item, secrets); node != item {
				if !copied {
					member(i).Items, copied = slices.Clone(m.Items), true
				}
				member(i).Items[j] = node
			}
		}
		if key := r.Text(m.Key); key != m.Key {
			member(i).Key = key
		}
	}
	return clean
}

// A place is all that a node's redaction depends on, besides the known secrets.
type place struct {
	redactor       *Redactor
	key            string
	inConversation bool
}

// A verdict is kept on a node, so that a history is redacted once however often it is sent.
type verdict struct {
	place   place
	secrets int // how many were known
	clean   *jsondoc.Node
}

type verdictCell struct{ atomic.Pointer[verdict] }

func (p place) redact(node *jsondoc.Node, secrets []string) *jsondoc.Node {
	cell := jsondoc.Memo(node, func(string) *verdictCell { return new(verdictCell) })
	last := cell.Load()
	seen := last != nil && last.place == p
	if seen && last.secrets >= len(secrets) {
		return last.clean
	}
	v := &verdict{p, len(secrets), node}
	switch {
	case seen && !mayHold(node.Raw, secrets[last.secrets:]):
		v.clean = last.clean
	case mayHold(node.Raw, secrets) || p.needsReading(node.Raw):
		if raw := rewrite.Value(node.Raw, p.key, p.redactor.finder(p.redactor.nodePolicy(node.Raw, p.inConversation))); raw != node.Raw {
			v.clean = &jsondoc.Node{Raw: raw}
		}
	}
	cell.Store(v)
	return v.clean
}

// mayHold reports whether raw is worth reading for the values with these cores.
func mayHold(raw string, cores []string) bool {
	const slowerThanReading = 16
	return len(cores) > slowerThanReading || len(cores) > 0 && hidesText(raw) ||
		slices.ContainsFunc(cores, func(core string) bool { return strings.Contains(raw, core) })
}

// hidesText reports whether JSON has escapes that a search for literals would miss.
func hidesText(raw string) bool { return strings.Contains(raw, `\u00`) || strings.Contains(raw, `\/`) }

// needsReading is false for most nodes, at the cost of a search for literals.
func (p place) needsReading(raw string) bool {
	if r := p.redactor; len(r.patterns) > 0 || len(r.fields) > 0 || hidesText(raw) {
		return true
	}
	if at, _ := starts().next(raw, 0); at >= 0 {
		return true
	}
	return !p.inConversation && (isTelling(p.key) || mayNameCredential(raw))
}

// mayNameCredential reports whether any member in raw, however deeply encoded, has a telling name.
func mayNameCredential(raw string) bool {
	for {
		before, after, found := strings.Cut(raw, ":")
		if !found {
			return false
		}
		if name := strings.TrimRight(before, "\"\\ \t\r\n"); len(name) < len(before) && isTelling(name[strings.LastIndexByte(name, '"')+1:]) {
			return true
		}
		raw = after
	}
}

func isTelling(key string) bool {
	switch key {
	case "type", "name", "description", "function", "parameters", "properties", "required": // most keys of a tool
		return false
	}
	return isCredentialHolder(key) || isCredentialField(fold(key))
}
