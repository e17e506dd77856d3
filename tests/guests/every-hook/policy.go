// Gives every kind of answer, as its settings say.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"

	"policy/leeway"
)

type settings struct{ Say string }

func check(s settings) error {
	if s.Say == "nonsense" {
		return errors.New("say makes no sense")
	}
	return nil
}

func related(settings) []leeway.RelatedKind {
	return []leeway.RelatedKind{{APIVersion: "v1", Kind: "Service"}}
}

func render(s settings, r leeway.RenderRequest) (leeway.Answer[leeway.Rendering], error) {
	fmt.Println("rendering for", r.Cluster.Name)
	// The answers for earlier clusters must outlive this.
	runtime.GC()
	data := r.Object["data"].(map[string]any)
	switch s.Say {
	case "crash":
		data["first"] = r.Overrides[0]["name"]
	case "read":
		data["loot"], _ = os.ReadFile("cases/file.yaml")
	}
	data["placement"] = r.Placement.Name
	edits := []leeway.Object{{"path": "/data/placement", "by": "the details"}}
	return leeway.Answer[leeway.Rendering]{Details: leeway.Object{"edits": edits}}, nil
}

func tolerate(s settings, r leeway.TolerateRequest) (leeway.Answer[leeway.Tolerance], error) {
	if s.Say != "desired" {
		return leeway.Say(leeway.Tolerance{}), nil
	}
	r.Desired["immutable"] = true
	paths := []string{"/data/colour", "/data/size"}
	tolerance := leeway.Tolerance{Paths: paths, Desired: r.Desired, AskAgainAt: r.Now + 1<<32}
	return leeway.Say(tolerance, r.Related[0].String("kind"), "é"), nil
}

func drift(s settings, r leeway.DriftRequest) (pass leeway.Answer[*leeway.Decision], _ error) {
	if s.Say == "fail" {
		return pass, errors.New("it cannot decide")
	}
	r.Manifest["immutable"] = true
	action, ok := map[string]leeway.Action{
		"none":        {},
		"hold":        {Hold: "Held"},
		"create":      {Create: r.Manifest},
		"apply":       {Apply: &leeway.Application{Body: r.Manifest, FieldManager: r.Strategy.Type, Force: true}},
		"merge-patch": {MergePatch: leeway.Object{"immutable": true}},
	}[s.Say]
	if !ok {
		return pass, nil
	}
	differences := []leeway.Difference{{Path: "/a", ValueInHub: "hub"}, {Path: "/b", ValueInMember: "member"}}
	return leeway.Say(&leeway.Decision{Differences: differences, Action: action}, "decided"), nil
}

func takeover(s settings, r leeway.TakeoverRequest) (leeway.Answer[leeway.Adoption], error) {
	return leeway.Say(leeway.Adoption(s.Say), "it was "+string(r.Previous)), nil
}

func remove(s settings, r leeway.RemoveRequest) (leeway.Answer[leeway.Removal], error) {
	return leeway.Say(leeway.Removal(s.Say), "it was "+r.Reason), nil
}

func health(s settings, r leeway.HealthRequest) (leeway.Answer[leeway.Assessment], error) {
	assessment := leeway.Assessment{Readiness: leeway.Readiness(s.Say)}
	if r.Completed {
		assessment.AskAgainAt = r.Now + 1<<32
	}
	return leeway.Say(assessment, r.Live.String("kind")+" was "+string(r.Previous)), nil
}

func init() {
	leeway.Export(leeway.Policy[settings]{
		Name: "every-hook", Check: check, Related: related,
		Render: render, Tolerate: tolerate, Drift: drift, Takeover: takeover, Remove: remove, Health: health,
	})
}

func main() { leeway.Main() }
