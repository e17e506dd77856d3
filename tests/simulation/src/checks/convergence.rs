//! The state that a fleet must come to once its faults have stopped.

use std::collections::BTreeSet;
use std::fmt::Write;

use leeway_api::placement::Placement;
use leeway_engine::Object;
use serde_json::json;

use super::{Violation, expected, works_on};
use crate::catalog::{CLUSTERS, Intent, PLACEMENTS, Strategy};
use crate::hub::Hub;
use crate::world::World;

pub fn has_converged(world: &World) -> Result<(), Violation> {
    for (index, stored) in world.hub.placements.iter().enumerate() {
        let Some((intent, placement)) = stored else { continue };
        let holders: Vec<usize> =
            (0..CLUSTERS.len()).filter(|it| works_on(&world.hub, index, *it).next().is_some()).collect();
        let problem = match placement.metadata.deletion_timestamp {
            Some(_) => Some("it is deleted, and still there".to_owned()),
            None => wrong_picks(world, intent, &holders).or_else(|| {
                holders.iter().find_map(|cluster| wrong_objects(world, index, intent, placement, *cluster))
            }),
        };
        if let Some(problem) = problem {
            return Err(Violation::new(
                "the fleet converges",
                format!("{}: {problem}\n{}", PLACEMENTS[index], describe(world)),
            ));
        }
    }
    Ok(())
}

fn wrong_picks(world: &World, intent: &Intent, holders: &[usize]) -> Option<String> {
    let members = world.hub.members.values().map(|(member, _)| member);
    let free = members.filter(|it| !it.is_tainted && intent.picking.fits(it) && !holders.contains(&it.index)).count();
    let is_right = match intent.picking.number() {
        Some(number) => holders.len() == number || (holders.len() < number && free == 0),
        None => free == 0,
    };
    let has_qualified =
        |cluster: &usize| world.checks.has_ever_qualified(&world.hub.members[cluster].0, intent.picking);
    (!is_right || !holders.iter().all(has_qualified))
        .then(|| format!("{:?} has the clusters {holders:?}", intent.picking))
}

fn wrong_objects(
    world: &World,
    index: usize,
    intent: &Intent,
    placement: &Placement,
    cluster: usize,
) -> Option<String> {
    let (name, member) = (CLUSTERS[cluster].0, &world.members[cluster].cluster);
    let wanted = expected(&world.hub, placement, cluster).items;
    let wanted_texts: BTreeSet<&str> = wanted.iter().map(|item| item.object.text()).collect();
    let works: Vec<_> = works_on(&world.hub, index, cluster).map(|(_, work)| &work.view).collect();
    let texts: BTreeSet<&str> = works.iter().flat_map(|work| &work.objects).map(Object::text).collect();
    if texts != wanted_texts || works.iter().any(|work| work.strategy != placement.spec.apply_strategy()) {
        return Some(format!(
            "the Works of {name} differ in {:?}",
            texts.symmetric_difference(&wanted_texts).collect::<Vec<_>>()
        ));
    }
    if intent.strategy == Strategy::ReportDiff {
        return None;
    }
    for object in wanted.iter().map(|item| &item.object) {
        let live = member.objects.get(object.id()).map(|live| &live.tree["spec"]);
        let is_held_drift =
            intent.strategy == Strategy::IfNotDrifted && live.is_some_and(|spec| spec["version"] == "hotfix");
        if live != Some(&object.to_value().expect("it is JSON")["spec"]) && !is_held_drift {
            return Some(format!("{name} has {live:?} for {}", object.id()));
        }
    }
    let mut listed = works.iter().filter_map(|work| member.ledgers.get(work.name())).flat_map(|ledger| &ledger.entries);
    listed.find(|id| wanted.iter().all(|item| item.object.id() != *id)).map(|id| format!("{name} still lists {id}"))
}

pub fn describe(world: &World) -> String {
    let mut text = String::new();
    for (index, name) in PLACEMENTS.iter().enumerate() {
        let _ = writeln!(text, "{name} next writes {:?}", world.controller.next_write(index));
        text += &describe_schedule(&world.hub, index);
        let conditions = world.hub.placements[index].iter().flat_map(|(_, placement)| &placement.status.conditions);
        for said in conditions.filter(|it| it.status != "True") {
            let _ = writeln!(text, "  {}: {}", said.reason, said.message);
        }
    }
    for ((cluster, name), work) in &world.hub.works {
        let said = work.view.status.conditions.iter().filter(|it| it.status != "True");
        let said: Vec<String> = said.map(|it| format!("{} {}", it.reason, it.message)).collect();
        let state = if work.view.is_deleted() { "deleted" } else { "live" };
        let _ = writeln!(text, "{name} on {} is {state}: {said:?}", CLUSTERS[*cluster].0);
    }
    text
}

pub fn describe_schedule(hub: &Hub, placement: usize) -> String {
    let Some((_, schedule)) = &hub.schedules[placement] else { return String::new() };
    let (latest, last_good) = (schedule.latest().map(|latest| latest.number), schedule.last_good);
    let mut text = format!("  {} is at {latest:?}, and was last good at {last_good:?}\n", PLACEMENTS[placement]);
    if let Some(rollback) = &schedule.rollback {
        let _ = writeln!(text, "    {rollback:?}");
    }
    for run in schedule.runs() {
        let _ = writeln!(text, "    {} of {} is {:?} {}", run.name, run.revision, run.state, run.problem);
        for stage in run.stages.iter().filter(|_| !run.has_ended()) {
            let mut record = json!(stage);
            record["spec"] = stage.spec.name.as_str().into();
            let _ = writeln!(text, "      {record}");
        }
    }
    for (cluster, entry) in &schedule.clusters {
        let _ = writeln!(text, "    {cluster}: {:?} for {:?} at {}", entry.state, entry.replaces, json!(entry.target));
    }
    text
}
