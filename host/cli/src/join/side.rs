//! What joining writes on one of the two clusters.

use std::fmt::Debug;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use k8s_openapi::api::core::v1::{ConfigMap, Namespace, Secret, ServiceAccount};
use k8s_openapi::api::rbac::v1::ClusterRoleBinding;
use kube::api::{DeleteParams, Patch, PatchParams};
use kube::{Api, Resource};
use leeway_api::cluster::membership;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::access::{Access, plainly};

pub const MANAGER: &str = "leeway-join";
const TOKEN_POLL: Duration = Duration::from_millis(250);
const TOKEN_POLLS: u32 = 240;

pub struct Side {
    role: &'static str,
    pub access: Access,
    namespace: String,
}

impl Side {
    pub fn new(role: &'static str, access: Access, namespace: &str) -> Self {
        Self { role, access, namespace: namespace.to_owned() }
    }

    /// The UID of `kube-system`, which identifies a cluster.
    pub async fn uid(&self) -> Result<String> {
        let system = self.namespaces().get("kube-system").await.map_err(plainly);
        Ok(system.with_context(|| format!("reaching the {}", self.role))?.metadata.uid.unwrap_or_default())
    }

    /// For a member: the UID of the hub that it belongs to, if it has one.
    pub async fn hub_uid(&self) -> Result<Option<String>> {
        let record = self.records().get_opt(membership::NAME).await.map_err(plainly);
        Ok(record.context("reading which hub the member belongs to")?.map(|it| membership::hub_uid(&it).to_owned()))
    }

    pub async fn record_hub(&self, hub_uid: &str, member: &str) -> Result<()> {
        self.apply(self.records(), membership::NAME, json!(membership::new(hub_uid, member))).await
    }

    pub async fn store_kubeconfig(&self, name: &str, kubeconfig: &Value) -> Result<()> {
        self.ensure_namespace().await?;
        let data = json!({"kubeconfig": BASE64_STANDARD.encode(kubeconfig.to_string())});
        self.apply(self.secrets(), name, json!({"data": data})).await
    }

    pub async fn delete_secret(&self, name: &str) -> Result<()> {
        match self.secrets().delete(name, &DeleteParams::default()).await {
            Err(kube::Error::Api(status)) if status.code == 404 => Ok(()),
            other => other.map(drop).map_err(plainly).with_context(|| format!("deleting the Secret {name}")),
        }
    }

    /// Creates a ServiceAccount and returns its token. That comes from a Secret, since one from TokenRequest would
    /// expire with nobody there to renew it. Deleting the Secret revokes it.
    pub async fn mint_token(&self, account: &str) -> Result<String> {
        self.ensure_namespace().await?;
        let accounts: Api<ServiceAccount> = Api::namespaced(self.access.client.clone(), &self.namespace);
        self.apply(accounts, account, json!({})).await?;
        let name = format!("{account}-token");
        let request = json!({
            "metadata": {"annotations": {"kubernetes.io/service-account.name": account}},
            "type": "kubernetes.io/service-account-token",
        });
        self.apply(self.secrets(), &name, request).await?;
        for _ in 0..TOKEN_POLLS {
            let secret = self.secrets().get(&name).await.map_err(plainly)?;
            if let Some(token) = secret.data.and_then(|mut data| data.remove("token")) {
                return Ok(String::from_utf8(token.0)?);
            }
            tokio::time::sleep(TOKEN_POLL).await;
        }
        bail!(
            "the {} put no token in the Secret {}/{name}; is its token controller running?",
            self.role,
            self.namespace
        )
    }

    pub async fn make_admin(&self, account: &str) -> Result<()> {
        let binding = json!({
            "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "cluster-admin"},
            "subjects": [{"kind": "ServiceAccount", "name": account, "namespace": self.namespace}],
        });
        self.apply(Api::<ClusterRoleBinding>::all(self.access.client.clone()), account, binding).await
    }

    async fn ensure_namespace(&self) -> Result<()> {
        match self.namespaces().get_opt(&self.namespace).await.map_err(plainly)? {
            Some(_) => Ok(()),
            None => self.apply(self.namespaces(), &self.namespace, json!({})).await,
        }
    }

    async fn apply<K>(&self, api: Api<K>, name: &str, mut object: Value) -> Result<()>
    where
        K: Resource<DynamicType = ()> + Clone + Debug + DeserializeOwned,
    {
        object["apiVersion"] = K::api_version(&()).into();
        object["kind"] = K::kind(&()).into();
        object["metadata"]["name"] = name.into();
        let applied = api.patch(name, &PatchParams::apply(MANAGER).force(), &Patch::Apply(object)).await;
        applied
            .map(drop)
            .map_err(plainly)
            .with_context(|| format!("writing the {} {name} on the {}", K::kind(&()), self.role))
    }

    fn namespaces(&self) -> Api<Namespace> {
        Api::all(self.access.client.clone())
    }

    fn records(&self) -> Api<ConfigMap> {
        Api::namespaced(self.access.client.clone(), membership::NAMESPACE)
    }

    fn secrets(&self) -> Api<Secret> {
        Api::namespaced(self.access.client.clone(), &self.namespace)
    }
}
