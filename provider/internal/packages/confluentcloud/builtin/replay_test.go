package builtin_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud/builtin"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud/sandbox"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/testenv"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfrpc"
)

// recording is a resource or data source played against replies recorded from Confluent Cloud.
type recording struct {
	name   string
	lookup bool
	config obj
	// replies maps "METHOD pattern" to a file. Any other write succeeds with no body, and any other read is a 404.
	replies map[string]string
	// gone is the status and the file with which reads answer after a delete.
	gone string
	want obj
}

func recordings(endpoint string) []recording {
	access := sandbox.Access{ID: "lkc-190073", Endpoint: endpoint, Key: "key", Secret: "secret"}
	inKafka, inRegistry := route("kafka_cluster", access), route("schema_registry_cluster", access)
	key := func(kind, deleted string, scope any) recording {
		return recording{
			name: "api_key", gone: deleted + " apikey/read_deleted_" + kind + "_api_key",
			config: obj{"owner": one(obj{"id": "sa-12mgdv", "kind": "ServiceAccount", "api_version": "iam/v2"}), "managed_resource": scope},
			replies: map[string]string{
				"POST api-keys$": "apikey/create_" + kind + "_api_key", "GET api-keys/": "apikey/read_created_" + kind + "_api_key",
				"GET /cmk/": "apikey/read_kafka", "GET /topics$": "apikey/read_list_topics_200", "GET /environments$": "apikey/read_list_envs_200",
				"GET /tableflow/": "apikey/read_list_tableflow_regions_200",
			},
			want: obj{"secret": "example-secret", "owner.0.id": "sa-12mgdv", "managed_resource.0.id": at(scope, "0.id"), "description": nonEmpty},
		}
	}
	connector := func(kind, id string, settings obj) recording {
		return recording{
			name: "connector", gone: "404 connector/" + kind + "/read_deleted_connector",
			config: obj{"environment": ref("env-1"), "kafka_cluster": ref("lkc-1"), "config_nonsensitive": settings},
			replies: map[string]string{
				"PUT /validate$": "connector/managed/validate", "GET /connectors$": "connector/" + kind + "/read_created_connectors",
				"GET /status$": "connector/" + kind + "/read_running_connector", "DELETE .": "connector/" + kind + "/delete_connector",
			},
			want: obj{"id": id, "status": "RUNNING", "config_nonsensitive": settings},
		}
	}
	datagen := obj{"output.data.format": "JSON", "quickstart": "ORDERS", "tasks.max": "1"}
	cluster := obj{
		"id": "lkc-19ynpv", "basic.0.max_ecku": 5, "network.0.id": "n-123abc", "byok_key.0.id": "",
		"rbac_crn": "crn://confluent.cloud/organization=1111aaaa-11aa-11aa-11aa-111111aaaaaa/environment=env-1jrymj/cloud-cluster=lkc-19ynpv",
	}
	topic := map[string]string{
		"POST /topics$": "kafka_topic/create_kafka_topic", "GET /test_topic_name$": "kafka_topic/read_created_kafka_topic",
		"GET /configs$": "kafka_topic/read_created_kafka_topic_config",
	}
	return []recording{
		key("cloud", "403", nil),
		key("kafka", "403", one(obj{"id": "lkc-zmmq63", "kind": "Cluster", "api_version": "cmk/v2", "environment": ref("env-1")})),
		key("flink", "403", one(obj{"id": "aws.us-east-1", "kind": "Region", "api_version": "fcpm/v2", "environment": ref("env-3732nw")})),
		key("tableflow", "403", one(obj{"id": "tableflow", "kind": "Tableflow", "api_version": "tableflow/v1"})),
		key("global", "404", one(obj{"id": "global", "kind": "Global", "api_version": "global/v1"})),
		connector("managed", "lcc-abc123", with(datagen, obj{"name": "test_connector", "connector.class": "DatagenSourceInternal", "kafka.topic": "test_topic"})),
		connector("custom", "clcc-gkzo3r", with(datagen, obj{
			"name": "datagen-plugin-name_2", "confluent.connector.type": "CUSTOM", "confluent.custom.plugin.id": "ccp-l57dmn",
			"connector.class": "io.confluent.kafka.connect.datagen.DatagenConnector", "kafka.auth.mode": "KAFKA_API_KEY", "kafka.topic": "topic_0",
			"max.interval": "2000", "min.interval": "1000",
		})),
		{
			name: "environment", config: obj{"display_name": "test_env_display_name"}, gone: "404 environment/read_deleted_env",
			replies: map[string]string{"POST .": "environment/create_env", "GET /env-": "environment/read_created_env"},
			want:    obj{"id": "env-1jrymj", "stream_governance.0.package": "ESSENTIALS", "resource_name": "crn://confluent.cloud/organization=foo/environment=env-1jrymj"},
		}, {
			name: "environment", config: obj{"display_name": "test_env_display_name"}, gone: "404 environment/read_deleted_env",
			replies: map[string]string{"POST .": "environment/create_env_without_sg", "GET /env-": "environment/read_created_env_without_sg"},
			want:    obj{"stream_governance": one(obj{"package": ""})},
		}, {
			name: "service_account", config: obj{"display_name": "test_service_account_display_name"}, gone: "404 service_account/read_deleted_sa",
			replies: map[string]string{"POST .": "service_account/create_sa", "GET /sa-": "service_account/read_created_sa"},
			want:    obj{"id": "sa-1jjv26", "kind": "ServiceAccount", "api_version": "iam/v2", "description": nonEmpty},
		}, {
			name: "role_binding", config: obj{"principal": "User:u-vr99n5", "role_name": "CloudClusterAdmin", "crn_pattern": "crn://x"},
			replies: map[string]string{"POST .": "role_binding/create_role_binding", "GET /rb-": "role_binding/read_created_role_binding"},
			gone:    "403 role_binding/read_deleted_role_binding", want: obj{"id": "rb-OOXL7", "disable_wait_for_ready": false},
		}, {
			name: "kafka_cluster", gone: "403 kafka/read_deleted_kafka", want: cluster,
			config: obj{"display_name": "TestCluster", "availability": "LOW", "cloud": "GCP", "region": "us-central1", "basic": one(obj{}), "environment": ref("env-1jrymj")},
			replies: map[string]string{
				"POST .": "kafka/create_kafka", "GET /lkc-": "kafka/read_created_kafka", "GET /org/": "environment/read_created_env",
				"GET /srcm/": "schema_registry_cluster/read_provisioned_clusters",
			},
		}, {
			name: "kafka_cluster_config", config: with(inKafka, obj{"config": obj{"auto.create.topics.enable": "false"}}),
			replies: map[string]string{"GET .": "kafka_config/read_created_kafka_config"}, want: obj{"id": "lkc-190073", "config": nonEmpty},
		}, {
			name: "kafka_topic", config: with(inKafka, obj{"topic_name": "test_topic_name"}), replies: topic,
			want: obj{"id": "lkc-190073/test_topic_name", "partitions_count": 4, "config": obj{"max.message.bytes": "12345", "retention.ms": "6789", "confluent.schema.validation.context.name": "default"}},
		}, {
			name: "kafka_acl", gone: "200 kafka_acl/search_deleted_kafka_acls",
			config: with(inKafka, obj{
				"resource_type": "CLUSTER", "resource_name": "kafka-cluster", "pattern_type": "LITERAL", "principal": "User:sa-abc123",
				"host": "*", "operation": "READ", "permission": "ALLOW",
			}),
			replies: map[string]string{"GET .": "kafka_acl/search_created_kafka_acls", "DELETE .": "kafka_acl/delete_kafka_acls"},
			want:    obj{"id": "lkc-190073/CLUSTER#kafka-cluster#LITERAL#User:sa-abc123#*#READ#ALLOW"},
		}, {
			name: "schema", config: with(inRegistry, obj{"subject_name": "test2", "format": "AVRO", "schema": "foobar"}),
			replies: map[string]string{
				"POST ^/compatibility": "schema_registry_schema/validate_schema", "POST ^/subjects/.*/versions": "schema_registry_schema/create_schema",
				"GET /latest": "schema_registry_schema/read_latest_schema", "GET ^/schemas": "schema_registry_schema/read_schemas",
			},
			want: obj{
				"id": "lkc-190073/test2/latest", "version": 8, "schema_identifier": 100001, "format": "AVRO", "schema_reference.1": nonEmpty,
				"ruleset.0.encoding_rules.0.name": "encryptCSPE", "metadata.0.properties.owner": nonEmpty,
			},
		}, {
			name: "subject_config", config: with(inRegistry, obj{"subject_name": "a", "alias": "orders-original-subject-value"}),
			replies: map[string]string{"GET .": "subject_compatibility_level/read_created_subject_config_with_alias"},
			want:    obj{"id": "lkc-190073/a", "compatibility_level": "BACKWARD"},
		},

		{name: "organization", lookup: true, replies: map[string]string{"GET .": "organization/read_environments"}, want: obj{"id": "1111aaaa-11aa-11aa-11aa-111111aaaaaa"}},
		{name: "environment", lookup: true, config: obj{"display_name": "test_env_display_name"}, replies: map[string]string{"GET .": "environment/read_envs"}, want: obj{"id": nonEmpty}},
		{name: "service_account", lookup: true, config: obj{"display_name": "test_service_account_display_name"}, replies: map[string]string{"GET .": "service_account/read_sas"}, want: obj{"id": "sa-1jjv26"}},
		{name: "kafka_topic", lookup: true, config: with(inKafka, obj{"topic_name": "test_topic_name"}), replies: topic, want: obj{"partitions_count": 4}},
		{
			name: "kafka_cluster", lookup: true, config: obj{"display_name": "TestCluster", "environment": ref("env-1jrymj")}, want: obj{"id": "lkc-19ynpv"},
			replies: map[string]string{"GET .": "kafka/read_kafkas_page_1", "GET page_token": "kafka/read_kafkas_page_2"},
		}, {
			name: "schema_registry_cluster", lookup: true, config: obj{"environment": ref("env-1jrymj")},
			replies: map[string]string{"GET /clusters$": "schema_registry_cluster/read_provisioned_clusters", "GET /lsrc-": "schema_registry_cluster/read_provisioned_cluster_private"},
			want:    obj{"id": "lsrc-755ogo", "package": "ESSENTIALS", "private_regional_rest_endpoints.us-east-1": nonEmpty},
		},
	}
}

const nonEmpty = "(anything but empty)"

// player is a loopback server that plays one recording at a time.
type player struct {
	*engine
	url   string
	files map[string]any

	mu      sync.Mutex
	playing recording
	spoiled map[string]any // Replaces files.
	deleted bool
	served  map[string]bool
}

func newPlayer(t *testing.T, limit time.Duration) *player {
	folder := testenv.Shared(t, "confluent/replies")
	p := &player{files: map[string]any{}}
	server := httptest.NewServer(p)
	t.Cleanup(server.Close)
	p.url = server.URL
	hosts := regexp.MustCompile(`https://pkc-[^"/]*`)
	for _, r := range recordings(p.url) {
		_, gone, _ := strings.Cut(r.gone, " ")
		for _, file := range append(slices.Collect(maps.Values(r.replies)), gone) {
			if file != "" {
				var reply any
				require.NoError(t, json.Unmarshal(hosts.ReplaceAll(must(os.ReadFile(folder+"/"+file+".json")), []byte(p.url)), &reply))
				p.files[file] = reply
			}
		}
	}
	p.engine = newEngine(t, builtin.Tuning{Limit: limit}, obj{"endpoint": p.url})
	return p
}

func (p *player) play(r recording, spoiled map[string]any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.playing, p.spoiled, p.deleted, p.served = r, spoiled, false, map[string]bool{}
}

func (p *player) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	status, file := http.StatusOK, ""
	for _, rule := range slices.Sorted(maps.Keys(p.playing.replies)) {
		method, pattern, _ := strings.Cut(rule, " ")
		if method == req.Method && (must(regexp.MatchString(pattern, req.URL.Path)) || req.URL.Query().Has(pattern)) {
			file = p.playing.replies[rule]
		}
	}
	p.deleted = p.deleted || req.Method == http.MethodDelete
	if req.Method == http.MethodGet && (p.deleted || file == "") {
		status, file = http.StatusNotFound, ""
		if p.deleted {
			_, _ = fmt.Sscan(p.playing.gone, &status, &file)
		}
	}
	if file != "" {
		p.served[file] = true
	}
	w.WriteHeader(status)
	if reply, ok := p.spoiled[file]; ok {
		_, _ = fmt.Fprint(w, toJSON(reply))
	} else if file != "" {
		_, _ = fmt.Fprint(w, toJSON(p.files[file]))
	}
}

// heard lists the files that were played since play.
func (p *player) heard() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Sorted(maps.Keys(p.served))
}

func (p *player) first(r recording) outcome {
	if r.lookup {
		return p.lookUp(r.name, r.config)
	}
	return p.create(r.name, r.config)
}

func TestRecordedReplies(t *testing.T) {
	t.Parallel()
	p := newPlayer(t, time.Second)
	for _, r := range recordings(p.url) {
		p.play(r, nil)
		state := p.ok(p.first(r))
		if !r.lookup {
			state = p.ok(p.read(r.name, state))
		}
		for path, want := range r.want {
			if want == nonEmpty {
				assert.NotEmpty(t, at(state, path), "%s %s", r.name, path)
			} else {
				assert.Equal(t, want, at(state, path), "%s %s", r.name, path)
			}
		}
		if !r.lookup {
			assert.Nil(t, p.ok(p.delete(r.name, state)), r.name)
		}
	}
}

// spoil returns a copy of a reply for each of its fields with that field null, and one with it left out. Items of a
// list after the second are like those before them, and are left alone.
func spoil(v any) (out []any) {
	switch v := v.(type) {
	case obj:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			without := with(v)
			delete(without, key)
			out = append(out, without)
			for _, value := range spoil(v[key]) {
				out = append(out, with(v, obj{key: value}))
			}
		}
	case []any:
		for i := range min(len(v), 2) {
			for _, item := range spoil(v[i]) {
				out = append(out, slices.Replace(slices.Clone(v), i, i+1, item))
			}
		}
	}
	return append(out, nil)
}

func TestEveryFieldMayBeNullOrMissing(t *testing.T) {
	t.Parallel()
	for i, r := range recordings("") {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			p := newPlayer(t, time.Nanosecond)
			r := recordings(p.url)[i]
			p.play(r, nil)
			state := p.ok(p.first(r))
			p.ctx = tfrpc.WithTimeout(t.Context(), time.Minute)

			if !r.lookup {
				p.ok(p.delete(r.name, state))
			}
			for _, file := range p.heard() {
				for _, reply := range spoil(p.files[file]) {
					p.play(r, map[string]any{file: reply})
					p.first(r) // The harness fails the test on a panic.
					if r.lookup {
						continue
					}
					if o := p.read(r.name, state); !o.failed {
						require.Equal(t, state["id"], o.state["id"], "%s as %s", file, toJSON(reply))
					}
					p.delete(r.name, state)
				}
			}
		})
	}
}
