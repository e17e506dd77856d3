# Cases for `promtool test rules`. chart.rs runs them beside the rules that the chart renders.
rule_files: [rules.json]
evaluation_interval: 1m
tests:
  - name: a short gap between leaders is no outage, and a shard that leads is no hub
    interval: 1m
    input_series:
      - {series: 'leeway_hub_caches_current{pod="a"}', values: 1x10 stale}
      - {series: 'leeway_hub_caches_current{pod="b"}', values: _x13 1x10 stale}
      - {series: 'leeway_leader{pod="shard"}', values: 1x40}
    alert_rule_test:
      - {alertname: LeewayHubNotLeading, eval_time: 12m, exp_alerts: []}
      - {alertname: LeewayHubNotLeading, eval_time: 20m, exp_alerts: []}
      - {alertname: LeewayHubNotLeading, eval_time: 27m, exp_alerts: []}
      - alertname: LeewayHubNotLeading
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "No Leeway hub leads and sees the fleet."
              description: "Nothing is delivered, and Leeway's other alerts cannot fire. See the hub's /healthz and its log."

  - name: a leader that cannot watch is an outage
    interval: 1m
    input_series:
      - {series: 'leeway_hub_caches_current{pod="a"}', values: 0x10}
    alert_rule_test:
      - {alertname: LeewayHubNotLeading, eval_time: 4m, exp_alerts: []}
      - alertname: LeewayHubNotLeading
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "No Leeway hub leads and sees the fleet."
              description: "Nothing is delivered, and Leeway's other alerts cannot fire. See the hub's /healthz and its log."

  - name: a placement that waits for a person alerts only with an unready cluster
    interval: 1m
    input_series:
      - {series: 'leeway_placement_ready{placement="shop", pod="a"}', values: 0x40}
      - {series: 'leeway_rollout_phase{placement="shop", phase="RollingOut", pod="a"}', values: 1x40}
      - {series: 'leeway_rollout_phase{placement="shop", phase="Paused", pod="a"}', values: 0x40}
      - {series: 'leeway_placement_ready{placement="waits", pod="a"}', values: 0x40}
      - {series: 'leeway_rollout_phase{placement="waits", phase="WaitingForApproval", pod="a"}', values: 1x40}
      - {series: 'leeway_placement_unready_clusters{placement="waits", pod="a"}', values: 0x40}
      - {series: 'leeway_placement_ready{placement="broken", pod="a"}', values: 0x40}
      - {series: 'leeway_rollout_phase{placement="broken", phase="Paused", pod="a"}', values: 1x40}
      - {series: 'leeway_placement_unready_clusters{placement="broken", pod="a"}', values: 1x40}
      - {series: 'leeway_placement_ready{placement="well", pod="a"}', values: 1x40}
    alert_rule_test:
      - {alertname: LeewayPlacementNotReady, eval_time: 29m, exp_alerts: []}
      - alertname: LeewayPlacementNotReady
        eval_time: 31m
        exp_alerts:
          - exp_labels: {severity: warning, placement: shop}
            exp_annotations:
              summary: "The placement shop is not ready."
              description: "`leeway status` names the cluster and the object."
          - exp_labels: {severity: warning, placement: broken}
            exp_annotations:
              summary: "The placement broken is not ready."
              description: "`leeway status` names the cluster and the object."

  - name: a failure outlasts a change of leader, and ends with its cause
    interval: 1m
    input_series:
      - {series: 'leeway_rollout_phase{placement="shop", phase="Failed", pod="a"}', values: 1x5 stale}
      - {series: 'leeway_rollout_phase{placement="shop", phase="Failed", pod="b"}', values: _x7 1x3 0x5}
      - {series: 'leeway_rollout_phase{placement="well", phase="Failed", pod="a"}', values: 0x20}
      - {series: 'leeway_rollout_phase{placement="well", phase="Complete", pod="a"}', values: 1x20}
    alert_rule_test:
      - {alertname: LeewayRolloutFailed, eval_time: 2m, exp_alerts: []}
      - alertname: LeewayRolloutFailed
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: critical, placement: shop, phase: Failed}
            exp_annotations:
              summary: "The rollout of shop has failed."
              description: "`leeway status` names the cluster and the object. Fix it, or go back with `leeway rollout undo`."
      - {alertname: LeewayRolloutFailed, eval_time: 11m, exp_alerts: []}

  - name: a stalled rollout
    interval: 1m
    input_series:
      - {series: 'leeway_rollout_phase{placement="shop", phase="Stalled", pod="a"}', values: 1x20}
      - {series: 'leeway_rollout_phase{placement="well", phase="Stalled", pod="a"}', values: 0x20}
    alert_rule_test:
      - {alertname: LeewayRolloutStalled, eval_time: 14m, exp_alerts: []}
      - alertname: LeewayRolloutStalled
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, placement: shop, phase: Stalled}
            exp_annotations:
              summary: "The rollout of shop cannot go on by itself."
              description: "`leeway status` says what is in the way."

  - name: an approval that nobody gives
    interval: 1m
    input_series:
      - {series: 'leeway_rollout_phase{placement="shop", phase="WaitingForApproval", pod="a"}', values: 1x70}
      - {series: 'leeway_rollout_phase{placement="timed", phase="Waiting", pod="a"}', values: 1x70}
    alert_rule_test:
      - {alertname: LeewayApprovalWaiting, eval_time: 59m, exp_alerts: []}
      - alertname: LeewayApprovalWaiting
        eval_time: 61m
        exp_alerts:
          - exp_labels: {severity: info, placement: shop, phase: WaitingForApproval}
            exp_annotations:
              summary: "The rollout of shop waits for approval."
              description: "`leeway rollout approve` lets the stage go ahead."

  - name: a forgotten pause
    interval: 1m
    input_series:
      - {series: 'leeway_rollout_paused{placement="shop", pod="a"}', values: 1x1510}
      - {series: 'leeway_rollout_paused{placement="resumed", pod="a"}', values: 1x600 0x910}
    alert_rule_test:
      - {alertname: LeewayRolloutPaused, eval_time: 23h, exp_alerts: []}
      - alertname: LeewayRolloutPaused
        eval_time: 25h
        exp_alerts:
          - exp_labels: {severity: info, placement: shop}
            exp_annotations:
              summary: "The placement shop is still paused."
              description: "No cluster gets a new revision until `leeway rollout resume`."

  - name: a rollback
    interval: 1m
    input_series:
      - {series: 'leeway_rollout_rolled_back{placement="shop", pod="a"}', values: 1x10}
      - {series: 'leeway_rollout_rolled_back{placement="well", pod="a"}', values: 0x10}
    alert_rule_test:
      - {alertname: LeewayRolledBack, eval_time: 4m, exp_alerts: []}
      - alertname: LeewayRolledBack
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, placement: shop}
            exp_annotations:
              summary: "The placement shop is rolled back."
              description: "Its clusters run an earlier revision than the hub holds. `leeway status` says how to go on."

  - name: a held removal, and one whose placement is deleted
    interval: 1m
    input_series:
      - {series: 'leeway_placement_removal_held{placement="shop", pod="a"}', values: 1x20}
      - {series: 'leeway_placement_removal_held{placement="deleted", pod="a"}', values: 1x10 stale}
    alert_rule_test:
      - {alertname: LeewayRemovalHeld, eval_time: 14m, exp_alerts: []}
      - alertname: LeewayRemovalHeld
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, placement: shop}
            exp_annotations:
              summary: "A removal by shop is held."
              description: "`leeway status` names the objects, and gives any command that approves it."

  - name: a member that stays away, and one that comes back
    interval: 1m
    input_series:
      - {series: 'leeway_member_healthy{member="west", pod="a"}', values: 0x20}
      - {series: 'leeway_member_healthy{member="east", pod="a"}', values: 0x8 1x12}
    alert_rule_test:
      - {alertname: LeewayMemberUnhealthy, eval_time: 9m, exp_alerts: []}
      - alertname: LeewayMemberUnhealthy
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, member: west}
            exp_annotations:
              summary: "The member west is not healthy."
              description: "Changes may not reach it. `leeway status` gives its state and the cause."

  - name: a policy that does not load
    interval: 1m
    input_series:
      - {series: 'leeway_policy_ready{policy="images", pod="a"}', values: 0x20}
      - {series: 'leeway_policy_ready{policy="well", pod="a"}', values: 1x20}
    alert_rule_test:
      - {alertname: LeewayPolicyNotReady, eval_time: 9m, exp_alerts: []}
      - alertname: LeewayPolicyNotReady
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, policy: images}
            exp_annotations:
              summary: "The WasmPolicy images has not loaded."
              description: "Its last good version stays in force, or else what it matches is held. `leeway status` gives the error."
