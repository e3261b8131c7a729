package scenario

// ParseFile is Load without the disk, which would slow the fuzzer down.
var ParseFile = loadConfig{}.parse
