package sandbox

import (
	"encoding/json"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type connector struct {
	Connector // Status is the wanted one; see status
	ready     moment
	request   object // the last request to alter offsets
	applied   moment
}

func (k *connector) status() string {
	if !k.ready.passed() {
		return "PROVISIONING"
	}
	return k.Status
}

type connectorBody struct {
	Name    string            `json:"name"`
	Config  map[string]string `json:"config"`
	Offsets json.RawMessage   `json:"offsets"`
}

var (
	noConnector  = refuse(http.StatusNotFound, "resource not found")
	secretConfig = regexp.MustCompile(`secret|password|token|credentials|(api|access|private)\.key`)
)

// masked hides the settings that hold secrets, as the real API does.
func masked(config map[string]string) map[string]string {
	shown := maps.Clone(config)
	for name := range shown {
		if secretConfig.MatchString(name) {
			shown[name] = strings.Repeat("*", 16)
		}
	}
	return shown
}

// configErrors is a small sample of what connector plugins check, by setting.
func configErrors(config map[string]string) map[string]string {
	errs := map[string]string{}
	required := []string{"name", "connector.class"}
	if config["confluent.connector.type"] == "CUSTOM" {
		required = []string{"name", "confluent.custom.plugin.id"}
	}
	if strings.HasPrefix(config["connector.class"], "DatagenSource") {
		required = append(required, "kafka.topic")
	}
	for _, name := range required {
		if config[name] == "" {
			errs[name] = strconv.Quote(name) + " is required"
		}
	}
	if text, given := config["tasks.max"]; given {
		if n, err := strconv.Atoi(text); err != nil || n < 1 {
			errs["tasks.max"] = `"tasks.max" must be an integer of at least 1`
		}
	}
	formats := []string{"AVRO", "BYTES", "JSON", "JSON_SR", "PARQUET", "PROTOBUF", "STRING"}
	for name, allowed := range map[string][]string{
		"input.data.format": formats, "output.data.format": formats,
		"kafka.auth.mode": {"KAFKA_API_KEY", "SERVICE_ACCOUNT"},
	} {
		if value, given := config[name]; given && !slices.Contains(allowed, value) {
			errs[name] = strconv.Quote(name) + " must be one of " + strings.Join(allowed, ", ")
		}
	}
	return errs
}

func validateConnector(c *call, config map[string]string) reply {
	errs, shown := configErrors(config), masked(config)
	names := slices.AppendSeq(slices.Collect(maps.Keys(config)), maps.Keys(errs))
	slices.Sort(names)
	return ok(object{
		"name": c.PathValue("class"), "groups": []string{"Common"}, "error_count": len(errs),
		"configs": each(slices.Compact(names), func(name string) object {
			problems := []string{}
			if errs[name] != "" {
				problems = append(problems, errs[name])
			}
			return object{
				"definition": object{
					"name": name, "display_name": name, "type": "STRING", "required": false, "default_value": "",
					"importance": "HIGH", "documentation": "", "group": "Common", "width": "NONE",
					"dependents": []string{}, "order": 1, "alias": "",
				},
				"value":    object{"name": name, "value": shown[name], "recommended_values": []string{}, "errors": problems, "visible": true},
				"metadata": object{},
			}
		}),
	})
}

// shownConfig adds the settings that the service fills in by itself.
func shownConfig(c *call, k *connector) map[string]string {
	config := masked(k.Config)
	config["cloud.environment"], config["cloud.provider"] = "prod", strings.ToLower(c.cluster.Cloud)
	config["kafka.endpoint"], config["kafka.region"] = c.cluster.bootstrap(), c.cluster.Region
	return config
}

func connectorInfo(c *call, k *connector) object {
	return object{"name": k.Name, "type": "source", "config": shownConfig(c, k), "tasks": []object{{"connector": k.Name, "task": 0}}}
}

func connectorStatus(k *connector) object {
	return object{
		"name": k.Name, "type": "source",
		"connector": object{"state": k.status(), "worker_id": k.Name, "trace": ""},
		"tasks":     []object{{"id": 0, "state": k.status(), "worker_id": k.Name, "msg": ""}},
	}
}

func listConnectors(c *call) reply {
	if !c.URL.Query().Has("expand") {
		return ok(append([]string{}, slices.Sorted(maps.Keys(c.cluster.connectors))...))
	}
	all := object{}
	for name, k := range c.cluster.connectors {
		all[name] = object{
			"id": object{"id": k.ID, "id_type": "ID"}, "info": connectorInfo(c, k),
			"status": connectorStatus(k), "extensions": object{},
		}
	}
	return ok(all)
}

func (s *Server) createConnector(c *call, body connectorBody) reply {
	if c.cluster.connectors[body.Name] != nil {
		return conflict("Connector %s already exists", body.Name)
	}
	return s.saveConnector(c, body)
}

func (s *Server) putConnectorConfig(c *call, config map[string]string) reply {
	return s.saveConnector(c, connectorBody{Name: c.PathValue("name"), Config: config})
}

func (s *Server) saveConnector(c *call, body connectorBody) reply {
	if errs := configErrors(body.Config); len(errs) > 0 {
		return invalid("The connector's configuration is not valid: %s", strings.Join(sorted(errs), "; "))
	}
	if body.Config["name"] != body.Name {
		return invalid("The connector is named %q, but its configuration says %q", body.Name, body.Config["name"])
	}
	if k := c.cluster.connectors[body.Name]; k != nil {
		k.Config = body.Config
		return ok(connectorInfo(c, k))
	}
	k := &connector{
		Connector: Connector{s.store.newID("lcc-"), c.cluster.ID, body.Name, body.Config, "RUNNING", pruned(body.Offsets)},
		ready:     after(s.chaos.ProvisionDelay),
	}
	c.cluster.connectors[k.Name] = k
	return reply{http.StatusCreated, connectorInfo(c, k)}
}

// onConnector finds the connector that the path names.
func onConnector(h func(*call, *connector) reply) handler {
	return func(c *call) reply {
		if k := c.cluster.connectors[c.PathValue("name")]; k != nil {
			return h(c, k)
		}
		return noConnector
	}
}

func getConnector(c *call, k *connector) reply       { return ok(connectorInfo(c, k)) }
func getConnectorConfig(c *call, k *connector) reply { return ok(shownConfig(c, k)) }
func getConnectorStatus(_ *call, k *connector) reply { return ok(connectorStatus(k)) }

func deleteConnector(c *call, k *connector) reply {
	delete(c.cluster.connectors, k.Name)
	return ok(object{"error": nil})
}

func setConnectorStatus(status string) func(*call, *connector) reply {
	return func(_ *call, k *connector) reply {
		k.Status = status
		return reply{status: http.StatusAccepted}
	}
}

type offsetsBody struct {
	Type    string          `json:"type"`
	Offsets json.RawMessage `json:"offsets"`
}

func (k *connector) offsets() json.RawMessage {
	if k.Offsets == nil {
		return json.RawMessage("[]")
	}
	return k.Offsets
}

func getOffsets(_ *call, k *connector) reply {
	return ok(object{"id": k.ID, "name": k.Name, "offsets": k.offsets(), "metadata": object{"observed_at": timestamp}})
}

func (s *Server) requestOffsets(c *call, body offsetsBody) reply {
	k := c.cluster.connectors[c.PathValue("name")]
	switch {
	case k == nil:
		return noConnector
	case body.Type == "DELETE":
		k.Offsets = nil
	case body.Type == "PATCH" && pruned(body.Offsets) != nil:
		k.Offsets = body.Offsets
	default:
		return invalid("type must be DELETE, or PATCH with offsets")
	}
	k.request = object{"id": k.ID, "name": k.Name, "type": body.Type, "offsets": k.offsets(), "requested_at": timestamp}
	k.applied = after(s.chaos.ProvisionDelay)
	return reply{http.StatusAccepted, k.request}
}

func getOffsetsRequest(_ *call, k *connector) reply {
	if k.request == nil {
		return noConnector
	}
	if !k.applied.passed() {
		return ok(object{"request": k.request, "status": object{"phase": "PENDING"}})
	}
	return ok(object{
		"request": k.request, "status": object{"phase": "APPLIED", "message": "The offsets were altered."},
		"previous_offsets": []object{}, "applied_at": timestamp,
	})
}
