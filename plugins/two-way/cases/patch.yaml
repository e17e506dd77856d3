fixtures:
  cluster: &cluster
    apiVersion: cluster.x-k8s.io/v1beta1
    kind: Cluster
    metadata: {name: edge, namespace: sites}
    spec: {paused: false, endpoint: {host: pending}, zones: [a, b]}
  paused: &paused {/spec/paused: {hub: "false", member: "true"}}

defaults:
  settings: {ignorePaths: [[spec, endpoint]]}

cases:
  - name: it creates without the ignored fields
    drift: {object: *cluster, live: null}
    expect: {differences: {/: {hub: (the whole object)}}, action: create, removed: [/spec/endpoint]}

  - name: added and ignored fields cause no write
    drift: {object: *cluster, liveEdits: {/spec/endpoint/host: edge.example.com, /spec/topology: {class: small}}}
    expect: {action: none}

  - name: the patch has only what differs
    drift: {object: *cluster, liveEdits: {/spec/paused: true}}
    expect: {differences: *paused, action: merge-patch, patch: {spec: {paused: false}}}

  - name: a list is one value
    drift: {object: *cluster, liveEdits: {/spec/zones/-: c}}
    expect:
      differences: {/spec/zones: {hub: '["a","b"]', member: '["a","b","c"]'}}
      action: merge-patch
      patch: {spec: {zones: [a, b]}}

  - name: once the server has taken the patch, the object is in sync
    drift: {object: *cluster, liveEdits: {/spec/zones/-: c}, lastWrite: {action: merge-patch, outcome: unchanged}}
    expect: {action: none}

  - name: it replaces fleet's apply
    chain: [builtin:fleet, this]
    drift: {object: *cluster, liveEdits: {/spec/paused: true, /spec/endpoint/host: edge.example.com}}
    expect: {differences: *paused, action: merge-patch, patch: {spec: {paused: false}}}

  - name: but not its hold
    chain: [builtin:fleet, this]
    drift: {object: *cluster, liveEdits: {/spec/paused: true}, strategy: {whenToApply: IfNotDrifted}}
    expect: {differences: *paused, action: hold, hold: FoundDrifts}

  - name: an object's name cannot be ignored
    settings: {ignorePaths: [[metadata, name]]}
    describe: {}
    expect: {error: ignorePaths cannot hold}
