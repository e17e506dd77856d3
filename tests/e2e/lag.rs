//! One of the hub's watches falls behind the others.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use leeway_tests::{Cluster, Fleet, Leeway, Process, User, eventually, free_port, leeway};
use serde_json::{Value, json};

use crate::confinement::{confine, in_region, place, tenant};
use crate::releases::fleet_object;
use crate::samples::*;

/// A way to a server that can hold back the events of one resource.
struct Relay {
    url: String,
    /// The resource's plural.
    stalled: Arc<Mutex<Option<&'static str>>>,
    /// It takes TLS off, so that requests can be read.
    _proxy: Process,
}

impl Relay {
    fn to(cluster: &Cluster) -> Self {
        let (mut kubectl, port) = (cluster.kubectl(), free_port());
        kubectl.args(["proxy", &format!("--port={port}"), "--kubeconfig"]).arg(cluster.kubeconfig(User::Leeway));
        let (_proxy, listener) = (Process::spawn("proxy", kubectl), TcpListener::bind("127.0.0.1:0").unwrap());
        let connect = move || TcpStream::connect(("127.0.0.1", port));
        eventually("the proxy listens", connect, Result::is_ok).unwrap();
        let relay = Self { url: format!("http://{}", listener.local_addr().unwrap()), stalled: Arc::default(), _proxy };
        let stalled = relay.stalled.clone();
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                drop(connect().and_then(|server| join(client, server, stalled.clone())));
            }
        });
        relay
    }

    fn stall_during(&self, plural: &'static str, steps: impl FnOnce()) {
        *self.stalled.lock().unwrap() = Some(plural);
        steps();
        *self.stalled.lock().unwrap() = None;
    }
}

fn join(client: TcpStream, server: TcpStream, stalled: Arc<Mutex<Option<&'static str>>>) -> io::Result<()> {
    let request = Arc::new(Mutex::new(String::new()));
    let latest = request.clone();
    pass_on(client.try_clone()?, server.try_clone()?, move |bytes| {
        *latest.lock().unwrap() = String::from_utf8_lossy(bytes).into_owned();
    });
    pass_on(server, client, move |_| {
        let request = request.lock().unwrap().clone();
        let watches = |plural| request.contains(&format!("/{plural}?")) && request.contains("watch=");
        while stalled.lock().unwrap().is_some_and(watches) {
            thread::sleep(Duration::from_millis(20));
        }
    });
    Ok(())
}

fn pass_on(mut from: TcpStream, mut to: TcpStream, before_each: impl Fn(&[u8]) + Send + 'static) {
    thread::spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            before_each(&buffer[..length]);
            to.write_all(&buffer[..length])?;
        }
        to.shutdown(Shutdown::Both)
    });
}

#[test]
fn an_object_waits_for_the_override_policy_or_confinement_that_was_written_before_it() {
    let fleet = Fleet::builder().push("east", "region=eu").idle().start();
    let relay = Relay::to(&fleet.hub);
    let mut kubeconfig = fleet.hub.kubeconfig_with("");
    kubeconfig["clusters"][0]["cluster"] = json!({"server": relay.url});
    kubeconfig["users"][0]["user"] = json!({});
    let mut hub = leeway();
    hub.args(["hub", "--kubeconfig"]).arg(fleet.hub.write_kubeconfig(&kubeconfig));
    hub.arg("--module-dir").arg(&fleet.module_dir);
    let _hub = Leeway::spawn("hub", hub);

    let shop = Shop::on(&fleet, "lag");
    let placement = shop.deliver(&[]);
    let is_kept_back = |name: &str| {
        shop.put(config_map(name, "blue"));
        shop.copy("ConfigMap", name).stays("", Value::Null);
    };
    relay.stall_during("resourceoverrides", || {
        shop.put(overriding("ConfigMap", "private", json!({"overrideType": "Delete"})));
        is_kept_back("private");
    });
    shop.put(config_map("public", "blue"));
    shop.copy("ConfigMap", "public").appears();
    assert!(!shop.copy("ConfigMap", "private").exists());

    relay.stall_during("clusterresourceoverrides", || {
        let patch = json!({"op": "add", "path": "/metadata/labels", "value": {"site": "here"}});
        let rule = json!({"clusterSelector": {"clusterSelectorTerms": []}, "jsonPatchOverrides": [patch]});
        let spec =
            json!({"clusterResourceSelectors": [naming(&namespace(&shop.name))], "policy": {"overrideRules": [rule]}});
        fleet.hub.apply(fleet_object("ClusterResourceOverride", "labels", spec));
        is_kept_back("labelled");
    });
    assert_eq!(shop.copy("ConfigMap", "labelled").appears()["metadata"]["labels"]["site"], "here");

    relay.stall_during("wasmpolicies", || {
        fleet.policy(&shop.name, json!({"module": "file:absent.wasm"}));
        is_kept_back("judged");
    });
    placement.reports("is not loaded");

    let team = tenant(&fleet, "team");
    relay.stall_during("placementconfinements", || {
        confine(&team, in_region("us"));
        place(&team, "web", json!({}));
        team.copy("ConfigMap", "web").stays("", Value::Null);
    });
    team.original("ResourcePlacement", "web").reports("PlacementConfinement leaves it out");
}
