//! `leeway policy inspect`

use std::io::Write;
use std::sync::Arc;

use anyhow::Result;
use leeway_sandbox::{Describe, Limits};

use super::component::{self, Choice};
use crate::output::one_line;
use crate::{Outcome, policies};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    module: Choice,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let module = args.module.open(&policies::loader(Arc::new(policies::PrintLogs))?)?.module;
    let mut out = std::io::stdout().lock();
    match module.call::<Describe>(br#"{"settings":{}}"#, &Limits::default()).result {
        Ok(description) => {
            writeln!(out, "name:     {}", one_line(&description.name))?;
            for kind in description.related {
                writeln!(out, "reads:    {} {}", one_line(&kind.api_version), one_line(&kind.kind))?;
            }
        }
        Err(failure) => writeln!(out, "settings: with none, it {}", one_line(&failure.to_string()))?,
    }
    writeln!(out, "hooks:    {}", component::hooks_of(&module))?;
    writeln!(out, "digest:   {}", module.digest())?;
    writeln!(out, "size:     {} ({} bytes)", component::size(module.size()), module.size())?;
    let imports = if module.imports().is_empty() { "none".to_owned() } else { module.imports().join("\n          ") };
    writeln!(out, "imports:  {imports}")?;
    Ok(Outcome::Success)
}
