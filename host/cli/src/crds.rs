//! `leeway crds`

use std::io::Write;

use leeway_api::crds;

use crate::{Outcome, output};

#[derive(clap::Args)]
pub struct Args {
    /// Print only those for this side; with none, all
    #[arg(long, value_enum)]
    only: Option<Side>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Side {
    /// What a hub needs
    Hub,
    /// AppliedWork, which a member needs
    Member,
    /// Leeway's own kinds, for a hub that keeps KubeFleet's own CRDs
    Policy,
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let definitions = match args.only {
        None => [crds::for_hub(), vec![crds::for_member()]].concat(),
        Some(Side::Hub) => crds::for_hub(),
        Some(Side::Member) => vec![crds::for_member()],
        Some(Side::Policy) => crds::own(),
    };
    for definition in definitions {
        write!(std::io::stdout(), "---\n{}", output::yaml(&definition)?)?;
    }
    Ok(Outcome::Success)
}
