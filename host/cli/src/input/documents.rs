//! From paths to YAML and JSON documents, as kubectl reads them.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_saphyr::Spanned;
use walkdir::WalkDir;

use super::Origin;
use super::bounded::Bounded;
use crate::output;

const LARGEST_FILE: u64 = 64 << 20;
/// A policy's JSON parser stops at 128 levels, and a request wraps an object in a few more.
pub const DEEPEST: usize = 100;
/// The nodes that aliases may expand to in one document.
const MOST_ALIASED_NODES: usize = 500_000;
/// Each unquoted value that looks like a huge number costs one more pass over the file.
const MOST_OVERFLOWS: usize = 100;
/// In one file. The parser holds a merged map or a complex key whole, before the limit on an object can stop it.
const MOST_YAML_NODES: usize = 4_000_000;

pub struct Document {
    pub value: Value,
    pub origin: Origin,
}

/// Every document that is not empty, in order.
pub fn read(paths: &[PathBuf], recursive: bool) -> Result<Vec<Document>> {
    let mut documents = Vec::new();
    for path in paths {
        for file in files_at(path, recursive)? {
            let text = text_of(&file).with_context(|| file.display().to_string())?;
            let name = if file == Path::new("-") { Path::new("standard input") } else { &file };
            documents.extend(parse(name.into(), text.into())?);
        }
    }
    Ok(documents)
}

pub fn files_at(path: &Path, recursive: bool) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let is_manifest = |path: &Path| {
        path.extension()
            .is_some_and(|given| ["yaml", "yml", "json"].iter().any(|known| given.eq_ignore_ascii_case(known)))
    };
    let is_hidden =
        |entry: &walkdir::DirEntry| entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".");
    // One level further than is read, to see whether there is anything to warn about.
    let walk = WalkDir::new(path).max_depth(if recursive { usize::MAX } else { 2 }).sort_by_file_name();
    let mut entries = walk.into_iter().filter_entry(|entry| !is_hidden(entry)).collect::<Result<Vec<_>, _>>()?;
    entries.retain(|entry| is_manifest(entry.path()) && !entry.file_type().is_dir());
    let (wanted, passed_over): (Vec<_>, Vec<_>) =
        entries.into_iter().partition(|entry| recursive || entry.depth() == 1);
    if let Some(entry) = passed_over.first() {
        output::warning(format_args!("{} is in a subfolder, and is read only with -R", entry.path().display()));
    }
    ensure!(!wanted.is_empty(), "{}: the folder has no .yaml, .yml or .json file", path.display());
    Ok(wanted.into_iter().map(walkdir::DirEntry::into_path).collect())
}

pub fn text_of(path: &Path) -> Result<String> {
    let reader: Box<dyn Read> =
        if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    reader.take(LARGEST_FILE + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= LARGEST_FILE, "it is larger than the limit of {} MiB", LARGEST_FILE >> 20);
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!malformed, "it is not UTF-8 text; save it as UTF-8");
    Ok(text.into_owned())
}

fn parse(file: Arc<Path>, text: Arc<str>) -> Result<Vec<Document>> {
    let parsed = match text.trim_start().starts_with('{') {
        true => json(&text).or_else(|error| {
            // YAML's flow style starts the same way.
            let as_yaml = (!error.is_data()).then(|| yaml(&text).ok()).flatten();
            as_yaml.ok_or_else(|| (error.line() as u64, error.to_string()))
        }),
        false => yaml(&text),
    };
    let origin = |line| Origin { file: file.clone(), line, text: text.clone() };
    let parsed = parsed.map_err(|(line, cause)| refusal(&origin(line), &cause))?;
    let filled = parsed.into_iter().filter(|(_, value)| !value.is_null());
    Ok(filled.map(|(line, value)| Document { value, origin: origin(line) }).collect())
}

/// Documents with the lines on which they start, or the line and cause of an error.
type Parsed = Result<Vec<(u64, Value)>, (u64, String)>;

fn json(text: &str) -> serde_json::Result<Vec<(u64, Value)>> {
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<Bounded>();
    let (mut documents, mut line, mut counted) = (Vec::new(), 1, 0);
    loop {
        let start = text.len() - text[stream.byte_offset()..].trim_start().len();
        line += text[counted..start].matches('\n').count() as u64;
        counted = start;
        match stream.next() {
            Some(Ok(Bounded(value))) => documents.push((line, value)),
            Some(Err(error)) => return Err(error),
            None => return Ok(documents),
        }
    }
}

fn yaml(text: &str) -> Parsed {
    let (mut text, mut repairs) = (Cow::Borrowed(text), 0..MOST_OVERFLOWS);
    loop {
        let error = match serde_saphyr::from_multiple_with_options::<Spanned<Bounded>>(&text, options()) {
            Ok(documents) => return Ok(documents.into_iter().map(|it| (it.referenced.line(), it.value.0)).collect()),
            Err(error) => error,
        };
        match with_overflow_quoted(&text, &error).filter(|_| repairs.next().is_some()) {
            Some(repaired) => text = repaired.into(),
            None => return Err(without_values(error)),
        }
    }
}

/// To kubectl a commit hash such as `123e4567` is text, and it prints one unquoted. To the parser it is a huge number.
fn with_overflow_quoted(text: &str, error: &serde_saphyr::Error) -> Option<String> {
    let serde_saphyr::Error::NonFiniteFloat { value, location, .. } = error else { return None };
    let line: usize = text.split_inclusive('\n').take(location.line().checked_sub(1)? as usize).map(str::len).sum();
    let (column, _) = text[line..].char_indices().nth(location.column().checked_sub(1)? as usize)?;
    let (before, rest) = text.split_at(line + column);
    let after = rest.strip_prefix(value.as_str()).filter(|_| value.ends_with(|last: char| last.is_ascii_digit()))?;
    Some(format!("{before}'{value}'{after}"))
}

/// The parser quotes what it could not read, which may be a password. A key is safe to name.
fn without_values(error: serde_saphyr::Error) -> (u64, String) {
    let names_a_key = matches!(error, serde_saphyr::Error::DuplicateMappingKey { .. });
    let (line, cause) = locate(error);
    match cause.split_once('`').zip(cause.rsplit_once('`')).filter(|_| !names_a_key) {
        Some(((before, _), (_, after))) => (line, format!("{before}(not shown){after}")),
        None => (line, cause),
    }
}

/// Reads YAML that is one document, and no Kubernetes object.
pub fn single<T: DeserializeOwned>(file: &Path, text: &str) -> Result<(T, Origin)> {
    let origin = Origin { file: file.into(), line: 1, text: text.into() };
    match serde_saphyr::from_str_with_options(text, options()).map_err(locate) {
        Ok(value) => Ok((value, origin)),
        Err((line, cause)) => Err(refusal(&origin.at_line(line), &cause)),
    }
}

/// The parsers end their messages with the line, which the origin already gives.
fn refusal(origin: &Origin, cause: &str) -> anyhow::Error {
    match cause.rsplit_once(&format!(" at line {}", origin.line)) {
        Some((cause, column)) => anyhow!("{origin}: {cause} ({})", column.trim_start_matches([',', ' '])),
        None => anyhow!("{origin}: {cause}"),
    }
}

fn locate(error: serde_saphyr::Error) -> (u64, String) {
    let line = error.location().map_or(1, |location| location.line());
    (line, error.render_with_formatter(&serde_saphyr::UserMessageFormatter))
}

fn options() -> serde_saphyr::Options {
    serde_saphyr::options! {
        legacy_octal_numbers: true,
        // A snippet could show the value of a Secret.
        with_snippet: false,
        emit_comments: false,
        // The file's size bounds all else.
        budget: serde_saphyr::budget! {
            max_depth: DEEPEST,
            max_documents: usize::MAX,
            max_events: usize::MAX,
            max_nodes: MOST_YAML_NODES,
            max_aliases: usize::MAX,
            max_anchors: usize::MAX,
            max_merge_keys: usize::MAX,
            enforce_alias_anchor_ratio: false,
        },
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: MOST_ALIASED_NODES },
    }
}
