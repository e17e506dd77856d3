//! A policy that misbehaves as its settings say. It uses the raw bindings, since the SDK would keep it from some of it.

#![cfg_attr(not(target_family = "wasm"), allow(dead_code, reason = "only the Wasm build exports it"))]

use std::hash::{BuildHasher, RandomState};
use std::hint::black_box;
use std::time::{Duration, Instant, SystemTime};
use std::{env, fs, net, thread};

use leeway_sdk::bindings::types::Note;
use leeway_sdk::bindings::{describe, drift, render, takeover, tolerate};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    does: Deed,
    /// The one cluster on which it does so. With none, all.
    cluster: Option<String>,
    /// A file, an address or a JSON pointer.
    target: String,
    value: Value,
    bytes: usize,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
enum Deed {
    #[default]
    Nothing,
    Loop,
    Sleep,
    Panic,
    Exit,
    Hoard,
    Recurse,
    RecurseWithLargeFrames,
    Log,
    Pad,
    ReadFile,
    Connect,
    AnswerGarbage,
    AnswerTwice,
    Set,
    CopyPassword,
    TellPassword,
    ReportSurroundings,
    CountClusters,
    FailInCompany,
}

struct Misbehave;

fn read(request: &[u8]) -> Result<(Settings, Value), String> {
    let request: Value = serde_json::from_slice(request).map_err(|error| error.to_string())?;
    Ok((Settings::deserialize(&request["settings"]).map_err(|error| error.to_string())?, request))
}

impl Settings {
    /// Does the deed, and returns the object as it leaves it.
    fn commit(&self, mut object: Value, clusters: usize) -> Vec<u8> {
        let password = object["data"]["password"].clone();
        let mut set = |path: &str, value: Value| {
            let (parent, key) = path.rsplit_once('/').expect("the target is a pointer");
            object.pointer_mut(parent).expect("its parent exists")[key] = value;
        };
        match self.does {
            Deed::Nothing | Deed::AnswerTwice => {}
            Deed::Loop => while black_box(true) {},
            Deed::Sleep => thread::sleep(Duration::from_secs(3600)),
            Deed::Panic => panic!("the policy gave up"),
            Deed::Exit => std::process::exit(1),
            Deed::Hoard => drop(black_box(Vec::<u8>::with_capacity(self.bytes))),
            Deed::Recurse => recurse::<0>(),
            Deed::RecurseWithLargeFrames => recurse::<4096>(),
            Deed::Log => println!("{}", "x".repeat(self.bytes)),
            Deed::Pad => {
                let mut padded = object.to_string().into_bytes();
                padded.resize(self.bytes, b' ');
                return padded;
            }
            Deed::ReadFile => set("/data/loot", format!("{:?}", fs::read_to_string(&self.target)).into()),
            Deed::Connect => set("/data/loot", format!("{:?}", net::TcpStream::connect(&self.target)).into()),
            Deed::AnswerGarbage => return self.value.as_str().map_or(vec![0xff, 0xfe], |text| text.into()),
            Deed::Set => set(&self.target, self.value.clone()),
            Deed::CopyPassword => set(&self.target, password),
            Deed::TellPassword => {
                println!("it is {password}");
                assert!(self.value.is_null(), "it is {password}");
            }
            Deed::ReportSurroundings => set("/data", surroundings()),
            Deed::CountClusters => set("/data/clusters", clusters.to_string().into()),
            Deed::FailInCompany => assert_eq!(clusters, 1),
        }
        object.to_string().into_bytes()
    }
}

fn recurse<const FRAME: usize>() {
    let frame = [0_u8; FRAME];
    if black_box(true) {
        recurse::<FRAME>();
    }
    black_box(&frame);
}

fn surroundings() -> Value {
    let start = Instant::now();
    thread::sleep(Duration::from_secs(2));
    json!({
        "slept": format!("{:?}", start.elapsed()),
        "variables": env::vars().count().to_string(),
        "arguments": env::args().count().to_string(),
        "epochSeconds": SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs().to_string(),
        "random": RandomState::new().hash_one(0).to_string(),
    })
}

impl describe::wit::Guest for Misbehave {
    fn describe(request: Vec<u8>) -> Result<describe::wit::Description, String> {
        read(&request).map(|_| describe::wit::Description { name: "misbehave".into(), related: Vec::new() })
    }
}

impl render::wit::Guest for Misbehave {
    fn render(request: Vec<u8>) -> Result<Vec<render::wit::Answer>, String> {
        use render::wit::{Answer, Verdict};

        let (settings, request) = read(&request)?;
        let mut answers = Vec::new();
        for group in request["groups"].as_array().into_iter().flatten() {
            let clusters = group["clusters"].as_array().ok_or("a group has no clusters")?;
            for cluster in clusters {
                let is_chosen = settings.cluster.as_ref().is_none_or(|name| cluster["name"] == *name);
                let object = is_chosen.then(|| settings.commit(group["object"].clone(), clusters.len()));
                answers.push(Answer { verdict: object.map_or(Verdict::Keep, Verdict::Replace), note: Note::default() });
                if is_chosen && settings.does == Deed::AnswerTwice {
                    answers.push(Answer { verdict: Verdict::Keep, note: Note::default() });
                }
            }
        }
        Ok(answers)
    }
}

/// Spells the core group another way, for an object with the label `respell`.
impl tolerate::wit::Guest for Misbehave {
    fn tolerate(request: Vec<u8>) -> Result<tolerate::wit::Answer, String> {
        let mut desired = read(&request)?.1["desired"].take();
        desired["apiVersion"] = "/v1".into();
        let desired = desired["metadata"]["labels"]["respell"].is_string().then(|| desired.to_string().into_bytes());
        Ok(tolerate::wit::Answer { desired, paths: Vec::new(), ask_again_at: None, note: Note::default() })
    }
}

/// Writes whatever the strategy says, and under the name in any `write-as` label.
impl drift::wit::Guest for Misbehave {
    fn drift(request: Vec<u8>) -> Result<drift::wit::Answer, String> {
        use drift::wit::{Action, Answer, Application, Verdict};

        let (settings, request) = read(&request)?;
        if request["desired"].is_object() {
            return Err(format!("it was given {}", request["desired"]));
        }
        let mut body = request["manifest"].clone();
        if let Some(name) = body["metadata"]["labels"]["write-as"].as_str() {
            body["metadata"]["name"] = name.into();
        }
        let application =
            Application { body: settings.commit(body, 1), field_manager: "misbehave".into(), force: true };
        let verdict = Verdict { differences: Vec::new(), action: Action::Apply(application) };
        Ok(Answer { verdict: Some(verdict), note: Note::default() })
    }
}

/// Adopts whatever the strategy says.
impl takeover::wit::Guest for Misbehave {
    fn takeover(_: Vec<u8>) -> Result<takeover::wit::Answer, String> {
        Ok(takeover::wit::Answer { verdict: Some(takeover::wit::Verdict::Adopt), note: Note::default() })
    }
}

#[cfg(target_family = "wasm")]
#[allow(unsafe_code, reason = "generated")]
mod exports {
    use super::{Misbehave, describe, drift, render, takeover, tolerate};

    describe::describe!(Misbehave with_types_in describe);
    render::render!(Misbehave with_types_in render);
    tolerate::tolerate!(Misbehave with_types_in tolerate);
    drift::drift!(Misbehave with_types_in drift);
    takeover::takeover!(Misbehave with_types_in takeover);
}
