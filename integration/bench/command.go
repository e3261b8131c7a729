package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

func commandSection(b *bench) {
	program := b.program(commandPackage)
	heading := []string{"Command"}
	var rows table
	for _, w := range wideWorkloads {
		heading = append(heading, w.name)
		c := b.traffic(w)
		ours, theirs := b.recorded(b.ourTape(), c).path, b.recorded(b.vcrTape(), c).path
		changed := b.recorded(b.ourTape(), c.edited(replacing(prompt, "Which orders are late?"))).path
		imported := filepath.Join(b.TempDir(), "imported.txtar")
		lastCall := toolName(w.steps - 1)
		for i, command := range []struct {
			name   string
			args   []string
			status int
			prints string
		}{
			{"show", []string{"show", ours}, 0, lastCall},
			{"show --format json", []string{"show", "--format", "json", ours}, 0, lastCall},
			{"show --format markdown", []string{"show", "--format", "markdown", ours}, 0, "mermaid"},
			{"show --format html", []string{"show", "--format", "html", ours}, 0, lastCall},
			{"diff, with another prompt", []string{"diff", ours, changed}, 1, "late"},
			{"check", []string{"check", ours}, 0, ""},
			{"import from go-vcr", []string{"import", theirs, "--output", imported, "--force"}, 0, ""},
		} {
			if len(rows) == i {
				rows.add(command.name)
			}
			if !b.wants(command.name) {
				continue
			}
			rows[i] = append(rows[i], b.measure(running(command.status, command.prints, program, command.args...))[0].String())
		}
	}
	b.table = append(table{heading}, rows...)
}

// running is a program that must exit with the status, having printed the text.
func running(status int, prints, program string, args ...string) contender {
	return contender{name: us, clock: childrenCPU, run: func() error {
		output, err := outputOf(exec.Command(program, args...), status)
		if err == nil && !strings.Contains(output, prints) {
			return fmt.Errorf("%q printed no %q", args, prints)
		}
		return err
	}}
}
