apiVersion: placement.kubernetes-fleet.io/v1beta1
kind: ClusterStagedUpdateStrategy
metadata:
  name: canary-first
spec:
  stages:
    - name: canary
      labelSelector: {matchLabels: {env: staging}}
      afterStageTasks: [{type: TimedWait, waitTime: 10m}]
    - name: production
      labelSelector: {matchLabels: {env: production}}
      beforeStageTasks: [{type: Approval}]
