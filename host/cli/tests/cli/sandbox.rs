//! Real guests that misbehave are stopped, and harm nothing else.

use std::io::ErrorKind;
use std::net::TcpListener;

use leeway_tests::Ran;
use serde_json::{Value, json};

use crate::support::Folder;

const MIB: usize = 1 << 20;

fn render(mut settings: Value, limits: Value) -> Ran {
    settings["cluster"] = "east".into();
    Folder::fleet().with_bad_policy(json!({"settings": settings, "limits": limits})).run("render -f hub -o json")
}

/// `west` shares the batch with `east`, and is then served by a later call in the same process.
#[track_caller]
fn assert_stopped(settings: Value, limits: Value, cause: &str) -> Ran {
    let ran = render(settings, limits).exits(2).complains("ConfigMap shop/web on east: policy bad ").complains(cause);
    assert!(ran.cluster("east")["objects"].is_null());
    assert_eq!(ran.cluster("west")["objects"][0]["data"], json!({"colour": "blue"}));
    ran
}

#[test]
fn a_loop_runs_out_of_fuel() {
    let spin = || json!({"does": "loop"});
    assert_stopped(spin(), json!({"timeoutSeconds": 60}), "ran out of fuel (limits.fuel is 2000000000)");
    assert_stopped(spin(), json!({"fuel": 5_000_000}), "ran out of fuel (limits.fuel is 5000000)");
}

#[test]
fn a_loop_with_fuel_to_spare_runs_out_of_time() {
    let limits = json!({"fuel": 100_000_000_000_u64, "timeoutSeconds": 1});
    assert_stopped(json!({"does": "loop"}), limits, "ran past its time limit (limits.timeoutSeconds is 1)");
}

#[test]
fn sleeping_counts_as_time() {
    assert_stopped(json!({"does": "sleep"}), json!({}), "sleep past its time limit (limits.timeoutSeconds is 10)");
}

#[test]
fn memory_is_limited() {
    let hoard = |bytes| json!({"does": "hoard", "bytes": bytes});
    assert_stopped(hoard(300 * MIB), json!({}), "ran out of memory (limits.memoryMiB is 256)");
    assert_stopped(hoard(8 * MIB), json!({"memoryMiB": 4}), "ran out of memory (limits.memoryMiB is 4)");
    render(hoard(300 * MIB), json!({"memoryMiB": 400})).exits(0);
}

#[test]
fn output_is_limited() {
    let pad = |bytes| json!({"does": "pad", "bytes": bytes});
    assert_stopped(pad(33 * MIB), json!({}), "too much output (limits.outputMiB is 32)");
    assert_stopped(pad(2 * MIB), json!({"outputMiB": 1}), "too much output (limits.outputMiB is 1)");
    render(pad(2 * MIB), json!({"outputMiB": 3})).exits(0);
}

#[test]
fn logs_are_limited() {
    let log = |bytes| json!({"does": "log", "bytes": bytes});
    assert_stopped(log(100 << 10), json!({}), "too many logs (limits.logKiB is 64)");
    assert_stopped(log(2 << 10), json!({"logKiB": 1}), "too many logs (limits.logKiB is 1)");
    render(log(100 << 10), json!({"logKiB": 128})).exits(0).complains("[bad] xxx");
}

#[test]
fn no_limit_passes_its_ceiling() {
    for field in ["fuel", "timeoutSeconds", "memoryMiB", "outputMiB", "logKiB"] {
        for value in [0, i64::MAX] {
            render(json!({}), json!({field: value}))
                .exits(2)
                .complains(&format!("limits.{field}: it must be from 1 to"));
        }
    }
}

#[test]
fn both_stacks_overflow_safely() {
    assert_stopped(json!({"does": "recurse"}), json!({}), "overflowed its stack");
    assert_stopped(json!({"does": "recurse-with-large-frames"}), json!({}), "stack overflow");
}

#[test]
fn a_panic_shows_its_message() {
    assert_stopped(json!({"does": "panic"}), json!({}), "the policy gave up");
    assert_stopped(json!({"does": "exit"}), json!({}), "it exited");
}

#[test]
fn garbage_is_refused() {
    let answer = |value| json!({"does": "answer-garbage", "value": value});
    assert_stopped(answer(Value::Null), json!({}), "gave a bad answer: it is not JSON");
    assert_stopped(answer(json!("{\"kind\":")), json!({}), "gave a bad answer: it is not an object");
    assert_stopped(json!({"does": "answer-twice"}), json!({}), "gave a bad answer: it has 2 verdicts for 1 clusters");
}

#[test]
fn identity_and_owners_cannot_change() {
    for (target, value, what) in [
        ("/apiVersion", json!("example.com/v1"), "group"),
        ("/kind", json!("Secret"), "kind"),
        ("/metadata/namespace", json!("kube-system"), "namespace"),
        ("/metadata/name", json!("other"), "name"),
        ("/metadata/ownerReferences", json!([{"kind": "Pod", "name": "owner"}]), "owners"),
    ] {
        let settings = json!({"does": "set", "target": target, "value": value});
        assert_stopped(settings, json!({}), &format!("it changes the object's {what}, which no policy may do"));
    }
}

#[test]
fn a_file_is_out_of_reach() {
    let folder = Folder::new().with("private.txt", "for nobody else");
    let settings = json!({"does": "read-file", "target": folder.path("private.txt")});
    assert_stopped(settings, json!({}), "tried to use a file").never_says("for nobody else");
}

#[test]
fn a_socket_is_out_of_reach() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let settings = json!({"does": "connect", "target": listener.local_addr().unwrap()});
    assert_stopped(settings, json!({}), "tried to use a network socket");
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn environment_clock_and_randomness_are_fixed() {
    let report = || {
        let ran = render(json!({"does": "report-surroundings"}), json!({})).exits(0);
        ran.cluster("east")["objects"][0]["data"].take()
    };
    let first = report();
    assert_eq!([&first["variables"], &first["arguments"], &first["epochSeconds"]], ["0"; 3]);
    assert!(first["random"].is_string() && first["slept"].is_string());
    assert_eq!(first, report());
}
