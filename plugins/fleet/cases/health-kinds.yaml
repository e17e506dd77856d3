fixtures:
  job: &job {apiVersion: batch/v1, kind: Job, metadata: {name: migrate, namespace: shop, generation: 1}, spec: {}}
  gaveUp: &gave-up
    {type: Failed, status: "True", reason: BackoffLimitExceeded, message: Job has reached the specified backoff limit}
  failed: &failed {verdict: failed, reasons: ["BackoffLimitExceeded: Job has reached the specified backoff limit"]}
  pod: &pod
    apiVersion: v1
    kind: Pod
    metadata: {name: probe, namespace: shop, generation: 1}
    status: {phase: Running, conditions: [{type: Ready, status: "False", reason: ContainersNotReady}]}
  service: &service {apiVersion: v1, kind: Service, metadata: {name: web, namespace: shop}, spec: {clusterIPs: [10.0.0.1]}}
  definition: &definition
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: widgets.example.com}
    status: {conditions: [{type: NamesAccepted, status: "True"}, {type: Established, status: "True"}]}
  budget: &budget
    apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: web, namespace: shop, generation: 2}
    status:
      observedGeneration: 2
      disruptionsAllowed: 0
      conditions: [{type: DisruptionAllowed, status: "False", reason: InsufficientPods, observedGeneration: 2}]

cases:
  - name: a ConfigMap is ready at once
    health: {live: {apiVersion: v1, kind: ConfigMap, metadata: {name: web, namespace: shop}}}
    expect: {verdict: ready}

  - name: a kind of the same name in another group is not
    health: {live: {apiVersion: example.com/v1, kind: ConfigMap, metadata: {name: web, namespace: shop}}}
    expect: {verdict: untrackable}

  - name: a new Job is progressing
    health: {live: *job}
    expect: {verdict: progressing, reasons: [it has not started]}

  - name: so is a running one, even after a pod has failed
    health: {live: *job, liveEdits: {/status: {startTime: "2030-01-01T00:00:00Z", active: 1, failed: 2}}}
    expect: {verdict: progressing, reasons: ["it is running (pods: 1 active, 0 succeeded, 2 failed)"]}

  - name: a suspended Job does not halt a rollout
    health: {live: *job, liveEdits: {/spec/suspend: true}}
    expect: {verdict: untrackable, reasons: [it is suspended]}

  - name: a complete Job is ready
    health: {live: *job, liveEdits: {/status/conditions: [{type: Complete, status: "True"}]}}
    expect: {verdict: ready}

  - name: a failed Job has failed, suspended or not
    health: {live: *job, liveEdits: {/status/conditions: [*gave-up], /spec/suspend: true}}
    expect: *failed

  - name: so has one whose pods are still stopping
    health: {live: *job, liveEdits: {/status/conditions: [{type: FailureTarget, status: "True", reason: DeadlineExceeded}]}}
    expect: {verdict: failed, reasons: [DeadlineExceeded]}

  - name: a Job that failed and was cleaned up has still failed
    health: {live: *job, liveEdits: {/status/conditions: [*gave-up]}, completed: true}
    expect: *failed

  - name: one that completed and was cleaned up is still ready
    health: {live: *job, liveEdits: {/status/conditions: [{type: Complete, status: "True"}]}, completed: true}
    expect: {verdict: ready}

  - name: one whose end nobody saw is untrackable
    health: {live: *job, completed: true}
    expect: {verdict: untrackable, reasons: ["it was cleaned up, and there is no record of how it ended"]}

  - name: a running Pod follows its Ready condition
    health: {live: *pod}
    expect: {verdict: progressing, reasons: [ContainersNotReady]}

  - name: a Pod without a node is progressing
    health: {live: *pod, liveEdits: {/status: {conditions: [{type: PodScheduled, status: "False", reason: Unschedulable}]}}}
    expect: {verdict: progressing, reasons: [Unschedulable]}

  - name: a Pod that has succeeded is ready, though its condition is False
    health: {live: *pod, liveEdits: {/status/phase: Succeeded}}
    expect: {verdict: ready}

  - name: a Pod in the phase Failed has failed
    health: {live: *pod, liveEdits: {/status/phase: Failed}}
    expect: {verdict: failed, reasons: [its phase is Failed]}

  - name: a Service is ready with a cluster IP
    health: {live: *service}
    expect: {verdict: ready}

  - name: and not without
    health: {live: *service, liveEdits: {/spec/clusterIPs: null}}
    expect: {verdict: progressing, reasons: [it has no cluster IP yet]}

  - name: a LoadBalancer waits for an address
    health: {live: *service, liveEdits: {/spec/type: LoadBalancer}}
    expect: {verdict: progressing, reasons: [its load balancer has no address yet]}

  - name: which may be a host name
    health: {live: *service, liveEdits: {/spec/type: LoadBalancer, /status/loadBalancer/ingress: [{hostname: lb.example.com}]}}
    expect: {verdict: ready}

  - name: an ExternalName is untrackable
    health: {live: *service, liveEdits: {/spec: {type: ExternalName}}}
    expect: {verdict: untrackable}

  - name: an established CRD is ready
    health: {live: *definition}
    expect: {verdict: ready}

  - name: a new CRD is not
    health: {live: *definition, liveEdits: {/status: null}}
    expect: {verdict: progressing, reasons: [it is not established yet]}

  - name: nor is one whose names are taken
    health:
      live: *definition
      liveEdits: {/status/conditions/0: {type: NamesAccepted, status: "False", reason: KindConflict, message: Widget is in use}}
    expect: {verdict: progressing, reasons: ["KindConflict: Widget is in use"]}

  - name: a budget that allows no disruption is ready
    health: {live: *budget}
    expect: {verdict: ready}

  - name: unless its controller cannot count its pods
    health:
      live: *budget
      liveEdits: {/status/conditions/0/reason: SyncFailed, /status/conditions/0/message: found no controllers for pod "web"}
    expect: {verdict: progressing, reasons: ['SyncFailed: found no controllers for pod "web"']}

  - name: or its condition is of an earlier generation
    health: {live: *budget, liveEdits: {/status/conditions/0/observedGeneration: 1}}
    expect: {verdict: progressing, reasons: [its controller has not reported on generation 2 yet]}

  - name: or disagrees with the count
    health: {live: *budget, liveEdits: {/status/disruptionsAllowed: 1}}
    expect: {verdict: progressing}
