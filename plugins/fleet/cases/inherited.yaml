# A Deployment as a stock KubeFleet agent left it. Its hash does not cover the label.
fixtures:
  web: &web
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, namespace: shop, labels: {app.kubernetes.io/version: "1"}}
    spec: {replicas: 1}
  inherited: &inherited
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
      namespace: shop
      labels: {app.kubernetes.io/version: "1"}
      annotations: {kubernetes-fleet.io/spec-hash: 6b95cb481189b73ba4aba0ab49d1cdd3e24d03f56279b0e65fe3cae896f64034}
      managedFields:
        - {manager: work-api-agent, fieldsV1: {"f:metadata": {"f:labels": {"f:app.kubernetes.io/version": {}}}}}
    spec: {replicas: 1}

cases:
  - name: it is not written, so that its generation stays
    drift: {object: *web, live: *inherited}
    expect: {action: none}

  - name: its drift is held as that of the same version
    drift: {object: *web, live: *inherited, liveEdits: {/spec/replicas: 2}, strategy: {whenToApply: IfNotDrifted}}
    expect: {differences: {/spec/replicas: {hub: "1", member: "2"}}, action: hold, hold: FoundDrifts}

  - name: a label that the manifest has dropped makes a new version
    drift:
      object: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop}, spec: {replicas: 1}}
      live: *inherited
    expect: {action: apply, fieldManager: work-api-agent, force: true}
