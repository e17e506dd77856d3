//! How much of the hub one placement may take, and one namespace within it. The manual has the same table.

const MIB: usize = 1 << 20;

pub const OBJECTS: Limit = Limit { what: "objects", unit: 1, per_namespace: 10_000, per_placement: 20_000 };
pub const SELECTED_BYTES: Limit =
    Limit { what: "MiB of selected objects", unit: MIB, per_namespace: 64 * MIB, per_placement: 128 * MIB };
/// Each override goes into the sandbox once for each object that it reaches.
pub const OVERRIDE_BYTES: Limit = Limit {
    what: "MiB of overrides, each counted once for every object that it reaches",
    unit: MIB,
    per_namespace: 32 * MIB,
    per_placement: 256 * MIB,
};
pub const RENDERED_BYTES: Limit = Limit {
    what: "MiB of objects changed by overrides and policies, over all clusters",
    unit: MIB,
    per_namespace: 256 * MIB,
    per_placement: 512 * MIB,
};
pub const RENDER_SECONDS: Limit =
    Limit { what: "seconds of rendering", unit: 1, per_namespace: 60, per_placement: 600 };
/// A schedule has an entry for each, and must fit in one object.
pub const CLUSTERS: usize = 3000;

/// The room for a placement's history. `sharing` counts the ResourcePlacements of its namespace, and is 0 for any other.
pub fn history_bytes(sharing: usize) -> usize {
    SELECTED_BYTES.per_namespace.checked_div(sharing).unwrap_or(SELECTED_BYTES.per_placement)
}

#[derive(Clone, Copy)]
pub struct Limit {
    what: &'static str,
    unit: usize,
    pub per_namespace: usize,
    pub per_placement: usize,
}

impl Limit {
    pub fn passed(self) -> String {
        format!("the placement is over its budget of {} {}; split it", self.per_placement / self.unit, self.what)
    }

    /// The cluster-scoped objects count as one namespace, whose name is empty.
    pub fn passed_in(self, namespace: &str) -> String {
        let who = match namespace {
            "" => "the cluster-scoped objects are over their".to_owned(),
            name => format!("the namespace {name} is over its"),
        };
        format!("{who} budget of {} {}", self.per_namespace / self.unit, self.what)
    }
}
