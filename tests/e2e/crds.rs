//! What an API server makes of the CRDs.

use leeway_tests::Fleet;
use serde_json::json;

#[test]
fn crds_default_and_validate_a_member() {
    let fleet = Fleet::builder().idle().start();
    let member = fleet.join_pull("east", "region=eu");
    assert_eq!(member.at("/spec/heartbeatPeriodSeconds"), 60);

    let refusal = member.try_patch("", json!({"spec": {"heartbeatPeriodSeconds": 0}})).unwrap_err();
    assert!(refusal.code == 422 && refusal.message.contains("heartbeatPeriodSeconds"), "{refusal:?}");
}
