// Tells `leeway policy build` which hooks the policy has.

import policy from "../policy.js";

const hooks = ["render", "tolerate", "drift", "takeover", "remove", "health"];

console.log("hooks:", ...hooks.filter((hook) => hook in policy));
