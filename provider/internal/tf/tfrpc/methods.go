package tfrpc

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// A method added to the protocol fails to compile here, and so cannot slip past a layer.
var _ tfprotov6.ProviderServer = Handler(nil)

// GetMetadata hands the call to h.
func (h Handler) GetMetadata(ctx context.Context, req *tfprotov6.GetMetadataRequest) (*tfprotov6.GetMetadataResponse, error) {
	return handle(ctx, h, "GetMetadata", req, tfprotov6.ProviderServer.GetMetadata)
}

// GetProviderSchema hands the call to h.
func (h Handler) GetProviderSchema(ctx context.Context, req *tfprotov6.GetProviderSchemaRequest) (*tfprotov6.GetProviderSchemaResponse, error) {
	return handle(ctx, h, "GetProviderSchema", req, tfprotov6.ProviderServer.GetProviderSchema)
}

// GetResourceIdentitySchemas hands the call to h.
func (h Handler) GetResourceIdentitySchemas(ctx context.Context, req *tfprotov6.GetResourceIdentitySchemasRequest) (*tfprotov6.GetResourceIdentitySchemasResponse, error) {
	return handle(ctx, h, "GetResourceIdentitySchemas", req, tfprotov6.ProviderServer.GetResourceIdentitySchemas)
}

// ValidateProviderConfig hands the call to h.
func (h Handler) ValidateProviderConfig(ctx context.Context, req *tfprotov6.ValidateProviderConfigRequest) (*tfprotov6.ValidateProviderConfigResponse, error) {
	return handle(ctx, h, "ValidateProviderConfig", req, tfprotov6.ProviderServer.ValidateProviderConfig)
}

// ConfigureProvider hands the call to h.
func (h Handler) ConfigureProvider(ctx context.Context, req *tfprotov6.ConfigureProviderRequest) (*tfprotov6.ConfigureProviderResponse, error) {
	return handle(ctx, h, "ConfigureProvider", req, tfprotov6.ProviderServer.ConfigureProvider)
}

// StopProvider hands the call to h.
func (h Handler) StopProvider(ctx context.Context, req *tfprotov6.StopProviderRequest) (*tfprotov6.StopProviderResponse, error) {
	return handle(ctx, h, "StopProvider", req, tfprotov6.ProviderServer.StopProvider)
}

// ValidateResourceConfig hands the call to h.
func (h Handler) ValidateResourceConfig(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return handle(ctx, h, "ValidateResourceConfig", req, tfprotov6.ProviderServer.ValidateResourceConfig)
}

// UpgradeResourceState hands the call to h.
func (h Handler) UpgradeResourceState(ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	return handle(ctx, h, "UpgradeResourceState", req, tfprotov6.ProviderServer.UpgradeResourceState)
}

// ReadResource hands the call to h.
func (h Handler) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	return handle(ctx, h, "ReadResource", req, tfprotov6.ProviderServer.ReadResource)
}

// PlanResourceChange hands the call to h.
func (h Handler) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	return handle(ctx, h, "PlanResourceChange", req, tfprotov6.ProviderServer.PlanResourceChange)
}

// ApplyResourceChange hands the call to h.
func (h Handler) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	return handle(ctx, h, "ApplyResourceChange", req, tfprotov6.ProviderServer.ApplyResourceChange)
}

// ImportResourceState hands the call to h.
func (h Handler) ImportResourceState(ctx context.Context, req *tfprotov6.ImportResourceStateRequest) (*tfprotov6.ImportResourceStateResponse, error) {
	return handle(ctx, h, "ImportResourceState", req, tfprotov6.ProviderServer.ImportResourceState)
}

// MoveResourceState hands the call to h.
func (h Handler) MoveResourceState(ctx context.Context, req *tfprotov6.MoveResourceStateRequest) (*tfprotov6.MoveResourceStateResponse, error) {
	return handle(ctx, h, "MoveResourceState", req, tfprotov6.ProviderServer.MoveResourceState)
}

// UpgradeResourceIdentity hands the call to h.
func (h Handler) UpgradeResourceIdentity(ctx context.Context, req *tfprotov6.UpgradeResourceIdentityRequest) (*tfprotov6.UpgradeResourceIdentityResponse, error) {
	return handle(ctx, h, "UpgradeResourceIdentity", req, tfprotov6.ProviderServer.UpgradeResourceIdentity)
}

// GenerateResourceConfig hands the call to h.
func (h Handler) GenerateResourceConfig(ctx context.Context, req *tfprotov6.GenerateResourceConfigRequest) (*tfprotov6.GenerateResourceConfigResponse, error) {
	return handle(ctx, h, "GenerateResourceConfig", req, tfprotov6.ProviderServer.GenerateResourceConfig)
}

// ValidateDataResourceConfig hands the call to h.
func (h Handler) ValidateDataResourceConfig(ctx context.Context, req *tfprotov6.ValidateDataResourceConfigRequest) (*tfprotov6.ValidateDataResourceConfigResponse, error) {
	return handle(ctx, h, "ValidateDataResourceConfig", req, tfprotov6.ProviderServer.ValidateDataResourceConfig)
}

// ReadDataSource hands the call to h.
func (h Handler) ReadDataSource(ctx context.Context, req *tfprotov6.ReadDataSourceRequest) (*tfprotov6.ReadDataSourceResponse, error) {
	return handle(ctx, h, "ReadDataSource", req, tfprotov6.ProviderServer.ReadDataSource)
}

// CallFunction hands the call to h.
func (h Handler) CallFunction(ctx context.Context, req *tfprotov6.CallFunctionRequest) (*tfprotov6.CallFunctionResponse, error) {
	return handle(ctx, h, "CallFunction", req, tfprotov6.ProviderServer.CallFunction)
}

// GetFunctions hands the call to h.
func (h Handler) GetFunctions(ctx context.Context, req *tfprotov6.GetFunctionsRequest) (*tfprotov6.GetFunctionsResponse, error) {
	return handle(ctx, h, "GetFunctions", req, tfprotov6.ProviderServer.GetFunctions)
}

// ValidateEphemeralResourceConfig hands the call to h.
func (h Handler) ValidateEphemeralResourceConfig(ctx context.Context, req *tfprotov6.ValidateEphemeralResourceConfigRequest) (*tfprotov6.ValidateEphemeralResourceConfigResponse, error) {
	return handle(ctx, h, "ValidateEphemeralResourceConfig", req, tfprotov6.ProviderServer.ValidateEphemeralResourceConfig)
}

// OpenEphemeralResource hands the call to h.
func (h Handler) OpenEphemeralResource(ctx context.Context, req *tfprotov6.OpenEphemeralResourceRequest) (*tfprotov6.OpenEphemeralResourceResponse, error) {
	return handle(ctx, h, "OpenEphemeralResource", req, tfprotov6.ProviderServer.OpenEphemeralResource)
}

// RenewEphemeralResource hands the call to h.
func (h Handler) RenewEphemeralResource(ctx context.Context, req *tfprotov6.RenewEphemeralResourceRequest) (*tfprotov6.RenewEphemeralResourceResponse, error) {
	return handle(ctx, h, "RenewEphemeralResource", req, tfprotov6.ProviderServer.RenewEphemeralResource)
}

// CloseEphemeralResource hands the call to h.
func (h Handler) CloseEphemeralResource(ctx context.Context, req *tfprotov6.CloseEphemeralResourceRequest) (*tfprotov6.CloseEphemeralResourceResponse, error) {
	return handle(ctx, h, "CloseEphemeralResource", req, tfprotov6.ProviderServer.CloseEphemeralResource)
}
