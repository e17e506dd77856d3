//! Leaves a workload's `replicas` to the member while it is within the range of its HorizontalPodAutoscaler.

use leeway_sdk::prelude::*;
use leeway_sdk::tolerate::{Request, Verdict};
use leeway_sdk::{RelatedKind, object, pointer};

const REPLICAS: &str = "/spec/replicas";

/// It has no settings: the autoscalers say everything.
#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Autoscaler {}

impl Policy for Autoscaler {
    const NAME: &str = "autoscaler";

    fn related(&self) -> Vec<RelatedKind> {
        vec![RelatedKind { api_version: "autoscaling/v2".into(), kind: "HorizontalPodAutoscaler".into() }]
    }
}

impl Tolerate for Autoscaler {
    fn tolerate(&self, Request { desired, live, related, paths, .. }: &Request) -> Result<tolerate::Answer> {
        let Some(current) = live["spec"]["replicas"].as_i64() else { return Ok(Verdict::default().into()) };
        // Kubernetes scales nothing while several autoscalers compete, so any that allows the count will do.
        let ranges = related.iter().filter(|hpa| targets(hpa, live)).filter_map(Range::of);
        let Some(range) = ranges.min_by_key(|range| range.nearest(current).abs_diff(current)) else {
            return Ok(Verdict::default().into());
        };

        let wanted = desired["spec"]["replicas"].as_i64();
        Ok(if range.holds(current) {
            Verdict::leave([REPLICAS]).because(format!("{current} replicas are within {range}"))
        } else if wanted.is_none() {
            // There is no count to restore, and an apply without one could reset it to 1.
            Verdict::leave([REPLICAS]).because("the manifest sets no replicas")
        } else if wanted == Some(current) || paths.iter().any(|path| pointer::is_within(REPLICAS, path)) {
            Verdict::default().into()
        } else if wanted.is_some_and(|wanted| range.holds(wanted)) {
            Verdict::default().because(format!("{current} replicas are outside {range}"))
        } else {
            // The autoscaler would undo the manifest's count at once, so go straight to a count that it accepts.
            let mut desired = desired.clone();
            desired["spec"]["replicas"] = range.nearest(current).into();
            Verdict { desired: Some(desired), ..Verdict::default() }
                .because(format!("{current} replicas are outside {range}, and so is the manifest's count"))
        })
    }
}

fn targets(hpa: &Value, workload: &Value) -> bool {
    let target = &hpa["spec"]["scaleTargetRef"];
    target["name"] == workload["metadata"]["name"]
        && target["kind"] == workload["kind"]
        && object::group(target) == object::group(workload)
        && hpa["metadata"]["namespace"] == workload["metadata"]["namespace"]
}

struct Range<'a> {
    autoscaler: &'a str,
    min: i64,
    max: i64,
    /// KEDA scales to zero by itself, beneath the autoscaler that it creates.
    idles: bool,
}

impl<'a> Range<'a> {
    fn of(hpa: &'a Value) -> Option<Self> {
        let mut owners = hpa["metadata"]["ownerReferences"].as_array().into_iter().flatten();
        Some(Self {
            autoscaler: hpa["metadata"]["name"].as_str()?,
            min: hpa["spec"]["minReplicas"].as_i64().unwrap_or(1),
            max: hpa["spec"]["maxReplicas"].as_i64()?,
            idles: owners.any(|owner| object::is(owner, "keda.sh", "ScaledObject")),
        })
    }

    fn holds(&self, replicas: i64) -> bool {
        self.nearest(replicas) == replicas
    }

    fn nearest(&self, replicas: i64) -> i64 {
        if replicas == 0 && self.idles { 0 } else { replicas.min(self.max).max(self.min) }
    }
}

impl std::fmt::Display for Range<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { autoscaler, min, max, idles } = self;
        let zero = if *idles { "0 or " } else { "" };
        write!(formatter, "the range of HorizontalPodAutoscaler {autoscaler} ({zero}{min} to {max})")
    }
}

leeway_sdk::export!(Autoscaler: tolerate);

#[cfg(test)]
mod tests;
