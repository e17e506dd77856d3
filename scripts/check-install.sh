#!/usr/bin/env bash
# Installs leeway outside the checkout, from a package and from the git URL of HEAD, and runs the demo with each.
# Both builds are unoptimised.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir "$work/package"
tar -xzf "$(scripts/just package dev | tail -n 1)" -C "$work/package" --strip-components 1
(cd "$work/package" && ./leeway render -f examples/demo/hub --cluster east | grep 'replicas: 3')
LEEWAY_BIN=$work/package/leeway scripts/just demo

cargo install --git "file://$PWD" --rev "$(git rev-parse HEAD)" leeway --locked --debug --root "$work/git" \
  --target-dir "${CARGO_TARGET_DIR:-target}"
LEEWAY_BIN=$work/git/bin/leeway scripts/just demo
