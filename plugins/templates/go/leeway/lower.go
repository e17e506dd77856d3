package leeway

import (
	"encoding/json"
	"fmt"
	"slices"
	"unsafe"
)

// words is a value as the component model's canonical ABI lays it out in memory. A record is its fields in order. A
// list is an address and a length. A variant or an option is its case's number, then room for its largest case.
type words []uint32

// lent keeps what the host will read away from the garbage collector. An instance serves one call, so none is freed.
var lent []unsafe.Pointer

func address[T any](items []T) uint32 {
	start := unsafe.Pointer(unsafe.SliceData(items))
	lent = append(lent, start)
	return uint32(uintptr(start))
}

func lowerBytes(data []byte) words { return words{address(data), uint32(len(data))} }

func lowerString(text string) words { return lowerBytes([]byte(text)) }

func lowerList(items []words) words {
	return words{address(slices.Concat(items...)), uint32(len(items))}
}

func lowerEach[T any](items []T, lower func(T) words) words {
	lowered := make([]words, len(items))
	for index, item := range items {
		lowered[index] = lower(item)
	}
	return lowerList(lowered)
}

func lowerJSON(value any) words {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return lowerBytes(text)
}

func variant(number uint32, room int, payload ...words) words {
	lowered := make(words, 1+room)
	lowered[0] = number
	copy(lowered[1:], slices.Concat(payload...))
	return lowered
}

func flag(set bool) uint32 {
	if set {
		return 1
	}
	return 0
}

func optionalJSON(value any, present bool) words {
	if !present {
		return variant(0, 2)
	}
	return variant(1, 2, lowerJSON(value))
}

func optionalString(text string) words { return variant(flag(text != ""), 2, lowerString(text)) }

func withNote[V any](answer Answer[V], fields ...words) words {
	reasons := lowerEach(answer.Reasons, lowerString)
	return slices.Concat(append(fields, reasons, optionalJSON(answer.Details, answer.Details != nil))...)
}

func lowerDescription(d description) words {
	return slices.Concat(lowerString(d.name), lowerEach(d.related, func(kind RelatedKind) words {
		return slices.Concat(lowerString(kind.APIVersion), lowerString(kind.Kind))
	}))
}

// The cases of render's verdict.
const (
	renderKeep = iota
	renderReplace
	renderDrop
	renderFail
)

func lowerRendering(answer Answer[Rendering], object, original Object) words {
	switch {
	case answer.Verdict == Drop:
		return withNote(answer, variant(renderDrop, 2))
	case unchanged(object, map[string]any(original)):
		return withNote(answer, variant(renderKeep, 2))
	}
	return withNote(answer, variant(renderReplace, 2, lowerJSON(object)))
}

func lowerRenderFailure(err error) words {
	return withNote(Answer[Rendering]{}, variant(renderFail, 2, lowerString(err.Error())))
}

func lowerTolerance(answer Answer[Tolerance]) words {
	t := answer.Verdict
	desired := optionalJSON(t.Desired, t.Desired != nil)
	return withNote(answer, desired, lowerEach(t.Paths, lowerString), optionalTime(t.AskAgainAt))
}

// optionalTime lowers an option<u64> that follows an odd number of words. It and its value both start at a multiple of
// eight bytes, hence the two zeros.
func optionalTime(seconds uint64) words {
	return words{0, flag(seconds != 0), 0, uint32(seconds), uint32(seconds >> 32)}
}

func lowerDecision(answer Answer[*Decision]) words {
	const room = 8
	if answer.Verdict == nil {
		return withNote(answer, variant(0, room))
	}
	differences := lowerEach(answer.Verdict.Differences, func(d Difference) words {
		return slices.Concat(lowerString(d.Path), optionalString(d.ValueInHub), optionalString(d.ValueInMember))
	})
	return withNote(answer, variant(1, room, differences, lowerAction(answer.Verdict.Action)))
}

func lowerAction(a Action) words {
	const room = 5
	switch {
	case flag(a.Hold != "")+flag(a.Create != nil)+flag(a.Apply != nil)+flag(a.MergePatch != nil) > 1:
		panic("an Action may have only one field set")
	case a.Hold != "":
		return variant(1, room, lowerString(a.Hold))
	case a.Create != nil:
		return variant(2, room, lowerJSON(a.Create))
	case a.Apply != nil:
		return variant(3, room, lowerJSON(a.Apply.Body), lowerString(a.Apply.FieldManager), words{flag(a.Apply.Force)})
	case a.MergePatch != nil:
		return variant(4, room, lowerJSON(a.MergePatch))
	}
	return variant(0, room)
}

func lowerAssessment(answer Answer[Assessment]) words {
	a := answer.Verdict
	return withNote(answer, optionalEnum(a.Readiness, Ready, Progressing, Failed, Untrackable), optionalTime(a.AskAgainAt))
}

// lowerEnum lowers an answer whose verdict is an option of an enum with these cases.
func lowerEnum[V ~string](cases ...V) func(Answer[V]) words {
	return func(answer Answer[V]) words { return withNote(answer, optionalEnum(answer.Verdict, cases...)) }
}

// optionalEnum takes a byte for the option, and one for the enum's case.
func optionalEnum[V ~string](verdict V, cases ...V) words {
	if verdict == "" {
		return words{0}
	}
	number := slices.Index(cases, verdict)
	if number < 0 {
		panic(fmt.Sprintf("%q is not a verdict of this hook", verdict))
	}
	return words{1 | uint32(number)<<8}
}
