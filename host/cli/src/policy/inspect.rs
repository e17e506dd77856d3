//! `leeway policy inspect`

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use leeway_controller::signing::{Signature, Signers};
use leeway_sandbox::{Describe, Failure, Limits};
use serde_json::json;

use super::component::{self, Choice, Component};
use crate::output::one_line;
use crate::{Outcome, policies};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    module: Choice,
    /// Verify its signatures, as a hub with this file would
    #[arg(long, value_name = "FILE")]
    trusted_signers: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let trusted = args.trusted_signers.as_deref().map(policies::trusted_signers).transpose()?;
    let component = args.module.open(&policies::loader(Arc::new(policies::PrintLogs))?)?;
    let (signers, outcome) = match (signers_of(&component, trusted.as_ref()), trusted) {
        (Ok(signers), _) => (signers, Outcome::Success),
        (Err(problem), Some(_)) => (vec![format!("refused ({problem:#})")], Outcome::Differences),
        (Err(problem), None) => (vec![format!("unknown ({problem:#})")], Outcome::Success),
    };
    let Component { name, module, spec, .. } = component;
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
    for signer in signers {
        writeln!(out, "signer:   {}", one_line(&signer))?;
    }
    writeln!(out, "size:     {} ({} bytes)", component::size(module.size()), module.size())?;
    let imports = if module.imports().is_empty() { "none".to_owned() } else { module.imports().join("\n          ") };
    writeln!(out, "imports:  {imports}")?;
    Ok(outcome)
}

fn signers_of(component: &Component, trusted: Option<&Signers>) -> Result<Vec<String>> {
    let Some(found) = component.signatures()? else { return Ok(vec!["none needed (built in)".into()]) };
    let claim = |signature: &Signature| match signature.claimed_signer() {
        Ok(signer) => format!("not verified, and said to be {signer}"),
        Err(problem) => format!("unknown ({problem})"),
    };
    Ok(match trusted {
        Some(trusted) => {
            let verified = found.verify(|signatures| trusted.verify(component.module.digest(), signatures))?;
            verified.into_iter().map(|it| it.signer).collect()
        }
        None if found.signatures.is_empty() => vec!["none".into()],
        None => found.signatures.iter().map(claim).collect(),
    })
}
