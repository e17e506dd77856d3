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
  autoscaler: &two-to-ten
    apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata: {name: web, namespace: shop}
    spec:
      scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
      minReplicas: 2
      maxReplicas: 10

cases:
  - name: it reads autoscalers
    describe: {}
    expect:
      name: autoscaler
      related: [{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler}]

  - name: a count within the range stays
    tolerate: {object: *web, liveEdits: {/spec/replicas: 7}, related: [*two-to-ten]}
    expect:
      paths: [/spec/replicas]
      set: {/spec/replicas: 7}
      reasons: [7 replicas are within the range of HorizontalPodAutoscaler web (2 to 10)]

  - name: a count outside it does not
    tolerate: {object: *web, liveEdits: {/spec/replicas: 11}, related: [*two-to-ten]}
    expect: {}

  - name: an autoscaler in another namespace does not count
    tolerate:
      object: *web
      liveEdits: {/spec/replicas: 7}
      related: [{<<: *two-to-ten, metadata: {name: web, namespace: other}}]
    expect: {}

  - name: if the manifest's count is outside too, the nearest end is set
    tolerate:
      object: {<<: *web, spec: {replicas: 1}}
      liveEdits: {/spec/replicas: 40}
      related: [*two-to-ten]
    expect: {set: {/spec/replicas: 10}}

  - name: a repair of the image keeps the member's count
    chain: [builtin:fleet, this]
    drift:
      object: *web
      liveEdits: {/spec/replicas: 7, /spec/template/spec/containers/0/image: "nginx:1.26"}
      related: [*two-to-ten]
    expect:
      differences: {/spec/template/spec/containers/0/image: {hub: "nginx:1.27", member: "nginx:1.26"}}
      action: apply
      fieldManager: work-api-agent
      force: true
      set: {/spec/replicas: 7}

  - name: zero is repaired
    chain: [builtin:fleet, this]
    drift: {object: *web, liveEdits: {/spec/replicas: 0}, related: [*two-to-ten]}
    expect:
      differences: {/spec/replicas: {hub: "3", member: "0"}}
      action: apply
      fieldManager: work-api-agent
      force: true
