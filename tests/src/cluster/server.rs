//! Starting etcd, an API server and its controllers.

use std::fs;
use std::net::TcpStream;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::json;

use super::access;
use super::client::Client;
use crate::{Cluster, Process, User, asset, eventually, free_port, scratch, unique};

/// Those that finish deletions and fill in accounts and roles. None writes a workload's status, so tests can.
const CONTROLLERS: &str = "garbage-collector-controller,namespace-controller,\
    persistentvolumeclaim-protection-controller,persistentvolume-protection-controller,\
    serviceaccount-controller,serviceaccount-token-controller,clusterrole-aggregation-controller,\
    root-ca-certificate-publisher-controller";

/// Those that make Pods, Jobs and claims, and bind and reclaim volumes. No kubelet runs the Pods.
const WORKLOAD_CONTROLLERS: &str = "deployment-controller,replicaset-controller,statefulset-controller,\
    daemonset-controller,job-controller,cronjob-controller,disruption-controller,endpoints-controller,\
    endpointslice-controller,persistentvolume-binder-controller";

#[derive(Clone, Copy, Default)]
pub enum Controllers {
    #[default]
    None,
    /// The garbage collector and its like.
    Basic,
    /// Those, and the controllers of workloads and volumes.
    Workloads,
}

#[derive(Clone, Copy, Default)]
pub struct ClusterOptions {
    /// What kube-controller-manager runs, if there is one. A test that depends on it asks [`crate::has_controllers`].
    pub controllers: Controllers,
    /// Keep the log that [`Cluster::requests`] reads.
    pub audit: bool,
}

/// One for the whole run, in which each cluster has a prefix.
pub(super) static ETCD: LazyLock<(String, Process)> = LazyLock::new(|| {
    let port = free_port();
    let [url, peer] = [port, free_port()].map(|port| format!("http://127.0.0.1:{port}"));
    let mut etcd = Command::new(asset("etcd"));
    etcd.arg("--data-dir").arg(scratch("etcd")).arg("--unsafe-no-fsync");
    // A large fleet under KubeFleet can write more than the default of 2 GB between two compactions.
    etcd.arg(format!("--quota-backend-bytes={}", 8_u64 << 30));
    etcd.args(["--listen-client-urls", &url, "--advertise-client-urls", &url]);
    etcd.args(["--listen-peer-urls", &peer, "--initial-advertise-peer-urls", &peer]);
    etcd.arg(format!("--initial-cluster=default={peer}"));
    let process = Process::spawn("etcd", etcd);
    wait_for_port(&process, port);
    (url, process)
});

impl Cluster {
    /// A cluster on its own. Prefer a [`crate::Fleet`], which bounds how many run at once.
    #[track_caller]
    pub fn start(name: &str, options: ClusterOptions) -> Self {
        let (folder, port) = (scratch(name), free_port());
        let etcd_prefix = unique("/cluster");
        let server = Process::spawn(&format!("{name}-apiserver"), api_server(&folder, &etcd_prefix, port, options));
        // By then it has written its certificate.
        wait_for_port(&server, port);
        let url = format!("https://127.0.0.1:{port}");
        let client = Client::new(&access::kubeconfig(&url, &folder, &User::Admin.token()));
        let mut cluster = Self { name: name.to_owned(), url, folder, etcd_prefix, client, server, controllers: None };
        cluster.wait_until_ready();
        let controllers = match options.controllers {
            Controllers::None => return cluster,
            Controllers::Basic => CONTROLLERS.to_owned(),
            Controllers::Workloads => format!("{CONTROLLERS},{WORKLOAD_CONTROLLERS}"),
        };
        if asset("kube-controller-manager").exists() {
            let command = cluster.controller_manager(&controllers);
            cluster.controllers = Some(Process::spawn(&format!("{name}-controllers"), command));
        }
        cluster
    }

    fn controller_manager(&self, controllers: &str) -> Command {
        let mut command = Command::new(asset("kube-controller-manager"));
        command.current_dir(&self.folder).arg("--kubeconfig").arg(self.kubeconfig(User::Admin));
        command.args(["--controllers", controllers, "--leader-elect=false", "--secure-port=0", "--kube-api-qps=200"]);
        command.args(["--service-account-private-key-file=accounts.key", "--root-ca-file=apiserver.crt"]);
        command.args(["--pvclaimbinder-sync-period=2s", "--flex-volume-plugin-dir=flex"]);
        command
    }
}

fn api_server(folder: &Path, etcd_prefix: &str, port: u16, options: ClusterOptions) -> Command {
    access::write_credentials(folder);
    let mut command = Command::new(asset("kube-apiserver"));
    // Memory is cheaper here than the time that Go spends collecting it, up to a point.
    command.current_dir(folder).env("GOGC", "200").env("GOMEMLIMIT", "10GiB");
    command.args(["--etcd-servers", &ETCD.0, "--etcd-prefix", etcd_prefix, "--secure-port", &port.to_string()]);
    command.args([
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        "--cert-dir=.",
        "--token-auth-file=tokens",
        "--authorization-mode=RBAC",
        "--service-account-issuer=test",
        "--service-account-key-file=accounts.pub",
        "--service-account-signing-key-file=accounts.key",
        "--service-cluster-ip-range=10.96.0.0/16",
        // No test's object may make the server call out. The other plugin checks who may block an owner's deletion.
        "--disable-admission-plugins=MutatingAdmissionWebhook,ValidatingAdmissionWebhook",
        "--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
    ]);
    if options.audit {
        let policy = json!({
            "apiVersion": "audit.k8s.io/v1", "kind": "Policy",
            "omitStages": ["ResponseStarted", "ResponseComplete"],
            "rules": [{"level": "None", "users": ["admin", "system:apiserver"]}, {"level": "Metadata"}],
        });
        fs::write(folder.join("audit.json"), policy.to_string()).unwrap();
        command.args(["--audit-policy-file=audit.json", "--audit-log-path=audit.log"]);
    }
    command
}

#[track_caller]
fn wait_for_port(process: &Process, port: u16) {
    let listens = || {
        assert!(process.is_running(), "a server ended as it started:\n{}", process.log());
        TcpStream::connect(("127.0.0.1", port)).is_ok()
    };
    eventually(&format!("{} listens", process.log_file().display()), listens, |open| *open);
}
