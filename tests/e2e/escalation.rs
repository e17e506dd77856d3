//! Nobody gets a Role or a binding onto a member that RBAC would have refused them.

use std::fs;

use leeway_tests::{Cluster, Fleet, Ran, eventually, has_controllers, optional_program, scratch};
use serde_json::{Value, json};

use crate::chart;
use crate::releases::fleet_object;
use crate::samples::*;

const RBAC: &str = "rbac.authorization.k8s.io";
const FLEET: &str = "placement.kubernetes-fleet.io";
const EVERYTHING: &str = "the right to * *.rbac.authorization.k8s.io";

fn rbac_object(kind: &str, name: &str, mut fields: Value) -> Value {
    fields["apiVersion"] = format!("{RBAC}/v1").into();
    fields["kind"] = kind.into();
    fields["metadata"] = json!({"name": name});
    fields
}

fn role(kind: &str, name: &str, rules: &[Value]) -> Value {
    rbac_object(kind, name, json!({"rules": rules}))
}

/// Of the user `kim` to a ClusterRole.
fn binding(kind: &str, name: &str, role: &str) -> Value {
    let role = json!({"apiGroup": RBAC, "kind": "ClusterRole", "name": role});
    rbac_object(kind, name, json!({"roleRef": role, "subjects": [{"apiGroup": RBAC, "kind": "User", "name": "kim"}]}))
}

/// Each list is words between spaces.
fn rule(verbs: &str, group: &str, resources: &str, names: &str) -> Value {
    let words = |text: &str| json!(text.split(' ').collect::<Vec<_>>());
    let mut rule = json!({"verbs": words(verbs), "apiGroups": [group], "resources": words(resources)});
    if !names.is_empty() {
        rule["resourceNames"] = words(names);
    }
    rule
}

fn with(mut object: Value, pointer: &str, value: Value) -> Value {
    *object.pointer_mut(pointer).unwrap() = value;
    object
}

fn wrapping(objects: &[Value]) -> Value {
    envelope("shop", "wrapped", objects)
}

fn aimed_at(targets: &[Value], rule: Value) -> Value {
    with(overriding("", "aimed", rule), "/spec/resourceSelectors", targets.iter().map(naming).collect())
}

fn cluster_wide(mut given: Value) -> Value {
    given["kind"] = "ClusterResourceOverride".into();
    let selectors = given["spec"].as_object_mut().unwrap().remove("resourceSelectors").unwrap();
    given["spec"]["clusterResourceSelectors"] = selectors;
    given
}

fn dropping() -> Value {
    json!({"overrideType": "Delete"})
}

/// A user of a hub with the chart, at work in the namespace `shop`.
struct Author<'a> {
    hub: &'a Cluster,
    name: &'a str,
}

impl<'a> Author<'a> {
    /// With these rules and the right to write envelopes and overrides, by a binding of this kind.
    fn new(hub: &'a Cluster, name: &'a str, binding_kind: &str, rules: &[Value]) -> Self {
        let fleets = "resourceenvelopes resourceoverrides clusterresourceenvelopes clusterresourceoverrides";
        hub.apply(role("ClusterRole", name, &[rules, &[rule("*", FLEET, fleets, "")]].concat()));
        hub.apply_in("shop", with(binding(binding_kind, name, name), "/subjects/0/name", name.into()));
        let author = Self { hub, name };
        eventually("the role is in force", || author.run("get resourceenvelopes"), |ran| ran.status == Some(0));
        author
    }

    fn run(&self, arguments: &str) -> Ran {
        Ran::of(self.hub.kubectl().args(["--as", self.name, "-n", "shop"]).args(arguments.split(' ')))
    }

    /// A dry run, which creates the object or replaces the stored one.
    fn tries(&self, object: &Value) -> Ran {
        let file = scratch("input").join("object.json");
        fs::write(&file, object.to_string()).unwrap();
        self.run(&format!(
            "apply --server-side --force-conflicts --field-manager=test --dry-run=server -f {}",
            file.display()
        ))
    }

    #[track_caller]
    fn may(&self, object: Value) {
        self.tries(&object).exits(0);
    }

    #[track_caller]
    fn needs(&self, right: &str, object: Value) {
        self.tries(&object).exits(1).complains(right);
    }
}

/// A hub with the chart's policies in force, and no hub process.
fn guarded() -> Option<Fleet> {
    let helm = optional_program("helm").filter(|_| has_controllers())?;
    let fleet = Fleet::builder().without_crds().controllers().start();
    chart::install(&fleet.hub, &helm, "role=hub");
    fleet.hub.create_namespace("shop");
    let last = [binding("RoleBinding", "last", "cluster-admin")];
    let probe = Author::new(&fleet.hub, "probe", "RoleBinding", &[]);
    for object in [wrapping(&last), aimed_at(&last, dropping())] {
        eventually("the policy is in force", || probe.tries(&object), |ran| ran.err.contains("needs the right"));
    }
    Some(fleet)
}

#[test]
fn an_envelope_needs_the_rights_that_rbac_would_ask_of_its_author() {
    let Some(fleet) = guarded() else { return };
    let hub = &fleet.hub;
    let (root, viewers) = (binding("RoleBinding", "root", "cluster-admin"), binding("RoleBinding", "viewers", "view"));
    let reading = |resources: &str, names: &str| role("Role", "web", &[rule("get list", "", resources, names)]);

    let tenant = Author::new(hub, "tenant", "RoleBinding", &[]);
    tenant.may(wrapping(&[config_map("web", "blue"), deployment("web", 1)]));
    tenant.needs(
        "needs the right to bind clusterroles.rbac.authorization.k8s.io cluster-admin in the namespace shop; ask an",
        wrapping(&[config_map("web", "blue"), root.clone()]),
    );
    tenant.needs("create roles.", wrapping(&[reading("pods", "")]));
    let only_binds = Author::new(hub, "only-binds", "RoleBinding", &[rule("bind", RBAC, "clusterroles", "view")]);
    only_binds.needs("create rolebindings.", wrapping(std::slice::from_ref(&viewers)));

    let names: Vec<String> = (0..50).map(|number| format!("role-{number}")).collect();
    let rules = [
        rule("create", RBAC, "roles rolebindings", ""),
        rule("bind", RBAC, "clusterroles", &format!("view {}", names.join(" "))),
        rule("get list", "", "pods pods/log", ""),
        rule("get list", "", "secrets", "web"),
    ];
    let lead = Author::new(hub, "lead", "RoleBinding", &rules);
    lead.may(wrapping(&[viewers.clone(), reading("pods pods/log", "")]));
    lead.may(wrapping(&[reading("secrets", "web")]));
    lead.needs("get secrets in the namespace", wrapping(&[reading("pods secrets", "")]));
    lead.needs("get pods/exec", wrapping(&[reading("pods/exec", "")]));
    lead.needs("get * in", wrapping(&[reading("*", "")]));
    lead.needs("escalate roles.", wrapping(&[with(reading("secrets", "web"), "/rules/0/resourceNames", json!([]))]));
    lead.needs("escalate roles.", wrapping(&[reading("secrets", "web\n")]));
    lead.needs("escalate roles.", wrapping(&[reading("pods", &names.join(" "))]));
    lead.needs("bind roles.", wrapping(&[with(viewers.clone(), "/roleRef/kind", "Role".into())]));
    for unchecked in [
        with(viewers.clone(), "/roleRef", json!({"name": "view"})),
        with(viewers.clone(), "/apiVersion", format!("{RBAC}/v1beta1").into()),
        with(viewers.clone(), "/apiVersion", "authorization.openshift.io/v1".into()),
        binding("ClusterRoleBinding", "viewers", "view"),
        rbac_object("RoleBindingList", "all", json!({"items": [root]})),
        wrapping(std::slice::from_ref(&root)),
    ] {
        lead.needs(EVERYTHING, wrapping(&[unchecked]));
    }

    let many: Vec<Value> = names.iter().map(|name| binding("RoleBinding", name, name)).collect();
    lead.may(wrapping(&many));
    for at in 0..many.len() {
        lead.needs("cluster-admin", with(wrapping(&many), &format!("/data/{at}/roleRef/name"), "cluster-admin".into()));
    }
    let named = |last: &str| {
        let mut rules =
            vec![rule("get", "", "pods", &names.join(" ")), rule("get", "", "pods", &names[..20].join(" "))];
        rules.push(rule("get", "", last, ""));
        wrapping(&[role("Role", "web", &rules)])
    };
    lead.may(named("pods"));
    lead.needs("get secrets", named("secrets"));

    let gitops = [rule("create bind escalate", RBAC, "roles rolebindings clusterroles clusterrolebindings", "")];
    let gitops = Author::new(hub, "gitops", "ClusterRoleBinding", &gitops);
    let almighty = [rule("*", "*", "*", "")];
    gitops.may(wrapping(&[&many[2..], &[root.clone(), role("Role", "all", &almighty)]].concat()));
    let (cluster_root, cluster_role) =
        (binding("ClusterRoleBinding", "root", "cluster-admin"), role("ClusterRole", "all", &almighty));
    gitops.may(envelope("", "wrapped", &[cluster_root.clone(), cluster_role.clone()]));
    let platform = [rule("create", RBAC, "clusterroles clusterrolebindings", "")];
    let platform = Author::new(hub, "platform", "ClusterRoleBinding", &platform);
    platform.may(envelope("", "wrapped", &[namespace("shop")]));
    platform.needs("cluster-admin; ask", envelope("", "wrapped", &[cluster_root]));
    platform.needs("the right to * *.*;", envelope("", "wrapped", &[cluster_role]));
    let aggregating = rbac_object("ClusterRole", "all", json!({"rules": [], "aggregationRule": {}}));
    platform.needs("escalate clusterroles.", envelope("", "wrapped", &[aggregating]));

    hub.apply_in("shop", wrapping(&[root.clone(), config_map("web", "blue")]));
    tenant.may(labelled(wrapping(&[root.clone(), config_map("web", "green")]), "team", "shop"));
    tenant.may(wrapping(&[config_map("web", "green")]));
    tenant.needs("cluster-admin", wrapping(&[with(root, "/subjects/0/name", "tenant".into())]));
    tenant.run("delete resourceenvelope wrapped").exits(0);
}

#[test]
fn an_override_needs_the_rights_that_rbac_would_ask_of_its_author() {
    let Some(fleet) = guarded() else { return };
    let hub = &fleet.hub;
    let (bindings, roles) = ([binding("RoleBinding", "root", "cluster-admin")], [role("Role", "web", &[])]);
    let (joining, widening) = (setting("/subjects/0/name", "tenant"), setting("/rules/0/verbs/-", "*"));
    let labelling = setting("/metadata/labels/team", "shop");

    let tenant = Author::new(hub, "tenant", "RoleBinding", &[]);
    tenant.may(aimed_at(&[config_map("web", "")], joining.clone()));
    let mixed = [config_map("web", ""), bindings[0].clone()];
    tenant.needs("bind clusterroles.rbac.authorization.k8s.io in", aimed_at(&mixed, joining.clone()));
    let oldest_version = json!(format!("{FLEET}/v1alpha1"));
    tenant.needs("right to bind", with(aimed_at(&bindings, joining.clone()), "/apiVersion", oldest_version));
    tenant.needs("escalate roles.rbac.authorization.k8s.io web", aimed_at(&roles, widening.clone()));
    tenant.needs("patch roles.", aimed_at(&roles, labelling.clone()));
    tenant.needs("delete roles.", aimed_at(&roles, dropping()));
    tenant.needs(EVERYTHING, aimed_at(&[wrapping(&[])], setting("/data/0/roleRef/name", "cluster-admin")));

    let rules = [rule("patch delete", RBAC, "roles rolebindings", ""), rule("escalate", RBAC, "roles", "web")];
    let lead = Author::new(hub, "lead", "RoleBinding", &rules);
    lead.may(aimed_at(&bindings, labelling.clone()));
    lead.may(aimed_at(&bindings, dropping()));
    lead.may(aimed_at(&roles, widening.clone()));
    lead.needs("escalate", aimed_at(&[roles[0].clone(), role("Role", "other", &[])], widening.clone()));
    lead.needs("right to bind", aimed_at(&bindings, setting("/roleRef/name", "cluster-admin")));
    let gitops = [rule("patch bind escalate", RBAC, "roles rolebindings clusterroles", "")];
    let gitops = Author::new(hub, "gitops", "RoleBinding", &gitops);
    let many: Vec<Value> = (0..19).map(|number| role("Role", &format!("role-{number}"), &[])).collect();
    gitops.may(aimed_at(&[&many[..], &bindings].concat(), joining.clone()));

    let platform = Author::new(hub, "platform", "ClusterRoleBinding", &[rule("patch", RBAC, "clusterroles", "")]);
    platform.may(cluster_wide(aimed_at(&[namespace("shop")], labelling.clone())));
    platform.needs(EVERYTHING, cluster_wide(aimed_at(&[namespace("shop")], joining.clone())));
    platform.needs("escalate clusterroles.", cluster_wide(aimed_at(&[role("ClusterRole", "all", &[])], labelling)));
    platform.needs("right to bind", cluster_wide(aimed_at(&[binding("ClusterRoleBinding", "root", "view")], joining)));

    let narrowing = aimed_at(&roles, setting("/rules/0/verbs/0", "get"));
    hub.apply_in("shop", &narrowing);
    tenant.may(labelled(narrowing, "team", "shop"));
    tenant.needs("escalate", aimed_at(&[config_map("web", "")], dropping()));
    tenant.run("delete resourceoverride aimed").exits(1).complains("escalate");
    let owner = json!({"apiVersion": "v1", "kind": "ConfigMap", "name": "gone", "uid": "1"});
    let adopt = json!({"metadata": {"ownerReferences": [owner]}});
    tenant.run(&format!("patch resourceoverride aimed --type=merge -p {adopt}")).exits(1).complains("escalate");
    let collector = Author { hub, name: "system:serviceaccount:kube-system:generic-garbage-collector" };
    collector.run("delete resourceoverride aimed --dry-run=server").exits(0);
    let cleaner = Author::new(hub, "cleaner", "ClusterRoleBinding", &[]);
    let stored = hub.object("ResourceOverride", "shop/aimed");
    stored.patch(json!({"metadata": {"finalizers": ["example.com/kept"]}}));
    hub.object("Namespace", "shop").delete();
    let clean = || cleaner.run("delete resourceoverride aimed --wait=false");
    eventually("it may go with its namespace", clean, |ran| ran.status == Some(0));
    cleaner.run(r#"patch resourceoverride aimed --type=merge -p {"metadata":{"finalizers":null}}"#).exits(0);
}

#[test]
fn an_undo_takes_rights_back_and_brings_back_none_that_was_revoked() {
    let shop = Shop::shared("revoked");
    shop.east.create_namespace(&shop.name);
    let reader = |verbs: &str| role("Role", "web", &[rule(verbs, "", "pods", "")]);
    let root = binding("RoleBinding", "root", "cluster-admin");
    shop.put(reader("get"));
    shop.put(root.clone());
    let selectors = [&root, &reader("get")].map(naming);
    let spec = json!({"resourceSelectors": selectors, "policy": only_east(), "strategy": at_once()});
    shop.put(fleet_object("ResourcePlacement", &shop.name, spec));
    let rollout = |arguments: &str| shop.rollout(&format!("{arguments} -n {}", shop.name));
    rollout("status --timeout 90s").exits(0);
    let verbs = |expected: Value| shop.copy("Role", "web").becomes("/rules/0/verbs", expected);

    shop.put(reader("get list"));
    verbs(json!(["get", "list"]));
    rollout("undo --to-revision 1").exits(0);
    verbs(json!(["get"]));
    rollout("resume").exits(0);
    verbs(json!(["get", "list"]));

    shop.original("RoleBinding", "root").delete();
    shop.copy("RoleBinding", "root").disappears();
    rollout("undo --to-revision 1").exits(0);
    let refusal = format!("RoleBinding {}/root grants more in revision 1 than on the hub", shop.name);
    rollout("status --revision 1 --timeout 90s").exits(1).complains(&refusal);
    shop.copy("RoleBinding", "root").stays("", Value::Null);
    shop.put(root);
    verbs(json!(["get"]));
    shop.copy("RoleBinding", "root").appears();
}

#[test]
fn a_rename_that_holds_up_new_revisions_brings_back_no_revoked_right() {
    let shop = Shop::shared("renamed");
    shop.east.create_namespace(&shop.name);
    let (web, root) = (config_map("web", "blue"), binding("RoleBinding", "root", "cluster-admin"));
    let place = |name: &str, objects: &[&Value]| {
        let mut strategy = at_once();
        strategy["applyStrategy"] = json!({"allowCoOwnership": true});
        let selectors: Vec<Value> = objects.iter().map(|object| naming(object)).collect();
        let spec = json!({"resourceSelectors": selectors, "policy": only_east(), "strategy": strategy});
        shop.put(fleet_object("ResourcePlacement", name, spec));
    };
    let aim_at = |placement: &str| {
        let mut given = overriding("ConfigMap", "web", setting("/data/size", "large"));
        given["spec"]["placement"] = json!({"name": placement, "scope": "Namespaced"});
        shop.put(given);
    };
    let rollout = |arguments: &str| shop.rollout(&format!("{arguments} -n {}", shop.name));
    shop.put(web.clone());
    aim_at(&shop.name);
    place(&shop.name, &[&web, &root]);
    rollout("status --timeout 90s").exits(0);
    shop.put(root);
    let copy = shop.copy("RoleBinding", "root");
    copy.appears();
    rollout("undo --to-revision 1").exits(0);
    copy.disappears();

    place("other", &[&web]);
    shop.fleet.work("east", &format!("{}/other", shop.name)).appears();
    aim_at("other");
    shop.original("RoleBinding", "root").delete();
    let placement = shop.original("ResourcePlacement", &shop.name);
    placement.patch(json!({"metadata": {"annotations": {"leeway.dev/rollback-to": "2"}}}));
    placement.reports("grants more in revision 2 than on the hub");
    copy.stays("", Value::Null);
}
