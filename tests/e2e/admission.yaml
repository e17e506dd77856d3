# What a hub and the CLI must both take, and both refuse. admission.rs says how to read it.

# The objects that the cases change. A Placement, an Override, a Strategy and a Run each stand for both of their kinds.
bases:
  ClusterResourcePlacement: {spec: {resourceSelectors: [&shop {group: "", version: v1, kind: Namespace, name: shop}]}}
  ResourcePlacement: {spec: {resourceSelectors: [&web {group: "", version: v1, kind: ConfigMap, name: web}]}}
  ClusterResourceOverride: {spec: {clusterResourceSelectors: [*shop], policy: &deletes {overrideRules: [{overrideType: Delete}]}}}
  ResourceOverride: {spec: {resourceSelectors: [*web], policy: *deletes}}
  ClusterStagedUpdateStrategy: &strategy {spec: {stages: [{name: all}]}}
  StagedUpdateStrategy: *strategy
  ClusterStagedUpdateRun: &run {spec: {placementName: all, stagedRolloutStrategyName: rings}}
  StagedUpdateRun: *run
  ClusterApprovalRequest: {spec: {parentStageRollout: run, targetStage: all}}
  ClusterResourcePlacementEviction: {spec: {placementName: all, clusterName: east}}
  ClusterResourcePlacementDisruptionBudget: {spec: {}}
  ClusterResourceEnvelope: {}
  MemberCluster: {spec: {identity: {kind: User, name: any}}}
  WasmPolicy: {spec: {module: "builtin:autoscaler"}}

# In `set`, these stand for longer paths.
shorthands:
  policy: /spec/policy
  strategy: /spec/strategy
  annotations: /metadata/annotations
  name: /metadata/name
  selectors: /spec/resourceSelectors
  required: /spec/policy/affinity/clusterAffinity/requiredDuringSchedulingIgnoredDuringExecution/clusterSelectorTerms
  preferred: /spec/policy/affinity/clusterAffinity/preferredDuringSchedulingIgnoredDuringExecution
  rules: /spec/policy/overrideRules
  stages: /spec/stages

new:
  Placement:
    - set: {name: &longest a23456789-123456789-123456789-123456789-123456789-123456789-123}
    - {refused: metadata.name, set: {name: &too-long a23456789-123456789-123456789-123456789-123456789-123456789-1234}}
    - {refused: resourceSelectors, set: {selectors: []}}
    - {refused: not both, set: {selectors: [{group: a.example, version: v1, kind: A, name: a, labelSelector: {}}]}}
    - {refused: values, set: {selectors: [{group: a.example, version: v1, kind: A, labelSelector: &no-values {matchExpressions: [{key: a, operator: In}]}}]}}
    - {refused: revisionHistoryLimit, set: {/spec/revisionHistoryLimit: 0}}
    # As a template leaves them.
    - set: {policy: {affinity: null, tolerations: null, clusterNames: [], numberOfClusters: null}, strategy: {rollingUpdate: {maxSurge: null}}}
    - set: {policy: {placementType: PickFixed, clusterNames: [east, eu.west], tolerations: []}}
    - {refused: numberOfClusters, set: {policy: {numberOfClusters: 2}}}
    - {refused: numberOfClusters, set: {policy: {placementType: PickN}}}
    - {refused: numberOfClusters, set: {policy: {placementType: PickN, numberOfClusters: -1}}}
    - {refused: clusterNames, set: {policy: {clusterNames: [east]}}}
    - {refused: named twice, set: {policy: {placementType: PickFixed, clusterNames: [east, east]}}}
    - {refused: "clusterNames[0]", set: {policy: {placementType: PickFixed, clusterNames: [East]}}}
    - {refused: no affinity, set: {policy: {placementType: PickFixed, affinity: {}}}}
    - {refused: no tolerations, set: {policy: {placementType: PickFixed, tolerations: [{key: a}]}}}
    - set: {policy: {tolerations: [{operator: Exists}, {key: example.com/a, value: b}, {key: example.com/a}]}}
    - {refused: takes no value, set: {policy: {tolerations: [{key: a, operator: Exists, value: b}]}}}
    - {refused: needs a key, set: {policy: {tolerations: [{value: b}]}}}
    - {refused: listed twice, set: {policy: {tolerations: [{key: a}, {key: a, operator: Equal}]}}}
    - {refused: "tolerations[0].key", set: {policy: {tolerations: [{key: a b}]}}}
    - {refused: "tolerations[0].value", set: {policy: {tolerations: [{key: a, value: b c}]}}}
    - {refused: topologySpreadConstraints, set: {policy: {topologySpreadConstraints: [{topologyKey: zone}]}}}
    - {refused: maxSkew, set: {policy: {placementType: PickN, numberOfClusters: 1, topologySpreadConstraints: [{topologyKey: zone, maxSkew: 0}]}}}
    - {refused: maxSkew, set: {policy: {topologySpreadConstraints: [{topologyKey: zone, maxSkew: one}]}}}
    - {refused: topologyKey, set: {policy: {placementType: PickN, numberOfClusters: 1, topologySpreadConstraints: [{topologyKey: ""}]}}}
    - set:
        policy: &one {placementType: PickN, numberOfClusters: 1}
        /spec/policy/topologySpreadConstraints: [{topologyKey: topology.kubernetes.io/zone}]
        required:
          - {labelSelector: {matchLabels: {example.com/a: ""}, matchExpressions: [{key: a, operator: Exists}]}, propertySelector: null}
          - propertySelector:
              matchExpressions:
                - {name: &memory resources.kubernetes-fleet.io/available-memory, operator: Ge, values: [1Gi]}
                - {name: *memory, operator: Le, values: [1024Mi]}
                - {name: *memory, operator: Ne, values: ["1e3"]}
                - {name: kubernetes.azure.com/vm-sizes/Standard_D2/count, operator: Lt, values: ["0.5"]}
        preferred: [{weight: -100, preference: {propertySorter: &sorter {name: *memory, sortOrder: Ascending}}}]
    - {refused: operator, set: {required: [{labelSelector: {matchExpressions: [{key: a, operator: Equals, values: [b]}]}}]}}
    - {refused: values, set: {required: [{labelSelector: {matchExpressions: [{key: a, operator: Exists, values: [b]}]}}]}}
    - {refused: key of matchLabels, set: {required: [{labelSelector: {matchLabels: {a b: c}}}]}}
    - {refused: matchLabels.a, set: {required: [{labelSelector: {matchLabels: {a: b c}}}]}}
    - {refused: "matchExpressions[0].key", set: {required: [{labelSelector: {matchExpressions: [{key: /a, operator: Exists}]}}]}}
    - {refused: clusterSelectorTerms, set: {required: [{}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}]}}
    - {refused: preferred term, set: {required: [{propertySorter: *sorter}]}}
    - {refused: matchExpressions, set: {required: [{propertySelector: {}}]}}
    - {refused: operator, set: {required: [{propertySelector: {matchExpressions: [{name: a, operator: In, values: ["1"]}]}}]}}
    - {refused: values, set: {required: [{propertySelector: {matchExpressions: [{name: a, operator: Gt, values: []}]}}]}}
    - {refused: values, set: {required: [{propertySelector: {matchExpressions: [{name: a, operator: Gt, values: ["1", "2"]}]}}]}}
    - {refused: values, set: {required: [{propertySelector: {matchExpressions: [{name: a, operator: Gt, values: [4GB]}]}}]}}
    - {refused: values, set: {required: [{propertySelector: {matchExpressions: [{name: a, operator: Gt, values: [4]}]}, propertySorter: *sorter}]}}
    - {refused: "[0].name", set: {required: [{propertySelector: {matchExpressions: [{name: node count, operator: Gt, values: ["1"]}]}}]}}
    - {refused: total-, set: {required: [{propertySelector: {matchExpressions: [{name: resources.kubernetes-fleet.io/free-cpu, operator: Gt, values: ["1"]}]}}]}}
    - {refused: contradict, set: {required: [{propertySelector: {matchExpressions: [{name: a, operator: Lt, values: [1k]}, {name: a, operator: Ge, values: ["1000"]}]}}]}}
    - {refused: contradict, set: {required: [{propertySelector: {matchExpressions: [{name: a, operator: Eq, values: ["1"]}, {name: a, operator: Eq, values: ["2"]}]}}]}}
    - {refused: contradict, set: {required: [{propertySelector: null}, {propertySelector: {matchExpressions: [{name: a, operator: Ne, values: ["1"]}, {name: a, operator: Eq, values: [1000m]}]}}]}}
    - {refused: preferred affinity, set: {preferred: [{weight: 1, preference: {}}]}}
    - {refused: weight, set: {policy: *one, preferred: [{weight: 101, preference: {}}]}}
    - {refused: values, set: {policy: *one, preferred: [{weight: 1, preference: {labelSelector: *no-values}}]}}
    - {refused: required term, set: {policy: *one, preferred: [{weight: 1, preference: {propertySelector: {matchExpressions: []}}}]}}
    - {refused: total-, set: {policy: *one, preferred: [{weight: 1, preference: {propertySorter: {name: resources.kubernetes-fleet.io/cpu, sortOrder: Ascending}}}]}}
    # A rollback of a staged placement keeps to these bounds.
    - set: {strategy: {type: External, rollingUpdate: {maxUnavailable: 0, maxSurge: 100%}}}
    - {refused: maxUnavailable, set: {strategy: {rollingUpdate: {maxUnavailable: -1}}}}
    - {refused: maxUnavailable, set: {strategy: {rollingUpdate: {maxUnavailable: 2147483648}}}}
    - {refused: maxSurge, set: {strategy: {rollingUpdate: {maxSurge: 101%}}}}
    - {refused: unavailablePeriodSeconds, set: {strategy: {rollingUpdate: {unavailablePeriodSeconds: -1}}}}
    - {refused: serverSideApplyConfig, set: {strategy: {applyStrategy: {serverSideApplyConfig: {force: true}}}}}
    - set: {strategy: {reportBackStrategy: {type: Mirror, destination: WorkAPI}}}
    - set: {policy: *one, strategy: &to-original {reportBackStrategy: {type: Mirror, destination: OriginalResource}}}
    - {refused: destination, set: {strategy: {reportBackStrategy: {type: Mirror}}}}
    - {refused: destination, set: {strategy: {reportBackStrategy: {type: Mirror, destination: Hub}}}}
    - {refused: one cluster, set: {strategy: *to-original}}
    - {refused: one cluster, set: {policy: {placementType: PickN, numberOfClusters: 2}, strategy: *to-original}}
    - {refused: one cluster, set: {policy: {placementType: PickFixed, clusterNames: [east, west]}, strategy: *to-original}}
    - set: {/spec/statusReportingScope: NamespaceAccessible}
    - set:
        annotations:
          leeway.dev/paused: "false"
          leeway.dev/auto-rollback: " true"
          leeway.dev/rollback-to: "7"
          leeway.dev/progress-deadline: 0h0.5m0s
          leeway.dev/staged-strategy: rings
    - {refused: leeway.dev/paused, set: {annotations: {leeway.dev/paused: "yes"}}}
    - {refused: leeway.dev/auto-rollback, set: {annotations: {leeway.dev/auto-rollback: "True"}}}
    - {refused: leeway.dev/rollback-to, set: {annotations: {leeway.dev/rollback-to: "0"}}}
    - {refused: leeway.dev/retry, set: {annotations: {leeway.dev/retry: last}}}
    - {refused: leeway.dev/progress-deadline, set: {annotations: {leeway.dev/progress-deadline: "600"}}}
    - {refused: leeway.dev/progress-deadline, set: {annotations: {leeway.dev/progress-deadline: 0s}}}
    - {refused: leeway.dev/staged-strategy, set: {annotations: {leeway.dev/staged-strategy: " "}}}
  ClusterResourcePlacement:
    - set: {selectors: [&opened {group: "", version: v1, kind: Namespace, name: shop, selectionScope: NamespaceWithResourceSelectors}, *web]}
    - {refused: is namespaced, set: {selectors: [*shop, *web]}}
    - {refused: only Namespace selector, set: {selectors: [*opened, &other {group: "", version: v1, kind: Namespace, name: other}]}}
    - {refused: by name, set: {selectors: [{group: "", version: v1, kind: Namespace, selectionScope: NamespaceWithResourceSelectors}]}}
    - {refused: with a name, set: {selectors: [{group: "", version: v1, kind: Namespace}], /spec/statusReportingScope: NamespaceAccessible}}
    - {refused: one Namespace selector, set: {selectors: [*shop, *other], /spec/statusReportingScope: NamespaceAccessible}}
  ResourcePlacement:
    - {refused: is cluster-scoped, set: {selectors: [*shop]}}
  Override:
    - set:
        /spec/placement: {name: all}
        rules:
          - clusterSelector: {clusterSelectorTerms: [{labelSelector: {}}]}
            jsonPatchOverrides: [{op: add, path: /metadata/labels, value: {}}, {op: remove, path: /statuses/a b, value: null}]
    - {refused: overrideRules, set: {rules: []}}
    - {refused: jsonPatchOverrides, set: {rules: [{}]}}
    - {refused: jsonPatchOverrides, set: {rules: [{overrideType: Delete, jsonPatchOverrides: [{op: remove, path: /a}]}]}}
    - {refused: needs a labelSelector, set: {rules: [{overrideType: Delete, clusterSelector: {clusterSelectorTerms: [{}]}}]}}
    - {refused: propertySorter, set: {rules: [{overrideType: Delete, clusterSelector: {clusterSelectorTerms: [{labelSelector: {}, propertySorter: *sorter}]}}]}}
    - {refused: need values, set: {rules: [{overrideType: Delete, clusterSelector: {clusterSelectorTerms: [{labelSelector: *no-values}]}}]}}
    - {refused: remove takes no value, set: {rules: [{jsonPatchOverrides: [{op: remove, path: /a, value: 1}]}]}}
    - {refused: start with /, set: {rules: [{jsonPatchOverrides: [{op: remove, path: spec}]}]}}
    - {refused: empty segment, set: {rules: [{jsonPatchOverrides: [{op: remove, path: /spec/ /a}]}]}}
    - {refused: status cannot, set: {rules: [{jsonPatchOverrides: [{op: remove, path: /status/a}]}]}}
    - {refused: only labels, set: {rules: [{jsonPatchOverrides: [{op: remove, path: /metadata/name}]}]}}
    - {refused: only labels, set: {rules: [{jsonPatchOverrides: [{op: remove, path: /metadata}]}]}}
  ClusterResourceOverride:
    - {refused: Namespaced, set: {/spec/placement: {name: all, scope: Namespaced}}}
    - {refused: needs a name, set: {/spec/clusterResourceSelectors: [{group: "", version: v1, kind: Namespace}]}}
    - {refused: no labelSelector, set: {/spec/clusterResourceSelectors: [{group: "", version: v1, kind: Namespace, name: a, labelSelector: {}}]}}
    - {refused: listed twice, set: {/spec/clusterResourceSelectors: [*shop, *shop]}}
  ResourceOverride:
    - {refused: needs a name, set: {selectors: [{group: "", version: v1, kind: ConfigMap, name: ""}]}}
    - {refused: listed twice, set: {selectors: [*web, *web]}}
  Strategy:
    - set:
        stages:
          - {name: a1, labelSelector: {}, maxConcurrency: 200, beforeStageTasks: [&approval {type: Approval}]}
          - {name: b, maxConcurrency: 1%, sortingLabelKey: order, afterStageTasks: [&wait {type: TimedWait, waitTime: 30m1h}, *approval]}
    - {refused: "stages[0].name", set: {stages: [{name: pre-prod}]}}
    - {refused: same name, set: {stages: [{name: a}, {name: a}]}}
    - {refused: need values, set: {stages: [{name: a, labelSelector: *no-values}]}}
    - {refused: sortingLabelKey, set: {stages: [{name: a, sortingLabelKey: a b}]}}
    - {refused: maxConcurrency, set: {stages: [{name: a, maxConcurrency: 0}]}}
    - {refused: maxConcurrency, set: {stages: [{name: a, maxConcurrency: "5"}]}}
    - {refused: only an Approval, set: {stages: [{name: a, beforeStageTasks: [*wait]}]}}
    - {refused: of one type, set: {stages: [{name: a, afterStageTasks: [*wait, *wait]}]}}
    - {refused: waitTime, set: {stages: [{name: a, afterStageTasks: [{type: TimedWait}]}]}}
    - {refused: waitTime, set: {stages: [{name: a, beforeStageTasks: [{type: Approval, waitTime: 1m}]}]}}
    - {refused: waitTime, set: {stages: [{name: a, afterStageTasks: [{type: TimedWait, waitTime: 1d}]}]}}
  Run:
    - set: {name: *longest}
    - {refused: metadata.name, set: {name: *too-long}}
    - {refused: state, set: {/spec/state: Pause}}
  ClusterApprovalRequest:
    - set: {name: a23456789-123456789-123456789-123456789-123456789-123456789-123-before-prod}
  ClusterResourcePlacementEviction:
    - set: {}
    - set: {/spec/placementName: absent}
    - {refused: PickFixed, set: {/spec/placementName: fixed}}
  ClusterResourcePlacementDisruptionBudget:
    - set: {/spec/maxUnavailable: 100%}
    - set: {name: all, /spec/minAvailable: 0}
    - {refused: not both, set: {/spec: {maxUnavailable: 1, minAvailable: 1}}}
    - {refused: maxUnavailable, set: {/spec/maxUnavailable: -1}}
    - {refused: minAvailable, set: {/spec/minAvailable: "1"}}
    - {refused: PickAll, set: {name: all, /spec/maxUnavailable: 1}}
    - {refused: PickAll, set: {name: all, /spec/minAvailable: 50%}}
  ClusterResourceEnvelope:
    - {refused: data, set: {/data: {}}}
  MemberCluster:
    - set: {name: *longest, /spec/taints: [&taint {key: example.com/a, effect: NoSchedule}, {key: example.com/a, value: b, effect: NoSchedule}]}
    - {refused: metadata.name, set: {name: *too-long}}
    - {refused: heartbeatPeriodSeconds, set: {/spec/heartbeatPeriodSeconds: 601}}
    - {refused: listed twice, set: {/spec/taints: [*taint, *taint]}}
    - {refused: "taints[0].key", set: {/spec/taints: [{key: "", effect: NoSchedule}]}}
    - {refused: "taints[0].value", set: {/spec/taints: [{key: a, value: "@", effect: NoSchedule}]}}
  WasmPolicy:
    - set: {/spec/limits: {fuel: 100000000000, timeoutSeconds: 60, memoryMiB: 1024, outputMiB: 128, logKiB: 1024}}
    - {refused: limits.fuel, set: {/spec/limits/fuel: 100000000001}}
    - {refused: limits.timeoutSeconds, set: {/spec/limits/timeoutSeconds: 0}}
    - {refused: limits.memoryMiB, set: {/spec/limits/memoryMiB: 1025}}
    - {refused: "builtin:NAME", set: {/spec/module: images}}
    - {refused: NAME/KEY, set: {/spec/module: "configmap:mine"}}
    - {refused: DIGEST, set: {/spec/module: "oci://registry.example/mine:1"}}
    - {refused: need values, set: {/spec/match/clusters: *no-values}}

# Each is stored with `from`, and then replaced by the base with `set`.
edits:
  Placement:
    - {from: {}, set: {policy: *one}}
    - {from: {policy: {tolerations: [{key: a}]}}, set: {policy: {}}}
    - {from: {}, set: {strategy: {type: External}}}
    - {refused: cannot be removed, from: {policy: *one}, set: {}}
    - {refused: placementType is immutable, from: {policy: *one}, set: {policy: {}}}
    - {refused: cannot leave External, from: {strategy: {type: External}}, set: {strategy: {}}}
    - {refused: cannot leave External, from: {strategy: {type: External}}, set: {}}
    - {refused: listed twice, from: {policy: {tolerations: [{key: a}]}}, set: {policy: {tolerations: [{key: a}, {key: a}]}}}
    - {refused: needs a key, from: {policy: {}}, set: {policy: {tolerations: [{value: b}]}}}
    - {refused: leeway.dev/paused, from: {annotations: {leeway.dev/paused: "true"}}, set: {annotations: {leeway.dev/paused: "no"}}}
  ClusterResourcePlacement:
    - {refused: statusReportingScope is immutable, from: {/spec/statusReportingScope: NamespaceAccessible}, set: {}}
    - {refused: is namespaced, from: {}, set: {selectors: [*web]}}
  ResourcePlacement:
    - {from: {/spec/statusReportingScope: NamespaceAccessible}, set: {}}
  Override:
    - {refused: added or removed, from: {}, set: {/spec/placement: {name: a}}}
    - {refused: added or removed, from: {/spec/placement: {name: a}}, set: {}}
    - {from: {/spec/placement: {name: a}}, set: {/spec/placement: {name: b}}}
  ResourceOverride:
    - {refused: scope is immutable, from: {/spec/placement: {name: a}}, set: {/spec/placement: {name: a, scope: Namespaced}}}
  Run:
    - {from: {}, set: {/spec/state: Run}}
    - {from: {/spec/state: Run}, set: {/spec/state: Stop}}
    - {from: {/spec/state: Stop}, set: {/spec/state: Run}}
    - {refused: state goes, from: {}, set: {/spec/state: Stop}}
    - {refused: state goes, from: {/spec/state: Run}, set: {}}
    - {refused: placementName is immutable, from: {}, set: {/spec/placementName: b}}
    - {refused: stagedRolloutStrategyName is immutable, from: {}, set: {/spec/stagedRolloutStrategyName: b}}
    - {refused: resourceSnapshotIndex is immutable, from: {}, set: {/spec/resourceSnapshotIndex: "1"}}
  ClusterApprovalRequest:
    - {refused: spec is immutable, from: {}, set: {/spec/targetStage: b}}
  ClusterResourcePlacementEviction:
    - {refused: spec is immutable, from: {}, set: {/spec/clusterName: west}}
