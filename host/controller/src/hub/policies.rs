//! Loads WasmPolicies away from the placements' path, and keeps the last good version of each.

mod access;
mod fetch;
mod grants;
mod publish;
mod sweep;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use kube::ResourceExt;
use leeway_api::condition;
use leeway_api::placement::PlacementId;
use leeway_api::policy::{WasmPolicy, WasmPolicySpec, WasmPolicyStatus};
use leeway_api::schedule::PlacementSchedule;
use leeway_engine::Member;
use leeway_engine::policy::{Chain, DEFAULT_POLICY, Descriptor, Policy, Version};
use parking_lot::RwLock;
use tokio::time::Instant;

use super::Config;
use super::shadows::{Shadows, Tallies, Trial};
use super::wake::Waker;
use super::works::Works;
use crate::modules::VerifyingLoader;
use crate::modules::folder::{LocalPolicies, POLL_EVERY};
use crate::modules::store::{self, Store};
use crate::queue::{ALL, Queue};
use crate::server::cache::{Cache, Event, Scope};
use crate::server::events::{self, EventType};
use crate::server::{Api, Error, Resource};
use fetch::Fetcher;
use grants::Grants;

const WORKERS: usize = 4;
/// For a module that could not be fetched, or whose signature may be yet to come. A bad one waits for a change.
const RETRY_AFTER: Duration = Duration::from_secs(10);

pub struct Registry {
    api: Api,
    namespace: String,
    pub loader: Arc<VerifyingLoader>,
    fetcher: Fetcher,
    pub store: Store,
    pub grants: Grants,
    pub objects: Cache<WasmPolicy>,
    local: LocalPolicies,
    fleet: Arc<Policy>,
    default: Arc<Policy>,
    entries: RwLock<HashMap<String, Entry>>,
    shadows: Shadows,
    queue: Arc<Queue<String>>,
    /// The members whose access to their modules is to be checked.
    access: Arc<Queue<String>>,
    members: Arc<Cache<Member>>,
    waker: Arc<Waker>,
    works: Arc<Works>,
    schedules: Arc<Cache<PlacementSchedule>>,
}

#[derive(Clone)]
struct Entry {
    uid: Option<String>,
    /// The spec that was last tried, and the state of its module then.
    tried: (WasmPolicySpec, String),
    /// The last good version, or one that holds what it matches.
    policy: Arc<Policy>,
    /// Why the spec is not what is in force.
    problem: Option<String>,
    retry_at: Option<Instant>,
}

impl Entry {
    /// All that placements see of it.
    fn planning_inputs(&self) -> impl PartialEq {
        (&self.tried, self.policy.descriptor(), self.problem.is_some())
    }
}

impl Registry {
    pub async fn start(
        config: &Config,
        waker: Arc<Waker>,
        members: Arc<Cache<Member>>,
        works: Arc<Works>,
        schedules: Arc<Cache<PlacementSchedule>>,
        access: Arc<Queue<String>>,
    ) -> anyhow::Result<Arc<Self>> {
        let builtin = async |name| {
            crate::modules::compile(&config.loader, Version::builtin(name), None).await.map_err(anyhow::Error::msg)
        };
        let queue = Queue::new("policies");
        let (woken, placements) = (queue.clone(), waker.clone());
        let objects = Cache::start(
            &config.api,
            Scope::all(Resource::of::<WasmPolicy>()),
            |raw| raw.parse().map(Some),
            move |event| match event {
                Event::Changed { key: (_, name), .. } => woken.wake(name.clone()),
                Event::Listed => placements.wake_all(),
                Event::Failed => {}
            },
        );
        let woken = queue.clone();
        Ok(Arc::new(Self {
            api: config.api.clone(),
            namespace: config.namespace.clone(),
            loader: config.loader.clone(),
            fetcher: Fetcher::new(config, move || woken.wake(ALL.into())),
            store: Store::new(config.api.clone()),
            grants: Grants::watch(&config.api, &config.namespace, members.clone(), waker.clone(), access.clone()),
            objects,
            local: config.local_policies.clone(),
            fleet: builtin("fleet").await?,
            default: builtin(DEFAULT_POLICY).await?,
            entries: RwLock::default(),
            shadows: Shadows::default(),
            queue,
            access,
            members,
            waker,
            works,
            schedules,
        }))
    }

    /// Never returns.
    pub async fn run(self: Arc<Self>) {
        let follow_files = async {
            let mut local = self.local.clone();
            while local.changed().await.is_ok() {
                self.waker.wake_all();
            }
        };
        tokio::join!(
            self.queue.run(WORKERS, |name| self.clone().reconcile(name)),
            self.access.run(WORKERS, |member| access::reconcile(self.clone(), member)),
            follow_files,
            sweep::run(&self)
        );
    }

    /// The policies that may apply to a placement; none while that is not yet known. It is woken once it is.
    pub fn chain(&self, placement: &PlacementId) -> Option<Chain> {
        let objects = self.objects.is_current().then(|| self.objects.all())?;
        let (entries, mut policies) = (self.entries.read(), self.local.borrow().clone());
        for object in &objects {
            let version = || Version::new(object.name_any(), object.spec.clone());
            match entries.get(&object.name_any()).filter(|entry| entry.uid == object.uid()) {
                Some(entry) => policies.push(entry.policy.clone()),
                // After a restart, the version in force is not known until it has loaded.
                None if object.status.is_some()
                    || Policy::not_loaded(version(), String::new()).matches_placement(Some(placement)) =>
                {
                    return None;
                }
                None => {}
            }
        }
        for (_, name) in self.objects.unreadable() {
            policies.push(Arc::new(Policy::not_loaded(
                Version::of_module(&name, String::new()),
                "it cannot be read".into(),
            )));
        }
        policies.extend(objects.iter().all(|object| object.name_any() != DEFAULT_POLICY).then(|| self.default.clone()));
        policies.retain(|policy| policy.matches_placement(Some(placement)));
        Some(Chain::new(self.fleet.clone(), policies))
    }

    /// Waits until every WasmPolicy that was written so far is known, loaded or not.
    pub async fn catch_up_with_objects(&self) -> Result<(), Error> {
        self.objects.catch_up(&self.api, "").await
    }

    /// Fails unless every change made so far to the placement's policies has been loaded, or refused.
    pub async fn catch_up(&self, placement: &PlacementId) -> Result<(), Error> {
        self.catch_up_with_objects().await?;
        self.fetcher.catch_up().await?;
        let (objects, entries) = (self.objects.all(), self.entries.read());
        let is_loading = |object: &Arc<WasmPolicy>| {
            let entry = entries.get(&object.name_any()).filter(|entry| entry.uid == object.uid());
            let given = Policy::not_loaded(Version::new(object.name_any(), object.spec.clone()), String::new());
            let mut versions = entry.map(|entry| entry.policy.as_ref()).into_iter().chain([&given]);
            versions.any(|policy| policy.matches_placement(Some(placement)))
                && entry.is_none_or(|entry| entry.tried != (object.spec.clone(), self.fetcher.stamp(&object.spec)))
        };
        if objects.iter().any(is_loading) { Err(Error::Stale) } else { Ok(()) }
    }

    /// Names an enforced policy of the placement whose spec is not what is in force.
    pub fn refused(&self, placement: &PlacementId) -> Option<String> {
        let entries = self.entries.read();
        let is_refused = |(name, entry): &(&String, &Entry)| {
            let given = || Policy::not_loaded(Version::new(name.to_string(), entry.tried.0.clone()), String::new());
            let concerns = |policy: &Policy| !policy.is_shadow() && policy.matches_placement(Some(placement));
            entry.problem.is_some()
                && entry.policy.check_loaded().is_ok()
                && (concerns(&entry.policy) || concerns(&given()))
        };
        // The reason is left to the policy's own status, since it may quote settings that a tenant may not read.
        let name = entries.iter().filter(is_refused).map(|(name, _)| name).min()?;
        Some(format!("the last edit to the WasmPolicy {name} has not loaded, and its status says why"))
    }

    /// The `render` chain of a revision. A version that is no longer in the `live` chain is loaded from the store.
    pub async fn chain_of(&self, policies: &[Descriptor], live: &Chain) -> Result<Chain, String> {
        // A module that no applier may be given must hold the revision too, before any cluster's target moves to it.
        for Descriptor { version, runs_on_members, problem, .. } in policies {
            if *runs_on_members
                && version.is_enforced()
                && problem.is_none()
                && let Some(digest) = version.stored_module()
            {
                self.loader.admit_stored(&self.api, &self.namespace, digest).await?;
            }
        }
        let mut loaded = Vec::new();
        for Descriptor { version, problem, .. } in policies.iter().filter(|policy| policy.renders) {
            let is_same = |it: &&Arc<Policy>| it.version == *version && it.check_loaded().is_ok() == problem.is_none();
            loaded.push(match (live.custom().iter().find(is_same), problem) {
                (Some(policy), _) => policy.clone(),
                (None, Some(problem)) => Arc::new(Policy::not_loaded(version.clone(), problem.clone())),
                (None, None) => store::load(&self.loader, &self.api, &self.namespace, version.clone()).await?,
            });
        }
        Ok(Chain::new(self.fleet.clone(), loaded))
    }

    pub fn failure_lasting(&self, duration: Duration) -> Option<String> {
        self.objects.failure_lasting(duration).or_else(|| self.grants.failure_lasting(duration))
    }

    /// The version in force of each WasmPolicy.
    pub fn in_force(&self) -> Vec<Arc<Policy>> {
        self.entries.read().values().map(|entry| entry.policy.clone()).collect()
    }

    pub fn tally_shadows(&self, placement: &PlacementId, tallies: Tallies) {
        self.shadows
            .set(placement, tallies)
            .into_iter()
            .for_each(|name| self.queue.wake_after(name, Duration::from_millis(200)));
    }

    async fn reconcile(self: Arc<Self>, name: String) -> Result<(), Error> {
        self.objects.ready().await?;
        self.fetcher.ready().await?;
        if name == ALL {
            self.objects.all().iter().for_each(|object| self.queue.wake(object.name_any()));
            return Ok(());
        }
        let Some(object) = self.objects.get("", &name) else {
            self.entries.write().remove(&name);
            self.shadows.keep_only(&name, None);
            self.waker.wake_all();
            return Ok(());
        };
        let tried = (object.spec.clone(), self.fetcher.stamp(&object.spec));
        let earlier = self.entries.read().get(&name).filter(|entry| entry.uid == object.uid()).cloned();
        let entry = match earlier {
            Some(entry) if entry.tried == tried && entry.retry_at.is_none_or(|at| Instant::now() < at) => entry,
            earlier => {
                let admissions = self.loader.admissions();
                let entry = self.load(&object, tried, earlier.as_ref().map(|entry| entry.policy.clone())).await?;
                // Status comes first: a version that Works name must be the one that a restart finds.
                self.report(&object, &entry).await?;
                let is_unchanged = earlier.is_some_and(|earlier| earlier.planning_inputs() == entry.planning_inputs());
                self.entries.write().insert(name.clone(), entry);
                // A newly admitted module may be one that an older revision waits for.
                if !is_unchanged || self.loader.admissions() != admissions {
                    self.waker.wake_all();
                }
                self.queue.wake(name);
                return Ok(());
            }
        };
        let poll = object.spec.module.starts_with("file:").then(|| Instant::now() + POLL_EVERY);
        entry.retry_at.into_iter().chain(poll).for_each(|time| self.queue.wake_at(name.clone(), time));
        self.report(&object, &entry).await
    }

    async fn load(
        &self,
        object: &WasmPolicy,
        tried: (WasmPolicySpec, String),
        earlier: Option<Arc<Policy>>,
    ) -> Result<Entry, Error> {
        let mut version = Version::new(object.name_any(), object.spec.clone());
        if !version.is_enforced() {
            version.trial = leeway_api::short_hash_of(&(object.uid(), object.metadata.generation));
        }
        let fetched = self.fetcher.fetch(&object.spec).await.map_err(|error| format!("{error:#}"));
        let mut retry_at = fetched.is_err().then(|| Instant::now() + RETRY_AFTER);
        let loaded = async { crate::modules::compile(&self.loader, version.clone(), fetched?).await }.await;
        let mut problem = loaded.as_ref().err().cloned();

        let mut last_good = earlier.filter(|policy| policy.check_loaded().is_ok());
        let recorded = object.status.as_ref().and_then(|status| status.active.clone());
        if let (Some(problem), None, Some(spec)) = (&mut problem, &last_good, recorded) {
            let shadow = object.status.as_ref().and_then(|status| status.shadow.as_ref());
            let recorded = Version::new(object.name_any(), spec).in_trial(shadow.map_or("", |it| &it.trial));
            match store::load(&self.loader, &self.api, &self.namespace, recorded).await {
                Ok(policy) => last_good = Some(policy),
                Err(cause) => {
                    if cause != *problem {
                        problem.push_str(&format!("; the last good version no longer loads: {cause}"));
                    }
                    retry_at.get_or_insert(Instant::now() + RETRY_AFTER);
                }
            }
        }
        let policy = loaded
            .unwrap_or_else(|problem| last_good.unwrap_or_else(|| Arc::new(Policy::not_loaded(version, problem))));
        self.keep_module(&policy).await?;
        Ok(Entry { uid: object.uid(), tried, policy, problem, retry_at })
    }

    async fn report(&self, object: &WasmPolicy, Entry { policy, problem, .. }: &Entry) -> Result<(), Error> {
        let (earlier, is_loaded) = (object.status.clone().unwrap_or_default(), policy.check_loaded().is_ok());
        let (reason, message) = match problem {
            None => ("Loaded", format!("{} is in force", policy.version.spec.module)),
            Some(problem) if is_loaded => ("KeptLastGood", format!("the last good version stays in force: {problem}")),
            Some(problem) if policy.is_shadow() => {
                ("NeverLoaded", format!("it is not tried until it loads: {problem}"))
            }
            Some(problem) => ("NeverLoaded", format!("what it matches is held until it loads: {problem}")),
        };
        let trial = (is_loaded && policy.is_shadow()).then(|| Trial::of(&policy.version));
        self.shadows.keep_only(policy.name(), trial.as_ref());
        let signatures = policy.bytes().map(|_| self.loader.signatures_of(&policy.version.spec.module));
        let mut status = WasmPolicyStatus {
            conditions: vec![condition::new("Ready", problem.is_none(), reason, &message, object.metadata.generation)],
            active: is_loaded.then(|| policy.version.spec.clone()).or(earlier.active.clone()),
            hooks: policy.hooks().iter().map(ToString::to_string).collect(),
            signers: signatures.unwrap_or_default().into_keys().collect(),
            shadow: trial.map(|trial| self.shadows.status_of(&trial, earlier.shadow.clone())),
        };
        condition::keep_times(&mut status.conditions, &earlier.conditions);
        if status != earlier {
            let endpoint = self.api.at(self.objects.resource(), "", policy.name());
            self.objects.observe(&endpoint.set_status(&object.uid().unwrap_or_default(), &status).await?);
        }
        if status.conditions != earlier.conditions {
            let kind = if problem.is_some() { EventType::Warning } else { EventType::Normal };
            events::publish(&self.api, self.objects.resource(), &object.metadata, kind, reason, &message).await;
        }
        Ok(())
    }
}
