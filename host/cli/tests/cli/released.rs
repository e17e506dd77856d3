//! A component that was built against version 0.1's WIT still loads and answers.
//!
//! `released/policy.wit` is that WIT as it was released. Never edit it.

use wit_component::{ComponentEncoder, StringEncoding};

use crate::support::Folder;

const HOOKS: [&str; 5] = ["render", "tolerate", "drift", "takeover", "remove"];

/// `describe` answers with zeroed memory, which is an empty description. Every other hook returns the error `reached`.
fn component() -> Vec<u8> {
    let export = |hook: &str, answer: u32| {
        format!(
            r#"(func (export "leeway:policy/{hook}@0.1.0#{hook}") (param i32 i32) (result i32) i32.const {answer})"#
        )
    };
    // An answer with a 64-bit field has its payload at eight bytes, and the others at four.
    let hooks = HOOKS.map(|hook| export(hook, if hook == "tolerate" { 144 } else { 128 })).concat();
    let mut core = wat::parse_str(format!(
        r#"(module
            (memory (export "memory") 1)
            (data (i32.const 128) "\01\00\00\00" "\00\01\00\00" "\07\00\00\00")
            (data (i32.const 144) "\01\00\00\00\00\00\00\00" "\00\01\00\00" "\07\00\00\00")
            (data (i32.const 256) "reached")
            (func (export "cabi_realloc") (param i32 i32 i32 i32) (result i32) i32.const 1024)
            {} {hooks})"#,
        export("describe", 0)
    ))
    .unwrap();
    let mut contract = wit_parser::Resolve::default();
    let package = contract.push_source("policy.wit", include_str!("released/policy.wit")).unwrap();
    let world = contract.select_world(&[package], Some("policy")).unwrap();
    wit_component::embed_component_metadata(&mut core, &contract, world, StringEncoding::UTF8).unwrap();
    ComponentEncoder::default().module(&core).unwrap().encode().unwrap()
}

#[test]
fn a_component_of_the_released_interfaces_loads_and_answers() {
    let cases = "\
fixtures: [&config {apiVersion: v1, kind: ConfigMap, metadata: {name: web}}]
cases:
  - {name: render, render: {object: *config}, expect: {member: {error: 'failed: reached'}}}
  - {name: tolerate, tolerate: {object: *config}, expect: {error: 'failed: reached'}}
  - {name: drift, drift: {object: *config, live: null}, expect: {error: 'failed: reached'}}
  - {name: remove, remove: {live: *config}, expect: {error: 'failed: reached'}}
";
    let folder = Folder::new().with("old.wasm", component()).with("cases/old.yaml", cases);
    let inspected = folder.run("policy inspect old.wasm").exits(0);
    inspected.prints(&format!("hooks:    describe, {}\n", HOOKS.join(", ")));
    folder.run("policy test old.wasm").exits(0).prints("4 passed");
}
