//! A placement that is renamed loses its overrides a moment before it is deleted. Its objects must not change in that
//! moment, or their pods would be replaced twice.

use std::collections::HashSet;

use leeway_api::ObjectId;
use leeway_api::overrides::{Override, PlacementScope};
use leeway_api::placement::PlacementId;
use leeway_engine::Object;

use super::plan::Step;
use super::{LOOK_AGAIN, Memory, Pass, Site};

impl Pass<'_> {
    /// The step to take in place of a delivery, if the placement may be on its way out.
    pub(super) fn wait_for_rename(&self, site: Site, memory: &Memory) -> Option<Step> {
        let (departed, at) = &memory.renders.departed;
        site.standing_works().next()?;
        if !self.is_quiet_since(*at) {
            return Some(Step::Settling);
        }
        let overrides = departed.iter().filter_map(|id| {
            self.hub.overrides[usize::from(id.namespace.is_some())]
                .get(id.namespace.as_deref().unwrap_or_default(), &id.name)
        });
        let wants_our_objects = |other: &PlacementId| {
            let works = self.hub.works.of(other).remove(site.member.name()).unwrap_or_default();
            let theirs: HashSet<&ObjectId> = works.iter().flat_map(|work| &work.objects).map(Object::id).collect();
            other != self.id
                && site.placed().any(|(_, object)| !object.id().kind.is_namespace() && theirs.contains(object.id()))
        };
        let successor = overrides.filter_map(|given| placement_named_by(&given)).find(wants_our_objects)?;
        self.look_again(LOOK_AGAIN);
        Some(Step::Unsynchronized(format!(
            "its overrides now name {successor}, which wants the same objects; delete one of the two placements"
        )))
    }
}

fn placement_named_by(given: &Override) -> Option<PlacementId> {
    let reference = given.placement.as_ref()?;
    let namespace = given.id.namespace.clone().filter(|_| reference.scope == PlacementScope::Namespaced);
    Some(PlacementId { namespace, name: reference.name.clone() })
}
