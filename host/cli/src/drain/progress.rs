//! What is still on a drained member, by the hub's schedules and the placements' status.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use leeway_api::cluster::MemberCluster;
use leeway_api::condition;
use leeway_api::drain::{self, Report};
use leeway_api::placement::{ClusterResourcePlacement, Placement, PlacementId, ResourcePlacement};
use leeway_api::progress::Phase;
use leeway_api::schedule::PlacementSchedule;
use leeway_api::work::conditions;
use leeway_controller::server::cache::{Cache, Scope};
use leeway_controller::server::{Api, Error, Raw, Resource};

use crate::output;

pub type Remaining = BTreeMap<PlacementId, Report>;

pub struct Watches {
    name: String,
    member: Cache<bool>,
    /// The placement of each schedule that has the member. An entry stays there until its Works are gone.
    holders: Cache<PlacementId>,
    /// What each placement says of the member: the cluster-scoped kind, then the namespaced one.
    reports: [Cache<Report>; 2],
}

impl Watches {
    pub async fn start(api: &Api, name: &str) -> Result<Self> {
        let member = name.to_owned();
        let holder = move |raw: &Raw| {
            let schedule = raw.parse::<PlacementSchedule>()?.spec;
            Ok(schedule.clusters.contains_key(&member).then_some(schedule.placement))
        };
        let reports = [Resource::of::<ClusterResourcePlacement>(), Resource::of::<ResourcePlacement>()].map(|kind| {
            let member = name.to_owned();
            Cache::start(api, Scope::all(kind), move |raw: &Raw| Ok(Some(report(&raw.parse()?, &member))), |_| {})
        });
        let is_drained = |raw: &Raw| Ok(Some(drain::is_drained(&raw.parse()?)));
        let watches = Self {
            name: name.to_owned(),
            member: Cache::start(api, Scope::all(Resource::of::<MemberCluster>()).named(name), is_drained, |_| {}),
            holders: Cache::start(api, Scope::all(Resource::of::<PlacementSchedule>()), holder, |_| {}),
            reports,
        };
        watches.ready().await.context("watching the member, the placements and their schedules")?;
        Ok(watches)
    }

    pub async fn ready(&self) -> Result<(), Error> {
        self.member.ready().await?;
        self.holders.ready().await?;
        self.reports[0].ready().await?;
        self.reports[1].ready().await
    }

    pub fn is_drained(&self) -> bool {
        self.member.get("", &self.name).is_some_and(|is_drained| *is_drained)
    }

    pub fn remaining(&self) -> Remaining {
        let with_report = |id: &PlacementId| {
            let report = self.reports[usize::from(id.namespace.is_some())].get(id.scope(), &id.name);
            let missing = || Report::Stays("the placement is missing or cannot be read, and its Works stay".into());
            (id.clone(), report.map_or_else(missing, |report| Report::clone(&report)))
        };
        self.holders.all().iter().map(|id| with_report(id)).collect()
    }
}

/// Why a placement that is on the member is still there.
fn report(placement: &Placement, member: &str) -> Report {
    let said = &placement.status.conditions;
    let scheduled = condition::find(said, &format!("{}Scheduled", placement.id().kind()));
    if placement.metadata.deletion_timestamp.is_some() {
        match condition::find(said, conditions::REMOVAL_HELD) {
            Some(held) => Report::Stays(held.message.clone()),
            None => Report::Leaves("the placement is being deleted".into()),
        }
    } else if let Some(invalid) = scheduled.filter(|it| it.status == "False" && Phase::of(said).is_none()) {
        Report::Stays(format!("the placement cannot be scheduled: {}", invalid.message))
    } else {
        Report::on(member, said).unwrap_or_else(|| Report::Leaves("waiting for the hub".into()))
    }
}

/// `total` counts the placements that have gone too. There are lines for `room` of the others, those that stay first.
pub fn lines(remaining: &Remaining, total: usize, room: usize) -> Vec<String> {
    let mut shown: Vec<_> = remaining.iter().collect();
    shown.sort_by_key(|(_, report)| matches!(report, Report::Leaves(_)));
    let line = |(id, Report::Leaves(why) | Report::Stays(why)): (&PlacementId, &Report)| {
        output::one_line(&format!("  {id}: {why}"))
    };
    let count = format!("{} of {total} placements have left", total - remaining.len());
    shown.into_iter().take(room).map(line).chain([count]).collect()
}
