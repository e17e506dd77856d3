//! `leeway policy push`

use std::sync::Arc;

use anyhow::{Context, Result};
use leeway_controller::oci;

use super::component::Choice;
use crate::{Outcome, policies};

#[derive(clap::Args)]
#[command(after_help = "Logins come from the `auths` of Docker's config.json, in $DOCKER_CONFIG or ~/.docker.")]
pub struct Args {
    /// Where to put it, such as registry.example.com/policies/region:v1
    reference: String,
    #[command(flatten)]
    module: Choice,
}

pub fn run(Args { reference, module }: &Args) -> Result<Outcome> {
    // Opening checks it, so nothing is published that a hub would refuse.
    let component = module.open(&policies::loader(Arc::new(policies::PrintLogs))?)?;
    let pinned = crate::block_on(oci::push(reference, &component.module, &policies::docker_logins()?));
    println!("{}", pinned.with_context(|| format!("pushing to {reference}"))?);
    Ok(Outcome::Success)
}
