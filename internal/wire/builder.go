package wire

import (
	"strings"

	"github.com/understudy/understudy/llm"
)

// A Builder assembles a response from a body or from the frames of a stream.
// A decoder sets the exported fields and adds blocks.
type Builder struct {
	ID, Model string
	Stop      llm.StopReason
	Usage     llm.Usage

	emit    func(llm.Event)
	blocks  []*Block
	appends int
	settled bool
	ended   bool
}

// NewBuilder returns a builder that reports text and thinking to emit, which
// may be nil.
func NewBuilder(emit func(llm.Event)) *Builder { return &Builder{emit: emit} }

// A Block is a part that may still grow.
type Block struct {
	// Part is the part without what Append has added. A decoder may replace it,
	// say to add a signature, or set it to nil to drop it.
	Part llm.Part

	builder *Builder
	grown   strings.Builder
}

// Add appends a part, finished or not.
func (b *Builder) Add(part llm.Part) *Block {
	block := &Block{Part: part, builder: b}
	b.blocks = append(b.blocks, block)
	switch part := part.(type) {
	case llm.Text:
		b.report(llm.EventText, part.Text)
	case llm.Thinking:
		b.report(llm.EventThinking, part.Text)
	}
	return block
}

// Last returns the newest block if its part is a P, and adds an empty P otherwise.
func Last[P llm.Part](b *Builder) *Block {
	if n := len(b.blocks); n > 0 {
		if _, ok := b.blocks[n-1].Part.(P); ok {
			return b.blocks[n-1]
		}
	}
	var empty P
	return b.Add(empty)
}

// Edit changes the block's part if it is a P.
func Edit[P llm.Part](block *Block, change func(*P)) {
	if part, ok := block.Part.(P); ok {
		change(&part)
		block.Part = part
	}
}

// Append extends the block's text, or a call's arguments. It keeps only a copy of piece.
func (k *Block) Append(piece string) {
	k.grown.WriteString(piece)
	piece = k.Grown()[k.grown.Len()-len(piece):]
	k.builder.appends++
	switch k.Part.(type) {
	case llm.Text:
		k.builder.report(llm.EventText, piece)
	case llm.Thinking:
		k.builder.report(llm.EventThinking, piece)
	}
}

// Grown returns all that was appended.
func (k *Block) Grown() string { return k.grown.String() }

func (b *Builder) report(kind llm.EventKind, text string) {
	if b.emit != nil && text != "" {
		b.emit(llm.Event{Kind: kind, Text: text})
	}
}

// End notes the stream's end marker. Nothing after it is read.
func (b *Builder) End() { b.settled, b.ended = true, true }

// Settle notes that the reply is whole, in a dialect that has no end marker.
// Reading goes on, but a break is harmless from here.
func (b *Builder) Settle() { b.settled = true }

// Response returns the reply so far.
func (b *Builder) Response() llm.Response {
	resp := llm.Response{ID: b.ID, Model: b.Model, Stop: b.Stop, Usage: b.Usage, Message: llm.Message{Role: llm.RoleAssistant}}
	for _, block := range b.blocks {
		switch part := block.Part.(type) {
		case nil:
		case llm.Text:
			part.Text += block.Grown()
			if part.Text != "" || part.Native.Data != "" {
				resp.Message.Parts = append(resp.Message.Parts, part)
			}
		case llm.Thinking:
			part.Text += block.Grown()
			resp.Message.Parts = append(resp.Message.Parts, part)
		case llm.Refusal:
			part.Text += block.Grown()
			resp.Message.Parts = append(resp.Message.Parts, part)
		case llm.ToolCall:
			part.Arguments = Arguments(string(part.Arguments) + block.Grown())
			resp.Message.Parts = append(resp.Message.Parts, part)
		default:
			resp.Message.Parts = append(resp.Message.Parts, part)
		}
	}
	return resp
}

// finished is Response for a whole reply, with one stop reason for what
// providers report differently: several say "stop" for calls, some say nothing.
func (b *Builder) finished() llm.Response {
	resp := b.Response()
	if resp.Stop == "" || resp.Stop == llm.StopEnd {
		resp.Stop = NaturalStop(resp.Message)
	}
	return resp
}

// NaturalStop returns why a model that was not interrupted stops after message.
func NaturalStop(message llm.Message) llm.StopReason {
	stop := llm.StopEnd
	for _, part := range message.Parts {
		switch part.(type) {
		case llm.ToolCall:
			return llm.StopToolCalls
		case llm.Refusal:
			stop = llm.StopRefusal
		}
	}
	return stop
}
