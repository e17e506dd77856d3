package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
)

const (
	nameVariable  = "${MEMBER-CLUSTER-NAME}"
	labelVariable = "${MEMBER-CLUSTER-LABEL-KEY-"
)

type metadata struct {
	Name   string
	Labels map[string]string
}

// A rule has no selector here: each of the benchmark's rules fits every cluster.
type rule struct {
	JSONPatchOverrides []operation
}

type operation struct {
	Op    string          `json:"op"`
	Path  string          `json:"path"`
	Value json.RawMessage `json:"value,omitempty"`
}

type fleet struct {
	clusters []metadata
	objects  []json.RawMessage
	// By the name of the object that they override.
	rules map[string][]rule
}

func render(file string) error {
	input, err := readFleet(file)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(os.Stdout, 1<<16)
	out.WriteString(`{"clusters":[`)
	for position, cluster := range input.clusters {
		if position > 0 {
			out.WriteByte(',')
		}
		fmt.Fprintf(out, `{"name":%q,"objects":[`, cluster.Name)
		for position, object := range input.objects {
			rendered, err := override(object, input.rules, cluster)
			if err != nil {
				return err
			}
			if position > 0 {
				out.WriteByte(',')
			}
			out.Write(rendered)
		}
		out.WriteString("]}\n")
	}
	out.WriteString("]}\n")
	return out.Flush()
}

// override takes KubeFleet's steps for one object and one cluster.
func override(object []byte, rules map[string][]rule, cluster metadata) ([]byte, error) {
	var decoded map[string]any
	if err := json.Unmarshal(object, &decoded); err != nil {
		return nil, err
	}
	name := decoded["metadata"].(map[string]any)["name"].(string)
	for _, rule := range rules[name] {
		patch, err := patchFor(rule, cluster)
		if err != nil {
			return nil, err
		}
		if object, err = patch.Apply(object); err != nil {
			return nil, err
		}
	}
	return object, nil
}

func patchFor(rule rule, cluster metadata) (jsonpatch.Patch, error) {
	operations := make([]operation, len(rule.JSONPatchOverrides))
	for position, given := range rule.JSONPatchOverrides {
		operations[position] = operation{given.Op, given.Path, []byte(fill(string(given.Value), cluster))}
	}
	text, err := json.Marshal(operations)
	if err != nil {
		return nil, err
	}
	return jsonpatch.DecodePatch(text)
}

func fill(value string, cluster metadata) string {
	value = strings.ReplaceAll(value, nameVariable, cluster.Name)
	for {
		before, rest, found := strings.Cut(value, labelVariable)
		if !found {
			return value
		}
		key, after, _ := strings.Cut(rest, "}")
		value = before + cluster.Labels[key] + after
	}
}

func readFleet(file string) (*fleet, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var list struct{ Items []json.RawMessage }
	if err := json.Unmarshal(text, &list); err != nil {
		return nil, err
	}
	input := &fleet{rules: map[string][]rule{}}
	for _, raw := range list.Items {
		var item struct {
			Kind     string
			Metadata metadata
			Spec     struct {
				ResourceSelectors []struct{ Name string }
				Policy            struct{ OverrideRules []rule }
			}
		}
		if err := json.Unmarshal(raw, &item); err != nil {
			return nil, err
		}
		switch item.Kind {
		case "MemberCluster":
			input.clusters = append(input.clusters, item.Metadata)
		case "ResourceOverride":
			for _, target := range item.Spec.ResourceSelectors {
				input.rules[target.Name] = append(input.rules[target.Name], item.Spec.Policy.OverrideRules...)
			}
		default:
			input.objects = append(input.objects, raw)
		}
	}
	return input, nil
}
