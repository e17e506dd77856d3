//! `leeway status --watch`. Each kind is listed once and then watched, and the overview is drawn from those copies.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use jiff::Timestamp;
use leeway_controller::server::cache::Cache;
use leeway_controller::server::{Api, Error};

use super::hubs::{self, Hub, Renewals};
use super::overview::Overview;
use super::screen::Screen;
use super::sources::{Detail, Item, Source, View};
use crate::output::Format;

/// A member falls silent and a Lease expires without any event, so the copies are looked at by the clock.
const REFRESH_EVERY: Duration = Duration::from_secs(1);

/// Returns only with an error. One at the start is final, so that a wrong kubeconfig does not look like an outage.
pub async fn run(api: &Api, view: &View, format: Format) -> Result<Infallible> {
    let mut copies = Copies::start(api, view).await?;
    if copies.overview(view).hubs.iter().any(Hub::needs_second_look) {
        tokio::time::sleep(hubs::SECOND_LOOK_AFTER).await;
    }
    let mut screen = Screen::new(format);
    let mut is_in_outage = false;
    loop {
        match copies.failure().await {
            None => {
                is_in_outage = false;
                screen.show(copies.overview(view))?;
            }
            // Retrying would list the whole kind every few seconds. A server that is starting also refuses for a moment.
            Some(Error::Forbidden(why)) if !is_in_outage => bail!("--watch needs the right to list and watch: {why}"),
            Some(error) => {
                is_in_outage = true;
                screen.show_outage(&error.to_string())?;
            }
        }
        tokio::time::sleep(REFRESH_EVERY).await;
    }
}

struct Copies {
    caches: Vec<Cache<Item>>,
    detail: Detail,
    /// None if they may not be read.
    leases: Option<Cache<Item>>,
    renewals: Renewals,
}

impl Copies {
    async fn start(api: &Api, view: &View) -> Result<Self> {
        let mut copies =
            Self { caches: Vec::new(), detail: Detail::PlacementStatus, leases: None, renewals: Renewals::default() };
        for source in view.sources() {
            let Some(cache) = watch(api, &source).await? else { continue };
            copies.caches.push(cache);
            if source.is_of_works() {
                copies.detail = Detail::Works;
            }
        }
        if let Some(source) = view.leases() {
            copies.leases = watch(api, &source).await?;
        }
        Ok(copies)
    }

    async fn failure(&self) -> Option<Error> {
        for cache in self.caches.iter().chain(&self.leases) {
            if let Err(error) = cache.ready().await {
                return Some(error);
            }
        }
        None
    }

    fn overview(&mut self, view: &View) -> Overview {
        let now = Timestamp::now();
        let items: Vec<Arc<Item>> = self.caches.iter().flat_map(Cache::all).collect();
        let mut overview = Overview::of(view, self.detail, items.iter().map(Arc::as_ref), now);
        if let Some(leases) = &self.leases {
            overview.hubs = self.renewals.hubs(leases.all().iter().filter_map(|item| item.lease()), now);
        }
        overview
    }
}

/// Waits for the first list. None if the kind is not there to be read, and status can do without it.
async fn watch(api: &Api, source: &Source) -> Result<Option<Cache<Item>>> {
    let reader = source.clone();
    let cache = Cache::start(api, source.scope.clone(), move |raw| Ok(Some(reader.read(raw))), |_| {});
    loop {
        match cache.ready().await {
            Ok(()) => return Ok(Some(cache)),
            // A long list is still under way.
            Err(_) if cache.failure_lasting(Duration::ZERO).is_none() => {}
            Err(error) => return source.excuse(error).map(|()| None),
        }
    }
}
