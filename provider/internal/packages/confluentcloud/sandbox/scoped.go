package sandbox

import (
	"maps"
	"slices"
)

// scoped is an object that a request reaches only if it names the object's environment.
type scoped interface{ environment() string }

// findIn looks up the object whose id is in the path.
func findIn[T scoped](c *call, all map[string]T, env string) (T, bool) {
	item, found := all[c.PathValue("id")]
	return item, found && item.environment() == env
}

func getIn[T scoped](c *call, all map[string]T, render func(T) object) reply {
	item, found := findIn(c, all, c.URL.Query().Get("environment"))
	if !found {
		return forbidden
	}
	return ok(render(item))
}

func listIn[T scoped](s *Server, c *call, apiVersion, kind string, all map[string]T, render func(T) object) reply {
	env := c.URL.Query().Get("environment")
	if _, found := s.store.environments[env]; !found {
		return forbidden
	}
	items := slices.DeleteFunc(sorted(all), func(item T) bool { return item.environment() != env })
	return s.page(c, apiVersion, kind, each(items, render))
}

func deleteIn[T scoped](c *call, all map[string]T) reply {
	if _, found := findIn(c, all, c.URL.Query().Get("environment")); !found {
		return forbidden
	}
	delete(all, c.PathValue("id"))
	return noContent
}

// removeAllIn deletes the objects of one environment.
func removeAllIn[T scoped](all map[string]T, env string) {
	maps.DeleteFunc(all, func(_ string, item T) bool { return item.environment() == env })
}
