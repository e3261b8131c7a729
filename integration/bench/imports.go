package main

import (
	"os"
	"os/exec"
	"path/filepath"
)

// importsSection builds test packages with an empty build cache. The first pays
// for the standard library, so each of the others shows what its imports add.
func importsSection(b *bench) {
	rows := []struct{ name, folder string }{
		{"testing and net/http/httptest", "bare"}, {"plus mockprovider, recorder and scenario", "understudy"}, {"plus go-vcr", "vcr"},
	}
	cache, dir := b.TempDir(), b.TempDir()
	var cells table
	var starts []contender
	for _, row := range rows {
		binary := filepath.Join(dir, row.folder)
		build := exec.Command("go", "test", "-c", "-o", binary, benchPackage+"/testdata/imports/"+row.folder)
		build.Env = append(os.Environ(), "GOCACHE="+cache)
		began := childrenCPU()
		b.output(build)
		cells.add(row.name, duration(childrenCPU()-began), size(b.fileSize(binary)))
		starts = append(starts, running(0, "PASS", binary))
	}
	b.table.add("Imports", "CPU added to a cold build", "Test binary", "CPU to start and exit")
	for i, cost := range b.measure(starts...) {
		b.table.add(append(cells[i], cost.String())...)
	}
}
