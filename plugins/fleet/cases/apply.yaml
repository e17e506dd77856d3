fixtures:
  config: &config
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web, namespace: shop}
    data: {colour: blue}
  recoloured: &recoloured {/data/colour: red}
  difference: &colour {/data/colour: {hub: blue, member: red}}

cases:
  - name: it has no settings
    settings: {force: true}
    describe: {}
    expect: {error: unknown field `force`}

  - name: a missing object is applied
    drift: {object: *config, live: null}
    expect:
      differences: {/: {hub: (the whole object)}}
      action: apply
      fieldManager: work-api-agent
      force: true

  - name: a key that the member added is no drift
    drift: {object: *config, liveEdits: {/data/size: large}}
    expect: {action: none}

  - name: under FullComparison it is
    drift: {object: *config, liveEdits: {/data/size: large}, strategy: {comparisonOption: FullComparison}}
    expect: {differences: {/data/size: {member: large}}, action: apply, fieldManager: work-api-agent, force: true}

  - name: drift is repaired
    drift: {object: *config, liveEdits: *recoloured}
    expect: {differences: *colour, action: apply, fieldManager: work-api-agent, force: true}

  - name: IfNotDrifted holds it
    drift: {object: *config, liveEdits: *recoloured, strategy: {whenToApply: IfNotDrifted}}
    expect: {differences: *colour, action: hold, hold: FoundDrifts}

  - name: but not against a new version of the manifest
    drift:
      object: *config
      liveEdits: {/data/colour: red, /metadata/annotations/leeway.dev~1manifest-hash: earlier}
      strategy: {whenToApply: IfNotDrifted}
    expect: {differences: *colour, action: apply, fieldManager: work-api-agent, force: true}

  - name: ReportDiff writes nothing
    drift: {object: *config, liveEdits: *recoloured, strategy: {type: ReportDiff}}
    expect: {differences: *colour, action: none}

  - name: ServerSideApply does not take fields from another manager
    drift:
      object: *config
      liveEdits: {/data/colour: red, /metadata/managedFields: [{manager: kubectl-edit}]}
      strategy: {type: ServerSideApply}
    expect: {differences: *colour, action: apply, fieldManager: work-api-agent}

  - name: after a refused apply it creates
    drift: {object: *config, live: null, lastWrite: {action: apply, outcome: refused}}
    expect: {differences: {/: {hub: (the whole object)}}, action: create}

  - name: a Job that has finished is not run again
    drift:
      object: {apiVersion: batch/v1, kind: Job, metadata: {name: migrate, namespace: shop}}
      live: null
      completed: true
    expect: {action: none}

  - name: a Secret's differences are redacted
    drift:
      object: {apiVersion: v1, kind: Secret, metadata: {name: db, namespace: shop}, data: {password: b25l}}
      liveEdits: {/data/password: dHdv}
      strategy: {type: ReportDiff}
    expect:
      differences: {/data/password: {hub: (redacted for security reasons), member: (redacted for security reasons)}}
      action: none

  - name: an object that was there first is adopted
    takeover: {object: *config, liveEdits: *recoloured}
    expect: {verdict: adopt}

  - name: IfNoDiff refuses one that differs
    takeover: {object: *config, liveEdits: *recoloured, strategy: {whenToTakeOver: IfNoDiff}}
    expect: {verdict: refuse}

  - name: Never leaves it
    takeover: {object: *config, strategy: {whenToTakeOver: Never}}
    expect: {verdict: leave}

  - name: another owner needs allowCoOwnership
    takeover:
      object: *config
      liveEdits: {/metadata/ownerReferences: [{apiVersion: example.com/v1, kind: Shop, name: main, uid: "1"}]}
    expect: {verdict: refuse, reasons: ["Shop main owns it, and allowCoOwnership is false"]}
