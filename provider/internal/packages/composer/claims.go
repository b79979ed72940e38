package composer

import (
	"context"
	"slices"
	"sync"
)

// claims records which resources of this run declare which packages. A package that moves from one resource to
// another is taken up by the second before the first lets go of it, and must not be uninstalled then.
type claims struct {
	mu    sync.Mutex
	names map[string]map[string][]string // By environment, then by the resource's id.
	turns map[string]chan struct{}       // By environment.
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

// turn waits until no other resource of this run is writing to the environment.
func (c *claims) turn(ctx context.Context, environment string) (done func(), err error) {
	c.mu.Lock()
	if c.turns == nil {
		c.turns = map[string]chan struct{}{}
	}
	if c.turns[environment] == nil {
		c.turns[environment] = make(chan struct{}, 1)
	}
	turn := c.turns[environment]
	c.mu.Unlock()
	select {
	case turn <- struct{}{}:
		return func() { <-turn }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
