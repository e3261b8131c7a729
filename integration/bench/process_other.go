//go:build !linux

package main

import "time"

// These let the module build everywhere. The benchmark refuses to start without Linux's clocks.

func ownCPU() time.Duration        { return 0 }
func processCPU(int) time.Duration { return 0 }
func childrenCPU() time.Duration   { return 0 }
func peakMemory(int) int           { return 0 }
func processorName() string        { return "" }
