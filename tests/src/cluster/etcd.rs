//! What a cluster's API server stores, read from etcd itself.

use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::server::ETCD;
use crate::{Cluster, Process, Ran, asset, eventually, unique};

/// Every version of every object since it was started, also those that etcd has compacted.
pub struct EtcdLog<'a> {
    cluster: &'a Cluster,
    at_start: Value,
    watch: Process,
}

fn etcdctl(verb: &str, prefix: &str) -> Command {
    let mut command = Command::new(asset("etcdctl"));
    command.args(["--endpoints", &ETCD.0, "--write-out=json", verb, "--prefix", &format!("{prefix}/")]);
    command
}

impl Cluster {
    /// A test that calls this asks [`crate::optional_program`] for `etcdctl` first.
    pub fn etcd_log(&self) -> EtcdLog<'_> {
        let at_start = Ran::of(&mut etcdctl("get", &self.etcd_prefix)).exits(0).json();
        let mut watch = etcdctl("watch", &self.etcd_prefix);
        watch.arg(format!("--rev={}", at_start["header"]["revision"]));
        EtcdLog { cluster: self, at_start, watch: Process::spawn("etcdctl", watch) }
    }
}

impl EtcdLog<'_> {
    /// Each key, such as `/secrets/shop/db`, with the bytes of one version.
    pub fn versions(&self) -> Vec<(String, Vec<u8>)> {
        let marker = unique("end-of-log");
        self.cluster.apply(json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": marker}}));
        let has_marker = || self.read().iter().any(|(key, _)| key.ends_with(&marker));
        eventually("etcd's watch has caught up", has_marker, |has| *has);
        self.read()
    }

    fn read(&self) -> Vec<(String, Vec<u8>)> {
        let batches: Vec<Value> = self.watch.log().lines().filter_map(|line| line.parse().ok()).collect();
        let changes = batches.iter().flat_map(|batch| batch["Events"].as_array().unwrap()).map(|event| &event["kv"]);
        let bytes = |text: &Value| BASE64_STANDARD.decode(text.as_str().unwrap_or_default()).unwrap();
        let version = |entry: &Value| {
            let key = String::from_utf8(bytes(&entry["key"])).unwrap();
            (key[self.cluster.etcd_prefix.len()..].to_owned(), bytes(&entry["value"]))
        };
        self.at_start["kvs"].as_array().unwrap().iter().chain(changes).map(version).collect()
    }
}
