// Summarize_file lets the model read a file. It looks for notes.txt in this
// example's folder when run from the repository's root, and otherwise in the
// current one.
package main

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/understudy/understudy/examples/internal/demo"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/mockprovider"
)

const question = "Summarize notes.txt in one sentence."

var script = mockprovider.Script{
	mockprovider.OnUser("Summarize notes.txt").Call("read_file", llm.Args{"path": "notes.txt"}),
	mockprovider.OnError("read_file").Say("I could not read ${args.path}.").Optional(),
	mockprovider.OnResult("read_file").Say(`The notes are a shopping list and a reminder: "${result}"`).Optional(),
}

type file struct {
	Path string `json:"path" jsonschema:"the file's name, relative to the user's folder"`
}

func readFile(folder fs.FS) loop.Tool {
	tool := loop.NewTool("read_file", "Read a text file.", func(_ context.Context, args file) (string, error) {
		content, err := fs.ReadFile(folder, args.Path)
		return strings.TrimSpace(string(content)), err
	})
	tool.MaxResultBytes = 32 << 10
	return tool
}

func main() {
	dir := "examples/summarize_file"
	if _, err := os.Stat(dir); err != nil {
		dir = "."
	}
	demo.Main(script, func(ctx context.Context, model demo.Model, out io.Writer) error {
		return summarize(ctx, model, dir, out)
	})
}

func summarize(ctx context.Context, model llm.Provider, dir string, out io.Writer) error {
	// The model chooses the path, so it must not be able to leave the folder.
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()

	answer, report, err := loop.Complete(ctx, model, question, loop.WithTools(readFile(root.FS())))
	if err != nil {
		return err
	}
	fmt.Fprintln(out, "User:", question)
	for _, call := range report.ToolCalls() {
		fmt.Fprintf(out, "  %s(%s) -> %s\n", call.Name, call.Arguments, call.Result.Content)
	}
	fmt.Fprintf(out, "Agent: %s\nModel calls: %d\n", answer, len(report.Steps))
	return nil
}
