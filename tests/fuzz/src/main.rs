//! Gives arbitrary text to the parser that `PARSER` names, and checks what must hold of its answer. `just fuzz` runs it.

#![no_main]

mod cli;
mod member;
mod policies;
mod registry;
mod sdk;

use std::sync::LazyLock;

use leeway_sdk::Cluster;
use serde_json::{Value, json};

// A policy is a component and no library, so its parsers are compiled in from their source.
#[path = "../../../plugins"]
#[allow(dead_code)]
mod plugins {
    #[path = "images/src/route.rs"]
    pub mod route;
    #[path = "fleet/src/overrides/variables.rs"]
    pub mod variables;

    #[path = "cel/src"]
    pub mod cel {
        pub mod expression;
    }

    #[path = "merge/src"]
    pub mod merge {
        pub mod embedded;
        pub mod set;
    }

    #[path = "ocm/src"]
    pub mod ocm {
        pub mod select;
    }
}

// So are the CLI's, each with a stand-in for what it uses of its parent.
#[path = "../../../host/cli/src/input"]
#[allow(dead_code)]
mod input {
    pub mod schema;
    pub mod yaml;

    const DEEPEST: usize = 100;

    mod strict {
        pub enum Problem {
            Refused(Vec<String>, String),
        }
    }
}

#[path = "../../../host/cli/src/diff/base"]
#[allow(dead_code)]
mod base {
    pub mod outline;
}

// The controller shows no caller which login it picks.
#[path = "../../../host/controller/src/oci"]
#[allow(dead_code)]
mod oci {
    mod logins;

    pub fn has_login(key: &str, reference: &oci_client::Reference) -> bool {
        let config = serde_json::json!({"auths": {key: {"identitytoken": "made-up"}}}).to_string();
        logins::Logins::parse(config.as_bytes()).expect("it has their form").for_repository(reference).is_some()
    }
}

static CHECK: LazyLock<fn(&str) -> Option<()>> = LazyLock::new(|| match std::env::var("PARSER").as_deref() {
    Ok("document") => sdk::document,
    Ok("path") => sdk::path,
    Ok("quantity") => sdk::quantity,
    Ok("template") => sdk::template,
    Ok("variables") => policies::variables,
    Ok("cel") => policies::cel,
    Ok("json-path") => policies::json_path,
    Ok("image") => policies::image,
    Ok("embedded") => policies::embedded,
    Ok("yaml") => cli::yaml,
    Ok("outline") => cli::outline,
    Ok("placement") => cli::placement,
    Ok("object-name") => cli::object_name,
    Ok("messages") => cli::messages,
    Ok("census") => member::census,
    Ok("member-status") => member::status,
    Ok("orders") => member::orders,
    Ok("sealed-values") => member::sealed_values,
    Ok("echoes") => member::echoes,
    Ok("managed-fields") => member::managed_fields,
    Ok("bundle") => registry::bundle,
    Ok("logins") => registry::logins,
    other => panic!("PARSER must name a folder in tests/fuzz/seeds, and is {other:?}"),
});

/// What paths are tried on.
static OBJECT: LazyLock<Value> = LazyLock::new(|| {
    let ports = json!([{"port": 53, "udp": true}, {"port": 8.5}, [], null]);
    json!({"spec": {"a/~b": 1, "": {"0": "é"}, "containers": [{"name": "app", "ports": ports}, {"name": "proxy"}]}})
});

/// Its facts need escaping, and look like variables themselves.
static CLUSTER: LazyLock<Cluster> = LazyLock::new(|| Cluster {
    name: "east".into(),
    labels: [("zone".into(), "\"${name}\\".into()), ("east".into(), "n".into())].into(),
    ..Cluster::default()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    str::from_utf8(bytes).ok().and_then(*CHECK);
});
