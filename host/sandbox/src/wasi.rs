//! A stand-in for WASI 0.2, which every language's runtime imports.
//!
//! Nothing here touches the system, so there is nothing to lock down. Output goes to a capped log, the clock moves only
//! when the guest looks at it or sleeps, random bytes are the same on every call, and all else stops the guest.

use std::time::Duration;

use wasmtime::component::types::ComponentItem;
use wasmtime::component::{
    Component, ComponentType, InstancePre, Linker, LinkerInstance, Lower, Resource, ResourceType, Val,
};
use wasmtime::{Result, StoreContextMut};

use crate::limits::MemoryMeter;
use crate::{Failure, Limits, LoadError};

const PACKAGES: [&str; 6] = ["cli", "clocks", "filesystem", "io", "random", "sockets"];
const MOST_RANDOM_BYTES: u64 = 64 << 10;
/// Handles take host memory, which the guest's own limit does not cover.
const MOST_HANDLES: u32 = 100_000;
/// Each look at the clock moves it on, so that a runtime which spins until it changes gets through.
const NANOS_PER_LOOK: u64 = 1_000;

/// The state of one call.
pub struct Guest {
    pub(crate) limits: Limits,
    pub(crate) memory: MemoryMeter,
    pub(crate) log: Vec<u8>,
    nanos: u64,
    random: u64,
    /// For each handle given out, when it becomes ready. Only timers are not ready at once.
    ready_at: Vec<u64>,
}

/// Every WASI resource: a stream, a timer or the root folder.
struct Handle;

type Context<'a> = StoreContextMut<'a, Guest>;
type This = (Resource<Handle>,);

#[derive(ComponentType, Lower)]
#[component(variant)]
enum StreamError {
    #[component(name = "last-operation-failed")]
    #[expect(dead_code, reason = "part of the type, though no stream here fails")]
    Failed(Resource<Handle>),
    #[component(name = "closed")]
    Closed,
}

type Streamed<T> = Result<(Result<T, StreamError>,)>;

#[derive(ComponentType, Lower)]
#[component(record)]
struct Datetime {
    seconds: u64,
    nanoseconds: u32,
}

impl Guest {
    pub(crate) fn new(limits: Limits) -> Self {
        let memory = MemoryMeter { limit: limits.memory, used: 0 };
        Self { limits, memory, log: Vec::new(), nanos: 0, random: 0, ready_at: Vec::new() }
    }

    fn handle(&mut self, ready_at: u64) -> Result<(Resource<Handle>,)> {
        let index = self.ready_at.len() as u32;
        if index == MOST_HANDLES {
            return Err(Failure::Trapped(format!("it opened more than {MOST_HANDLES} WASI handles")).into());
        }
        self.ready_at.push(ready_at);
        Ok((Resource::new_own(index),))
    }

    fn look_at_clock(&mut self) -> u64 {
        self.nanos += NANOS_PER_LOOK;
        self.nanos
    }

    fn is_ready(&self, handle: &Resource<Handle>) -> bool {
        self.ready_at[handle.rep() as usize] <= self.nanos
    }

    /// Sleeping takes no real time, but counts against the limit.
    fn sleep_until_any(&mut self, handles: &[Resource<Handle>]) -> Result<()> {
        let earliest = handles.iter().map(|handle| self.ready_at[handle.rep() as usize]).min().unwrap_or(u64::MAX);
        if earliest > self.nanos && Duration::from_nanos(earliest) > self.limits.time {
            return Err(Failure::Slept(self.limits.time).into());
        }
        self.nanos = self.nanos.max(earliest);
        Ok(())
    }

    fn write(&mut self, bytes: &[u8]) -> Streamed<()> {
        let room = self.limits.log - self.log.len();
        self.log.extend_from_slice(&bytes[..bytes.len().min(room)]);
        if bytes.len() > room { Err(Failure::LogTooLarge(self.limits.log).into()) } else { Ok((Ok(()),)) }
    }

    /// A linear congruential generator, from the same seed in every call.
    fn next_random(&mut self) -> u64 {
        self.random = self.random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        self.random ^ (self.random >> 32)
    }
}

/// Checks a component's imports and gives it a stand-in for each.
pub(crate) fn link(component: &Component) -> Result<InstancePre<Guest>, LoadError> {
    let engine = component.engine();
    let mut linker = Linker::new(engine);
    let mismatch = |error: wasmtime::Error| LoadError::Mismatch(format!("{error:#}"));
    for (import, item) in component.component_type().imports(engine) {
        let refused = || LoadError::ImportNotAllowed(import.to_owned());
        let items = match item.ty {
            ComponentItem::ComponentInstance(items) => items,
            ComponentItem::Type(_) => continue,
            _ => return Err(refused()),
        };
        let interface = wasi_interface(import);
        let mut instance = linker.instance(import).map_err(mismatch)?;
        for (name, item) in items.exports(engine) {
            match item.ty {
                ComponentItem::Type(_) => Ok(()),
                ComponentItem::ComponentFunc(_) => define(&mut instance, interface.ok_or_else(refused)?, name),
                ComponentItem::Resource(_) if interface.is_some() => {
                    instance.resource(name, ResourceType::host::<Handle>(), |_, _| Ok(()))
                }
                _ => return Err(refused()),
            }
            .map_err(mismatch)?;
        }
    }
    linker.instantiate_pre(component).map_err(mismatch)
}

/// The package and interface of an allowed import such as `wasi:io/streams@0.2.6`.
fn wasi_interface(import: &str) -> Option<(&str, &str)> {
    let (path, version) = import.strip_prefix("wasi:")?.split_once('@')?;
    path.split_once('/').filter(|(package, _)| PACKAGES.contains(package) && version.starts_with("0.2."))
}

fn define(host: &mut LinkerInstance<Guest>, (package, interface): (&str, &str), name: &str) -> Result<()> {
    let method = name.rsplit_once('.').map_or(name, |(_, method)| method);
    match (interface, method) {
        ("environment", "get-environment") => host.func_wrap(name, |_, ()| Ok((Vec::<(String, String)>::new(),))),
        ("environment", "get-arguments") => host.func_wrap(name, |_, ()| Ok((Vec::<String>::new(),))),
        ("environment", "initial-cwd") => host.func_wrap(name, |_, ()| Ok((None::<String>,))),
        ("exit", _) => stop(host, name, Failure::Trapped("it exited".into())),
        ("stdin" | "stdout" | "stderr", _) => host.func_wrap(name, |mut call: Context, ()| call.data_mut().handle(0)),
        ("terminal-stdin" | "terminal-stdout" | "terminal-stderr", _) => {
            host.func_wrap(name, |_, ()| Ok((None::<Resource<Handle>>,)))
        }
        ("streams", _) => define_stream(host, name, method),
        ("poll" | "monotonic-clock" | "wall-clock", _) => define_time(host, name, interface, method),
        (_, "get-random-u64" | "get-insecure-random-u64") => {
            host.func_wrap(name, |mut call: Context, ()| Ok((call.data_mut().next_random(),)))
        }
        (_, "get-random-bytes" | "get-insecure-random-bytes") => host.func_wrap(name, random_bytes),
        (_, "insecure-seed") => host.func_wrap(name, |_, ()| Ok(((0_u64, 0_u64),))),
        // Runtimes list their folders as they start. A root that stops whoever uses it tells a real attempt from that.
        ("preopens", _) => {
            host.func_wrap(name, |mut call: Context, ()| Ok((vec![(call.data_mut().handle(0)?.0, "/")],)))
        }
        ("types", "get-type") => host.func_new(name, |call, _, given, results| {
            // An untyped function has to hand back what it borrows.
            if let [Val::Resource(folder)] = given {
                folder.resource_drop(call)?;
            }
            results.fill(Val::Result(Ok(Some(Box::new(Val::Enum("directory".into()))))));
            Ok(())
        }),
        _ => {
            let reached = match package {
                "filesystem" => "a file",
                "sockets" => "a network socket",
                _ => "the system",
            };
            stop(host, name, Failure::Reached(reached))
        }
    }
}

fn define_stream(host: &mut LinkerInstance<Guest>, name: &str, method: &str) -> Result<()> {
    match method {
        "check-write" => host.func_wrap(name, |_, _: This| -> Streamed<u64> { Ok((Ok(1 << 20),)) }),
        "write" | "blocking-write-and-flush" => host
            .func_wrap(name, |mut call: Context, (_, bytes): (Resource<Handle>, Vec<u8>)| {
                call.data_mut().write(&bytes)
            }),
        "flush" | "blocking-flush" => host.func_wrap(name, |_, _: This| -> Streamed<()> { Ok((Ok(()),)) }),
        "read" | "blocking-read" => host
            .func_wrap(name, |_, _: (Resource<Handle>, u64)| -> Streamed<Vec<u8>> { Ok((Err(StreamError::Closed),)) }),
        "subscribe" => host.func_wrap(name, |mut call: Context, _: This| call.data_mut().handle(0)),
        _ => stop(host, name, Failure::Reached("a stream other than its log")),
    }
}

fn define_time(host: &mut LinkerInstance<Guest>, name: &str, interface: &str, method: &str) -> Result<()> {
    match (interface, method) {
        ("wall-clock", _) => host.func_wrap(name, |_, ()| Ok((Datetime { seconds: 0, nanoseconds: 1 },))),
        (_, "now") => host.func_wrap(name, |mut call: Context, ()| Ok((call.data_mut().look_at_clock(),))),
        (_, "resolution") => host.func_wrap(name, |_, ()| Ok((NANOS_PER_LOOK,))),
        (_, "subscribe-instant") => host.func_wrap(name, |mut call: Context, (at,): (u64,)| call.data_mut().handle(at)),
        (_, "subscribe-duration") => host.func_wrap(name, |mut call: Context, (nanos,): (u64,)| {
            let at = call.data().nanos.saturating_add(nanos);
            call.data_mut().handle(at)
        }),
        (_, "ready") => host.func_wrap(name, |call: Context, (this,): This| Ok((call.data().is_ready(&this),))),
        (_, "block") => {
            host.func_wrap(name, |mut call: Context, (this,): This| call.data_mut().sleep_until_any(&[this]))
        }
        (_, "poll") => host.func_wrap(name, |mut call: Context, (handles,): (Vec<Resource<Handle>>,)| {
            call.data_mut().sleep_until_any(&handles)?;
            let ready = (0..).zip(&handles).filter(|(_, handle)| call.data().is_ready(handle));
            Ok((ready.map(|(index, _)| index).collect::<Vec<u32>>(),))
        }),
        _ => stop(host, name, Failure::Reached("the real clock")),
    }
}

fn random_bytes(mut call: Context, (count,): (u64,)) -> Result<(Vec<u8>,)> {
    if count > MOST_RANDOM_BYTES {
        return Err(Failure::Trapped(format!("it asked for more than {MOST_RANDOM_BYTES} random bytes")).into());
    }
    Ok(((0..count).map(|_| call.data_mut().next_random() as u8).collect(),))
}

fn stop(host: &mut LinkerInstance<Guest>, name: &str, failure: Failure) -> Result<()> {
    host.func_new(name, move |_, _, _, _| Err(failure.clone().into()))
}
