//! `leeway join`

mod portable;
mod side;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use kube::api::{ListParams, Patch, PatchParams, PostParams};
use kube::{Api, ResourceExt};
use leeway_api::cluster::MemberCluster;
use leeway_api::keys;
use serde_json::{Value, json};

use crate::access::{Access, HubArgs, plainly};
use crate::{Outcome, output};
use portable::Portable;
use side::Side;

/// On a push member: the ServiceAccount that the hub acts as.
const PUSH_ACCOUNT: &str = "leeway-push";
/// On a pull member: the Secret that the chart's agent mounts.
const HUB_SECRET: &str = "leeway-hub-kubeconfig";
/// A namespace's name may have 63 characters.
const LONGEST_NAME: usize = 63 - keys::fleet::MEMBER_NAMESPACE_PREFIX.len();

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("member").required(true).multiple(true))]
pub struct Args {
    /// The member's name in the fleet
    #[arg(value_parser = member_name)]
    name: String,
    #[command(flatten)]
    hub: HubArgs,
    /// The member's kubeconfig; by default the one that kubectl uses
    #[arg(long, value_name = "FILE", group = "member")]
    member_kubeconfig: Option<PathBuf>,
    /// The member's context; by default the current one
    #[arg(long, value_name = "NAME", group = "member")]
    member_context: Option<String>,
    /// By default push, or the mode that the member already has
    #[arg(long, value_enum)]
    mode: Option<Mode>,
    /// Labels to set, separated by commas; the member keeps its others
    #[arg(short, long = "label", value_name = "KEY=VALUE", value_delimiter = ',', value_parser = label)]
    labels: Vec<(String, String)>,
    /// Take the cluster from the hub that it belongs to, which then stops writing to it
    #[arg(long = "move")]
    moves: bool,
    /// For push: give the hub a cluster-admin ServiceAccount on the member, in place of your own credentials
    #[arg(long)]
    service_account: bool,
    /// The address at which the hub reaches a push member, or an agent the hub, if it is not the one that you use
    #[arg(long, value_name = "URL")]
    server: Option<String>,
    /// Leeway's namespace on the hub
    #[arg(short, long, default_value = "leeway-system")]
    namespace: String,
    /// Leeway's namespace on the member
    #[arg(long, value_name = "NAMESPACE", default_value = keys::DEFAULT_MEMBER_NAMESPACE)]
    member_namespace: String,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Mode {
    /// The hub holds a credential for the member
    Push,
    /// An agent in the member holds one for its own namespace on the hub
    Pull,
}

fn member_name(name: &str) -> Result<String> {
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    ensure!(
        (1..=LONGEST_NAME).contains(&name.len()) && name.chars().all(is_allowed) && name.trim_matches('-') == name,
        "use up to {LONGEST_NAME} lower-case letters, digits and inner dashes"
    );
    Ok(name.to_owned())
}

fn label(text: &str) -> Result<(String, String)> {
    let (key, value) = text.split_once('=').context("write it as KEY=VALUE")?;
    Ok((key.to_owned(), value.to_owned()))
}

pub async fn run(args: &Args) -> Result<Outcome> {
    let member = Access::open(args.member_kubeconfig.as_deref(), args.member_context.as_deref()).await;
    let member = Side::new("member", member.context("the member's kubeconfig")?, &args.member_namespace);
    let hub = Side::new("hub", args.hub.open().await?, &args.namespace);
    let uid = member.uid().await?;
    let hub_uid = hub.uid().await?;
    ensure!(uid != hub_uid, "both kubeconfigs lead to the same cluster, and a hub cannot be its own member");

    let other_hub = member.hub_uid().await?.filter(|recorded| *recorded != hub_uid);
    if let Some(other) = other_hub.as_ref().filter(|_| !args.moves) {
        bail!(
            "this cluster belongs to another hub, whose kube-system UID is {other}; to take it from that, add --move"
        );
    }

    let members: Api<MemberCluster> = Api::all(hub.access.client.clone());
    let before = known_as(&members, &args.name, &uid).await?;
    let mode = args.mode.or(before).unwrap_or(Mode::Push);
    ensure!(mode == Mode::Push || !args.service_account, "--service-account is for push, and this is a pull member");
    let registration = Registration { args, members, uid, mode, exists: before.is_some() };
    // So that a bad label leaves no credential behind.
    registration.write(true).await?;

    let (name, server) = (&args.name, args.server.as_deref());
    match mode {
        Mode::Push => {
            let portable = Portable::new(&member.access.kubeconfig, server).context("the member's kubeconfig")?;
            let kubeconfig = if args.service_account {
                let token = member.mint_token(PUSH_ACCOUNT).await?;
                member.make_admin(PUSH_ACCOUNT).await?;
                portable.with_token(&token)
            } else {
                portable.with_own_credentials()?
            };
            hub.store_kubeconfig(&registration.secret(), &kubeconfig).await?;
        }
        Mode::Pull => {
            let portable = Portable::new(&hub.access.kubeconfig, server).context("the hub's kubeconfig")?;
            let token = hub.mint_token(&registration.account()).await?;
            member.store_kubeconfig(HUB_SECRET, &portable.with_token(&token)).await?;
        }
    }
    registration.write(false).await?;
    if other_hub.is_some() {
        member.record_hub(&hub_uid, name).await?;
    }

    match (before, mode) {
        (Some(Mode::Push), Mode::Pull) => hub.delete_secret(&registration.secret()).await?,
        (Some(Mode::Pull), Mode::Push) => output::warning(format!("{name} was a pull member: uninstall its agent")),
        _ => {}
    }
    match mode {
        Mode::Push => anstream::println!("{name} is registered for push. To wait for it:"),
        Mode::Pull => anstream::println!(
            "{name} is registered for pull. Install its agent on the member, then wait for it on the hub:\n  \
             helm{} upgrade --install leeway-agent deploy/chart -n {} --set role=agent,agent.name={name},image=IMAGE",
            flags(args.member_kubeconfig.as_deref(), "--kube-context", &member.access),
            args.member_namespace
        ),
    }
    let to_the_hub = flags(args.hub.kubeconfig.as_deref(), "--context", &hub.access);
    anstream::println!("  kubectl{to_the_hub} wait --for=condition=Joined membercluster/{name}");
    Ok(Outcome::Success)
}

/// What sends a printed command to this cluster, whatever the current context is when it is run.
fn flags(file: Option<&Path>, context_flag: &str, access: &Access) -> String {
    let quoted = |word: &str| shlex::try_quote(word).unwrap_or_default().into_owned();
    let file = file.map(|file| format!(" --kubeconfig {}", quoted(&file.to_string_lossy()))).unwrap_or_default();
    format!("{file} {context_flag} {}", quoted(access.kubeconfig.current_context.as_deref().unwrap_or_default()))
}

/// The mode of the member with this name, if there is one. A name and a cluster belong to each other for good.
async fn known_as(members: &Api<MemberCluster>, name: &str, uid: &str) -> Result<Option<Mode>> {
    let all = match members.list_metadata(&ListParams::default()).await {
        Err(kube::Error::Api(status)) if status.code == 404 => {
            bail!("the hub has no MemberCluster kind: install the chart, or apply `leeway crds`")
        }
        other => other.map_err(plainly).context("listing the hub's members")?,
    };
    let mut mode = None;
    for known in all {
        let (other, pinned) = (known.name_any(), known.annotations().get(keys::CLUSTER_UID));
        if other == name {
            ensure!(known.metadata.deletion_timestamp.is_none(), "{name} is still leaving the fleet");
            ensure!(
                pinned.is_none_or(|pinned| pinned == uid),
                "{name} is another cluster; to replace it, first run: kubectl delete membercluster {name}"
            );
            let is_push = known.annotations().contains_key(keys::KUBECONFIG_SECRET);
            mode = Some(if is_push { Mode::Push } else { Mode::Pull });
        } else {
            ensure!(pinned.is_none_or(|pinned| pinned != uid), "this cluster has already joined as {other}");
        }
    }
    Ok(mode)
}

/// The MemberCluster to write.
struct Registration<'a> {
    args: &'a Args,
    members: Api<MemberCluster>,
    uid: String,
    mode: Mode,
    exists: bool,
}

impl Registration<'_> {
    fn account(&self) -> String {
        format!("leeway-member-{}", self.args.name)
    }

    fn secret(&self) -> String {
        format!("{}-kubeconfig", self.account())
    }

    /// By merge patch and not by apply, which would drop the labels of an earlier run, and the workloads with them.
    async fn write(&self, dry_run: bool) -> Result<()> {
        let Args { name, namespace, labels, .. } = self.args;
        let labels: BTreeMap<_, _> = labels.iter().cloned().collect();
        let identity =
            json!({"kind": "ServiceAccount", "apiGroup": "", "name": self.account(), "namespace": namespace});
        let mut object = json!({
            "metadata": {"name": name, "labels": labels, "annotations": {keys::CLUSTER_UID: self.uid}},
            "spec": {"identity": identity},
        });
        if self.mode == Mode::Push || self.exists {
            let secret = if self.mode == Mode::Push { self.secret().into() } else { Value::Null };
            object["metadata"]["annotations"][keys::KUBECONFIG_SECRET] = secret;
        }
        if self.args.member_namespace != keys::DEFAULT_MEMBER_NAMESPACE {
            object["metadata"]["annotations"][keys::MEMBER_NAMESPACE] = self.args.member_namespace.as_str().into();
        }
        let field_manager = Some(side::MANAGER.to_owned());
        let written = if self.exists {
            let options = PatchParams { dry_run, field_manager, ..PatchParams::default() };
            self.members.patch(name, &options, &Patch::Merge(object)).await
        } else {
            self.members.create(&PostParams { dry_run, field_manager }, &serde_json::from_value(object)?).await
        };
        written.map(drop).map_err(plainly).context("writing the MemberCluster")
    }
}
