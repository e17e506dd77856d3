//! One thing that happens to one object, and why. Nothing here holds a Secret's value.

use std::fmt;
use std::time::Duration;

use leeway_api::overrides::OverrideId;
use leeway_api::placement::PlacementId;
use serde::Serialize;
use serde_json::Value;
use similar::TextDiff;

use super::fields::Difference;

const CONTEXT_LINES: usize = 2;
/// After this long, the line diff of a huge file settles for a longer one than the shortest.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Change {
    Removed {
        action: Action,
        reason: String,
    },
    /// Another placement takes the object over.
    Moved(PlacementId),
    Field {
        path: String,
        values: Values,
    },
    /// With the manifest as JSON, if no cluster had the object before.
    Added(Option<String>),
}

/// What becomes of an object that a cluster no longer gets.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Delete,
    Hold,
    Release,
    /// Leeway no longer reaches the cluster.
    Leave,
}

#[derive(Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Values {
    /// Each as JSON; none where there is no such field.
    Replaced { before: Option<String>, after: Option<String> },
    /// A list's items by name, as JSON.
    Reordered { before: String, after: String },
    /// Of a text with several lines. Each starts with `-`, `+` or a space, or is `@@` between two parts.
    Lines(Vec<String>),
    /// Left out, to bound the report.
    Omitted,
}

/// An input that differs between the trees.
#[derive(Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Cause {
    Source,
    Override(OverrideId),
    Policy(String),
    Placement(PlacementId),
    /// With its namespace.
    Confinement(String),
    Cluster,
}

#[derive(Clone, Debug, Default, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct Causes {
    pub changed: Vec<Cause>,
    /// The overrides and policies that are as they were, and by which those causes take effect.
    pub through: Vec<Cause>,
}

impl Change {
    pub fn of_field(Difference { path, before, after, is_order }: &Difference) -> Self {
        let [before, after] = [before, after].map(|json| json.as_deref().map(parse));
        // A field that is not there is an empty text.
        let texts = [&before, &after].map(|value| value.as_ref().map_or(Some(""), Value::as_str));
        let values = match (texts, &before, &after) {
            (_, Some(before), Some(after)) if *is_order => {
                Values::Reordered { before: before.to_string(), after: after.to_string() }
            }
            ([Some(old), Some(new)], ..) if has_lines(old) || has_lines(new) => line_diff(old, new),
            _ => Values::Replaced {
                before: before.as_ref().map(Value::to_string),
                after: after.as_ref().map(Value::to_string),
            },
        };
        Self::Field { path: path.clone(), values }
    }

    /// What must be equal for two clusters to get the same change. It leaves out a new object's content, and the
    /// registry of an image that stays in its registry.
    pub fn essence(&self) -> Self {
        match self {
            Self::Added(_) => Self::Added(None),
            Self::Field { path, values: Values::Replaced { before: Some(before), after: Some(after) } } => {
                let values = match before.rsplit_once('/').zip(after.rsplit_once('/')) {
                    Some(((from, before), (to, after))) if from == to && path.ends_with("/image") => {
                        Values::Replaced { before: Some(before.to_owned()), after: Some(after.to_owned()) }
                    }
                    _ => return self.clone(),
                };
                Self::Field { path: path.clone(), values }
            }
            _ => self.clone(),
        }
    }

    /// Roughly, the bytes of text that it holds.
    pub fn size(&self) -> usize {
        match self {
            Self::Removed { reason, .. } => reason.len(),
            Self::Moved(_) | Self::Added(_) => 0,
            Self::Field { path, values } => {
                path.len()
                    + match values {
                        Values::Replaced { before, after } => before.iter().chain(after).map(String::len).sum(),
                        Values::Reordered { before, after } => before.len() + after.len(),
                        Values::Lines(lines) => lines.iter().map(|line| line.len() + size_of::<String>()).sum(),
                        Values::Omitted => 0,
                    }
            }
        }
    }
}

/// The JSON that a change holds, as a tree. What is too deep to parse stays text.
pub fn parse(json: &str) -> Value {
    serde_json::from_str(json).unwrap_or_else(|_| json.into())
}

fn has_lines(text: &str) -> bool {
    text.trim_end_matches('\n').contains('\n')
}

/// It has no line numbers, so that files which differ elsewhere by cluster still get the same change.
fn line_diff(before: &str, after: &str) -> Values {
    let [old, new] = [before, after].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let diff = TextDiff::configure().timeout(PATIENCE).diff_slices(&old, &new);
    let ending_changes = !before.is_empty() && !after.is_empty() && before.ends_with('\n') != after.ends_with('\n');
    let mut lines = Vec::new();
    for hunk in diff.grouped_ops(CONTEXT_LINES) {
        if !lines.is_empty() {
            lines.push("@@".to_owned());
        }
        for change in hunk.iter().flat_map(|operation| diff.iter_changes(operation)) {
            lines.push(match change.value().strip_suffix('\n') {
                Some(line) => format!("{}{line}", change.tag()),
                None if ending_changes => format!("{}{} (with no newline at the end)", change.tag(), change.value()),
                None => format!("{}{}", change.tag(), change.value()),
            });
        }
    }
    Values::Lines(lines)
}

impl Action {
    pub fn participle(self) -> &'static str {
        match self {
            Self::Delete => "deleted",
            Self::Hold => "held",
            Self::Release => "released",
            Self::Leave => "left behind",
        }
    }
}

impl From<Cause> for Causes {
    fn from(cause: Cause) -> Self {
        Self { changed: vec![cause], through: Vec::new() }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Source => formatter.write_str("the source object"),
            Self::Override(id) => id.fmt(formatter),
            Self::Policy(name) => write!(formatter, "policy {name}"),
            Self::Placement(id) => write!(formatter, "{} {id}", id.kind()),
            Self::Confinement(name) => write!(formatter, "PlacementConfinement {name}"),
            Self::Cluster => formatter.write_str("the MemberCluster"),
        }
    }
}

impl fmt::Display for Causes {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let list = |causes: &[Cause]| causes.iter().map(Cause::to_string).collect::<Vec<_>>().join(" and ");
        formatter.write_str(&list(&self.changed))?;
        match self.through.is_empty() {
            true => Ok(()),
            false => write!(formatter, ", through {}", list(&self.through)),
        }
    }
}
