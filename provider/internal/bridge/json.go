package bridge

import "encoding/json"

// jsonObject returns the members of a JSON object, and none for anything else.
func jsonObject(text []byte) map[string]json.RawMessage {
	var members map[string]json.RawMessage
	if json.Unmarshal(text, &members) != nil || members == nil {
		return map[string]json.RawMessage{}
	}
	return members
}

// mustJSON encodes strings, numbers, parsed JSON and maps of them, which cannot fail.
func mustJSON(value any) []byte {
	text, _ := json.Marshal(value)
	return text
}
