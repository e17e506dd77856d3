//! What the CRDs refuse, beyond the bounds on the types. The CLI asks its input the same.
//!
//! What a CRD cannot ask is in the chart's `refuse-invalid.yaml`. A server prices a rule by the longest lists that it
//! could meet, so each list that a rule goes through has a bound.

use std::ops::RangeInclusive;

use super::forms;
use super::schema::{Schema, of_old};

/// The names of placements, runs and members become labels' values.
const LONGEST_NAME: i64 = 63;
const MOST_ITEMS: i64 = 100;
/// The chart compares every two of a selector's expressions.
const MOST_PROPERTY_EXPRESSIONS: i64 = 30;
const COUNT: RangeInclusive<i64> = 0..=i32::MAX as i64;

const IS_UNIQUE: &str = "self.all(one, self.exists_one(other, other == one))";
const IS_UNCHANGED: &str = "self == oldSelf";

/// What each `placementType` takes.
const BY_PLACEMENT_TYPE: [(&str, &str); 5] = [
    (
        "(self.placementType == 'PickN') == has(self.numberOfClusters)",
        "numberOfClusters goes with placementType PickN, which needs it",
    ),
    (
        "self.placementType == 'PickFixed' || !has(self.clusterNames) || size(self.clusterNames) == 0",
        "clusterNames goes with placementType PickFixed alone",
    ),
    (
        "self.placementType == 'PickN' || !has(self.topologySpreadConstraints) || size(self.topologySpreadConstraints) == 0",
        "topologySpreadConstraints goes with placementType PickN alone",
    ),
    (
        "self.placementType == 'PickN' || !has(self.affinity) || !has(self.affinity.clusterAffinity) || \
         !has(self.affinity.clusterAffinity.preferredDuringSchedulingIgnoredDuringExecution) || \
         size(self.affinity.clusterAffinity.preferredDuringSchedulingIgnoredDuringExecution) == 0",
        "preferred affinity goes with placementType PickN alone",
    ),
    (
        "self.placementType != 'PickFixed' || !has(self.affinity) && (!has(self.tolerations) || size(self.tolerations) == 0)",
        "PickFixed picks by clusterNames, and takes no affinity and no tolerations",
    ),
];

pub fn add(kind: &str, schema: &mut Schema) {
    match kind {
        "MemberCluster" => member(schema),
        "ClusterResourcePlacement" => {
            placement(schema);
            status_reporting_scope(schema);
        }
        "ResourcePlacement" => placement(schema),
        "ClusterResourceOverride" => cluster_override(schema),
        "ResourceOverride" => namespaced_override(schema),
        "ClusterStagedUpdateStrategy" | "StagedUpdateStrategy" => stages(schema),
        "ClusterStagedUpdateRun" | "StagedUpdateRun" => run(schema),
        "ClusterApprovalRequest" | "ApprovalRequest" => {
            schema.require_of_edit("spec", IS_UNCHANGED, "spec is immutable; to approve, run leeway rollout approve");
        }
        "ClusterResourcePlacementEviction" => eviction(schema),
        "ClusterResourcePlacementDisruptionBudget" => disruption_budget(schema),
        "WasmPolicy" => wasm_policy(schema),
        "PlacementConfinement" => confinement(schema),
        _ => {}
    }
}

fn label_selector(schema: &mut Schema, path: &str) {
    let labels = format!("{path}.matchLabels");
    schema.at(&labels).max_properties = Some(MOST_ITEMS);
    schema.form(&format!("{labels}{{}}"), forms::LABEL_VALUE);
    schema.require(
        &labels,
        &format!("self.all(key, key.matches(r'{}'))", forms::LABEL_KEY.pattern),
        "each key of matchLabels must be a label's key, such as region or example.com/tier",
    );
    let expressions = format!("{path}.matchExpressions");
    schema.at(&expressions).max_items = Some(MOST_ITEMS);
    schema.form(&format!("{expressions}[].key"), forms::LABEL_KEY);
    schema.form(&format!("{expressions}[].values[]"), forms::LABEL_VALUE);
    schema.one_of(&format!("{expressions}[].operator"), &["In", "NotIn", "Exists", "DoesNotExist"]);
    schema.require(
        &format!("{expressions}[]"),
        "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)",
        "in matchExpressions, In and NotIn need values, and Exists and DoesNotExist take none",
    );
}

fn member(schema: &mut Schema) {
    schema.limit_name(LONGEST_NAME);
    schema.form("spec.taints[].key", forms::LABEL_KEY);
    schema.form("spec.taints[].value", forms::LABEL_VALUE);
    schema.require("spec.taints", IS_UNIQUE, "a taint is listed twice; remove one");
}

fn placement(schema: &mut Schema) {
    schema.limit_name(LONGEST_NAME);
    resource_selectors(schema);
    policy(schema);
    affinity(schema);
    strategy(schema);
}

fn resource_selectors(schema: &mut Schema) {
    label_selector(schema, "spec.resourceSelectors[].labelSelector");
    schema.require(
        "spec.resourceSelectors[]",
        "!has(self.labelSelector) || !has(self.name) || self.name == ''",
        "a resource selector takes a name or a labelSelector, not both",
    );
    schema.require(
        "spec.resourceSelectors",
        "self.all(it, it.group != '' || it.kind != 'Namespace' || it.selectionScope != 'NamespaceWithResourceSelectors' || \
         has(it.name) && it.name != '' && self.exists_one(other, other.group == '' && other.kind == 'Namespace'))",
        "selectionScope NamespaceWithResourceSelectors needs one Namespace, by name, as the only Namespace selector",
    );
}

fn policy(schema: &mut Schema) {
    schema.require_of_edit(
        "spec",
        "has(self.policy) || !has(oldSelf.policy)",
        "policy cannot be removed, since every cluster would then be picked; empty it instead",
    );
    for (rule, message) in BY_PLACEMENT_TYPE {
        schema.require("spec.policy", rule, message);
    }
    // A policy that never suited its type may be corrected by changing the type.
    let suited = BY_PLACEMENT_TYPE.map(|(rule, _)| format!("({})", of_old(rule))).join(" && ");
    schema.require_of_edit(
        "spec.policy",
        &format!("self.placementType == oldSelf.placementType || !({suited})"),
        "placementType is immutable; create another placement, and then delete this one",
    );

    schema.form("spec.policy.clusterNames[]", forms::MEMBER_NAME);
    schema.require("spec.policy.clusterNames", IS_UNIQUE, "a cluster is named twice; remove one");

    schema.at("spec.policy.topologySpreadConstraints").max_items = Some(MOST_ITEMS);
    schema.form("spec.policy.topologySpreadConstraints[].topologyKey", forms::LABEL_KEY);

    schema.form("spec.policy.tolerations[].key", forms::LABEL_KEY_OR_NONE);
    schema.form("spec.policy.tolerations[].value", forms::LABEL_VALUE);
    schema.require("spec.policy.tolerations", IS_UNIQUE, "a toleration is listed twice; remove one");
    schema.require(
        "spec.policy.tolerations[]",
        "self.operator != 'Exists' || !has(self.value) || self.value == ''",
        "a toleration with the operator Exists takes no value",
    );
    schema.require(
        "spec.policy.tolerations[]",
        "self.operator != 'Equal' || has(self.key) && self.key != ''",
        "a toleration with the operator Equal needs a key; to tolerate every taint, use Exists",
    );
}

/// Version 0.1 stored any content in a property selector or sorter, on which a rule would fail and so block every
/// write. No rule here looks inside them.
fn affinity(schema: &mut Schema) {
    let affinity = "spec.policy.affinity.clusterAffinity";
    let required = format!("{affinity}.requiredDuringSchedulingIgnoredDuringExecution.clusterSelectorTerms[]");
    label_selector(schema, &format!("{required}.labelSelector"));
    schema.require(&required, "!has(self.propertySorter)", "a propertySorter belongs in a preferred term");
    let expressions = format!("{required}.propertySelector.matchExpressions");
    schema.at(&expressions).max_items = Some(MOST_PROPERTY_EXPRESSIONS);
    schema.form(&format!("{expressions}[].name"), forms::PROPERTY_NAME);
    schema.form(&format!("{expressions}[].values[]"), forms::QUANTITY);
    let values = schema.at(&format!("{expressions}[].values"));
    values.min_items = Some(1);
    values.max_items = Some(1);

    let preferences = format!("{affinity}.preferredDuringSchedulingIgnoredDuringExecution");
    let preferred = format!("{preferences}[].preference");
    schema.at(&preferences).max_items = Some(MOST_ITEMS);
    label_selector(schema, &format!("{preferred}.labelSelector"));
    schema.require(&preferred, "!has(self.propertySelector)", "a propertySelector belongs in a required term");
    schema.form(&format!("{preferred}.propertySorter.name"), forms::PROPERTY_NAME);
}

fn strategy(schema: &mut Schema) {
    let is_external = "has(self.strategy) && self.strategy.type == 'External'";
    schema.require_of_edit(
        "spec",
        &format!("{is_external} || !({})", of_old(is_external)),
        "strategy.type cannot leave External, since what no run has released would then roll out",
    );
    for bound in ["spec.strategy.rollingUpdate.maxUnavailable", "spec.strategy.rollingUpdate.maxSurge"] {
        schema.form(bound, forms::ROLLOUT_BOUND);
        schema.range(bound, COUNT);
        // Null then becomes the default.
        schema.at(bound).nullable = None;
    }
    schema.require(
        "spec.strategy.applyStrategy",
        "self.type == 'ServerSideApply' || !has(self.serverSideApplyConfig)",
        "serverSideApplyConfig goes with the type ServerSideApply alone",
    );
    schema.one_of("spec.strategy.reportBackStrategy.destination", &["OriginalResource", "WorkAPI"]);
    schema.require(
        "spec.strategy.reportBackStrategy",
        "self.type != 'Mirror' || has(self.destination)",
        "Mirror needs a destination: OriginalResource or WorkAPI",
    );
    schema.require(
        "spec",
        "!has(self.strategy) || !has(self.strategy.reportBackStrategy) || self.strategy.reportBackStrategy.type != 'Mirror' || \
         !has(self.strategy.reportBackStrategy.destination) || self.strategy.reportBackStrategy.destination != 'OriginalResource' || \
         has(self.policy) && self.policy.placementType != 'PickAll' && \
         (!has(self.policy.numberOfClusters) || self.policy.numberOfClusters <= 1) && \
         (!has(self.policy.clusterNames) || size(self.policy.clusterNames) <= 1)",
        "the destination OriginalResource holds one cluster's status: use PickFixed with one name, PickN with 1, or WorkAPI",
    );
}

fn status_reporting_scope(schema: &mut Schema) {
    let has_a_namespace = "self.statusReportingScope != 'NamespaceAccessible' || \
                           self.resourceSelectors.exists_one(it, it.group == '' && it.kind == 'Namespace')";
    schema.require(
        "spec",
        has_a_namespace,
        "statusReportingScope NamespaceAccessible needs exactly one Namespace selector",
    );
    let is_nameless = "self.statusReportingScope == 'NamespaceAccessible' && self.resourceSelectors.exists(it, \
                       it.group == '' && it.kind == 'Namespace' && (!has(it.name) || it.name == ''))";
    let was_wrong = of_old(&format!("!({has_a_namespace}) || {is_nameless}"));
    schema.require_of_edit(
        "spec",
        &format!("self.statusReportingScope == oldSelf.statusReportingScope || {was_wrong}"),
        "statusReportingScope is immutable; create another placement, and then delete this one",
    );
}

fn cluster_override(schema: &mut Schema) {
    let selectors = "spec.clusterResourceSelectors";
    any_override(schema, selectors);
    schema.require(
        &format!("{selectors}[]"),
        "!has(self.labelSelector)",
        "an override selects by name, and takes no labelSelector",
    );
    schema.require(
        "spec.placement",
        "self.scope != 'Namespaced'",
        "placement.scope cannot be Namespaced here; for a ResourcePlacement, use a ResourceOverride",
    );
}

fn namespaced_override(schema: &mut Schema) {
    any_override(schema, "spec.resourceSelectors");
    schema.require_of_edit(
        "spec.placement.scope",
        IS_UNCHANGED,
        "placement.scope is immutable; create another override",
    );
}

fn any_override(schema: &mut Schema, selectors: &str) {
    // The name may change, which is how a placement is renamed.
    schema.require_of_edit(
        "spec",
        "has(self.placement) == has(oldSelf.placement)",
        "placement cannot be added or removed, since with none an override serves every placement; create another override",
    );
    schema.require(
        &format!("{selectors}[]"),
        "has(self.name) && self.name != ''",
        "an override's selector needs a name",
    );
    schema.require(selectors, IS_UNIQUE, "a selector is listed twice; remove one");

    let rule = "spec.policy.overrideRules[]";
    schema.require(
        rule,
        "(self.overrideType == 'JSONPatch') == has(self.jsonPatchOverrides)",
        "jsonPatchOverrides goes with overrideType JSONPatch, which needs it",
    );
    let term = format!("{rule}.clusterSelector.clusterSelectorTerms[]");
    label_selector(schema, &format!("{term}.labelSelector"));
    schema.require(
        &term,
        "has(self.labelSelector) && !has(self.propertySelector) && !has(self.propertySorter)",
        "an override's term needs a labelSelector, and takes no propertySelector or propertySorter",
    );

    let path = format!("{rule}.jsonPatchOverrides[].path");
    schema.at(&path).max_length = Some(4096);
    schema.require(
        &path,
        r"self.matches(r'^(/\s*[^/\s][^/]*)+$')",
        "the path must start with /, and have no empty segment",
    );
    schema.require(
        &path,
        "!self.matches('^/(apiVersion|kind|status)(/|$)')",
        "apiVersion, kind and status cannot be overridden",
    );
    schema.require(
        &path,
        "!self.matches('^/metadata(/|$)') || self.matches('^/metadata/(labels|annotations)(/|$)')",
        "of metadata, only labels and annotations can be overridden",
    );
}

fn stages(schema: &mut Schema) {
    schema.form("spec.stages[].name", forms::STAGE_NAME);
    schema.require(
        "spec.stages",
        "self.all(one, self.exists_one(other, other.name == one.name))",
        "two stages have the same name; rename one",
    );
    label_selector(schema, "spec.stages[].labelSelector");
    schema.form("spec.stages[].sortingLabelKey", forms::LABEL_KEY);

    let concurrency = "spec.stages[].maxConcurrency";
    schema.form(concurrency, forms::CONCURRENCY);
    schema.range(concurrency, 1..=*COUNT.end());
    schema.at(concurrency).nullable = None;

    let (before, after) = ("spec.stages[].beforeStageTasks", "spec.stages[].afterStageTasks");
    schema.require(&format!("{before}[]"), "self.type == 'Approval'", "only an Approval can come before a stage");
    schema.require(
        after,
        "size(self) != 2 || self[0].type != self[1].type",
        "the two tasks are of one type; remove one",
    );
    for tasks in [before, after] {
        schema.form(&format!("{tasks}[].waitTime"), forms::WAIT_TIME);
        schema.require(
            &format!("{tasks}[]"),
            "(self.type == 'TimedWait') == has(self.waitTime)",
            "waitTime goes with the type TimedWait, which needs it",
        );
    }
}

fn run(schema: &mut Schema) {
    schema.limit_name(LONGEST_NAME);
    for field in ["placementName", "stagedRolloutStrategyName"] {
        schema.require_of_edit(
            &format!("spec.{field}"),
            IS_UNCHANGED,
            &format!("{field} is immutable; create another run"),
        );
    }
    let index = "(has(self.resourceSnapshotIndex) ? self.resourceSnapshotIndex : '')";
    schema.require_of_edit(
        "spec",
        &format!("{index} == {}", of_old(index)),
        "resourceSnapshotIndex is immutable; create another run",
    );
    schema.require_of_edit(
        "spec.state",
        "self == 'Run' || (self == 'Initialize') == (oldSelf == 'Initialize')",
        "state goes from Initialize to Run, and then between Run and Stop",
    );
}

fn eviction(schema: &mut Schema) {
    for field in ["spec.placementName", "spec.clusterName"] {
        schema.at(field).max_length = Some(255);
    }
    schema.require_of_edit("spec", IS_UNCHANGED, "spec is immutable; create another eviction");
}

fn disruption_budget(schema: &mut Schema) {
    schema.require(
        "spec",
        "!has(self.maxUnavailable) || !has(self.minAvailable)",
        "give maxUnavailable or minAvailable, not both",
    );
    for bound in ["spec.maxUnavailable", "spec.minAvailable"] {
        schema.form(bound, forms::BUDGET);
        schema.range(bound, COUNT);
    }
}

fn confinement(schema: &mut Schema) {
    schema.limit_name(LONGEST_NAME);
    label_selector(schema, "spec.clusters");
    schema.require(
        "spec.clusters",
        "has(self.matchLabels) && size(self.matchLabels) > 0 || has(self.matchExpressions) && size(self.matchExpressions) > 0",
        "clusters needs matchLabels or matchExpressions; to allow every cluster, delete the PlacementConfinement",
    );
}

fn wasm_policy(schema: &mut Schema) {
    schema.at("spec.module").max_length = Some(4096);
    schema.require(
        "spec.module",
        "self.matches('^(builtin:.+|file:.+|configmap:[^/]+/.+|(oci://.+@)?sha256:[0-9a-f]{64})$')",
        "module must be builtin:NAME, file:NAME.wasm, configmap:NAME/KEY or oci://REF@sha256:DIGEST",
    );
    label_selector(schema, "spec.match.clusters");
    // The sandbox's ceilings.
    for (limit, most) in
        [("fuel", 100_000_000_000), ("timeoutSeconds", 60), ("memoryMiB", 1024), ("outputMiB", 128), ("logKiB", 1024)]
    {
        schema.range(&format!("spec.limits.{limit}"), 1..=most);
    }
}
