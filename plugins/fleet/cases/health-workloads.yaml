fixtures:
  deployment: &deployment
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
      namespace: shop
      generation: 2
      managedFields:
        - {manager: work-api-agent, time: "2030-01-01T00:00:00Z", fieldsV1: {"f:spec": {"f:template": {}}}}
        - {manager: autoscaler, subresource: scale, time: "2030-01-01T00:09:00Z", fieldsV1: {"f:spec": {"f:replicas": {}}}}
        - {manager: kubectl-label, time: "2030-01-01T00:09:00Z", fieldsV1: {"f:metadata": {}}}
    spec: {replicas: 3, progressDeadlineSeconds: 600}
    status: {observedGeneration: 2, replicas: 3, updatedReplicas: 3, availableReplicas: 3}
  exceeded: &exceeded
    type: Progressing
    status: "False"
    reason: ProgressDeadlineExceeded
    message: ReplicaSet "web-x" has timed out progressing.
  stuck: &stuck
    {observedGeneration: 2, replicas: 4, updatedReplicas: 1, availableReplicas: 3, unavailableReplicas: 1, conditions: [*exceeded]}
  late: &late "2030-01-01T00:10:01Z"
  set: &set
    apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: db, namespace: shop, generation: 2}
    spec: {replicas: 3, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 0}}}
    status:
      {observedGeneration: 2, replicas: 3, availableReplicas: 3, currentReplicas: 2, updatedReplicas: 1, currentRevision: a, updateRevision: b}
  daemon: &daemon
    apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: logs, namespace: shop, generation: 2}
    spec: {}
    status:
      {observedGeneration: 2, desiredNumberScheduled: 2, currentNumberScheduled: 2, updatedNumberScheduled: 2, numberAvailable: 2}
  unobserved: &unobserved {verdict: progressing, reasons: [its controller has not reported on generation 3 yet]}

cases:
  - name: a Deployment is ready once every replica is updated and available
    health: {live: *deployment}
    expect: {verdict: ready, reasons: []}

  - name: but not on the status of an earlier generation
    health: {live: *deployment, liveEdits: {/metadata/generation: 3}}
    expect: *unobserved

  - name: nor with too few available
    health: {live: *deployment, liveEdits: {/status/availableReplicas: 1, /status/unavailableReplicas: 2}}
    expect: {verdict: progressing, reasons: [1 of 3 replicas are available]}

  - name: nor while an old pod makes up the number
    health: {live: *deployment, liveEdits: {/status/replicas: 4, /status/unavailableReplicas: 1}}
    expect: {verdict: progressing, reasons: [3 of 4 replicas are available]}

  - name: nor while an old pod that is to stop is still counted
    health: {live: *deployment, liveEdits: {/status/replicas: 4}}
    expect: {verdict: progressing, reasons: [1 of 4 replicas have yet to stop]}

  - name: a Deployment without replicas wants one
    health: {live: *deployment, liveEdits: {/spec/replicas: null, /status: {observedGeneration: 2}}}
    expect: {verdict: progressing, reasons: [0 of 1 replicas are updated]}

  - name: refused pods are no failure, and the refusal is quoted
    health:
      live: *deployment
      liveEdits:
        /status/updatedReplicas: 0
        /status/conditions: [{type: ReplicaFailure, status: "True", reason: FailedCreate, message: exceeded quota}]
    expect: {verdict: progressing, reasons: ["0 of 3 replicas are updated; FailedCreate: exceeded quota"]}

  - name: a passed progress deadline is a failure, whoever has scaled or labelled the Deployment since
    health: {live: *deployment, liveEdits: {/status: *stuck}, now: *late}
    expect: {verdict: failed, reasons: ['ProgressDeadlineExceeded: ReplicaSet "web-x" has timed out progressing']}

  - name: but not before this spec has had its own time, as straight after a rollback
    health: {live: *deployment, liveEdits: {/status: *stuck}, now: "2030-01-01T00:10:00Z"}
    expect: {verdict: progressing, askAgainAt: *late, reasons: [1 of 3 replicas are updated]}

  - name: the first spec can have inherited no deadline
    health: {live: *deployment, liveEdits: {/status: *stuck, /status/observedGeneration: 1, /metadata/generation: 1}}
    expect: {verdict: failed}

  - name: the deadline of an earlier generation is no failure
    health: {live: *deployment, liveEdits: {/status: *stuck, /metadata/generation: 3}, now: *late}
    expect: *unobserved

  - name: nor is that of a paused Deployment
    health: {live: *deployment, liveEdits: {/status: *stuck, /spec/paused: true}, now: *late}
    expect: {verdict: progressing, reasons: ["it is paused, and 1 of 3 replicas are updated"]}

  - name: nor that of one whose pods have all come up
    health: {live: *deployment, liveEdits: {/status/conditions: [*exceeded]}, now: *late}
    expect: {verdict: ready}

  - name: a StatefulSet waits for its update
    health: {live: *set}
    expect: {verdict: progressing, reasons: [1 of 3 replicas are updated]}

  - name: and for its controller to finish it
    health: {live: *set, liveEdits: {/status/updatedReplicas: 3, /status/currentReplicas: null}}
    expect: {verdict: progressing, reasons: [its controller has not finished the update]}

  - name: and is then ready
    health: {live: *set, liveEdits: {/status/updatedReplicas: 3, /status/currentReplicas: 3, /status/currentRevision: b}}
    expect: {verdict: ready}

  - name: a partitioned StatefulSet is ready once the pods from the partition up are updated
    health: {live: *set, liveEdits: {/spec/updateStrategy/rollingUpdate/partition: 2}}
    expect: {verdict: ready}

  - name: and not before
    health: {live: *set, liveEdits: {/spec/updateStrategy/rollingUpdate/partition: 1}}
    expect: {verdict: progressing, reasons: [1 of 2 replicas are updated]}

  - name: nor while any pod is down
    health: {live: *set, liveEdits: {/spec/updateStrategy/rollingUpdate/partition: 2, /status/availableReplicas: 2}}
    expect: {verdict: progressing, reasons: [2 of 3 replicas are available]}

  - name: nor on an earlier generation's count
    health: {live: *set, liveEdits: {/spec/updateStrategy/rollingUpdate/partition: 2, /metadata/generation: 3}}
    expect: *unobserved

  - name: a partition above the replicas asks for no update
    health: {live: *set, liveEdits: {/spec/updateStrategy/rollingUpdate/partition: 9, /status/updatedReplicas: null}}
    expect: {verdict: ready}

  - name: an OnDelete StatefulSet says what it waits for
    health: {live: *set, liveEdits: {/spec/updateStrategy: {type: OnDelete}}}
    expect:
      verdict: progressing
      reasons: ["1 of 3 replicas are updated, and under OnDelete the others are updated only when deleted"]

  - name: and is ready once its pods are replaced, though currentRevision never moves
    health:
      live: *set
      liveEdits: {/spec/updateStrategy: {type: OnDelete}, /status/updatedReplicas: 3, /status/currentReplicas: null}
    expect: {verdict: ready}

  - name: a DaemonSet is ready once each node has an updated pod that is available
    health: {live: *daemon}
    expect: {verdict: ready}

  - name: a DaemonSet waits for its controller
    health: {live: *daemon, liveEdits: {/metadata/generation: 3}}
    expect: *unobserved

  - name: a DaemonSet waits for its pods
    health: {live: *daemon, liveEdits: {/status/numberAvailable: 1}}
    expect: {verdict: progressing, reasons: [1 of 2 pods are available]}

  - name: an OnDelete DaemonSet says what it waits for
    health: {live: *daemon, liveEdits: {/spec/updateStrategy: {type: OnDelete}, /status/updatedNumberScheduled: null}}
    expect:
      verdict: progressing
      reasons: ["0 of 2 pods are updated, and under OnDelete the others are updated only when deleted"]

  - name: and is ready once its pods are replaced
    health: {live: *daemon, liveEdits: {/spec/updateStrategy: {type: OnDelete}}}
    expect: {verdict: ready}
