//! What a Pod takes of its Node, by the rules of `PodRequests` in k8s.io/component-helpers.
//!
//! The types name only the fields that count, so the rest of a Pod is skipped as it is parsed.

use serde::Deserialize;

use super::amounts::{Amounts, ResourceList};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PodObject {
    spec: Spec,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    node_name: String,
    containers: Vec<Container>,
    init_containers: Vec<Container>,
    overhead: ResourceList,
    resources: Resources,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Container {
    name: String,
    resources: Resources,
    restart_policy: String,
}

#[derive(Default, Deserialize)]
struct Resources {
    requests: Option<ResourceList>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    phase: String,
    conditions: Vec<Condition>,
    container_statuses: Vec<ContainerStatus>,
    init_container_statuses: Vec<ContainerStatus>,
    allocated_resources: Option<ResourceList>,
    resources: Resources,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ContainerStatus {
    name: String,
    allocated_resources: Option<ResourceList>,
    resources: Resources,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Condition {
    #[serde(rename = "type")]
    pub kind: String,
    pub status: String,
    reason: String,
}

/// While a Pod is resized in place, its requests differ from one stage to the next, and the largest counts.
#[derive(Clone, Copy)]
enum Stage {
    /// In the spec.
    Desired,
    /// Set aside by the kubelet.
    Allocated,
    /// In force in the container runtime.
    Actuated,
}

impl PodObject {
    /// None for a Pod that waits for a Node, or has finished. One that is terminating still has its Node.
    pub fn node_name(&self) -> Option<&str> {
        let has_finished = matches!(self.status.phase.as_str(), "Succeeded" | "Failed");
        (!self.spec.node_name.is_empty() && !has_finished).then_some(&self.spec.node_name)
    }

    pub fn requests(&self) -> Amounts {
        let resize = self.status.conditions.iter().find(|condition| condition.kind == "PodResizePending");
        // The kubelet will never grant such a resize, so the spec does not count.
        let is_infeasible = resize.is_some_and(|condition| condition.reason == "Infeasible");
        let amounts = |list: Option<&ResourceList>| list.map(ResourceList::amounts).unwrap_or_default();

        let at = |stage: Stage| {
            self.of_containers(|container| {
                let desired = container.resources.requests.as_ref().filter(|_| !is_infeasible);
                let status = self.status_of(container);
                let allocated = status.and_then(|status| status.allocated_resources.as_ref());
                let actuated = status.and_then(|status| status.resources.requests.as_ref());
                amounts(match stage {
                    Stage::Desired => desired,
                    Stage::Allocated => allocated.or(desired),
                    Stage::Actuated => actuated.or(allocated).or(desired),
                })
            })
        };
        // Newer kubelets also report the last two stages for the whole Pod.
        let of_whole_pod = self.status.allocated_resources.as_ref().zip(self.status.resources.requests.as_ref());
        let granted = of_whole_pod.map(|(allocated, actuated)| allocated.amounts().max(actuated.amounts()));
        let of_containers =
            at(Stage::Desired).max(granted.unwrap_or_else(|| at(Stage::Allocated).max(at(Stage::Actuated))));

        // A request of the Pod's own stands for all of its containers, one resource at a time.
        let requests = match (&self.spec.resources.requests, granted) {
            (None, _) => of_containers,
            (Some(own), None) => own.or(of_containers),
            (Some(_), Some(granted)) if is_infeasible => granted,
            (Some(own), Some(granted)) => own.or(of_containers).max(granted),
        };
        requests + self.spec.overhead.amounts()
    }

    /// The most that the containers need at one time. Init containers run in turn, and a sidecar among them stays.
    fn of_containers(&self, requests_of: impl Fn(&Container) -> Amounts) -> Amounts {
        let mut sidecars = Amounts::default();
        let mut while_starting = Amounts::default();
        for container in &self.spec.init_containers {
            let with_sidecars = sidecars + requests_of(container);
            while_starting = while_starting.max(with_sidecars);
            if container.restart_policy == "Always" {
                sidecars = with_sidecars;
            }
        }
        while_starting.max(sidecars + self.spec.containers.iter().map(requests_of).sum())
    }

    fn status_of(&self, container: &Container) -> Option<&ContainerStatus> {
        let mut statuses = self.status.container_statuses.iter().chain(&self.status.init_container_statuses);
        statuses.find(|status| status.name == container.name)
    }
}
