// Gives every kind of answer, as its settings say.

/** @type {import("./leeway/types.js").Policy<{say: any}>} */
export default {
  name: "every-hook",
  settings: { say: "" },

  check({ say }) {
    if (say === "nonsense") {
      throw new Error("say makes no sense");
    }
  },

  related: () => [{ apiVersion: "v1", kind: "Service" }],

  render({ object, cluster, placement, overrides, settings }) {
    console.log("rendering for", cluster.name);
    if (settings.say === "crash") {
      object.data.first = overrides[0].name;
    }
    object.data.placement = placement?.name;
    return { verdict: "deliver", details: { edits: [{ path: "/data/placement", by: "the details" }] } };
  },

  tolerate({ desired, related, now, settings }) {
    if (settings.say !== "desired") {
      return {};
    }
    const paths = ["/data/colour", "/data/size"];
    const verdict = { paths, desired: { ...desired, immutable: true }, askAgainAt: now + 2 ** 32 };
    return { verdict, reasons: [related[0].kind, "é"] };
  },

  drift({ manifest, strategy, settings }) {
    if (settings.say === "fail") {
      throw new Error("it cannot decide");
    }
    const body = { ...manifest, immutable: true };
    /** @type {Record<string, import("./leeway/types.js").Action>} */
    const actions = {
      none: "none",
      hold: { hold: "Held" },
      create: { create: body },
      apply: { apply: { body, fieldManager: strategy.type, force: true } },
      "merge-patch": { "merge-patch": { immutable: true } },
    };
    const action = actions[settings.say];
    const differences = [
      { path: "/a", valueInHub: "hub" },
      { path: "/b", valueInMember: "member" },
    ];
    return action ? { verdict: { differences, action }, reasons: ["decided"] } : {};
  },

  takeover: ({ previous, settings }) => ({ verdict: settings.say || undefined, reasons: [`it was ${previous}`] }),

  remove: ({ reason, settings }) => ({ verdict: settings.say || undefined, reasons: [`it was ${reason}`] }),

  health({ live, completed, now, previous, settings }) {
    const verdict = { readiness: settings.say || undefined, askAgainAt: completed ? now + 2 ** 32 : undefined };
    return { verdict, reasons: [`${live.kind} was ${previous}`] };
  },
};
