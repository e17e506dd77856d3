//! What a placement's status says of removals that are held or under way.

use std::collections::BTreeSet;

use leeway_api::condition::{self, Condition, Truth};
use leeway_api::drain::{DRAINING, Report};
use leeway_api::work::conditions;

use crate::plan::assess::{Blocked, ClusterPlan, Next, Rollout};
use crate::plan::context::{ClusterView, Context};
use crate::plan::output::Kept;
use crate::removal::guard::{Held, first_few};

const STOCK_AGENT: &str = "it should be released, and the member's stock agent would delete it";
/// More would not fit in a message.
const MOST_TOKENS: usize = 40;
/// The API's bound on a message.
const LONGEST_LIST: usize = 32 << 10;

/// One approval for every cluster on which the hub holds a mass removal, or else the first other hold.
pub fn held(rollout: &Rollout, plans: &[ClusterPlan]) -> Option<Condition> {
    let context = rollout.context;
    let mass_removals = plans.iter().filter_map(|plan| match &plan.next {
        Next::Blocked(Blocked::MassRemoval(held)) => Some((plan.view.name(), held)),
        _ => None,
    });
    let mass_removals: Vec<(&str, &Held)> = mass_removals.collect();
    if let Some((_, first)) = mass_removals.first() {
        let tokens: BTreeSet<&str> = mass_removals.iter().map(|(_, held)| held.token.as_str()).collect();
        let all =
            Held { token: tokens.into_iter().take(MOST_TOKENS).collect::<Vec<_>>().join(","), ..(*first).clone() };
        let clusters = first_few(mass_removals.iter().map(|(cluster, _)| cluster));
        // Set afterwards, since the command at its end must not be cut short.
        let message = format!("on {clusters}, {}", all.message(&context.id.kubectl_name()));
        return Some(Condition { message, ..context.condition(conditions::REMOVAL_HELD, true, "RemovalHeld", "") });
    }
    let message = plans.iter().find_map(|plan| held_by_applier(plan.view).or_else(|| held_by_hub(rollout, plan)))?;
    Some(context.condition(conditions::REMOVAL_HELD, true, "RemovalHeld", &message))
}

fn held_by_hub(rollout: &Rollout, plan: &ClusterPlan) -> Option<String> {
    let why = match &plan.next {
        Next::Blocked(Blocked::Failed(hold)) if !plan.entry.state.is_picked() => hold.message.clone(),
        Next::Blocked(Blocked::StockAgent(id)) => format!("{id} stays, since {STOCK_AGENT}"),
        _ => plan.wanted.as_ref()?.kept.iter().find_map(|(id, why)| match why {
            Kept::FromStockAgent => Some(format!("{id} stays, since {STOCK_AGENT}")),
            Kept::Unconfirmed if !rollout.departures.were_asked_about => None,
            Kept::Unconfirmed | Kept::Unlisted => {
                Some(format!("{id} stays, since its absence from the hub is not confirmed"))
            }
            Kept::Held | Kept::Unapproved | Kept::Returning => None,
        })?,
    };
    Some(format!("{}: {why}", plan.view.name()))
}

/// `drains` has a report for each drained member that still has the placement.
pub fn draining(context: &Context, drains: &[(String, Report)]) -> Option<Condition> {
    if drains.is_empty() {
        return None;
    }
    let mut message = String::new();
    for line in drains.iter().map(|(member, report)| report.to_line(member)) {
        if message.len() + line.len() < LONGEST_LIST {
            message += &(line + "\n");
        }
    }
    let message = message.trim_end().to_owned();
    Some(Condition { message, ..context.condition(DRAINING, true, DRAINING, "") })
}

pub fn under_way(context: &Context, plans: &[ClusterPlan]) -> Option<Condition> {
    let awaited = plans.iter().find_map(|plan| awaited_by_applier(plan.view))?;
    Some(context.condition("Removing", true, "WaitingForObjects", &format!("on {awaited}")))
}

pub fn held_by_applier(cluster: ClusterView) -> Option<String> {
    reported(cluster, Truth::True)
}

/// The objects that are terminating on the cluster.
pub fn awaited_by_applier(cluster: ClusterView) -> Option<String> {
    reported(cluster, Truth::False)
}

fn reported(cluster: ClusterView, is_held: Truth) -> Option<String> {
    let mut reports = cluster.works.iter().filter_map(|work| work.current(conditions::REMOVAL_HELD));
    let report = reports.find(|it| condition::truth(it) == is_held && !it.message.is_empty())?;
    Some(format!("{}: {}", cluster.name(), report.message))
}
