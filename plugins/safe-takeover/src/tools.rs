//! The signs that another delivery tool manages an object.

use leeway_sdk::{fields, pointer};
use serde::Deserialize;
use serde_json::Value;

/// The field managers of `fleet` and `ocm`.
const FLEET_MANAGERS: [&str; 2] = ["work-api-agent", "work-agent"];

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
pub enum Tool {
    ArgoCD,
    Flux,
    Helm,
}

enum Sign {
    Manager(&'static str),
    Annotation(&'static str),
    Label(&'static str),
    LabelWith(&'static str, &'static str),
}

impl Tool {
    /// Helm is last, since the other two also install charts.
    pub const ALL: [Self; 3] = [Self::ArgoCD, Self::Flux, Self::Helm];

    /// The first sign of this tool on the object, in words.
    pub fn sign_on(self, live: &Value) -> Option<String> {
        self.signs().iter().find(|sign| sign.is_on(live)).map(|sign| match sign {
            Sign::Manager(name) => format!("the field manager {name}"),
            Sign::Annotation(key) => format!("the annotation {key}"),
            Sign::Label(key) | Sign::LabelWith(key, _) => format!("the label {key}"),
        })
    }

    fn signs(self) -> &'static [Sign] {
        match self {
            Self::ArgoCD => &[
                Sign::Annotation("argocd.argoproj.io/tracking-id"),
                Sign::Label("argocd.argoproj.io/instance"),
                Sign::Manager("argocd-controller"),
                Sign::Manager("argocd-application-controller"),
            ],
            Self::Flux => &[
                Sign::Label("kustomize.toolkit.fluxcd.io/name"),
                Sign::Label("helm.toolkit.fluxcd.io/name"),
                Sign::Manager("kustomize-controller"),
                Sign::Manager("helm-controller"),
            ],
            Self::Helm => &[
                Sign::Annotation("meta.helm.sh/release-name"),
                Sign::LabelWith("app.kubernetes.io/managed-by", "Helm"),
                Sign::Manager("helm"),
            ],
        }
    }
}

impl Sign {
    fn is_on(&self, live: &Value) -> bool {
        match *self {
            Self::Manager(name) => {
                let mut entries = live["metadata"]["managedFields"].as_array().into_iter().flatten();
                entries.any(|entry| entry["manager"] == name && entry["subresource"] != "status")
            }
            Self::Annotation(key) => local_mark(live, "/metadata/annotations", key).is_some(),
            Self::Label(key) => local_mark(live, "/metadata/labels", key).is_some(),
            Self::LabelWith(key, value) => local_mark(live, "/metadata/labels", key).is_some_and(|mark| mark == value),
        }
    }
}

/// A mark that only a placement wrote tells how the object reached the hub, and nothing about the member.
fn local_mark<'a>(live: &'a Value, map: &str, key: &str) -> Option<&'a Value> {
    let path = pointer::child(map, key);
    let mark = live.pointer(&path)?;
    let managers = fields::managers_of(live, &path);
    (managers.is_empty() || managers.iter().any(|manager| !FLEET_MANAGERS.contains(manager))).then_some(mark)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_mark_that_came_from_the_hub_is_no_sign() {
        let written_by = |manager| {
            let fields = json!({"f:metadata": {"f:labels": {"f:app.kubernetes.io/managed-by": {}}}});
            json!({"metadata": {
                "labels": {"app.kubernetes.io/managed-by": "Helm"},
                "managedFields": [{"manager": manager, "fieldsV1": fields}],
            }})
        };
        assert_eq!(Tool::Helm.sign_on(&written_by("work-api-agent")), None);
        assert_eq!(Tool::Helm.sign_on(&written_by("terraform")).unwrap(), "the label app.kubernetes.io/managed-by");
    }
}
