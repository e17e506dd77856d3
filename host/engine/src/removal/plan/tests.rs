//! Runs plans against a model of a member, whose deletes cascade as the garbage collector's and a Namespace's do.

use std::collections::HashMap;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;
use crate::removal::{Found, Graph, Reason};

const NAMESPACE: usize = 0;
const CRD: usize = 1;
const KINDS: [(&str, &str); 6] = [
    ("", "ConfigMap"),
    ("", "PersistentVolumeClaim"),
    ("apps", "Deployment"),
    ("apps", "StatefulSet"),
    ("example.com", "Widget"),
    ("rbac.authorization.k8s.io", "Role"),
];

#[derive(Clone, Debug)]
struct Thing {
    kind: Kind,
    /// The position of an earlier thing.
    owner: Option<usize>,
    /// Set if it is ours and is leaving.
    request: Option<Request>,
    created: bool,
    policy: Removal,
}

/// The Namespace `shop`, the Widgets' CRD, and then what is in that namespace. A position serves as name and UID.
#[derive(Clone, Debug)]
struct Member {
    things: Vec<Thing>,
    gone: HashSet<usize>,
    released: HashSet<usize>,
}

fn any_member() -> impl Strategy<Value = Member> {
    use Reason::*;
    let users = select(vec![Deleted, PlacementEdited, PlacementDeleted]);
    let reason =
        prop_oneof![4 => users, 1 => select(vec![Abandoned, Dropped, Relabelled, Excluded, Unrequested, Unknown])];
    let request =
        (reason, any::<bool>()).prop_map(|(reason, deletes_volumes)| Request { deletes_volumes, ..reason.into() });
    let policy = prop_oneof![12 => Just(Removal::Delete), 1 => Just(Removal::Release), 1 => Just(Removal::Hold)];
    let owner = prop::option::of(any::<Index>());
    let thing = (select(&KINDS[..]), owner, prop::option::weighted(0.7, request), prop::bool::weighted(0.8), policy);
    prop::collection::vec(thing, 2..9).prop_map(|drawn| {
        let things = drawn.into_iter().enumerate().map(|(at, ((group, name), owner, request, created, policy))| {
            let kind = match at {
                NAMESPACE => Kind::new("", "Namespace"),
                CRD => Kind::new("apiextensions.k8s.io", "CustomResourceDefinition"),
                _ => Kind::new(group, name),
            };
            let owner = owner.filter(|_| at > 2 && request.is_none()).map(|index| 2 + index.index(at - 2));
            Thing { kind, owner, request, created, policy }
        });
        Member { things: things.collect(), gone: HashSet::new(), released: HashSet::new() }
    })
}

impl Member {
    fn present(&self) -> impl Iterator<Item = usize> {
        (0..self.things.len()).filter(|at| !self.gone.contains(at))
    }

    fn found(&self, at: usize) -> Found {
        let Thing { kind, owner, .. } = &self.things[at];
        let owners: Vec<Value> = owner.iter().map(|owner| json!({"uid": owner.to_string()})).collect();
        let (name, namespace) = if at == NAMESPACE { ("shop".into(), "") } else { (at.to_string(), "shop") };
        let namespace = if at == CRD { "" } else { namespace };
        Found::new(
            kind,
            &json!({"name": name, "namespace": namespace, "uid": at.to_string(), "ownerReferences": owners}),
        )
    }

    fn is_inside(&self, at: usize, container: usize) -> bool {
        at > CRD && (container == NAMESPACE || (container == CRD && self.things[at].kind.name == "Widget"))
    }

    fn graph(&self, wanted: impl Fn(usize) -> bool) -> Graph {
        let owners =
            (0..self.things.len()).map(|at| (at.to_string(), (!self.gone.contains(&at)).then(|| self.found(at))));
        let mut graph = Graph::of(self.present().filter(|at| wanted(*at)).map(|at| self.found(at)).collect());
        graph.owners.extend(owners);
        graph
    }

    fn plan(&self, can_list: bool) -> Vec<Step> {
        let spec = json!({"group": "example.com", "names": {"kind": "Widget"}});
        let leaving = self.present().filter(|at| !self.released.contains(at)).filter_map(|at| {
            let mut ownership = Ownership::default();
            (ownership.ours, ownership.created) = (true, self.things[at].created);
            let live = json!({"metadata": {"uid": at.to_string()}, "spec": spec});
            Some(Leaving { id: self.found(at).id, live, ownership, request: self.things[at].request.clone()? })
        });
        let contents = |container: usize| {
            let listed = if can_list { Ok(self.graph(|at| self.is_inside(at, container))) } else { Err("no".into()) };
            (self.found(container).id, listed)
        };
        let observed = Observed {
            volume_owners: Ok(self.graph(|at| self.things[at].kind.is_claim()).ancestors()),
            contents: HashMap::from([NAMESPACE, CRD].map(contents)),
        };
        let policies =
            |object: &Leaving, _| Ok((self.things[object.uid().parse::<usize>().unwrap()].policy, String::new()));
        let leaving: Vec<Leaving> = leaving.collect();
        plan(&Situation {
            leaving: &leaving,
            leaving_elsewhere: &[],
            wanted: &[],
            observed: &observed,
            policies: &policies,
        })
    }

    fn delete(&mut self, at: usize) {
        self.gone.insert(at);
        let goes_too = |other: &usize| self.things[*other].owner == Some(at) || self.is_inside(*other, at);
        for other in self.present().filter(goes_too).collect::<Vec<_>>() {
            self.delete(other);
        }
    }

    /// Takes the due steps until none is left that does anything. Returns what was deleted, in order.
    fn settle(&mut self, can_list: bool) -> Vec<usize> {
        let mut deleted = Vec::new();
        loop {
            let (steps, before) = (self.plan(can_list), (self.gone.len(), self.released.len()));
            for Step { id, outcome } in due(&steps) {
                let at = id.name.parse().unwrap_or(NAMESPACE);
                match outcome {
                    Outcome::Delete => deleted.push(at),
                    Outcome::Release(_) => drop(self.released.insert(at)),
                    _ => {}
                }
            }
            deleted.iter().for_each(|at| self.delete(*at));
            if before == (self.gone.len(), self.released.len()) {
                return deleted;
            }
        }
    }

    /// The thing, its owner, and so on up.
    fn lineage(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(at), |at| self.things[*at].owner)
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 3000, failure_persistence: None, ..Default::default() })]

    #[test]
    fn nothing_goes_but_what_may_be_deleted_and_what_that_owns(mut member in any_member(), can_list in prop::bool::weighted(0.9)) {
        let deleted = member.settle(can_list);
        for at in member.gone.iter().copied() {
            let root = member.lineage(at).find(|at| deleted.contains(at));
            prop_assert!(root.is_some(), "{at} went with its Namespace or CRD");
            let Thing { request, created, policy, .. } = &member.things[root.unwrap()];
            let (request, kind) = (request.as_ref().unwrap(), &member.things[at].kind);
            let is_asked_for = *created && [Reason::Deleted, Reason::PlacementEdited, Reason::PlacementDeleted].contains(&request.reason);
            prop_assert!(![Reason::Abandoned, Reason::Excluded, Reason::Unrequested].contains(&request.reason));
            prop_assert_eq!(*policy, Removal::Delete);
            prop_assert!(!kind.is_claim() || (is_asked_for && request.deletes_volumes), "the claim {at} is lost");
            prop_assert!(!kind.is_container() || (is_asked_for && can_list));
        }
    }

    #[test]
    fn deletes_run_in_the_reverse_of_the_order_of_applying(mut member in any_member()) {
        let order = ["Widget", "Deployment StatefulSet", "Role", "ConfigMap PersistentVolumeClaim", "CustomResourceDefinition", "Namespace"];
        let turns: Vec<_> = member.settle(true).iter().map(|at| order.iter().position(|names| names.contains(&member.things[*at].kind.name))).collect();
        prop_assert!(turns.is_sorted(), "{turns:?}");
    }

    #[test]
    fn what_a_user_asks_for_is_deleted_if_it_is_all_ours(mut member in any_member()) {
        for thing in &mut member.things {
            let request = Request { deletes_volumes: true, ..Reason::PlacementDeleted.into() };
            (thing.created, thing.policy) = (true, Removal::Delete);
            thing.request = thing.owner.is_none().then_some(request);
        }
        member.settle(true);
        prop_assert_eq!(member.present().count(), 0);
    }

    #[test]
    fn the_first_plan_promises_no_less_caution_than_is_carried_out(mut member in any_member()) {
        let first = member.plan(true);
        for at in member.settle(true).into_iter().filter(|at| *at > CRD) {
            let expected = Step { id: member.found(at).id, outcome: Outcome::Delete };
            prop_assert!(first.contains(&expected), "{at} was deleted unannounced");
        }
    }
}

#[test]
fn nothing_later_is_due_while_an_object_is_terminating_held_or_left_to_another_work() {
    let step = |group, kind, outcome| Step { id: ObjectId::new(Kind::new(group, kind), "shop", "one"), outcome };
    for first in [Outcome::Terminating(Vec::new()), Outcome::Hold(String::new()), Outcome::Elsewhere] {
        let steps = [
            step("example.com", "Widget", first),
            step("apps", "Deployment", Outcome::Delete),
            step("", "PersistentVolumeClaim", Outcome::Release(String::new())),
        ];
        assert_eq!(due(&steps).collect::<Vec<_>>(), [&steps[0], &steps[2]]);
    }
}
