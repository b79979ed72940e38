package tfclient

import (
	v5 "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/vendored/tfplugin5"
	v6 "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/vendored/tfplugin6"
)

// method is how a ProviderServer method travels.
type method struct {
	name     string
	messages func() (request, reply any)
	// optional marks a listing that older providers lack, which then counts as empty.
	optional bool
}

func pair[Request, Reply any]() (request, reply any) { return new(Request), new(Reply) }

var protocol6 = map[string]method{
	"GetMetadata":                     {messages: pair[v6.GetMetadata_Request, v6.GetMetadata_Response]},
	"GetProviderSchema":               {messages: pair[v6.GetProviderSchema_Request, v6.GetProviderSchema_Response]},
	"GetResourceIdentitySchemas":      {messages: pair[v6.GetResourceIdentitySchemas_Request, v6.GetResourceIdentitySchemas_Response], optional: true},
	"GetFunctions":                    {messages: pair[v6.GetFunctions_Request, v6.GetFunctions_Response], optional: true},
	"ValidateProviderConfig":          {messages: pair[v6.ValidateProviderConfig_Request, v6.ValidateProviderConfig_Response]},
	"ConfigureProvider":               {messages: pair[v6.ConfigureProvider_Request, v6.ConfigureProvider_Response]},
	"StopProvider":                    {messages: pair[v6.StopProvider_Request, v6.StopProvider_Response]},
	"ValidateResourceConfig":          {messages: pair[v6.ValidateResourceConfig_Request, v6.ValidateResourceConfig_Response]},
	"UpgradeResourceState":            {messages: pair[v6.UpgradeResourceState_Request, v6.UpgradeResourceState_Response]},
	"UpgradeResourceIdentity":         {messages: pair[v6.UpgradeResourceIdentity_Request, v6.UpgradeResourceIdentity_Response]},
	"ReadResource":                    {messages: pair[v6.ReadResource_Request, v6.ReadResource_Response]},
	"PlanResourceChange":              {messages: pair[v6.PlanResourceChange_Request, v6.PlanResourceChange_Response]},
	"ApplyResourceChange":             {messages: pair[v6.ApplyResourceChange_Request, v6.ApplyResourceChange_Response]},
	"ImportResourceState":             {messages: pair[v6.ImportResourceState_Request, v6.ImportResourceState_Response]},
	"MoveResourceState":               {messages: pair[v6.MoveResourceState_Request, v6.MoveResourceState_Response]},
	"ValidateDataResourceConfig":      {messages: pair[v6.ValidateDataResourceConfig_Request, v6.ValidateDataResourceConfig_Response]},
	"ReadDataSource":                  {messages: pair[v6.ReadDataSource_Request, v6.ReadDataSource_Response]},
	"CallFunction":                    {messages: pair[v6.CallFunction_Request, v6.CallFunction_Response]},
	"ValidateEphemeralResourceConfig": {messages: pair[v6.ValidateEphemeralResourceConfig_Request, v6.ValidateEphemeralResourceConfig_Response]},
	"OpenEphemeralResource":           {messages: pair[v6.OpenEphemeralResource_Request, v6.OpenEphemeralResource_Response]},
	"RenewEphemeralResource":          {messages: pair[v6.RenewEphemeralResource_Request, v6.RenewEphemeralResource_Response]},
	"CloseEphemeralResource":          {messages: pair[v6.CloseEphemeralResource_Request, v6.CloseEphemeralResource_Response]},

	// The stubs predate this method. These two messages have its field numbers and types: see aliases.
	"GenerateResourceConfig": {messages: pair[v6.ValidateDataResourceConfig_Request, v6.UpgradeResourceState_Response]},
}

// protocol5 holds all that differs on the wire: six names, the numbering of a schema's attribute fields, and the
// prepared configuration, which protocol 6 dropped.
var protocol5 = map[string]method{
	"GetProviderSchema":          {name: "GetSchema", messages: pair[v5.GetProviderSchema_Request, v5.GetProviderSchema_Response]},
	"ValidateProviderConfig":     {name: "PrepareProviderConfig", messages: pair[v5.PrepareProviderConfig_Request, v5.PrepareProviderConfig_Response]},
	"ValidateResourceConfig":     {name: "ValidateResourceTypeConfig"},
	"ValidateDataResourceConfig": {name: "ValidateDataSourceConfig"},
	"ConfigureProvider":          {name: "Configure"},
	"StopProvider":               {name: "Stop"},
}

func methodFor(name string, protocol int) method {
	m := protocol6[name]
	m.name = name
	if old, differs := protocol5[name]; differs && protocol == 5 {
		m.name = old.name
		if old.messages != nil {
			m.messages = old.messages
		}
	}
	return m
}
