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
  clusters: &clusters
    east: {labels: {region: eu}}
    west: {labels: {region: us}}
  selectors: &selects-web [{group: apps, version: v1, kind: Deployment, name: web}]
  everywhere: &everywhere {clusterSelectorTerms: []}
  in-eu: &in-eu {clusterSelectorTerms: [{labelSelector: {matchLabels: {region: eu}}}]}
  scale: &scale-eu
    kind: ResourceOverride
    metadata: {name: scale, namespace: shop}
    spec:
      resourceSelectors: *selects-web
      policy:
        overrideRules:
          - clusterSelector: *in-eu
            jsonPatchOverrides: [{op: replace, path: /spec/replicas, value: 5}]

cases:
  - name: a rule patches the clusters that it selects
    render: {object: *web, clusters: *clusters, overrides: [*scale-eu]}
    expect:
      east: {set: {/spec/replicas: 5}, reasons: ["ResourceOverride shop/scale, rule 1"]}
      west: {}

  - name: a namespace's override runs before the object's own
    render:
      object: *web
      clusters: *clusters
      overrides:
        - *scale-eu
        - kind: ClusterResourceOverride
          metadata: {name: zero}
          spec:
            clusterResourceSelectors: [{group: "", version: v1, kind: Namespace, name: shop}]
            policy:
              overrideRules:
                - clusterSelector: *everywhere
                  jsonPatchOverrides: [{op: replace, path: /spec/replicas, value: 0}]
    expect:
      east: {set: {/spec/replicas: 5}}
      west: {set: {/spec/replicas: 0}}

  - name: variables are filled in, and Delete drops the object
    render:
      object: *web
      clusters: *clusters
      overrides:
        - kind: ResourceOverride
          metadata: {name: place, namespace: shop}
          spec:
            resourceSelectors: *selects-web
            policy:
              overrideRules:
                - clusterSelector: *everywhere
                  jsonPatchOverrides:
                    - op: add
                      path: /metadata/labels
                      value: {at: "${MEMBER-CLUSTER-NAME}.${MEMBER-CLUSTER-LABEL-KEY-region}"}
                - {clusterSelector: *in-eu, overrideType: Delete}
    expect:
      east: {dropped: true, reasons: ["ResourceOverride shop/place, rule 2 deletes it"]}
      west: {set: {/metadata/labels: {at: west.us}}}

  - name: a patch that does not fit fails only its own clusters
    render:
      object: *web
      clusters: *clusters
      overrides:
        - kind: ResourceOverride
          metadata: {name: typo, namespace: shop}
          spec:
            resourceSelectors: *selects-web
            policy:
              overrideRules:
                - clusterSelector: *in-eu
                  jsonPatchOverrides: [{op: remove, path: /spec/paused}]
    expect:
      east: {error: "ResourceOverride shop/typo, rule 1, operation 1 (remove /spec/paused): /spec/paused does not exist"}
      west: {}

  - name: later policies see the overridden object
    chain:
      - this
      - module: builtin:merge
        settings: {rules: [{path: /spec/replicas, value: 9, clusters: {matchLabels: {region: us}}}]}
    render: {object: *web, clusters: *clusters, overrides: [*scale-eu]}
    expect:
      east: {set: {/spec/replicas: 5}}
      west: {set: {/spec/replicas: 9}}
