package sandbox

import (
	"cmp"
	"net/http"
)

type environmentBody struct {
	Name       *string `json:"display_name"`
	Governance *struct {
		Package string `json:"package"`
	} `json:"stream_governance_config"`
}

func environmentCRN(id string) string { return organizationCRN + "/environment=" + id }

func (s *Server) environmentReference(id string) object {
	return s.reference("org/v2", "Environment", "environments", id, environmentCRN(id))
}

func (s *Server) renderEnvironment(e Environment) object {
	fields := object{"display_name": e.Name}
	if e.Governance != "" {
		fields["stream_governance_config"] = object{"package": e.Governance}
	}
	return s.resource("org/v2", "Environment", "environments", e.ID, environmentCRN(e.ID), fields)
}

func (s *Server) listEnvironments(c *call) reply {
	return s.page(c, "org/v2", "EnvironmentList", each(sorted(s.store.environments), s.renderEnvironment))
}

func (s *Server) getEnvironment(c *call) reply {
	e, found := s.store.environments[c.PathValue("id")]
	if !found {
		return notFound
	}
	return ok(s.renderEnvironment(e))
}

func (s *Server) createEnvironment(_ *call, body environmentBody) reply {
	return s.saveEnvironment(Environment{ID: s.store.newID("env-")}, body, http.StatusCreated)
}

func (s *Server) updateEnvironment(c *call, body environmentBody) reply {
	e, found := s.store.environments[c.PathValue("id")]
	if !found {
		return notFound
	}
	return s.saveEnvironment(e, body, http.StatusOK)
}

func (s *Server) saveEnvironment(e Environment, body environmentBody, status int) reply {
	assign(&e.Name, body.Name)
	if e.Name == "" {
		return invalid("display_name is required")
	}
	for _, other := range s.store.environments {
		if other.Name == e.Name && other.ID != e.ID {
			return conflict("The environment name %q is already in use", e.Name)
		}
	}
	if g := body.Governance; g != nil {
		if g.Package != "ESSENTIALS" && g.Package != "ADVANCED" {
			return invalid("The Stream Governance package must be ESSENTIALS or ADVANCED")
		}
		if e.Governance == "ADVANCED" && g.Package != e.Governance && len(s.store.registriesIn(e.ID)) > 0 {
			return invalid("The Stream Governance package cannot be downgraded once a registry exists")
		}
		e.Governance = g.Package
	}
	s.store.environments[e.ID] = e
	s.store.provideRegistry(e.ID, after(s.chaos.ProvisionDelay))
	return reply{status, s.renderEnvironment(e)}
}

func (s *Server) deleteEnvironment(c *call) reply {
	id := c.PathValue("id")
	if _, found := s.store.environments[id]; !found {
		return notFound
	}
	if clusters := s.store.clustersIn(id); len(clusters) > 0 {
		return conflict("The environment still has the cluster %s", clusters[0].ID)
	}
	s.store.remove(id)
	return noContent
}

func registryCRN(r *registry) string {
	return environmentCRN(r.Environment) + "/schema-registry=" + r.ID
}

func (s *Server) renderRegistry(r *registry) object {
	return s.resource("srcm/v3", "Cluster", "clusters", r.ID, registryCRN(r), object{
		"spec": object{
			"display_name":  "Stream Governance Package",
			"environment":   s.environmentReference(r.Environment),
			"package":       cmp.Or(s.store.environments[r.Environment].Governance, "ESSENTIALS"),
			"http_endpoint": s.URL, "catalog_http_endpoint": s.URL,
			"private_http_endpoint": "", "private_networking_config": object{},
			"cloud": "AWS", "region": "us-east-2",
		},
		"status": object{"phase": phase(r.ready)},
	})
}

func (s *Server) listRegistries(c *call) reply {
	env := c.URL.Query().Get("environment")
	if _, found := s.store.environments[env]; !found {
		return forbidden
	}
	return s.page(c, "srcm/v3", "ClusterList", each(s.store.registriesIn(env), s.renderRegistry))
}

func (s *Server) getRegistry(c *call) reply {
	r := s.store.registries[c.PathValue("id")]
	if r == nil || r.Environment != c.URL.Query().Get("environment") {
		return forbidden
	}
	return ok(s.renderRegistry(r))
}
