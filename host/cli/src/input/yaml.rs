//! Reads YAML as kubectl does, within limits.

mod as_json;

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde_saphyr::budget::{BudgetBreach, EnforcingPolicy};
use serde_saphyr::{Error, Spanned};

use super::DEEPEST;
use as_json::AsJson;

/// In one document, counting what aliases stand for. Nearly as many as the parser gets through in a second.
const MOST_NODES: usize = 750_000;
const MOST_ALIASED_NODES: usize = 500_000;
/// What aliases may add to a file, beyond the three times its size that any YAML can take as JSON.
const MOST_ALIASED_BYTES: usize = 4 << 20;
/// Each unquoted value that looks like a huge number costs one more pass over the file.
const MOST_OVERFLOWS: usize = 100;

/// A line and a cause.
type Problem = (u64, String);

/// Each document as JSON, with the line on which it starts.
pub fn documents(text: &str) -> Result<Vec<(u64, String)>, Problem> {
    let (mut text, mut repairs) = (Cow::Borrowed(text), 0..MOST_OVERFLOWS);
    loop {
        let (mut documents, mut room, mut failure) = (Vec::new(), 3 * text.len() + MOST_ALIASED_BYTES, None);
        let parsed = serde_saphyr::iter_from_str_with_options::<Spanned<AsJson>>(&text, options());
        for document in parsed.map_while(|result| result.map_err(|error| failure = Some(error)).ok()) {
            let (line, AsJson(json)) = (document.referenced.line(), document.value);
            room = room.checked_sub(json.len()).ok_or_else(|| {
                (line, format!("aliases add more than the limit of {} MiB to the file", MOST_ALIASED_BYTES >> 20))
            })?;
            documents.push((line, json));
        }
        let Some(error) = failure else { return Ok(documents) };
        match with_overflow_quoted(&text, &error).filter(|_| repairs.next().is_some()) {
            Some(repaired) => text = repaired.into(),
            None => return Err(without_values(error)),
        }
    }
}

pub fn single<T: DeserializeOwned>(text: &str) -> Result<T, Problem> {
    serde_saphyr::from_str_with_options(text, options()).map_err(locate)
}

/// To kubectl a commit hash such as `123e4567` is text, and it prints one unquoted. To the parser it is a huge number.
fn with_overflow_quoted(text: &str, error: &Error) -> Option<String> {
    let Error::NonFiniteFloat { value, location, .. } = error else { return None };
    let line: usize = text.split_inclusive('\n').take(location.line().checked_sub(1)? as usize).map(str::len).sum();
    let (column, _) = text[line..].char_indices().nth(location.column().checked_sub(1)? as usize)?;
    let (before, rest) = text.split_at(line + column);
    let after = rest.strip_prefix(value.as_str()).filter(|_| value.ends_with(|last: char| last.is_ascii_digit()))?;
    Some(format!("{before}'{value}'{after}"))
}

/// The parser quotes what it could not read, which may be a password. A key is safe to name.
fn without_values(error: Error) -> Problem {
    let names_a_key = matches!(error, Error::DuplicateMappingKey { .. });
    let (line, cause) = locate(error);
    match cause.split_once('`').zip(cause.rsplit_once('`')).filter(|_| !names_a_key) {
        Some(((before, _), (_, after))) => (line, format!("{before}(not shown){after}")),
        None => (line, cause),
    }
}

fn locate(error: Error) -> Problem {
    let line = error.location().map_or(1, |location| location.line());
    let cause = match error {
        Error::Budget { breach: BudgetBreach::Nodes { .. }, .. } => format!(
            "the document has more than the limit of {MOST_NODES} keys and values; split a List, or give it as JSON"
        ),
        Error::Budget { breach: BudgetBreach::Depth { .. }, .. } => {
            format!("the document is nested deeper than {DEEPEST} levels")
        }
        error => error.render_with_formatter(&serde_saphyr::UserMessageFormatter),
    };
    (line, cause)
}

fn options() -> serde_saphyr::Options {
    serde_saphyr::options! {
        legacy_octal_numbers: true,
        // A snippet could show the value of a Secret.
        with_snippet: false,
        emit_comments: false,
        budget_scope: EnforcingPolicy::PerDocument,
        // The file's size bounds all else.
        budget: serde_saphyr::budget! {
            max_depth: DEEPEST,
            max_documents: usize::MAX,
            max_events: usize::MAX,
            max_nodes: MOST_NODES,
            max_aliases: usize::MAX,
            max_anchors: usize::MAX,
            max_merge_keys: usize::MAX,
            enforce_alias_anchor_ratio: false,
        },
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: MOST_ALIASED_NODES },
    }
}
