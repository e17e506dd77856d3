//! What a hub asks in a minute in which nothing changes.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Result, ensure};
use leeway_tests::Fleet;
use serde_json::Value;

const MINUTE: Duration = Duration::from_secs(60);
/// All that a settled fleet may ask: watches, the Lease, and heartbeats from the agents and their copies by the hub.
const ALLOWED: [&str; 3] = ["watch", " leases", "memberclusters/status"];

/// How many of each sort.
pub type Requests = BTreeMap<String, usize>;

/// Waits a minute, and counts its requests.
pub fn requests(fleet: &Fleet) -> Result<Requests> {
    requests_during(fleet, || {
        std::thread::sleep(MINUTE);
        Ok(())
    })
}

/// Counts the requests that the fleet's audit logs gain meanwhile.
pub fn requests_during(fleet: &Fleet, step: impl FnOnce() -> Result<()>) -> Result<Requests> {
    let clusters = std::iter::once(&fleet.hub).chain(fleet.members());
    let logs: Vec<_> = clusters.map(|cluster| (cluster, cluster.requests().len())).collect();
    step()?;
    let mut counts = Requests::new();
    for (cluster, earlier) in logs {
        for request in &cluster.requests()[earlier..] {
            *counts.entry(format!("`{}` on {}", describe(request), cluster.name)).or_default() += 1;
        }
    }
    Ok(counts)
}

pub fn check(requests: &Requests) -> Result<()> {
    let is_allowed = |request: &String| ALLOWED.iter().any(|sort| request.contains(sort));
    ensure!(requests.keys().all(is_allowed), "a settled hub made these requests: {requests:?}");
    Ok(())
}

pub fn list(requests: &Requests) -> String {
    requests.iter().map(|(request, count)| format!("{count} {request}")).collect::<Vec<_>>().join(", ")
}

/// Such as `patch memberclusters/status`. All watches are one sort.
fn describe(event: &Value) -> String {
    if event["verb"] == "watch" {
        return "watch".into();
    }
    let resource: Vec<&str> =
        ["resource", "subresource"].iter().filter_map(|key| event["objectRef"][key].as_str()).collect();
    let path = event["requestURI"].as_str().and_then(|uri| uri.split('?').next()).unwrap_or_default();
    let target = if resource.is_empty() { path.to_owned() } else { resource.join("/") };
    format!("{} {target}", event["verb"].as_str().unwrap_or_default())
}
