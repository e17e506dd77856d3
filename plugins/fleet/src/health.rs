//! The `health` hook: a rule for each kind that KubeFleet tracks, and for Jobs and Pods. Other kinds follow kstatus.
//!
//! `failed` can start a rollback, so a rule says it only of a state that a controller has called final.

mod conditions;
mod status;
mod workloads;

use leeway_sdk::health::{Answer, Request, Verdict};
use leeway_sdk::object;
use leeway_sdk::prelude::*;

use crate::Fleet;
use status::{condition, is_true, quote, unobserved};

impl Health for Fleet {
    fn health(&self, Request { live, completed, now, .. }: &Request) -> Result<Answer> {
        Ok(match (object::group(live), live["kind"].as_str().unwrap_or_default()) {
            ("apps", "Deployment") => workloads::deployment(live, *now),
            ("apps", "StatefulSet") => workloads::stateful_set(live),
            ("apps", "DaemonSet") => workloads::daemon_set(live),
            ("batch", "Job") if *completed => job_ending(live).unwrap_or_else(|| {
                Verdict::Untrackable.because("it was cleaned up, and there is no record of how it ended")
            }),
            ("batch", "Job") => job_ending(live).unwrap_or_else(|| unfinished_job(live)),
            ("", "Pod") => pod(live),
            ("", "Service") => service(live),
            ("apiextensions.k8s.io", "CustomResourceDefinition") => definition(live),
            ("policy", "PodDisruptionBudget") => budget(live),
            ("", "Namespace" | "Secret" | "ConfigMap" | "ServiceAccount" | "LimitRange" | "ResourceQuota")
            | ("rbac.authorization.k8s.io", _)
            | ("networking.k8s.io", "NetworkPolicy" | "IngressClass")
            | ("storage.k8s.io", "CSIDriver" | "CSINode" | "CSIStorageCapacity" | "StorageClass")
            | ("apps", "ControllerRevision")
            | ("scheduling.k8s.io", "PriorityClass") => Verdict::Ready.into(),
            _ => conditions::assess(live),
        })
    }
}

/// A Job runs once, so how it ended holds for every later generation too.
fn job_ending(job: &Value) -> Option<Answer> {
    // `FailureTarget` is as final as `Failed`, which follows once the last pod has stopped.
    let failure = ["Failed", "FailureTarget"].into_iter().map(|name| condition(job, name)).find(|it| is_true(it));
    match failure {
        Some(failure) => Some(Verdict::Failed.because(quote(failure))),
        None => is_true(condition(job, "Complete")).then(|| Verdict::Ready.into()),
    }
}

/// A running Job may yet fail, so a rollout waits for it. A suspended one might keep a rollout waiting for ever.
fn unfinished_job(job: &Value) -> Answer {
    if job["spec"]["suspend"] == true {
        return Verdict::Untrackable.because("it is suspended");
    }
    if job["status"]["startTime"].is_null() {
        return Verdict::Progressing.because("it has not started");
    }
    let [active, succeeded, failed] = ["active", "succeeded", "failed"].map(|field| status::count(job, field));
    Verdict::Progressing
        .because(format!("it is running (pods: {active} active, {succeeded} succeeded, {failed} failed)"))
}

/// A Pod that has run to its end has `Ready=False`, whichever way it ended.
fn pod(pod: &Value) -> Answer {
    let status = &pod["status"];
    match status["phase"].as_str() {
        Some("Succeeded") => Verdict::Ready.into(),
        Some("Failed") => Verdict::Failed.because(status::words(status).unwrap_or("its phase is Failed".into())),
        _ if condition(pod, "Ready").is_null() => {
            let scheduling = status::words(condition(pod, "PodScheduled"));
            Verdict::Progressing.because(scheduling.unwrap_or("it has not started".into()))
        }
        _ => conditions::assess(pod),
    }
}

fn service(service: &Value) -> Answer {
    let is_set = |value: &Value| value.as_str().is_some_and(|text| !text.is_empty());
    let ingress = &service["status"]["loadBalancer"]["ingress"][0];
    match service["spec"]["type"].as_str() {
        Some("ExternalName") => Verdict::Untrackable.into(),
        Some("LoadBalancer") if is_set(&ingress["ip"]) || is_set(&ingress["hostname"]) => Verdict::Ready.into(),
        Some("LoadBalancer") => Verdict::Progressing.because("its load balancer has no address yet"),
        _ if is_set(&service["spec"]["clusterIPs"][0]) => Verdict::Ready.into(),
        _ => Verdict::Progressing.because("it has no cluster IP yet"),
    }
}

/// A conflict of names ends when the other CRD goes, so it is no failure.
fn definition(definition: &Value) -> Answer {
    let mut conditions = ["NamesAccepted", "Established"].into_iter().map(|name| condition(definition, name));
    match conditions.find(|it| !is_true(it)) {
        None => Verdict::Ready.into(),
        Some(Value::Null) => Verdict::Progressing.because("it is not established yet"),
        Some(unmet) => Verdict::Progressing.because(quote(unmet)),
    }
}

/// A budget that allows no disruption works. One whose controller cannot count its pods does not, but is tried again.
fn budget(budget: &Value) -> Answer {
    let allowed = condition(budget, "DisruptionAllowed");
    let expected = if status::count(budget, "disruptionsAllowed") > 0 { "True" } else { "False" };
    if allowed["reason"] == "SyncFailed" {
        Verdict::Progressing.because(quote(allowed))
    } else if allowed["observedGeneration"] != budget["metadata"]["generation"] || allowed["status"] != expected {
        unobserved(budget)
    } else {
        Verdict::Ready.into()
    }
}
