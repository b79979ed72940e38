package composer

import (
	"slices"
	"sync"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/keyedlock"
)

// claims records which resources of this run declare which packages. A package that moves from one resource to
// another is taken up by the second before the first lets go of it, and must not be uninstalled then.
type claims struct {
	mu    sync.Mutex
	names map[string]map[string][]string // By environment, then by the resource's id.
	// writing is locked, by environment, while a resource of this run writes to it.
	writing keyedlock.Locks
}

// set records the canonical names of all that a resource declares.
func (c *claims) set(environment, id string, names []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.names == nil {
		c.names = map[string]map[string][]string{}
	}
	if c.names[environment] == nil {
		c.names[environment] = map[string][]string{}
	}
	c.names[environment][id] = names
}

// unclaimed returns those of the canonical names that no resource declares.
func (c *claims) unclaimed(environment string, names []string) []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	names = slices.Clone(names)
	for _, claimed := range c.names[environment] {
		names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(claimed, name) })
	}
	return names
}
