//! What `leeway status` reads from the hub.

use anyhow::{Result, anyhow};
use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::api::core::v1::ConfigMap;
use kube::api::{NotUsed, Object};
use leeway_api::cluster::MemberCluster;
use leeway_api::keys;
use leeway_api::placement::{ClusterResourcePlacement, PlacementStatus, ResourcePlacement};
use leeway_api::policy::WasmPolicy;
use leeway_api::work::Work;
use leeway_controller::server::cache::Scope;
use leeway_controller::server::{Api, Error, Raw, Resource};

use super::placement::PlacementReport;
use super::work::WorkReport;

pub enum View {
    Fleet {
        hub_namespace: String,
    },
    /// For a tenant, who may read nothing else.
    Namespace(String),
}

/// Where each cluster's readiness and drift are read.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Detail {
    Works,
    /// For someone who may not read Works. A large placement's status leaves clusters out.
    #[default]
    PlacementStatus,
}

/// As much of one object as is shown.
pub enum Item {
    Member(Box<MemberCluster>),
    Placement(Box<PlacementReport>),
    Policy(Box<WasmPolicy>),
    Work(WorkReport),
    Lease(Box<Lease>),
    Warnings(Vec<String>),
}

#[derive(Clone)]
pub struct Source {
    pub scope: Scope,
    need: Need,
    parse: fn(&Raw) -> Result<Item, Error>,
}

#[derive(Clone, Copy, PartialEq)]
enum Need {
    /// A cluster without the kind is no hub.
    Always,
    /// A stock hub has no WasmPolicy.
    IfServed,
    /// Whoever may see the fleet need not be let into the hub's namespace, nor read Works, which can hold Secret values.
    IfAllowed,
}

/// An object without its spec.
pub type Reported<Status> = Object<NotUsed, Status>;

impl View {
    /// All but the Leases.
    pub fn sources(&self) -> Vec<Source> {
        let placement = |raw: &Raw| {
            let placement: Reported<PlacementStatus> = raw.parse()?;
            Ok(Item::Placement(PlacementReport::of(&placement.metadata, &placement.status.unwrap_or_default()).into()))
        };
        let hub_namespace = match self {
            Self::Namespace(namespace) => {
                return vec![Source::of::<ResourcePlacement>(namespace, Need::Always, placement)];
            }
            Self::Fleet { hub_namespace } => hub_namespace,
        };
        // The hub keeps the warnings that concern no placement in a ConfigMap.
        let mut warnings = Source::of::<ConfigMap>(hub_namespace, Need::IfAllowed, |raw| {
            let texts = raw.parse::<ConfigMap>()?.data.unwrap_or_default();
            Ok(Item::Warnings(texts.values().flat_map(|text| text.lines()).map(String::from).collect()))
        });
        warnings.scope = warnings.scope.labelled(keys::WARNINGS);
        vec![
            Source::of::<MemberCluster>("", Need::Always, |raw| raw.parse().map(Item::Member)),
            Source::of::<ClusterResourcePlacement>("", Need::IfServed, placement),
            Source::of::<ResourcePlacement>("", Need::IfServed, placement),
            Source::of::<WasmPolicy>("", Need::IfServed, |raw| raw.parse().map(Item::Policy)),
            // Counts and drift are read here, since a large placement's own status leaves clusters out.
            Source::of::<Work>("", Need::IfAllowed, |raw| Ok(Item::Work(WorkReport::of(raw.parse()?)))),
            warnings,
        ]
    }

    pub fn leases(&self) -> Option<Source> {
        let Self::Fleet { hub_namespace } = self else { return None };
        Some(Source::of::<Lease>(hub_namespace, Need::IfAllowed, |raw| raw.parse().map(Item::Lease)))
    }
}

impl Item {
    pub fn lease(&self) -> Option<&Lease> {
        match self {
            Self::Lease(lease) => Some(lease),
            _ => None,
        }
    }
}

impl Source {
    fn of<K>(namespace: &str, need: Need, parse: fn(&Raw) -> Result<Item, Error>) -> Self
    where
        K: kube::Resource<DynamicType = ()>,
    {
        Self { scope: Scope::within(Resource::of::<K>(), namespace), need, parse }
    }

    pub fn is_of_works(&self) -> bool {
        self.scope.resource == Resource::of::<Work>()
    }

    /// An object that cannot be parsed becomes a warning, so that it does not hide the rest.
    pub fn read(&self, raw: &Raw) -> Item {
        (self.parse)(raw).unwrap_or_else(|error| {
            let name = format!("{}/{}", raw.namespace(), raw.name());
            let kind = &self.scope.resource.kind.name;
            Item::Warnings(vec![format!("{kind} {} is not shown: {error}", name.trim_start_matches('/'))])
        })
    }

    /// None if the kind is not there to be read, and status can do without it.
    pub async fn list(&self, api: &Api) -> Result<Option<Vec<Item>>> {
        let mut items = Vec::new();
        match api.list_in_pages(&self.scope, |raw| items.push(self.read(raw))).await {
            Ok(_) => Ok(Some(items)),
            Err(error) => self.excuse(error).map(|()| None),
        }
    }

    /// Succeeds if status can go on without this source, and otherwise words the error.
    pub fn excuse(&self, error: Error) -> Result<()> {
        let Resource { kind, plural, .. } = &self.scope.resource;
        match (error, self.need) {
            (Error::NotFound(_), Need::IfServed | Need::IfAllowed) | (Error::Forbidden(_), Need::IfAllowed) => Ok(()),
            (Error::NotFound(_), Need::Always) => {
                Err(anyhow!("this cluster is not a hub: it has no {} kind", kind.name))
            }
            (Error::Forbidden(why), _) if self.scope.namespace.is_empty() => {
                Err(anyhow!("{why}\nto see the placements of one namespace, give -n NAMESPACE"))
            }
            (error, _) => Err(anyhow!("reading {plural}: {error}")),
        }
    }
}
