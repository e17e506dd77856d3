//! Compares what two forms of a Role or a RoleBinding grant.

use k8s_openapi::api::rbac::v1::{PolicyRule, RoleRef, Subject};
use leeway_api::RBAC_GROUP;
use serde::Deserialize;

use crate::Object;

/// The fields of both kinds.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Grants {
    rules: Option<Vec<PolicyRule>>,
    role_ref: Option<RoleRef>,
    subjects: Option<Vec<Subject>>,
}

pub fn is_rbac(object: &Object) -> bool {
    object.id().kind.group == RBAC_GROUP
}

/// Whether `wider` is the same object as `narrower`, and grants all that it does. When in doubt, it does not.
pub fn covers(wider: &Object, narrower: &Object) -> bool {
    if wider.id() != narrower.id() {
        return false;
    }
    let [Ok(wider), Ok(narrower)] = [wider, narrower].map(|object| serde_json::from_str::<Grants>(object.text()))
    else {
        return wider == narrower;
    };
    let has_rule = |rule| wider.rules.iter().flatten().any(|other| covers_rule(other, rule));
    let has_subject = |subject| wider.subjects.iter().flatten().any(|other| other == subject);
    wider.role_ref == narrower.role_ref
        && narrower.rules.iter().flatten().all(has_rule)
        && narrower.subjects.iter().flatten().all(has_subject)
}

fn covers_rule(wider: &PolicyRule, narrower: &PolicyRule) -> bool {
    let includes = |wider: &[String], narrower: &[String]| {
        wider.iter().any(|it| it == "*") || narrower.iter().all(|it| wider.contains(it))
    };
    // No names means every name, and `*` is a name like any other.
    let has_names = match (listed(&wider.resource_names), listed(&narrower.resource_names)) {
        ([], _) => true,
        (_, []) => false,
        (wider, narrower) => narrower.iter().all(|name| wider.contains(name)),
    };
    has_names
        && includes(&wider.verbs, &narrower.verbs)
        && includes(listed(&wider.api_groups), listed(&narrower.api_groups))
        && includes(listed(&wider.resources), listed(&narrower.resources))
}

fn listed(list: &Option<Vec<String>>) -> &[String] {
    list.as_deref().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn object(kind: &str, name: &str, mut fields: Value) -> Object {
        fields["apiVersion"] = "rbac.authorization.k8s.io/v1".into();
        fields["kind"] = kind.into();
        fields["metadata"] = json!({"name": name, "namespace": "shop"});
        Object::from_value(&fields)
    }

    fn role(resource: &str, verbs: &[&str], names: &[&str]) -> Object {
        let rule = json!({"apiGroups": [""], "resources": [resource], "verbs": verbs, "resourceNames": names});
        object("Role", "web", json!({"rules": [rule]}))
    }

    fn binding(name: &str, role: &str, users: &[&str]) -> Object {
        let subjects: Vec<Value> = users.iter().map(|name| json!({"kind": "User", "name": name})).collect();
        let role = json!({"apiGroup": RBAC_GROUP, "kind": "ClusterRole", "name": role});
        object("RoleBinding", name, json!({"roleRef": role, "subjects": subjects}))
    }

    #[test]
    fn more_verbs_resources_names_or_subjects_cover_fewer_and_never_the_reverse() {
        for (wider, narrower) in [
            (role("pods", &["get", "list"], &[]), role("pods", &["get"], &[])),
            (role("*", &["get"], &[]), role("pods", &["get"], &[])),
            (role("pods", &["get"], &[]), role("pods", &["get"], &["*"])),
            (role("pods", &["get"], &["a", "b"]), role("pods", &["get"], &["a"])),
            (binding("web", "view", &["kim", "lee"]), binding("web", "view", &["kim"])),
        ] {
            assert!(covers(&wider, &narrower) && !covers(&narrower, &wider), "{}", wider.text());
        }
    }

    #[test]
    fn another_role_another_object_or_an_unreadable_one_is_not_covered() {
        let viewers = binding("web", "view", &["kim"]);
        let unreadable = object("RoleBinding", "web", json!({"subjects": "kim"}));
        for other in [binding("web", "admin", &["kim"]), binding("api", "view", &["kim"]), unreadable] {
            assert!(!covers(&viewers, &other), "{}", other.text());
        }
    }
}
