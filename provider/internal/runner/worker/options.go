package worker

import (
	"os"
	"runtime"
	"strconv"
	"time"
)

// MaxWorkersVariable bounds the isolated writes of a Pool whose Options do not.
const MaxWorkersVariable = "BULKHEAD_MAX_WORKERS"

// Options describes a Pool. Only Path is required.
type Options struct {
	// Path is the provider binary.
	Path string
	// BeforeStart, if set, is called before each start of a process, which its error prevents.
	BeforeStart func() error
	// Env is the workers' environment. If nil, it is this process's.
	Env []string
	// Dir is the workers' working directory. If empty, it is this process's.
	Dir string
	// Isolated reports whether a write of the type gets a worker to itself. If nil, none does.
	Isolated func(typeName string) bool
	// MaxWorkers bounds the isolated writes under way; further ones wait. If zero, MaxWorkersVariable decides, and
	// without it the bound is far above Pulumi's default parallelism.
	MaxWorkers int
	// Log receives the provider's own log, which can hold secrets, a line at a time and from several goroutines.
	// If nil, the provider is told not to log.
	Log func(line string)

	// MaxUses retires a worker after so many calls. It finishes them while a successor takes the new ones. Only the
	// worker that writes share carries on until it is idle, because its locks work within one process alone.
	// If zero, there is no limit.
	MaxUses int
	// IdleTime retires a worker that has had no call for so long. If zero, workers stay until Close.
	IdleTime time.Duration
	// Schema is shared by the pools of one binary, so that only the first fetches it. If nil, the pool has its own.
	Schema *SchemaCache

	// StartTimeout is how long a process may take to become reachable. If zero, it is a minute.
	StartTimeout time.Duration
	// SignInTime is how long new workers keep trying a configuration that was accepted before and is now refused.
	// If zero, it is two minutes, which outlasts a limit that is counted by the minute.
	SignInTime time.Duration
	// Grace is how long a call may overrun its timeout before it counts as hung. If zero, it is the timeout again,
	// but between 30 seconds and 30 minutes.
	Grace time.Duration
}

// withDefaults fills in what is unset. The options are usable even if it fails.
func (o Options) withDefaults() (Options, error) {
	if o.Env == nil {
		o.Env = os.Environ()
	}
	if o.Isolated == nil {
		o.Isolated = func(string) bool { return false }
	}
	if o.Schema == nil {
		o.Schema = new(SchemaCache)
	}
	if o.StartTimeout <= 0 {
		o.StartTimeout = time.Minute
	}
	if o.SignInTime <= 0 {
		o.SignInTime = 2 * time.Minute
	}
	if o.MaxWorkers > 0 {
		return o, nil
	}

	o.MaxWorkers = max(256, 4*runtime.NumCPU()) // Pulumi's --parallel defaults to four for each CPU.
	if text := os.Getenv(MaxWorkersVariable); text != "" {
		bound, err := strconv.Atoi(text)
		if err != nil || bound < 1 {
			return o, badMaxWorkers(text)
		}
		o.MaxWorkers = bound
	}
	return o, nil
}
