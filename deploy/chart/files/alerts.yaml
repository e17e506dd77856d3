# A Prometheus rule file, which templates/monitoring.yaml wraps in a PrometheusRule.
#
# Only the leading hub serves these gauges. Dropping `instance` and `pod`, and looking back two minutes, keeps an alert
# from starting afresh when another pod takes over. So each `for` must be longer than two minutes.
groups:
- name: leeway
  rules:
    - alert: LeewayHubNotLeading
      expr: absent(leeway_hub_caches_current == 1)
      for: 5m
      labels: {severity: critical}
      annotations:
        summary: "No Leeway hub leads and sees the fleet."
        description: "Nothing is delivered, and Leeway's other alerts cannot fire. See the hub's /healthz and its log."
    # A rollout that rests on purpose is not ready either, and counts only while a cluster is unready on what it has.
    - alert: LeewayPlacementNotReady
      expr: |-
        (
          max without (instance, pod) (last_over_time(leeway_placement_ready[2m])) == 0
          unless
          max without (instance, pod, phase) (
            last_over_time(leeway_rollout_phase{phase=~"Waiting|WaitingForApproval|Paused|RolledBack"}[2m])
          ) == 1
        )
        or min without (instance, pod) (last_over_time(leeway_placement_unready_clusters[2m])) > 0
      for: 30m
      labels: {severity: warning}
      annotations:
        summary: "The placement {{ $labels.placement }} is not ready."
        description: "`leeway status` names the cluster and the object."
    - alert: LeewayRolloutFailed
      expr: min without (instance, pod) (last_over_time(leeway_rollout_phase{phase="Failed"}[2m])) == 1
      for: 3m
      labels: {severity: critical}
      annotations:
        summary: "The rollout of {{ $labels.placement }} has failed."
        description: "`leeway status` names the cluster and the object. Fix it, or go back with `leeway rollout undo`."
    - alert: LeewayRolloutStalled
      expr: min without (instance, pod) (last_over_time(leeway_rollout_phase{phase="Stalled"}[2m])) == 1
      for: 15m
      labels: {severity: warning}
      annotations:
        summary: "The rollout of {{ $labels.placement }} cannot go on by itself."
        description: "`leeway status` says what is in the way."
    - alert: LeewayApprovalWaiting
      expr: min without (instance, pod) (last_over_time(leeway_rollout_phase{phase="WaitingForApproval"}[2m])) == 1
      for: 1h
      labels: {severity: info}
      annotations:
        summary: "The rollout of {{ $labels.placement }} waits for approval."
        description: "`leeway rollout approve` lets the stage go ahead."
    - alert: LeewayRolloutPaused
      expr: min without (instance, pod) (last_over_time(leeway_rollout_paused[2m])) == 1
      for: 24h
      labels: {severity: info}
      annotations:
        summary: "The placement {{ $labels.placement }} is still paused."
        description: "No cluster gets a new revision until `leeway rollout resume`."
    - alert: LeewayRolledBack
      expr: min without (instance, pod) (last_over_time(leeway_rollout_rolled_back[2m])) == 1
      for: 5m
      labels: {severity: warning}
      annotations:
        summary: "The placement {{ $labels.placement }} is rolled back."
        description: "Its clusters run an earlier revision than the hub holds. `leeway status` says how to go on."
    - alert: LeewayRemovalHeld
      expr: min without (instance, pod) (last_over_time(leeway_placement_removal_held[2m])) == 1
      for: 15m
      labels: {severity: warning}
      annotations:
        summary: "A removal by {{ $labels.placement }} is held."
        description: "`leeway status` names the objects, and gives any command that approves it."
    - alert: LeewayMemberUnhealthy
      expr: max without (instance, pod) (last_over_time(leeway_member_healthy[2m])) == 0
      for: 10m
      labels: {severity: warning}
      annotations:
        summary: "The member {{ $labels.member }} is not healthy."
        description: "Changes may not reach it. `leeway status` gives its state and the cause."
    - alert: LeewayPolicyNotReady
      expr: max without (instance, pod) (last_over_time(leeway_policy_ready[2m])) == 0
      for: 10m
      labels: {severity: warning}
      annotations:
        summary: "The WasmPolicy {{ $labels.policy }} has not loaded."
        description: "Its last good version stays in force, or else what it matches is held. `leeway status` gives the error."
