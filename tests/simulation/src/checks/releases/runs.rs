//! Which run may move clusters.

use std::collections::HashSet;

use leeway_api::schedule::{RecordState, RunRecord};
use leeway_api::staged::{Approval, Run as RunObject, RunState};

use super::run::Run;
use crate::checks::Violation;
use crate::checks::evidence::Evidence;
use crate::checks::requests::Requests;
use crate::coverage::Reached;

const RULE: &str = "a run starts once, when it is asked to";

#[derive(Clone, Default)]
pub struct Runs {
    /// Oldest first.
    planned: Vec<Run>,
    active: Option<Run>,
    /// The [`identity`] of each that has been planned.
    known: HashSet<String>,
    /// The requests that the hub has made, by their run's UID and their name.
    asked: HashSet<(String, String)>,
}

/// The hub's own run has no UID at first, and a user may give a run the name of an earlier one.
fn identity(record: &RunRecord) -> &String {
    if record.is_automatic { &record.name } else { &record.uid }
}

fn owner_of(request: &Approval) -> Option<&String> {
    request.metadata.owner_references.iter().flatten().next().map(|owner| &owner.uid)
}

impl Runs {
    pub fn active(&mut self) -> Option<&mut Run> {
        self.active.as_mut()
    }

    pub fn forget_plans(&mut self) {
        *self = Self { asked: std::mem::take(&mut self.asked), ..Self::default() };
    }

    pub fn was_asked(&self, run: &RunObject, request: &str) -> bool {
        self.asked.contains(&(run.uid().to_owned(), request.to_owned()))
    }

    /// In the model, only the hub's requests have an owner.
    pub fn note_approval(&mut self, request: &Approval) {
        if let Some(run) = self.active.as_mut().filter(|run| owner_of(request) == Some(&run.uid)) {
            run.approvals.insert(request.name().to_owned());
        }
    }

    pub fn request_is_due(&mut self, request: &Approval) -> Result<(), Violation> {
        let owner = owner_of(request).cloned().unwrap_or_default();
        let is_due = self.active.as_ref().is_some_and(|run| run.uid == owner && run.may_ask(request.name()));
        self.asked.insert((owner, request.name().to_owned()));
        Violation::unless(is_due, "an approval is asked for when its turn has come", || request.name().to_owned())
    }

    pub fn follow(&mut self, seen: Evidence, requests: &Requests, reached: &mut Reached) -> Result<(), Violation> {
        let controls = seen.controls();
        // A run that has succeeded in an earlier plan moves nothing more.
        let was_over = |run: &mut Run| {
            let record = seen.caches.shop_schedule().and_then(|schedule| schedule.run.as_ref());
            record.is_some_and(|record| *identity(record) == run.identity && record.has_ended())
        };
        self.active.take_if(was_over);

        let earlier = self.planned.len();
        for record in seen.schedule.runs().filter(|record| self.known.insert(identity(record).clone())) {
            if !record.is_automatic {
                let object = &seen.caches.runs[&record.name];
                let is_new = object.metadata.annotations.is_none() && object.status.stages_status.is_empty();
                Violation::unless(is_new, RULE, || format!("{} is planned for a second time", record.name))?;
                requests.run_is_as_asked(seen, object, record.revision)?;
            }
            self.planned.push(Run::new(seen, identity(record), record));
        }
        self.planned.iter_mut().for_each(|run| run.follow_fleet(seen));

        let current = seen.schedule.run.as_ref();
        let was_started = |record: &RunRecord| {
            let before = seen.caches.shop_schedule().and_then(|schedule| schedule.run.as_ref());
            before.is_some_and(|before| identity(before) == identity(record))
        };
        if let Some(record) = current.filter(|record| !was_started(record)) {
            let place = self.planned.iter().position(|run| run.identity == *identity(record));
            let is_asked_for = record.is_automatic || seen.caches.runs[&record.name].spec.state == RunState::Run;
            let may_start = is_asked_for && !controls.is_paused && controls.rollback_to.is_none();
            let Some(place) = place.filter(|_| may_start) else {
                return Err(Violation::new(RULE, format!("{} starts", record.name)));
            };
            let run = self.planned.remove(place);
            let last = seen.caches.shop_schedule().and_then(|schedule| schedule.run.as_ref());
            let follows_up = last.is_some_and(|it| it.state == RecordState::Succeeded && it.revision == run.revision);
            if record.is_automatic && follows_up {
                // A follow-up run releases nothing of its own, and so ends no run that a user has planned.
                reached.insert("run: follows up on another");
            } else {
                self.planned.drain(..place.min(earlier));
            }
            if self.active.replace(run).is_some() && !follows_up {
                reached.insert("run: ends an earlier one");
            }
        }

        if let Some((run, record)) = self.active.as_mut().zip(current) {
            run.uid.clone_from(&record.uid);
            if record.state == RecordState::Succeeded {
                reached.insert(if run.is_automatic { "run: the hub's succeeds" } else { "run: a user's succeeds" });
            }
        }
        let is_deleted =
            |run: &Run| !run.uid.is_empty() && seen.caches.runs.get(&run.name).is_none_or(|it| it.uid() != run.uid);
        self.active.take_if(|run| is_deleted(run) || !controls.is_staged() || seen.schedule.rollback.is_some());
        Ok(())
    }
}
