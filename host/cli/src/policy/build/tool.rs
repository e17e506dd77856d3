//! Runs a language's own tools.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{fs, io};

use anyhow::{Context, Result, anyhow, ensure};

use crate::output;

/// A program whose messages go to standard error.
pub struct Tool {
    command: Command,
    /// What to do if it is missing.
    remedy: &'static str,
}

impl Tool {
    pub fn new(program: &str, remedy: &'static str) -> Self {
        Self { command: Command::new(program), remedy }
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn run(mut self) -> Result<()> {
        self.command.stdout(io::stderr());
        self.read().map(drop)
    }

    /// Runs it, and returns its standard output.
    pub fn read(mut self) -> Result<String> {
        let program = self.command.get_program().display().to_string();
        let output = self.command.stderr(Stdio::inherit()).output().map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => anyhow!("{program} was not found; {}", self.remedy),
            _ => anyhow!("{program}: {error}"),
        })?;
        ensure!(output.status.success(), "{program} failed ({})", output.status);
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}

/// Fills `folder` with `install`, unless that has been done for the manifests as they now are.
pub fn install(folder: &str, manifests: &[&'static str], install: impl FnOnce() -> Result<()>) -> Result<()> {
    let receipt = Path::new(folder).join(".leeway-installed");
    let wanted = || -> Result<String> {
        let texts = manifests.iter().filter(|file| Path::new(file).exists()).map(|file| fs::read(file).context(*file));
        Ok(leeway_api::hash_of(&texts.collect::<Result<Vec<_>>>()?))
    };
    if fs::read_to_string(&receipt).ok() != Some(wanted()?) {
        output::note(format_args!("installing the build tools in {folder}"));
        install()?;
        fs::write(receipt, wanted()?)?;
    }
    Ok(())
}
