package main

import (
	"encoding/json"
	"os"

	"github.com/wI2L/jsondiff"
)

type object = map[string]any

func drift(file string, times int) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var sides struct{ Hub, Member object }
	if err := json.Unmarshal(text, &sides); err != nil {
		return err
	}
	var patch jsondiff.Patch
	for range times {
		if patch, err = compare(sides.Hub, sides.Member); err != nil {
			return err
		}
	}
	paths := []string{}
	for _, operation := range patch {
		paths = append(paths, operation.Path)
	}
	return json.NewEncoder(os.Stdout).Encode(paths)
}

func compare(hub, member object) (jsondiff.Patch, error) {
	hubText, err := json.Marshal(comparedPart(hub))
	if err != nil {
		return nil, err
	}
	memberText, err := json.Marshal(comparedPart(member))
	if err != nil {
		return nil, err
	}
	return jsondiff.CompareJSON(hubText, memberText)
}

// comparedPart copies an object, and drops from the copy what a server keeps for itself.
func comparedPart(original object) object {
	copied := deepCopy(original).(object)
	metadata := copied["metadata"].(object)
	copied["metadata"] = object{"labels": metadata["labels"], "annotations": metadata["annotations"]}
	delete(copied, "status")
	return copied
}

func deepCopy(value any) any {
	switch value := value.(type) {
	case object:
		copied := make(object, len(value))
		for key, child := range value {
			copied[key] = deepCopy(child)
		}
		return copied
	case []any:
		copied := make([]any, len(value))
		for index, child := range value {
			copied[index] = deepCopy(child)
		}
		return copied
	}
	return value
}
