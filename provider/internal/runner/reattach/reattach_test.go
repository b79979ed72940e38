package reattach_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/diagtest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/runner/reattach"
)

func TestKeys(t *testing.T) {
	public := []string{"registry.terraform.io/hashicorp/google", "registry.opentofu.org/hashicorp/google"}
	for source, want := range map[string][]string{
		"google": public, "HashiCorp/Google": public, public[0]: public, public[1]: public,
		"tf.example.test/acme/google": {"tf.example.test/acme/google"},
		"":                            nil, "a/b/c/d": nil, "./terraform-provider-x": nil,
	} {
		keys, err := reattach.Keys(source)
		assert.Equal(t, want, keys, source)
		assert.Equal(t, want == nil, err != nil, source)
	}
}

func find(text string) (*reattach.Server, error) {
	providers, err := reattach.Parse(text)
	if err != nil {
		return nil, err
	}
	return providers.Find("registry.terraform.io/confluentinc/confluent")
}

func TestFind(t *testing.T) {
	server, err := find(`{"registry.opentofu.org/confluentinc/confluent":
		{"Protocol":"grpc","Pid":7,"Test":true,"Addr":{"Network":"tcp","String":"127.0.0.1:9"}}, "not an address": {}}`)
	require.NoError(t, err)
	assert.Equal(t, &reattach.Server{
		Protocol: "grpc", ProtocolVersion: 5, Pid: 7, Test: true, Addr: reattach.Addr{Network: "tcp", String: "127.0.0.1:9"},
	}, server)

	for _, text := range []string{"", " ", "null", "{}", `{"confluent":{}}`, `{"tf.example.test/confluentinc/confluent":{}}`} {
		server, err := find(text)
		require.NoError(t, err, text)
		assert.Nil(t, server, text)
	}
}

func TestMalformedValues(t *testing.T) {
	for text, why := range map[string]string{
		`{confluentinc/confluent:{}}`: "not a JSON object",
		`[]`:                          "not a JSON object",
		`{"confluentinc/confluent":{"Protocol":"netrpc"}}`:                   `protocol "netrpc"`,
		`{"confluentinc/confluent":{"Protocol":"grpc","ProtocolVersion":7}}`: "version 7",
		`{"confluentinc/confluent":{"Protocol":"grpc"}}`:                     "has no",
	} {
		_, err := find(text)
		require.Error(t, err, text)
		diagtest.Want(t, err.Error(), "BH3100", why)
	}
}

func TestWithReplacesEverySpellingOfAProvider(t *testing.T) {
	old := reattach.Providers{"google": {Pid: 1}, "hashicorp/helm": {Pid: 2}}
	assert.Equal(t, reattach.Providers{"registry.opentofu.org/hashicorp/google": {Pid: 3}, "hashicorp/helm": {Pid: 2}},
		old.With(reattach.Providers{"registry.opentofu.org/hashicorp/google": {Pid: 3}}))
}
