//! Marked Secret values are planted everywhere they can be, and then looked for everywhere they must not be.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use leeway_tests::{Fleet, Ran, User, leeway, scratch};
use serde_json::json;

use crate::samples::*;

const MARKS: [&str; 6] = [
    "mark-in-data-7q2x",
    "mark-in-override-9k4z",
    "mark-in-last-applied-3j8w",
    "mark-on-member-5t1v",
    "mark-in-envelope-6h0c",
    "73915468",
];

#[test]
fn no_secret_value_reaches_status_events_logs_metrics_recordings_or_diffs() {
    let [in_data, in_override, in_annotation, on_member, in_envelope, number] = MARKS;
    let recordings = scratch("recordings");
    let fleet = Fleet::builder().push("east", "").idle().start();
    let mut command = leeway();
    command.env("RUST_LOG", "trace").args(["hub", "--kubeconfig"]).arg(fleet.hub.kubeconfig(User::Leeway));
    command.arg("--module-dir").arg(&fleet.module_dir).arg("--record").arg(&recordings);
    let hub = leeway_tests::Leeway::spawn("hub", command);
    let shop = Shop::on(&fleet, "secrets");
    let logger = |reads: bool| json!({"module": fleet.module("opinionated"), "settings": {"logs": true}, "readSecrets": reads, "match": {"placements": [shop.name]}});
    fleet.policy("masked", logger(false)).reaches("Ready", "True");
    fleet.policy("reader", logger(true)).reaches("Ready", "True");

    let encoded = |text: &str| BASE64_STANDARD.encode(text);
    let last_applied = json!({"kubectl.kubernetes.io/last-applied-configuration": in_annotation});
    let secret = |name: &str, value: &str| json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name, "annotations": last_applied}, "data": {"token": encoded(value)}});
    let refused = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "refused"}, "stringData": {"token": in_envelope, "pin": number.parse::<u64>().unwrap()}});
    let inputs = [
        secret("db", in_data),
        overriding("Secret", "db", setting("/data/extra", &encoded(in_override))),
        envelope(&shop.name, "bundle", &[refused]),
    ];
    inputs.iter().for_each(|object| shop.put(object.clone()));
    shop.put(secret("theirs", in_data));
    shop.plant(secret("theirs", on_member));
    let placement = shop.place_with(
        json!({"whenToApply": "IfNotDrifted", "whenToTakeOver": "IfNoDiff", "comparisonOption": "FullComparison"}),
    );
    let db = shop.copy("Secret", "db");
    assert_eq!(db.becomes("/data/extra", encoded(in_override))["data"]["token"], encoded(in_data));

    let mut seen = vec![shop.verdict("theirs", "FailedToTakeOver").to_string()];
    db.patch(json!({"metadata": {"annotations": last_applied}, "data": {"token": encoded(on_member), "extra": null}, "immutable": true}));
    seen.push(shop.verdict("db", "FoundDrifts").to_string());
    assert!(seen.iter().all(|entry| entry.contains("(redacted for security reasons)")));
    shop.place_with(json!({}));
    shop.verdict("db", "ManifestApplyFailed");
    seen.push(placement.reports("withheld").to_string());
    shop.put(overriding("Secret", "db", setting("/no/parent", in_override)));
    seen.push(placement.reaches("Overridden", "False").to_string());

    let file = scratch("input").join("fleet.json");
    let items = [&inputs[..], &[fleet.member_cluster("east").get()]].concat();
    fs::write(&file, json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string()).unwrap();
    for format in ["text", "json"] {
        let mut diff = leeway();
        diff.args(["diff", "-n", &shop.name, "-o", format, "--kubeconfig"])
            .arg(shop.east.kubeconfig(User::Leeway))
            .arg("-f")
            .arg(&file);
        let ran = Ran::of(&mut diff).exits(1).prints("/data/token");
        seen.extend([ran.out, ran.err]);
    }

    for kind in ["Work", "ClusterResourcePlacement", "WasmPolicy", "MemberCluster"] {
        seen.extend(fleet.hub.list(kind, "").iter().map(|object| object["status"].to_string()));
    }
    seen.extend(
        [json!(fleet.hub.list("Event", "")), json!(shop.east.list("AppliedWork", ""))].map(|list| list.to_string()),
    );
    let recorded: String =
        fs::read_dir(&recordings).unwrap().map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    assert!(recorded.contains("LEEWAYMASK") && hub.log().contains("LEEWAYMASK") && hub.log().contains("withheld"));
    seen.extend([recorded, hub.log(), hub.metrics()]);
    for mark in MARKS.iter().flat_map(|mark| [mark.to_string(), encoded(mark), encoded(&encoded(mark))]) {
        assert_eq!(seen.iter().position(|text| text.contains(&mark)), None, "{mark} leaked");
    }
}
