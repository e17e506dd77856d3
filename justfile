# Run these through scripts/just, which installs just itself.

set positional-arguments := true
set shell := ["bash", "-euo", "pipefail", "-c"]

import? "tests/bench/bench.just"
import? "tests/fuzz/fuzz.just"

target := env("CARGO_TARGET_DIR", "target")

# Put before a command that starts clusters.
with_kubernetes := "KUBEBUILDER_ASSETS=$(scripts/kubernetes.sh); export KUBEBUILDER_ASSETS;"

[private]
default:
    @just --list

# Deliver an application to two real clusters on this machine
demo: build
    @{{ with_kubernetes }} {{ target }}/debug/examples/demo

# Run the unit, CLI and end-to-end tests; the arguments go to `cargo test`
test *arguments: build
    {{ with_kubernetes }} cargo test --locked --workspace "$@"

# Run the planner and the applier's decisions against a model of a fleet with faults, from so many seeds
simulate seeds="100000" *arguments:
    cargo run --locked --release --package leeway-simulation -- "$@"

# Check formatting, and run clippy and shellcheck
lint: wasm-target
    rustup component add rustfmt clippy
    cargo fmt --all --check
    cargo clippy --locked --workspace --all-targets --test interop --features leeway-fuzz/libfuzzer -- -D warnings
    shellcheck scripts/* .ci/run examples/gitops/build.sh

# Check the dependencies' licences and sources, and the bans in deny.toml; needs cargo-deny
deny:
    cargo deny --locked --workspace check licenses bans sources

# Build an archive in dist/ with the binary, the chart and the manual
package profile="release": wasm-target
    cargo build --locked --package leeway --profile {{ profile }}
    @scripts/package.sh {{ target }}/{{ if profile == "dev" { "debug" } else { profile } }}/leeway

# Test against stock KubeFleet: KUBEFLEET_BIN names a folder with hubagent, memberagent and crds/
interop *filter: stock-binaries build
    {{ with_kubernetes }} LEEWAY_NO_SKIP=1 cargo test --locked --workspace --test interop -- "$@"

# Write the chart's CRDs afresh from the Rust types
crds: build
    {{ target }}/debug/leeway crds --only hub > deploy/chart/files/crds.yaml

# Write the Rust and Go SDKs' bindings afresh from the WIT, or with --check see that they are current; needs gofmt
bindings *arguments:
    cargo build --locked --workspace --bin leeway-bindgen
    {{ target }}/debug/leeway-bindgen "$@"

# With the examples, Cargo picks the same features as for the tests, and so compiles each dependency once.
[private]
build: wasm-target
    cargo build --locked --workspace --bins --examples

[private]
wasm-target:
    @[[ -d $(rustc --print target-libdir --target wasm32-wasip2) ]] || rustup target add wasm32-wasip2

[private]
stock-binaries:
    @for part in hubagent memberagent crds; do [[ -n ${KUBEFLEET_BIN:-} && -e $KUBEFLEET_BIN/$part ]] || { \
        echo "error: no $part: set KUBEFLEET_BIN to a folder with KubeFleet's hubagent, memberagent and crds/" >&2; exit 1; }; done
