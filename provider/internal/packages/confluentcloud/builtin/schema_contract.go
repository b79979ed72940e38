package builtin

import (
	"bytes"
	"cmp"
	"encoding/json"

	registry "github.com/confluentinc/ccloud-sdk-go-v2/schema-registry/v1"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// This file has what a schema version consists of: its attributes, and their way to the registry and back.

func schemaAttributes() attributes {
	return registryPlane.with(attributes{
		"subject_name":      str("Subject to register under, such as `orders-value` for the values of the topic `orders`.", required, forceNew, notEmpty),
		"format":            str("`AVRO`, `JSON` or `PROTOBUF`.", required, forceNew, oneOf("AVRO", "JSON", "PROTOBUF")),
		"schema":            str("Text of the schema. A change registers a new version; a change of layout alone does nothing.", optional, computed, notEmpty),
		"version":           integer("Number of this version within the subject.", computed),
		"schema_identifier": integer("Id of the schema in the registry, as messages carry it.", computed),
		"hard_delete":       boolean("Deletes the version for good, instead of leaving it readable by its id.", optional, defaultTo(false)),
		"recreate_on_update": boolean("Ties the resource to one version, which then cannot change. By default it follows the subject's latest.",
			optional, defaultTo(false)),
		"skip_validation_during_plan": boolean("Leaves the compatibility check to the deployment, for a schema that depends on other changes in it.",
			optional, defaultTo(false)),
		"schema_reference": block("Other schemas that this one uses.", attributes{
			"name":         str("What this schema calls the other: a type name, a URL or a file name.", required, notEmpty),
			"subject_name": str("Subject of the other schema.", required, notEmpty),
			"version":      integer("Version of the other schema.", required),
		}, optional, unordered),
		"ruleset": block("Rules of the data contract, which clients run on messages.", attributes{
			"domain_rules":    rules("Rules that check or transform a message's values."),
			"migration_rules": rules("Rules that convert messages between versions."),
			"encoding_rules":  rules("Rules that act on a message after it is serialized."),
		}, optional, atMostOne),
		"metadata": block("Metadata of the data contract.", attributes{
			"properties": strMap("Free-form properties, such as the owner.", optional, computed),
			"sensitive":  strList("Names of the properties that are sensitive.", optional, computed, unordered),
			"tags": block("Tags on parts of the schema.", attributes{
				"key":   str("Path of the tagged part.", optional, computed),
				"value": strList("Its tags.", optional, computed, unordered),
			}, optional, computed, unordered),
		}, optional, computed, atMostOne),
	})
}

func rules(description string) *schema.Schema {
	return block(description, attributes{
		"name":       str("Name of the rule.", required),
		"kind":       str("`CONDITION` or `TRANSFORM`.", required),
		"mode":       str("When the rule runs, such as `WRITE`, `READ`, `WRITEREAD` or `UPGRADE`.", required),
		"type":       str("What runs the rule, such as `CEL` or `ENCRYPT`.", required),
		"doc":        str("What the rule is for.", optional, defaultTo("")),
		"expr":       str("Expression of the rule.", optional, defaultTo("")),
		"on_success": str("Action after the rule passes, `NONE,NONE` by default.", optional, defaultTo("NONE,NONE")),
		"on_failure": str("Action after the rule fails, `ERROR,ERROR` by default.", optional, defaultTo("ERROR,ERROR")),
		"tags":       strList("Tags of the fields that the rule applies to.", optional, computed, unordered),
		"params":     strMap("Parameters for what runs the rule.", optional, computed),
		"disabled":   boolean("Keeps the rule from running.", optional, defaultTo(false)),
	}, optional, unordered)
}

// schemaRequest is the version that a program asks for.
func schemaRequest(d values, before values) registry.RegisterSchemaRequest {
	references := []registry.SchemaReference{}
	for _, f := range blocks(d, "schema_reference") {
		references = append(references, registry.SchemaReference{
			Name: new(text(f, "name")), Subject: new(text(f, "subject_name")), Version: new(int32(number(f, "version"))),
		})
	}
	r := registry.RegisterSchemaRequest{SchemaType: new(text(d, "format")), Schema: new(text(d, "schema")), References: &references}

	var ruleset fields
	if all := blocks(d, "ruleset"); len(all) > 0 {
		ruleset = all[0]
	}
	// A version inherits the rules that it does not mention, so removing them takes an empty set.
	if ruleset != nil || len(list(before, "ruleset")) > 0 {
		r.SetRuleSet(registry.RuleSet{
			DomainRules:    rulesRequest(ruleset, "domain_rules"),
			MigrationRules: rulesRequest(ruleset, "migration_rules"),
			EncodingRules:  rulesRequest(ruleset, "encoding_rules"),
		})
	}
	if all := blocks(d, "metadata"); len(all) > 0 && all[0] != nil {
		tags := map[string][]string{}
		for _, f := range blocks(all[0], "tags") {
			tags[text(f, "key")] = texts(f, "value")
		}
		r.SetMetadata(registry.Metadata{Tags: &tags, Properties: new(textMap(all[0], "properties")), Sensitive: new(texts(all[0], "sensitive"))})
	}
	return r
}

func rulesRequest(ruleset fields, key string) *[]registry.Rule {
	out := []registry.Rule{}
	for _, f := range blocks(ruleset, key) {
		if text(f, "name") == "" {
			continue // The SDK can leave a blank element behind when one with nested collections is changed.
		}
		out = append(out, registry.Rule{
			Name: new(text(f, "name")), Kind: new(text(f, "kind")), Mode: new(text(f, "mode")), Type: new(text(f, "type")),
			Doc: new(text(f, "doc")), Expr: new(text(f, "expr")), OnSuccess: new(text(f, "on_success")), OnFailure: new(text(f, "on_failure")),
			Tags: new(texts(f, "tags")), Params: new(textMap(f, "params")), Disabled: new(flag(f, "disabled")),
		})
	}
	return &out
}

// schemaState is what the state holds of a version. Rules and metadata that the version lacks are left alone.
func schemaState(v registry.Schema) fields {
	references := []any{}
	for _, r := range v.GetReferences() {
		references = append(references, one(fields{"name": r.GetName(), "subject_name": r.GetSubject(), "version": int(r.GetVersion())})...)
	}
	f := fields{
		"format": cmp.Or(v.GetSchemaType(), "AVRO"), "schema": v.GetSchema(), "schema_reference": references,
		"version": int(v.GetVersion()), "schema_identifier": int(v.GetId()),
	}

	set, ruleset := v.RuleSet.Get(), fields{}
	for key, rules := range map[string][]registry.Rule{
		"domain_rules": set.GetDomainRules(), "migration_rules": set.GetMigrationRules(), "encoding_rules": set.GetEncodingRules(),
	} {
		for _, r := range rules {
			ruleset[key] = append(list(ruleset, key), one(fields{
				"name": r.GetName(), "kind": r.GetKind(), "mode": r.GetMode(), "type": r.GetType(),
				"doc": r.GetDoc(), "expr": r.GetExpr(), "on_success": r.GetOnSuccess(), "on_failure": r.GetOnFailure(),
				"tags": r.GetTags(), "params": r.GetParams(), "disabled": r.GetDisabled(),
			})...)
		}
	}
	if len(ruleset) > 0 {
		f["ruleset"] = one(ruleset)
	}
	if metadata := v.Metadata.Get(); metadata != nil {
		tags := []any{}
		for key, value := range metadata.GetTags() {
			tags = append(tags, one(fields{"key": key, "value": value})...)
		}
		f["metadata"] = one(fields{"tags": tags, "properties": metadata.GetProperties(), "sensitive": metadata.GetSensitive()})
	}
	return f
}

func sameRequest(a, b registry.RegisterSchemaRequest) bool {
	first, _ := json.Marshal(a) // Plain data always encodes.
	second, _ := json.Marshal(b)
	return bytes.Equal(first, second)
}
