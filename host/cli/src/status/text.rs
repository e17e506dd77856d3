//! The overview, for a terminal.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::io::{self, Write};

use anstyle::Style;
use jiff::Timestamp;
use leeway_api::{condition, keys};

use super::hubs::Hub;
use super::overview::{Member, Overview, Placement, Policy, ReleasedOn};
use crate::output::{BOLD, DIM, GREEN, RED, YELLOW, one_line};

const MOST_NAMES: usize = 8;
const LONGEST_VALUE: usize = 120;

/// Its second cell is a state, which is coloured.
struct Row {
    cells: Vec<String>,
    is_well: bool,
    note: String,
}

pub fn write(overview: &Overview, out: &mut impl Write) -> io::Result<()> {
    if overview.members.is_empty() {
        writeln!(out, "No members. Add one with `leeway join`.")?;
    }
    let mut tables = vec![
        table(&["HUB", "STATE", "LEADER", "SEEN"], overview.hubs.iter().map(hub)),
        table(&["MEMBER", "STATE", "MODE", "SEEN", "LABELS"], overview.members.iter().map(member)),
        table(&["PLACEMENT", "STATE", "CLUSTERS READY"], overview.placements.iter().map(placement)),
        table(&["POLICY", "STATE", "MODE", "HOOKS", "MODULE"], overview.policies.iter().map(policy)),
        section("WARNINGS", overview.warnings.iter().map(|text| format!("{}\n", one_line(text))).collect()),
        held_removals(overview),
        released(overview),
        drift(overview),
    ];
    tables.retain(|lines| !lines.is_empty());
    out.write_all(tables.join("\n").as_bytes())
}

fn ago(time: Option<Timestamp>) -> String {
    match time.map(|time| Timestamp::now().as_second() - time.as_second()) {
        None => "never".into(),
        Some(seconds @ ..120) => format!("{}s ago", seconds.max(0)),
        Some(seconds @ ..7200) => format!("{}m ago", seconds / 60),
        Some(seconds) => format!("{}h ago", seconds / 3600),
    }
}

fn hub(hub: &Hub) -> Row {
    let (state, note) = match hub.running {
        true => ("Running", ""),
        false => ("NotRunning", "no Leeway process leads, so what follows may be out of date"),
    };
    let leader = hub.leader.clone().unwrap_or_else(|| "none".into());
    Row {
        cells: vec![hub.name.clone(), state.into(), leader, ago(hub.last_renewed)],
        is_well: hub.running,
        note: note.into(),
    }
}

fn member(member: &Member) -> Row {
    let seen = ago(member.last_heartbeat.as_ref().map(|beat| beat.0));
    let labels: Vec<_> = member.labels.iter().map(|(key, value)| format!("{key}={value}")).collect();
    let is_well = member.state == "Healthy";
    let note = match is_well && !member.enforces_policies {
        true => "a stock agent: it keeps no drift, takeover or removal policy".to_owned(),
        false => member.message.clone(),
    };
    Row {
        cells: vec![member.name.clone(), member.state.into(), member.mode.into(), seen, labels.join(",")],
        is_well,
        note,
    }
}

fn placement(placement: &Placement) -> Row {
    let cells =
        vec![placement.name.clone(), placement.state.clone(), format!("{}/{}", placement.ready, placement.clusters)];
    Row { cells, is_well: placement.settled, note: placement.message.clone() }
}

fn policy(policy: &Policy) -> Row {
    let note = match &policy.shadow {
        Some(shadow) if policy.ready => {
            format!("would change {} objects on {} clusters", shadow.objects, shadow.clusters)
        }
        _ => policy.message.clone(),
    };
    let state = if policy.ready { "Ready" } else { "NotReady" };
    let mode = format!("{:?}", policy.mode);
    let cells = vec![policy.name.clone(), state.into(), mode, policy.hooks.join(","), policy.module.clone()];
    Row { cells, is_well: policy.ready, note }
}

/// Empty if there are no rows.
fn table(headings: &[&str], rows: impl Iterator<Item = Row>) -> String {
    let rows: Vec<_> = rows.collect();
    if rows.is_empty() {
        return String::new();
    }
    let width = |column: usize| rows.iter().map(|row| row.cells[column].len()).fold(headings[column].len(), usize::max);
    let widths: Vec<_> = (0..headings.len()).map(width).collect();
    let line = |cells: Vec<String>, state: Style| {
        let padded = cells.iter().zip(&widths).enumerate().map(|(column, (cell, width))| match column {
            1 => format!("{state}{cell:width$}{state:#}"),
            _ => format!("{cell:width$}"),
        });
        padded.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    let mut text =
        format!("{BOLD}{}{BOLD:#}\n", line(headings.iter().map(ToString::to_string).collect(), Style::new()));
    for row in &rows {
        text += &line(row.cells.iter().map(|cell| one_line(cell)).collect(), if row.is_well { GREEN } else { RED });
        text += "\n";
        if !row.note.is_empty() {
            text += &format!("  {DIM}{}{DIM:#}\n", one_line(&row.note));
        }
    }
    text
}

fn held_removals(overview: &Overview) -> String {
    let lines = overview.held_removals.iter().map(|held| {
        let place = held.cluster.as_ref().map(|cluster| format!(" on {cluster}")).unwrap_or_default();
        format!("{YELLOW}{}{place}{YELLOW:#}: {}\n", held.placement, one_line(&held.message))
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
    let value = |value: &Option<String>| match value {
        Some(text) => one_line(&condition::shortened(text, LONGEST_VALUE)),
        None => "(absent)".to_owned(),
    };
    let mut text = String::new();
    for (drift, clusters) in groups {
        text +=
            &format!("{YELLOW}{}{YELLOW:#} of {}, on {}\n", one_line(&drift.object), drift.placement, names(clusters));
        for difference in &drift.differences {
            let (hub, member) = (value(&difference.value_in_hub), value(&difference.value_in_member));
            text += &format!("  {}: hub {hub}, member {member}\n", one_line(&difference.path));
        }
    }
    section("DRIFT", text)
}

fn section(heading: &str, body: String) -> String {
    if body.is_empty() { body } else { format!("{BOLD}{heading}{BOLD:#}\n{body}") }
}

fn names(clusters: &BTreeSet<String>) -> String {
    let first = clusters.iter().take(MOST_NAMES).cloned().collect::<Vec<_>>().join(", ");
    match clusters.len().saturating_sub(MOST_NAMES) {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}
