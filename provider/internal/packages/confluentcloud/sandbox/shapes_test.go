package sandbox_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud/sandbox"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/testenv"
)

// shape lists the paths in a JSON text, each with its type. The members of "config" are data, not shape.
func shape(t *testing.T, text string) []string {
	var paths []string
	var walk func(path string, v any)
	walk = func(path string, v any) {
		paths = append(paths, fmt.Sprintf("%s %T", path, v))
		switch v := v.(type) {
		case map[string]any:
			for name, member := range v {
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

// TestRepliesHaveTheRecordedShapes keeps the sandbox and the built-in engine from agreeing on a mistake.
func TestRepliesHaveTheRecordedShapes(t *testing.T) {
	recorded := testenv.Shared(t, "confluent/replies")
	w := start(t, sandbox.Faults{})
	// like wants the same paths and types on both sides, but for the paths under which recordings vary.
	like := func(file string, got answer, vary ...string) answer {
		t.Helper()
		text, err := os.ReadFile(filepath.Join(recorded, file+".json"))
		require.NoError(t, err)
		varies := func(path string) bool {
			return slices.ContainsFunc(vary, func(part string) bool { return strings.Contains(path, part) })
		}
		assert.Equal(t, slices.DeleteFunc(shape(t, string(text)), varies), slices.DeleteFunc(shape(t, got.text), varies), file)
		return got
	}
	cloud, kafka, registry, connect := w.cloud.want, w.kafka.want, w.registry.want, w.connect.want

	like("environment/create_env_without_sg", cloud(201, `POST /org/v2/environments {"display_name": "bare"}`))
	like("environment/read_envs_page_1", cloud(200, "GET /org/v2/environments"), ".metadata.first", ".metadata.total_size")
	env := like("environment/create_env", cloud(201, `POST /org/v2/environments {"display_name": "e", "stream_governance_config": {"package": "ESSENTIALS"}}`)).at("id")
	like("environment/read_created_env", cloud(200, "GET /org/v2/environments/%s", env))
	like("environment/read_deleted_env", cloud(404, "GET /org/v2/environments/env-gone"))
	like("schema_registry_cluster/read_zero_clusters", cloud(200, "GET /srcm/v3/clusters?environment=%s", env))

	cluster := like("kafka/create_kafka", cloud(202, "POST /cmk/v2/clusters %s", clusterJSON(env, "LOW", `{"kind": "Basic", "max_ecku": 5}`))).at("id")
	like("kafka/read_created_kafka", cloud(200, "GET /cmk/v2/clusters/%s?environment=%s", cluster, env))
	cloud(202, "POST /cmk/v2/clusters %s", clusterJSON(env, "LOW", `{"kind": "Basic"}`))
	like("kafka/read_kafkas_page_1", cloud(200, "GET /cmk/v2/clusters?page_size=1&environment=%s", env), ".max_ecku")
	like("kafka/read_deleted_kafka", cloud(403, "GET /cmk/v2/clusters/lkc-gone?environment=%s", env))
	sr := like("schema_registry_cluster/read_provisioned_clusters", cloud(200, "GET /srcm/v3/clusters?environment=%s", env),
		".private_", ".catalog_http_endpoint").at("data.0.id")
	like("schema_registry_cluster/read_provisioned_cluster", cloud(200, "GET /srcm/v3/clusters/%s?environment=%s", sr, env))

	account := like("service_account/create_sa", cloud(201, `POST /iam/v2/service-accounts {"display_name": "a"}`)).at("id")
	like("service_account/read_sas", cloud(200, "GET /iam/v2/service-accounts?display_name=a"), ".metadata.first", ".metadata.total_size")
	like("service_account/read_deleted_sa", cloud(404, "GET /iam/v2/service-accounts/sa-gone"))
	like("role_binding/create_role_binding", cloud(201, `POST /iam/v2/role-bindings {"principal": "User:u-1", "role_name": "R", "crn_pattern": "crn://x"}`),
		".api_version", ".updated_at")
	like("role_binding/read_deleted_role_binding", cloud(403, "GET /iam/v2/role-bindings/rb-gone"))
	like("apikey/create_cloud_api_key", cloud(202, `POST /iam/v2/api-keys {"spec": {"owner": {"id": %q}}}`, account))
	key := like("apikey/create_kafka_api_key", cloud(202, `POST /iam/v2/api-keys {"spec": {"owner": {"id": %q}, "resource": {"id": "lkc-1"}}}`, account)).at("id")
	like("apikey/read_created_kafka_api_key", cloud(200, "GET /iam/v2/api-keys/%s", key))
	like("apikey/read_deleted_kafka_api_key", cloud(403, "GET /iam/v2/api-keys/GONE"))
	like("apikey/read_list_envs_401", registry(401, "GET /org/v2/environments"))

	like("apikey/read_list_topics_200", kafka(200, "GET /topics"))
	like("kafka_topic/create_kafka_topic", kafka(201, `POST /topics {"topic_name": "t"}`))
	like("kafka_topic/read_created_kafka_topic", kafka(200, "GET /topics/t"))
	like("kafka_topic/read_created_kafka_topic_config", kafka(200, "GET /topics/t/configs"))
	kafka(204, `POST /broker-configs:alter {"data": [{"name": "num.partitions", "value": "3"}]}`)
	like("kafka_config/read_created_kafka_config", kafka(200, "GET /broker-configs"))
	kafka(201, "POST /acls %s", aclJSON("t"))
	like("kafka_acl/search_created_kafka_acls", kafka(200, "GET /acls?%s", aclQuery("t")))
	like("kafka_acl/delete_kafka_acls", kafka(200, "DELETE /acls?%s", aclQuery("t")))
	like("kafka_acl/search_deleted_kafka_acls", kafka(200, "GET /acls?%s", aclQuery("t")))

	like("schema_registry_schema/read_schemas_after_delete", registry(200, "GET /schemas"))
	like("schema_registry_schema/validate_schema", registry(200, "POST /compatibility/subjects/base/versions?verbose=true %s", record("")))
	like("schema_registry_schema/create_schema", registry(200, "POST /subjects/base/versions %s", record("")))
	registry(200, `POST /subjects/s/versions {"schema": "\"R\"", "references": [{"name": "R", "subject": "base", "version": 1}]}`)
	like("schema_registry_schema/read_latest_schema", registry(200, "GET /subjects/s/versions/latest"))
	like("schema_registry_schema/read_schemas_updated", registry(200, "GET /schemas?subjectPrefix=s"))
	registry(200, `PUT /config/s {"compatibility": "FULL"}`)
	like("subject_compatibility_level/read_created_subject_compatibility_level", registry(200, "GET /config/s"))

	const config = `{"name": "test_connector", "connector.class": "X"}`
	like("connector/managed/validate", connect(200, "PUT /connector-plugins/X/config/validate %s", config),
		".dependents[]", ".recommended_values[]", ".configs[].metadata.", ".value.value")
	connect(201, `POST /connectors {"name": "test_connector", "config": %s}`, config)
	like("connector/managed/read_created_connectors", connect(200, "GET /connectors?expand=info,status,id"))
	like("connector/managed/read_running_connector", connect(200, "GET /connectors/test_connector/status"))
	connect(202, `POST /connectors/test_connector/offsets/request {"type": "PATCH", "offsets":
		[{"partition": {"kafka_partition": "0", "kafka_topic": "t"}, "offset": {"kafka_offset": "1"}}]}`)
	like("connector/managed/read_updated_connector_offset_status", connect(200, "GET /connectors/test_connector/offsets/request/status"))
	like("connector/managed/delete_connector", connect(200, "DELETE /connectors/test_connector"))
	like("connector/managed/read_deleted_connector", connect(404, "GET /connectors/test_connector/status"))
}
