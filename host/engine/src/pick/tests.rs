use serde_json::{Value, from_value, json};

use super::*;

const CPU: &str = "resources.kubernetes-fleet.io/available-cpu";

/// Each is written as `NAME ZONE CPU`, with `-` for a missing zone or reading.
struct Fleet(Vec<(Cluster, MemberCluster)>);

impl Fleet {
    fn of(members: &[&str]) -> Self {
        let member = |line: &&str| {
            let [name, zone, cpu] = line.split(' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
            let mut member = json!({"metadata": {"name": name}, "spec": {"identity": {"kind": "User", "name": name}}});
            if zone != "-" {
                member["metadata"]["labels"]["zone"] = zone.into();
            }
            if cpu != "-" {
                member["status"]["resourceUsage"]["available"] = json!({"cpu": cpu, "ephemeral-storage": "1Gi"});
            }
            let member: MemberCluster = from_value(member).unwrap();
            (Cluster::from(&member), member)
        };
        Self(members.iter().map(member).collect())
    }

    fn candidates(&self) -> Vec<Candidate<'_>> {
        self.0.iter().map(|(cluster, member)| Candidate::new(cluster, member, Tenure::New)).collect()
    }

    /// With these clusters at this tenure.
    fn held(&self, names: &str, tenure: Tenure) -> Vec<Candidate<'_>> {
        let mut candidates = self.candidates();
        candidates.iter_mut().filter(|it| names.split(' ').any(|name| name == it.cluster.name)).for_each(|it| {
            it.tenure = tenure;
        });
        candidates
    }
}

fn picked(policy: &PlacementPolicy, candidates: &[Candidate]) -> String {
    let picked = Picked::of(policy, &pick(policy, candidates)).clusters;
    picked.iter().map(|index| candidates[*index].cluster.name.as_str()).collect::<Vec<_>>().join(" ")
}

fn policy(policy: Value) -> PlacementPolicy {
    from_value(policy).unwrap()
}

fn pick_n(number: usize, preferred: Value, spread: Value) -> PlacementPolicy {
    let affinity = json!({"clusterAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": preferred}});
    policy(json!({
        "placementType": "PickN", "numberOfClusters": number, "affinity": affinity, "topologySpreadConstraints": spread,
    }))
}

fn requiring(terms: &[Value]) -> PlacementPolicy {
    let required = json!({"clusterSelectorTerms": terms});
    policy(json!({"affinity": {"clusterAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": required}}}))
}

fn in_zone(zone: &str) -> Value {
    json!({"labelSelector": {"matchLabels": {"zone": zone}}})
}

fn with(mut term: Value, name: &str, operator: &str, value: &str) -> Value {
    term["propertySelector"] = json!({"matchExpressions": [{"name": name, "operator": operator, "values": [value]}]});
    term
}

fn sorted(weight: i32, order: &str) -> Value {
    json!([{"weight": weight, "preference": {"propertySorter": {"name": CPU, "sortOrder": order}}}])
}

fn over_zones(when: &str) -> Value {
    json!([{"topologyKey": "zone", "whenUnsatisfiable": when}])
}

#[test]
fn a_tie_goes_to_the_greatest_name_and_a_picked_cluster_stays() {
    let (fleet, two) = (Fleet::of(&["a - -", "b - -", "c - -"]), pick_n(2, json!([]), json!([])));
    assert_eq!(picked(&two, &fleet.candidates()), "b c");
    for tenure in [Tenure::Unrecorded, Tenure::Holding, Tenure::Bound] {
        assert_eq!(picked(&two, &fleet.held("a", tenure)), "a c");
    }
}

#[test]
fn a_better_cluster_wins_at_first_and_after_an_edit_but_displaces_none() {
    let fleet = Fleet::of(&["a x -", "b y -"]);
    let prefers_x = pick_n(1, json!([{"weight": 10, "preference": in_zone("x")}]), json!([]));
    assert_eq!(picked(&prefers_x, &fleet.candidates()), "a");
    assert_eq!(picked(&prefers_x, &fleet.held("b", Tenure::Holding)), "a");
    assert_eq!(picked(&prefers_x, &fleet.held("b", Tenure::Bound)), "b");
}

#[test]
fn a_taint_or_a_missing_namespace_keeps_only_new_placements_off() {
    let mut fleet = Fleet::of(&["a - -", "b - -"]);
    fleet.0[0].1.spec.taints = from_value(json!([{"key": "gpu", "effect": "NoSchedule"}])).unwrap();
    let at = |tenure| {
        let mut candidates = fleet.held("a b", tenure);
        candidates[1].lacks_namespace = true;
        candidates
    };
    let all = policy(json!({}));
    assert_eq!(pick(&all, &at(Tenure::New)), [Err(Rejection::Taint("gpu".into())), Err(Rejection::Namespace)]);
    assert_eq!(picked(&all, &at(Tenure::Holding)), "a b");
    assert_eq!(picked(&policy(json!({"tolerations": [{"key": "gpu", "operator": "Exists"}]})), &at(Tenure::New)), "a");
    let named = policy(json!({"placementType": "PickFixed", "clusterNames": ["a", "b"]}));
    assert_eq!(picked(&named, &at(Tenure::New)), "a b");
}

#[test]
fn properties_compare_as_quantities_and_a_bad_reading_fails_only_its_cluster() {
    let fleet = Fleet::of(&["a - 1500m", "b - 2", "c - 1k", "d - lots", "e - -"]);
    let expected = [("Gt", "c"), ("Ge", "b c"), ("Lt", "a"), ("Le", "a b"), ("Eq", "b"), ("Ne", "a c")];
    for (operator, names) in expected {
        assert_eq!(picked(&requiring(&[with(json!({}), CPU, operator, "2000m")]), &fleet.candidates()), names);
    }
    let storage = with(json!({}), "resources.kubernetes-fleet.io/available-ephemeral-storage", "Eq", "1024Mi");
    assert_eq!(picked(&requiring(&[storage]), &fleet.candidates()), "a b c d");
}

#[test]
fn a_term_needs_its_labels_and_its_properties_and_any_term_will_do() {
    let fleet = Fleet::of(&["a x 1", "b x 9", "c y 1", "d z 9"]);
    let policy = requiring(&[with(in_zone("x"), CPU, "Ge", "4"), in_zone("y")]);
    let too_little = Rejection::Property { name: CPU.into(), wanted: "at least 4".into() };
    assert_eq!(pick(&policy, &fleet.candidates()), [Err(too_little), Ok(None), Ok(None), Err(Rejection::Labels)]);
}

#[test]
fn an_edit_asks_a_cluster_again_only_for_what_is_new_to_it() {
    let fleet = Fleet::of(&["a x 1"]);
    let [four, eight] = ["4", "8"].map(|value| with(in_zone("x"), CPU, "Ge", value));
    let after = |earlier: &[Value], terms: &[Value]| {
        let (earlier, mut candidates) = (requiring(earlier), fleet.held("a", Tenure::Holding));
        candidates[0].earlier = Some(&earlier);
        picked(&requiring(terms), &candidates)
    };
    let only_four = std::slice::from_ref(&four);
    assert_eq!(after(only_four, &[four.clone(), in_zone("y")]), "a");
    assert_eq!(after(&[four.clone(), eight.clone()], &[eight.clone(), four.clone(), in_zone("y")]), "a");
    assert_eq!(after(only_four, std::slice::from_ref(&eight)), "");
    let gpus = |least| with(in_zone("x"), "gpus", "Ge", least);
    assert_eq!(after(&[four.clone(), gpus("1")], &[four.clone(), gpus("2")]), "a");
    assert_eq!(after(&[four.clone(), in_zone("x")], only_four), "");
    assert_eq!(after(&[in_zone("x"), with(in_zone("y"), CPU, "Ge", "4")], only_four), "");
}

#[test]
fn a_sorter_shares_its_weight_out_over_the_qualified_and_rounds_away_from_zero() {
    let fleet = Fleet::of(&["a - 0", "b - 1", "c - 4", "d - -", "huge - 1M"]);
    let scores = |weight, order| {
        let mut candidates = fleet.candidates();
        candidates[4].bar = Some(Rejection::Unreachable);
        let verdicts = pick(&pick_n(9, sorted(weight, order), json!([])), &candidates);
        verdicts.into_iter().flatten().map(|score| score.unwrap().affinity).collect::<Vec<_>>()
    };
    assert_eq!(scores(10, "Descending"), [0, 3, 10, 0]);
    assert_eq!(scores(-10, "Ascending"), [-10, -8, 0, 0]);
    let equal = Fleet::of(&["a - 2", "b - 2"]);
    assert_eq!(
        pick(&pick_n(1, sorted(10, "Ascending"), json!([])), &equal.candidates())[1],
        Ok(Some(Score::default()))
    );
}

#[test]
fn a_smaller_number_drops_the_unbound_and_then_the_lowest_score_on_record() {
    let fleet = Fleet::of(&["a - 1", "b - 5", "c - 9"]);
    let mut candidates = fleet.held("a b c", Tenure::Bound);
    for (candidate, affinity) in candidates.iter_mut().zip([7, 3, 10]) {
        candidate.score = Some(Score { affinity, spread: 0 });
    }
    candidates[2].tenure = Tenure::Scheduled;
    let keeping = |number| picked(&pick_n(number, sorted(10, "Descending"), json!([])), &candidates);
    assert_eq!([keeping(2), keeping(1)], ["a b", "a"]);
}

#[test]
fn spread_comes_before_affinity_and_stops_at_max_skew_unless_told_otherwise() {
    let fleet = Fleet::of(&["a x 9", "b x 8", "c x 7", "d y 1"]);
    let with = |number, when| pick_n(number, sorted(100, "Descending"), over_zones(when));
    assert_eq!(picked(&with(2, "DoNotSchedule"), &fleet.candidates()), "a d");
    assert_eq!(pick(&with(4, "DoNotSchedule"), &fleet.candidates())[2], Err(Rejection::Skew("zone".into())));
    assert_eq!(picked(&with(4, "ScheduleAnyway"), &fleet.candidates()), "a b c d");
}

#[test]
fn a_domain_that_cannot_be_picked_from_caps_no_other_and_an_unlabelled_cluster_ranks_last() {
    let fleet = Fleet::of(&["a x -", "b x -", "c x -", "dead y -", "z - -"]);
    let mut candidates = fleet.candidates();
    candidates[3].bar = Some(Rejection::Unreachable);
    let keeping = |number| picked(&pick_n(number, json!([]), over_zones("DoNotSchedule")), &candidates);
    assert_eq!([keeping(3), keeping(4)], ["a b c", "a b c z"]);
}

#[test]
fn an_uneven_spread_unpicks_nothing_and_is_filled_where_it_is_thin() {
    let fleet = Fleet::of(&["a x -", "b x -", "c x -", "d y -", "e z -", "f x -"]);
    let keeping =
        |number| picked(&pick_n(number, json!([]), over_zones("DoNotSchedule")), &fleet.held("a b c", Tenure::Bound));
    assert_eq!([keeping(3), keeping(6)], ["a b c", "a b c d e"]);
}

#[test]
fn a_smaller_number_keeps_the_spread() {
    let fleet = Fleet::of(&["a x -", "b x -", "c y -", "d y -"]);
    let policy = pick_n(2, json!([]), over_zones("DoNotSchedule"));
    assert_eq!(picked(&policy, &fleet.held("a b c d", Tenure::Bound)), "b d");
}
