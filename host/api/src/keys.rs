//! Labels, annotations, finalizers and names. All are stored in clusters, so none may change.

/// KubeFleet's, which its agents and tools also read.
pub mod fleet {
    pub const MEMBER_NAME: &str = "kubernetes-fleet.io/member-name";
    pub const IS_FLEET_RESOURCE: &str = "kubernetes-fleet.io/is-fleet-resource";
    pub const PARENT_PLACEMENT: &str = "kubernetes-fleet.io/parent-CRP";
    pub const PARENT_NAMESPACE: &str = "kubernetes-fleet.io/parent-placement-namespace";
    pub const ENVELOPE_KIND: &str = "kubernetes-fleet.io/envelope-work";
    pub const ENVELOPE_NAME: &str = "kubernetes-fleet.io/envelope-name";
    pub const ENVELOPE_NAMESPACE: &str = "kubernetes-fleet.io/envelope-namespace";
    pub const RESOURCE_INDEX: &str = "kubernetes-fleet.io/resource-index";
    pub const POLICY_INDEX: &str = "kubernetes-fleet.io/policy-index";
    pub const OVERRIDE_INDEX: &str = "kubernetes-fleet.io/override-index";
    pub const PARENT_OVERRIDE: &str = "kubernetes-fleet.io/parent-resource-override";
    pub const IS_LATEST_SNAPSHOT: &str = "kubernetes-fleet.io/is-latest-snapshot";
    pub const RESOURCE_HASH: &str = "kubernetes-fleet.io/resource-hash";
    pub const NUMBER_OF_SNAPSHOTS: &str = "kubernetes-fleet.io/number-of-resource-snapshots";
    pub const NUMBER_OF_ENVELOPES: &str = "kubernetes-fleet.io/number-of-enveloped-object";
    pub const SNAPSHOT_SUBINDEX: &str = "kubernetes-fleet.io/subindex-of-resource-snapshot";
    pub const PLACEMENT_GENERATION: &str = "kubernetes-fleet.io/CRP-generation";
    pub const NUMBER_OF_CLUSTERS: &str = "kubernetes-fleet.io/number-of-clusters";
    pub const TARGET_RUN: &str = "kubernetes-fleet.io/targetUpdateRun";
    pub const TARGET_STAGE: &str = "kubernetes-fleet.io/targetUpdatingStage";
    pub const TASK_TYPE: &str = "kubernetes-fleet.io/taskType";
    pub const IS_LATEST_APPROVAL: &str = "kubernetes-fleet.io/isLatestUpdateRunApproval";
    pub const SPEC_HASH: &str = "kubernetes-fleet.io/spec-hash";
    pub const LAST_APPLIED: &str = "kubernetes-fleet.io/last-applied-configuration";

    pub const WORK_FINALIZER: &str = "kubernetes-fleet.io/work-cleanup";
    pub const PLACEMENT_FINALIZER: &str = "kubernetes-fleet.io/crp-cleanup";
    /// Ours, and the other that a stock hub puts on a placement.
    pub const PLACEMENT_FINALIZERS: [&str; 2] = [PLACEMENT_FINALIZER, "kubernetes-fleet.io/scheduler-cleanup"];
    pub const MEMBER_FINALIZER: &str = "kubernetes-fleet.io/membercluster-finalizer";

    /// What a stock hub puts on members, overrides, bindings and runs. Other parties use its domain too.
    pub const STOCK_FINALIZERS: [&str; 6] = [
        MEMBER_FINALIZER,
        WORK_FINALIZER,
        "kubernetes-fleet.io/cluster-profile-cleanup",
        "kubernetes-fleet.io/override-cleanup",
        "kubernetes-fleet.io/scheduler-crb-cleanup",
        "kubernetes-fleet.io/stagedupdaterun-finalizer",
    ];

    pub const FIELD_MANAGER: &str = "work-api-agent";
    pub const MEMBER_NAMESPACE_PREFIX: &str = "fleet-member-";

    /// The hub namespace that holds a member's Works.
    pub fn member_namespace(cluster: &str) -> String {
        format!("{MEMBER_NAMESPACE_PREFIX}{cluster}")
    }
}

/// The Lease that the leading hub holds. A shard's has a dash and its name after this.
pub const HUB_LEASE: &str = "leeway-hub";
/// The Secrets with the keys that open sealed values, in the hub's namespace and in a pull agent's.
pub const HUB_KEY_SECRET: &str = "leeway-hub-key";
pub const AGENT_KEY_SECRET: &str = "leeway-agent-key";
/// In the `data` of a Secret in a Work: all of its values.
pub const SEALED: &str = "leeway.dev/sealed";

/// On a MemberCluster: the last public key that its agent published. While it is there, no Work has clear values.
pub const AGENT_KEY: &str = "leeway.dev/agent-key";
/// On a MemberCluster: the Secret whose kubeconfig serves it by push.
pub const KUBECONFIG_SECRET: &str = "leeway.dev/kubeconfig-secret";
/// On a MemberCluster: the UID of the `kube-system` namespace that its kubeconfig must lead to.
pub const CLUSTER_UID: &str = "leeway.dev/cluster-uid";
/// On a MemberCluster: its own UID. While it is cordoned too, placements move off it.
pub const DRAIN: &str = "leeway.dev/drain";
/// Beside that: its UID again, which approves each mass removal that the drain makes from it.
pub const DRAIN_APPROVED: &str = "leeway.dev/drain-approved";
/// On an eviction: `true` once it has its verdict. A copy from a backup has lost that, and must not run again.
pub const JUDGED: &str = "leeway.dev/judged";
/// A label on a push member: the `leeway hub --shard` that serves it.
pub const SHARD: &str = "leeway.dev/shard";
/// On a MemberCluster: Leeway's own namespace on the member, if `leeway join` was given another than the default.
pub const MEMBER_NAMESPACE: &str = "leeway.dev/member-namespace";
pub const DEFAULT_MEMBER_NAMESPACE: &str = "leeway-system";
/// On a MemberCluster: more namespaces that its applier stays out of, separated by commas.
pub const RESERVED_NAMESPACES: &str = "leeway.dev/reserved-namespaces";
/// On an InternalMemberCluster: the facts that policies get, since an agent cannot read its MemberCluster.
pub const CLUSTER_FACTS: &str = "leeway.dev/cluster";
/// On an InternalMemberCluster: the UID of the hub's `kube-system` namespace, which an agent cannot read either.
pub const HUB_UID: &str = "leeway.dev/hub-uid";
/// A label on the ConfigMap by which a member names its hub.
pub const MEMBERSHIP: &str = "leeway.dev/membership";
/// A label on the ConfigMap with the hub's warnings that concern no placement.
pub const WARNINGS: &str = "leeway.dev/warnings";

/// On a hub object or a placement, and from there on a deleted Work: `true` lets a user's request delete a volume.
pub const DELETE_VOLUMES: &str = "leeway.dev/delete-volumes";
/// On a placement or a Work: the tokens of held mass removals that may go ahead, separated by commas.
pub const APPROVE_REMOVAL: &str = "leeway.dev/approve-removal";

/// A label on the envelopes that `leeway wrap` prints: its `--name`.
pub const WRAP: &str = "leeway.dev/wrap";

/// On a placement: the strategy with which the hub starts a staged run for each new revision.
pub const STAGED_STRATEGY: &str = "leeway.dev/staged-strategy";
/// On a placement: `true` takes a revision back when it fails on a cluster.
pub const AUTO_ROLLBACK: &str = "leeway.dev/auto-rollback";
/// On a placement: how long a cluster may be unready before it counts as failed.
pub const PROGRESS_DEADLINE: &str = "leeway.dev/progress-deadline";
/// On a placement: `true` gives no cluster anything new.
pub const PAUSED: &str = "leeway.dev/paused";
/// On a placement: the number of the revision to deliver in place of the latest.
pub const ROLLBACK_TO: &str = "leeway.dev/rollback-to";
/// On a placement: the number of a revision that was rolled back automatically, and is to be tried again.
pub const RETRY: &str = "leeway.dev/retry";
/// On a placement: a number that status repeats once the hub has seen all that was written before it.
pub const REFRESH: &str = "leeway.dev/refresh";
/// On a placement: its holds and reverts, as JSON.
pub const DRIFT_REQUESTS: &str = "leeway.dev/drift-requests";
/// On a run: its name, once it is planned. A copy from a backup has lost its status, and must not run again.
pub const PLANNED_AS: &str = "leeway.dev/planned-as";
/// On a run that the hub created: the revision's number. The hub deletes old ones.
pub const RUN_FOR: &str = "leeway.dev/run-for";
/// On an approval request: its placement's name.
pub const APPROVAL_OF: &str = "leeway.dev/placement";
/// On an approval request: the revision's number.
pub const APPROVAL_FOR: &str = "leeway.dev/approval-for";
/// On an approval request: a digest of its run's UID, which nobody can know before the hub asks.
pub const APPROVAL_TOKEN: &str = "leeway.dev/approval-token";

/// On a Work: what the hub tells the applier beside the manifests. The next four belong to the same value, and stand
/// apart because an agent of version 0.1 reads them.
pub const ORDERS: &str = "leeway.dev/orders";
/// On a Work: the hash of its manifests as the hub wrote them.
pub const CONTENT_HASH: &str = "leeway.dev/content-hash";
/// On a Work: the policies that its applier runs.
pub const POLICIES: &str = "leeway.dev/policies";
/// On a Work: why objects left it, with every removal that needs today's rules made a release.
pub const REMOVALS: &str = "leeway.dev/removals";
/// On a Work: why the hub deleted it.
pub const DELETED_BECAUSE: &str = "leeway.dev/deleted-because";
/// On a Work of version 0.1: its generation after the hub last wrote its spec.
pub const WRITTEN_GENERATION: &str = "leeway.dev/written-generation";
/// On a Work of version 0.1: the selectors and the scheduling policy behind it.
pub const PLACED_BY: &str = "leeway.dev/placed-by";

/// A label on the Secrets that hold a placement's revisions: a hash of the placement's name.
pub const REVISION_OF: &str = "leeway.dev/revision-of";
/// A label beside it: the revision's digest.
pub const REVISION: &str = "leeway.dev/revision";

/// A label on each placed object, by which the applier watches only those.
pub const MANAGED: &str = "leeway.dev/managed";
/// On a placed object: the version of the manifest that was last written. Policies write it.
pub const MANIFEST_HASH: &str = "leeway.dev/manifest-hash";
/// On a placed object: `created` or `adopted`.
pub const ORIGIN: &str = "leeway.dev/origin";
/// On a placed object that must have no garbage-collecting owner: its AppliedWork, as `NAME/UID`.
pub const OWNER: &str = "leeway.dev/owner";
/// A label on an object that Leeway has left in place and no longer owns.
pub const RELEASED: &str = "leeway.dev/released";
/// On an AppliedWork: which Work and which hub objects its entries came from.
pub const RECEIPTS: &str = "leeway.dev/receipts";
/// On an AppliedWork: `true` once the garbage collector can reach no data through it.
pub const DATA_DETACHED: &str = "leeway.dev/data-detached";
/// On an AppliedWork: the Jobs that must not run again.
pub const COMPLETED_JOBS: &str = "leeway.dev/completed-jobs";
/// On an AppliedWork: the condition that ended each of those Jobs.
pub const JOB_ENDINGS: &str = "leeway.dev/job-endings";

/// A label on the ConfigMaps that hold a module, and on the Role and RoleBindings for them: the start of its digest.
pub const MODULE: &str = "leeway.dev/module";
/// A label beside it: how many such ConfigMaps make up the module.
pub const MODULE_CHUNKS: &str = "leeway.dev/module-chunks";
/// A label on a ConfigMap that holds a signature: the start of its module's digest.
pub const SIGNATURE_OF: &str = "leeway.dev/signature-of";

/// Whether an annotation holds the hash of a manifest, as policies and stock agents write them.
pub fn is_manifest_hash(annotation: &str) -> bool {
    annotation == fleet::SPEC_HASH || (annotation.starts_with("leeway.dev/") && annotation.ends_with("-hash"))
}

pub const KUBECTL_LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
/// What an API server puts on an object that is deleted with `--cascade=orphan`, until its dependents are let go.
pub const ORPHAN_FINALIZER: &str = "orphan";
