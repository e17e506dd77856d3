//! Serves one member: joins, sends heartbeats, runs the applier, and leaves.

mod census;

use std::sync::Arc;
use std::time::Duration;

use futures::future::OptionFuture;
use kube::ResourceExt;
use leeway_api::cluster::{
    AgentStatus, ENFORCES_POLICIES, HAS_RELEASED_OBJECTS, InternalMemberCluster, MEMBER_AGENT, MemberState,
    MemberStatus, OPENS_SECRETS, READS_SHARED_MODULES, Released,
};
use leeway_api::condition::Observation;
use leeway_api::work::Work;
use leeway_api::{condition, keys};
use leeway_engine::Cluster;
use leeway_engine::census::Census;
use leeway_engine::sealing::Holder;
use serde_json::json;
use tokio::sync::Notify;
use tokio::time::Instant;
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;

pub use crate::applier::Config;
use crate::applier::{Applier, Connection};
use crate::keys::Keys;
use crate::server::cache::{Cache, Event, Scope};
use crate::server::{Api, Error, Raw, Resource};
use crate::supervisor;
use crate::telemetry::health::{Health, Stalled, UNHEALTHY_AFTER};
use census::CensusTaker;

/// How often a member that is out of reach is tried.
const RETRY_EVERY: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Agent {
    pub(crate) config: Config,
    /// The UID of the hub's `kube-system` namespace, if this is the hub. Otherwise the member's registration says.
    pub(crate) hub_uid: Option<String>,
    pub(crate) keys: Keys,
}

/// The cluster to write to, with the UID that it must have if that is known. Or else why there is none, which is then
/// all that the agent reports.
type Target = Result<(Api, Option<String>), String>;

/// What a heartbeat says.
#[derive(Clone, PartialEq)]
enum Heartbeat {
    Healthy(Vec<Released>),
    Unhealthy(String),
    Left,
}

impl Agent {
    /// Serves the cluster that it runs in, until it has lost sight of the hub. `namespace` is its own there.
    pub async fn run_in_member(config: Config, member: Api, namespace: &str, health: &Health) -> anyhow::Result<()> {
        let keys = match Keys::stored(Holder::Agent, &member, namespace).await {
            Ok(keys) => keys,
            Err(error @ (Error::Forbidden(_) | Error::Invalid(_))) => {
                tracing::warn!(%error, "the agent cannot store its key, so the hub seals again after each restart");
                Keys::unstored(Holder::Agent)
            }
            Err(error) => return Err(Stalled(format!("reading the key that opens Secrets: {error}")).into()),
        };
        let agent = Self { config, hub_uid: None, keys };
        let attention = Arc::new(Notify::new());
        let internal = agent.watch_registration(attention.clone());
        tokio::select! {
            () = agent.serve_member(Ok((member, None)), &internal, attention) => Ok(()),
            stalled = health.monitor(|duration| internal.failure_lasting(duration)) => Err(stalled.into()),
        }
    }

    /// Serves a push member from the hub. Never returns.
    pub(crate) async fn run(self, member: Target) {
        let attention = Arc::new(Notify::new());
        let internal = self.watch_registration(attention.clone());
        self.serve_member(member, &internal, attention).await;
    }

    #[tracing::instrument(name = "agent", skip_all, fields(cluster = self.config.name))]
    async fn serve_member(&self, member: Target, internal: &Cache<InternalMemberCluster>, attention: Arc<Notify>) {
        let connection = member.map(|(api, uid)| Arc::new(Connection::new(api, uid, attention.clone())));
        let mut applier = None;
        let mut taker: Option<CensusTaker> = None;
        let mut is_in_outage = false;
        let mut keys = self.keys.subscribe();
        let mut last: Option<(Heartbeat, Option<i64>, Instant)> = None;
        loop {
            let Some(registration) = internal.get(&self.config.namespace(), &self.config.name) else {
                // The hub takes it away once the member has left. While the hub is out of reach, the cache keeps it.
                (applier, taker, last) = (None, None, None);
                attention.notified().await;
                continue;
            };
            let report = match (registration.spec.state, &connection) {
                (MemberState::Leave, _) => {
                    applier = None;
                    if let Ok(connection) = &connection {
                        connection.leave_hub().await;
                    }
                    self.release_works()
                        .await
                        .map_or_else(|error| Heartbeat::Unhealthy(format!("leaving: {error}")), |()| Heartbeat::Left)
                }
                (MemberState::Join, Err(problem)) => Heartbeat::Unhealthy(problem.clone()),
                (MemberState::Join, Ok(connection)) => self.serve(connection, &registration, &mut applier).await,
            };
            // A member that is back from an outage is counted afresh.
            taker = match (&report, &connection) {
                (Heartbeat::Healthy(_), Ok(connection)) => taker.or_else(|| Some(CensusTaker::start(&connection.api))),
                _ => None,
            };
            let period = Duration::from_secs(registration.spec.heartbeat_period_seconds.max(1).unsigned_abs().into());
            let is_said = |(said, generation, at): &(Heartbeat, _, Instant)| {
                *said == report && *generation == registration.metadata.generation && at.elapsed() < period
            };
            if !last.as_ref().is_some_and(is_said) {
                let census = taker.as_mut().map(CensusTaker::take).unwrap_or_default();
                let sent = self.heartbeat(internal, &registration, &report, census).await;
                let problem = match (&report, &sent) {
                    (_, Err(Error::Stale)) => None,
                    (_, Err(error)) => Some(format!("could not send a heartbeat: {error}")),
                    (Heartbeat::Unhealthy(problem), _) => Some(format!("the member is unhealthy: {problem}")),
                    (Heartbeat::Healthy(_) | Heartbeat::Left, Ok(())) => None,
                };
                // An outage is logged once, however long it lasts. Status has the latest cause.
                match (&problem, is_in_outage) {
                    (Some(problem), false) => tracing::warn!("{problem}"),
                    (None, true) if sent.is_ok() => tracing::info!("the member is served again"),
                    _ => {}
                }
                is_in_outage = problem.is_some() || (is_in_outage && sent.is_err());
                last = sent.ok().map(|()| (report.clone(), registration.metadata.generation, Instant::now()));
            }
            let next = match &last {
                Some((Heartbeat::Healthy(_) | Heartbeat::Left, _, at)) => *at + period,
                _ => Instant::now() + RETRY_EVERY.min(period),
            };
            let early =
                OptionFuture::from(taker.as_ref().zip(last.as_ref()).map(|(it, (.., at))| it.early_heartbeat(*at)));
            tokio::select! {
                _ = tokio::time::timeout_at(next, attention.notified()) => {}
                Some(()) = early => last = None,
                Ok(()) = keys.changed() => last = None,
            }
        }
    }

    fn watch_registration(&self, attention: Arc<Notify>) -> Cache<InternalMemberCluster> {
        let scope = Scope::within(Resource::of::<InternalMemberCluster>(), &self.config.namespace());
        let read = |raw: &Raw| {
            let mut registration: InternalMemberCluster = raw.parse()?;
            registration.metadata.managed_fields = None;
            Ok(Some(registration))
        };
        Cache::start(&self.config.hub, scope, read, move |event: Event<InternalMemberCluster>| match event {
            Event::Changed { old: Some(old), new: Some(new), .. }
                if old.spec == new.spec && old.annotations() == new.annotations() => {}
            _ => attention.notify_one(),
        })
    }

    async fn serve(
        &self,
        connection: &Arc<Connection>,
        registration: &InternalMemberCluster,
        running: &mut Option<(Arc<Applier>, AbortOnDropHandle<()>)>,
    ) -> Heartbeat {
        let was_sound = connection.is_sound();
        if let Some(hub_uid) = self.hub_uid.as_ref().or(registration.annotations().get(keys::HUB_UID)) {
            connection.serve_hub(hub_uid, &self.config.name);
        }
        if let Err(error) = connection.probe().await {
            return Heartbeat::Unhealthy(error.to_string());
        }
        let facts =
            registration.annotations().get(keys::CLUSTER_FACTS).and_then(|json| serde_json::from_str(json).ok());
        let cluster = facts.unwrap_or_else(|| Cluster::named(&self.config.name));
        if running.take_if(|(_, task)| task.is_finished()).is_some() {
            supervisor::note_death("applier");
        }
        let applier = match running {
            Some((applier, _)) => {
                applier.state.set_cluster(cluster);
                if !was_sound {
                    applier.state.catch_up();
                }
                applier
            }
            None => {
                let applier = Applier::new(self.config.clone(), self.keys.clone(), connection.clone(), cluster);
                let reported =
                    registration.status.as_ref().and_then(MemberStatus::member_agent).map(AgentStatus::released);
                if let Err(error) = applier.state.released.resume(&reported.unwrap_or_default()).await {
                    return Heartbeat::Unhealthy(error.to_string());
                }
                let task = AbortOnDropHandle::new(tokio::spawn(applier.clone().run().in_current_span()));
                &running.insert((applier, task)).0
            }
        };
        if let Some(problem) = applier.state.works.failure_lasting(UNHEALTHY_AFTER) {
            return Heartbeat::Unhealthy(problem);
        }
        Heartbeat::Healthy(applier.state.released.summary().await)
    }

    /// A member that leaves keeps everything, so its Works may go with nothing done about them.
    async fn release_works(&self) -> Result<(), Error> {
        let works = Resource::of::<Work>();
        for raw in self.config.hub.at(&works, &self.config.namespace(), "").list().await? {
            let work = crate::work::read(&raw)?;
            self.config
                .hub
                .at(&works, work.namespace(), work.name())
                .remove_finalizers(&work.metadata, |name| name == keys::fleet::WORK_FINALIZER)
                .await?;
        }
        Ok(())
    }

    async fn heartbeat(
        &self,
        internal: &Cache<InternalMemberCluster>,
        registration: &InternalMemberCluster,
        report: &Heartbeat,
        census: Census,
    ) -> Result<(), Error> {
        let mut status: MemberStatus = registration.status.clone().unwrap_or_default();
        let earlier = status.member_agent().map(|agent| agent.conditions.clone()).unwrap_or_default();
        let new = |kind, holds: bool, reason: &str, message: &str| {
            condition::new(
                kind,
                holds,
                &format!("InternalMemberCluster{reason}"),
                message,
                registration.metadata.generation,
            )
        };
        let mut conditions = match report {
            Heartbeat::Healthy(_) => vec![new("Joined", true, "Joined", ""), new("Healthy", true, "Healthy", "")],
            Heartbeat::Left => vec![new("Joined", false, "Left", "")],
            Heartbeat::Unhealthy(problem) => {
                let joined = match condition::is_true(&earlier, "Joined") {
                    true => new("Joined", true, "Joined", ""),
                    false => new("Joined", false, "FailedToJoin", problem),
                };
                vec![joined, new("Healthy", false, "Unhealthy", problem)]
            }
        };
        conditions.extend(match report {
            Heartbeat::Healthy(released) if released.is_empty() => None,
            Heartbeat::Healthy(released) => {
                // Set afterwards, since JSON must not be cut short.
                let message = json!(released).to_string();
                Some(condition::Condition { message, ..new(HAS_RELEASED_OBJECTS, true, "HasReleasedObjects", "") })
            }
            Heartbeat::Unhealthy(_) | Heartbeat::Left => condition::find(&earlier, HAS_RELEASED_OBJECTS).cloned(),
        });
        conditions.push(new(READS_SHARED_MODULES, true, "ReadsSharedModules", ""));
        condition::keep_times(&mut conditions, &earlier);
        // A stock agent that takes over keeps conditions that it does not know, so these two count only while their
        // time is that of the heartbeat.
        let enforces = condition::new(ENFORCES_POLICIES, true, "Leeway", "", registration.metadata.generation);
        let last_received_heartbeat = Some(enforces.last_transition_time.clone());
        let observation =
            Observation { generation: enforces.observed_generation, time: enforces.last_transition_time.0 };
        census.write_into(&mut status, observation);
        let message = self.keys.ring().public().map(|key| key.to_string()).unwrap_or_default();
        conditions.push(condition::Condition { type_: OPENS_SECRETS.into(), message, ..enforces.clone() });
        conditions.push(enforces);
        status.agent_status.retain(|agent| agent.agent_type != MEMBER_AGENT);
        status
            .agent_status
            .insert(0, AgentStatus { agent_type: MEMBER_AGENT.into(), conditions, last_received_heartbeat });
        let endpoint = self.config.hub.at(internal.resource(), &self.config.namespace(), &self.config.name);
        // Other agents, such as those of fleet networking, write to the same status.
        internal.observe(&endpoint.set_status_of(&registration.metadata, &status).await?);
        Ok(())
    }
}
