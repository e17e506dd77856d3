# For the languages that can try to open a file. JavaScript has no way to.
cases:
  - name: an attempt at this file stops the policy
    settings: {say: read}
    render:
      object: {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {}}
    expect: {member: {error: tried to use a file}}
