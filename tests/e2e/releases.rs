//! What the tests of staged runs and rollbacks share.

use std::process::Command;

use leeway_tests::{Object, Process, Ran, User, eventually, leeway};
use serde_json::{Value, json};

use crate::samples::*;

pub const COLOUR: &str = "/data/colour";

/// A stage of the clusters in one region, with these tasks after it.
pub fn stage(name: &str, region: &str, after: &[Value]) -> Value {
    json!({"name": name, "labelSelector": {"matchLabels": {"region": region}}, "afterStageTasks": after})
}

pub fn approval() -> Value {
    json!({"type": "Approval"})
}

pub fn timed_wait(time: &str) -> Value {
    json!({"type": "TimedWait", "waitTime": time})
}

/// On the shared fleet: `east`, these tasks, and then `west`.
pub fn east_then_west(between: &[Value]) -> Value {
    json!([stage("canary", "eu", between), stage("prod", "us", &[])])
}

/// The part of a placement's spec that picks these members.
pub fn picking(names: &[&str]) -> Value {
    let member = json!({"key": "kubernetes-fleet.io/member-name", "operator": "In", "values": names});
    let terms = json!({"clusterSelectorTerms": [{"labelSelector": {"matchExpressions": [member]}}]});
    let affinity = json!({"clusterAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": terms}});
    json!({"policy": {"placementType": "PickAll", "affinity": affinity}})
}

pub fn fleet_object(kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": PLACEMENT_API, "kind": kind, "metadata": {"name": name}, "spec": spec})
}

/// Gives a Deployment the status of one that has passed its deadline.
pub fn time_out(deployment: &Object) {
    let stalled =
        json!({"type": "Progressing", "status": "False", "reason": "ProgressDeadlineExceeded", "message": "timed out"});
    let generation = deployment.at("/metadata/generation");
    deployment.patch_status(
        json!({"observedGeneration": generation, "replicas": 2, "updatedReplicas": 1, "conditions": [stalled]}),
    );
}

/// One that passes its deadline a second after a change.
pub fn impatient(image: &str) -> Value {
    let mut app = with_image(deployment("app", 2), image);
    app["spec"]["progressDeadlineSeconds"] = 1.into();
    app
}

impl<'a> Shop<'a> {
    /// Writes a strategy of the placement's name.
    pub fn stages(&self, stages: Value) {
        self.fleet.hub.apply(fleet_object("ClusterStagedUpdateStrategy", &self.name, json!({"stages": stages})));
    }

    /// Places the namespace everywhere, with a run for each revision.
    pub fn place_in(&self, stages: Value) -> Object<'a> {
        self.stages(stages);
        let spec = json!({"resourceSelectors": [naming(&namespace(&self.name))], "strategy": {"type": "External"}});
        let placement = fleet_object("ClusterResourcePlacement", &self.name, spec);
        self.fleet.hub.apply(annotated(placement, "leeway.dev/staged-strategy", &self.name));
        self.placement()
    }

    pub fn placement(&self) -> Object<'a> {
        self.fleet.placement(&self.name)
    }

    pub fn annotate(&self, key: &str, value: &str) {
        self.placement().patch(json!({"metadata": {"annotations": {key: value}}}));
    }

    /// `leeway rollout`, with the placement's name after the first word.
    pub fn rollout_command(&self, arguments: &str) -> Command {
        let mut words = arguments.split(' ');
        let mut command = leeway();
        command.arg("rollout").args(words.next()).arg(&self.name).args(words);
        command.env("KUBECONFIG", self.fleet.hub.kubeconfig(User::Admin));
        command
    }

    pub fn rollout(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.rollout_command(arguments))
    }

    /// `leeway rollout status`, in the background.
    pub fn follow(&self) -> Process {
        Process::spawn("rollout-status", self.rollout_command("status"))
    }

    #[track_caller]
    pub fn completes(&self) -> Ran {
        self.rollout("status --timeout 90s").exits(0)
    }

    /// Waits for this phase of this revision, and returns the message.
    #[track_caller]
    pub fn phase(&self, phase: &str, revision: i64) -> String {
        let is_it = |it: &Value| {
            it["reason"] == phase && it["message"].as_str().unwrap().starts_with(&format!("revision {revision} "))
        };
        let what = format!("revision {revision} is {phase}");
        eventually(&what, || self.placement().condition("Progressing"), is_it)["message"].as_str().unwrap().to_owned()
    }

    /// Waits until a revision needs its approval, and gives that.
    #[track_caller]
    pub fn approve(&self, revision: i64) {
        self.phase("WaitingForApproval", revision);
        self.rollout("approve").exits(0).prints(&format!("revision {revision} approved"));
    }

    /// The placement's run that started last.
    pub fn current_run(&self) -> Object<'a> {
        let name = self.schedule().at("/spec/run/name");
        self.fleet.hub.object("ClusterStagedUpdateRun", name.as_str().unwrap())
    }

    pub fn web(&self, member: &str) -> Object<'a> {
        self.copy_on(member, "ConfigMap", "web")
    }

    /// The messages of the placement's events with this reason.
    pub fn placement_events(&self, reason: &str) -> Vec<String> {
        let is_its = |event: &&Value| event["reason"] == reason && event["involvedObject"]["name"] == self.name;
        let events = self.fleet.hub.list("Event", "default");
        events.iter().filter(is_its).map(|event| event["message"].as_str().unwrap().to_owned()).collect()
    }
}

/// As KubeFleet's guide does it.
pub fn approve(request: &Object) {
    let generation = request.appears()["metadata"]["generation"].take();
    request.patch_status(json!({"conditions": [{
        "type": "Approved", "status": "True", "reason": "lgtm", "message": "lgtm", "observedGeneration": generation,
        "lastTransitionTime": "2030-01-01T00:00:00Z",
    }]}));
}
