package sandbox_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud/sandbox"
)

func TestAKeyOpensOnlyItsOwnScope(t *testing.T) {
	w := start(t, sandbox.Faults{})
	other := w.SeedKafka("lkc-2")
	keys := map[string][2]string{
		"cloud": {w.cloud.key, w.cloud.secret}, "kafka": {w.kafka.key, w.kafka.secret}, "registry": {w.registry.key, w.registry.secret},
		"another cluster": {other.Key, other.Secret}, "wrong secret": {w.kafka.key, "x"}, "none": {},
	}
	for path, opener := range map[string]string{
		"/org/v2/environments": "cloud", "/sandbox/state": "cloud", "/kafka/v3/clusters/lkc-1/topics": "kafka", "/subjects": "registry",
		"/connect/v1/environments/env-seeded/clusters/lkc-1/connectors": "cloud",
	} {
		for name, k := range keys {
			status := 401
			if name == opener {
				status = 200
			}
			client{t, w.URL, k[0], k[1]}.want(status, "GET %s", path)
		}
	}
}

func TestAKeyShowsItsSecretOnceAndDiesWithItsOwner(t *testing.T) {
	w := start(t, sandbox.Faults{})
	w.cloud.want(400, `POST /iam/v2/api-keys {"spec": {"owner": {"id": "sa-nobody"}}}`)
	owner := w.cloud.want(201, `POST /iam/v2/service-accounts {"display_name": "app"}`).at("id")
	w.cloud.want(400, `POST /iam/v2/api-keys {"spec": {"owner": {"id": %q}, "resource": {"id": "lkc-9"}}}`, owner)
	for _, ending := range []string{"api-keys", "service-accounts"} {
		made := w.cloud.want(202, `POST /iam/v2/api-keys {"spec": {"owner": {"id": %q}, "resource": {"id": "lkc-1"}}}`, owner)
		user := client{t, w.kafka.base, made.at("id"), made.at("spec.secret")}
		user.want(200, "GET /topics")
		assert.Empty(t, w.cloud.want(200, "GET /iam/v2/api-keys/%s", user.key).at("spec.secret"))
		assert.Equal(t, "1", w.cloud.want(200, "GET /iam/v2/api-keys?spec.owner=%s", owner).at("data.length"))

		w.cloud.want(204, "DELETE /iam/v2/%s/%s", ending, map[string]string{"api-keys": user.key, "service-accounts": owner}[ending])
		user.want(401, "GET /topics")
		w.cloud.want(403, "GET /iam/v2/api-keys/%s", user.key)
	}
}

func TestAnEnvironmentAndItsCluster(t *testing.T) {
	w := start(t, sandbox.Faults{})
	before := w.State()
	env := w.cloud.want(201, `POST /org/v2/environments {"display_name": "e", "stream_governance_config": {"package": "ADVANCED"}}`).at("id")
	w.cloud.want(409, `POST /org/v2/environments {"display_name": "e"}`)
	assert.Equal(t, "0", w.cloud.want(200, "GET /srcm/v3/clusters?environment=%s", env).at("data.length"))

	w.cloud.want(400, "POST /cmk/v2/clusters %s", clusterJSON(env, "MULTI_ZONE", `{"kind": "Dedicated", "cku": 1}`))
	w.cloud.want(403, "POST /cmk/v2/clusters %s", clusterJSON("env-none", "LOW", `{"kind": "Basic"}`))
	made := w.cloud.want(202, "POST /cmk/v2/clusters %s", clusterJSON(env, "LOW", `{"kind": "Basic"}`))
	assert.Equal(t, "PROVISIONING", made.at("status.phase"))
	path := "/cmk/v2/clusters/" + made.at("id") + "?environment=" + env
	assert.Equal(t, "PROVISIONED", w.cloud.want(200, "GET %s", path).at("status.phase"))
	assert.Equal(t, w.URL, w.cloud.want(200, "GET /srcm/v3/clusters?environment=%s", env).at("data.0.spec.http_endpoint"))
	w.cloud.want(403, "GET /cmk/v2/clusters/%s?environment=env-seeded", made.at("id"))

	patch := func(status int, field string) {
		w.cloud.want(status, `PATCH %s {"spec": {"environment": {"id": %q}, %s}}`, path, env, field)
	}
	patch(200, `"config": {"kind": "Standard"}`)
	patch(400, `"config": {"kind": "Basic"}`)
	patch(200, `"deletion_protection": true`)
	w.cloud.want(409, "DELETE %s", path)
	patch(200, `"deletion_protection": false`)
	w.cloud.want(400, `PATCH /org/v2/environments/%s {"stream_governance_config": {"package": "ESSENTIALS"}}`, env)

	w.cloud.want(409, "DELETE /org/v2/environments/%s", env)
	w.cloud.want(204, "DELETE %s", path)
	w.cloud.want(204, "DELETE /org/v2/environments/%s", env)
	assert.Equal(t, before, w.State())
}

func TestProvisioningTakesItsTime(t *testing.T) {
	w := start(t, sandbox.Faults{ProvisionDelay: time.Hour})
	id := w.cloud.want(202, "POST /cmk/v2/clusters %s", clusterJSON("env-seeded", "LOW", `{"kind": "Basic"}`)).at("id")
	assert.Equal(t, "PROVISIONING", w.cloud.want(200, "GET /cmk/v2/clusters/%s?environment=env-seeded", id).at("status.phase"))

	w.PutCluster(sandbox.Cluster{ID: "lkc-big", Tier: "Dedicated"})
	resized := w.cloud.want(200, `PATCH /cmk/v2/clusters/lkc-big {"spec": {"environment": {"id": "env-seeded"}, "config": {"kind": "Dedicated", "cku": 3}}}`)
	assert.Equal(t, []string{"3", "1"}, []string{resized.at("spec.config.cku"), resized.at("status.cku")})

	w.connect.want(201, `POST /connectors {"name": "gen", "config": %s}`, connectorConfig)
	assert.Equal(t, "PROVISIONING", w.connect.want(200, "GET /connectors/gen/status").at("connector.state"))
}

func TestPagesSkipNothingWhileTheListChanges(t *testing.T) {
	w := start(t, sandbox.Faults{PageSize: 2})
	var want, got []string
	for i := range 5 {
		want = append(want, w.PutServiceAccount(sandbox.ServiceAccount{Name: fmt.Sprint("a", i)}).ID)
	}
	for next := "/iam/v2/service-accounts?page_size=99"; next != "<nil>"; {
		page := w.cloud.want(200, "GET %s", next)
		require.Contains(t, []string{"1", "2"}, page.at("data.length"))
		for _, id := range []string{page.at("data.0.id"), page.at("data.1.id")} {
			if w.Remove(id) {
				got = append(got, id)
			}
		}
		next = strings.TrimPrefix(page.at("metadata.next"), w.URL)
	}
	assert.Equal(t, want, got)
	w.cloud.want(400, "GET /iam/v2/service-accounts?page_size=101")
	w.cloud.want(400, "GET /iam/v2/service-accounts?page_token=*")
}

func TestAConnectorsLife(t *testing.T) {
	w := start(t, sandbox.Faults{})
	bad := `{"name": "gen", "connector.class": "DatagenSource", "tasks.max": "many"}`
	verdict := w.connect.want(200, "PUT /connector-plugins/DatagenSource/config/validate %s", bad)
	assert.Equal(t, "2", verdict.at("error_count"))
	assert.Contains(t, verdict.text, `\"kafka.topic\" is required`)
	assert.Empty(t, w.Writes())
	w.connect.want(400, `POST /connectors {"name": "gen", "config": %s}`, bad)

	w.connect.want(201, `POST /connectors {"name": "gen", "config": %s}`, connectorConfig)
	w.connect.want(409, `POST /connectors {"name": "gen", "config": %s}`, connectorConfig)
	w.cloud.want(409, "DELETE /cmk/v2/clusters/lkc-1?environment=env-seeded")
	w.connect.want(202, "PUT /connectors/gen/pause")
	w.connect.want(202, `POST /connectors/gen/offsets/request {"type": "PATCH", "offsets": [{"offset": {"at": 5}}]}`)
	assert.Equal(t, "APPLIED", w.connect.want(200, "GET /connectors/gen/offsets/request/status").at("status.phase"))

	stored := w.State().Connectors[0]
	assert.Equal(t, []string{"PAUSED", "hunter2"}, []string{stored.Status, stored.Config["kafka.api.secret"]})
	assert.JSONEq(t, `[{"offset": {"at": 5}}]`, string(stored.Offsets))
	assert.NotContains(t, w.connect.want(200, "GET /connectors?expand=info,status,id").text, "hunter2")
	shown := w.cloud.want(200, "GET /sandbox/state").text
	assert.NotContains(t, shown, "hunter2")
	assert.NotContains(t, shown, w.kafka.secret)

	w.connect.want(200, "DELETE /connectors/gen")
	w.connect.want(404, "DELETE /connectors/gen")
}
