//! Lets a pull agent read the hub's own copy of each module that it runs, and of no other.
//!
//! A module has a Role that names its ConfigMaps, and a RoleBinding for each member. A binding comes only from the
//! planner's decision, never from a Work, which the agent can edit.

use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::api::rbac::v1::{PolicyRule, Role, RoleBinding, RoleRef, Subject};
use kube::ResourceExt;
use kube::api::ObjectMeta;
use leeway_api::{RBAC_GROUP, keys};
use leeway_engine::Member;
use serde_json::json;
use tokio::sync::{Mutex, MutexGuard};

use crate::hub::wake::Waker;
use crate::modules::store::{chunk_names, label_of, name_of};
use crate::queue::{ALL, Queue};
use crate::server::cache::{Cache, Event, Scope};
use crate::server::{Api, Error, Raw, Resource};

pub struct Grants {
    api: Api,
    namespace: String,
    members: Arc<Cache<Member>>,
    bindings: Cache<Grant>,
    roles: Cache<()>,
    /// Held from reading a member to writing its binding, so that no grant to an old identity outlasts a revocation.
    turn: Mutex<()>,
}

/// What is kept of a RoleBinding.
struct Grant {
    name: String,
    uid: String,
    member: String,
    digest: String,
    subjects: Vec<Subject>,
}

impl Grants {
    /// `access` is woken with each member whose grants may need a [review](Self::review).
    pub fn watch(
        api: &Api,
        namespace: &str,
        members: Arc<Cache<Member>>,
        waker: Arc<Waker>,
        access: Arc<Queue<String>>,
    ) -> Self {
        let scope = |resource| Scope::within(resource, namespace).labelled(keys::MODULE);
        let read = |raw: &Raw| {
            let binding: RoleBinding = raw.parse()?;
            let member = binding.labels().get(keys::fleet::MEMBER_NAME).cloned().unwrap_or_default();
            // The label has only a part of the digest, which is enough for all but making a copy.
            let digest = binding
                .annotations()
                .get(keys::MODULE)
                .or(binding.labels().get(keys::MODULE))
                .cloned()
                .unwrap_or_default();
            let subjects = binding.subjects.unwrap_or_default();
            Ok(Some(Grant { name: raw.name().to_owned(), uid: raw.uid().to_owned(), member, digest, subjects }))
        };
        let woken = access.clone();
        let bindings =
            Cache::start(api, scope(Resource::of::<RoleBinding>()), read, move |event: Event<Grant>| match event {
                Event::Changed { new: Some(grant), .. } => woken.wake(grant.member.clone()),
                // A placement that still needs a deleted binding makes it again.
                Event::Changed { new: None, .. } => waker.wake_all(),
                Event::Listed | Event::Failed => {}
            });
        let roles = Cache::start(
            api,
            scope(Resource::of::<Role>()),
            |_| Ok(Some(())),
            move |event| {
                if let Event::Changed { new: None, .. } = event {
                    access.wake(ALL.to_owned());
                }
            },
        );
        Self { api: api.clone(), namespace: namespace.to_owned(), members, bindings, roles, turn: Mutex::default() }
    }

    pub fn failure_lasting(&self, duration: Duration) -> Option<String> {
        self.bindings.failure_lasting(duration).or_else(|| self.roles.failure_lasting(duration))
    }

    pub async fn grant(&self, member: &str, digest: &str) -> Result<(), Error> {
        let _turn = self.take_turn().await?;
        let Some(reader) = self.reader(member) else { return Ok(()) };
        let name = name_of(digest, format_args!("reader-{member}"));
        if let Some(grant) = self.bindings.get(&self.namespace, &name) {
            return self.renew(&grant, &reader).await;
        }
        let role = self.ensure_role(digest).await?;
        let mut metadata = self.metadata(name, digest);
        metadata.labels.get_or_insert_default().insert(keys::fleet::MEMBER_NAME.to_owned(), member.to_owned());
        metadata.annotations = Some([(keys::MODULE.to_owned(), digest.to_owned())].into());
        let role_ref = RoleRef { api_group: RBAC_GROUP.into(), kind: "Role".into(), name: role };
        let binding = RoleBinding { metadata, role_ref, subjects: Some(vec![reader]) };
        self.bindings.observe(&self.api.at(self.bindings.resource(), &self.namespace, "").create(&binding).await?);
        Ok(())
    }

    /// Renews a member's grants and returns their digests, or revokes them if it is leaving or is served by push.
    pub async fn review(&self, member: &str) -> Result<Vec<String>, Error> {
        let _turn = self.take_turn().await?;
        let mut grants = self.bindings.all();
        grants.retain(|grant| grant.member == member);
        let (reader, mut result) = (self.reader(member), Ok(()));
        // One that fails must not leave the rest with an old identity.
        for grant in &grants {
            result = result.and(match &reader {
                Some(reader) => self.renew(grant, reader).await,
                None => self.revoke(grant).await,
            });
        }
        result?;
        Ok(grants.iter().filter(|_| reader.is_some()).map(|grant| grant.digest.clone()).collect())
    }

    /// Revokes each grant that `is_needed`, given a namespace and a module's label, turns down.
    pub async fn sweep(&self, is_needed: impl Fn(&str, &str) -> bool) -> Result<(), Error> {
        let _turn = self.take_turn().await?;
        for grant in self.bindings.all() {
            if !is_needed(&keys::fleet::member_namespace(&grant.member), label_of(&grant.digest)) {
                self.revoke(&grant).await?;
            }
        }
        let roles = self.roles.resource();
        for raw in self.api.at(roles, &self.namespace, "").list_labelled(keys::MODULE).await? {
            let role: Role = raw.parse()?;
            if role.labels().get(keys::MODULE).is_some_and(|module| !is_needed(&self.namespace, module)) {
                self.api.at(roles, &self.namespace, raw.name()).delete(raw.uid(), None).await?;
            }
        }
        Ok(())
    }

    fn reader(&self, member: &str) -> Option<Subject> {
        reader_of(self.members.get("", member)?.as_ref())
    }

    async fn take_turn(&self) -> Result<MutexGuard<'_, ()>, Error> {
        self.bindings.ready().await?;
        self.roles.ready().await?;
        self.members.ready().await?;
        Ok(self.turn.lock().await)
    }

    /// The binding is the only record of its grant, so it is changed in place and no crash can lose it.
    async fn renew(&self, grant: &Grant, reader: &Subject) -> Result<(), Error> {
        self.ensure_role(&grant.digest).await?;
        if grant.is_to(reader) {
            return Ok(());
        }
        let patch = json!({"metadata": {"uid": grant.uid}, "subjects": [reader]});
        let written = self.api.at(self.bindings.resource(), &self.namespace, &grant.name).merge(&patch).await;
        // The old identity loses its right even if the new one cannot have it.
        if matches!(written, Err(Error::Invalid(_) | Error::Forbidden(_))) {
            self.revoke(grant).await?;
        }
        self.bindings.observe(&written?);
        Ok(())
    }

    async fn revoke(&self, grant: &Grant) -> Result<(), Error> {
        self.api.at(self.bindings.resource(), &self.namespace, &grant.name).delete(&grant.uid, None).await
    }

    /// Returns its name.
    async fn ensure_role(&self, digest: &str) -> Result<String, Error> {
        let name = name_of(digest, "reader");
        if self.roles.get(&self.namespace, &name).is_some() {
            return Ok(name);
        }
        let rule = PolicyRule {
            api_groups: Some(vec![String::new()]),
            resources: Some(vec!["configmaps".into()]),
            resource_names: Some(chunk_names(digest).collect()),
            verbs: vec!["get".into()],
            non_resource_urls: None,
        };
        self.api.ensure(&Role { metadata: self.metadata(name.clone(), digest), rules: Some(vec![rule]) }).await?;
        Ok(name)
    }

    fn metadata(&self, name: String, digest: &str) -> ObjectMeta {
        let labels = Some([(keys::MODULE.to_owned(), label_of(digest).to_owned())].into());
        ObjectMeta { name: Some(name), namespace: Some(self.namespace.clone()), labels, ..ObjectMeta::default() }
    }
}

impl Grant {
    /// The server fills in `apiGroup`, so that is not compared.
    fn is_to(&self, reader: &Subject) -> bool {
        let [subject] = &self.subjects[..] else { return false };
        subject.kind == reader.kind && subject.name == reader.name && subject.namespace == reader.namespace
    }
}

/// Who reads modules for a member; none if it has no agent of its own to do so.
fn reader_of(member: &Member) -> Option<Subject> {
    if member.is_leaving() || member.kubeconfig_secret().is_some() {
        return None;
    }
    let mut subject = member.object.spec.identity.clone();
    subject.namespace.take_if(|namespace| namespace.is_empty());
    // An account with no namespace is the one in its binding's, which here would be an account of the hub's.
    if subject.kind == "ServiceAccount" {
        subject.namespace.get_or_insert_with(|| member.namespace());
    }
    Some(subject)
}
