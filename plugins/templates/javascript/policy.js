// Labels each object with its cluster's region, and keeps one annotated `only-in` out of other regions.

import { label } from "./leeway/index.js";

/** @type {import("./leeway/types.js").Policy<{skip: string[]}>} */
export default {
  name: "my-policy",

  // Each setting, with its default. `skip` holds kinds to leave alone.
  settings: { skip: [] },

  render({ object, cluster, settings }) {
    if (settings.skip.includes(object.kind)) {
      return { verdict: "deliver" };
    }
    const region = label(cluster, "region");
    const onlyIn = object.metadata.annotations?.["only-in"] ?? region;
    if (onlyIn !== region) {
      return { verdict: "drop", reasons: [`it is only for ${onlyIn}`] };
    }
    object.metadata.labels = { ...object.metadata.labels, region };
    return { verdict: "deliver" };
  },
};
