// Package reattach is what a provider's server and its clients agree on: the format of TF_REATTACH_PROVIDERS, and
// what Bulkhead's plugins and its shared server add to Terraform's protocol (extension.go).
package reattach

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
)

// Variable lists the providers that are already running, as a JSON object from provider addresses to servers.
const Variable = "TF_REATTACH_PROVIDERS"

const codeMalformed diag.Code = "BH3100"

// publicHosts are the registries that Terraform and OpenTofu each assume for an address with no host.
var publicHosts = []string{"registry.terraform.io", "registry.opentofu.org"}

// Server says how to reach a running provider. The field names are the format's.
type Server struct {
	Protocol        string
	ProtocolVersion int
	// Pid is the process that Terraform watches, taking its end for the provider's.
	Pid int
	// Test keeps a client from ending the server, and makes it heed ProtocolVersion.
	Test bool
	Addr Addr
}

// Addr is a "unix" or "tcp" address.
type Addr struct{ Network, String string }

// Keys returns the keys under which clients look up the provider with this source address, such as "hashicorp/google".
// A public provider has one for each registry.
func Keys(source string) ([]string, error) {
	address, err := tfaddr.ParseProviderSource(source)
	if err != nil {
		return nil, fmt.Errorf("%q is not a provider's address: %w", source, err)
	}
	if !address.HasKnownNamespace() {
		address.Namespace = "hashicorp"
	}
	hosts := []string{address.Hostname.ForDisplay()}
	if slices.Contains(publicHosts, hosts[0]) {
		hosts = publicHosts
	}
	var keys []string
	for _, host := range hosts {
		keys = append(keys, host+"/"+address.Namespace+"/"+address.Type)
	}
	return keys, nil
}

// Same reports whether two source addresses name one provider.
func Same(a, b string) bool {
	keysA, errA := Keys(a)
	keysB, errB := Keys(b)
	return errA == nil && errB == nil && keysA[0] == keysB[0]
}

// Providers is the value of Variable.
type Providers map[string]Server

// Parse reads the value of Variable, which may be empty. Its error is a diag.Diagnostic.
func Parse(text string) (Providers, error) {
	var parsed Providers
	if strings.TrimSpace(text) != "" {
		if err := json.Unmarshal([]byte(text), &parsed); err != nil {
			return nil, malformed("it is not a JSON object of servers: " + err.Error())
		}
	}
	return parsed, nil
}

// Find returns the server that is listed for a provider, or nil. Its error is a diag.Diagnostic.
func (p Providers) Find(source string) (*Server, error) {
	for _, key := range slices.Sorted(maps.Keys(p)) {
		if !Same(key, source) {
			continue
		}
		s := p[key]
		if s.ProtocolVersion == 0 { // As servers wrote it before there was a second version.
			s.ProtocolVersion = 5
		}
		switch {
		case s.Protocol != "grpc" || s.ProtocolVersion != 5 && s.ProtocolVersion != 6:
			return nil, malformed(fmt.Sprintf("`%s` has protocol %q of version %d, and only \"grpc\" 5 and 6 are supported",
				key, s.Protocol, s.ProtocolVersion))
		case s.Addr.Network != "unix" && s.Addr.Network != "tcp" || s.Addr.String == "":
			return nil, malformed(fmt.Sprintf("`%s` has no \"unix\" or \"tcp\" address", key))
		}
		return &s, nil
	}
	return nil, nil
}

// With returns p with the entries of other in place of any for the same providers.
func (p Providers) With(other Providers) Providers {
	merged := Providers{}
	for key, server := range p {
		if !slices.ContainsFunc(slices.Collect(maps.Keys(other)), func(newer string) bool { return Same(key, newer) }) {
			merged[key] = server
		}
	}
	maps.Copy(merged, other)
	return merged
}

// String is the value for Variable.
func (p Providers) String() string {
	text, _ := json.Marshal(p) // It holds only strings, numbers and booleans.
	return string(text)
}

func malformed(why string) error {
	return diag.Diagnostic{
		Code:     codeMalformed,
		Headline: fmt.Sprintf("`%s` cannot be used", Variable),
		Why:      why,
		Help:     "set it to exactly what the server printed, in single quotes, or unset it",
	}
}
