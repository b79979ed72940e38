package cli

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/diagtest"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/all"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/runner/install/installtest"
	"github.com/pulumi-bulkhead/bulkhead/upstream"
)

// cleanEnvironment clears every variable that the doctor reads, and returns those that feed settings.
func cleanEnvironment(t *testing.T) (variables []string) {
	installtest.Isolate(t)
	for _, p := range all.Packages() {
		rules, err := p.Rules()
		require.NoError(t, err)
		variables = append(variables, rules.Variables()...)
	}
	for _, name := range variables {
		t.Setenv(name, "")
	}
	return variables
}

func TestDoctorNamesTheEngineWithoutDownloading(t *testing.T) {
	cleanEnvironment(t)
	stdout, _ := runLine(t, exitOK, "doctor confluentcloud")
	require.Contains(t, stdout, "built-in engine, for loopback endpoints only")

	confluent, _ := upstream.Lookup("confluent")
	registry := offerRelease(t, confluent)
	stdout, _ = runLine(t, exitOK, "doctor")
	for _, p := range all.Packages() {
		require.Contains(t, stdout, "\n"+p.Name+"\n  engine:   "+p.Upstream+": will download")
	}
	require.Zero(t, registry.Requests.Load())
	require.NoDirExists(t, os.Getenv("BULKHEAD_HOME"))

	runLine(t, exitOK, "upstream install confluent")
	path, _ := runLine(t, exitOK, "upstream path confluent")
	stdout, _ = runLine(t, exitOK, "doctor confluentcloud")
	require.Contains(t, stdout, "binary:   "+path)

	t.Setenv(confluent.Variable(), "bultin")
	stdout, stderr := runLine(t, exitFailed, "doctor")
	diagtest.Want(t, stdout, "BH3001")
	require.Equal(t, "error: found errors in confluentcloud\n", stderr)

	_, stderr = runLine(t, exitUsage, "doctor confluent")
	require.Contains(t, stderr, "confluentcloud")
}

func TestDoctorFindsHalfSetSettings(t *testing.T) {
	cleanEnvironment(t)
	t.Setenv("CONFLUENT_CLOUD_API_KEY", "key")
	stdout, _ := runLine(t, exitOK, "doctor confluentcloud")
	diagtest.Want(t, stdout, "BH1003", "warning:", "CONFLUENT_CLOUD_API_SECRET")

	t.Setenv("CONFLUENT_CLOUD_API_SECRET", "secret")
	t.Setenv("KAFKA_API_KEY", "key")
	t.Setenv("KAFKA_API_SECRET", "secret")
	stdout, _ = runLine(t, exitFailed, "doctor confluentcloud")
	diagtest.Want(t, stdout, "BH1003", "error:", "`confluentcloud:kafkaRestEndpoint` (KAFKA_REST_ENDPOINT)")

	t.Setenv("KAFKA_REST_ENDPOINT", "http://127.0.0.1")
	stdout, _ = runLine(t, exitOK, "doctor confluentcloud")
	require.NotContains(t, stdout, "BH1003")
}

func TestDoctorPrintsNoValue(t *testing.T) {
	for _, name := range cleanEnvironment(t) {
		t.Setenv(name, "hunter2")
		var out strings.Builder
		Run(t.Context(), []string{"doctor"}, &out, &out)
		require.Contains(t, out.String(), name)
		require.NotContains(t, out.String(), "hunter2")
		t.Setenv(name, "")
	}
}
