//! `policy push` and `oci://` addresses, against a real registry and `oras`.

use std::fs;
use std::path::Path;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use leeway_sandbox::digest_of;
use leeway_tests::registry::{LOGIN, Registry, Reply};
use leeway_tests::{Ran, guest, optional_program};
use serde_json::{Value, json};

use crate::support::Folder;

const MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";

fn with_module() -> (Folder, Vec<u8>) {
    let module = fs::read(guest("opinionated")).unwrap();
    (Folder::new().with("mine.wasm", &module), module)
}

fn oras(program: &Path, folder: &Folder, arguments: &str) -> Ran {
    let mut command = Command::new(program);
    command.current_dir(folder.path("")).env("DOCKER_CONFIG", folder.path(""));
    Ran::of(command.args(arguments.split(' ')).arg("--plain-http")).exits(0)
}

/// Pushes an index of the manifest at `address` to the same repository, and returns the index's address.
pub fn push_index(program: &Path, registry: &Registry, address: &str) -> String {
    let (repository, digest) = address.trim_start_matches("oci://").split_once('@').unwrap();
    let size = fs::read(registry.file_of(digest)).unwrap().len();
    let platform = json!({"architecture": "wasm", "os": "wasip2"});
    let entry = json!({"mediaType": MANIFEST, "digest": digest, "size": size, "platform": platform});
    let index =
        json!({"schemaVersion": 2, "mediaType": "application/vnd.oci.image.index.v1+json", "manifests": [entry]});
    let folder = Folder::new().with("index.json", index.to_string());
    oras(program, &folder, &format!("manifest push {repository}:index index.json"));
    format!("oci://{repository}@{}", digest_of(index.to_string().as_bytes()))
}

#[test]
fn what_is_pushed_is_a_standard_wasm_artifact() {
    let Some((registry, program)) = Registry::start().zip(optional_program("oras")) else { return };
    let (folder, module) = with_module();
    let address = registry.push("mine:1", &folder.path("mine.wasm"));
    let tag = format!("{}/mine:1", registry.address);
    assert!(address.ends_with(oras(&program, &folder, &format!("resolve {tag}")).out.trim()));

    let manifest = oras(&program, &folder, &format!("manifest fetch {tag}")).json();
    assert_eq!(manifest["mediaType"], MANIFEST);
    assert_eq!(manifest["config"]["mediaType"], "application/vnd.wasm.config.v0+json");
    assert_eq!(manifest["layers"][0]["mediaType"], "application/wasm");
    let config = oras(&program, &folder, &format!("manifest fetch-config {tag}")).json();
    assert_eq!([&config["architecture"], &config["os"]], ["wasm", "wasip2"]);
    assert_eq!(config["layerDigests"], json!([digest_of(&module)]));
    assert!(config["component"]["exports"].to_string().contains("leeway:policy/render"), "{config}");
    assert!(config["component"]["imports"].to_string().contains("wasi:"), "{config}");
    oras(&program, &folder, &format!("pull {tag}"));
    assert!(fs::read(folder.path("policy.wasm")).unwrap() == module);
}

#[test]
fn an_index_and_what_version_0_1_pushed_are_pulled() {
    let Some((registry, program)) = Registry::start().zip(optional_program("oras")) else { return };
    let (folder, module) = with_module();
    let index = push_index(&program, &registry, &registry.push("mine:1", &folder.path("mine.wasm")));
    folder.run(&format!("policy inspect {index}")).exits(0).prints(&digest_of(&module));

    let config = json!({
        "created": "1970-01-01T00:00:00Z", "architecture": "wasm", "os": "wasip2",
        "layerDigests": [digest_of(&module)], "component": {},
    });
    let config = config.to_string();
    let describe = |kind: &str, blob: &[u8]| json!({"mediaType": kind, "digest": digest_of(blob), "size": blob.len()});
    let manifest = json!({
        "schemaVersion": 2,
        "config": describe("application/vnd.wasm.config.v0+json", config.as_bytes()),
        "layers": [describe("application/wasm", &module)],
    });
    let folder = folder.with("old-config.json", config).with("old.json", manifest.to_string());
    let repository = format!("{}/mine", registry.address);
    oras(&program, &folder, &format!("blob push {repository} old-config.json"));
    oras(&program, &folder, &format!("manifest push --media-type {MANIFEST} {repository}:old old.json"));
    let address = format!("oci://{repository}@{}", digest_of(manifest.to_string().as_bytes()));
    folder.run(&format!("policy inspect {address}")).exits(0).prints(&digest_of(&module));
}

#[test]
fn a_manifest_and_a_list_of_referrers_are_read_only_up_to_a_limit() {
    let Some(registry) = Registry::start() else { return };
    let address = registry.push("mine:1", &guest("opinionated"));
    let padded = |json: &str, kib: usize| format!("{json}{}", " ".repeat(kib << 10));
    let inspect = |address: &str, path: &'static str, body: String| {
        let front = registry.behind(move |_, request| {
            request.head.contains(path).then(|| Reply { body: body.clone(), ..Reply::json(200, &Value::Null) })
        });
        Folder::new().run(&format!("policy inspect {}", address.replace(&registry.address, &front)))
    };
    let manifest = padded(&fs::read_to_string(registry.file_of(&address)).unwrap(), 128);
    let large = format!("oci://{}/mine@{}", registry.address, digest_of(manifest.as_bytes()));
    inspect(&large, "/manifests/sha256:", manifest).exits(2).complains("limit of 128 KiB");
    let index = padded(r#"{"schemaVersion": 2, "manifests": []}"#, 4096);
    for path in ["/referrers/", "/manifests/sha256-"] {
        inspect(&address, path, index.clone()).prints("limit of 4096 KiB");
    }
}

#[test]
fn a_registry_that_refuses_chunks_takes_a_push() {
    let Some(registry) = Registry::start() else { return };
    let front = registry.behind(|_, request| request.head.starts_with("PATCH").then(|| Reply::json(416, &Value::Null)));
    let (folder, module) = with_module();
    folder.run(&format!("policy push {front}/mine:1 mine.wasm")).exits(0);
    assert!(fs::read(registry.file_of(&digest_of(&module))).unwrap() == module);
}

#[test]
fn a_teams_login_is_used_for_its_own_repositories_alone() {
    let Some(registry) = Registry::start_with_password() else { return };
    let (address, login) = (&registry.address, |login: &str| json!({"auth": BASE64_STANDARD.encode(login)}));
    let auths = json!({format!("{address}/ants"): login("ants:other"), format!("{address}/bees"): login(LOGIN)});
    let folder = with_module().0.with("config.json", json!({"auths": auths}).to_string());
    let pinned = folder.run(&format!("policy push {address}/bees/mine:1 mine.wasm")).exits(0).out;
    folder.run(&format!("policy inspect {pinned}")).exits(0).prints("opinionated");
    folder.run(&format!("policy push {address}/bees-too/mine:1 mine.wasm")).exits(2).complains("401");
}

#[test]
fn an_identity_token_is_traded_for_an_access_token_and_never_printed() {
    let Some(registry) = Registry::start() else { return };
    let front = registry.behind(|address, request| {
        if request.head.starts_with("POST /token ") {
            let form = String::from_utf8_lossy(&request.body).replace("%5F", "_").replace("%3A", ":");
            let wanted =
                ["grant_type=refresh_token", "refresh_token=made%2Bup", "service=test", "repository:mine:pull"];
            return Some(match wanted.iter().all(|field| form.contains(field)) {
                true => Reply::json(200, &json!({"access_token": "granted"})),
                false => Reply::json(401, &json!({"refused": form})),
            });
        }
        let header = format!(r#"WWW-Authenticate: Bearer realm="http://{address}/token",service="test""#);
        (!request.head.contains("Bearer granted")).then(|| Reply { status: 401, header, body: String::new() })
    });
    let logins = |token: &str| {
        json!({"auths": {&front: {"auth": BASE64_STANDARD.encode("nobody:"), "identitytoken": token}}}).to_string()
    };
    let folder = with_module().0.with("config.json", logins("made+up"));
    let address = folder.run(&format!("policy push {front}/mine:1 mine.wasm")).exits(0).out;
    folder.run(&format!("policy inspect {address}")).exits(0).prints("opinionated");
    let ran = folder.with("config.json", logins("expired")).run(&format!("policy inspect {address}"));
    ran.exits(2).complains("the token service answered 401").never_says("expired");
}
