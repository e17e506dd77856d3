//! `leeway status`

mod hubs;
mod overview;
mod placement;
mod screen;
mod sources;
#[cfg(test)]
mod tests;
pub mod text;
mod watch;
mod work;

use std::io::Write;

use anyhow::Result;
use jiff::Timestamp;
use leeway_controller::server::Api;

use crate::Outcome;
use crate::access::{self, HubArgs};
use crate::output::Format;
use hubs::Renewals;
use overview::Overview;
pub use sources::Reported;
use sources::{Detail, Item, View};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    hub: HubArgs,
    /// Show only this namespace's ResourcePlacements, and read nothing outside it
    #[arg(short, long, value_parser = access::namespace)]
    namespace: Option<String>,
    /// Leeway's own namespace on the hub
    #[arg(long, value_name = "NAMESPACE", default_value = "leeway-system", value_parser = access::namespace)]
    #[arg(conflicts_with = "namespace")]
    hub_namespace: String,
    /// Keep running, and show each change
    #[arg(short, long)]
    watch: bool,
    #[arg(short, long, value_enum, default_value = "text")]
    output: Format,
}

pub async fn run(args: &Args) -> Result<Outcome> {
    let api = args.hub.read_only().await?;
    let view = match &args.namespace {
        Some(namespace) => View::Namespace(namespace.clone()),
        None => View::Fleet { hub_namespace: args.hub_namespace.clone() },
    };
    if args.watch {
        match watch::run(&api, &view, args.output).await? {}
    }
    let overview = read(&api, &view).await?;
    match args.output {
        Format::Text => write!(anstream::stdout(), "{}", text::render(&overview, Timestamp::now()))?,
        Format::Json => writeln!(std::io::stdout(), "{}", serde_json::to_string_pretty(&overview)?)?,
    }
    Ok(Outcome::Success)
}

async fn read(api: &Api, view: &View) -> Result<Overview> {
    let mut items = Vec::new();
    let mut detail = Detail::PlacementStatus;
    for source in view.sources() {
        let Some(listed) = source.list(api).await? else { continue };
        items.extend(listed);
        if source.is_of_works() {
            detail = Detail::Works;
        }
    }
    let mut overview = Overview::of(view, detail, &items, Timestamp::now());
    let Some(leases) = view.leases() else { return Ok(overview) };

    let mut renewals = Renewals::default();
    for is_second_look in [false, true] {
        if is_second_look {
            tokio::time::sleep(hubs::SECOND_LOOK_AFTER).await;
        }
        let Some(items) = leases.list(api).await? else { break };
        overview.hubs = renewals.hubs(items.iter().filter_map(Item::lease), Timestamp::now());
        if !overview.hubs.iter().any(hubs::Hub::needs_second_look) {
            break;
        }
    }
    Ok(overview)
}
