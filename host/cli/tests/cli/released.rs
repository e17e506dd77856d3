//! A component that was built against version 0.1's WIT still loads and answers.
//!
//! `released/policy.wit` is that WIT as it was released. Never edit it.

use wit_component::{ComponentEncoder, StringEncoding};

use crate::support::Folder;

const HOOKS: [&str; 5] = ["render", "tolerate", "drift", "takeover", "remove"];

/// This hook returns the error `reached`. The others answer with zeroed memory, which is a pass.
fn component(failing: &str) -> Vec<u8> {
    // An answer with a 64-bit field has its payload at eight bytes, and the others at four.
    let error = if failing == "tolerate" { 144 } else { 128 };
    let export = |hook: &str| {
        let (name, answer) = (format!("leeway:policy/{hook}@0.1.0#{hook}"), if hook == failing { error } else { 0 });
        format!(r#"(func (export "{name}") (param i32 i32) (result i32) i32.const {answer})"#)
    };
    let hooks = HOOKS.map(export).concat();
    let mut core = wat::parse_str(format!(
        r#"(module
            (memory (export "memory") 1)
            (data (i32.const 128) "\01\00\00\00" "\00\01\00\00" "\07\00\00\00")
            (data (i32.const 144) "\01\00\00\00\00\00\00\00" "\00\01\00\00" "\07\00\00\00")
            (data (i32.const 256) "reached")
            (func (export "cabi_realloc") (param i32 i32 i32 i32) (result i32) i32.const 1024)
            {} {hooks})"#,
        export("describe")
    ))
    .unwrap();
    let mut contract = wit_parser::Resolve::default();
    let package = contract.push_source("policy.wit", include_str!("released/policy.wit")).unwrap();
    let world = contract.select_world(&[package], Some("policy")).unwrap();
    wit_component::embed_component_metadata(&mut core, &contract, world, StringEncoding::UTF8).unwrap();
    ComponentEncoder::default().module(&core).unwrap().encode().unwrap()
}

/// A hook's types are checked only when it is called.
#[test]
fn each_released_hook_can_be_called() {
    let (object, error) = ("{apiVersion: v1, kind: ConfigMap, metadata: {name: web}}", "{error: 'failed: reached'}");
    for hook in HOOKS {
        let key = if hook == "remove" { "live" } else { "object" };
        let expect = if hook == "render" { format!("{{member: {error}}}") } else { error.to_owned() };
        let cases = format!("cases: [{{name: {hook}, {hook}: {{{key}: {object}}}, expect: {expect}}}]");
        let folder = Folder::new().with("old.wasm", component(hook)).with("cases/old.yaml", cases);
        folder.run("policy test old.wasm").exits(0).prints("1 passed");
    }
}
