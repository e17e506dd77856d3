// Labels each object with its cluster's region, and keeps one annotated only-in out of other regions.
package main

import (
	"slices"

	"policy/leeway"
)

type settings struct {
	Skip []string `json:"skip"` // Kinds to leave alone.
}

func render(s settings, r leeway.RenderRequest) (leeway.Answer[leeway.Rendering], error) {
	if slices.Contains(s.Skip, r.Object.String("kind")) {
		return leeway.Say(leeway.Deliver), nil
	}
	region, err := r.Cluster.Label("region")
	if err != nil {
		return leeway.Answer[leeway.Rendering]{}, err
	}
	if onlyIn := r.Object.String("metadata", "annotations", "only-in"); onlyIn != "" && onlyIn != region {
		return leeway.Say(leeway.Drop, "it is only for "+onlyIn), nil
	}
	return leeway.Say(leeway.Deliver), r.Object.Set(region, "metadata", "labels", "region")
}

func init() { leeway.Export(leeway.Policy[settings]{Name: "my-policy", Render: render}) }

func main() { leeway.Main() }
