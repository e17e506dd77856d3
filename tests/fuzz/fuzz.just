# Fuzz the parsers that have seeds in tests/fuzz/seeds, or those named, for so many seconds each
fuzz seconds="600" *parsers:
    #!/usr/bin/env bash
    set -euo pipefail
    shift
    # With a target named, build scripts are spared the instrumentation.
    host=$(rustc --print host-tuple) folder="{{ target }}/fuzz"
    coverage=(level=4 inline-8bit-counters pc-table trace-compares)
    RUSTFLAGS="-Cdebug-assertions -Cpasses=sancov-module ${coverage[*]/#/-Cllvm-args=-sanitizer-coverage-}" \
        cargo build --locked --release --package leeway-fuzz --features libfuzzer --target "$host" --target-dir "$folder"
    for parser in ${*:-$(ls tests/fuzz/seeds)}; do
        mkdir -p "$folder/$parser"
        PARSER=$parser "$folder/$host/release/leeway-fuzz" "$folder/$parser" "tests/fuzz/seeds/$parser" \
            -max_total_time={{ seconds }} -max_len=1024 -timeout=10 -artifact_prefix="$folder/$parser-"
    done
