package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/understudy/understudy/llm"
)

// A cassetteRow is a set of conversations, each with a cassette of its own.
type cassetteRow struct {
	name                 string
	conversations        func() []conversation
	replay, size, record float64 // the targets
	// sent changes what we are sent in replay. go-vcr's matcher would refuse
	// that, so it gets the recorded bytes.
	sent func([]byte) []byte
}

func (b *bench) cassetteRows() []cassetteRow {
	of := func(w workload) func() []conversation {
		return func() []conversation { return []conversation{b.traffic(w)} }
	}
	rows := []cassetteRow{
		{name: "S", conversations: of(small), replay: 45, size: 1.5},
		{name: "M", conversations: of(medium), replay: 75, size: 4, record: 5},
		{name: "L", conversations: of(large), replay: 130, size: 20, record: 5},
		{name: "M, keys reordered", conversations: of(medium), sent: b.sortKeys},
		{name: "M, moving cache_control", conversations: func() []conversation {
			return []conversation{b.capture(medium.script(), medium.onLoop(b.Context(), llm.Anthropic)).edited(b.markForCache)}
		}},
		{name: "real conversations", conversations: b.realConversations},
	}
	return slices.DeleteFunc(rows, func(row cassetteRow) bool { return !b.wants(row.name) })
}

// eachCassetteRow calls add for the rows that are wanted and have traffic.
func (b *bench) eachCassetteRow(variants bool, add func(cassetteRow, []conversation)) {
	for _, row := range b.cassetteRows() {
		if row.sent != nil && !variants {
			continue
		}
		switch all := row.conversations(); len(all) {
		case 0:
			b.table.add(row.name + ": skipped, ../shared/traffic is absent")
		case 1:
			add(row, all)
		default:
			row.name = fmt.Sprintf("%d %s", len(all), row.name)
			add(row, all)
		}
	}
}

func (b *bench) sortKeys(body []byte) []byte {
	var value any
	require.NoError(b, json.Unmarshal(body, &value))
	sorted, err := json.Marshal(value)
	require.NoError(b, err)
	require.NotEqual(b, body, sorted)
	return sorted
}

// markForCache marks the last message, so no request is a pure append to the one before.
func (b *bench) markForCache(body []byte) []byte {
	last := gjson.GetBytes(body, "messages.#").Int() - 1
	marked, err := sjson.SetBytes(body, fmt.Sprintf("messages.%d.content.0.cache_control.type", last), "ephemeral")
	require.NoError(b, err)
	return marked
}

func replaySection(b *bench) {
	b.table.add("Workload", us, goVCR, floor, floor+" that reads our file", "Times less", "Target")
	b.eachCassetteRow(true, func(row cassetteRow, all []conversation) {
		var ours, theirs, floors, readers []contender
		for _, c := range all {
			sent := c
			if row.sent != nil {
				sent = c.edited(row.sent)
			}
			our := b.recorded(b.ourTape(), c)
			ours, readers = append(ours, our.replaying(sent)), append(readers, our.floorReading(c))
			theirs = append(theirs, b.recorded(b.vcrTape(), c).replaying(c))
			floors = append(floors, floorOf(c, c.send))
		}
		b.compare(row.name, row.replay, 1, together(ours), together(theirs), together(floors), together(readers))
	})
}

func recordSection(b *bench) {
	b.table.add("Workload", us, goVCR, floor, floor+" that saves our file", "Times less", "Target")
	b.eachCassetteRow(false, func(row cassetteRow, all []conversation) {
		var ours, theirs, floors, savers, replays []contender
		for _, c := range all {
			our, their := b.ourTape(), b.vcrTape()
			ours, theirs, floors = append(ours, our.recording(c)), append(theirs, their.recording(c)), append(floors, floorOf(c, c.send))
			savers = append(savers, b.floorSaving(c))
			replays = append(replays, our.replaying(c), their.replaying(c))
		}
		b.compare(row.name, row.record, 1, together(ours), together(theirs), together(floors), together(savers))
		if b.only == "" {
			require.NoError(b, together(replays).run(), "replaying what was recorded")
		}
	})
}

// compare adds a row for us, a peer and the floors, whose runs each hold so many units of work.
func (b *bench) compare(row string, target float64, units int, contenders ...contender) {
	costs := b.measure(contenders...)
	cells := []string{row}
	for _, cost := range costs {
		cells = append(cells, duration(median(cost)/time.Duration(units)))
	}
	less := costs[1].over(costs[0])
	b.table.add(append(cells, digits(less), atLeast(target, less))...)
}

func sizeSection(b *bench) {
	b.table.add("Workload", us, goVCR, "Exchanged", "Times smaller", "Target")
	b.eachCassetteRow(false, func(row cassetteRow, all []conversation) {
		var ours, theirs, exchanged int
		for _, c := range all {
			ours += b.fileSize(b.recorded(b.ourTape(), c).path)
			theirs += b.fileSize(b.recorded(b.vcrTape(), c).path)
			exchanged += c.bytes()
		}
		smaller := ratio(theirs, ours)
		b.table.add(row.name, size(ours), size(theirs), size(exchanged), digits(smaller), atLeast(row.size, smaller))
	})
}

func (b *bench) fileSize(path string) int {
	info, err := os.Stat(path)
	require.NoError(b, err)
	return int(info.Size())
}
