package leeway

import (
	"runtime/debug"
	"slices"
	"unsafe"
)

var (
	started bool
	// The WASI adapter asks for its stack and its state, a page each, before Go has a heap.
	early     [(2 << 16) / 8]uint64
	earlyUsed uint32
	// The only thing that the host allocates.
	request []byte
)

func init() {
	// A collection reads the clock, and a component may not call out while the host is copying in.
	debug.SetGCPercent(-1)
	started = true
}

//go:wasmimport wasi_snapshot_preview1 adapter_monotonic_clock_set_paused
func pauseClock(paused bool)

//go:wasmexport cabi_realloc
func allocate(_, _, _, size uint32) uint32 {
	if !started {
		return allocateEarly(size)
	}
	pauseClock(true)
	request = make([]byte, size)
	start := address(request)
	pauseClock(false)
	return start
}

func allocateEarly(size uint32) uint32 {
	block := early[earlyUsed : earlyUsed+(size+7)/8]
	earlyUsed += uint32(len(block))
	return uint32(uintptr(unsafe.Pointer(&block[0])))
}

// call runs a hook, and returns the address of its result. The padding aligns what follows the result's case.
func call(name string, padding ...uint32) uint32 {
	// Collecting costs fuel, so it starts only when memory would otherwise run short.
	debug.SetMemoryLimit(128 << 20)
	answer, err := hooks[name](request)
	if err != nil {
		answer = lowerString(err.Error())
	}
	return address(slices.Concat(words{flag(err != nil)}, padding, answer))
}

//go:wasmexport leeway:policy/describe@0.1.0#describe
func describe(_, _ uint32) uint32 { return call("describe") }

//go:wasmexport leeway:policy/render@0.1.0#render
func render(_, _ uint32) uint32 { return call("render") }

//go:wasmexport leeway:policy/tolerate@0.1.0#tolerate
func tolerate(_, _ uint32) uint32 { return call("tolerate", 0) }

//go:wasmexport leeway:policy/drift@0.1.0#drift
func drift(_, _ uint32) uint32 { return call("drift") }

//go:wasmexport leeway:policy/takeover@0.1.0#takeover
func takeover(_, _ uint32) uint32 { return call("takeover") }

//go:wasmexport leeway:policy/remove@0.1.0#remove
func remove(_, _ uint32) uint32 { return call("remove") }

//go:wasmexport leeway:policy/health@0.1.0#health
func health(_, _ uint32) uint32 { return call("health", 0) }
