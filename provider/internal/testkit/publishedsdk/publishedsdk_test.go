package publishedsdk_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/publishedsdk"
)

const (
	topic       = "confluentcloud:index/kafkaTopic:KafkaTopic"
	getTopic    = "confluentcloud:index/getKafkaTopic:getKafkaTopic"
	credentials = "confluentcloud:index/KafkaTopicCredentials:KafkaTopicCredentials"
)

func TestReadFindsEveryKindOfDeclaration(t *testing.T) {
	s := publishedsdk.Read(t)
	assert.Len(t, s.Resources, 64)
	assert.Len(t, s.Functions, 65)
	assert.Equal(t, []string{"pulumi:providers:confluentcloud/terraformConfig"}, s.Methods)

	text := publishedsdk.Type{Kind: "string"}
	required := publishedsdk.Property{Type: text, Required: true}
	assert.Equal(t, required, s.Resources[topic].Inputs["topicName"])
	assert.Equal(t, required, s.Functions[getTopic].Inputs["topicName"])
	assert.Equal(t, publishedsdk.Object{"key": required, "secret": required}, s.Types[credentials].Inputs)
	assert.Equal(t, publishedsdk.Property{Type: text, Deprecated: true}, s.Resources[topic].Inputs["httpEndpoint"])
	assert.Equal(t, publishedsdk.Property{Type: text, Secret: true}, s.Provider.Inputs["cloudApiSecret"])
	assert.Equal(t, publishedsdk.Property{Type: publishedsdk.Type{Kind: "object", Token: credentials}, Secret: true},
		s.Resources[topic].Outputs["credentials"])
	assert.Equal(t, "map of string", s.Functions[getTopic].Outputs["config"].Type.String())
	assert.Equal(t, "integer", s.Config["maxRetries"].Type.String())
}

func TestEveryKindOfDifferenceIsFound(t *testing.T) {
	published, ours := publishedsdk.Read(t), publishedsdk.Read(t)
	assert.Empty(t, publishedsdk.Differences(published, ours))

	edit := func(o publishedsdk.Object, name string, change func(*publishedsdk.Property)) {
		p := o[name]
		change(&p)
		o[name] = p
	}
	in := ours.Resources[topic].Inputs
	edit(in, "topicName", func(p *publishedsdk.Property) { p.Secret = true }) // This one is allowed.
	edit(in, "credentials", func(p *publishedsdk.Property) { p.Secret = false })
	edit(in, "httpEndpoint", func(p *publishedsdk.Property) { p.Deprecated = false })
	edit(in, "config", func(p *publishedsdk.Property) { p.Type.Elem.Kind = "any" })
	edit(ours.Types[credentials].Outputs, "key", func(p *publishedsdk.Property) { p.Required = false })
	ours.Provider.Inputs["colour"] = publishedsdk.Property{}
	ours.Methods = nil
	delete(ours.Config, "endpoint")
	delete(ours.Functions, getTopic)
	assert.ElementsMatch(t, []string{
		topic + " inputs.credentials: is not secret",
		topic + " inputs.httpEndpoint: deprecated is false, not true",
		topic + " inputs.config: is map of any, not map of string",
		credentials + " outputs.key: required is false, not true",
		"provider inputs.colour: is not published",
		"provider: has the methods [], not [pulumi:providers:confluentcloud/terraformConfig]",
		"config.endpoint: is missing",
		getTopic + ": is missing",
	}, publishedsdk.Differences(published, ours))
}
