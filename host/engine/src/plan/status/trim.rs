//! Keeps a placement's status within etcd's limit on an object, however many clusters it has.

use leeway_api::placement::{ClusterStatus, PlacementStatus};
use serde::Serialize;

/// Together these leave a third of the 1.5 MiB for the spec and the metadata.
const FOR_RESOURCES: usize = 200 << 10;
const FOR_CLUSTERS: usize = 800 << 10;

/// Says what it left out. Clusters in trouble are the last to go.
pub fn fit(status: &mut PlacementStatus) -> Option<String> {
    let mut left_out = Vec::new();
    let resources = cut(&mut status.selected_resources, FOR_RESOURCES);
    left_out.extend((resources > 0).then(|| format!("{resources} selected resources")));

    let clusters = &mut status.placement_statuses;
    if size(clusters) > FOR_CLUSTERS {
        clusters.sort_by_key(is_in_order);
        // The first few keep their details, as examples.
        let mut room = FOR_CLUSTERS / 4;
        let mut bared = 0;
        for cluster in clusters.iter_mut().filter(|cluster| has_details(cluster)) {
            room = room.checked_sub(size(cluster)).unwrap_or_else(|| {
                (cluster.failed_placements, cluster.drifted_placements, cluster.diffed_placements) = Default::default();
                bared += 1;
                0
            });
        }
        left_out.extend((bared > 0).then(|| format!("the lists of objects of {bared} clusters")));
        let dropped = cut(clusters, FOR_CLUSTERS);
        left_out.extend((dropped > 0).then(|| format!("{dropped} clusters, those in order first")));
        clusters.sort_by(|left, right| left.cluster_name.cmp(&right.cluster_name));
    }
    (!left_out.is_empty()).then(|| {
        format!(
            "left out: {}; the conditions still count every cluster, and the Works have the rest",
            left_out.join("; ")
        )
    })
}

fn has_details(cluster: &ClusterStatus) -> bool {
    !(cluster.failed_placements.is_empty()
        && cluster.drifted_placements.is_empty()
        && cluster.diffed_placements.is_empty())
}

fn is_in_order(cluster: &ClusterStatus) -> bool {
    !has_details(cluster) && cluster.conditions.iter().all(|it| it.status == "True" || it.reason == "StockAgent")
}

/// Keeps as many of the first items as fit, and says how many did not.
fn cut<T: Serialize>(items: &mut Vec<T>, mut room: usize) -> usize {
    let kept =
        items.iter().take_while(|item| room.checked_sub(size(item) + 1).map(|left| room = left).is_some()).count();
    items.drain(kept..).count()
}

fn size(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}

#[cfg(test)]
mod tests {
    use leeway_api::condition;

    use super::*;

    #[test]
    fn a_thousand_clusters_fit_and_the_one_in_trouble_stays() {
        let cluster = |number: usize| ClusterStatus {
            cluster_name: format!("cluster-{number:04}"),
            conditions: vec![
                condition::Observation { generation: Some(1), time: jiff::Timestamp::UNIX_EPOCH }
                    .condition("WorkSynchronized", number != 999, "NotAllWorkAreAvailable", "");
                6
            ]
            .into(),
            ..ClusterStatus::default()
        };
        let mut status = PlacementStatus { placement_statuses: (0..1000).map(cluster).collect(), ..Default::default() };
        let said = fit(&mut status).unwrap();
        assert!(size(&status) < 1 << 20);
        assert_eq!(status.placement_statuses.last().unwrap().cluster_name, "cluster-0999");
        assert!(said.contains(&format!("{} clusters", 1000 - status.placement_statuses.len())), "{said}");
    }
}
