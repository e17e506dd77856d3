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
  until-june: &until-june {rules: [{path: /spec/replicas, expires: "2030-06-01T00:00:00Z"}]}

defaults:
  settings: {rules: [{path: /spec/replicas}]}

cases:
  - name: it needs a rule
    settings: {rules: []}
    describe: {}
    expect: {error: rules is empty}

  - name: an ignored field takes the member's value
    tolerate: {object: *web, liveEdits: {/spec/replicas: 7}}
    expect: {paths: [/spec/replicas], set: {/spec/replicas: 7}}

  - name: one that the member lacks stays absent
    tolerate: {object: *web, liveEdits: {/spec/replicas: null}}
    expect: {paths: [/spec/replicas], removed: [/spec/replicas]}

  - name: a list item is followed by its key
    settings: {rules: [{path: "/spec/template/spec/containers[name=app]/image"}]}
    tolerate:
      object: *web
      liveEdits:
        /spec/template/spec/containers: [{name: proxy, image: envoy}, {name: app, image: "nginx:debug"}]
    expect:
      paths: [/spec/template/spec/containers/1/image]
      set: {/spec/template/spec/containers/0/image: "nginx:debug"}

  - name: a manager's fields stay, and no others
    settings: {rules: [{manager: kubectl-scale}]}
    tolerate:
      object: *web
      liveEdits:
        /spec/replicas: 7
        /spec/template/spec/containers/0/image: "nginx:debug"
        /metadata/managedFields: [{manager: kubectl-scale, fieldsV1: {"f:spec": {"f:replicas": {}}}}]
    expect: {paths: [/spec/replicas], set: {/spec/replicas: 7}}

  - name: a rule asks again when it expires
    settings: *until-june
    tolerate: {object: *web, liveEdits: {/spec/replicas: 7}, now: "2030-05-31T23:59:59Z"}
    expect: {paths: [/spec/replicas], set: {/spec/replicas: 7}, askAgainAt: "2030-06-01T00:00:00Z"}

  - name: from then on the field is repaired
    settings: *until-june
    chain: [builtin:fleet, this]
    drift: {object: *web, liveEdits: {/spec/replicas: 7}, now: "2030-06-01T00:00:00Z"}
    expect:
      differences: {/spec/replicas: {hub: "3", member: "7"}}
      action: apply
      fieldManager: work-api-agent
      force: true

  - name: an ignored field does not hold the object under IfNotDrifted
    chain: [builtin:fleet, builtin:autoscaler, this]
    drift: {object: *web, liveEdits: {/spec/replicas: 7}, strategy: {whenToApply: IfNotDrifted}}
    expect: {action: none}

  - name: a Secret's key is kept without being read
    settings: {rules: [{path: /data/token}]}
    tolerate:
      object: {apiVersion: v1, kind: Secret, metadata: {name: api, namespace: shop}, data: {token: b25l, url: b25l}}
      liveEdits: {/data/token: dHdv, /data/url: dHdv}
    expect: {paths: [/data/token], set: {/data/token: dHdv}}
