package pulumitest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/testkit/pulumitest"
)

func TestAProgramSeesItsOwnSettingsAndNoneOfTheCallers(t *testing.T) {
	t.Setenv("KAFKA_API_KEY", "the developer's own")
	s := pulumitest.New(t, pulumitest.Options{
		Plugins: []string{},
		Config:  map[string]any{"plain": "a: b"},
		Env:     map[string]string{"GIVEN": "yes"},
		JS: `const config = new pulumi.Config();
			exports.seen = [config.require("plain"), process.env.GIVEN, process.env.KAFKA_API_KEY ?? "unset"];
			exports.hidden = config.requireSecret("hidden");
			new pulumi.ComponentResource("test:index:Part", "old");`,
	})
	s.SetSecret("hidden", "--text")
	s.SetConfig("other", 1) // must keep the secret readable
	s.Up()

	outputs := s.Export().Resources[0].Outputs
	assert.True(t, pulumitest.IsSecret(outputs["hidden"]))
	assert.Equal(t, map[string]any{"seen": []any{"a: b", "yes", "unset"}, "hidden": "--text"}, pulumitest.Plain(outputs))

	s.SetProgram(`new pulumi.ComponentResource("test:index:Part", "new");`)
	assert.Equal(t, map[string]string{"old": "delete", "new": "create"}, s.Plan())

	s.SetProgram(`throw new pulumi.RunError("first line\nsecond line");`)
	assert.Regexp(t, `^  pulumi:pulumi:Stack \(test-dev\):\n    error: first line\n    second line$`, s.Fail("preview").Diagnostics())
}
