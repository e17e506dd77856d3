//! Holds a mass removal until a user approves that very removal.

use jiff::Timestamp;
use kube::api::ObjectMeta;
pub use leeway_api::removal::History;
use leeway_api::{ObjectId, keys, short_hash_of};

/// A removal of no more than this many objects or clusters is never held.
const FEW: usize = 10;
/// Removals count as one until none has come for this long.
const WINDOW_SECONDS: u64 = 3600;
const MOST_NAMED: usize = 5;

/// A change to what one cluster has of a placement.
pub struct Change<'a> {
    /// What may be deleted, each with the UID of its hub object.
    pub removed: Vec<(&'a ObjectId, &'a str)>,
    /// How many objects stay, and how many are new.
    pub staying: usize,
    pub added: usize,
}

/// A removal that waits for approval.
#[derive(Clone, Debug)]
pub struct Held {
    /// What would go, such as "12 of 13 objects: …".
    pub what: String,
    pub token: String,
}

/// Holds a removal of more than ten objects and more than half of a placement, at once or with those just before it.
/// `cause` is the placement or Work that carries approvals. Returns the history to store with the removal.
pub fn check(change: &Change, history: &History, cause: &ObjectMeta, now: Timestamp) -> Result<History, Held> {
    let now = now.as_second().unsigned_abs();
    if change.removed.is_empty() {
        return Ok(history.clone());
    }
    let placed = change.removed.len() + change.staying;
    let peak = if now < history.at.saturating_add(WINDOW_SECONDS) { history.peak.max(placed) } else { placed };
    // Objects that come and go, such as Jobs, do not add up: only a placement that shrinks does.
    let lost = peak.saturating_sub(change.staying + change.added);
    let count = if is_mass(change.removed.len(), placed) {
        format!("{} of {placed} objects", change.removed.len())
    } else if is_mass(lost, peak) {
        format!("{lost} of {peak} objects, counting those that went just before")
    } else {
        return Ok(History { peak, at: now, approved: history.approved.clone() });
    };
    let mut removed = change.removed.clone();
    removed.sort();
    let token = short_hash_of(&(&removed, &cause.uid, cause.generation, &history.approved));
    if is_approved(&token, cause) {
        return Ok(History { approved: token, ..History::default() });
    }
    Err(Held { what: format!("{count} ({})", first_few(removed.iter().map(|(id, _)| id))), token })
}

/// Holds the withdrawal of a placement from more than ten clusters and more than half of those that have it.
pub fn check_withdrawal(clusters: usize, total: usize, placement: &ObjectMeta) -> Result<(), Held> {
    // The clusters are no part of the token, since a rollout takes them a few at a time.
    let token = short_hash_of(&(&placement.uid, placement.generation));
    if !is_mass(clusters, total) || is_approved(&token, placement) {
        return Ok(());
    }
    Err(Held { what: format!("every object from {clusters} of {total} clusters"), token })
}

fn is_mass(removed: usize, total: usize) -> bool {
    removed > FEW && removed * 2 > total
}

fn is_approved(token: &str, cause: &ObjectMeta) -> bool {
    let approval = leeway_api::annotation(cause, keys::APPROVE_REMOVAL);
    approval.is_some_and(|tokens| tokens.split(',').any(|given| given.trim() == token))
}

/// The first few of a list, and how many more there are.
pub fn first_few(mut all: impl Iterator<Item = impl ToString>) -> String {
    let first: Vec<String> = all.by_ref().take(MOST_NAMED).map(|item| item.to_string()).collect();
    match all.count() {
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    }
}

impl Held {
    /// Says how to approve it on `target`, such as `crp/shop`.
    pub fn message(&self, target: &str) -> String {
        let Self { what, token } = self;
        let command = format!("kubectl annotate --overwrite {target} {}={token}", keys::APPROVE_REMOVAL);
        format!("this would remove {what}; to go ahead, run: {command}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn remove(count: usize, staying: usize, history: &History, approval: &str, now: u64) -> Result<History, Held> {
        let ids: Vec<ObjectId> = (0..count).map(|number| ObjectId::of_namespace(&number.to_string())).collect();
        let annotations = Some([(keys::APPROVE_REMOVAL.to_owned(), format!("other, {approval}"))].into());
        let change = Change { removed: ids.iter().map(|id| (id, "uid")).collect(), staying, added: 0 };
        check(
            &change,
            history,
            &ObjectMeta { annotations, ..ObjectMeta::default() },
            Timestamp::from_second(now as i64).unwrap(),
        )
    }

    #[test]
    fn the_guard_needs_both_thresholds_and_a_token_that_is_used_once() {
        let none = History::default();
        assert!(remove(10, 0, &none, "", 0).is_ok() && remove(11, 11, &none, "", 0).is_ok());
        let held = remove(11, 10, &none, "", 0).unwrap_err();
        assert!(held.what.starts_with("11 of 21 objects (Namespace 0, Namespace 1, "), "{}", held.what);
        assert!(remove(12, 9, &none, &held.token, 0).is_err());
        let used = remove(11, 10, &none, &held.token, 0).unwrap();
        assert!(remove(11, 10, &used, &held.token, 0).is_err());
    }

    #[test]
    fn small_removals_add_up_until_they_pause() {
        let first = remove(8, 12, &History::default(), "", 100).unwrap();
        assert!(remove(4, 8, &first, "", 200).unwrap_err().what.starts_with("12 of 20 objects"));
        assert!(remove(4, 8, &first, "", 100 + WINDOW_SECONDS).is_ok());
    }

    #[test]
    fn a_withdrawal_from_most_of_a_large_fleet_is_held() {
        let is_held = |count, total| check_withdrawal(count, total, &ObjectMeta::default()).is_err();
        assert_eq!([is_held(10, 10), is_held(11, 22), is_held(11, 21)], [false, false, true]);
    }
}
