//! What a hub asks and spends in a minute in which nothing changes.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::Result;
use leeway_tests::Fleet;
use serde_json::Value;

use crate::measure::{self, millis};

const MINUTE: Duration = Duration::from_secs(60);

pub fn run(fleet: &Fleet) -> Result<()> {
    let clusters = std::iter::once(&fleet.hub).chain(fleet.members());
    let logs: Vec<_> = clusters.map(|cluster| (cluster, cluster.requests().len())).collect();
    let hub = fleet.hub_process();
    let (start, before) = (Instant::now(), measure::cpu_so_far(hub)?);
    std::thread::sleep(MINUTE);
    let cpu = measure::cpu_so_far(hub)? - before;
    let share = cpu.div_duration_f64(start.elapsed());

    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for (cluster, earlier) in logs {
        for request in &cluster.requests()[earlier..] {
            *counts.entry(format!("`{}` on {}", describe(request), cluster.name)).or_default() += 1;
        }
    }
    measure::table(&["In a settled minute", "Leeway"]);
    measure::row(&["CPU", &format!("{}, or {:.2}% of a core", millis(cpu), share * 100.0)]);
    for (request, count) in counts {
        measure::row(&[&request, &count.to_string()]);
    }
    Ok(())
}

/// Such as `patch memberclusters/status`.
fn describe(event: &Value) -> String {
    let resource: Vec<&str> =
        ["resource", "subresource"].iter().filter_map(|key| event["objectRef"][key].as_str()).collect();
    let path = event["requestURI"].as_str().and_then(|uri| uri.split('?').next()).unwrap_or_default();
    let target = if resource.is_empty() { path.to_owned() } else { resource.join("/") };
    format!("{} {target}", event["verb"].as_str().unwrap_or_default())
}
