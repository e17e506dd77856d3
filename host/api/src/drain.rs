//! What `leeway drain` writes on a member, and what a placement's status says of it.

use crate::cluster::{MemberCluster, Taint, TaintEffect};
use crate::condition::{self, Condition};
use crate::{annotation, keys};

/// A placement's condition while a drained member still has it. Its message is a [`Report`] for each, one a line.
pub const DRAINING: &str = "Draining";

const LEAVES: &str = " is being drained: ";
const STAYS: &str = " cannot be drained: ";

/// KubeFleet's, so that `kubectl fleet uncordoncluster` ends a drain too.
pub fn cordon() -> Taint {
    Taint { key: "cordon-key".into(), value: "cordon-value".into(), effect: TaintEffect::NoSchedule }
}

pub fn is_drained(member: &MemberCluster) -> bool {
    names_it(member, keys::DRAIN) && member.spec.taints.contains(&cordon())
}

/// Whether the drain may remove a large placement with no approval of its own.
pub fn approves_removals(member: &MemberCluster) -> bool {
    names_it(member, keys::DRAIN_APPROVED)
}

/// A request names the member's UID, so that a copied manifest or a restored one asks for nothing.
fn names_it(member: &MemberCluster, key: &str) -> bool {
    annotation(&member.metadata, key).is_some_and(|uid| Some(uid) == member.metadata.uid.as_deref())
}

/// Why one placement is still on a drained member.
#[derive(Clone, Debug, PartialEq)]
pub enum Report {
    /// It will go by itself.
    Leaves(String),
    /// It stays until someone acts.
    Stays(String),
}

impl Report {
    /// For a removal that has begun.
    pub fn out_of_reach() -> Self {
        Self::Stays("the member is out of reach, and its objects are removed when it returns".into())
    }

    pub fn to_line(&self, member: &str) -> String {
        let (verb, why) = match self {
            Self::Leaves(why) => (LEAVES, why),
            Self::Stays(why) => (STAYS, why),
        };
        format!("{member}{verb}{}", why.replace(['\n', '\r'], " "))
    }

    /// From a placement's conditions.
    pub fn on(member: &str, conditions: &[Condition]) -> Option<Self> {
        condition::find(conditions, DRAINING)?.message.lines().find_map(|line| {
            let rest = line.strip_prefix(member)?;
            let leaves = rest.strip_prefix(LEAVES).map(|why| Self::Leaves(why.to_owned()));
            leaves.or_else(|| Some(Self::Stays(rest.strip_prefix(STAYS)?.to_owned())))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_report_is_read_back_for_its_own_member_alone() {
        let forged = format!("an agent says\neast{LEAVES}soon");
        let lines = [Report::Stays(forged).to_line("east-2"), Report::Stays("it is named".into()).to_line("east")];
        let conditions = [condition::new(DRAINING, true, DRAINING, &lines.join("\n"), None)];
        assert_eq!(Report::on("east", &conditions), Some(Report::Stays("it is named".into())));
        assert_eq!(Report::on("west", &conditions), None);
    }
}
