package kyuubi

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"sigs.k8s.io/yaml"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag"
	"github.com/pulumi-bulkhead/bulkhead/provider/internal/tf/tfvalue"
)

func (l *layer) read(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	current, err := l.release.Decode(req.CurrentState)
	if err != nil {
		return nil, err
	}
	state, ds, err := l.refresh(ctx, current)
	return &tfprotov6.ReadResourceResponse{NewState: l.release.Encode(state), Diagnostics: ds}, err
}

// refresh needs no more of a state than its id.
func (l *layer) refresh(ctx context.Context, state tftypes.Value) (tftypes.Value, diagnostics, error) {
	namespace, name, _ := strings.Cut(text(state, "id"), "/")
	state = set(set(state, "namespace", namespace), "name", name)
	found, ds, err := l.helm().find(ctx, state)
	if err != nil || diag.HasError(ds) || found.IsNull() {
		return l.release.Null(), ds, err
	}
	if text(state, "chart") == "" {
		state = tfvalue.Copy(state, tfvalue.Attr(found, "metadata"), "chart")
	}
	return observe(state, found), ds, nil
}

// adopt imports a release without its values: Helm keeps them in a Secret, and there is no telling which are secret.
func (l *layer) adopt(ctx context.Context, req *tfprotov6.ImportResourceStateRequest) (*tfprotov6.ImportResourceStateResponse, error) {
	state, ds, err := l.refresh(ctx, set(l.release.Blank(), "id", req.ID))
	resp := &tfprotov6.ImportResourceStateResponse{Diagnostics: ds}
	switch {
	case err != nil || diag.HasError(ds):
	case state.IsNull():
		resp.Diagnostics = append(ds, noSuchRelease(req.ID).Pack())
	default:
		resp.Diagnostics = append(ds, valuesNotImported(ctx, state).Pack())
		resp.ImportedResources = []*tfprotov6.ImportedResource{{TypeName: releaseType, State: l.release.Encode(state)}}
	}
	return resp, err
}

// renderValues asks no cluster, so that a pipeline with no access to one can run it.
func (l *layer) renderValues(ctx context.Context, req *tfprotov6.ReadDataSourceRequest) (*tfprotov6.ReadDataSourceResponse, error) {
	config, err := l.values.Decode(req.Config)
	if err != nil {
		return nil, err
	}
	model, ds := load(ctx, valuesType, l.values.View(config))
	if diag.HasError(ds) {
		return &tfprotov6.ReadDataSourceResponse{Diagnostics: ds}, nil
	}
	asJSON, err := json.Marshal(model.Values(nil))
	if err != nil {
		return nil, err
	}
	asYAML, err := yaml.JSONToYAML(asJSON)
	if err != nil {
		return nil, err
	}
	return &tfprotov6.ReadDataSourceResponse{
		State:       l.values.Encode(set(set(config, "json", string(asJSON)), "yaml", string(asYAML))),
		Diagnostics: append(ds, diag.Pack(model.Collisions(nil)...)...),
	}, nil
}
