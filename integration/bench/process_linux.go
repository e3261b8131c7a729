package main

import (
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

func ownCPU() time.Duration { return processCPU(0) }

// processCPU returns the user and system time of all a process's threads. It
// reads the clock of clock_getcpuclockid(3), since /proc counts in steps of 10 ms.
func processCPU(pid int) time.Duration {
	const scheduled = 2
	var now unix.Timespec
	if err := unix.ClockGettime(int32(^pid<<3|scheduled), &now); err != nil {
		panic(err)
	}
	return time.Duration(now.Nano())
}

// childrenCPU returns the user and system time of the child processes that have ended.
func childrenCPU() time.Duration {
	var usage unix.Rusage
	if err := unix.Getrusage(unix.RUSAGE_CHILDREN, &usage); err != nil {
		panic(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// peakMemory returns the most bytes that a process has had resident.
func peakMemory(pid int) int {
	kibibytes, _ := strconv.Atoi(strings.TrimSuffix(procField("/proc/"+strconv.Itoa(pid)+"/status", "VmHWM"), " kB"))
	return kibibytes << 10
}

func processorName() string { return procField("/proc/cpuinfo", "model name") }

func procField(path, name string) string {
	text, _ := os.ReadFile(path)
	for line := range strings.Lines(string(text)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}
