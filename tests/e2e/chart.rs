//! The Helm chart. No pod runs here, so each Deployment's command is run as a process, under its ServiceAccount.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use leeway_tests::{
    Cluster, Cosign, Fleet, HUB_NAMESPACE, Leeway, Ran, User, checkout, documents, eventually, has_controllers, leeway,
    optional_program, scratch,
};
use serde_json::{Value, json};

use crate::samples::*;

pub fn render(helm: &Path, values: &str) -> Ran {
    let mut command = Command::new(helm);
    command.args(["template", "leeway", "--kube-version", "1.34.0", "--namespace", HUB_NAMESPACE, "--set", values]);
    Ran::of(command.arg(checkout().join("deploy/chart")))
}

/// Installs the chart, and checks that each of its pods would be admitted under the strictest standard.
pub fn install(cluster: &Cluster, helm: &Path, values: &str) {
    let labels = json!({"pod-security.kubernetes.io/enforce": "restricted"});
    cluster
        .apply(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": HUB_NAMESPACE, "labels": labels}}));
    cluster.apply(render(helm, &format!("image=leeway:test,{values}")).exits(0).out);
    for deployment in cluster.list("Deployment", HUB_NAMESPACE) {
        let pod = json!({"metadata": {"name": "trial"}, "spec": deployment["spec"]["template"]["spec"]});
        cluster.request("POST", &format!("/api/v1/namespaces/{HUB_NAMESPACE}/pods?dryRun=All"), &pod);
    }
}

/// Does what a kubelet would with the volume `signers`, in another folder.
fn with_signers_mounted(template: &Value, arguments: Vec<String>) -> Vec<String> {
    let named = |list: &Value| list.as_array().unwrap().iter().find(|it| it["name"] == "signers").cloned();
    let Some(volume) = named(&template["spec"]["volumes"]) else { return arguments };
    let (item, folder) = (&volume["downwardAPI"]["items"][0], scratch("signers"));
    let annotation = item["fieldRef"]["fieldPath"].as_str().unwrap().split('\'').nth(1).unwrap();
    let content = template["metadata"]["annotations"][annotation].as_str().unwrap();
    fs::write(folder.join(item["path"].as_str().unwrap()), content).unwrap();
    let mount = named(&template["spec"]["containers"][0]["volumeMounts"]).unwrap();
    arguments.iter().map(|it| it.replace(mount["mountPath"].as_str().unwrap(), folder.to_str().unwrap())).collect()
}

fn run(cluster: &Cluster, deployment: &str, flags: &[&str]) -> Leeway {
    let template = cluster.object("Deployment", format!("{HUB_NAMESPACE}/{deployment}")).at("/spec/template");
    let pod = &template["spec"];
    let arguments: Vec<String> = serde_json::from_value(pod["containers"][0]["args"].clone()).unwrap();
    let needs_a_pod =
        |argument: &&String| argument.starts_with("--metrics-address") || argument.starts_with("--hub-kubeconfig");
    let arguments = with_signers_mounted(&template, arguments);
    let kubeconfig = cluster.service_account_kubeconfig(HUB_NAMESPACE, pod["serviceAccountName"].as_str().unwrap());
    let mut command = leeway();
    command
        .args(arguments.iter().filter(|argument| !needs_a_pod(argument)))
        .args(flags)
        .arg("--kubeconfig")
        .arg(kubeconfig);
    let process = Leeway::spawn(deployment, command);
    process.answers(pod["containers"][0]["readinessProbe"]["httpGet"]["path"].as_str().unwrap(), 200);
    process
}

const APPLICATION: &str = "
{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {colour: blue}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: web}
rules: [{apiGroups: [''], resources: [pods], verbs: ['*']}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: web}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: web}
subjects: [{kind: ServiceAccount, name: web}]
";

/// The chart's role lets the hub write the status of a Deployment and of a Gadget, and not that of a Gizmo.
fn reports_status_back(fleet: &Fleet) {
    let shop = Shop::on(fleet, "status");
    shop.put(deployment("app", 1));
    for kind in ["Gadget", "Gizmo"] {
        let definition = with_status(crd("example.com", kind, "Namespaced"));
        [&fleet.hub, shop.east].iter().for_each(|cluster| cluster.apply(&definition));
        shop.put(custom(&definition, "app"));
    }
    let strategy = mirroring("OriginalResource");
    let spec = json!({"policy": only_east(), "strategy": strategy, "statusReportingScope": "NamespaceAccessible"});
    let placement = fleet.place(&shop.name, spec);
    for kind in ["Deployment", "Gadget", "Gizmo"] {
        shop.copy(kind, "app").appears();
        shop.copy(kind, "app").patch_status(json!({"replicas": 3}));
    }
    for kind in ["Deployment", "Gadget"] {
        shop.original(kind, "app").becomes("/status/replicas", 3);
    }
    let failure = placement.reaches("StatusMirrored", "MirrorFailed").to_string();
    assert!(failure.contains("gizmos/status") && failure.contains("hub.statusResources"), "{failure}");
    placement.reaches("ClusterResourcePlacementStatusSynced", "True");
    placement.delete();
    placement.disappears();
    shop.original("ClusterResourcePlacementStatus", &shop.name).disappears();
}

#[test]
fn hub_shard_and_agent_work_under_the_charts_own_accounts() {
    let Some(helm) = optional_program("helm").filter(|_| has_controllers()) else { return };
    let fleet = Fleet::builder().without_crds().controllers().unjoined("east").unjoined("west").start();
    let west = fleet.member("west");
    let values = "hub.shards={eu},hub.reservedNamespaces={vault},hub.skippedKinds={Widget.example.com}";
    let values = format!("{values},hub.statusResources={{gadgets.example.com}}");
    install(&fleet.hub, &helm, &format!("{values},hub.moduleDir={}", fleet.module_dir.display()));
    install(west, &helm, "role=agent,agent.name=west,agent.reservedNamespaces={mesh}");

    let hub = run(&fleet.hub, "leeway-hub", &[]);
    let shard = run(&fleet.hub, "leeway-hub-eu", &[]);
    let members = [fleet.join_push("east", "leeway.dev/shard=eu"), fleet.join_pull("west", "")];
    members[1].reaches("ReadyToJoin", "True");
    let for_the_hub = fleet.hub.service_account_kubeconfig(HUB_NAMESPACE, "west");
    let agent = run(west, "leeway-agent", &["--hub-kubeconfig", for_the_hub.to_str().unwrap()]);
    for member in &members {
        member.reaches("Joined", "True");
        member.reaches("ClusterPropertyCollectionSucceeded", "True");
    }

    let shop = fleet.namespace("shop");
    fleet.hub.apply_in(&shop, APPLICATION);
    let only_deployments = json!({"resources": [{"kind": "Deployment"}]});
    let policy = json!({"module": fleet.module("scale-up"), "settings": {"most": 5}, "match": only_deployments});
    fleet.policy(&shop, policy).reaches("Ready", "True");
    let placement = fleet.place(
        &shop,
        json!({"strategy": {"rollingUpdate": {"maxUnavailable": "100%", "unavailablePeriodSeconds": 1}}}),
    );
    placement.reaches("Available", "True");

    let web = format!("{shop}/web");
    fleet.hub.object("ConfigMap", &web).patch(json!({"data": {"colour": "green"}}));
    for member in fleet.members() {
        let copy = member.object("ConfigMap", &web);
        copy.becomes("/data/colour", "green");
        copy.patch(json!({"data": {"colour": "red"}}));
        copy.becomes("/data/colour", "green");
    }
    reports_status_back(&fleet);
    fleet.hub.create_namespace("mesh");
    let spec = json!({"policy": {"placementType": "PickFixed", "clusterNames": ["west"]}});
    fleet.place("mesh", spec).reports("the member reserves the namespace mesh");
    placement.delete();
    placement.disappears();
    let bindings = fleet.hub.names("RoleBinding", HUB_NAMESPACE);
    let grant = bindings.iter().find(|name| name.ends_with("-reader-west")).unwrap();
    for account in ["successor", "west"] {
        members[1].patch(json!({"spec": {"identity": {"name": account}}}));
        fleet.hub.object("RoleBinding", format!("{HUB_NAMESPACE}/{grant}")).becomes("/subjects/0/name", account);
    }
    for (cluster, member) in fleet.members().iter().zip(&members) {
        assert!(!cluster.object("ConfigMap", &web).exists());
        member.delete();
        member.disappears();
    }

    // Once a member has left, its agent is rightly refused by the hub.
    for (process, account) in [(hub, "leeway-hub"), (shard, "leeway-hub"), (agent, "leeway-agent")] {
        assert!(process.terminate().success());
        let log = process.log();
        let unplanned = log.lines().filter(|line| !line.contains("gizmos/status"));
        let refusals: Vec<_> =
            unplanned.filter(|line| line.contains(&format!("serviceaccount:{HUB_NAMESPACE}:{account}"))).collect();
        assert!(refusals.is_empty(), "{refusals:#?}");
    }
}

#[test]
fn the_charts_trusted_signers_reach_the_hub_and_its_shards() {
    let Some((helm, cosign)) = optional_program("helm").zip(Cosign::find()) else { return };
    let (fleet, key) = (Fleet::builder().without_crds().start(), cosign.key("release"));
    let values = format!("hub.trustedSigners.keys[0].name=release,hub.trustedSigners.keys[0].publicKey={}", key.pem());
    render(&helm, &format!("image=a,role=agent,agent.name=west,{values}")).exits(1).complains("needs role=hub");
    install(&fleet.hub, &helm, &format!("{values},hub.shards={{eu}},hub.moduleDir={}", fleet.module_dir.display()));
    let shard = fleet.hub.get("Deployment", format!("{HUB_NAMESPACE}/leeway-hub-eu"));
    assert!(shard.to_string().contains("--trusted-signers="));

    let _hub = run(&fleet.hub, "leeway-hub", &[]);
    let policy = fleet.policy("mine", json!({"module": fleet.module("opinionated")}));
    policy.reports("is not signed");
    key.sign_file(&fleet.module_dir.join("opinionated.wasm"));
    policy.becomes("/status/signers", json!(["key release"]));
}

#[test]
fn a_chart_installed_on_the_hub_reaches_members_as_it_was_written_and_starts_no_pod_there() {
    let Some(helm) = optional_program("helm").filter(|_| has_controllers()) else { return };
    let fleet = Fleet::builder().without_crds().workloads().unjoined("east").unjoined("west").start();
    install(&fleet.hub, &helm, "role=hub");
    let _hub = run(&fleet.hub, "leeway-hub", &[]);
    let shop = Shop::on(&fleet, "release");
    let start_a_pod = || {
        let pod = json!({"metadata": {"name": "trial"}, "spec": deployment("app", 1)["spec"]["template"]["spec"]});
        let path = format!("/api/v1/namespaces/{}/pods?dryRun=All", shop.name);
        fleet.hub.try_request("POST", &path, "application/json", &pod).map(drop).map_err(|refusal| refusal.message)
    };
    let advice = format!("kubectl label namespace {} leeway.dev/run-pods=true", shop.name);
    eventually("the hub refuses Pods", start_a_pod, |result| result.as_ref().is_err_and(|it| it.contains(&advice)))
        .unwrap_err();

    let definition = shop.define("Widget");
    let mut pod = deployment("bill", 1)["spec"]["template"].take();
    pod["spec"]["restartPolicy"] = "Never".into();
    let spec = json!({"schedule": "0 0 1 1 *", "jobTemplate": {"spec": {"template": pod}}});
    let cron = json!({"apiVersion": "batch/v1", "kind": "CronJob", "metadata": {"name": "bill"}, "spec": spec});
    let objects = [stateful_set("db", json!({})), claim("uploads"), cron, custom(&definition, "one")];
    let chart = scratch("chart");
    fs::create_dir(chart.join("templates")).unwrap();
    fs::write(chart.join("Chart.yaml"), "{apiVersion: v2, name: app, version: 1.0.0}").unwrap();
    fs::write(chart.join("templates/all.yaml"), objects.each_ref().map(Value::to_string).join("\n---\n")).unwrap();
    let mut command = Command::new(helm);
    command.env("KUBECONFIG", fleet.hub.kubeconfig(User::Admin)).env("KUBECACHEDIR", scratch("cache"));
    Ran::of(command.args(["install", "app", "-n", &shop.name]).arg(chart)).exits(0);
    // A run is then overdue.
    shop.original("CronJob", "bill").patch_status(json!({"lastScheduleTime": "2020-01-01T00:00:00Z"}));
    eventually("the hub starts a Job", || fleet.hub.names("Job", &shop.name), |jobs| !jobs.is_empty());
    shop.original("PersistentVolumeClaim", "disk-db-0").appears();

    for member in fleet.members() {
        member.apply(&definition);
        fleet.join_push(&member.name, "").reaches("Joined", "True");
    }
    let placement = fleet.place(&shop.name, json!({}));
    for member in fleet.members() {
        placement.reaches_on(&member.name, "Applied", "True");
        shop.copy_on(&member.name, "Pod", "db-0").appears();
        let kinds = "all,configmaps,secrets,serviceaccounts,persistentvolumeclaims,widgets";
        let mut list = member.kubectl();
        let listed =
            Ran::of(list.args(["get", kinds, "-n", &shop.name, "-l", "leeway.dev/managed", "-o", "json"])).exits(0);
        let name = |it: &Value| format!("{} {}", it["kind"], it["metadata"]["name"]);
        let placed: BTreeSet<String> = listed.json()["items"].as_array().unwrap().iter().map(name).collect();
        assert_eq!(placed, objects.iter().map(name).collect());
        assert!(member.names("Job", &shop.name).is_empty() && member.names("Secret", &shop.name).is_empty());
    }
    assert!(fleet.hub.names("Pod", &shop.name).is_empty());
    Ran::of(fleet.hub.kubectl().args(advice.split(' ').skip(1))).exits(0);
    eventually("the namespace has opted out", start_a_pod, Result::is_ok).unwrap();
}

#[test]
fn the_pods_suit_ipv6_a_proxy_and_openshift() {
    let Some(helm) = optional_program("helm") else { return };
    let pod = |flags: &[&str]| {
        let mut command = Command::new(&helm);
        command.args(["template", "--kube-version", "1.34.0", "--set", "image=leeway"]).args(flags);
        let objects = documents(&Ran::of(command.arg(checkout().join("deploy/chart"))).exits(0).out);
        objects.into_iter().find(|object| object["kind"] == "Deployment").unwrap()["spec"]["template"]["spec"].take()
    };
    let plain = pod(&["--set", "extraEnv[0].name=HTTPS_PROXY,extraEnv[0].value=http://proxy:3128"]);
    let has = |list: &str, item: Value| plain["containers"][0][list].as_array().unwrap().contains(&item);
    assert!(has("env", json!({"name": "HTTPS_PROXY", "value": "http://proxy:3128"})));
    assert!(has("args", json!("--metrics-address=:8080")));
    assert_eq!(plain["securityContext"]["runAsUser"], 65532);
    let on_openshift = pod(&["--api-versions", "security.openshift.io/v1"])["securityContext"].take();
    assert_eq!(on_openshift, json!({"runAsNonRoot": true, "seccompProfile": {"type": "RuntimeDefault"}}));
}

#[test]
fn mistaken_values_are_refused() {
    let Some(helm) = optional_program("helm") else { return };
    render(&helm, "role=hub").exits(1).complains("set image");
    render(&helm, "image=leeway,role=agent").exits(1).complains("set agent.name");
    render(&helm, "image=leeway,agent.name=east").exits(1).complains("needs role=agent");
    render(&helm, "image=leeway,replica=3").exits(1).complains("replica");
    render(&helm, "image=leeway,podMonitor.interval=5m").exits(1).complains("interval");
    let rules = "image=leeway,prometheusRule.enabled=true";
    render(&helm, &format!("{rules},role=agent,agent.name=east")).exits(1).complains("needs role=hub");
    render(&helm, &format!("{rules},prometheusRule.alerts.Misspelt.for=1h")).exits(1).complains("Misspelt is none of");
}

#[test]
fn uninstalling_keeps_the_crds() {
    let Some(helm) = optional_program("helm") else { return };
    let crds = |values| {
        let mut objects = documents(&render(&helm, values).exits(0).out);
        objects.retain(|object| object["kind"] == "CustomResourceDefinition");
        objects
    };
    let policies: Vec<_> = crds("image=leeway")
        .iter()
        .map(|crd| crd["metadata"]["annotations"]["helm.sh/resource-policy"].clone())
        .collect();
    assert!(!policies.is_empty() && policies.iter().all(|policy| policy == "keep"), "{policies:?}");
    assert!(crds("image=leeway,hub.installCRDs=false").is_empty());
}

#[test]
fn the_charts_crds_are_current() {
    let current = Ran::of(leeway().args(["crds", "--only", "hub"])).exits(0).out;
    let held = fs::read_to_string(checkout().join("deploy/chart/files/crds.yaml")).unwrap();
    assert!(held == current, "the chart's CRDs are stale: run `just crds`");
}

fn rendered(helm: &Path, values: &str, kind: &str) -> Vec<Value> {
    let mut objects = documents(&render(helm, &format!("image=leeway,hub.installCRDs=false,{values}")).exits(0).out);
    objects.retain(|object| object["kind"] == kind);
    objects
}

fn alerts(rule: &Value) -> &[Value] {
    rule["spec"]["groups"][0]["rules"].as_array().unwrap()
}

#[test]
fn monitoring_is_off_by_default_selects_every_pod_and_can_be_tuned() {
    let Some(helm) = optional_program("helm") else { return };
    assert!(["PodMonitor", "PrometheusRule"].iter().all(|kind| rendered(&helm, "role=hub", kind).is_empty()));

    for role in ["hub.shards={eu}", "role=agent,agent.name=west"] {
        let values = format!("{role},podMonitor.enabled=true,podMonitor.labels.release=ours");
        let monitor = &rendered(&helm, &values, "PodMonitor")[0];
        assert_eq!(monitor["metadata"]["labels"]["release"], "ours");
        for deployment in rendered(&helm, &values, "Deployment") {
            let pod = &deployment["spec"]["template"];
            for (key, value) in monitor["spec"]["selector"]["matchLabels"].as_object().unwrap() {
                assert_eq!(pod["metadata"]["labels"][key], *value);
            }
            let port = &pod["spec"]["containers"][0]["ports"][0]["name"];
            assert_eq!(monitor["spec"]["podMetricsEndpoints"][0]["port"], *port);
        }
    }

    let values = [
        "enabled=true",
        "labels.release=ours",
        "alertLabels.team=fleet",
        "alerts.LeewayApprovalWaiting.for=4h",
        "alerts.LeewayApprovalWaiting.severity=page",
        "alerts.LeewayRolloutPaused.enabled=false",
    ];
    let rule = &rendered(&helm, &values.map(|value| format!("prometheusRule.{value}")).join(","), "PrometheusRule")[0];
    let alert =
        |name: &str| alerts(rule).iter().find(|it| it["alert"] == name).map(|it| json!([it["for"], it["labels"]]));
    assert_eq!(rule["metadata"]["labels"]["release"], "ours");
    assert_eq!(alert("LeewayApprovalWaiting"), Some(json!(["4h", {"severity": "page", "team": "fleet"}])));
    assert_eq!(alert("LeewayRolloutFailed"), Some(json!(["3m", {"severity": "critical", "team": "fleet"}])));
    assert_eq!(alert("LeewayRolloutPaused"), None);
}

#[test]
fn each_alert_fires_when_it_should_and_not_before() {
    let Some((helm, promtool)) = optional_program("helm").zip(optional_program("promtool")) else { return };
    let rule = &rendered(&helm, "prometheusRule.enabled=true", "PrometheusRule")[0];
    let (folder, cases) = (scratch("alerts"), include_str!("alerts.yaml"));
    fs::write(folder.join("rules.json"), rule["spec"].to_string()).unwrap();
    fs::write(folder.join("cases.yaml"), cases).unwrap();
    for arguments in [["check", "rules", "rules.json"], ["test", "rules", "cases.yaml"]] {
        Ran::of(Command::new(&promtool).current_dir(&folder).args(arguments)).exits(0);
    }
    for name in alerts(rule).iter().map(|alert| alert["alert"].as_str().unwrap()) {
        assert!(cases.contains(&format!("- alertname: {name}\n")), "alerts.yaml never has {name} fire");
    }
}

/// For each metric in an alert's expression: its name, and the text that some series must have for each label value
/// that the expression selects and each label that the summary quotes.
fn series_needed_by(alert: &Value) -> Vec<(String, Vec<String>)> {
    let word = |text: &str| text.chars().take_while(|c| c.is_ascii_alphanumeric() || *c == '_').collect::<String>();
    let summary = alert["annotations"]["summary"].as_str().unwrap();
    let needs = |rest: &str| {
        let name = word(rest);
        let mut texts: Vec<String> = summary.split("$labels.").skip(1).map(|rest| format!("{}=", word(rest))).collect();
        if let Some(matchers) = rest[name.len()..].strip_prefix('{') {
            for matcher in matchers.split_once('}').unwrap().0.split(',').map(str::trim) {
                let values = matcher.split('"').nth(1).unwrap().split('|');
                texts.extend(values.map(|value| format!("{}=\"{value}\"", word(matcher))));
            }
        }
        (format!("leeway_{name}"), texts)
    };
    alert["expr"].as_str().unwrap().split("leeway_").skip(1).map(needs).collect()
}

#[test]
fn a_real_hub_serves_every_series_that_the_alerts_use() {
    let Some(helm) = optional_program("helm") else { return };
    let shop = Shop::shared("alerts");
    shop.fleet.place(&shop.name, json!({})).reaches("Available", "True");
    shop.fleet.policy(&shop.name, json!({"module": "builtin:absent"})).reaches("Ready", "False");

    let served = shop.fleet.hub_process().metrics();
    for alert in alerts(&rendered(&helm, "prometheusRule.enabled=true", "PrometheusRule")[0]) {
        let needed = series_needed_by(alert);
        assert!(!needed.is_empty(), "{alert} uses no metric");
        for (name, texts) in needed {
            let series: Vec<_> = served.lines().filter(|line| line.split(['{', ' ']).next() == Some(&name)).collect();
            let is_served = |text: &String| series.iter().any(|line| line.contains(text));
            assert!(!series.is_empty() && texts.iter().all(is_served), "{name} with {texts:?} is not in:\n{served}");
        }
    }
}
