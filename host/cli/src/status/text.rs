//! The overview, for a terminal.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use anstyle::Style;
use jiff::Timestamp;
use leeway_api::policy::ShadowSample;
use leeway_api::progress::Phase;
use leeway_api::work::PatchDetail;
use leeway_api::{condition, keys};
use leeway_engine::summary::{MemberState, Severity};

use super::hubs::Hub;
use super::overview::{Member, Overview, Policy, ReleasedOn};
use super::placement::Placement;
use super::sources::Detail;
use crate::output::{self, BOLD, DIM, GREEN, RED, YELLOW, indented, one_line};

const MOST_NAMES: usize = 8;
const LONGEST_VALUE: usize = 120;

/// Its second cell is a state, which is coloured.
struct Row {
    cells: Vec<String>,
    health: Health,
    notes: Vec<String>,
}

/// Rows are listed in this order.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
enum Health {
    Bad,
    Pending,
    Good,
}

impl From<bool> for Health {
    fn from(is_good: bool) -> Self {
        if is_good { Self::Good } else { Self::Bad }
    }
}

pub fn render(overview: &Overview, now: Timestamp) -> String {
    let nothing = match &overview.namespace {
        Some(namespace) if overview.placements.is_empty() => format!("No ResourcePlacements in {namespace}.\n"),
        None if overview.members.is_empty() => "No members. Add one with `leeway join`.\n".to_owned(),
        _ => String::new(),
    };
    // A placement's status does not say whether a cluster that waits is ready on what it has.
    let counted = if overview.detail == Detail::PlacementStatus { "UPDATED AND READY" } else { "CLUSTERS READY" };
    let mut tables = vec![
        table(&["HUB", "STATE", "LEADER", "SEEN"], overview.hubs.iter().map(|it| hub(it, now))),
        nothing,
        table(&["PLACEMENT", "STATE", counted, "ROLLOUT"], overview.placements.iter().map(placement)),
        table(&["MEMBER", "STATE", "MODE", "SEEN", "LABELS"], overview.members.iter().map(|it| member(it, now))),
        table(&["POLICY", "STATE", "MODE", "HOOKS", "MODULE"], overview.policies.iter().map(policy)),
        section("WARNINGS", overview.warnings.iter().map(|text| format!("{}\n", one_line(text))).collect()),
        held_removals(overview),
        released(overview),
        drift(overview),
    ];
    tables.retain(|lines| !lines.is_empty());
    tables.join("\n")
}

pub fn ago(time: Option<Timestamp>, now: Timestamp) -> String {
    match time.map(|time| now.as_second() - time.as_second()) {
        None => "never".into(),
        Some(seconds @ ..120) => format!("{}s ago", seconds.max(0)),
        Some(seconds @ ..7200) => format!("{}m ago", seconds / 60),
        Some(seconds) => format!("{}h ago", seconds / 3600),
    }
}

fn hub(hub: &Hub, now: Timestamp) -> Row {
    let (state, note) = match hub.running {
        true => ("Running", ""),
        false => ("NotRunning", "no Leeway process leads, so what follows may be out of date"),
    };
    let leader = hub.leader.clone().unwrap_or_else(|| "none".into());
    Row {
        cells: vec![hub.name.clone(), state.into(), leader, ago(hub.last_renewed, now)],
        health: hub.running.into(),
        notes: vec![note.into()],
    }
}

fn member(member: &Member, now: Timestamp) -> Row {
    let seen = ago(member.last_heartbeat.as_ref().map(|beat| beat.0), now);
    let labels: Vec<_> = member.labels.iter().map(|(key, value)| format!("{key}={value}")).collect();
    let is_well = member.state == MemberState::Healthy;
    let note = match is_well && !member.enforces_policies {
        true => "a stock agent: it keeps no drift, takeover or removal policy".to_owned(),
        false => member.message.clone(),
    };
    let mut notes = vec![note];
    notes.extend(member.secrets.map(|shortfall| shortfall.explain()));
    if member.cordoned {
        notes.push(format!("cordoned, until you run: leeway uncordon {}", member.name));
    }
    Row {
        cells: vec![member.name.clone(), format!("{:?}", member.state), member.mode.into(), seen, labels.join(",")],
        health: is_well.into(),
        notes,
    }
}

fn placement(placement: &Placement) -> Row {
    let cause = placement.causes.first();
    // The first stage that is not passed may be only another cluster's wait for the cause to end.
    let state = cause.filter(|it| it.severity != Severity::Waiting).map_or(&placement.state, |it| &it.reason);
    let mut rollout: Vec<&str> = placement.phase.as_deref().into_iter().collect();
    for (holds, word) in [(placement.paused, "Paused"), (placement.rolled_back, "RolledBack")] {
        if holds && !rollout.contains(&word) {
            rollout.push(word);
        }
    }
    let health = match cause.map(|cause| cause.severity) {
        _ if rollout.contains(&Phase::Failed.reason().as_str()) => Health::Bad,
        Some(Severity::Failed) => Health::Bad,
        _ if placement.settled && !placement.paused && !placement.rolled_back => Health::Good,
        _ => Health::Pending,
    };
    let counts = format!("{}/{}", placement.ready, placement.clusters);
    let cells = vec![placement.name.clone(), state.clone(), counts, rollout.join(",")];
    Row { cells, health, notes: placement.notes.clone() }
}

fn policy(policy: &Policy) -> Row {
    const SHADOW_SAMPLES: usize = 3;
    let mut notes = vec![policy.message.clone()];
    notes.extend(policy.signers.iter().map(|signer| one_line(&format!("signed by {signer}"))));
    if let Some(shadow) = &policy.shadow {
        let since = shadow.since.as_ref().map(|time| format!(" since {:.0}", time.0)).unwrap_or_default();
        let (ever, clusters, now) = (shadow.objects, shadow.clusters, shadow.objects_now);
        notes.push(format!("would have changed {ever} objects on {clusters} clusters{since}; {now} at this moment"));
        let samples = shadow.samples.iter().take(SHADOW_SAMPLES);
        notes.extend(samples.map(|it| one_line(&format!("{} on {}: {}", it.object, it.cluster, it.change))));
    }
    let has_failed = policy.shadow.iter().flat_map(|shadow| &shadow.samples).any(ShadowSample::is_failure);
    let state = if policy.ready { "Ready" } else { "NotReady" };
    let mode = format!("{:?}", policy.mode);
    let cells = vec![policy.name.clone(), state.into(), mode, policy.hooks.join(","), policy.module.clone()];
    Row { cells, health: (policy.ready && !has_failed).into(), notes }
}

/// Empty if there are no rows.
fn table(headings: &[&str], rows: impl Iterator<Item = Row>) -> String {
    let mut rows: Vec<_> = rows.collect();
    if rows.is_empty() {
        return String::new();
    }
    rows.sort_by_key(|row| row.health);
    let mut aligned = output::aligned(headings, rows.iter().map(|row| &row.cells));
    let line = |mut cells: Vec<String>, state: Style| {
        cells[1] = format!("{state}{}{state:#}", cells[1]);
        cells.join("  ").trim_end().to_owned()
    };
    let mut text = format!("{BOLD}{}{BOLD:#}\n", line(aligned.remove(0), Style::new()));
    for (row, cells) in rows.iter().zip(aligned) {
        let (state, notes) = match row.health {
            Health::Bad => (RED, Style::new()),
            Health::Pending => (YELLOW, Style::new()),
            Health::Good => (GREEN, DIM),
        };
        text += &line(cells, state);
        text += "\n";
        for note in &row.notes {
            text.extend(indented(note, "  ").lines().map(|line| format!("  {notes}{line}{notes:#}\n")));
        }
    }
    text
}

fn held_removals(overview: &Overview) -> String {
    let lines = overview.held_removals.iter().map(|held| {
        let place = held.cluster.as_ref().map(|cluster| format!(" on {cluster}")).unwrap_or_default();
        let subject = one_line(&format!("{}{place}", held.placement));
        format!("{YELLOW}{subject}{YELLOW:#}: {}\n", indented(&held.message, "  "))
    });
    section("HELD REMOVALS", lines.collect())
}

fn released(overview: &Overview) -> String {
    let line = |ReleasedOn { cluster, objects }: &ReleasedOn| {
        let more = match objects.count.saturating_sub(objects.names.len()) {
            0 => String::new(),
            more => format!(" and {more} more"),
        };
        let objects = one_line(&format!("{} {}{more}", objects.kind, objects.names.join(", ")));
        format!("{YELLOW}{}{YELLOW:#}: {objects}\n", one_line(cluster))
    };
    section(&format!("RELEASED (labelled {})", keys::RELEASED), overview.released.iter().map(line).collect())
}

/// The most widespread comes first.
fn drift(overview: &Overview) -> String {
    let mut groups: Vec<_> = overview.drift.iter().collect();
    groups.sort_by_key(|(_, clusters)| Reverse(clusters.len()));
    let mut text = String::new();
    for (drift, clusters) in groups {
        let place = one_line(&format!("of {}, on {}", drift.placement, names(clusters)));
        text += &format!("{YELLOW}{}{YELLOW:#} {place}\n", one_line(&drift.object));
        text.extend(drift.differences.iter().map(|it| format!("  {}\n", difference(it))));
    }
    section("DRIFT", text)
}

pub fn difference(PatchDetail { path, value_in_hub, value_in_member }: &PatchDetail) -> String {
    let value = |value: &Option<String>| match value {
        Some(text) => condition::shortened(text, LONGEST_VALUE),
        None => "(absent)".to_owned(),
    };
    one_line(&format!("{path}: hub {}, member {}", value(value_in_hub), value(value_in_member)))
}

pub fn section(heading: &str, body: String) -> String {
    if body.is_empty() { body } else { format!("{BOLD}{heading}{BOLD:#}\n{body}") }
}

pub fn names(clusters: &BTreeSet<String>) -> String {
    let first = clusters.iter().take(MOST_NAMES).cloned().collect::<Vec<_>>().join(", ");
    match clusters.len().saturating_sub(MOST_NAMES) {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}
