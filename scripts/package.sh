#!/usr/bin/env bash
# Packs a built binary with its licence, manual, interface, chart and examples into dist/, and prints the archive's path.
#
# Usage: package.sh LEEWAY_BINARY
set -euo pipefail
binary=$(cd "$(dirname "${1:?usage: package.sh LEEWAY_BINARY}")" && pwd)/$(basename "$1")
cd "$(dirname "$0")/.."

name=$("$binary" --version | tr ' ' -)-$(rustc --print host-tuple)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p dist "$stage/$name"/{deploy,examples/demo,completions}
cp -R "$binary" LICENSE README.md CHANGELOG.md docs wit "$stage/$name"
cp -R deploy/chart "$stage/$name/deploy"
cp -R examples/demo/hub "$stage/$name/examples/demo"
cp -R examples/gitops "$stage/$name/examples"
for shell in bash fish zsh; do
  "$binary" completions "$shell" >"$stage/$name/completions/leeway.$shell"
done
tar -czf "dist/$name.tar.gz" -C "$stage" "$name"
echo "dist/$name.tar.gz"
