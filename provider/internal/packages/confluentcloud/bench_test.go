package confluentcloud_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/bridgetest"
)

func previewACL(b *testing.B, p *bridgetest.Provider) {
	_, err := p.Write(bridgetest.Resource{URN: p.URN("KafkaAcl", "acl")}, Map{
		"kafkaCluster": Map{"id": "lkc-aaa111"}, "restEndpoint": "http://127.0.0.1:1",
		"credentials":  bridgetest.Secret(Map{"key": "key", "secret": "secret"}),
		"resourceType": "TOPIC", "resourceName": "orders", "patternType": "LITERAL",
		"principal": "User:sa-aaa111", "host": "*", "operation": "READ", "permission": "ALLOW",
	}, bridgetest.Options{Preview: true})
	require.NoError(b, err)
}

// BenchmarkPreviewACL is the plugin's work for each new resource of a preview.
func BenchmarkPreviewACL(b *testing.B) {
	p := bridgetest.New(b, builtin(b)).Start(nil)
	b.ReportAllocs()
	for b.Loop() {
		previewACL(b, p)
	}
}

// BenchmarkFirstPreview is the plugin's work for a preview of one resource, once the process has started.
func BenchmarkFirstPreview(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		previewACL(b, bridgetest.New(b, builtin(b)).Start(nil))
	}
}
