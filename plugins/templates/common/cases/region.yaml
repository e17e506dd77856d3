# `leeway policy test` runs these. Leave out an `expect`, and `leeway policy test --update` writes it.
fixtures:
  config: &config
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web, namespace: shop, labels: {app: web}}
    data: {greeting: héllo}
  clusters: &two-regions
    east: {labels: {region: eu}}
    west: {labels: {region: us}}

cases:
  - name: labels an object with its cluster's region
    render:
      object: *config
      clusters: *two-regions
    expect:
      east: {set: {/metadata/labels/region: eu}}
      west: {set: {/metadata/labels/region: us}}

  - name: keeps a pinned object out of other regions
    render:
      object:
        apiVersion: example.com/v1
        kind: Ledger
        metadata: {name: customers, annotations: {only-in: eu}}
        spec: {lastEntry: 9007199254740993, owner: null, shards: []}
      clusters: *two-regions
    expect:
      east: {set: {/metadata/labels: {region: eu}}}
      west: {dropped: true, reasons: [it is only for eu]}

  - name: fails only the cluster that has no region
    render:
      object: *config
      clusters:
        east: {labels: {region: eu}}
        lab: {}
    expect:
      east: {set: {/metadata/labels/region: eu}}
      lab: {error: cluster lab has no label "region"}

  - name: leaves the skipped kinds alone
    settings: {skip: [ConfigMap]}
    render:
      object: *config
    expect:
      member: {}

  - name: runs after the overrides
    chain: [builtin:fleet, this]
    render:
      object: *config
      clusters: *two-regions
      overrides:
        - kind: ResourceOverride
          metadata: {name: pin, namespace: shop}
          spec:
            resourceSelectors: [{group: "", version: v1, kind: ConfigMap, name: web}]
            policy:
              overrideRules:
                - clusterSelector: {clusterSelectorTerms: []}
                  jsonPatchOverrides: [{op: add, path: /metadata/annotations, value: {only-in: us}}]
    expect:
      east: {dropped: true}
      west: {set: {/metadata/annotations: {only-in: us}, /metadata/labels/region: us}}

  - name: refuses a misspelt setting
    settings: {skipp: [ConfigMap]}
    describe: {}
    expect:
      error: skipp
