//! Serves one member: joins, sends heartbeats, runs the applier, and leaves.

use std::sync::Arc;
use std::time::Duration;

use kube::ResourceExt;
use leeway_api::cluster::{
    AgentStatus, ENFORCES_POLICIES, HAS_RELEASED_OBJECTS, InternalMemberCluster, MEMBER_AGENT, MemberState,
    MemberStatus, Released,
};
use leeway_api::work::Work;
use leeway_api::{condition, keys};
use leeway_engine::Cluster;
use leeway_engine::policy::Loader;
use tokio::sync::Notify;
use tokio::time::Instant;
use tokio_util::task::AbortOnDropHandle;

use crate::applier::{Applier, Connection};
use crate::modules::folder::LocalPolicies;
use crate::server::mirror::{Event, Mirror, Scope};
use crate::server::{Api, Error, Resource};
use crate::work::WorkView;

/// How often a member that is out of reach is tried.
const RETRY_EVERY: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Agent {
    /// The MemberCluster's.
    pub name: String,
    pub hub: Api,
    /// The UID of the hub's `kube-system` namespace, if this is the hub. Otherwise the hub's orders say.
    pub hub_uid: Option<String>,
    /// Where on the hub it finds modules.
    pub module_namespace: String,
    pub loader: Arc<Loader>,
    /// Policies of its own, beside those that Works name.
    pub local_policies: Option<LocalPolicies>,
}

/// What a heartbeat says.
#[derive(Clone, PartialEq)]
enum Report {
    Healthy(Vec<Released>),
    Unhealthy(String),
    Left,
}

impl Agent {
    /// Never returns. `member` is the cluster to write to, with the UID that it must have if that is known; or why
    /// there is none, which is then all that the agent reports.
    pub async fn run(self, member: Result<(Api, Option<String>), String>) {
        let attention = Arc::new(Notify::new());
        let internal = self.watch_orders(attention.clone());
        let connection = member.map(|(api, uid)| Arc::new(Connection::new(api, uid, attention.clone())));
        let mut applier = None;
        let mut last: Option<(Report, Option<i64>, Instant)> = None;
        loop {
            let Some(orders) = internal.get(&self.namespace(), &self.name) else {
                // The hub takes it away once the member has left. While the hub is out of reach, the mirror keeps it.
                (applier, last) = (None, None);
                attention.notified().await;
                continue;
            };
            let report = match (orders.spec.state, &connection) {
                (MemberState::Leave, _) => {
                    applier = None;
                    if let Ok(connection) = &connection {
                        connection.leave_hub().await;
                    }
                    self.release_works()
                        .await
                        .map_or_else(|error| Report::Unhealthy(format!("leaving: {error}")), |()| Report::Left)
                }
                (MemberState::Join, Err(problem)) => Report::Unhealthy(problem.clone()),
                (MemberState::Join, Ok(connection)) => self.serve(connection, &orders, &mut applier).await,
            };
            let period = Duration::from_secs(orders.spec.heartbeat_period_seconds.max(1).unsigned_abs().into());
            let is_said = |(said, generation, at): &(Report, _, Instant)| {
                *said == report && *generation == orders.metadata.generation && at.elapsed() < period
            };
            if !last.as_ref().is_some_and(is_said) {
                let sent = self.heartbeat(&internal, &orders, &report).await;
                let sent =
                    sent.inspect_err(|error| tracing::warn!(cluster = self.name, %error, "could not send a heartbeat"));
                last = sent.ok().map(|()| (report.clone(), orders.metadata.generation, Instant::now()));
            }
            let next = match &last {
                Some((Report::Healthy(_) | Report::Left, _, at)) => *at + period,
                _ => Instant::now() + RETRY_EVERY.min(period),
            };
            tokio::time::timeout_at(next, attention.notified()).await.unwrap_or_default();
        }
    }

    pub(crate) fn namespace(&self) -> String {
        keys::fleet::member_namespace(&self.name)
    }

    fn watch_orders(&self, attention: Arc<Notify>) -> Mirror<InternalMemberCluster> {
        let scope = Scope::within(Resource::of::<InternalMemberCluster>(), &self.namespace());
        Mirror::start(
            &self.hub,
            scope,
            |raw| raw.parse().map(Some),
            move |event: Event<InternalMemberCluster>| match event {
                Event::Changed { old: Some(old), new: Some(new), .. }
                    if old.spec == new.spec && old.annotations() == new.annotations() => {}
                _ => attention.notify_one(),
            },
        )
    }

    async fn serve(
        &self,
        connection: &Arc<Connection>,
        orders: &InternalMemberCluster,
        running: &mut Option<(Arc<Applier>, AbortOnDropHandle<()>)>,
    ) -> Report {
        let was_sound = connection.is_sound();
        if let Some(hub_uid) = self.hub_uid.as_ref().or(orders.annotations().get(keys::HUB_UID)) {
            connection.serve_hub(hub_uid, &self.name);
        }
        if let Err(error) = connection.probe().await {
            return Report::Unhealthy(error.to_string());
        }
        let facts = orders.annotations().get(keys::CLUSTER_FACTS).and_then(|json| serde_json::from_str(json).ok());
        let cluster = facts.unwrap_or_else(|| Cluster::named(&self.name));
        let applier = match running {
            Some((applier, _)) => {
                applier.update(cluster, !was_sound);
                applier
            }
            None => {
                let applier = Applier::new(self.clone(), connection.clone(), cluster);
                let reported = orders.status.as_ref().and_then(MemberStatus::member_agent).map(AgentStatus::released);
                if let Err(error) = applier.released.resume(&reported.unwrap_or_default()).await {
                    return Report::Unhealthy(error.to_string());
                }
                &running.insert((applier.clone(), AbortOnDropHandle::new(tokio::spawn(applier.run())))).0
            }
        };
        Report::Healthy(applier.released.summary().await)
    }

    /// A member that leaves keeps everything, so its Works may go with nothing done about them.
    async fn release_works(&self) -> Result<(), Error> {
        let works = Resource::of::<Work>();
        for raw in self.hub.at(&works, &self.namespace(), "").list().await? {
            let Some(work) = WorkView::read(&raw)? else { continue };
            self.hub
                .at(&works, work.namespace(), work.name())
                .set_finalizer(&work.metadata, keys::fleet::WORK_FINALIZER, false)
                .await?;
        }
        Ok(())
    }

    async fn heartbeat(
        &self,
        internal: &Mirror<InternalMemberCluster>,
        orders: &InternalMemberCluster,
        report: &Report,
    ) -> Result<(), Error> {
        let mut status: MemberStatus = orders.status.clone().unwrap_or_default();
        let earlier = status.member_agent().map(|agent| agent.conditions.clone()).unwrap_or_default();
        let new = |kind, holds: bool, reason: &str, message: &str| {
            condition::new(kind, holds, &format!("InternalMemberCluster{reason}"), message, orders.metadata.generation)
        };
        let mut conditions = match report {
            Report::Healthy(_) => vec![new("Joined", true, "Joined", ""), new("Healthy", true, "Healthy", "")],
            Report::Left => vec![new("Joined", false, "Left", "")],
            Report::Unhealthy(problem) => {
                tracing::warn!(cluster = self.name, "the member is unhealthy: {problem}");
                let joined = match condition::is_true(&earlier, "Joined") {
                    true => new("Joined", true, "Joined", ""),
                    false => new("Joined", false, "FailedToJoin", problem),
                };
                vec![joined, new("Healthy", false, "Unhealthy", problem)]
            }
        };
        conditions.extend(match report {
            Report::Healthy(released) if released.is_empty() => None,
            Report::Healthy(released) => {
                // Set afterwards, since JSON must not be cut short.
                let message = serde_json::json!(released).to_string();
                Some(condition::Condition { message, ..new(HAS_RELEASED_OBJECTS, true, "HasReleasedObjects", "") })
            }
            Report::Unhealthy(_) | Report::Left => condition::find(&earlier, HAS_RELEASED_OBJECTS).cloned(),
        });
        condition::keep_times(&mut conditions, &earlier);
        // A stock agent that takes over keeps conditions that it does not know, so this one counts only while its time
        // is that of the heartbeat.
        let enforces = condition::new(ENFORCES_POLICIES, true, "Leeway", "", orders.metadata.generation);
        let last_received_heartbeat = Some(enforces.last_transition_time.clone());
        conditions.push(enforces);
        status.agent_status.retain(|agent| agent.agent_type != MEMBER_AGENT);
        status
            .agent_status
            .insert(0, AgentStatus { agent_type: MEMBER_AGENT.into(), conditions, last_received_heartbeat });
        let endpoint = self.hub.at(internal.resource(), &self.namespace(), &self.name);
        internal.observe(&endpoint.set_status(&orders.uid().unwrap_or_default(), &status).await?);
        Ok(())
    }
}
