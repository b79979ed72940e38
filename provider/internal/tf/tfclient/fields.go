package tfclient

import (
	"reflect"
	"strings"
	"sync"

	v5 "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/vendored/tfplugin5"
	v6 "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/vendored/tfplugin6"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
)

// aliases gives the wire name of each tfprotov6 field whose name differs by more than case.
var aliases = map[string]string{
	"PlanResourceChangeResponse.UnsafeToUseLegacyTypeSystem":  "LegacyTypeSystem",
	"ApplyResourceChangeResponse.UnsafeToUseLegacyTypeSystem": "LegacyTypeSystem",
	"GenerateResourceConfigRequest.State":                     "Config",
	"GenerateResourceConfigResponse.Config":                   "UpgradedState",
}

type fieldPair struct{ dst, src int }

var twins sync.Map // From [2]reflect.Type to []fieldPair.

// twinFields pairs the fields that two struct types have in common.
func twinFields(dst, src reflect.Type) []fieldPair {
	key := [2]reflect.Type{dst, src}
	if pairs, known := twins.Load(key); known {
		return pairs.([]fieldPair)
	}
	var pairs []fieldPair
	for to := range dst.Fields() {
		for from := range src.Fields() {
			if to.IsExported() && from.IsExported() && strings.EqualFold(wireName(dst, to), wireName(src, from)) {
				pairs = append(pairs, fieldPair{dst: to.Index[0], src: from.Index[0]})
			}
		}
	}
	twins.Store(key, pairs)
	return pairs
}

func wireName(owner reflect.Type, field reflect.StructField) string {
	if alias, ok := aliases[owner.Name()+"."+field.Name]; ok {
		return alias
	}
	return field.Name
}

// newerFields lists what the protocols gained after the stubs were generated. Protobuf keeps these as unknown fields.
var newerFields = map[reflect.Type]struct {
	number protowire.Number
	name   string
}{
	reflect.TypeFor[v5.ServerCapabilities](): {4, "GenerateResourceConfig"},
	reflect.TypeFor[v6.ServerCapabilities](): {4, "GenerateResourceConfig"},
	reflect.TypeFor[v5.Schema_Block]():       {7, "DeprecationMessage"},
	reflect.TypeFor[v6.Schema_Block]():       {7, "DeprecationMessage"},
	reflect.TypeFor[v5.Schema_Attribute]():   {11, "DeprecationMessage"},
	reflect.TypeFor[v6.Schema_Attribute]():   {12, "DeprecationMessage"},
}

func copyNewerField(dst, src reflect.Value) {
	newer, ok := newerFields[src.Type()]
	if !ok {
		return
	}
	unknown := []byte(src.Addr().Interface().(proto.Message).ProtoReflect().GetUnknown())
	for len(unknown) > 0 {
		number, kind, size := protowire.ConsumeField(unknown)
		if size < 0 {
			return
		}
		if number == newer.number {
			value := unknown[protowire.SizeTag(number):size]
			switch field := dst.FieldByName(newer.name); {
			case kind == protowire.VarintType && field.Kind() == reflect.Bool:
				flag, _ := protowire.ConsumeVarint(value)
				field.SetBool(protowire.DecodeBool(flag))
			case kind == protowire.BytesType && field.Kind() == reflect.String:
				text, _ := protowire.ConsumeString(value)
				field.SetString(text)
			}
		}
		unknown = unknown[size:]
	}
}
