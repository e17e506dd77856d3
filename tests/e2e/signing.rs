//! A hub that names trusted signers runs nothing that they have not signed, wherever the module comes from.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use base64::prelude::{BASE64_STANDARD, Engine};
use leeway_tests::registry::Registry;
use leeway_tests::{Cosign, Fleet, HUB_NAMESPACE, Object, Ran, SigningKey, User, bundle_of, guest, leeway, scratch};
use serde_json::{Value, json};

use crate::samples::*;

const MARKED: &str = "/metadata/labels/marked";
const ACTIVE: &str = "/status/active/module";

/// A guest with a digest of its own, by way of a custom section with this letter for a name.
pub fn variant(name: &str, letter: char) -> Vec<u8> {
    [fs::read(guest(name)).unwrap(), vec![0, 2, 1, letter as u8]].concat()
}

/// By rename, so that the hub never reads half of it.
fn put_file(file: &Path, contents: &[u8]) {
    let partial = file.with_file_name(".partial");
    fs::write(&partial, contents).unwrap();
    fs::rename(partial, file).unwrap();
}

/// Waits for the refusal, and checks that a new edit on the hub still goes through the last good version.
#[track_caller]
fn is_refused(shop: &Shop, policy: &Object, cause: &str, last_good: &Value) {
    policy.reports(cause);
    policy.reaches("Ready", "KeptLastGood");
    let colour = leeway_tests::unique("colour");
    shop.put(config_map("web", &colour));
    for member in shop.fleet.members() {
        let copy = shop.copy_on(&member.name, "ConfigMap", "web").becomes("/data/colour", colour.as_str());
        assert_eq!(copy.pointer(MARKED).unwrap(), "good");
    }
    assert_eq!((&policy.at(ACTIVE), policy.at("/status/signers")), (last_good, json!(["key release"])));
}

#[test]
fn an_unsigned_a_wrongly_signed_and_a_tampered_module_are_refused_and_the_last_good_one_runs_on() {
    let Some((cosign, registry)) = Cosign::find().zip(Registry::start()) else { return };
    let (release, stranger) = (cosign.key("release"), cosign.key("stranger"));
    let signers = SigningKey::trust(&[&release]);
    let fleet = Fleet::builder().push("east", "").pull("west", "").hub_flags(&["--trusted-signers", &signers]).start();
    let shop = Shop::on(&fleet, "signed");
    let set =
        |module: &str, mark: &str| fleet.policy(&shop.name, json!({"module": module, "settings": {"mark": mark}}));
    let file = |letter: char| {
        let file = fleet.module_dir.join(format!("{letter}.wasm"));
        put_file(&file, &variant("opinionated", letter));
        file
    };
    let bundle = release.sign_file(&file('a'));
    let policy = set("file:a.wasm", "good");
    policy.reaches("Ready", "Loaded");
    status_shows(&fleet.hub, "signed by key release");
    shop.put(config_map("web", "blue"));
    fleet.place(&shop.name, json!({"strategy": at_once()})).reaches("Available", "True");
    let good = policy.at(ACTIVE);

    let candidate = file('b');
    is_refused(&shop, &set("file:b.wasm", "bad"), "is not signed", &good);
    stranger.sign_file(&candidate);
    is_refused(&shop, &policy, "not signed by a trusted key", &good);
    put_file(&fleet.module_dir.join("a.wasm"), &variant("opinionated", 'x'));
    is_refused(&shop, &set("file:a.wasm", "bad"), "signs other content", &good);

    let store = |letter: char, data: Value| {
        let binary = json!({"p.wasm": BASE64_STANDARD.encode(variant("opinionated", letter))});
        let holder = json!({
            "apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "p"}, "binaryData": binary, "data": data,
        });
        fleet.hub.apply_in(HUB_NAMESPACE, holder);
    };
    store('c', json!({}));
    is_refused(&shop, &set("configmap:p/p.wasm", "bad"), "is not signed", &good);
    store('c', json!({"p.wasm.sigstore.json": bundle}));
    is_refused(&shop, &policy, "signs other content", &good);

    let address = registry.push("mine:1", &file('d'));
    is_refused(&shop, &set(&address, "bad"), "is not signed", &good);
    stranger.sign_artifact(&address);
    is_refused(&shop, &policy, "not signed by a trusted key", &good);
    let manifest: Value = fs::read_to_string(registry.file_of(&address)).unwrap().parse().unwrap();
    let layer = registry.file_of(manifest["layers"][0]["digest"].as_str().unwrap());
    put_file(&layer, &variant("opinionated", 'x'));
    release.sign_artifact(&address);
    is_refused(&shop, &policy, "pulling the module", &good);

    // The last good version's file and bundle no longer match, so it can come only from the store.
    fleet.hub_process().terminate();
    fleet.hub_process().start();
    is_refused(&shop, &policy, "pulling the module", &good);

    // A good signature is picked up with no edit, from a registry, a ConfigMap and a file.
    let web = shop.copy_on("west", "ConfigMap", "web");
    let address = registry.push("mine:2", &file('e'));
    set(&address, "registry").reports("is not signed");
    release.sign_artifact(&address);
    web.becomes(MARKED, "registry");
    set("configmap:p/p.wasm", "config-map").reports("signs other content");
    store('c', json!({"p.wasm.sigstore.json": release.sign_file(&file('c'))}));
    web.becomes(MARKED, "config-map");
    set("file:b.wasm", "file").reports("not signed by a trusted key");
    release.sign_file(&candidate);
    web.becomes(MARKED, "file");
}

#[test]
fn a_stored_module_is_verified_again_so_a_key_that_is_taken_away_holds_its_policy_on_hub_and_shard() {
    let Some(cosign) = Cosign::find() else { return };
    let (old, new) = (cosign.key("old"), cosign.key("new"));
    let fleet = Fleet::builder().push("east", "leeway.dev/shard=eu").idle().start();
    let start = |key: &SigningKey| {
        let flags = ["--trusted-signers", &SigningKey::trust(&[key])];
        [fleet.spawn_hub(&flags), fleet.spawn_hub(&[&flags[..], &["--shard", "eu"]].concat())]
    };
    let shop = Shop::on(&fleet, "revoked");
    let (module, file) = (fleet.module("opinionated"), fleet.module_dir.join("opinionated.wasm"));
    old.sign_file(&file);
    let processes = start(&old);
    let policy = fleet.policy(&shop.name, json!({"module": module}));
    policy.becomes("/status/signers", json!(["key old"]));
    shop.put(config_map("web", "blue"));
    shop.place(json!({})).reaches("Available", "True");
    assert!(processes.iter().all(|process| process.terminate().success()));

    fs::remove_file(bundle_of(&file)).unwrap();
    let web = shop.copy("ConfigMap", "web");
    web.patch(json!({"data": {"colour": "red"}}));
    shop.put(config_map("later", "blue"));
    let _processes = start(&new);
    let refusal = policy.reaches("Ready", "NeverLoaded").to_string();
    assert!(refusal.contains("the last good version no longer loads"), "{refusal}");
    assert_eq!(policy.at("/status/signers"), Value::Null);
    shop.work().reports("not signed by a trusted key");
    web.stays("/data/colour", "red");
    assert!(!shop.copy("ConfigMap", "later").exists());

    new.sign_file(&file);
    policy.becomes("/status/signers", json!(["key new"]));
    web.becomes("/data/colour", "blue");
    shop.copy("ConfigMap", "later").becomes(MARKED, "yes");
}

#[test]
fn an_undo_does_not_bring_back_a_module_from_before_signers_were_named() {
    let Some(cosign) = Cosign::find() else { return };
    let key = cosign.key("release");
    let fleet = Fleet::builder().pull("west", "").start();
    // One policy renders on the hub. The other runs in the agent alone, which checks no signature.
    let cases = [("opinionated", json!({})), ("scale-up", json!({"most": 5}))];
    let shops = cases.map(|(name, settings)| {
        let (shop, file) = (fleet.namespace(name), fleet.module_dir.join(format!("{name}.wasm")));
        let policy = fleet.policy(&shop, json!({"module": fleet.module(name), "settings": settings}));
        policy.reaches("Ready", "Loaded");
        fleet.hub.apply_in(&shop, config_map("web", "blue"));
        fleet.place(&shop, json!({"strategy": at_once()})).reaches("Available", "True");
        (name, shop, file, policy)
    });
    fleet.hub_process().terminate();
    let _hub = fleet.spawn_hub(&["--trusted-signers", &SigningKey::trust(&[&key])]);

    for (name, shop, file, policy) in shops {
        policy.reaches("Ready", "NeverLoaded");
        let (unsigned, work) = (policy.at(ACTIVE), fleet.work("west", &shop));
        let named = || work.at("/metadata/annotations/leeway.dev~1policies").to_string();
        let names = |digest: &Value, list: &String| list.contains(digest.as_str().unwrap());
        put_file(&file, &variant(name, 'b'));
        key.sign_file(&file);
        policy.reaches("Ready", "Loaded");
        let signed = policy.at(ACTIVE);
        leeway_tests::eventually("the signed module rolls out", named, |list| names(&signed, list));

        let mut undo = leeway();
        undo.args(["rollout", "undo", &shop, "--to-revision", "1", "--kubeconfig"]);
        Ran::of(undo.arg(fleet.hub.kubeconfig(User::Admin))).exits(0);
        fleet.placement(&shop).reports(&format!("{} is not signed", unsigned.as_str().unwrap()));
        leeway_tests::consistently("the Work keeps the signed module", named, |list| names(&signed, list));

        // What makes Leeway write less does not wait with the undo.
        fleet.placement(&shop).patch(json!({"spec": {"strategy": {"applyStrategy": {"type": "ReportDiff"}}}}));
        work.becomes("/spec/applyStrategy/type", "ReportDiff");
        assert!(names(&signed, &named()));

        // Signing the old module, under any policy, lets the undo go on.
        let old = fleet.module_dir.join(format!("old-{name}.wasm"));
        put_file(&old, &fs::read(guest(name)).unwrap());
        key.sign_file(&old);
        let spec = json!({"module": format!("file:old-{name}.wasm"), "settings": policy.at("/spec/settings")});
        fleet.policy(&format!("old-{name}"), spec);
        leeway_tests::eventually("the undo goes on", named, |list| names(&unsigned, list));
    }
}

#[test]
fn waiting_for_a_signature_plans_no_placement() {
    let Some((cosign, registry)) = Cosign::find().zip(Registry::start()) else { return };
    let signers = SigningKey::trust(&[&cosign.key("release")]);
    let fleet = Fleet::builder().hub_flags(&["--trusted-signers", &signers]).start();
    let tries = Arc::new(AtomicUsize::new(0));
    let counted = tries.clone();
    let front = registry.behind(move |_, request| {
        counted.fetch_add(request.head.contains("/referrers/").into(), Ordering::Relaxed);
        None
    });
    let name = fleet.namespace("bystander");
    fleet.place(&name, json!({})).reaches("Scheduled", "True");
    let address = registry.push("mine:1", &guest("opinionated")).replace(&registry.address, &front);
    fleet.policy("waiting", json!({"module": address})).reports("is not signed");

    let await_next_try = || {
        let so_far = tries.load(Ordering::Relaxed);
        leeway_tests::eventually("the hub looks again", || tries.load(Ordering::Relaxed), |now| *now > so_far);
    };
    let plans = || fleet.hub_process().metric("leeway_placement_reconciles_total", &[&name]) as usize;
    await_next_try();
    let settled = plans();
    await_next_try();
    leeway_tests::consistently("the placement is left alone", plans, |plans| *plans == settled);
}

#[test]
fn a_shadow_policy_and_the_hubs_own_files_need_a_signature_too() {
    let Some(cosign) = Cosign::find() else { return };
    let (key, folder) = (cosign.key("release"), scratch("policies"));
    let flags = ["--trusted-signers", &SigningKey::trust(&[&key]), "--policy", folder.to_str().unwrap()];
    let fleet = Fleet::builder().push("east", "").hub_flags(&flags).start();
    let shop = Shop::on(&fleet, "local");
    let shadow = fleet.policy(&shop.name, json!({"module": fleet.module("opinionated"), "mode": "Shadow"}));
    assert!(shadow.reaches("Ready", "NeverLoaded").to_string().contains("is not signed"));

    // That it is refused for its signature, and not for its content, shows that nothing tried to compile it.
    put_file(&folder.join("mine.wasm"), b"garbage");
    fleet.hub_process().logs("is not signed");
    put_file(&folder.join("mine.wasm"), &variant("opinionated", 'a'));
    shop.put(config_map("web", "blue"));
    shop.place(json!({})).reports("is not signed");
    key.sign_file(&folder.join("mine.wasm"));
    shop.copy("ConfigMap", "web").becomes(MARKED, "yes");
}
