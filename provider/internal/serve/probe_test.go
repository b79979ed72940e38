package serve_test

import (
	"context"
	"encoding/json"
	"os"
	"strings"
	"sync/atomic"
	"time"

	sdkdiag "github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/runner/callerenv"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/runner/inproc"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfrpc"
)

const thing = "probe_thing"

var coded = diag.Diagnostic{Code: "BH4002", Headline: "not supported", Why: "a reason", Help: "a way"}

// sight is what the provider saw of its surroundings during a call.
type sight struct {
	Key string
	PID int
	// Configured is how often the instance has been configured.
	Configured int
	Dir        string
	Env        map[string]string
	Timeout    time.Duration
}

// probe is a real SDKv2 provider, which like any other holds the last configuration that it was given. Its one
// resource reports a sight, after doing what its attribute `do` says:
//
//	panic      panics, after it has set an id
//	wait PATH  creates PATH.arrived, and waits for PATH; if it is cancelled first, it creates PATH.cancelled and fails
//
// Validation warns of the key that it can see, and the keys "refused", "coded" and "advised" are refused.
func probe() *schema.Provider {
	var configured atomic.Int64
	var lastKey atomic.Value
	act := func(ctx context.Context, d *schema.ResourceData, key any) sdkdiag.Diagnostics {
		d.SetId("made")
		switch verb, gate, _ := strings.Cut(d.Get("do").(string), " "); verb {
		case "panic":
			panic("the probe was told to")
		case "wait":
			if err := waitAt(ctx, gate); err != nil {
				return sdkdiag.FromErr(err)
			}
		}
		s := sight{Key: key.(string), PID: os.Getpid(), Configured: int(configured.Load()), Env: map[string]string{}}
		s.Dir, _ = os.Getwd()
		s.Timeout, _ = tfrpc.Timeout(ctx)
		for _, name := range []string{"HOME", "PATH", "PROBE_IMPORT", "PROBE_UNKNOWN", "CLOUD_TOKEN"} {
			s.Env[name] = callerenv.Get(ctx, name)
		}
		text, _ := json.Marshal(s)
		return sdkdiag.FromErr(d.Set("seen", string(text)))
	}
	return &schema.Provider{
		Schema: map[string]*schema.Schema{
			"key": {Type: schema.TypeString, Optional: true, Description: "Who calls.", DefaultFunc: schema.EnvDefaultFunc("PROBE_KEY", "")},
		},
		ConfigureContextFunc: func(_ context.Context, d *schema.ResourceData) (any, sdkdiag.Diagnostics) {
			if d.Get("key") == "refused" {
				return nil, sdkdiag.Errorf("the probe does not like this one")
			}
			if d.Get("key") == "coded" {
				return nil, inproc.Diagnostics(coded)
			}
			if d.Get("key") == "advised" {
				return nil, sdkdiag.Errorf("set PROBE_KEY (PROBE_KEY), and not PROBE_IMPORT_TOO")
			}
			configured.Add(1)
			lastKey.Store(d.Get("key"))
			return d.Get("key"), nil
		},
		ResourcesMap: map[string]*schema.Resource{thing: {
			Schema: map[string]*schema.Schema{
				"do": {Type: schema.TypeString, Optional: true, ForceNew: true, ValidateFunc: func(any, string) ([]string, []error) {
					key, _ := lastKey.Load().(string)
					return []string{"validated with key <" + key + ">"}, nil
				}},
				"seen": {Type: schema.TypeString, Computed: true},
			},
			CreateContext: act, ReadContext: act, DeleteContext: act,
		}},
	}
}

func waitAt(ctx context.Context, gate string) error {
	must(os.WriteFile(gate+".arrived", nil, 0o600))
	for !exists(gate) {
		select {
		case <-ctx.Done():
			_ = os.WriteFile(gate+".cancelled", nil, 0o600) // The test may be over.
			return ctx.Err()
		case <-time.After(10 * time.Millisecond):
		}
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
