package bridge

import (
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"google.golang.org/protobuf/types/known/structpb"
)

// The keys that bridged providers add to inputs and outputs.
const (
	defaultsKey = "__defaults"
	metaKey     = "__meta"
	deltaKey    = "__pulumi_raw_state_delta"
)

// The members of __meta. Pulumi's SDKv2 providers keep the private state beside the version, member by member. The
// bridge's Plugin Framework path wants it whole, in base64. Stacks hold the first form, so that either can read them.
const (
	versionMember = "schema_version"
	privateMember = "private_state"
	// sdkPlanMember carries raw inputs from SDKv2's plan to its apply, and is of no use afterwards.
	sdkPlanMember = "_new_extra_shim"
)

// loadState returns a resource's stored outputs as the bridge needs them.
func (c *call) loadState(stored *structpb.Struct, id string) (properties, error) {
	state, err := c.decode(stored)
	if err != nil {
		return nil, err
	}
	state = state.Copy()
	if _, ok := state["id"]; !ok {
		state["id"] = resource.NewProperty(id)
	}
	meta := map[string]json.RawMessage{}
	if text := plain(state[metaKey]); text.IsString() {
		if err := json.Unmarshal([]byte(text.StringValue()), &meta); err != nil {
			return nil, fmt.Errorf("%s is no JSON object: %w", metaKey, err)
		}
	} else if _, hasDelta := state[deltaKey]; !hasDelta {
		// Such a state is from an old provider, or was given to `get`. It is in today's shape: upgrade nothing.
		meta[versionMember] = mustJSON(strconv.FormatInt(c.entity.Schema.Version, 10))
	}
	if _, whole := meta[privateMember]; !whole {
		version, hasVersion := meta[versionMember]
		delete(meta, versionMember)
		private := meta
		if meta = map[string]json.RawMessage{}; hasVersion {
			meta[versionMember] = version
		}
		if len(private) > 0 {
			meta[privateMember] = mustJSON(mustJSON(private))
		}
	}
	state[metaKey] = resource.NewProperty(string(mustJSON(meta)))
	return state, nil
}

// storeState returns the bridge's outputs as a stack holds them. What is secret in the schema, or in one of the given
// properties, is secret in the result.
func (c *call) storeState(outputs *structpb.Struct, secretIn ...properties) (*structpb.Struct, error) {
	state, err := c.decode(outputs)
	if err != nil {
		return nil, err
	}
	if text := state[metaKey]; text.IsString() {
		meta := jsonObject([]byte(text.StringValue()))
		var private []byte
		_ = json.Unmarshal(meta[privateMember], &private) // It is absent where there is no private state.
		setMeta(state, meta[versionMember], private)
	}
	return encode(c.secure(state, secretIn...))
}

// setMeta writes __meta in the form that stacks hold. A nil version is version 0.
func setMeta(state properties, version json.RawMessage, private []byte) {
	meta := map[string]json.RawMessage{}
	if len(private) > 0 && json.Unmarshal(private, &meta) != nil {
		meta = map[string]json.RawMessage{privateMember: mustJSON(private)}
	}
	if meta == nil { // The private state was JSON's null.
		meta = map[string]json.RawMessage{}
	}
	delete(meta, versionMember)
	delete(meta, sdkPlanMember)
	if version == nil && len(meta) == 0 {
		delete(state, metaKey)
		return
	}
	if meta[versionMember] = version; version == nil {
		meta[versionMember] = mustJSON("0")
	}
	state[metaKey] = resource.NewProperty(string(mustJSON(meta)))
}

// samePrivate reports whether two private states would be stored alike.
func samePrivate(a, b []byte) bool {
	x, y := properties{}, properties{}
	setMeta(x, nil, a)
	setMeta(y, nil, b)
	return x.DeepEquals(y)
}
