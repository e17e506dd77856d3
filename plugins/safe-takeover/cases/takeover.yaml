fixtures:
  config: &config
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web, namespace: shop}
    data: {colour: blue}
  claim: &claim
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: orders, namespace: shop}
    spec: {storageClassName: fast}
  helm: &by-helm {/metadata/annotations/meta.helm.sh~1release-name: shop}

defaults:
  chain: [builtin:fleet, this]

cases:
  - name: alone, it refuses what Helm manages
    chain: [this]
    takeover: {object: *config, liveEdits: *by-helm}
    expect:
      verdict: refuse
      reasons: ["Helm manages it, by the annotation meta.helm.sh/release-name; add Helm to adoptFrom to take it over"]

  - name: alone, it adopts nothing
    chain: [this]
    takeover: {object: *config}
    expect: {verdict: leave}

  - name: what nobody manages is adopted
    takeover: {object: *config, liveEdits: {/data/colour: red}}
    expect: {verdict: adopt}

  - name: adoptFrom lets a tool's objects go
    settings: {adoptFrom: [Helm]}
    takeover: {object: *config, liveEdits: *by-helm}
    expect: {verdict: adopt}

  - name: but not another tool's
    settings: {adoptFrom: [Helm]}
    takeover: {object: *config, liveEdits: {/metadata/labels/kustomize.toolkit.fluxcd.io~1name: shop}}
    expect: {verdict: refuse}

  - name: under Never there is nothing to refuse
    takeover: {object: *config, liveEdits: *by-helm, strategy: {whenToTakeOver: Never}}
    expect: {verdict: leave}

  - name: a system namespace is refused
    takeover:
      object: {apiVersion: v1, kind: Namespace, metadata: {name: kube-public}}
    expect: {verdict: refuse, reasons: [kube-public is one of the systemNamespaces]}

  - name: a claim that is the same is adopted
    takeover: {object: *claim}
    expect: {verdict: adopt}

  - name: one that differs is refused
    takeover: {object: *claim, liveEdits: {/spec/storageClassName: slow}}
    expect: {verdict: refuse}

  - name: what was adopted is released
    remove: {live: *config, created: false}
    expect: {verdict: release, reasons: [Leeway did not create it]}

  - name: what Leeway created is deleted
    remove: {live: *config}
    expect: {verdict: delete}
