//! Reads `-f`: from files to documents, to objects, to the fleet that they describe.

mod admission;
pub mod documents;
mod fleet;
mod generators;
pub mod objects;
mod schema;
pub mod strict;
mod warnings;
pub mod yaml;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use fleet::{Fleet, policy_in};
pub use warnings::Warnings;

/// A policy's JSON parser stops at 128 levels, and a request wraps an object in a few more.
const DEEPEST: usize = 100;

/// The arguments that `render` and `diff` share.
#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// A YAML or JSON file, a folder of them, or - for standard input
    #[arg(short = 'f', long = "filename", value_name = "PATH", required = true, num_args = 1..)]
    pub files: Vec<PathBuf>,
    /// Also read the folders inside folders
    #[arg(short = 'R', long)]
    pub recursive: bool,
    /// The namespace of objects that state none
    #[arg(short, long, default_value = "default")]
    pub namespace: String,
    /// A .wasm policy, or a folder of them, that applies to everything
    #[arg(long = "policy", value_name = "PATH")]
    pub policies: Vec<PathBuf>,
    /// The hub's own namespace, which is reserved and holds configmap: modules
    #[arg(long, value_name = "NAMESPACE", default_value = "leeway-system")]
    pub hub_namespace: String,
    /// Treat each warning as an error
    #[arg(long)]
    pub strict: bool,
}

pub fn reads_stdin(paths: &[PathBuf]) -> bool {
    paths.iter().any(|path| ["-", "/dev/stdin", "/dev/fd/0"].iter().any(|name| path.as_os_str() == *name))
}

/// Where a document starts.
#[derive(Clone)]
pub struct Origin {
    pub file: Arc<Path>,
    pub line: u64,
    text: Arc<str>,
}

impl Origin {
    pub fn at_line(&self, line: u64) -> Self {
        Self { line, ..self.clone() }
    }

    /// Moves on to where the last of these nested keys is written, as far as a search for each in turn can tell.
    pub fn at_key<'a>(&self, keys: impl IntoIterator<Item = &'a str>) -> Self {
        let mut line = self.line;
        for key in keys {
            let has_key = |text: &str| text.contains(&format!("{key}:")) || text.contains(&format!("\"{key}\""));
            let mut rest = (1..).zip(self.text.lines()).skip_while(|(number, _)| *number < line);
            line = rest.find(|(_, text)| has_key(text)).map_or(line, |(number, _)| number);
        }
        self.at_line(line)
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}", self.file.display(), self.line)
    }
}
