//! Every bundled policy passes its own cases.

use std::fs;

use leeway_tests::{Ran, checkout};

use crate::support::Folder;

#[test]
fn bundled_policies_pass_their_cases() {
    let folders = fs::read_dir(checkout().join("plugins")).unwrap().map(|entry| entry.unwrap().path());
    let crates: Vec<_> = folders.filter(|folder| folder.join("Cargo.toml").exists()).collect();
    assert!(crates.iter().any(|folder| folder.ends_with("fleet")));
    for folder in crates {
        let command = format!("policy test builtin:{}", folder.file_name().unwrap().display());
        Ran::of(Folder::new().command(&command).current_dir(&folder)).exits(0).prints(" passed, 0 failed");
    }
}
