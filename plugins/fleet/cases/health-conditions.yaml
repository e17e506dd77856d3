fixtures:
  widget: &widget
    apiVersion: example.com/v1
    kind: Widget
    metadata: {name: one, namespace: shop, generation: 2}
    status: {observedGeneration: 2, conditions: [{type: Ready, status: "True"}]}
  unready: &unready {type: Ready, status: "False", reason: NoDisk, message: the disk is missing}
  stalled: &stalled {type: Stalled, status: "True", reason: BadSize, message: there is no size xs}
  unobserved: &unobserved {verdict: progressing, reasons: [its controller has not reported on generation 2 yet]}

cases:
  - name: Ready=True of the present generation is ready
    health: {live: *widget}
    expect: {verdict: ready}

  - name: Ready=False is progressing, since it cannot tell slow from doomed
    health: {live: *widget, liveEdits: {/status/conditions: [*unready]}}
    expect: {verdict: progressing, reasons: ["NoDisk: the disk is missing"]}

  - name: so is Ready=Unknown
    health: {live: *widget, liveEdits: {/status/conditions/0/status: Unknown}}
    expect: {verdict: progressing, reasons: [Ready is Unknown]}

  - name: Stalled is a failure
    health: {live: *widget, liveEdits: {/status/conditions: [*unready, *stalled]}}
    expect: {verdict: failed, reasons: ["BadSize: there is no size xs"]}

  - name: Reconciling outweighs Stalled and Ready
    health:
      live: *widget
      liveEdits: {/status/conditions: [{type: Ready, status: "True"}, *stalled, {type: Reconciling, status: "True"}]}
    expect: {verdict: progressing, reasons: [Reconciling is True]}

  - name: Reconciling=False is ready where there is no Ready
    health: {live: *widget, liveEdits: {/status/conditions: [{type: Reconciling, status: "False"}]}}
    expect: {verdict: ready}

  - name: but does not outweigh Ready=False
    health: {live: *widget, liveEdits: {/status/conditions: [{type: Reconciling, status: "False"}, *unready]}}
    expect: {verdict: progressing}

  - name: conditions of other types are untrackable
    health: {live: *widget, liveEdits: {/status/conditions: [{type: Programmed, status: "False"}]}}
    expect: {verdict: untrackable}

  - name: so is an object with no status
    health: {live: *widget, liveEdits: {/status: null}}
    expect: {verdict: untrackable}

  - name: and one whose conditions are no list
    health: {live: *widget, liveEdits: {/status/conditions: fine}}
    expect: {verdict: untrackable}

  - name: a status of an earlier generation is not ready
    health: {live: *widget, liveEdits: {/status/observedGeneration: 1}}
    expect: *unobserved

  - name: even if the number is a string, and there are no conditions
    health: {live: *widget, liveEdits: {/status: {observedGeneration: "1"}}}
    expect: *unobserved

  - name: and has not failed
    health: {live: *widget, liveEdits: {/status: {observedGeneration: 1, conditions: [*stalled]}}}
    expect: *unobserved

  - name: but a present condition in it is quoted
    health: {live: *widget, liveEdits: {/status: {observedGeneration: 1, conditions: [{<<: *unready, observedGeneration: 2}]}}}
    expect: {verdict: progressing, reasons: ["NoDisk: the disk is missing"]}

  - name: a condition of an earlier generation is not ready
    health: {live: *widget, liveEdits: {/status/conditions/0/observedGeneration: 1}}
    expect: *unobserved

  - name: and has not failed either
    health: {live: *widget, liveEdits: {/status/conditions: [{<<: *stalled, observedGeneration: 1}]}}
    expect: *unobserved

  - name: a condition's own generation is enough
    health: {live: *widget, liveEdits: {/status/observedGeneration: null, /status/conditions/0/observedGeneration: 2}}
    expect: {verdict: ready}

  - name: with no observedGeneration, Ready=True may be left from the previous spec
    health: {live: *widget, liveEdits: {/status/observedGeneration: null}}
    expect: {verdict: untrackable, reasons: ["its status has no observedGeneration, and may be of an earlier spec"]}

  - name: and so may Stalled
    health: {live: *widget, liveEdits: {/status: {conditions: [*stalled]}}}
    expect: {verdict: progressing, reasons: ["BadSize: there is no size xs"]}

  - name: unless there was no previous spec
    health: {live: *widget, liveEdits: {/status/observedGeneration: null, /metadata/generation: 1}}
    expect: {verdict: ready}
