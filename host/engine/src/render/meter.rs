//! Holds a render to its share of the hub's memory and time.
#![allow(clippy::disallowed_methods, reason = "time spent in the sandbox can only be measured with a clock")]

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::Rendered;
use crate::budget;
use crate::policy::Policy;
use crate::revision::{Hold, Holds};

/// How long one render may spend finding the clusters on which a policy fails. Without a bound, a policy that spins on
/// every cluster would cost two calls for each.
const TIME_TO_FIND_FAULTS: Duration = Duration::from_secs(30);

/// How many bytes of changed objects each cluster may get.
#[derive(Clone, Copy)]
pub struct Allowance {
    per_namespace: usize,
    in_all: usize,
}

impl Allowance {
    /// For a placement on this many clusters. `used` is what its namespace's other ResourcePlacements have rendered.
    pub fn new(clusters: usize, used: usize) -> Self {
        let clusters = clusters.max(1);
        Self {
            per_namespace: budget::RENDERED_BYTES.per_namespace.saturating_sub(used) / clusters,
            in_all: budget::RENDERED_BYTES.per_placement / clusters,
        }
    }
}

pub struct Meter<'a> {
    allowance: Allowance,
    /// For each cluster, by namespace.
    bytes: Vec<HashMap<&'a str, usize>>,
}

impl<'a> Meter<'a> {
    pub fn new(allowance: Allowance, clusters: usize) -> Self {
        Self { allowance, bytes: vec![HashMap::new(); clusters] }
    }

    pub fn charge(&mut self, cluster: usize, scope: &'a str, bytes: usize, rendered: &mut Rendered) {
        let in_scope = self.bytes[cluster].entry(scope).or_default();
        *in_scope += bytes;
        if *in_scope > self.allowance.per_namespace {
            rendered.changed_bytes -= *in_scope;
            rendered.holds.add(scope, Hold::over_budget(budget::RENDERED_BYTES.passed_in(scope)));
        } else if rendered.changed_bytes > self.allowance.in_all {
            rendered.holds.add(Holds::ALL, Hold::over_budget(budget::RENDERED_BYTES.passed()));
        }
    }
}

pub struct Stopwatch<'a> {
    started: Instant,
    last_lap: Instant,
    first_fault: Option<Instant>,
    /// By namespace. Overrides are the only work that a tenant can add.
    in_overrides: HashMap<&'a str, Duration>,
}

impl<'a> Stopwatch<'a> {
    pub fn start() -> Self {
        let started = Instant::now();
        Self { started, last_lap: started, first_fault: None, in_overrides: HashMap::new() }
    }

    pub fn may_search_for_faults(&mut self) -> bool {
        self.first_fault.get_or_insert_with(Instant::now).elapsed() < TIME_TO_FIND_FAULTS
    }

    /// Notes that a policy has finished with one object.
    pub fn lap(&mut self, scope: &'a str, policy: &Policy) {
        let lap_started = std::mem::replace(&mut self.last_lap, Instant::now());
        if policy.version.spec.module == "builtin:fleet" {
            *self.in_overrides.entry(scope).or_default() += self.last_lap - lap_started;
        }
    }

    pub fn check(&self, scope: &str, holds: &mut Holds) {
        let limit = budget::RENDER_SECONDS;
        if self.in_overrides.get(scope).is_some_and(|spent| spent.as_secs() as usize >= limit.per_namespace) {
            holds.add(scope, Hold::over_budget(limit.passed_in(scope)));
        } else if (self.last_lap - self.started).as_secs() as usize >= limit.per_placement {
            holds.add(Holds::ALL, Hold::over_budget(limit.passed()));
        }
    }
}
