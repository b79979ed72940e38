package sandbox

import (
	"cmp"
	"net/http"
)

// ComputePool is a Flink compute pool. It is recorded, and runs nothing.
type ComputePool struct {
	ID          string `json:"id"`
	Environment string `json:"environment"`
	Name        string `json:"name"`
	Cloud       string `json:"cloud"`
	Region      string `json:"region"`
	MaxCFU      int    `json:"maxCfu"`
	Default     bool   `json:"default,omitempty"`
}

func (p ComputePool) environment() string { return p.Environment }

// PutComputePool stores a compute pool.
func (s *Server) PutComputePool(p ComputePool) ComputePool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.putPool(p)
}

func (s *Server) putPool(p ComputePool) ComputePool {
	p.ID, p.Environment = cmp.Or(p.ID, s.store.newID("lfcp-")), s.seededEnvironment(p.Environment)
	p.Name, p.Cloud, p.Region = cmp.Or(p.Name, p.ID), cmp.Or(p.Cloud, "AWS"), cmp.Or(p.Region, "us-east-2")
	p.MaxCFU = cmp.Or(p.MaxCFU, 5)
	s.store.pools[p.ID] = p
	return p
}

type poolBody struct {
	Spec struct {
		Name        *string `json:"display_name"`
		Cloud       string  `json:"cloud"`
		Region      string  `json:"region"`
		MaxCFU      *int    `json:"max_cfu"`
		Default     *bool   `json:"default_pool"`
		Environment idBody  `json:"environment"`
	} `json:"spec"`
}

// apply lays the changeable fields over p.
func (b poolBody) apply(p ComputePool) ComputePool {
	assign(&p.Name, b.Spec.Name)
	assign(&p.MaxCFU, b.Spec.MaxCFU)
	assign(&p.Default, b.Spec.Default)
	return p
}

func (s *Server) renderPool(p ComputePool) object {
	crn := environmentCRN(p.Environment) + "/flink-region=" + p.Region + "/compute-pool=" + p.ID
	return s.resource("fcpm/v2", "ComputePool", "compute-pools", p.ID, crn, object{
		"spec": object{
			"display_name": p.Name, "cloud": p.Cloud, "region": p.Region, "max_cfu": p.MaxCFU,
			"default_pool": p.Default, "environment": s.environmentReference(p.Environment),
		},
		"status": object{"phase": "PROVISIONED", "current_cfu": 0},
	})
}

func (s *Server) listPools(c *call) reply {
	return listIn(s, c, "fcpm/v2", "ComputePoolList", s.store.pools, s.renderPool)
}

func (s *Server) getPool(c *call) reply { return getIn(c, s.store.pools, s.renderPool) }

func (s *Server) createPool(_ *call, body poolBody) reply {
	spec := body.Spec
	p := body.apply(ComputePool{Environment: spec.Environment.ID, Cloud: spec.Cloud, Region: spec.Region})
	if _, found := s.store.environments[p.Environment]; !found {
		return forbidden
	}
	if p.Name == "" || p.Cloud == "" || p.Region == "" {
		return invalid("display_name, cloud and region are required")
	}
	return reply{http.StatusAccepted, s.renderPool(s.putPool(p))}
}

func (s *Server) updatePool(c *call, body poolBody) reply {
	p, found := findIn(c, s.store.pools, body.Spec.Environment.ID)
	if !found {
		return forbidden
	}
	return ok(s.renderPool(s.putPool(body.apply(p))))
}

func (s *Server) deletePool(c *call) reply { return deleteIn(c, s.store.pools) }
