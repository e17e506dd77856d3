package leeway

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Object is a Kubernetes object. Its numbers are json.Number, so that none loses digits.
type Object map[string]any

// Get returns the value under these nested keys, or nil.
func (o Object) Get(keys ...string) any {
	var value any = map[string]any(o)
	for _, key := range keys {
		parent, _ := asMap(value)
		value = parent[key]
	}
	return value
}

// String returns the string under these nested keys, or "".
func (o Object) String(keys ...string) string {
	text, _ := o.Get(keys...).(string)
	return text
}

// Set puts a value under these nested keys, creating the maps on the way.
func (o Object) Set(value any, keys ...string) error {
	parent := map[string]any(o)
	for depth, key := range keys[:len(keys)-1] {
		if parent[key] == nil {
			parent[key] = map[string]any{}
		}
		child, ok := asMap(parent[key])
		if !ok {
			return fmt.Errorf("cannot set %s: %s is not a map", strings.Join(keys, "."), keys[depth])
		}
		parent = child
	}
	parent[keys[len(keys)-1]] = value
	return nil
}

// Clone returns a copy that shares no map or list with o.
func (o Object) Clone() Object {
	return clone(o).(map[string]any)
}

func asMap(value any) (map[string]any, bool) {
	if object, ok := value.(Object); ok {
		return object, true
	}
	entries, ok := value.(map[string]any)
	return entries, ok
}

func clone(value any) any {
	if entries, ok := asMap(value); ok {
		copied := make(map[string]any, len(entries))
		for key, child := range entries {
			copied[key] = clone(child)
		}
		return copied
	}
	if items, ok := value.([]any); ok {
		copied := make([]any, len(items))
		for index, item := range items {
			copied[index] = clone(item)
		}
		return copied
	}
	return value
}

// unchanged compares a value with one that was decoded from JSON, for far less fuel than reflect.DeepEqual.
func unchanged(value, original any) bool {
	switch original := original.(type) {
	case map[string]any:
		entries, _ := asMap(value)
		return entries != nil && maps.EqualFunc(entries, original, unchanged)
	case []any:
		items, _ := value.([]any)
		return items != nil && slices.EqualFunc(items, original, unchanged)
	case nil, bool, string, json.Number:
		return value == original
	}
	return false
}
