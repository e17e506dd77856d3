apiVersion: v2
name: leeway
description: Delivers Kubernetes objects to many clusters, under sandboxed Wasm policies
version: 0.1.0
appVersion: 0.1.0
# Discovery in one request, in the form that the hub reads, came with 1.30.
kubeVersion: ">=1.30.0-0"
