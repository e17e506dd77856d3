//! Gives each member its namespace and its agent's rights, copies back what the agent reports, and sees it out.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::core::v1::Namespace;
use k8s_openapi::api::rbac::v1::{Role, RoleBinding};
use kube::ResourceExt;
use leeway_api::cluster::{AgentStatus, InternalMemberCluster, MemberState, MemberStatus};
use leeway_api::condition::{self, Condition, Observation, Truth};
use leeway_api::work::Work;
use leeway_api::{CLUSTER_GROUP, PLACEMENT_GROUP, keys};
use leeway_engine::sealing::PublicKey;
use leeway_engine::{Member, census};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::janitor::is_stock;
use super::policies::Registry;
use crate::queue::Queue;
use crate::server::cache::{Cache, Event, Scope};
use crate::server::{Api, Error, Raw, Resource};

const WORKERS: usize = 8;
const AGENT_ROLE: &str = "leeway-agent";
/// How long a live agent gets to confirm that it has stopped. Leaving is safe without that.
const TIME_TO_LEAVE: SignedDuration = SignedDuration::from_secs(20);

pub struct Membership {
    api: Api,
    hub_uid: String,
    members: Arc<Cache<Member>>,
    /// Each status is [vetted](census::vet) as it is read.
    internal: Cache<InternalMemberCluster>,
    policies: Arc<Registry>,
    queue: Arc<Queue<String>>,
    /// What each member was last set up for, so that a heartbeat costs no more than its copy.
    provided: Mutex<HashMap<String, String>>,
}

impl Membership {
    pub fn new(
        api: &Api,
        hub_uid: String,
        members: Arc<Cache<Member>>,
        policies: Arc<Registry>,
        queue: Arc<Queue<String>>,
    ) -> Arc<Self> {
        let (scope, woken) = (Scope::all(Resource::of::<InternalMemberCluster>()), queue.clone());
        let read = |raw: &Raw| {
            let mut internal: InternalMemberCluster = raw.parse()?;
            internal.metadata.managed_fields = None;
            internal.status.iter_mut().for_each(|status| census::vet(status, internal.spec.heartbeat_period_seconds));
            Ok(Some(internal))
        };
        let internal = Cache::start(api, scope, read, move |event| {
            if let Event::Changed { key: (_, name), .. } = event {
                woken.wake(name.clone());
            }
        });
        Arc::new(Self { api: api.clone(), hub_uid, members, internal, policies, queue, provided: Mutex::default() })
    }

    pub async fn run(self: Arc<Self>) {
        self.queue.run(WORKERS, |name| self.clone().reconcile(name)).await;
    }

    pub fn failure_lasting(&self, duration: Duration) -> Option<String> {
        self.internal.failure_lasting(duration)
    }

    async fn reconcile(self: Arc<Self>, name: String) -> Result<(), Error> {
        self.members.ready().await?;
        self.internal.ready().await?;
        let Some(member) = self.members.get("", &name) else {
            // A member that this process set up has gone without its finalizer, and its agent must lose its rights. One
            // that it never saw may be missing from a restore, and may come back to its Works.
            let was_set_up = self.provided.lock().contains_key(&name);
            if was_set_up && self.api.at(self.members.resource(), "", &name).get().await?.is_none() {
                self.dismantle(&name).await?;
            }
            return Ok(());
        };
        let endpoint = self.api.at(self.members.resource(), "", &name);
        if member.is_leaving() {
            if self.leave(&member).await? {
                // A stock hub also leaves one for the member's ClusterProfile.
                endpoint.remove_finalizers(&member.object.metadata, is_stock).await?;
            }
            return Ok(());
        }
        let mut finalizers = member.object.finalizers().to_vec();
        let is_held = finalizers.iter().any(|finalizer| finalizer == keys::fleet::MEMBER_FINALIZER);
        if !is_held || member.object.labels().get(keys::fleet::MEMBER_NAME) != Some(&name) {
            finalizers.extend((!is_held).then(|| keys::fleet::MEMBER_FINALIZER.to_owned()));
            let marks = json!({"finalizers": finalizers, "labels": {keys::fleet::MEMBER_NAME: name}});
            self.members.observe(&endpoint.edit_metadata(&member.object.metadata, marks).await?);
        }
        // Another tool has uncordoned it, and a later cordon must not drain it again.
        if !member.is_drained() && member.object.annotations().contains_key(keys::DRAIN) {
            let ended = json!({"annotations": {keys::DRAIN: null, keys::DRAIN_APPROVED: null}});
            self.members.observe(&endpoint.edit_metadata(&member.object.metadata, ended).await?);
        }
        let provided = self.provide(&member).await;
        let status = self.status(&member, provided.as_ref().err());
        // The key is on record before status shows it, so that the member cannot take it back.
        let published = status.member_agent().and_then(AgentStatus::sealing_key).and_then(PublicKey::parse);
        let recorded = member.object.annotations().get(keys::AGENT_KEY);
        if let Some(key) = published.map(|key| key.to_string()).filter(|key| Some(key) != recorded) {
            let record = json!({"metadata": {"uid": member.uid(), "annotations": {keys::AGENT_KEY: key}}});
            self.members.observe(&endpoint.merge(&record).await?);
        }
        if member.object.status.as_ref() != Some(&status) {
            self.members.observe(&endpoint.set_status(&member.object.uid().unwrap_or_default(), &status).await?);
        }
        provided
    }

    async fn provide(&self, member: &Member) -> Result<(), Error> {
        let (name, namespace, spec) = (member.name(), member.namespace(), &member.object.spec);
        let is_pull = member.kubeconfig_secret().is_none();
        let purpose = leeway_api::hash_of(&(member.object.uid(), &spec.identity, is_pull));
        let internal = self.internal.get(&namespace, name);
        if internal.is_none() || self.provided.lock().get(name) != Some(&purpose) {
            let labels = json!({keys::fleet::IS_FLEET_RESOURCE: "true"});
            let home = self.apply::<Namespace>("", &namespace, json!({"metadata": {"labels": labels}})).await?;
            if home.parse::<Namespace>()?.metadata.deletion_timestamp.is_some() {
                // With its InternalMemberCluster gone, no agent would take the finalizers off the Works.
                self.discard_works(&namespace).await?;
                self.policies.store.forget(&namespace).await;
                return Err(Error::Failed(format!("{namespace} is being deleted, and will be made again")));
            }
            if is_pull {
                self.apply::<Role>(&namespace, AGENT_ROLE, json!({"rules": agent_rules()})).await?;
                let role = json!({"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": AGENT_ROLE});
                self.apply::<RoleBinding>(
                    &namespace,
                    AGENT_ROLE,
                    json!({"roleRef": role, "subjects": [spec.identity]}),
                )
                .await?;
            } else {
                self.delete::<RoleBinding>(&namespace, AGENT_ROLE).await?;
            }
            self.policies.grants.review(name).await?;
            self.provided.lock().insert(name.to_owned(), purpose);
        }
        let facts = json!(member.cluster.for_applier()).to_string();
        let is_current = |internal: Arc<InternalMemberCluster>| {
            (internal.spec.state, internal.spec.heartbeat_period_seconds)
                == (MemberState::Join, spec.heartbeat_period_seconds)
                && internal.annotations().get(keys::CLUSTER_FACTS) == Some(&facts)
                && internal.annotations().get(keys::HUB_UID) == Some(&self.hub_uid)
        };
        if !internal.is_some_and(is_current) {
            let spec = json!({"state": MemberState::Join, "heartbeatPeriodSeconds": spec.heartbeat_period_seconds});
            let annotations = json!({keys::CLUSTER_FACTS: facts, keys::HUB_UID: self.hub_uid});
            let orders = json!({"metadata": {"annotations": annotations}, "spec": spec});
            self.internal.observe(&self.apply::<InternalMemberCluster>(&namespace, name, orders).await?);
        }
        Ok(())
    }

    fn status(&self, member: &Member, problem: Option<&Error>) -> MemberStatus {
        let reported =
            self.internal.get(&member.namespace(), member.name()).and_then(|internal| internal.status.clone());
        let (mut status, generation) = (reported.unwrap_or_default(), member.object.metadata.generation);
        let copy = |kind: &str, [yes, no, unknown]: [&str; 3]| -> Condition {
            let said = status.member_agent().and_then(|agent| condition::find(&agent.conditions, kind));
            let truth = said.map_or(Truth::Unknown, condition::truth);
            let reason = match said {
                Some(said) if said.reason.ends_with("Left") => "Left",
                _ => [yes, no, unknown][truth as usize],
            };
            condition::new(
                kind,
                truth,
                &format!("MemberCluster{reason}"),
                said.map_or("", |said| &said.message),
                generation,
            )
        };
        let ready = match problem {
            None => condition::new("ReadyToJoin", true, "MemberClusterReadyToJoin", "", generation),
            Some(error) => {
                condition::new("ReadyToJoin", false, "MemberClusterNotReadyToJoin", &error.to_string(), generation)
            }
        };
        let earlier = member.object.status.as_ref().map_or(&[][..], |status| &status.conditions);
        let mut conditions = vec![
            ready,
            copy("Joined", ["Joined", "FailedToJoin", "JoinStateUnknown"]),
            copy("Healthy", ["Healthy", "Unhealthy", "HealthUnknown"]),
        ];
        conditions.extend(census::conditions(&status, earlier, Observation { generation, time: Timestamp::now() }));
        condition::keep_times(&mut conditions, earlier);
        status.conditions = conditions;
        status
    }

    /// Says whether the member is out.
    async fn leave(&self, member: &Member) -> Result<bool, Error> {
        let (name, namespace) = (member.name(), member.namespace());
        if let Some(internal) = self.internal.get(&namespace, name) {
            if internal.spec.state == MemberState::Join {
                let endpoint = self.api.at(self.internal.resource(), &namespace, name);
                self.internal.observe(&endpoint.merge(&json!({"spec": {"state": MemberState::Leave}})).await?);
            }
            let agent = internal.status.as_ref().and_then(MemberStatus::member_agent);
            let since =
                member.object.metadata.deletion_timestamp.as_ref().map(|time| Timestamp::now().duration_since(time.0));
            let is_in = agent.is_some_and(|agent| condition::is_true(&agent.conditions, "Joined"));
            if is_in && !member.is_away(Timestamp::now()) && since.is_some_and(|since| since < TIME_TO_LEAVE) {
                self.queue.wake_after(name.to_owned(), Duration::from_secs(1));
                return Ok(false);
            }
        }
        self.dismantle(name).await?;
        Ok(true)
    }

    /// Deletes what the hub holds for a member. The member keeps everything, because no agent sees a Work being deleted:
    /// each loses its finalizers first, and is deleted only if nothing has touched it since.
    async fn dismantle(&self, name: &str) -> Result<(), Error> {
        let namespace = keys::fleet::member_namespace(name);
        self.discard_works(&namespace).await?;
        self.delete::<InternalMemberCluster>(&namespace, name).await?;
        self.delete::<RoleBinding>(&namespace, AGENT_ROLE).await?;
        self.policies.grants.review(name).await?;
        self.delete::<Namespace>("", &namespace).await?;
        // A reconcile that was under way may have written one more, whose finalizer would hold the namespace for ever.
        self.discard_works(&namespace).await?;
        self.policies.store.forget(&namespace).await;
        self.provided.lock().remove(name);
        tracing::info!(cluster = name, "the member has left, and keeps all its objects");
        Ok(())
    }

    async fn discard_works(&self, namespace: &str) -> Result<(), Error> {
        let works = Resource::of::<Work>();
        for raw in self.api.at(&works, namespace, "").list_metadata("").await? {
            let endpoint = self.api.at(&works, namespace, raw.name());
            let freed = endpoint.edit_metadata(raw.meta(), json!({"finalizers": null})).await?;
            endpoint.delete(freed.uid(), Some(freed.resource_version())).await?;
        }
        Ok(())
    }

    async fn apply<K: kube::Resource<DynamicType = ()>>(
        &self,
        namespace: &str,
        name: &str,
        mut object: Value,
    ) -> Result<Raw, Error> {
        let resource = Resource::of::<K>();
        object["metadata"]["name"] = name.into();
        self.api.at(&resource, namespace, name).apply(&resource.with_kind(object), true).await
    }

    async fn delete<K: kube::Resource<DynamicType = ()>>(&self, namespace: &str, name: &str) -> Result<(), Error> {
        let resource = Resource::of::<K>();
        let endpoint = self.api.at(&resource, namespace, name);
        match endpoint.get().await? {
            Some(found) if found.parse::<Value>()?["metadata"]["deletionTimestamp"].is_null() => {
                endpoint.delete(found.uid(), None).await
            }
            _ => Ok(()),
        }
    }
}

/// What an agent, ours or stock, may do in its own namespace.
fn agent_rules() -> Value {
    json!([
        {"apiGroups": [PLACEMENT_GROUP], "resources": ["works"], "verbs": ["get", "list", "watch", "update", "patch"]},
        {"apiGroups": [PLACEMENT_GROUP], "resources": ["works/status"], "verbs": ["update", "patch"]},
        {"apiGroups": [CLUSTER_GROUP], "resources": ["internalmemberclusters"], "verbs": ["get", "list", "watch"]},
        {"apiGroups": [CLUSTER_GROUP], "resources": ["internalmemberclusters/status"], "verbs": ["update", "patch"]},
        {"apiGroups": [""], "resources": ["configmaps"], "verbs": ["get"]},
        {"apiGroups": ["", "events.k8s.io"], "resources": ["events"], "verbs": ["create", "patch"]},
    ])
}
