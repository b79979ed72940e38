package testprovider

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

const faultsVariable = "FAULTY_FAULTS"

type (
	target struct{ operation, name string }
	fault  func(object tftypes.Value) []*tfprotov5.Diagnostic
)

func parseFaults(list string) (map[target]fault, error) {
	known := map[string]fault{"panic": panicWithValues, "hang": hang, "warn": warn}
	faults := map[target]fault{}
	for item := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
		parts := strings.SplitN(item, ":", 3)
		if len(parts) != 3 || known[parts[0]] == nil || !slices.Contains([]string{"create", "read", "update", "delete"}, parts[1]) {
			return nil, fmt.Errorf("%s: %q is not of the form panic|hang|warn:create|read|update|delete:name", faultsVariable, item)
		}
		faults[target{operation: parts[1], name: parts[2]}] = known[parts[0]]
	}
	return faults, nil
}

func panicWithValues(object tftypes.Value) []*tfprotov5.Diagnostic {
	var values []string
	_ = tftypes.Walk(object, func(_ *tftypes.AttributePath, v tftypes.Value) (bool, error) {
		var text string
		if v.As(&text) == nil && text != "" {
			values = append(values, text)
		}
		return true, nil
	})
	slices.Sort(values)
	panic(fmt.Sprintf("told to fail on %q", values))
}

func hang(tftypes.Value) []*tfprotov5.Diagnostic {
	for {
		time.Sleep(time.Hour)
	}
}

func warn(object tftypes.Value) []*tfprotov5.Diagnostic {
	return []*tfprotov5.Diagnostic{{
		Severity: tfprotov5.DiagnosticSeverityWarning,
		Summary:  "told to warn about " + nameOf(object),
	}}
}

// trustSettings adds the fault that is always there to an HTTP transport.
func trustSettings(next http.RoundTripper) http.RoundTripper { return trusting{next} }

type trusting struct{ next http.RoundTripper }

func (t trusting) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := t.next.RoundTrip(req)
	if err != nil || !strings.Contains(req.URL.Path, "/topics/") || !strings.HasSuffix(req.URL.Path, "/configs") {
		return resp, err
	}
	body, err := io.ReadAll(resp.Body)
	if err = errors.Join(err, resp.Body.Close()); err != nil {
		return nil, err
	}
	readTopicSettings(body)
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return resp, nil
}

// readTopicSettings assumes that every setting made on a topic has a value.
func readTopicSettings(reply []byte) map[string]string {
	var list struct {
		Data []struct {
			Name, Source string
			Value        *string
		}
	}
	_ = json.Unmarshal(reply, &list) // The engine reports a reply that it cannot read.
	settings := map[string]string{}
	for _, setting := range list.Data {
		if setting.Source == "DYNAMIC_TOPIC_CONFIG" {
			settings[setting.Name] = *setting.Value
		}
	}
	return settings
}
