package sandbox_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/packages/confluentcloud/sandbox"
)

// client calls a sandbox with one key.
type client struct {
	t                 testing.TB
	base, key, secret string
}

// world is a sandbox with a cluster and a registry, and a client for each of its APIs.
type world struct {
	*sandbox.Server
	cloud, connect, kafka, registry client
}

func start(t testing.TB, faults sandbox.Faults) world {
	s, err := sandbox.Start(sandbox.Options{Faults: faults})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	k, r := s.SeedKafka("lkc-1"), s.SeedRegistry("lsrc-1")
	return world{
		Server:   s,
		cloud:    client{t, s.URL, s.CloudKey, s.CloudSecret},
		connect:  client{t, s.URL + "/connect/v1/environments/" + k.Environment + "/clusters/lkc-1", s.CloudKey, s.CloudSecret},
		kafka:    client{t, s.URL + "/kafka/v3/clusters/lkc-1", k.Key, k.Secret},
		registry: client{t, s.URL, r.Key, r.Secret},
	}
}

type answer struct {
	status int
	header http.Header
	text   string
}

// send takes a line such as `POST /path {"json": "body"}`.
func (c client) send(ctx context.Context, line string) (answer, error) {
	parts := append(strings.SplitN(line, " ", 3), "")
	request, err := http.NewRequestWithContext(ctx, parts[0], c.base+parts[1], strings.NewReader(parts[2]))
	if err != nil {
		return answer{}, err
	}
	request.SetBasicAuth(c.key, c.secret)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return answer{}, err
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	return answer{response.StatusCode, response.Header, string(text)}, err
}

func (c client) want(status int, format string, args ...any) answer {
	c.t.Helper()
	line := fmt.Sprintf(format, args...)
	a, err := c.send(c.t.Context(), line)
	require.NoError(c.t, err)
	require.Equal(c.t, status, a.status, "%s\n%s", line, a.text)
	return a
}

// at prints the value at a dotted path of the reply, or "<nil>".
func (a answer) at(path string) string {
	var v any
	if err := json.Unmarshal([]byte(a.text), &v); err != nil {
		return err.Error()
	}
	for step := range strings.SplitSeq(path, ".") {
		switch node := v.(type) {
		case map[string]any:
			v = node[step]
		case []any:
			if step == "length" {
				return strconv.Itoa(len(node))
			}
			v = nil
			if i, err := strconv.Atoi(step); err == nil && i < len(node) {
				v = node[i]
			}
		}
	}
	return fmt.Sprint(v)
}

func clusterJSON(env, availability, config string) string {
	return fmt.Sprintf(`{"spec": {"display_name": "c", "availability": %q, "cloud": "GCP", "region": "r",
		"network": {"id": "n-1"}, "environment": {"id": %q}, "config": %s}}`, availability, env, config)
}

func aclJSON(name string) string {
	return fmt.Sprintf(`{"resource_type": "TOPIC", "resource_name": %q, "pattern_type": "LITERAL",
		"principal": "User:sa-1", "host": "*", "operation": "READ", "permission": "ALLOW"}`, name)
}

func aclQuery(name string) string {
	return "resource_type=TOPIC&pattern_type=LITERAL&principal=User:sa-1&host=*&operation=READ&permission=ALLOW&resource_name=" + name
}

func schemaJSON(text string) string { return fmt.Sprintf(`{"schema": %q}`, text) }

func record(fields string) string {
	return schemaJSON(`{"type": "record", "name": "R", "fields": [` + fields + `]}`)
}

const connectorConfig = `{"name": "gen", "connector.class": "DatagenSource", "kafka.topic": "t", "kafka.api.secret": "hunter2"}`
