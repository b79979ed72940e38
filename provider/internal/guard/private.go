package guard

import (
	"bytes"
	"encoding/json"
)

// unconfirmedKey marks, in a resource's private state, a record of an object that may not exist or may not be ours.
// It is stored in users' state, so it keeps its name and meaning.
const unconfirmedKey = "bulkhead_unconfirmed"

// Unconfirmed reports whether a private state marks its record as unconfirmed. Only an update settles such a record,
// so the caller should make one even if the plan shows no change.
func Unconfirmed(private []byte) bool {
	_, marked := takeMark(private)
	return marked
}

// withMark adds the mark. Both provider SDKs keep a JSON object as private state; anything else is dropped, which
// loses nothing, as an unconfirmed record has none of upstream's.
func withMark(private []byte) []byte {
	fields := privateFields(private)
	fields[unconfirmedKey] = json.RawMessage("true")
	marked, _ := json.Marshal(fields) // The fields are valid JSON.
	return marked
}

// takeMark returns the private state as upstream knows it, and whether it had the mark.
func takeMark(private []byte) ([]byte, bool) {
	if !bytes.Contains(private, []byte(unconfirmedKey)) {
		return private, false
	}
	fields := privateFields(private)
	if _, marked := fields[unconfirmedKey]; !marked {
		return private, false
	}
	if delete(fields, unconfirmedKey); len(fields) == 0 {
		return nil, true
	}
	rest, _ := json.Marshal(fields) // The fields are valid JSON.
	return rest, true
}

func privateFields(private []byte) map[string]json.RawMessage {
	var fields map[string]json.RawMessage
	if json.Unmarshal(private, &fields) != nil || fields == nil {
		return map[string]json.RawMessage{}
	}
	return fields
}
