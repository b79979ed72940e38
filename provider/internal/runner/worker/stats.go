package worker

// Stats is a pool's state at one moment. The totals count from NewPool.
type Stats struct {
	// Workers lists the live processes, oldest first.
	Workers []WorkerStats
	// Calls is the number of calls sent to workers, leaving out the schema, the configuration and Stop.
	Calls int
	// Started is the number of attempts to start a process.
	Started int
	// Crashes is the number of processes that died, hung or failed to start.
	Crashes int
}

// WorkerStats describes one process.
type WorkerStats struct {
	PID  int
	Role Role
	// Uses is the number of calls that it has been given, and Active the number that it is serving now.
	Uses, Active int
	// Retired tells that it takes no new calls, and exits once it is idle.
	Retired bool
}

// Stats describes the pool.
func (p *Pool) Stats() Stats {
	p.mu.Lock()
	defer p.mu.Unlock()
	stats := p.totals
	for _, w := range p.workers {
		if w.process != nil && !w.handedOver && !w.process.hasExited() {
			stats.Workers = append(stats.Workers, WorkerStats{
				PID: w.process.pid(), Role: w.lane.role, Uses: w.uses, Active: w.count(isSent), Retired: w.retired,
			})
		}
	}
	return stats
}
