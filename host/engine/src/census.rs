//! What a member reports of its Nodes, Pods and namespaces, and what the hub believes of that.
//!
//! ```text
//! Nodes, Pods ─▶ count ─┐
//! namespaces ───────────┴─▶ report ─▶ InternalMemberCluster ─▶ vet, conditions ─▶ MemberCluster
//! ```

mod amounts;
mod bounds;
mod copy;
mod count;
mod namespace;
mod report;
mod requests;
#[cfg(test)]
mod tests;

pub use copy::{conditions, vet};
pub use count::{Node, Pod, Totals};
pub use namespace::Namespace;
pub use report::{Census, Reading};
