# A JSON patch for the ResourceOverride in hub/placement.yaml.
- op: replace
  path: /spec/policy/overrideRules/0/jsonPatchOverrides/0/value
  value: ${MEMBER-CLUSTER-LABEL-KEY-region}.registry.example.com/shop/web:broken
