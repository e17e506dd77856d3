fixtures:
  web: &web
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, namespace: shop}
    spec:
      replicas: 3
      template:
        spec:
          containers:
            - {name: app, image: "nginx:1.27"}
  in-eu: &in-eu
    east: {labels: {region: eu}}

defaults:
  settings: {rules: [{from: docker.io, to: "${labels.region}.example.com/hub"}]}

cases:
  - name: each cluster gets its own registry, and one with no region fails alone
    render:
      object: *web
      clusters: {east: {labels: {region: eu}}, west: {labels: {region: us}}, lab: {}}
    expect:
      east: {set: {/spec/template/spec/containers/0/image: "eu.example.com/hub/library/nginx:1.27"}, reasons: [rule 1]}
      west: {set: {/spec/template/spec/containers/0/image: "us.example.com/hub/library/nginx:1.27"}}
      lab: {error: cluster lab has no label "region"}

  - name: a CronJob's init container moves with its digest, and other registries stay
    render:
      clusters: *in-eu
      object:
        apiVersion: batch/v1
        kind: CronJob
        metadata: {name: report, namespace: shop}
        spec:
          jobTemplate:
            spec:
              template:
                spec:
                  initContainers: [{name: fetch, image: "acme/fetch:2@sha256:0123"}]
                  containers: [{name: report, image: "quay.io/acme/report:1"}]
    expect:
      east:
        set: {/spec/jobTemplate/spec/template/spec/initContainers/0/image: "eu.example.com/hub/acme/fetch:2@sha256:0123"}

  - name: an object with no image needs no region
    render:
      object: {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
    expect:
      member: {}

  - name: running it twice moves an image once
    settings: &to-mirror {rules: [{to: mirror.example.com}]}
    chain: [builtin:fleet, {module: builtin:images, settings: *to-mirror}, this]
    render: {object: *web}
    expect:
      member: {set: {/spec/template/spec/containers/0/image: "mirror.example.com/library/nginx:1.27"}}

  - name: it moves the image that an override set
    chain: [builtin:fleet, this]
    render:
      object: *web
      clusters: *in-eu
      overrides:
        - kind: ResourceOverride
          metadata: {name: canary, namespace: shop}
          spec:
            resourceSelectors: [{group: apps, version: v1, kind: Deployment, name: web}]
            policy:
              overrideRules:
                - clusterSelector: {clusterSelectorTerms: []}
                  jsonPatchOverrides: [{op: replace, path: /spec/template/spec/containers/0/image, value: "nginx:1.28"}]
    expect:
      east: {set: {/spec/template/spec/containers/0/image: "eu.example.com/hub/library/nginx:1.28"}}
