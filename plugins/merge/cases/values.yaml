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

cases:
  - name: it creates the list and the item on the way
    settings:
      rules: [{path: "/spec/template/spec/containers[name=app]/env[name=CLUSTER]/value", value: "${name}"}]
    render: {object: *web, clusters: {east: {}, west: {}}}
    expect:
      east: {set: {/spec/template/spec/containers/0/env: [{name: CLUSTER, value: east}]}}
      west: {set: {/spec/template/spec/containers/0/env: [{name: CLUSTER, value: west}]}}

  - name: a label becomes a number, or fails its cluster
    settings: {rules: [{path: /spec/replicas, value: "${labels.size}", type: integer}]}
    render: {object: *web, clusters: {east: {labels: {size: "12"}}, west: {labels: {size: large}}}}
    expect:
      east: {set: {/spec/replicas: 12}}
      west: {error: "rule 1: the value, once filled in, is not"}

  - name: YAML inside a ConfigMap keeps its comments
    settings: {rules: [{path: /data/app.yaml, inside: /pool/size, value: 20}]}
    render:
      object:
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: web, namespace: shop}
        data: {app.yaml: "# Tuning\npool:\n  size: 5 # connections\n"}
    expect:
      member: {set: {/data/app.yaml: "# Tuning\npool:\n  size: 20 # connections\n"}}

  - name: a Secret gains a key and keeps the values that were masked
    settings: {rules: [{path: /stringData/cluster, value: "${name}"}]}
    render:
      object: {apiVersion: v1, kind: Secret, metadata: {name: db, namespace: shop}, data: {password: b25l}}
    expect:
      member: {set: {/stringData: {cluster: member}}}

  - name: it cannot be set to rename
    settings: {rules: [{path: /metadata/name, value: other}]}
    describe: {}
    expect: {error: no policy may change /metadata/name}

  - name: a later policy works on what it set
    settings: {rules: [{path: "/spec/template/spec/containers[name=app]/image", value: "redis:8"}]}
    chain: [builtin:fleet, this, {module: builtin:images, settings: {rules: [{to: mirror.example.com}]}}]
    render: {object: *web}
    expect:
      member: {set: {/spec/template/spec/containers/0/image: "mirror.example.com/library/redis:8"}}
