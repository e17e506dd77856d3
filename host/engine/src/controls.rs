//! The annotations by which users steer a placement's rollout.

use jiff::SignedDuration;
use leeway_api::placement::Placement;
use leeway_api::strategy::RolloutType;
use leeway_api::{annotation, keys};

/// Three times a Deployment's own, so that its reason comes first. Other kinds have none, and a StatefulSet is slow.
const PROGRESS_DEADLINE: SignedDuration = SignedDuration::from_mins(30);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Controls {
    /// Whether only staged runs change its clusters.
    pub is_staged: bool,
    /// The strategy of the runs that the hub starts.
    pub staged_strategy: Option<String>,
    pub is_paused: bool,
    pub rollback_to: Option<i64>,
    pub auto_rollback: bool,
    pub retry: Option<i64>,
    pub progress_deadline: SignedDuration,
}

impl Controls {
    /// A value that cannot be read is an error, since taking it for "not set" could release what was meant to wait.
    pub fn of(placement: &Placement) -> Result<Self, String> {
        let flag = |key| read(placement, key, "\"true\" or \"false\"", |text| text.parse::<bool>().ok());
        let revision =
            |key| read(placement, key, "a revision's number", |text| text.parse::<i64>().ok().filter(|it| *it > 0));
        let name = |text: &str| Some(text.to_owned()).filter(|it| !it.is_empty());
        let staged_strategy = read(placement, keys::STAGED_STRATEGY, "a strategy's name", name)?;
        let deadline = read(placement, keys::PROGRESS_DEADLINE, "a duration such as 15m or 1h30m", |text| {
            hours_minutes_seconds(text).filter(SignedDuration::is_positive)
        })?;
        Ok(Self {
            is_staged: staged_strategy.is_some() || placement.spec.strategy().rollout_type == RolloutType::External,
            staged_strategy,
            is_paused: flag(keys::PAUSED)?.unwrap_or(false),
            rollback_to: revision(keys::ROLLBACK_TO)?,
            auto_rollback: flag(keys::AUTO_ROLLBACK)?.unwrap_or(false),
            retry: revision(keys::RETRY)?,
            progress_deadline: deadline.unwrap_or(PROGRESS_DEADLINE),
        })
    }
}

/// The refresh that was last asked for; 0 if none.
pub fn refresh(placement: &Placement) -> u64 {
    annotation(&placement.metadata, keys::REFRESH).and_then(|text| text.parse().ok()).unwrap_or(0)
}

/// None unless it is positive.
pub fn duration(text: &str) -> Option<SignedDuration> {
    text.parse().ok().filter(SignedDuration::is_positive)
}

/// A duration as Kubernetes writes one, such as `1h30m`. Its parts may come in any order, and it may be zero.
pub fn hours_minutes_seconds(text: &str) -> Option<SignedDuration> {
    let part = |part: &str| {
        let number = part.strip_suffix(['h', 'm', 's'])?;
        let is_plain = number.chars().all(|digit| digit.is_ascii_digit() || digit == '.');
        if is_plain { part.parse::<SignedDuration>().ok() } else { None }
    };
    let mut parts = text.split_inclusive(['h', 'm', 's']).map(part);
    let first = parts.next()??;
    parts.try_fold(first, |sum, part| sum.checked_add(part?))
}

fn read<T>(
    placement: &Placement,
    key: &str,
    expected: &str,
    parse: impl Fn(&str) -> Option<T>,
) -> Result<Option<T>, String> {
    let Some(text) = annotation(&placement.metadata, key) else { return Ok(None) };
    parse(text.trim()).map(Some).ok_or_else(|| format!("the annotation {key} takes {expected}, not {text:?}"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn with(key: &str, value: &str) -> Result<Controls, String> {
        let placement = json!({"metadata": {"annotations": {key: value}}, "spec": {"resourceSelectors": []}});
        Controls::of(&serde_json::from_value(placement).unwrap())
    }

    #[test]
    fn a_value_that_cannot_be_read_is_named_and_never_taken_for_unset() {
        assert!(with(keys::PAUSED, "true").unwrap().is_paused);
        assert_eq!(with(keys::PROGRESS_DEADLINE, "1h30m").unwrap().progress_deadline.as_mins(), 90);
        for (key, value) in [
            (keys::PAUSED, "yes"),
            (keys::AUTO_ROLLBACK, "True"),
            (keys::ROLLBACK_TO, "previous"),
            (keys::ROLLBACK_TO, "0"),
            (keys::PROGRESS_DEADLINE, "600"),
            (keys::PROGRESS_DEADLINE, "0s"),
            (keys::STAGED_STRATEGY, " "),
        ] {
            let problem = with(key, value).unwrap_err();
            assert!(problem.contains(key) && problem.ends_with(&format!("{value:?}")), "{problem}");
        }
    }

    #[test]
    fn a_duration_is_the_sum_of_its_parts() {
        let seconds = |text| hours_minutes_seconds(text).map(|it| it.as_secs());
        assert_eq!(["0s", "30m1h", "1.5h30m"].map(seconds), [Some(0), Some(5400), Some(7200)]);
        assert_eq!(["", "h", "1", "1d", "-1h", "1h 1m", "5ms"].map(seconds), [None; 7]);
    }

    #[test]
    fn naming_a_strategy_makes_a_placement_staged_whatever_its_type() {
        assert!(with(keys::STAGED_STRATEGY, "rings").unwrap().is_staged);
        assert!(!with(keys::PAUSED, "false").unwrap().is_staged);
    }
}
