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
  image: &old-image {/spec/template/spec/containers/0/image: {hub: "nginx:1.27", member: "nginx:1.26"}}

defaults:
  settings: {ignoreFields: [{condition: OnSpokePresent, jsonPaths: [.spec.replicas]}]}

cases:
  - name: an ignored field is sent when the object is created
    drift: {object: *web, live: null}
    expect: {differences: {/: {hub: (the whole object)}}, action: apply, fieldManager: work-agent}

  - name: a change to it causes no write
    drift: {object: *web, liveEdits: {/spec/replicas: 7}}
    expect: {action: none}

  - name: other drift is repaired without it
    drift:
      object: *web
      liveEdits:
        /spec/replicas: 7
        /spec/template/spec/containers/0/image: "nginx:1.26"
        /metadata/managedFields: [{manager: scaler, operation: Update, fieldsV1: {"f:spec": {"f:replicas": {}}}}]
    expect: {differences: *old-image, action: apply, fieldManager: work-agent, removed: [/spec/replicas]}

  - name: OnSpokeChange is reset by a new manifest
    settings: {force: true, ignoreFields: [{condition: OnSpokeChange, jsonPointers: [/spec/replicas]}]}
    drift:
      object: *web
      liveEdits: {/spec/replicas: 7, /metadata/annotations/leeway.dev~1ocm-hash: earlier}
    expect: {action: apply, fieldManager: work-agent, force: true}

  - name: with no rules, every pass applies
    settings: {fieldManager: platform}
    drift: {object: *web}
    expect: {action: apply, fieldManager: platform}

  - name: an ignored field does not hold the object under IfNotDrifted
    chain: [builtin:fleet, this]
    drift: {object: *web, liveEdits: {/spec/replicas: 7}, strategy: {whenToApply: IfNotDrifted}}
    expect: {action: none}

  - name: any other does
    chain: [builtin:fleet, this]
    drift:
      object: *web
      liveEdits: {/spec/template/spec/containers/0/image: "nginx:1.26"}
      strategy: {whenToApply: IfNotDrifted}
    expect: {differences: *old-image, action: hold, hold: FoundDrifts}

  - name: two rules for one condition are refused
    settings: {ignoreFields: [{jsonPaths: [.spec.replicas]}, {jsonPaths: [.spec.paused]}]}
    describe: {}
    expect: {error: two rules for OnSpokePresent}
