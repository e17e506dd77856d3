//! Counts the seeds that reach each path, since a check that is never reached cannot fail.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

/// What has happened in one seed.
pub type Reached = BTreeSet<&'static str>;

#[derive(Default)]
pub struct Coverage(BTreeMap<&'static str, u64>);

impl Coverage {
    pub fn add(&mut self, reached: Reached) {
        reached.into_iter().for_each(|path| *self.0.entry(path).or_default() += 1);
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|(path, seeds)| writeln!(formatter, "{seeds:>7}  {path}"))
    }
}
