apiVersion: leeway.dev/v1alpha1
kind: WasmPolicy
metadata:
  name: scale-up
spec:
  module: file:scale-up.wasm
  settings: {most: 10}
  match:
    resources: [{group: apps, kind: Deployment}]
