# Measure Leeway beside its peers: demo, render, diff, limits, drift, languages, placing, delivery, scale, published, pushing, properties or counting; by default, all
bench *benchmarks: wasm-target
    #!/usr/bin/env bash
    set -euo pipefail
    cargo build --locked --release --package leeway --package leeway-bench
    target=$(cd "{{ target }}" && pwd)
    go build -C tests/bench/native -o "$target/bench/native"
    # The four toolchains take minutes, so their components are kept. JavaScript's is built last.
    if [[ ($# == 0 || " $* " == *" languages "*) && ! -e $target/bench/guests/javascript.wasm ]]; then
        scripts/check-templates.sh "$target/release/leeway" "$target/bench/guests" >&2
    fi
    {{ with_kubernetes }}
    "$target/release/leeway-bench" --native "$target/bench/native" --guests "$target/bench/guests" \
        --fleet "$target/policies/wasm32-wasip2/policy/fleet.wasm" \
        --cel "$target/policies/wasm32-wasip2/policy/cel.wasm" "$@"
