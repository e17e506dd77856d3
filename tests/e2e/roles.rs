//! The chart's roles for people, each tried with the commands that it is for.

use std::path::PathBuf;

use leeway_tests::{Fleet, Ran, documents, eventually, leeway, optional_program};
use serde_json::json;

use crate::chart;
use crate::releases::{COLOUR, approval, fleet_object, stage};
use crate::samples::*;

/// An account that is bound to one of the chart's roles.
struct Person<'a> {
    shop: &'a Shop<'a>,
    kubeconfig: PathBuf,
}

impl<'a> Person<'a> {
    /// None if the test is to be skipped.
    fn new(shop: &'a Shop<'a>, role: &str, binding_kind: &str) -> Option<Self> {
        let rendered = chart::render(&optional_program("helm")?, "image=leeway,hub.installCRDs=false").exits(0).out;
        let found = documents(&rendered).into_iter().find(|it| it["metadata"]["name"] == role).unwrap();
        shop.put(found);
        let (rbac, name) = ("rbac.authorization.k8s.io", format!("{}-{role}", shop.name));
        shop.put(json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": name}}));
        shop.put(json!({
            "apiVersion": format!("{rbac}/v1"), "kind": binding_kind, "metadata": {"name": name},
            "roleRef": {"apiGroup": rbac, "kind": "ClusterRole", "name": role},
            "subjects": [{"kind": "ServiceAccount", "name": name, "namespace": shop.name}],
        }));
        let person = Self { shop, kubeconfig: shop.fleet.hub.service_account_kubeconfig(&shop.name, &name) };
        eventually("the role is in force", || person.can("list approvalrequests"), |can| *can);
        Some(person)
    }

    fn leeway(&self, arguments: &str) -> Ran {
        Ran::of(leeway().args(arguments.split(' ')).env("KUBECONFIG", &self.kubeconfig))
    }

    fn kubectl(&self, arguments: &str) -> Ran {
        let mut command = self.shop.fleet.hub.kubectl();
        Ran::of(command.env("KUBECONFIG", &self.kubeconfig).args(["-n", &self.shop.name]).args(arguments.split(' ')))
    }

    fn can(&self, right: &str) -> bool {
        self.kubectl(&format!("auth can-i {right}")).out.trim() == "yes"
    }

    /// Those rows of `kubectl auth can-i --list` that allow more than reading, less what every user may.
    fn writes(&self) -> Vec<String> {
        let listed = self.kubectl("auth can-i --list --no-headers").exits(0).out;
        let is_write = |row: &&str| {
            ["create", "update", "patch", "delete", "*]"]
                .iter()
                .any(|verb| row.rsplit('[').next().unwrap().contains(verb))
        };
        let resources = listed.lines().filter(is_write).map(|row| row.split(' ').next().unwrap().to_owned());
        resources.filter(|resource| !resource.starts_with("selfsubject")).collect()
    }
}

#[test]
fn a_viewer_follows_the_fleet_and_can_neither_write_nor_read_what_holds_a_secret() {
    let shop = Shop::shared("viewed");
    let Some(viewer) = Person::new(&shop, "leeway-viewer", "ClusterRoleBinding") else { return };
    let name = &shop.name;
    shop.put(config_map("web", "blue"));
    shop.put(
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "key"}, "stringData": {"key": "hunter2"}}),
    );
    shop.place_with(json!({"whenToApply": "IfNotDrifted"}));
    viewer.leeway(&format!("rollout status {name} --timeout 90s")).exits(2).complains("--no-refresh");
    viewer.leeway(&format!("rollout status {name} --timeout 90s --no-refresh")).exits(0).prints("revision 1");
    let status = viewer.leeway("status -o json").exits(0).json();
    let shown = status["placements"].as_array().unwrap().iter().find(|it| it["name"] == *name).unwrap();
    assert_eq!(
        [&shown["ready"], &shown["clusters"], &status["hubs"][0]["running"]],
        [&json!(1), &json!(1), &json!(true)]
    );

    shop.completes();
    shop.put(config_map("web", "green"));
    shop.copy("ConfigMap", "web").becomes(COLOUR, "green");
    viewer.leeway(&format!("rollout status {name} --timeout 90s --no-refresh --revision 2")).exits(0);
    viewer.leeway(&format!("rollout history {name} --revision 2")).exits(0).prints("+ green");
    shop.copy("ConfigMap", "web").patch(json!({"data": {"colour": "hotfix"}}));
    for command in [format!("drift list {name}"), "status".to_owned()] {
        eventually("the drift shows", || viewer.leeway(&command).exits(0).out, |out| out.contains("hotfix"));
    }

    // History and drift are where a value could show.
    shop.original("Secret", "key").patch(json!({"stringData": {"key": "hunter2-new"}}));
    shop.copy("Secret", "key").until("it has the new value", |it| it["data"]["key"] != "aHVudGVyMg==");
    shop.copy("Secret", "key").patch(json!({"stringData": {"key": "hunter2-hot"}}));
    shop.fleet.placement(name).reports("/data/key");

    assert_eq!(viewer.writes(), [""; 0]);
    let listable = viewer.kubectl("api-resources --verbs=list -o name").exits(0).out;
    // Kinds that the viewer may not list only add errors.
    let all = viewer.kubectl(&format!("get {} -A -o json", listable.lines().collect::<Vec<_>>().join(",")));
    all.prints(&format!("crp-{name}")).never_says("hunter2").never_says("aHVudGVy");
    for kind in ["works", "resourceenvelopes", "clusterresourceenvelopes", "resourceoverrides", "secrets"] {
        assert!(!viewer.can(&format!("list {kind}")), "{kind}");
    }
}

#[test]
fn a_tenant_runs_its_own_rollouts_and_only_an_approver_opens_their_gates() {
    let shop = Shop::on(Fleet::shared(), "gated");
    let Some(tenant) = Person::new(&shop, "leeway-tenant", "RoleBinding") else { return };
    let approver = Person::new(&shop, "leeway-approver", "RoleBinding").unwrap();
    shop.east.create_namespace(&shop.name);
    let mut gated = stage("prod", "eu", &[]);
    gated["beforeStageTasks"] = json!([approval()]);
    let create = |verb: &str, object: serde_json::Value| {
        let file = leeway_tests::scratch("input").join("object.json");
        std::fs::write(&file, object.to_string()).unwrap();
        tenant.kubectl(&format!("{verb} -f {}", file.display())).exits(0);
    };
    let wrapped = |colour| envelope(&shop.name, "web", &[config_map("web", colour)]);
    let spec = json!({"resourceSelectors": [naming(&wrapped(""))], "policy": only_east()});
    create("create", wrapped("blue"));
    create("create", fleet_object("StagedUpdateStrategy", "gate", json!({"stages": [gated]})));
    create("create", annotated(fleet_object("ResourcePlacement", "web", spec), "leeway.dev/staged-strategy", "gate"));
    let on_web = |person: &Person, arguments: &str| {
        let words: Vec<&str> = arguments.splitn(3, ' ').collect();
        person.leeway([words[0], words[1], "web -n", &shop.name, words.get(2).unwrap_or(&"")].join(" ").trim_end())
    };
    let (placement, copy) = (shop.original("ResourcePlacement", "web"), shop.copy("ConfigMap", "web"));
    let release = |revision: u32| {
        let approve = format!("rollout approve --revision {revision}");
        eventually("it is refused", || on_web(&tenant, &approve), |ran| ran.err.contains("forbidden")).exits(2);
        placement.reaches("Progressing", "WaitingForApproval");
        on_web(&approver, &approve).exits(0);
        on_web(&tenant, "rollout status --timeout 90s").exits(0).prints("stage prod: 1 of 1 ready");
    };
    release(1);
    create("replace", wrapped("green"));
    release(2);
    assert_eq!(copy.at(COLOUR), "green");

    for command in ["rollout history", "rollout pause", "rollout resume", "rollout undo"] {
        on_web(&tenant, command).exits(0);
    }
    copy.becomes(COLOUR, "blue");
    on_web(&tenant, "drift hold --cluster east --for 1h --reason INC-7").exits(0);
    on_web(&tenant, "drift list").exits(0).prints("INC-7");
    on_web(&tenant, "drift unhold --cluster east").exits(0);
    on_web(&tenant, "drift revert configmap/web --cluster east").exits(0);
    tenant.leeway(&format!("status -n {}", shop.name)).exits(0).prints("/web");

    assert!(!tenant.can("delete placementconfinements"));
    assert!(tenant.writes().iter().all(|resource| !resource.contains("approval") && !resource.contains("/status")));
    let mut writes = approver.writes();
    writes.sort();
    let statuses = ["approvalrequests", "clusterapprovalrequests"];
    assert_eq!(writes, statuses.map(|kind| format!("{kind}.placement.kubernetes-fleet.io/status")));
}
