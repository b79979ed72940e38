package tfrpc

import (
	"reflect"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// valueFields are the fields that hold a value of the type which a call is about, from the oldest to the newest.
var valueFields = []string{
	"PriorState", "CurrentState", "Config", "ProposedNewState", "PlannedState", "NewState", "State", "UpgradedState",
}

// Values points to each field of a request or a response, which may be nil, that holds inputs or a state.
// They come from the oldest to the newest.
func Values(message any) []**tfprotov6.DynamicValue {
	v := reflect.ValueOf(message)
	if v.Kind() != reflect.Pointer || v.IsNil() {
		return nil
	}
	var fields []**tfprotov6.DynamicValue
	for _, name := range valueFields {
		if field := v.Elem().FieldByName(name); field.IsValid() {
			if value, ok := field.Addr().Interface().(**tfprotov6.DynamicValue); ok {
				fields = append(fields, value)
			}
		}
	}
	return fields
}

// Clone returns a shallow copy of a request or a response.
func Clone(message any) any {
	v := reflect.ValueOf(message).Elem()
	clone := reflect.New(v.Type())
	clone.Elem().Set(v)
	return clone.Interface()
}
