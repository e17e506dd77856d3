//! A hub cluster, its members, and the processes that serve them.

mod builder;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

pub use self::builder::FleetBuilder;
use crate::{Cluster, Leeway, Object, User, guest, leeway, show_on_failure, unique};

pub const HUB_NAMESPACE: &str = "leeway-system";

pub struct Fleet {
    // Fields drop in this order: the processes end before their clusters, and the turn is given up last.
    hub_process: Option<Leeway>,
    agents: BTreeMap<String, Leeway>,
    pub hub: Cluster,
    members: Vec<Cluster>,
    /// The hub's `--module-dir`.
    pub module_dir: PathBuf,
    _turn: Option<builder::Turn>,
}

impl Fleet {
    /// The fleet for tests that stop nothing and change no member: `east` (push, `region=eu`) and `west` (pull,
    /// `region=us`), with controllers and audit logs. Keep to a [`Self::namespace`], and match policies to its placement.
    pub fn shared() -> &'static Self {
        static SHARED: LazyLock<Fleet> = LazyLock::new(|| {
            Fleet::builder().push("east", "region=eu").pull("west", "region=us").controllers().audit().launch(None)
        });
        SHARED.hub_process.iter().chain(SHARED.agents.values()).for_each(|process| show_on_failure(process.log_file()));
        &SHARED
    }

    /// As [`Self::shared`], with `east` alone, and with the controllers of workloads and volumes on both sides.
    pub fn shared_with_workloads() -> &'static Self {
        static SHARED: LazyLock<Fleet> =
            LazyLock::new(|| Fleet::builder().push("east", "region=eu").workloads().launch(None));
        show_on_failure(SHARED.hub_process().log_file());
        &SHARED
    }

    /// For a fleet of the test's own. Each cluster costs seconds to start.
    pub fn builder() -> FleetBuilder {
        FleetBuilder::default()
    }

    #[track_caller]
    pub fn member(&self, name: &str) -> &Cluster {
        self.members.iter().find(|member| member.name == name).expect("the fleet has that cluster")
    }

    pub fn members(&self) -> &[Cluster] {
        &self.members
    }

    #[track_caller]
    pub fn hub_process(&self) -> &Leeway {
        self.hub_process.as_ref().expect("the fleet was built with a hub process")
    }

    #[track_caller]
    pub fn agent(&self, member: &str) -> &Leeway {
        &self.agents[member]
    }

    /// Another `leeway hub`: a standby, a shard, or the first one with new flags.
    pub fn spawn_hub(&self, flags: &[&str]) -> Leeway {
        self.spawn_hub_of(leeway(), flags)
    }

    pub fn spawn_hub_of(&self, mut command: Command, flags: &[&str]) -> Leeway {
        command.arg("hub").arg("--kubeconfig").arg(self.hub.kubeconfig(User::Leeway));
        if !flags.contains(&"--shard") {
            command.arg("--module-dir").arg(&self.module_dir);
        }
        command.args(flags);
        Leeway::spawn("hub", command)
    }

    /// A `leeway agent` for a member from [`Self::join_pull`], with only the rights that the hub grants it.
    pub fn spawn_agent(&self, name: &str, flags: &[&str]) -> Leeway {
        let member = self.member(name);
        member.create_namespace(HUB_NAMESPACE);
        let mut command = leeway();
        command.args(["agent", "--name", name, "--kubeconfig"]).arg(member.kubeconfig(User::Leeway));
        command.arg("--hub-kubeconfig").arg(self.hub.service_account_kubeconfig(HUB_NAMESPACE, name)).args(flags);
        Leeway::spawn(&format!("{name}-agent"), command)
    }

    /// Registers one of the fleet's clusters. Labels are written as `a=b,c=d`. Does not wait for it to join.
    pub fn join_push(&self, name: &str, labels: &str) -> Object<'_> {
        self.store_kubeconfig(name, &self.member(name).kubeconfig_with(&User::Leeway.token()));
        self.register(name, labels, json!({"leeway.dev/kubeconfig-secret": name}))
    }

    /// Registers a member that an agent is to serve, as the ServiceAccount of its name.
    pub fn join_pull(&self, name: &str, labels: &str) -> Object<'_> {
        self.hub
            .apply_in(HUB_NAMESPACE, json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": name}}));
        self.register(name, labels, json!({}))
    }

    /// Writes the Secret of a push member, which has the member's name.
    pub fn store_kubeconfig(&self, name: &str, kubeconfig: &Value) {
        let data = json!({"kubeconfig": BASE64_STANDARD.encode(kubeconfig.to_string())});
        let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "data": data});
        self.hub.apply_in(HUB_NAMESPACE, secret);
    }

    /// Writes a MemberCluster alone.
    pub fn register(&self, name: &str, labels: &str, annotations: Value) -> Object<'_> {
        let labels: BTreeMap<_, _> = labels.split_terminator(',').map(|pair| pair.split_once('=').unwrap()).collect();
        let identity = json!({"kind": "ServiceAccount", "name": name, "namespace": HUB_NAMESPACE});
        self.hub.apply(json!({
            "apiVersion": "cluster.kubernetes-fleet.io/v1beta1", "kind": "MemberCluster",
            "metadata": {"name": name, "labels": labels, "annotations": annotations},
            "spec": {"identity": identity},
        }));
        self.member_cluster(name)
    }

    /// Creates a hub namespace that no other test uses, and returns its name.
    pub fn namespace(&self, prefix: &str) -> String {
        let name = unique(prefix);
        self.hub.create_namespace(&name);
        name
    }

    /// Applies a ClusterResourcePlacement with this much of a spec. By default it selects the namespace of its name.
    #[track_caller]
    pub fn place(&self, name: &str, mut spec: Value) -> Object<'_> {
        if spec["resourceSelectors"].is_null() {
            spec["resourceSelectors"] = json!([{"group": "", "version": "v1", "kind": "Namespace", "name": name}]);
        }
        self.hub.apply(json!({
            "apiVersion": "placement.kubernetes-fleet.io/v1beta1", "kind": "ClusterResourcePlacement",
            "metadata": {"name": name}, "spec": spec,
        }));
        self.placement(name)
    }

    /// Applies a WasmPolicy. Unless the spec says otherwise, it matches the placement of its name alone.
    #[track_caller]
    pub fn policy(&self, name: &str, mut spec: Value) -> Object<'_> {
        if spec["match"]["placements"].is_null() {
            spec["match"]["placements"] = json!([name]);
        }
        let metadata = json!({"name": name});
        self.hub.apply(
            json!({"apiVersion": "leeway.dev/v1alpha1", "kind": "WasmPolicy", "metadata": metadata, "spec": spec}),
        );
        self.hub.object("WasmPolicy", name)
    }

    /// Builds `tests/guests/NAME`, puts it where the hub finds it, and returns what a WasmPolicy calls it.
    pub fn module(&self, name: &str) -> String {
        // By rename, since another test's policy may be reading it.
        let partial = self.module_dir.with_file_name(unique("module"));
        fs::copy(guest(name), &partial).unwrap();
        fs::rename(partial, self.module_dir.join(format!("{name}.wasm"))).unwrap();
        format!("file:{name}.wasm")
    }

    /// `NAME` is a ClusterResourcePlacement, and `NAMESPACE/NAME` a ResourcePlacement.
    pub fn placement(&self, key: &str) -> Object<'_> {
        self.hub.object(if key.contains('/') { "ResourcePlacement" } else { "ClusterResourcePlacement" }, key)
    }

    /// A placement's first Work for a member.
    pub fn work(&self, member: &str, placement: &str) -> Object<'_> {
        self.hub.object("Work", format!("fleet-member-{member}/{}-work", placement.replace('/', ".")))
    }

    pub fn member_cluster(&self, name: &str) -> Object<'_> {
        self.hub.object("MemberCluster", name)
    }
}
