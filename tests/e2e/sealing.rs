//! Works carry no Secret value, and members get theirs whatever happens to a key.

use base64::prelude::{BASE64_STANDARD, Engine};
use leeway_tests::{Fleet, HUB_NAMESPACE, Object, Ran, User, condition, leeway, optional_program};
use serde_json::{Value, json};

use crate::samples::*;

const TOKEN: &str = "/data/token";
const CONTENT_HASH: &str = "/metadata/annotations/leeway.dev~1content-hash";
const AGENT_KEY: &str = "/metadata/annotations/leeway.dev~1agent-key";

fn encoded(text: &str) -> String {
    BASE64_STANDARD.encode(text)
}

fn secret(value: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}, "data": {"token": encoded(value)}})
}

/// The seal on the Secret of a Work, or null.
fn seal_in(work: &Value) -> Value {
    let mut manifests = work["spec"]["workload"]["manifests"].as_array().into_iter().flatten();
    manifests.find(|it| it["kind"] == "Secret").map_or(Value::Null, |it| it["data"]["leeway.dev/sealed"].clone())
}

/// Waits until the Work has another seal than the `old` one, and its applier has this verdict on the Secret in it.
#[track_caller]
pub fn is_resealed(work: &Object, old: &Value, verdict: &str) -> Value {
    let seal = seal_in(&work.until("it is sealed afresh", |work| ![&Value::Null, old].contains(&&seal_in(work))));
    work.until(&format!("the Secret is {verdict}"), |work| {
        let mut entries = work["status"]["manifestConditions"].as_array().into_iter().flatten();
        condition(&work["status"], "Applied")["observedGeneration"] == work["metadata"]["generation"]
            && entries.any(|it| it["identifier"]["kind"] == "Secret" && condition(it, "Applied")["reason"] == verdict)
    });
    seal
}

fn repairs(copy: &Object, value: &str) {
    copy.patch(json!({"data": {"token": encoded("edited")}}));
    copy.becomes(TOKEN, encoded(value));
}

/// The text itself and in hex, and its base64 at each alignment, once and twice over.
fn forms_of(text: &str) -> Vec<String> {
    let in_base64 = |text: &str| {
        let whole_groups = |skipped: usize| encoded(&text[skipped..][..(text.len() - skipped) / 3 * 3]);
        [0, 1, 2].map(whole_groups)
    };
    let once = in_base64(text);
    let hex = text.bytes().map(|byte| format!("{byte:02x}")).collect();
    once.iter().flat_map(|form| in_base64(form)).chain(once.clone()).chain([text.to_owned(), hex]).collect()
}

#[test]
fn the_hubs_etcd_holds_a_secrets_values_only_in_secrets() {
    if optional_program("etcdctl").is_none() {
        return;
    }
    let canaries = ["canary-first-4f9q2x7k", "canary-second-8m3z6w1v", "canary-third-5t0c9h2j", "canary-note-7b1d4n8p"];
    let [first, second, third, noted] = canaries;
    let fleet = Fleet::builder().push("east", "").pull("west", "").controllers().start();
    let log = fleet.hub.etcd_log();
    let shop = Shop::on(&fleet, "canary");
    let copies = ["east", "west"].map(|member| shop.copy_on(member, "Secret", "db"));
    let mut strategy = mirroring("WorkAPI");
    strategy["applyStrategy"] = json!({"whenToApply": "IfNotDrifted"});
    let placement = fleet.placement(&shop.name);
    for (revision, value) in (1..).zip([first, second, third]) {
        shop.put(annotated(secret(value), "example.com/last-applied", noted));
        fleet.place(&shop.name, json!({"strategy": strategy}));
        for copy in &copies {
            let arrived = copy.becomes(TOKEN, encoded(value));
            assert_eq!(arrived["metadata"]["annotations"]["example.com/last-applied"], noted);
        }
        shop.schedule().becomes("/spec/lastGood", revision);
    }
    Ran::of(leeway().args(["rollout", "undo", &shop.name, "--kubeconfig"]).arg(fleet.hub.kubeconfig(User::Admin)))
        .exits(0);
    for (member, copy) in ["east", "west"].iter().zip(&copies) {
        copy.becomes(TOKEN, encoded(second));
        copy.patch(json!({"data": {"token": encoded(first)}}));
        fleet.work(member, &shop.name).reports("FoundDrifts");
    }
    assert!(shop.schedule().at("/spec/revisions").as_array().unwrap().len() >= 3);
    assert_eq!(placement.condition("SecretsSealed"), Value::Null);

    let versions = log.versions();
    let holds = |bytes: &[u8], form: &str| String::from_utf8_lossy(bytes).contains(form);
    for canary in canaries {
        let forms = forms_of(canary);
        let found = versions.iter().filter(|(_, bytes)| forms.iter().any(|form| holds(bytes, form)));
        let (secrets, others): (Vec<&String>, Vec<&String>) =
            found.map(|(key, _)| key).partition(|key| key.starts_with("/secrets/"));
        assert!(!secrets.is_empty(), "the search does not even find {canary} in its Secret");
        assert_eq!(others, Vec::<&String>::new(), "{canary} leaked");
    }

    // A plain hash of the manifests would confirm a guess.
    let works = versions.iter().filter(|(key, bytes)| key.contains("/works/") && holds(bytes, r#""kind":"Secret""#));
    let hashes: Vec<Value> = works
        .map(|(_, bytes)| serde_json::from_slice::<Value>(bytes).unwrap())
        .filter(|work| !seal_in(work).is_null())
        .map(|work| work["metadata"]["annotations"]["leeway.dev/content-hash"].clone())
        .collect();
    assert!(hashes.len() >= 8 && hashes.iter().all(|hash| hash.as_str().unwrap().starts_with("sealed:")), "{hashes:?}");
}

#[test]
fn an_agents_key_can_be_rotated_or_lost_and_what_cannot_be_opened_is_held() {
    let fleet = Fleet::builder().pull("east", "").start();
    let shop = Shop::on(&fleet, "agent-key");
    shop.put(secret("first"));
    let placement = shop.deliver(&[]);
    let (work, copy) = (shop.work(), shop.copy("Secret", "db"));
    let key = shop.east.object("Secret", format!("{HUB_NAMESPACE}/leeway-agent-key"));
    let (seal, written) = (seal_in(&work.get()), copy.at("/metadata/resourceVersion"));
    assert_eq!(seal["agentKey"], fleet.member_cluster("east").at(AGENT_KEY));

    // An unchanged Secret is not written again, though each seal is random.
    let hash = work.at(CONTENT_HASH);
    for process in [fleet.hub_process(), fleet.agent("east")] {
        process.terminate();
        process.start();
    }
    placement.patch(json!({"metadata": {"annotations": {"leeway.dev/paused": "true"}}}));
    placement.reaches("Paused", "True");
    work.stays(CONTENT_HASH, hash);
    assert_eq!(seal_in(&work.get()), seal);

    // A new key lets no new value past the pause.
    shop.put(secret("second"));
    placement.reaches("RolloutStarted", "False");
    key.delete();
    let rotated = is_resealed(&work, &seal, "Applied");
    assert_ne!(rotated["agentKey"], seal["agentKey"]);
    assert_eq!(rotated["agentKey"], fleet.member_cluster("east").at(AGENT_KEY));
    assert_eq!(copy.at("/metadata/resourceVersion"), written);

    fleet.hub_process().terminate();
    fleet.agent("east").terminate();
    key.delete();
    fleet.agent("east").start();
    shop.verdict("db", "SecretNotOpened");
    copy.stays("/metadata/resourceVersion", written);
    fleet.hub_process().start();
    is_resealed(&work, &rotated, "Applied");
    repairs(&copy, "first");
}

#[test]
fn the_hubs_key_can_be_rotated_or_lost_also_with_a_shard() {
    let fleet = Fleet::builder().push("east", "leeway.dev/shard=eu").pull("west", "").idle().start();
    let (hub, shard) = (fleet.spawn_hub(&[]), fleet.spawn_hub(&["--shard", "eu"]));
    fleet.hub.object("RoleBinding", "fleet-member-west/leeway-agent").appears();
    let _agent = fleet.spawn_agent("west", &[]);
    let shop = Shop::on(&fleet, "hub-key");
    shop.put(secret("first"));
    fleet.place(&shop.name, json!({"strategy": at_once()}));
    let works = ["east", "west"].map(|member| fleet.work(member, &shop.name));
    let copies = ["east", "west"].map(|member| shop.copy_on(member, "Secret", "db"));
    let key = fleet.hub.object("Secret", format!("{HUB_NAMESPACE}/leeway-hub-key"));
    let seals = works.each_ref().map(|work| is_resealed(work, &Value::Null, "Applied"));
    assert_eq!(seals.each_ref().map(|seal| seal["forAgent"].is_string()), [false, true]);
    let written = || copies.each_ref().map(|copy| copy.at("/metadata/resourceVersion"));
    let before = written();

    key.delete();
    let seals = [0, 1].map(|index| is_resealed(&works[index], &seals[index], "Applied"));

    hub.terminate();
    shard.terminate();
    key.delete();
    fleet
        .hub
        .apply_in(HUB_NAMESPACE, json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "leeway-hub-key"}}));
    shard.start();
    shop.verdict("db", "SecretNotOpened");
    hub.start();
    for (work, seal) in works.iter().zip(&seals) {
        is_resealed(work, seal, "Applied");
    }
    assert_eq!(written(), before);
    copies.iter().for_each(|copy| repairs(copy, "first"));
}

#[test]
fn a_new_key_does_not_pass_a_halted_rollout_on_from_a_canary_that_is_away() {
    let fleet = Fleet::builder().push("east", "").push("west", "").start();
    let shop = Shop::on(&fleet, "halted");
    shop.put(secret("first"));
    let (_, _, west) = shop.halt();
    shop.east.stop();
    fleet.member_cluster("east").reaches("Healthy", "False");

    let seal = seal_in(&shop.work().get());
    fleet.hub.object("Secret", format!("{HUB_NAMESPACE}/leeway-hub-key")).delete();
    shop.work().until("it is sealed afresh", |work| seal_in(work) != seal);
    west.stays(IMAGE, "shop/app:1");
}

#[test]
fn a_secret_that_waits_for_a_new_seal_does_not_fail_a_revision() {
    let fleet = Fleet::builder().pull("east", "").start();
    let shop = Shop::on(&fleet, "on-trial");
    shop.put(secret("first"));
    shop.put(deployment("app", 1));
    let placement = shop.place(at_once());
    placement.patch(json!({"metadata": {"annotations": {"leeway.dev/auto-rollback": "true"}}}));
    let app = shop.copy("Deployment", "app");
    app.make_available();
    shop.schedule().becomes("/spec/lastGood", 1);
    shop.put(with_image(deployment("app", 1), "shop/app:2"));
    app.becomes(IMAGE, "shop/app:2");

    fleet.hub_process().terminate();
    fleet.agent("east").terminate();
    shop.east.object("Secret", format!("{HUB_NAMESPACE}/leeway-agent-key")).delete();
    fleet.agent("east").start();
    shop.verdict("db", "SecretNotOpened");
    fleet.agent("east").terminate();
    fleet.hub_process().start();
    placement.reports("sealed to a key");
    shop.schedule().stays("/spec/rollback", Value::Null);

    fleet.agent("east").start();
    app.make_available();
    shop.schedule().becomes("/spec/lastGood", 2);
}

#[test]
fn only_an_operator_can_send_a_member_back_to_clear_values() {
    let fleet = Fleet::builder().pull("east", "").start();
    let shop = Shop::on(&fleet, "downgrade");
    shop.put(secret("first"));
    let placement = shop.deliver(&[]);
    let (work, member) = (shop.work(), fleet.member_cluster("east"));
    let seal = seal_in(&work.get());

    // This is how an agent of version 0.1 reports.
    fleet.agent("east").terminate();
    let registration = fleet.hub.object("InternalMemberCluster", "fleet-member-east/east");
    let mut agents = registration.at("/status/agentStatus");
    agents[0]["conditions"].as_array_mut().unwrap().retain(|it| it["type"] != "OpensSealedSecrets");
    registration.patch_status(json!({"agentStatus": agents}));
    placement.reaches("SecretsSealed", "AgentCannotOpen");
    status_shows(&fleet.hub, "cannot open sealed Secrets");
    shop.put(secret("second"));
    let resealed = seal_in(&work.until("it has the new value", |work| seal_in(work) != seal));
    assert_eq!(resealed["agentKey"], seal["agentKey"]);

    member.patch(json!({"metadata": {"annotations": {"leeway.dev/agent-key": null}}}));
    work.until("it has clear values", |work| work["spec"].to_string().contains(&encoded("second")));
    placement.reaches("SecretsSealed", "ClearValues");
    status_shows(&fleet.hub, "its Works carry Secrets' values in the clear");

    fleet.agent("east").start();
    is_resealed(&work, &Value::Null, "Applied");
    shop.copy("Secret", "db").becomes(TOKEN, encoded("second"));
    placement.until("nothing is clear", |it| !it["status"].to_string().contains("SecretsSealed"));
    assert_eq!(member.at(AGENT_KEY), seal["agentKey"]);
}

#[test]
fn a_secret_of_the_largest_size_still_fits_its_work() {
    let shop = Shop::shared("large-secret");
    let value: Vec<u8> = (0..=u8::MAX).cycle().take(1 << 20).collect();
    let mut large = secret("");
    large["data"]["token"] = BASE64_STANDARD.encode(value).into();
    shop.put(large.clone());
    shop.fleet.place(&shop.name, json!({"strategy": at_once()})).reaches("Available", "True");
    for member in ["east", "west"] {
        assert!(shop.copy_on(member, "Secret", "db").at(TOKEN) == large["data"]["token"]);
    }
}
