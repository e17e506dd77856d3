//! Deletes the stored modules that no policy, no revision and no Work refers to any more, and the rights to read them.

use std::collections::BTreeSet;
use std::time::Duration;

use super::Registry;
use crate::modules::store::label_of;

/// A module goes only when two looks in a row find no use for it, so a Work that is being written never loses one.
const EVERY: Duration = Duration::from_secs(15);

/// The modules in use, each with a namespace that needs it. That is empty for one that may be needed anywhere.
type Uses = BTreeSet<(String, String)>;

/// Never returns. It makes no request while nothing changes.
pub async fn run(registry: &Registry) {
    let (mut before, mut swept_for): (Option<Uses>, Option<Uses>) = (None, None);
    loop {
        tokio::time::sleep(EVERY).await;
        let now = uses(registry);
        let both: Option<Uses> = now.as_ref().zip(before.as_ref()).map(|(now, before)| now | before);
        if let Some(uses) = both.as_ref().filter(|_| both != swept_for) {
            let is_needed = |namespace: &str, label: &str| {
                let mut users =
                    uses.range((label.to_owned(), String::new())..).take_while(|(module, _)| module == label);
                users.any(|(_, user)| user.is_empty() || user == namespace || namespace == registry.namespace)
            };
            // Grants go first, since one that is left could have its copy made again.
            match registry.grants.sweep(is_needed).await.and(registry.store.sweep(is_needed).await) {
                Ok(()) => swept_for.clone_from(&both),
                Err(error) => tracing::warn!(%error, "could not clear away unused modules"),
            }
        }
        before = now;
    }
}

/// None while that is not known, or a policy is loading and may have stored a module that nothing names yet.
fn uses(registry: &Registry) -> Option<Uses> {
    if !(registry.objects.is_current() && registry.works.cache.is_current() && registry.schedules.is_current()) {
        return None;
    }
    let objects = registry.objects.all();
    let entries = registry.entries.read().clone();
    let mut modules: Vec<(String, String)> = Vec::new();
    for object in objects {
        entries
            .get(object.metadata.name.as_ref()?)
            .filter(|entry| entry.tried == (object.spec.clone(), registry.fetcher.stamp(&object.spec)))?;
        modules.extend(
            object.status.iter().flat_map(|status| &status.active).map(|spec| (spec.module.clone(), String::new())),
        );
    }
    modules.extend(registry.local.borrow().iter().map(|policy| (policy.version.spec.module.clone(), String::new())));
    for work in registry.works.cache.all() {
        for version in &work.orders.policies.versions {
            let digests = version.stored_settings().into_iter().chain(version.stored_module());
            modules.extend(digests.map(|digest| (digest.to_owned(), work.namespace().to_owned())));
        }
    }
    for schedule in registry.schedules.all() {
        let digests = schedule.spec.revisions.iter().flat_map(|revision| &revision.modules);
        modules.extend(digests.map(|digest| (digest.clone(), registry.namespace.clone())));
    }
    Some(modules.into_iter().map(|(module, user)| (label_of(&module).to_owned(), user)).collect())
}
