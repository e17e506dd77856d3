#!/usr/bin/env bash
# Prints the folder that holds etcd, kube-apiserver and kubectl, having fetched them if need be.
#
# They come from KUBEBUILDER_ASSETS if that is set, else from conda-forge if there is micromamba, else from the
# Kubernetes project's envtest archive.
set -euo pipefail
cache=$(cd "$(dirname "$0")/.." && pwd)/.cache
conda_version=1.34.3
envtest_version=1.34.1

fail() {
  echo "error: $*" >&2
  exit 1
}

from_conda_forge() {
  folder=$cache/kubernetes-$conda_version/bin
  [[ ! -e $folder/../complete ]] || return 0
  rm -rf "${folder%/bin}"
  micromamba create --yes --quiet --prefix "${folder%/bin}" --override-channels --channel conda-forge \
    "kubernetes-server=$conda_version" "kubernetes-client=$conda_version" etcd kubernetes-helm >&2 &&
    touch "$folder/../complete"
}

from_envtest() {
  local platform sha512 archive
  folder=$cache/envtest-$envtest_version
  [[ ! -d $folder ]] || return 0
  # The checksums are those of envtest-releases.yaml in kubernetes-sigs/controller-tools.
  case $(uname -sm) in
  "Linux x86_64")
    platform=linux-amd64
    sha512=c5e7c237ae18a8c65d0df1214b864ecd19aa9ff4f1383dbd477c202546d778c0f74efe15750ec38f57d8de26ba17cd62f404446cdd3c975399a5d4589de35cdd
    ;;
  "Linux aarch64")
    platform=linux-arm64
    sha512=bf13d2456183e66d084e28e1c9eed6a408fb77a06d8d1fd0461a7d9bc0c90b63d29ea67870b28f80d1f992acb026007d6f43987753c859c81d6a78bc1ca2c903
    ;;
  "Darwin x86_64")
    platform=darwin-amd64
    sha512=d9e0464dc1708c36ab41147b5e364c8b8e201eafc14c299dcbe58ebeaa82c651b8e834647167a951ded8c6d08c616aadbae1673a54743f9c8fa15a278c78c0c0
    ;;
  "Darwin arm64")
    platform=darwin-arm64
    sha512=43d7c10b74100d20044df7c73be03e26f8243a9cb7c1d3035e581ee7bb0c7ffcaf759b9e182186b5bb2f47d1608835414ca443181a02d9ecb6c9cf04b43e3809
    ;;
  *) fail "there is no envtest archive for $(uname -sm); set KUBEBUILDER_ASSETS" ;;
  esac
  mkdir -p "$cache"
  download=$(mktemp -d "$cache/download.XXXXXX")
  trap 'rm -rf "$download"' EXIT
  archive=envtest-v$envtest_version-$platform.tar.gz
  echo "Downloading $archive" >&2
  curl --fail --silent --show-error --location --retry 3 --output "$download/$archive" \
    "https://github.com/kubernetes-sigs/controller-tools/releases/download/envtest-v$envtest_version/$archive"
  [[ $(sha512_of "$download/$archive") == "$sha512 "* ]] || fail "$archive does not have the pinned checksum"
  tar -xzf "$download/$archive" -C "$download"
  mv "$download/controller-tools/envtest" "$folder"
}

sha512_of() {
  if command -v sha512sum >/dev/null; then sha512sum "$1"; else shasum -a 512 "$1"; fi
}

if [[ -n ${KUBEBUILDER_ASSETS:-} ]]; then
  folder=$KUBEBUILDER_ASSETS
elif ! command -v micromamba >/dev/null; then
  from_envtest
elif ! from_conda_forge; then
  echo "note: conda-forge could not supply Kubernetes $conda_version, so the envtest archive is used" >&2
  from_envtest
fi

for program in etcd kube-apiserver kubectl; do
  [[ -x $folder/$program ]] || fail "$folder has no $program"
done
if [[ ! -x $folder/kube-controller-manager ]]; then
  echo "note: $folder has no kube-controller-manager. The tests that need garbage collection, namespace deletion" \
    "or ServiceAccount token Secrets will print SKIPPED. With micromamba installed, they run." >&2
fi
cd "$folder" && pwd
