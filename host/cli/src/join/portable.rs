//! A kubeconfig that works on another machine: one context, with no files and no programs.

use std::fs;

use anyhow::{Context, Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use kube::config::Kubeconfig;
use serde_json::{Map, Value, json};

use crate::output;

type Fields = Map<String, Value>;

const CREDENTIALS: [&str; 3] = ["token", "client-certificate-data", "client-key-data"];

pub struct Portable {
    cluster: Fields,
    user: Fields,
}

impl Portable {
    /// From the current context. `server` replaces its address.
    pub fn new(kubeconfig: &Kubeconfig, server: Option<&str>) -> Result<Self> {
        let whole = serde_json::to_value(kubeconfig)?;
        let named = |kind: &str, name: Option<&Value>| -> Fields {
            let mut entries = whole[format!("{kind}s")].as_array().into_iter().flatten();
            let fields = entries.find(|entry| entry.get("name") == name).and_then(|entry| entry[kind].as_object());
            fields
                .cloned()
                .unwrap_or_default()
                .into_iter()
                .filter(|(key, value)| key != "extensions" && !value.is_null())
                .collect()
        };
        let context = named("context", whole.get("current-context"));
        let (mut cluster, user) = (named("cluster", context.get("cluster")), named("user", context.get("user")));

        inline(&mut cluster, "certificate-authority")?;
        if let Some(server) = server {
            cluster.insert("server".into(), server.into());
            // It was the way to the other address.
            cluster.remove("proxy-url");
        }
        ensure!(!cluster.contains_key("proxy-url"), "it uses a proxy; give the direct address with --server");
        let address = cluster.get("server").and_then(Value::as_str).unwrap_or_default();
        ensure!(address.starts_with("https://"), "the server {address} does not use HTTPS");
        if cluster.get("insecure-skip-tls-verify") == Some(&Value::Bool(true)) {
            output::warning("the kubeconfig skips TLS checks; a hub accepts that only with --allow-insecure-members");
        }
        Ok(Self { cluster, user })
    }

    pub fn with_token(self, token: &str) -> Value {
        self.assemble(json!({"token": token}))
    }

    pub fn with_own_credentials(mut self) -> Result<Value> {
        inline(&mut self.user, "client-certificate")?;
        inline(&mut self.user, "client-key")?;
        if let Some(field) = self.user.keys().find(|field| !CREDENTIALS.contains(&field.as_str())) {
            bail!("the member's kubeconfig uses `{field}`, which a hub refuses; add --service-account or --mode pull");
        }
        Ok(self.assemble(self.user.clone().into()))
    }

    fn assemble(&self, user: Value) -> Value {
        json!({
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "leeway", "cluster": self.cluster}],
            "users": [{"name": "leeway", "user": user}],
            "contexts": [{"name": "leeway", "context": {"cluster": "leeway", "user": "leeway"}}],
            "current-context": "leeway",
        })
    }
}

/// Replaces a field that names a file with its `-data` twin, which wins if both are there.
fn inline(fields: &mut Fields, field: &str) -> Result<()> {
    let twin = format!("{field}-data");
    if let Some(Value::String(path)) = fields.remove(field)
        && !fields.contains_key(&twin)
    {
        let contents = fs::read(&path).with_context(|| format!("reading its {field}, {path}"))?;
        fields.insert(twin, BASE64_STANDARD.encode(contents).into());
    }
    Ok(())
}
