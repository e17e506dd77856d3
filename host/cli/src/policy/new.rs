//! `leeway policy new`

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use include_dir::{Dir, DirEntry, include_dir};

use super::project::{Language, WIT};
use crate::Outcome;

static TEMPLATES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../plugins/templates");
static SDK_SOURCES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../guest/src");
const SDK_MANIFEST: &[u8] = include_bytes!("../../../../guest/Cargo.toml");
const CONTRACT: &[u8] = include_bytes!("../../../../wit/policy.wit");

/// What the templates call the policy.
const PLACEHOLDER: &str = "my-policy";

#[derive(clap::Args)]
pub struct Args {
    /// The folder to make, which also names the policy
    name: PathBuf,
    #[arg(long = "lang", value_enum, default_value = "rust")]
    language: Language,
}

pub fn run(Args { name: folder, language }: &Args) -> Result<Outcome> {
    let name = folder.file_name().and_then(|name| name.to_str()).filter(|name| is_name(name));
    let name = name.context("a policy's name has lower-case letters, digits and dashes, and starts with a letter")?;
    let is_taken = folder.read_dir().is_ok_and(|mut entries| entries.next().is_some());
    ensure!(!is_taken, "{} exists and is not empty", folder.display());

    let template = match language {
        Language::Rust => "rust",
        Language::Python => "python",
        Language::Javascript => "javascript",
        Language::Go => "go",
    };
    for part in ["common", template] {
        for file in files(TEMPLATES.get_dir(part).expect("each language has a template")) {
            // `.in` keeps Cargo, Go and Git from taking a template's files for Leeway's own.
            let path = file.path().strip_prefix(part)?.to_string_lossy();
            let text = str::from_utf8(file.contents())?.replace(PLACEHOLDER, name);
            write(&folder.join(path.trim_end_matches(".in")), text.as_bytes())?;
        }
    }
    write(&folder.join(WIT), CONTRACT)?;
    if *language == Language::Rust {
        let sdk = folder.join("leeway/sdk");
        write(&sdk.join("Cargo.toml"), SDK_MANIFEST)?;
        files(&SDK_SOURCES).iter().try_for_each(|file| write(&sdk.join("src").join(file.path()), file.contents()))?;
    }
    println!("The policy is {}. Next:", folder.join(language.source()).display());
    println!("  cd {}\n  leeway policy build\n  leeway policy test", folder.display());
    Ok(Outcome::Success)
}

/// Fit for a WasmPolicy, a crate and an npm package alike.
fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_lowercase())
        && !name.ends_with('-')
        && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-')
}

fn files(folder: &'static Dir) -> Vec<&'static include_dir::File<'static>> {
    let within = |entry: &'static DirEntry| match entry {
        DirEntry::Dir(folder) => files(folder),
        DirEntry::File(file) => vec![file],
    };
    folder.entries().iter().flat_map(within).collect()
}

fn write(path: &Path, contents: &[u8]) -> Result<()> {
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, contents));
    written.with_context(|| path.display().to_string())
}
