//! `policy new`, `build`, `inspect` and `push`, as far as they go without a toolchain or a registry.
//! scripts/check-templates.sh builds the templates.

use std::fs::{self, File};
use std::time::SystemTime;

use leeway_tests::{Ran, checkout, guest};

use crate::support::{Folder, wasm_policy};

const LANGUAGES: [(&str, &str, &str); 4] = [
    ("rust", "src/lib.rs", "rustc was not found; install Rust"),
    ("python", "policy.py", "python3 was not found; install Python"),
    ("javascript", "policy.js", "npm was not found; install Node.js"),
    ("go", "policy.go", "go was not found; install Go"),
];

#[test]
fn a_new_policy_has_its_name_the_contract_and_cases() {
    for (language, source, _) in LANGUAGES {
        let folder = Folder::new();
        folder.run(&format!("policy new team/eu-only --lang {language}")).exits(0).prints(source);
        assert!(folder.read(&format!("team/eu-only/{source}")).contains("\"eu-only\""));
        let contract = fs::read_to_string(checkout().join("wit/policy.wit")).unwrap();
        assert_eq!(folder.read("team/eu-only/leeway/wit/policy.wit"), contract);
        assert!(folder.read("team/eu-only/.gitignore").contains("*.wasm"));
        assert!(folder.read("team/eu-only/cases/region.yaml").contains("cases:"));
    }
}

#[test]
fn new_overwrites_nothing_and_checks_the_name() {
    let folder = Folder::new().with("mine/src/lib.rs", "precious");
    folder.run("policy new mine").exits(2).complains("mine exists and is not empty");
    assert_eq!(folder.read("mine/src/lib.rs"), "precious");
    folder.run("policy new My_Policy").exits(2).complains("lower-case letters, digits and dashes");
    assert!(!folder.path("My_Policy").exists());
}

#[test]
fn build_names_the_toolchain_that_is_missing() {
    for (language, _, advice) in LANGUAGES {
        let folder = Folder::new();
        folder.run(&format!("policy new mine --lang {language}")).exits(0);
        let mut build = folder.command("policy build");
        Ran::of(build.current_dir(folder.path("mine")).env("PATH", folder.path("empty"))).exits(2).complains(advice);
    }
}

#[test]
fn outside_a_project_the_commands_say_how_to_start() {
    Folder::new().run("policy build").exits(2).complains("`leeway policy new NAME`");
    Folder::new().run("policy inspect").exits(2).complains("a .wasm file or builtin:NAME");
}

#[test]
fn a_missing_or_stale_build_is_pointed_out() {
    let folder = Folder::new();
    folder.run("policy new mine").exits(0);
    let inspect = || Ran::of(folder.command("policy inspect").current_dir(folder.path("mine")));
    inspect().exits(2).complains("there is no mine.wasm yet; run `leeway policy build`");
    fs::copy(guest("misbehave"), folder.path("mine/mine.wasm")).unwrap();
    inspect().exits(0).never_says("warning");
    File::open(folder.path("mine/mine.wasm")).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    inspect().exits(0).complains("is newer than mine.wasm");
}

#[test]
fn inspect_shows_hooks_imports_digest_and_size() {
    let bytes = fs::read(guest("misbehave")).unwrap();
    (Folder::new().with_misbehave().run("policy inspect misbehave.wasm").exits(0))
        .prints("name:     misbehave\n")
        .prints("hooks:    describe, render, tolerate, drift, takeover\n")
        .prints("wasi:sockets/tcp@0.2")
        .prints(&leeway_sandbox::digest_of(&bytes))
        .prints(&format!("({} bytes)", bytes.len()));
    Folder::new().run("policy inspect builtin:autoscaler").exits(0).prints("autoscaling/v2 HorizontalPodAutoscaler");
}

#[test]
fn inspect_takes_a_required_setting_for_no_failure() {
    let printed = Folder::new().run("policy inspect builtin:images").exits(0).never_says("failed").out;
    let opening = "name:     images\nhooks:    describe, render\nsettings: required (missing field `rules`)\n";
    assert!(printed.starts_with(opening), "{printed}");
}

#[test]
fn inspect_says_that_a_policys_own_settings_are_refused() {
    let policy = wasm_policy("mirror", serde_json::json!({"module": "builtin:images", "settings": {"rules": 1}}));
    let ran = Folder::new().with("policy.yaml", policy).run("policy inspect policy.yaml");
    ran.exits(0).prints("settings: refused (").never_says("required");
}

#[test]
fn push_refuses_a_bad_module_or_reference_before_it_connects() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let registry = listener.local_addr().unwrap();
    let folder = Folder::new().with("notes.wasm", "text");
    folder.run(&format!("policy push {registry}/mine:v1 notes.wasm")).exits(2).complains("it is not WebAssembly");
    let pinned = format!("{registry}/mine@sha256:{}", "0".repeat(64));
    folder.run(&format!("policy push {pinned} builtin:images")).exits(2).complains("push to a tag");
    assert!(listener.accept().is_err());
}
