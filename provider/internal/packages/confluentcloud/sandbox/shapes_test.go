package sandbox_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud/sandbox"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/replytest"
)

// shape lists the paths in a JSON text, each with its type. A connector's name and the members of its "config"
// are data, not shape.
func shape(t *testing.T, text string) []string {
	var paths []string
	var walk func(path string, v any)
	walk = func(path string, v any) {
		paths = append(paths, fmt.Sprintf("%s %T", path, v))
		switch v := v.(type) {
		case map[string]any:
			for name, member := range v {
				if entry, _ := member.(map[string]any); entry["info"] != nil {
					name = "<connector>"
				}
				if !strings.HasSuffix(path, ".info.config") {
					walk(path+"."+name, member)
				}
			}
		case []any:
			for _, item := range v {
				walk(path+"[]", item)
			}
		}
	}
	var v any
	require.NoError(t, json.Unmarshal([]byte(text), &v), text)
	walk("", v)
	slices.Sort(paths)
	return slices.Compact(paths)
}

func TestRepliesHaveTheShapesOfTheAPI(t *testing.T) {
	replytest.Each(t, compareShapes)
}

func compareShapes(t *testing.T, replies replytest.Replies) {
	w := start(t, sandbox.Faults{})
	// like wants the same paths and types on both sides, but for the paths under which the API's replies vary.
	like := func(name string, got answer, vary ...string) answer {
		t.Helper()
		require.Contains(t, replies, name)
		varies := func(path string) bool {
			return slices.ContainsFunc(vary, func(part string) bool { return strings.Contains(path, part) })
		}
		assert.Equal(t, slices.DeleteFunc(shape(t, replies[name]), varies),
			slices.DeleteFunc(shape(t, got.text), varies), name)
		return got
	}
	cloud, kafka, registry, connect := w.cloud.want, w.kafka.want, w.registry.want, w.connect.want

	like("environment/bare", cloud(201, `POST /org/v2/environments {"display_name": "bare"}`))
	like("environments", cloud(200, "GET /org/v2/environments"), ".metadata.first", ".metadata.total_size")
	env := like("environment", cloud(201, `POST /org/v2/environments {"display_name": "e", "stream_governance_config": {"package": "ESSENTIALS"}}`)).at("id")
	like("environment", cloud(200, "GET /org/v2/environments/%s", env))
	like("not found", cloud(404, "GET /org/v2/environments/env-gone"))
	like("registries/none", cloud(200, "GET /srcm/v3/clusters?environment=%s", env))

	cluster := like("cluster/provisioning", cloud(202, "POST /cmk/v2/clusters %s", clusterJSON(env, "LOW", `{"kind": "Basic", "max_ecku": 5}`))).at("id")
	like("cluster", cloud(200, "GET /cmk/v2/clusters/%s?environment=%s", cluster, env))
	cloud(202, "POST /cmk/v2/clusters %s", clusterJSON(env, "LOW", `{"kind": "Basic"}`))
	like("clusters/first page", cloud(200, "GET /cmk/v2/clusters?page_size=1&environment=%s", env), ".max_ecku")
	like("forbidden", cloud(403, "GET /cmk/v2/clusters/lkc-gone?environment=%s", env))
	sr := like("registries", cloud(200, "GET /srcm/v3/clusters?environment=%s", env),
		".private_", ".catalog_http_endpoint").at("data.0.id")
	like("registry", cloud(200, "GET /srcm/v3/clusters/%s?environment=%s", sr, env))

	account := like("account", cloud(201, `POST /iam/v2/service-accounts {"display_name": "a"}`)).at("id")
	like("accounts", cloud(200, "GET /iam/v2/service-accounts?display_name=a"), ".metadata.first", ".metadata.total_size")
	like("not found", cloud(404, "GET /iam/v2/service-accounts/sa-gone"))
	like("role binding", cloud(201, `POST /iam/v2/role-bindings {"principal": "User:u-1", "role_name": "R", "crn_pattern": "crn://x"}`),
		".api_version", ".updated_at")
	like("role binding/gone", cloud(403, "GET /iam/v2/role-bindings/rb-gone"))
	like("cloud key/new", cloud(202, `POST /iam/v2/api-keys {"spec": {"owner": {"id": %q}}}`, account))
	key := like("kafka key/new", cloud(202, `POST /iam/v2/api-keys {"spec": {"owner": {"id": %q}, "resource": {"id": "lkc-1"}}}`, account)).at("id")
	like("kafka key", cloud(200, "GET /iam/v2/api-keys/%s", key))
	like("forbidden", cloud(403, "GET /iam/v2/api-keys/GONE"))
	like("unauthorized", registry(401, "GET /org/v2/environments"))

	like("topics/none", kafka(200, "GET /topics"))
	like("topic/new", kafka(201, `POST /topics {"topic_name": "t"}`))
	like("topic", kafka(200, "GET /topics/t"))
	like("topic settings", kafka(200, "GET /topics/t/configs"))
	kafka(204, `POST /broker-configs:alter {"data": [{"name": "num.partitions", "value": "3"}]}`)
	like("cluster settings", kafka(200, "GET /broker-configs"))
	kafka(201, "POST /acls %s", aclJSON("t"))
	like("acls", kafka(200, "GET /acls?%s", aclQuery("t")))
	like("acls/deleted", kafka(200, "DELETE /acls?%s", aclQuery("t")))
	like("acls/none", kafka(200, "GET /acls?%s", aclQuery("t")))

	like("schemas/none", registry(200, "GET /schemas"))
	like("schema/compatible", registry(200, "POST /compatibility/subjects/base/versions?verbose=true %s", record("")))
	like("schema/new", registry(200, "POST /subjects/base/versions %s", record("")))
	registry(200, `POST /subjects/s/versions {"schema": "\"R\"", "references": [{"name": "R", "subject": "base", "version": 1}]}`)
	like("schema", registry(200, "GET /subjects/s/versions/latest"))
	like("schemas", registry(200, "GET /schemas?subjectPrefix=s"))
	registry(200, `PUT /config/s {"compatibility": "FULL"}`)
	like("subject config", registry(200, "GET /config/s"))

	const config = `{"name": "test_connector", "connector.class": "X"}`
	like("connector/valid", connect(200, "PUT /connector-plugins/X/config/validate %s", config),
		".dependents[]", ".recommended_values[]", ".configs[].metadata.", ".value.value")
	connect(201, `POST /connectors {"name": "test_connector", "config": %s}`, config)
	like("managed connectors", connect(200, "GET /connectors?expand=info,status,id"))
	like("managed connector/status", connect(200, "GET /connectors/test_connector/status"))
	connect(202, `POST /connectors/test_connector/offsets/request {"type": "PATCH", "offsets":
		[{"partition": {"kafka_partition": "0", "kafka_topic": "t"}, "offset": {"kafka_offset": "1"}}]}`)
	like("connector/offsets applied", connect(200, "GET /connectors/test_connector/offsets/request/status"))
	like("connector/deleted", connect(200, "DELETE /connectors/test_connector"))
	like("connector/gone", connect(404, "GET /connectors/test_connector/status"))
}
