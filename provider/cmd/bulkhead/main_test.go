package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPluginName(t *testing.T) {
	for program, want := range map[string]string{
		"bin/pulumi-resource-confluentcloud": "confluentcloud",
		"pulumi-resource-composer.exe":       "composer",
		"pulumi-resource-composer.EXE":       "composer",
		"bulkhead":                           "",
		"pulumi-resource-kyuubi-v1/bulkhead": "",
	} {
		name, isPlugin := pluginName(program)
		if assert.Equal(t, want != "", isPlugin, program) && isPlugin {
			assert.Equal(t, want, name)
		}
	}
	assert.ErrorContains(t, runPlugin("aws"), `the plugin of "aws", which is no package`)
}
