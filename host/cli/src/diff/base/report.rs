//! All that `diff --base` found, and its JSON.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};

use serde_json::{Value, json};

use super::change::{Cause, Change, Values, parse};
use super::fleet::FleetChange;
use super::tally::{Entry, Group};
use crate::{Outcome, output};

pub struct Report<'a> {
    /// The names of the clusters of both trees, in order.
    pub clusters: Vec<&'a str>,
    pub fleet: Vec<FleetChange>,
    pub groups: Vec<Group>,
    /// The clusters that could not be compared, by why.
    pub errors: BTreeMap<String, Vec<u32>>,
    pub warnings: Vec<String>,
    pub warnings_are_errors: bool,
    pub notes: Vec<String>,
}

impl Report<'_> {
    pub fn outcome(&self) -> Outcome {
        if !self.errors.is_empty() {
            Outcome::Failure
        } else if self.groups.is_empty() && self.fleet.is_empty() {
            Outcome::Success
        } else {
            Outcome::Differences
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.groups.iter().flat_map(|group| &group.entries)
    }

    pub fn changed_clusters(&self) -> HashSet<u32> {
        self.groups.iter().flat_map(|group| &group.clusters).copied().collect()
    }

    pub fn names(&self, clusters: &[u32]) -> Vec<&str> {
        clusters.iter().map(|number| self.clusters[*number as usize]).collect()
    }

    /// One change is a tree at a time, and takes one line.
    pub fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        write!(out, "{{\"groups\":[")?;
        for (position, Group { clusters, entries }) in self.groups.iter().enumerate() {
            let names = self.names(clusters);
            write!(out, "{}\n{{\"clusters\":{},\"changes\":[", comma(position), escaped(&json!(names)))?;
            for (position, entry) in entries.iter().enumerate() {
                write!(out, "{}\n{}", comma(position), escaped(&entry_as_json(entry, names[0])))?;
            }
            write!(out, "]}}")?;
        }
        write!(out, "]")?;
        let error =
            |(message, clusters): (&String, &Vec<u32>)| json!({"clusters": self.names(clusters), "message": message});
        let mut unaffected = self.changed_clusters();
        unaffected.extend(self.errors.values().flatten());
        let unchanged: Vec<u32> = (0..self.clusters.len() as u32).filter(|it| !unaffected.contains(it)).collect();
        for (key, value) in [
            ("unchanged", json!(self.names(&unchanged))),
            ("fleet", json!(self.fleet)),
            ("errors", self.errors.iter().map(error).collect()),
            ("warnings", json!(self.warnings)),
            ("notes", json!(self.notes)),
        ] {
            write!(out, ",\n\"{key}\":{}", escaped(&value))?;
        }
        writeln!(out, "}}")
    }
}

fn comma(position: usize) -> &'static str {
    if position == 0 { "" } else { "," }
}

/// JSON allows some characters as they are that would steer a terminal.
fn escaped(value: &Value) -> String {
    let mut text = String::new();
    for c in value.to_string().chars() {
        match output::is_unsafe(c) {
            true => text += &format!("\\u{:04x}", u32::from(c)),
            false => text.push(c),
        }
    }
    text
}

fn entry_as_json(Entry { object, change, causes, varies, .. }: &Entry, first_cluster: &str) -> Value {
    let mut entry = match change {
        Change::Removed { action, reason } => json!({"change": "removed", "action": action, "reason": reason}),
        Change::Moved(placement) => json!({"change": "moved", "placement": placement}),
        Change::Added(None) => json!({"change": "added"}),
        Change::Added(Some(manifest)) => json!({"change": "added", "manifest": parse(manifest)}),
        Change::Field { path, values } => {
            let mut field = json!({"change": "changed", "path": path});
            match values {
                Values::Replaced { before, after } => {
                    for (key, json) in [("before", before), ("after", after)] {
                        json.iter().for_each(|json| field[key] = parse(json));
                    }
                }
                Values::Reordered { before, after } => {
                    field["order"] = json!({"before": parse(before), "after": parse(after)});
                }
                Values::Lines(lines) => field["lines"] = json!(lines),
                Values::Omitted => field["omitted"] = true.into(),
            }
            field
        }
    };
    entry["group"] = object.kind.group.as_str().into();
    entry["kind"] = object.kind.name.as_str().into();
    entry["namespace"] = object.namespace.as_str().into();
    entry["name"] = object.name.as_str().into();
    entry["causes"] = causes.changed.iter().map(cause_as_json).collect();
    if !causes.through.is_empty() {
        entry["through"] = causes.through.iter().map(cause_as_json).collect();
    }
    if *varies {
        entry["asOn"] = first_cluster.into();
    }
    entry
}

fn cause_as_json(cause: &Cause) -> Value {
    match cause {
        Cause::Source => json!({"kind": "source"}),
        Cause::Override(id) => json!({"kind": id.kind(), "namespace": id.namespace, "name": id.name}),
        Cause::Policy(name) => json!({"kind": "WasmPolicy", "name": name}),
        Cause::Placement(id) => json!({"kind": id.kind(), "namespace": id.namespace, "name": id.name}),
        Cause::Confinement(name) => json!({"kind": "PlacementConfinement", "name": name}),
        Cause::Cluster => json!({"kind": "MemberCluster"}),
    }
}
