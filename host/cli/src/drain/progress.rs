//! What is still on a drained member, by the hub's schedules and the placements' status.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use jiff::Timestamp;
use leeway_api::cluster::MemberCluster;
use leeway_api::condition;
use leeway_api::drain::Report;
use leeway_api::placement::{ClusterResourcePlacement, Placement, PlacementId, ResourcePlacement};
use leeway_api::progress::Phase;
use leeway_api::schedule::PlacementSchedule;
use leeway_api::work::conditions;
use leeway_controller::server::cache::{Cache, Scope};
use leeway_controller::server::{Api, Error, Raw, Resource};
use leeway_engine::Member;

use crate::output;

pub type Remaining = BTreeMap<PlacementId, Report>;

pub struct Watches {
    name: String,
    member: Cache<Member>,
    /// The placement of each schedule that has the member. An entry stays there until its Works are gone.
    holders: Cache<PlacementId>,
    /// The cluster-scoped kind of placement, then the namespaced one.
    reports: [Cache<Said>; 2],
}

/// What a placement says of the member.
struct Said {
    placement: PlacementId,
    /// A placement that the hub has never been able to plan can have Works, and no schedule.
    lists_member: bool,
    is_deleted: bool,
    report: Report,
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
            Cache::start(api, Scope::all(kind), move |raw: &Raw| Ok(Some(said(&raw.parse()?, &member))), |_| {})
        });
        let read = |raw: &Raw| Ok(Some(raw.parse::<MemberCluster>()?.into()));
        let watches = Self {
            name: name.to_owned(),
            member: Cache::start(api, Scope::all(Resource::of::<MemberCluster>()).named(name), read, |_| {}),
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
        self.member.get("", &self.name).is_some_and(|member| member.is_drained())
    }

    pub fn remaining(&self) -> Remaining {
        let is_away = self.member.get("", &self.name).is_some_and(|member| member.is_away(Timestamp::now()));
        let with_report = |id: &PlacementId| {
            let report = match self.reports[usize::from(id.namespace.is_some())].get(id.scope(), &id.name) {
                Some(said) if said.is_deleted && is_away => Report::out_of_reach(),
                Some(said) => said.report.clone(),
                None => Report::Stays("the placement is missing or cannot be read, and its Works stay".into()),
            };
            (id.clone(), report)
        };
        let mut remaining: Remaining = self.holders.all().iter().map(|id| with_report(id)).collect();
        let listing = self.reports.iter().flat_map(Cache::all).filter(|said| said.lists_member && !said.is_deleted);
        remaining.extend(listing.map(|said| with_report(&said.placement)));
        remaining
    }
}

fn said(placement: &Placement, member: &str) -> Said {
    Said {
        placement: placement.id(),
        lists_member: placement.status.placement_statuses.iter().any(|cluster| cluster.cluster_name == member),
        is_deleted: placement.metadata.deletion_timestamp.is_some(),
        report: report(placement, member),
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
    } else if let Some(invalid) = scheduled.filter(|it| it.status != "True" && Phase::of(said).is_none()) {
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
