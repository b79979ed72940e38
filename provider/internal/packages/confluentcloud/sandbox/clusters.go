package sandbox

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
)

const dedicated = "Dedicated"

type clusterBody struct {
	Spec struct {
		Name               *string `json:"display_name"`
		Availability       *string `json:"availability"`
		Cloud              string  `json:"cloud"`
		Region             string  `json:"region"`
		DeletionProtection *bool   `json:"deletion_protection"`
		Environment        idBody  `json:"environment"`
		Network            idBody  `json:"network"`
		BYOK               idBody  `json:"byok"`
		Config             *struct {
			Kind          string  `json:"kind"`
			CKU           *int    `json:"cku"`
			MaxECKU       *int    `json:"max_ecku"`
			EncryptionKey *string `json:"encryption_key"`
		} `json:"config"`
	} `json:"spec"`
}

// apply lays the changeable fields over c, and checks the result.
func (b clusterBody) apply(c *Cluster) error {
	assign(&c.Name, b.Spec.Name)
	assign(&c.Availability, b.Spec.Availability)
	assign(&c.DeletionProtection, b.Spec.DeletionProtection)
	if config := b.Spec.Config; config != nil {
		c.Tier = config.Kind
		assign(&c.CKU, config.CKU)
		assign(&c.MaxECKU, config.MaxECKU)
		assign(&c.EncryptionKey, config.EncryptionKey)
	}
	switch {
	case c.Name == "" || c.Region == "":
		return errors.New("display_name and region are required")
	case !slices.Contains([]string{"AWS", "AZURE", "GCP"}, c.Cloud):
		return fmt.Errorf("%q is not a cloud", c.Cloud)
	case !slices.Contains([]string{"SINGLE_ZONE", "MULTI_ZONE", "LOW", "HIGH"}, c.Availability):
		return fmt.Errorf("%q is not an availability", c.Availability)
	case !slices.Contains([]string{"Basic", "Standard", "Enterprise", "Freight", dedicated}, c.Tier):
		return fmt.Errorf("%q is not a kind of cluster", c.Tier)
	case c.Tier == dedicated && c.CKU < 1:
		return errors.New("a dedicated cluster needs at least 1 CKU")
	case c.Tier == dedicated && c.CKU < 2 && (c.Availability == "MULTI_ZONE" || c.Availability == "HIGH"):
		return errors.New("a dedicated cluster in several zones needs at least 2 CKUs")
	}
	return nil
}

func clusterCRN(c *cluster) string {
	return environmentCRN(c.Environment) + "/cloud-cluster=" + c.ID + "/kafka=" + c.ID
}

func phase(ready moment) string {
	if ready.passed() {
		return "PROVISIONED"
	}
	return "PROVISIONING"
}

func (s *Server) renderCluster(c *cluster) object { return s.renderClusterIn(c, phase(c.ready)) }

func (s *Server) renderClusterIn(c *cluster, phase string) object {
	config, status := object{"kind": c.Tier}, object{"phase": phase}
	if c.Tier == dedicated {
		config["cku"], status["cku"] = c.CKU, c.CKU
		if !c.resized.passed() {
			status["cku"] = c.formerCKU
		}
	}
	if c.MaxECKU > 0 {
		config["max_ecku"] = c.MaxECKU
	}
	if c.EncryptionKey != "" {
		config["encryption_key"] = c.EncryptionKey
	}
	spec := object{
		"display_name": c.Name, "availability": c.Availability, "cloud": c.Cloud, "region": c.Region,
		"config": config, "deletion_protection": c.DeletionProtection,
		"environment":   s.environmentReference(c.Environment),
		"http_endpoint": s.URL, "kafka_bootstrap_endpoint": c.bootstrap(),
	}
	if c.Network != "" {
		spec["network"] = object{"api_version": "networking/v1", "kind": "Network", "id": c.Network}
	}
	if c.BYOK != "" {
		spec["byok"] = object{"api_version": "byok/v1", "kind": "Key", "id": c.BYOK}
	}
	return s.resource("cmk/v2", "Cluster", "clusters", c.ID, clusterCRN(c), object{"spec": spec, "status": status})
}

// bootstrap is an address that can never resolve: the sandbox does not speak Kafka's own protocol.
func (c *cluster) bootstrap() string { return "SASL_SSL://" + c.ID + ".sandbox.invalid:9092" }

func (s *Server) clusterIn(c *call, env string) *cluster {
	if found := s.store.clusters[c.PathValue("id")]; found != nil && found.Environment == env {
		return found
	}
	return nil
}

func (s *Server) listClusters(c *call) reply {
	env := c.URL.Query().Get("environment")
	if _, found := s.store.environments[env]; !found {
		return forbidden
	}
	return s.page(c, "cmk/v2", "ClusterList", each(s.store.clustersIn(env), s.renderCluster))
}

func (s *Server) createCluster(_ *call, body clusterBody) reply {
	spec := body.Spec
	if _, found := s.store.environments[spec.Environment.ID]; !found {
		return forbidden
	}
	c := Cluster{
		ID: s.store.newID("lkc-"), Environment: spec.Environment.ID,
		Cloud: spec.Cloud, Region: spec.Region, Network: spec.Network.ID, BYOK: spec.BYOK.ID,
	}
	if err := body.apply(&c); err != nil {
		return invalid("The cluster is not valid: %v", err)
	}
	added := s.store.addCluster(c, after(s.chaos.ProvisionDelay))
	return reply{http.StatusAccepted, s.renderClusterIn(added, "PROVISIONING")}
}

func (s *Server) getCluster(c *call) reply {
	found := s.clusterIn(c, c.URL.Query().Get("environment"))
	if found == nil {
		return forbidden
	}
	return ok(s.renderCluster(found))
}

func (s *Server) updateCluster(c *call, body clusterBody) reply {
	found := s.clusterIn(c, body.Spec.Environment.ID)
	if found == nil {
		return forbidden
	}
	next := found.Cluster
	if err := body.apply(&next); err != nil {
		return invalid("The cluster is not valid: %v", err)
	}
	if next.Tier != found.Tier && (found.Tier != "Basic" || next.Tier != "Standard") {
		return invalid("A %s cluster cannot become %s", found.Tier, next.Tier)
	}
	if next.CKU != found.CKU {
		found.formerCKU, found.resized = found.CKU, after(s.chaos.ProvisionDelay)
	}
	found.Cluster = next
	return ok(s.renderCluster(found))
}

func (s *Server) deleteCluster(c *call) reply {
	found := s.clusterIn(c, c.URL.Query().Get("environment"))
	switch {
	case found == nil:
		return forbidden
	case found.DeletionProtection:
		return conflict("The cluster has deletion protection turned on")
	case len(found.connectors) > 0:
		return conflict("The cluster still has connectors")
	}
	s.store.remove(found.ID)
	return noContent
}
