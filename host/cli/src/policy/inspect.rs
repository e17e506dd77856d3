//! `leeway policy inspect`

use std::io::Write;
use std::sync::Arc;

use anyhow::Result;
use leeway_sandbox::{Describe, Failure, Limits};
use serde_json::json;

use super::component::{self, Choice, Component};
use crate::output::one_line;
use crate::{Outcome, policies};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    module: Choice,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let Component { name, module, spec, .. } = args.module.open(&policies::loader(Arc::new(policies::PrintLogs))?)?;
    let settings = spec.and_then(|spec| spec.settings).unwrap_or_default();
    let has_settings = !settings.0.is_empty();
    let request = json!({"settings": settings}).to_string();
    let described = module.call::<Describe>(request.as_bytes(), &Limits::default()).result;
    let mut out = std::io::stdout().lock();
    // A policy gives its own name only once it has accepted some settings.
    writeln!(out, "name:     {}", one_line(described.as_ref().map_or(&name, |description| &description.name)))?;
    writeln!(out, "hooks:    {}", component::hooks_of(&module))?;
    match described {
        Ok(description) => {
            for kind in description.related {
                writeln!(out, "reads:    {} {}", one_line(&kind.api_version), one_line(&kind.kind))?;
            }
        }
        Err(Failure::Refused(cause)) if has_settings => writeln!(out, "settings: refused ({})", one_line(&cause))?,
        Err(failure) if has_settings => writeln!(out, "settings: with these, it {}", one_line(&failure.to_string()))?,
        Err(Failure::Refused(cause)) => writeln!(out, "settings: required ({})", one_line(&cause))?,
        Err(failure) => writeln!(out, "settings: with none, it {}", one_line(&failure.to_string()))?,
    }
    writeln!(out, "digest:   {}", module.digest())?;
    writeln!(out, "size:     {} ({} bytes)", component::size(module.size()), module.size())?;
    let imports = if module.imports().is_empty() { "none".to_owned() } else { module.imports().join("\n          ") };
    writeln!(out, "imports:  {imports}")?;
    Ok(Outcome::Success)
}
