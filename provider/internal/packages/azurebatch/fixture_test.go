package azurebatch_test

import (
	"encoding/json"
	"maps"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/azurebatch"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/azurebatch/batchtest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/bridgetest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/packagetest"
)

type (
	object   = bridgetest.Map
	resource = bridgetest.Resource
)

const identityID = "/subscriptions/" + batchtest.Subscription +
	"/resourceGroups/jobs/providers/Microsoft.ManagedIdentity/userAssignedIdentities/puller"

var (
	quay  = object{"registryServer": "quay.example", "userName": "robot", "password": "quay-password"}
	ghcr  = object{"registryServer": "ghcr.example", "userName": "builder", "password": "ghcr-password"}
	acr   = object{"registryServer": "acr.example", "userAssignedIdentityId": identityID}
	twoIn = []any{"quay.example/a:1", "ghcr.example/b:1"}
)

// fixture is the plugin, in process, on the real azurerm binary and a local Azure.
type fixture struct {
	*bridgetest.Provider
	t     *testing.T
	azure *batchtest.Server
}

func start(t *testing.T) fixture {
	azure := batchtest.Start(t)
	packagetest.Isolate(t, azurebatch.Package(), azure.Env())
	return fixture{bridgetest.New(t, azurebatch.Package()).Start(object{}), t, azure}
}

// with returns a copy of o with more laid over it. A nil removes a key.
func with(o, more object) object {
	o = maps.Clone(o)
	maps.Copy(o, more)
	maps.DeleteFunc(o, func(_ string, v any) bool { return v == nil })
	return o
}

func containers(images []any, registries ...any) object {
	return object{"containerImageNames": images, "containerRegistries": registries}
}

// pool returns the inputs of a pool with a container configuration, which may be nil.
func pool(name string, configuration any) object {
	return with(object{
		"name": name, "resourceGroupName": "jobs", "accountName": "render",
		"vmSize": "Standard_D2s_v3", "nodeAgentSkuId": "batch.node.ubuntu 22.04",
		"fixedScale":            object{"targetDedicatedNodes": 1},
		"storageImageReference": object{"publisher": "microsoft-dsvm", "offer": "ubuntu-hpc", "sku": "2204", "version": "latest"},
	}, object{"containerConfiguration": configuration})
}

// create makes a pool, and forgets the write.
func (f fixture) create(inputs object) resource {
	f.t.Helper()
	r := f.Make("Pool", inputs["name"].(string), inputs)
	f.azure.TakeWrites()
	return r
}

func (f fixture) step(old resource, inputs object) string {
	f.t.Helper()
	return packagetest.Step(f.t, f.Provider, old, inputs)
}

func (f fixture) update(old resource, inputs object) resource {
	f.t.Helper()
	require.Equal(f.t, "update", f.step(old, inputs))
	r, err := f.Write(old, inputs, bridgetest.Options{})
	require.NoError(f.t, err)
	return r
}

func (f fixture) refresh(r resource) resource {
	f.t.Helper()
	r, err := f.Refresh(r)
	require.NoError(f.t, err)
	return r
}

// refusal returns the error with which a preview of inputs ends. With no id, old is yet to be created.
func (f fixture) refusal(old resource, inputs object) string {
	f.t.Helper()
	var err error
	if old.ID == "" {
		_, err = f.Write(resource{URN: f.URN("Pool", "new")}, inputs, bridgetest.Options{Preview: true})
	} else {
		_, err = f.Plan(old, inputs)
	}
	require.Error(f.t, err)
	return err.Error()
}

// heard returns the messages that are logged while do runs.
func (f fixture) heard(do func()) string {
	before := len(f.Logged())
	do()
	return f.Logged()[before:]
}

func asJSON(t *testing.T, v any) string {
	text, err := json.Marshal(v)
	require.NoError(t, err)
	return string(text)
}
