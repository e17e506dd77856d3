//! The folder that `leeway policy new` makes.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use clap::ValueEnum;
use walkdir::{DirEntry, WalkDir};

/// Where a project has its copy of the contract.
pub const WIT: &str = "leeway/wit/policy.wit";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Language {
    Rust,
    Python,
    Javascript,
    Go,
}

impl Language {
    /// The file that holds the policy itself.
    pub fn source(self) -> &'static str {
        match self {
            Self::Rust => "src/lib.rs",
            Self::Python => "policy.py",
            Self::Javascript => "policy.js",
            Self::Go => "policy.go",
        }
    }
}

/// The project in the current folder.
pub struct Project {
    pub language: Language,
    /// Named after the folder, since `--policy` names a policy after its file.
    pub component: PathBuf,
}

impl Project {
    pub fn here() -> Result<Self> {
        let language = Language::value_variants().iter().find(|language| Path::new(language.source()).exists());
        let language = *language
            .filter(|_| Path::new(WIT).exists())
            .context("this is not a policy's folder; make one with `leeway policy new NAME`")?;
        let folder = env::current_dir()?;
        let name = folder.file_name().unwrap_or("policy".as_ref());
        Ok(Self { language, component: Path::new(name).with_added_extension("wasm") })
    }

    /// A source file that has changed since the component was built.
    pub fn newer_source(&self) -> Option<PathBuf> {
        let changed = |path: &Path| fs::metadata(path).and_then(|metadata| metadata.modified()).ok();
        let built = changed(&self.component)?;
        let is_installed = |entry: &DirEntry| {
            ["target", "node_modules", ".venv", ".git"].iter().any(|name| entry.file_name() == *name)
        };
        let extension = Path::new(self.language.source()).extension();
        let files = WalkDir::new(".").into_iter().filter_entry(|entry| !is_installed(entry)).flatten();
        files.map(DirEntry::into_path).find(|path| path.extension() == extension && changed(path) > Some(built))
    }
}
