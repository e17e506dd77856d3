//! Lets a pull agent read the hub's own copy of each module that it runs, and of no other.
//!
//! A module has a Role that names its ConfigMaps, and a RoleBinding for each member. A binding comes only from the
//! planner's decision, never from a Work, which the agent can edit.

use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::api::rbac::v1::{PolicyRule, Role, RoleBinding, RoleRef, Subject};
use kube::ResourceExt;
use kube::api::ObjectMeta;
use leeway_api::keys;
use leeway_engine::Member;
use tokio::sync::Mutex;

use crate::hub::wake::Waker;
use crate::modules::store::{chunk_names, label_of, name_of};
use crate::server::cache::{Cache, Event, Scope};
use crate::server::{Api, Error, Raw, Resource};

const RBAC_GROUP: &str = "rbac.authorization.k8s.io";

pub struct Grants {
    api: Api,
    namespace: String,
    members: Arc<Cache<Member>>,
    bindings: Cache<Grant>,
    /// Held from reading a member to writing its binding, so that no grant to an old identity outlasts a revocation.
    turn: Mutex<()>,
}

/// What is kept of a RoleBinding.
struct Grant {
    name: String,
    uid: String,
    member: String,
    /// The module's [label](label_of).
    module: String,
    subjects: Vec<Subject>,
}

impl Grants {
    pub fn watch(api: &Api, namespace: &str, members: Arc<Cache<Member>>, waker: Arc<Waker>) -> Self {
        let scope = Scope::within(Resource::of::<RoleBinding>(), namespace).labelled(keys::MODULE);
        let read = |raw: &Raw| {
            let binding: RoleBinding = raw.parse()?;
            let label = |key| binding.labels().get(key).cloned().unwrap_or_default();
            let (member, module) = (label(keys::fleet::MEMBER_NAME), label(keys::MODULE));
            let subjects = binding.subjects.unwrap_or_default();
            Ok(Some(Grant { name: raw.name().to_owned(), uid: raw.uid().to_owned(), member, module, subjects }))
        };
        let bindings = Cache::start(api, scope, read, move |event| {
            // A placement that still needs a deleted binding makes it again.
            if let Event::Changed { new: None, .. } = event {
                waker.wake_all();
            }
        });
        Self { api: api.clone(), namespace: namespace.to_owned(), members, bindings, turn: Mutex::default() }
    }

    pub fn failure_lasting(&self, duration: Duration) -> Option<String> {
        self.bindings.failure_lasting(duration)
    }

    pub async fn grant(&self, member: &str, digest: &str) -> Result<(), Error> {
        self.bindings.ready().await?;
        let _turn = self.turn.lock().await;
        let Some(reader) = self.reader(member) else { return Ok(()) };
        let name = name_of(digest, format_args!("reader-{member}"));
        match self.bindings.get(&self.namespace, &name) {
            Some(grant) if grant.is_to(&reader) => return Ok(()),
            Some(grant) => self.revoke(&grant).await?,
            None => {}
        }
        let role = self.role(digest);
        self.api.ensure(&role).await?;
        let mut metadata = self.metadata(name, digest);
        metadata.labels.get_or_insert_default().insert(keys::fleet::MEMBER_NAME.to_owned(), member.to_owned());
        let role_ref = RoleRef { api_group: RBAC_GROUP.to_owned().into(), kind: "Role".into(), name: role.name_any() };
        let binding = RoleBinding { metadata, role_ref, subjects: Some(vec![reader]) };
        self.bindings.observe(&self.api.at(self.bindings.resource(), &self.namespace, "").create(&binding).await?);
        Ok(())
    }

    /// Revokes a member's grants if it is leaving, is served by push, or has another identity.
    pub async fn review(&self, member: &str) -> Result<(), Error> {
        self.bindings.ready().await?;
        let _turn = self.turn.lock().await;
        for grant in self.bindings.all().iter().filter(|grant| grant.member == member && !self.is_due(grant)) {
            self.revoke(grant).await?;
        }
        Ok(())
    }

    /// Revokes each grant that `is_needed`, given a namespace and a module's label, turns down.
    pub async fn sweep(&self, is_needed: impl Fn(&str, &str) -> bool) -> Result<(), Error> {
        self.bindings.ready().await?;
        self.members.ready().await?;
        let _turn = self.turn.lock().await;
        for grant in self.bindings.all() {
            if !self.is_due(&grant) || !is_needed(&keys::fleet::member_namespace(&grant.member), &grant.module) {
                self.revoke(&grant).await?;
            }
        }
        let roles = Resource::of::<Role>();
        for raw in self.api.at(&roles, &self.namespace, "").list_labelled(keys::MODULE).await? {
            let role: Role = raw.parse()?;
            if role.labels().get(keys::MODULE).is_some_and(|module| !is_needed(&self.namespace, module)) {
                self.api.at(&roles, &self.namespace, raw.name()).delete(raw.uid(), None).await?;
            }
        }
        Ok(())
    }

    fn reader(&self, member: &str) -> Option<Subject> {
        reader_of(self.members.get("", member)?.as_ref())
    }

    fn is_due(&self, grant: &Grant) -> bool {
        self.reader(&grant.member).is_some_and(|reader| grant.is_to(&reader))
    }

    async fn revoke(&self, grant: &Grant) -> Result<(), Error> {
        self.api.at(self.bindings.resource(), &self.namespace, &grant.name).delete(&grant.uid, None).await
    }

    fn role(&self, digest: &str) -> Role {
        let rule = PolicyRule {
            api_groups: Some(vec![String::new()]),
            resources: Some(vec!["configmaps".into()]),
            resource_names: Some(chunk_names(digest).collect()),
            verbs: vec!["get".into()],
            non_resource_urls: None,
        };
        Role { metadata: self.metadata(name_of(digest, "reader"), digest), rules: Some(vec![rule]) }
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
