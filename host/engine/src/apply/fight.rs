//! Notices when something on the member undoes each repair, and slows the repairs down.

use std::collections::VecDeque;

use jiff::{SignedDuration, Timestamp};
use leeway_sandbox::answer::Difference;
use leeway_sdk::fields;
use serde_json::Value;

/// More than this many repairs within the window is a fight.
const MOST_REPAIRS: usize = 5;
const WINDOW: SignedDuration = SignedDuration::from_secs(10);
const PAUSE: SignedDuration = SignedDuration::from_secs(30);
/// The fight is over once a repair has lasted this long.
const CALM: SignedDuration = SignedDuration::from_secs(120);

#[derive(Default)]
pub struct Fight {
    repairs: VecDeque<Timestamp>,
    is_on: bool,
}

impl Fight {
    pub fn count_repair(&mut self, now: Timestamp) {
        self.is_on &= self.repairs.back().is_some_and(|last| now.duration_since(*last) < CALM);
        self.repairs.retain(|time| now.duration_since(*time) <= WINDOW);
        self.repairs.push_back(now);
        self.is_on |= self.repairs.len() > MOST_REPAIRS;
    }

    /// When the next repair may be made, if that is not now.
    pub fn next_repair(&self, now: Timestamp) -> Option<Timestamp> {
        self.repairs.back().map(|last| *last + PAUSE).filter(|next| self.is_on && now < *next)
    }
}

/// Names the fields that are fought over, and who last wrote them.
pub fn describe(differences: &[Difference], live: Option<&Value>) -> String {
    let blame = |difference: &Difference| match live.map(|live| fields::managers_of(live, &difference.path)) {
        None => "something keeps deleting it".to_owned(),
        // A field that was removed has no manager left to name.
        Some(managers) if managers.is_empty() => format!("something keeps removing {}", difference.path),
        Some(managers) => format!("{} keeps changing {}", managers.join(" or "), difference.path),
    };
    let mut fields: Vec<String> = differences.iter().take(3).map(blame).collect();
    if fields.is_empty() {
        fields.push("something keeps removing Leeway's owner reference or label".to_owned());
    }
    format!("{}; it is now repaired only every {} s", fields.join(", "), PAUSE.as_secs())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sixth_repair_in_ten_seconds_starts_a_fight_that_lasts_until_one_holds() {
        let at = |seconds| Timestamp::from_second(seconds).unwrap();
        let mut fight = Fight::default();
        for second in [0, 11, 12, 13, 14, 15] {
            fight.count_repair(at(second));
        }
        assert_eq!(fight.next_repair(at(16)), None);
        fight.count_repair(at(16));
        assert_eq!(fight.next_repair(at(17)), Some(at(46)));
        fight.count_repair(at(46));
        assert_eq!(fight.next_repair(at(47)), Some(at(76)));
        fight.count_repair(at(200));
        assert_eq!(fight.next_repair(at(201)), None);
    }
}
