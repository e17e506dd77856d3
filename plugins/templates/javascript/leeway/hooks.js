// Tells `leeway policy build` which hooks the policy has.

import policy from "../policy.js";

console.log("hooks:", ...["render", "tolerate", "drift", "takeover", "remove"].filter((hook) => hook in policy));
