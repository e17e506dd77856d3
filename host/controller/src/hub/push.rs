//! Runs an agent inside the hub for each member that has a kubeconfig.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::api::core::v1::Secret;
use kube::ResourceExt;
use leeway_api::keys;
use leeway_engine::Member;
use parking_lot::Mutex;
use serde_json::json;
use tokio_util::task::AbortOnDropHandle;

use super::{Config, kubeconfig};
use crate::agent::{self, Agent};
use crate::keys::Keys;
use crate::queue::{ALL, Queue};
use crate::server::cache::{Cache, Event, Scope};
use crate::server::{Api, Error, Raw, Resource, Side};
use crate::supervisor;

/// First contact with a silent member takes its whole deadline, so any bound would let such members delay the others.
const WORKERS: usize = usize::MAX;

/// A kubeconfig with the UID of the cluster that it must lead to, or why the member cannot be served.
type Access = Result<(Arc<Vec<u8>>, String), String>;

pub struct Pusher {
    /// Each member's agent is this one under another name.
    agent: Agent,
    own_uid: String,
    shard: Option<String>,
    allow_insecure: bool,
    members: Arc<Cache<Member>>,
    kubeconfigs: Cache<Vec<u8>>,
    queue: Arc<Queue<String>>,
    running: Mutex<HashMap<String, (Access, AbortOnDropHandle<()>)>>,
    /// Two members that lead to one cluster must not both find it free.
    pinning: tokio::sync::Mutex<()>,
}

impl Pusher {
    pub fn new(
        config: &Config,
        own_uid: String,
        keys: Keys,
        members: Arc<Cache<Member>>,
        queue: Arc<Queue<String>>,
    ) -> Arc<Self> {
        let read = |raw: &Raw| {
            let mut data = raw.parse::<Secret>()?.data.unwrap_or_default();
            // The second is where Cluster API puts it.
            Ok(data.remove("kubeconfig").or_else(|| data.remove("value")).map(|bytes| bytes.0))
        };
        let scope =
            Scope::within(Resource::of::<Secret>(), &config.namespace).labelled(&format!("!{}", keys::REVISION));
        let woken = queue.clone();
        let kubeconfigs = Cache::start(&config.api, scope, read, move |_: Event<Vec<u8>>| woken.wake(ALL.into()));
        let (hub, module_namespace, loader) = (config.api.clone(), config.namespace.clone(), config.loader.clone());
        let hub_uid = Some(own_uid.clone());
        Arc::new(Self {
            agent: Agent {
                config: agent::Config {
                    name: String::new(),
                    hub,
                    module_namespace,
                    loader,
                    local_policies: None,
                    reserved: Vec::new(),
                },
                hub_uid,
                keys,
            },
            own_uid,
            shard: config.shard.clone(),
            allow_insecure: config.allow_insecure_members,
            members,
            kubeconfigs,
            queue,
            running: Mutex::default(),
            pinning: tokio::sync::Mutex::default(),
        })
    }

    pub async fn run(self: Arc<Self>) {
        self.queue.run(WORKERS, |name| self.clone().reconcile(name)).await;
    }

    pub fn failure_lasting(&self, duration: Duration) -> Option<String> {
        self.members.failure_lasting(duration).or_else(|| self.kubeconfigs.failure_lasting(duration))
    }

    async fn reconcile(self: Arc<Self>, name: String) -> Result<(), Error> {
        self.members.ready().await?;
        self.kubeconfigs.ready().await?;
        if name == ALL {
            let pushed = self.members.all().into_iter().filter(|member| member.kubeconfig_secret().is_some());
            pushed.for_each(|member| self.queue.wake(member.name().to_owned()));
            return Ok(());
        }
        let is_ours = |member: &Arc<Member>| member.object.labels().get(keys::SHARD) == self.shard.as_ref();
        let Some(member) =
            self.members.get("", &name).filter(is_ours).filter(|member| member.kubeconfig_secret().is_some())
        else {
            // Its cluster may be free for another member now.
            if self.running.lock().remove(&name).is_some() {
                self.queue.wake(ALL.into());
            }
            return Ok(());
        };
        let access = self.access(&member).await;
        if self.running.lock().get(&name).is_none_or(|(current, _)| *current != access) {
            // The old agent stops first, so that a rotated credential never means two at once.
            self.running.lock().remove(&name);
            let target = match &access {
                Ok((kubeconfig, uid)) => self.connect(kubeconfig).await.map(|api| (api, Some(uid.clone()))),
                Err(problem) => Err(problem.clone()),
            };
            let mut agent = self.agent.clone();
            agent.config.name.clone_from(&name);
            let task = supervisor::spawn("agent", move || agent.clone().run(target.clone()));
            self.running.lock().insert(name, (access.clone(), task));
        }
        // An agent keeps trying its own cluster. But first contact is made from here, and a rival for it may go.
        access.map(drop).map_err(Error::Failed)
    }

    async fn access(&self, member: &Member) -> Access {
        let (namespace, secret) = (&self.agent.config.module_namespace, member.kubeconfig_secret().unwrap_or_default());
        let kubeconfig = self.kubeconfigs.get(namespace, secret);
        let kubeconfig = kubeconfig
            .ok_or_else(|| format!("there is no Secret {namespace}/{secret} with the key kubeconfig or value"))?;
        let uid = match member.pinned_uid() {
            Some(uid) => self.check(member, uid).map(|()| uid.to_owned())?,
            None => self.pin(member, &kubeconfig).await?,
        };
        Ok((kubeconfig, uid))
    }

    /// Records which cluster the kubeconfig leads to. From then on it may lead to no other.
    async fn pin(&self, member: &Member, kubeconfig: &[u8]) -> Result<String, String> {
        let uid = self.connect(kubeconfig).await?.cluster_uid().await.map_err(|error| error.to_string())?;
        let _turn = self.pinning.lock().await;
        self.check(member, &uid)?;
        let pin = json!({"metadata": {"uid": member.object.uid(), "annotations": {keys::CLUSTER_UID: uid}}});
        let pinned = self.agent.config.hub.at(self.members.resource(), "", member.name()).merge(&pin).await;
        self.members.observe(&pinned.map_err(|error| format!("recording the cluster's UID: {error}"))?);
        Ok(uid)
    }

    fn check(&self, member: &Member, uid: &str) -> Result<(), String> {
        if uid == self.own_uid {
            return Err("the kubeconfig leads to the hub itself".into());
        }
        // Of two that have the same pin, as after a copied manifest, the older keeps the cluster.
        let rank = |it: &Member| (it.pinned_uid().is_none(), it.object.creation_timestamp(), it.name().to_owned());
        match self.members.all().iter().find(|other| {
            other.pinned_uid() == Some(uid) && other.name() != member.name() && rank(other) < rank(member)
        }) {
            Some(other) => {
                Err(format!("the kubeconfig leads to the same cluster as that of the member {}", other.name()))
            }
            None => Ok(()),
        }
    }

    async fn connect(&self, kubeconfig: &[u8]) -> Result<Api, String> {
        let config = kubeconfig::config_from(kubeconfig, self.allow_insecure).await?;
        let api = Api::new(config, Side::PushMember, self.agent.config.hub.fence().clone());
        api.map_err(|_| "the kubeconfig's certificates or credentials cannot be used".to_owned())
    }
}
