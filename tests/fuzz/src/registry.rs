//! The parsers of what comes with a module. Each check gives up on input that the parser refuses.

use std::sync::LazyLock;

use leeway_controller::signing::{Signature, Signers, SignersFile};
use serde_json::json;

/// Of the texts `good` and `bad`. The key has signed the first, and a manifest that names it.
const GOOD: &str = "sha256:770e607624d689265ca6c44884d0807d9b054d23c473c106c72be9de08b7376c";
const BAD: &str = "sha256:2f05d4b689d270cafb02285f35f44866f7dc8a2d368a3f9d1124373eeab31fb1";

static SIGNERS: LazyLock<Signers> = LazyLock::new(|| {
    let file = json!({"keys": [{"name": "seeds", "publicKey": include_str!("signer.pub")}]});
    serde_json::from_value::<SignersFile>(file).expect("it has their form").try_into().expect("it is a key")
});

/// Manifests on the first line, between spaces, and then bundles. Nothing passes for a module that was not signed.
pub fn bundle(text: &str) -> Option<()> {
    let (manifests, bundles) = text.split_once('\n')?;
    let mut signatures = Signature::all_in(bundles.as_bytes()).ok()?;
    for signature in &mut signatures {
        signature.manifests = manifests.split_terminator(' ').map(String::from).collect();
        drop(signature.claimed_signer());
    }
    assert!(SIGNERS.verify(BAD, &signatures).is_err());
    assert_eq!(SIGNERS.verify(GOOD, &signatures).ok()?.len(), 1);
    Some(())
}

/// A key of `auths` on the first line, then an address. A login never goes to a host or a path that its key lacks.
pub fn logins(text: &str) -> Option<()> {
    let (key, address) = text.split_once('\n')?;
    let reference: oci_client::Reference = address.parse().ok()?;
    if !crate::oci::has_login(key, &reference) {
        return None;
    }
    let (host, path) = {
        let key = key.split_once("://").map_or(key, |(_, rest)| rest);
        key.split_once('/').unwrap_or((key, ""))
    };
    assert!(host.contains('*') || [reference.registry(), reference.resolve_registry()].contains(&host));
    let last = path.trim_end_matches('/').rsplit('/').next()?;
    assert!(["", "v1", "v2"].contains(&last) || reference.repository().split('/').any(|segment| segment == last));
    Some(())
}
