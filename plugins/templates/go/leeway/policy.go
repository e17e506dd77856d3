// Package leeway makes a Leeway policy of plain Go functions. The contract behind it is wit/policy.wit.
package leeway

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"
	"runtime"
	"strings"
)

// Policy holds a policy's hooks, each of which may be nil. S is its settings, in which an unknown key is refused.
// An error or a panic leaves the member as it is.
type Policy[S any] struct {
	Name string
	// Check refuses settings that parse but make no sense.
	Check func(S) error
	// Related names the kinds on the member that Tolerate reads.
	Related  func(S) []RelatedKind
	Render   func(S, RenderRequest) (Answer[Rendering], error)
	Tolerate func(S, TolerateRequest) (Answer[Tolerance], error)
	Drift    func(S, DriftRequest) (Answer[*Decision], error)
	Takeover func(S, TakeoverRequest) (Answer[Adoption], error)
	Remove   func(S, RemoveRequest) (Answer[Removal], error)
	Health   func(S, HealthRequest) (Answer[Assessment], error)
}

// A hook turns a request into an answer in the canonical ABI's layout.
type hook func(request []byte) (words, error)

var hooks = map[string]hook{}

// Export makes p the component's policy. Call it from init, since a component's main never runs.
func Export[S any](p Policy[S]) {
	add(p.describe, "describe", lowerDescription)
	if p.Render != nil {
		add(p.renderBatch, "render", lowerList)
	}
	add(p.Tolerate, "tolerate", lowerTolerance)
	add(p.Drift, "drift", lowerDecision)
	add(p.Takeover, "takeover", lowerEnum(Adopt, Leave, Refuse))
	add(p.Remove, "remove", lowerEnum(Delete, Release, Hold))
	add(p.Health, "health", lowerAssessment)
}

// Main tells `leeway policy build` which hooks the policy has.
func Main() {
	fmt.Print("hooks:")
	for name := range hooks {
		fmt.Print(" ", name)
	}
	fmt.Println()
}

func add[S, R, A any](run func(S, R) (A, error), name string, lower func(A) words) {
	if run == nil {
		return
	}
	hooks[name] = func(text []byte) (_ words, err error) {
		defer catch(&err)
		var given struct{ Settings json.RawMessage }
		if err := json.Unmarshal(text, &given); err != nil {
			return nil, err
		}
		var settings S
		strict := decoder(given.Settings)
		strict.DisallowUnknownFields()
		if err := strict.Decode(&settings); err != nil {
			return nil, err
		}
		var request R
		if err := decoder(text).Decode(&request); err != nil {
			return nil, err
		}
		answer, err := run(settings, request)
		if err != nil {
			return nil, err
		}
		return lower(answer), nil
	}
}

func decoder(text []byte) *json.Decoder {
	d := json.NewDecoder(bytes.NewReader(text))
	d.UseNumber()
	return d
}

// catch turns a panic into an error that says where it happened.
func catch(err *error) {
	cause := recover()
	if cause == nil {
		return
	}
	for depth := 1; ; depth++ {
		pc, file, line, ok := runtime.Caller(depth)
		if !ok || !strings.Contains(runtime.FuncForPC(pc).Name(), "runtime") {
			*err = fmt.Errorf("panic: %v (%s:%d)", cause, path.Base(file), line)
			return
		}
	}
}

type description struct {
	name    string
	related []RelatedKind
}

func (p Policy[S]) describe(settings S, _ struct{}) (description, error) {
	described := description{name: p.Name}
	if p.Check != nil {
		if err := p.Check(settings); err != nil {
			return described, err
		}
	}
	if p.Related != nil {
		described.related = p.Related(settings)
	}
	return described, nil
}

type batch struct {
	RenderRequest
	Groups []struct {
		Object   Object
		Clusters []Cluster
	}
}

func (p Policy[S]) renderBatch(settings S, b batch) ([]words, error) {
	var answers []words
	for _, group := range b.Groups {
		for _, cluster := range group.Clusters {
			request := b.RenderRequest
			request.Object, request.Cluster = group.Object.Clone(), cluster
			answer, err := p.renderOne(settings, request, group.Object)
			if err != nil {
				answer = lowerRenderFailure(err)
			}
			answers = append(answers, answer)
		}
	}
	return answers, nil
}

func (p Policy[S]) renderOne(settings S, request RenderRequest, original Object) (_ words, err error) {
	defer catch(&err)
	answer, err := p.Render(settings, request)
	if err != nil {
		return nil, err
	}
	return lowerRendering(answer, request.Object, original), nil
}
