// Write Leeway policies in JavaScript. `Policy` in types.d.ts says what policy.js exports.

/**
 * A label's value, or an error that names the cluster and the label.
 * @param {import("./types.js").Cluster} cluster
 * @param {string} key
 */
export function label(cluster, key) {
  if (!Object.hasOwn(cluster.labels, key)) {
    throw new Error(`cluster ${cluster.name} has no label "${key}"`);
  }
  return cluster.labels[key];
}
