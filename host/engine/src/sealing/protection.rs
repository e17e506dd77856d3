//! Which form a member's Secrets are to have.

use kube::ResourceExt;
use leeway_api::cluster::{AgentStatus, MemberCluster, MemberStatus};
use leeway_api::keys;
use serde::Serialize;

use super::{KeyId, PublicKey};
use crate::Object;
use crate::work::{Format, WorkView};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Protection {
    /// To the hub's key, and to a pull agent's if one is known.
    Sealed(Option<PublicKey>),
    /// Its agent cannot open sealed values, and none before it could.
    Clear,
    /// No agent has reported, as after a restore. A Work stays as it is, or is sealed to the hub if it has to change.
    Unknown,
}

/// How a Secret was written in its Work.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Clear,
    Sealed { opened_by: KeyId, agent: Option<PublicKey> },
}

/// What follows from an agent that cannot open sealed Secrets: a stock one, or one of version 0.1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Shortfall {
    ClearValues,
    /// An earlier agent could, so its Secrets stay sealed.
    AgentCannotOpen,
}

impl Shortfall {
    pub fn of(member: &MemberCluster) -> Option<Self> {
        let is_pushed = member.annotations().contains_key(keys::KUBECONFIG_SECRET);
        let agent = member.status.as_ref()?.member_agent()?;
        match Protection::of(member) {
            Protection::Clear => Some(Self::ClearValues),
            _ if is_pushed || agent.sealing_key().is_some() => None,
            _ => Some(Self::AgentCannotOpen),
        }
    }

    /// As words about one member.
    pub fn explain(self) -> String {
        match self {
            Self::ClearValues => {
                "its agent cannot open sealed Secrets, so its Works carry Secrets' values in the clear".into()
            }
            Self::AgentCannotOpen => format!(
                "its agent cannot open sealed Secrets, and an earlier one could; upgrade it, or take {} off its \
                 MemberCluster to send it clear values",
                keys::AGENT_KEY
            ),
        }
    }
}

impl Protection {
    pub fn of(member: &MemberCluster) -> Self {
        if member.annotations().contains_key(keys::KUBECONFIG_SECRET) {
            return Self::Sealed(None);
        }
        let agent = member.status.as_ref().and_then(MemberStatus::member_agent);
        let published = agent.and_then(AgentStatus::sealing_key);
        // The member cannot write this one.
        let recorded = leeway_api::annotation(&member.metadata, keys::AGENT_KEY);
        if published.is_some() || recorded.is_some() {
            return Self::Sealed(published.into_iter().chain(recorded).find_map(PublicKey::parse));
        }
        if agent.is_some() { Self::Clear } else { Self::Unknown }
    }

    /// Whether a Work with these objects gets anything sealed.
    pub fn seals(self, objects: &[Object]) -> bool {
        self != Self::Clear && objects.iter().any(|object| object.id().kind.is_secret())
    }
}

/// Whether the hub is to write the Work again, with the same Secrets in another form.
pub fn needs_resealing(work: &WorkView, protection: Protection, hub: KeyId) -> bool {
    let wanted = match protection {
        Protection::Sealed(agent) => Form::Sealed { opened_by: hub, agent },
        Protection::Clear => Form::Clear,
        Protection::Unknown => return false,
    };
    // The planner writes such a Work again, and made-up orders would run it without its policies.
    let is_readable = !matches!(work.orders.format, Format::Unreadable(_));
    is_readable && work.secret_forms.iter().any(|form| *form != wanted)
}
