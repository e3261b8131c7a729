package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/understudy/understudy/internal/atomicfile"
	"github.com/understudy/understudy/internal/cassettefile"
	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/recorder/cassette"
	"github.com/understudy/understudy/scenario"
)

type importCommand struct {
	File   string `arg:"" help:"A recording of go-vcr, httprr, vcrpy, Ruby VCR or understudy."`
	Output string `short:"o" placeholder:"FILE" help:"Where to write; - for standard output. The default is beside the recording, ending in .txtar or .scenario.yaml."`
	Script bool   `help:"Write a scenario file to edit, in place of a cassette."`
	Force  bool   `help:"Replace the output if it exists."`
}

func (importCommand) Help() string {
	return `Secrets are removed either way.

Examples:
  understudy import fixtures/orders.yaml -o testdata/cassettes/TestOrders.txtar
  understudy import --script orders.txtar`
}

func (c *importCommand) Run(in *invocation) error {
	recorded, err := cassette.Import(c.File)
	if err != nil {
		return err
	}
	if len(recorded.Exchanges) == 0 {
		return fmt.Errorf("%s holds no exchange", c.File)
	}
	var data []byte
	if !c.Script {
		data = cassettefile.Seal(recorded.Marshal())
	} else if data, err = scenario.ToYAML(recorded); err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	if c.Output == "-" {
		_, err := os.Stdout.Write(data)
		return err
	}
	path := c.destination()
	if _, err := os.Lstat(path); err == nil && !c.Force {
		return fmt.Errorf("%s exists; name another file with -o, or replace it with --force", path)
	}
	if err = os.MkdirAll(filepath.Dir(path), 0o777); err == nil {
		err = atomicfile.Write(path, data)
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	in.out.Line("wrote %s from %s", path, display.Count(len(recorded.Exchanges), "exchange"))
	return nil
}

func (c *importCommand) destination() string {
	if c.Output != "" {
		return c.Output
	}
	stem := strings.TrimSuffix(c.File, ".gz")
	stem = strings.TrimSuffix(stem, filepath.Ext(stem))
	if c.Script {
		return stem + ".scenario.yaml"
	}
	return stem + ".txtar"
}
