package sandbox

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
)

// Network is a private network. It is recorded, and carries nothing.
type Network struct {
	ID              string   `json:"id"`
	Environment     string   `json:"environment"`
	Name            string   `json:"name"`
	Cloud           string   `json:"cloud"`
	Region          string   `json:"region"`
	CIDR            string   `json:"cidr,omitempty"`
	ConnectionTypes []string `json:"connectionTypes"`
	Zones           []string `json:"zones,omitempty"`
}

// Peering joins a network to one of the customer's.
type Peering struct {
	ID          string `json:"id"`
	Environment string `json:"environment"`
	Name        string `json:"name"`
	Network     string `json:"network"`
	// Peer describes the customer's network in the API's own fields, with a "kind" such as AwsPeering.
	Peer map[string]any `json:"peer"`
}

func (n Network) environment() string { return n.Environment }
func (p Peering) environment() string { return p.Environment }

// PutNetwork stores a network. By default it is on AWS and takes peerings.
func (s *Server) PutNetwork(n Network) Network {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.putNetwork(n)
}

// PutPeering stores a peering. By default it leads to a VPC on AWS.
func (s *Server) PutPeering(p Peering) Peering {
	s.mu.Lock()
	defer s.mu.Unlock()
	network, found := s.store.networks[p.Network]
	if !found {
		network = s.putNetwork(Network{ID: p.Network, Environment: p.Environment})
	}
	p.ID, p.Network, p.Environment = cmp.Or(p.ID, s.store.newID("peer-")), network.ID, network.Environment
	p.Name = cmp.Or(p.Name, p.ID)
	if p.Peer == nil {
		p.Peer = object{
			"kind": "AwsPeering", "account": "111111111111", "vpc": "vpc-0a1b2c3d",
			"routes": []any{"172.31.0.0/16"}, "customer_region": network.Region,
		}
	}
	s.store.peerings[p.ID] = p.clone()
	return p
}

func (s *Server) putNetwork(n Network) Network {
	n.ID, n.Environment = cmp.Or(n.ID, s.store.newID("n-")), s.seededEnvironment(n.Environment)
	n.Name, n.Cloud, n.Region = cmp.Or(n.Name, n.ID), cmp.Or(n.Cloud, "AWS"), cmp.Or(n.Region, "us-east-2")
	if n.ConnectionTypes == nil {
		n.ConnectionTypes, n.CIDR = []string{"PEERING"}, cmp.Or(n.CIDR, "10.1.0.0/16")
	}
	s.store.networks[n.ID] = n.clone()
	return n
}

func (n Network) clone() Network {
	n.ConnectionTypes, n.Zones = slices.Clone(n.ConnectionTypes), slices.Clone(n.Zones)
	return n
}

func (p Peering) clone() Peering {
	p.Peer = maps.Clone(p.Peer)
	return p
}

type networkBody struct {
	Spec struct {
		Name            *string  `json:"display_name"`
		Cloud           string   `json:"cloud"`
		Region          string   `json:"region"`
		CIDR            string   `json:"cidr"`
		ConnectionTypes []string `json:"connection_types"`
		Zones           []string `json:"zones"`
		Environment     idBody   `json:"environment"`
	} `json:"spec"`
}

// networkSides describes Confluent's own side of a network, by cloud.
var networkSides = map[string]object{
	"AWS":   {"kind": "AwsNetwork", "vpc": "vpc-00005a4d", "account": "000000000000"},
	"AZURE": {"kind": "AzureNetwork", "vnet": "sandbox", "subscription": "sandbox"},
	"GCP":   {"kind": "GcpNetwork", "project": "sandbox", "vpc_network": "sandbox"},
}

func networkCRN(env, id string) string { return environmentCRN(env) + "/network=" + id }

func (s *Server) renderNetwork(n Network) object {
	return s.resource("networking/v1", "Network", "networks", n.ID, networkCRN(n.Environment, n.ID), object{
		"spec": object{
			"display_name": n.Name, "cloud": n.Cloud, "region": n.Region, "cidr": n.CIDR,
			"connection_types": n.ConnectionTypes, "zones": append([]string{}, n.Zones...),
			"environment": s.environmentReference(n.Environment),
		},
		"status": object{
			"phase": "READY", "cloud": networkSides[n.Cloud],
			"supported_connection_types": n.ConnectionTypes, "active_connection_types": []string{},
		},
	})
}

func (s *Server) listNetworks(c *call) reply {
	return listIn(s, c, "networking/v1", "NetworkList", s.store.networks, s.renderNetwork)
}

func (s *Server) getNetwork(c *call) reply { return getIn(c, s.store.networks, s.renderNetwork) }

func (s *Server) createNetwork(_ *call, body networkBody) reply {
	spec := body.Spec
	if _, found := s.store.environments[spec.Environment.ID]; !found {
		return forbidden
	}
	if networkSides[spec.Cloud] == nil || spec.Region == "" || len(spec.ConnectionTypes) == 0 {
		return invalid("A network needs a cloud, a region and a connection type")
	}
	n := Network{
		Environment: spec.Environment.ID, Cloud: spec.Cloud, Region: spec.Region,
		CIDR: spec.CIDR, ConnectionTypes: spec.ConnectionTypes, Zones: spec.Zones,
	}
	assign(&n.Name, spec.Name)
	return reply{http.StatusAccepted, s.renderNetwork(s.putNetwork(n))}
}

func (s *Server) updateNetwork(c *call, body networkBody) reply {
	n, found := findIn(c, s.store.networks, body.Spec.Environment.ID)
	if !found {
		return forbidden
	}
	assign(&n.Name, body.Spec.Name)
	s.store.networks[n.ID] = n
	return ok(s.renderNetwork(n))
}

func (s *Server) deleteNetwork(c *call) reply {
	for _, p := range sorted(s.store.peerings) {
		if p.Network == c.PathValue("id") {
			return conflict("The network still has the peering %s", p.ID)
		}
	}
	return deleteIn(c, s.store.networks)
}

type peeringBody struct {
	Spec struct {
		Name        *string `json:"display_name"`
		Peer        object  `json:"cloud"`
		Environment idBody  `json:"environment"`
		Network     idBody  `json:"network"`
	} `json:"spec"`
}

func (s *Server) renderPeering(p Peering) object {
	network := networkCRN(p.Environment, p.Network)
	return s.resource("networking/v1", "Peering", "peerings", p.ID, network+"/peering="+p.ID, object{
		"spec": object{
			"display_name": p.Name, "cloud": p.Peer, "environment": s.environmentReference(p.Environment),
			"network": s.reference("networking/v1", "Network", "networks", p.Network, network),
		},
		"status": object{"phase": "READY"},
	})
}

func (s *Server) listPeerings(c *call) reply {
	return listIn(s, c, "networking/v1", "PeeringList", s.store.peerings, s.renderPeering)
}

func (s *Server) getPeering(c *call) reply { return getIn(c, s.store.peerings, s.renderPeering) }

func (s *Server) createPeering(_ *call, body peeringBody) reply {
	spec := body.Spec
	network, found := s.store.networks[spec.Network.ID]
	if !found || network.Environment != spec.Environment.ID {
		return forbidden
	}
	if !slices.Contains(network.ConnectionTypes, "PEERING") {
		return invalid("The network %s does not take peerings", network.ID)
	}
	p := Peering{ID: s.store.newID("peer-"), Environment: network.Environment, Network: network.ID, Peer: spec.Peer}
	assign(&p.Name, spec.Name)
	s.store.peerings[p.ID] = p
	return reply{http.StatusAccepted, s.renderPeering(p)}
}

func (s *Server) updatePeering(c *call, body peeringBody) reply {
	p, found := findIn(c, s.store.peerings, body.Spec.Environment.ID)
	if !found {
		return forbidden
	}
	assign(&p.Name, body.Spec.Name)
	s.store.peerings[p.ID] = p
	return ok(s.renderPeering(p))
}

func (s *Server) deletePeering(c *call) reply { return deleteIn(c, s.store.peerings) }
