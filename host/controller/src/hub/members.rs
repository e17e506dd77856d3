//! Watches the fleet's members.

use std::sync::Arc;

use jiff::Timestamp;
use kube::api::ObjectMeta;
use leeway_api::cluster::MemberCluster;
use leeway_api::drain;
use leeway_engine::Member;
use leeway_engine::sealing::Shortfall;

use super::wake::Waker;
use crate::queue::Queue;
use crate::server::cache::{Cache, Event, Scope};
use crate::server::{Api, Raw, Resource};

/// `queues` are woken with the name of each member whose registration changes.
pub fn watch(api: &Api, waker: Arc<Waker>, queues: [Arc<Queue<String>>; 4]) -> Cache<Member> {
    let read = |raw: &Raw| Ok(Some(raw.parse::<MemberCluster>()?.into()));
    Cache::start(api, Scope::all(Resource::of::<MemberCluster>()), read, move |event: Event<Member>| match event {
        Event::Changed { key: (_, name), old, new, .. } => {
            // A heartbeat alone wakes nothing.
            if old.map(|it| registration(it)) != new.map(|it| registration(it)) {
                queues.iter().for_each(|queue| queue.wake(name.clone()));
            }
            let now = Timestamp::now();
            if old.map(|it| planning_inputs(it, now)) != new.map(|it| planning_inputs(it, now)) {
                waker.wake_all();
            } else if let Some((old, new)) = old.zip(new) {
                waker.member_reported(old, new);
            }
        }
        Event::Listed => waker.wake_all(),
        Event::Failed => {}
    })
}

/// All that setting a member up and serving it depend on.
fn registration(member: &Member) -> impl PartialEq {
    let ObjectMeta { uid, labels, annotations, finalizers, .. } = &member.object.metadata;
    (
        uid,
        labels,
        annotations,
        finalizers,
        &member.object.spec,
        &member.cluster,
        member.is_leaving(),
        member.protection(),
        member.reads_shared_modules(),
    )
}

/// What every placement depends on. Few depend on the node count, which changes all day in a large fleet.
fn planning_inputs(member: &Member, now: Timestamp) -> impl PartialEq {
    let state = (member.is_leaving(), member.is_eligible(now), member.is_away(now), member.enforces());
    let drain = (member.is_drained(), drain::approves_removals(&member.object));
    let secrets = Shortfall::of(&member.object);
    let module_access = (&member.object.spec.identity, member.kubeconfig_secret());
    (member.uid(), member.cluster.for_applier(), &member.object.spec.taints, state, drain, secrets, module_access)
}
