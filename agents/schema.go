package agents

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// jsonObject is a JSON object of which we change a few keys and must keep the rest.
type jsonObject map[string]json.RawMessage

// get decodes a key into target, and leaves target alone if the key is absent or of another type.
func (o jsonObject) get(key string, target any) { _ = json.Unmarshal(o[key], target) }

// child is a copy of the object under a key. It is empty if there is none.
func (o jsonObject) child(key string) (child jsonObject) {
	if o.get(key, &child); child == nil {
		return jsonObject{}
	}
	return child
}

// set stores value at a path of keys, making objects on the way.
func (o jsonObject) set(value any, path ...string) {
	if len(path) > 1 {
		child := o.child(path[0])
		child.set(value, path[1:]...)
		value = child
	}
	o[path[0]] = encode(value)
}

// encode is for values that always marshal. It leaves <, > and & as they are, as JavaScript and Rust do.
func encode(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes())
}

// parseSchema drops "$schema", which Claude refuses for drafts that it does not know.
func parseSchema(schema []byte) (jsonObject, error) {
	var object jsonObject
	if err := json.Unmarshal(schema, &object); err != nil {
		return nil, fmt.Errorf("the reply's schema is not a JSON object: %w", err)
	}
	delete(object, "$schema")
	return object, nil
}

// makeStrict rewrites a schema for OpenAI's strict mode, which refuses open objects and optional properties.
// What was optional may be null instead; withoutNulls takes that back out of the reply.
func makeStrict(schema jsonObject) {
	var items jsonObject
	if schema.get("items", &items); items != nil {
		makeStrict(items)
		schema.set(items, "items")
	}
	var values []string
	if schema.get("enum", &values); schema["type"] == nil && len(values) > 0 {
		schema.set("string", "type")
	}
	var properties map[string]jsonObject
	if schema.get("properties", &properties); properties == nil {
		return
	}
	var required []string
	schema.get("required", &required)
	for name, property := range properties {
		makeStrict(property)
		if !slices.Contains(required, name) {
			properties[name] = jsonObject{"anyOf": encode([]jsonObject{property, {"type": encode("null")}})}
		}
	}
	schema.set(properties, "properties")
	schema.set(slices.Sorted(maps.Keys(properties)), "required")
	schema.set(false, "additionalProperties")
}

// withoutNulls returns message less its null members, or nil if message is not a JSON object.
func withoutNulls(message string) json.RawMessage {
	var object jsonObject
	if len(message) > maxReply || json.Unmarshal([]byte(message), &object) != nil || object == nil {
		return nil
	}
	return dropNulls(bytes.TrimSpace([]byte(message)), 8)
}

func dropNulls(value json.RawMessage, depth int) json.RawMessage {
	var object jsonObject
	var list []json.RawMessage
	switch {
	case depth == 0 || !bytes.Contains(value, []byte("null")):
		return value
	case value[0] == '{' && json.Unmarshal(value, &object) == nil:
		maps.DeleteFunc(object, func(_ string, member json.RawMessage) bool { return string(member) == "null" })
		for key, member := range object {
			object[key] = dropNulls(member, depth-1)
		}
		return encode(object)
	case value[0] == '[' && json.Unmarshal(value, &list) == nil:
		for i, item := range list {
			list[i] = dropNulls(item, depth-1)
		}
		return encode(list)
	}
	return value
}
