//! What a user has written on a placement to steer its rollout.

use std::collections::BTreeMap;

use leeway_api::keys;

use super::stages::STRATEGY;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Mode {
    #[default]
    Rolling,
    /// Users create the runs.
    External,
    /// The hub creates them.
    Automatic,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Controls {
    pub mode: Mode,
    pub is_paused: bool,
    pub rollback_to: Option<i64>,
    pub auto_rollback: bool,
    pub retry: Option<i64>,
    pub refresh: u64,
}

impl Controls {
    pub fn is_staged(self) -> bool {
        self.mode != Mode::Rolling
    }

    pub fn annotations(self) -> BTreeMap<String, String> {
        let annotations = [
            (keys::STAGED_STRATEGY, (self.mode == Mode::Automatic).then(|| STRATEGY.to_owned())),
            (keys::PAUSED, self.is_paused.then(|| "true".to_owned())),
            (keys::ROLLBACK_TO, self.rollback_to.map(|number| number.to_string())),
            (keys::AUTO_ROLLBACK, self.auto_rollback.then(|| "true".to_owned())),
            (keys::PROGRESS_DEADLINE, self.auto_rollback.then(|| "1m".to_owned())),
            (keys::RETRY, self.retry.map(|number| number.to_string())),
            (keys::REFRESH, (self.refresh > 0).then(|| self.refresh.to_string())),
        ];
        annotations.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
    }
}
