//! The objects that are measured.

use std::io::{BufWriter, Write};

use anyhow::Result;
use k8s_openapi::api::core::v1::ConfigMap;
use kube::api::ObjectMeta;
use serde_json::{Value, json};
use tempfile::NamedTempFile;

/// A Deployment of 2.5 KB.
pub fn deployment() -> Value {
    parse(include_str!("../data/deployment.json"))
}

/// That Deployment as an API server returns it after an apply: 6.8 KB, with defaults and `managedFields`.
pub fn stored_deployment() -> Value {
    parse(include_str!("../data/stored.json"))
}

/// A ConfigMap of 1 KB.
pub fn config_map(number: usize) -> ConfigMap {
    ConfigMap {
        metadata: ObjectMeta { name: Some(format!("rates-{number:04}")), ..ObjectMeta::default() },
        data: Some([("rates".to_owned(), format!("{number:04},EUR;").repeat(111))].into()),
        ..ConfigMap::default()
    }
}

/// A Node with 32 cores for Pods.
pub fn node(number: usize) -> Value {
    let amounts = json!({"cpu": "32", "memory": "128Gi"});
    let status = json!({"capacity": amounts, "allocatable": amounts});
    json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": format!("node-{number}")}, "status": status})
}

/// One of the Deployment's Pods, which asks for 400m, on a Node.
pub fn pod(number: usize, node: usize) -> Value {
    let mut pod = deployment()["spec"]["template"].take();
    (pod["apiVersion"], pod["kind"]) = (json!("v1"), json!("Pod"));
    pod["metadata"]["name"] = json!(format!("pod-{number}"));
    pod["spec"]["nodeName"] = json!(format!("node-{node}"));
    pod
}

/// A Pod needs it, and these clusters have no controller to make it.
pub fn default_account() -> Value {
    json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "default"}})
}

/// A List of clusters and Deployments, each Deployment with its own override of three rules.
pub fn fleet(clusters: u32, deployments: u32) -> Result<NamedTempFile> {
    edited_fleet(clusters, deployments, &|_| {})
}

/// That List, with an edit to each of its items.
pub fn edited_fleet(clusters: u32, deployments: u32, edit: &dyn Fn(&mut Value)) -> Result<NamedTempFile> {
    let mut file = NamedTempFile::new()?;
    let mut out = BufWriter::new(&mut file);
    let names = (0..deployments).map(|number| format!("invoices-{number:03}"));
    let items = (0..clusters).map(member).chain(names.flat_map(|name| overridden_deployment(&name)));
    // Item by item, because the peak memory of this process is a floor under that of each one that it starts.
    write!(out, r#"{{"apiVersion":"v1","kind":"List","items":["#)?;
    for (position, mut item) in items.enumerate() {
        edit(&mut item);
        writeln!(out, "{}{item}", if position == 0 { "" } else { "," })?;
    }
    write!(out, "]}}")?;
    out.flush()?;
    drop(out);
    Ok(file)
}

pub fn cluster_labels(number: u32) -> Value {
    let region = ["eu", "us", "ap"][number as usize % 3];
    json!({"region": region, "environment": "production"})
}

fn member(number: u32) -> Value {
    let name = format!("member-{number:04}");
    json!({
        "apiVersion": "cluster.kubernetes-fleet.io/v1beta1",
        "kind": "MemberCluster",
        "metadata": {"name": name, "labels": cluster_labels(number)},
        "spec": {"identity": {"kind": "ServiceAccount", "name": name, "namespace": "leeway-system"}},
    })
}

fn overridden_deployment(name: &str) -> [Value; 2] {
    let mut deployment = deployment();
    deployment["metadata"]["name"] = name.into();
    let its_override = json!({
        "apiVersion": "placement.kubernetes-fleet.io/v1beta1",
        "kind": "ResourceOverride",
        "metadata": {"name": name, "namespace": deployment["metadata"]["namespace"]},
        "spec": {
            "resourceSelectors": [{"group": "apps", "version": "v1", "kind": "Deployment", "name": name}],
            "policy": {"overrideRules": parse(include_str!("../data/rules.json"))},
        },
    });
    [deployment, its_override]
}

fn parse(json: &str) -> Value {
    serde_json::from_str(json).expect("the data is JSON")
}
