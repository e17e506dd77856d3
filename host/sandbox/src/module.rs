//! A checked component, and one call into it.

use std::sync::Arc;

use sha2::{Digest, Sha256};
use wasmtime::component::{Component, InstancePre};
use wasmtime::{Store, Trap};

use crate::hooks::{Exports, Hook, HookName};
use crate::runtime::TICK;
use crate::wasi::{self, Guest};
use crate::{
    Describe, Drift, Failure, Health, Limits, LoadError, MAX_MODULE_BYTES, Remove, Render, Sandbox, Takeover, Tolerate,
};

/// A compiled policy. Cheap to clone.
#[derive(Clone)]
pub struct Module(Arc<Compiled>);

struct Compiled {
    sandbox: Sandbox,
    prepared: InstancePre<Guest>,
    exports: Exports,
    export_names: Vec<String>,
    imports: Vec<String>,
    digest: String,
    bytes: Box<[u8]>,
}

/// All that came of a call. A failed one still says what it used and logged.
pub struct Call<A> {
    pub result: Result<A, Failure>,
    pub usage: Usage,
    pub log: String,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub fuel: u64,
    /// Peak bytes.
    pub memory: usize,
}

/// `sha256:` and the hex digest.
pub fn digest_of(bytes: &[u8]) -> String {
    format!("sha256:{}", hex::encode(Sha256::digest(bytes)))
}

impl Module {
    pub(crate) fn new(sandbox: &Sandbox, bytes: &[u8]) -> Result<Self, LoadError> {
        match bytes {
            _ if bytes.len() > MAX_MODULE_BYTES => return Err(LoadError::TooLarge),
            [0, b'a', b's', b'm', 1, 0, 0, 0, ..] => return Err(LoadError::CoreModule),
            [0, b'a', b's', b'm', ..] => {}
            _ => return Err(LoadError::NotWasm),
        }
        let engine = &sandbox.engine;
        let component = Component::new(engine, bytes).map_err(|error| LoadError::Invalid(format!("{error:#}")))?;
        let prepared = wasi::link(&component)?;
        let exports = Exports::find(&prepared)?;
        let imports = component.component_type().imports(engine).map(|(name, _)| name.to_owned()).collect();
        let export_names = component.component_type().exports(engine).map(|(name, _)| name.to_owned()).collect();
        let (digest, bytes) = (digest_of(bytes), bytes.into());
        Ok(Self(Arc::new(Compiled {
            sandbox: sandbox.clone(),
            prepared,
            exports,
            export_names,
            imports,
            digest,
            bytes,
        })))
    }

    pub fn digest(&self) -> &str {
        &self.0.digest
    }

    /// Bytes of the component.
    pub fn size(&self) -> usize {
        self.0.bytes.len()
    }

    /// The component as it was given, which a hub stores for its agents.
    pub fn bytes(&self) -> &[u8] {
        &self.0.bytes
    }

    pub fn exports(&self) -> &[String] {
        &self.0.export_names
    }

    pub fn imports(&self) -> &[String] {
        &self.0.imports
    }

    pub fn hooks(&self) -> &[HookName] {
        &self.0.exports.names
    }

    /// Calls a hook with a JSON request, in a fresh instance. Blocks, and needs 1 MiB of stack.
    pub fn call<H: Hook>(&self, request: &[u8], limits: &Limits) -> Call<H::Answer> {
        let _turn = self.0.sandbox.take_turn();
        let mut store = Store::new(&self.0.sandbox.engine, Guest::new(*limits));
        let result = self.run::<H>(&mut store, request, limits).map_err(|error| classify(&error, limits));
        let fuel = limits.fuel - store.get_fuel().unwrap_or(0);
        let guest = store.into_data();
        let log = String::from_utf8_lossy(&guest.log).into_owned();
        Call { result, usage: Usage { fuel, memory: guest.memory.used }, log }
    }

    /// [`call`](Self::call) for tools that learn the hook at run time. The answer is as recordings hold it.
    pub fn call_by_name(&self, hook: HookName, request: &[u8], limits: &Limits) -> Call<serde_json::Value> {
        fn erased<H: Hook>(module: &Module, request: &[u8], limits: &Limits) -> Call<serde_json::Value> {
            let Call { result, usage, log } = module.call::<H>(request, limits);
            let as_json = |answer| serde_json::to_value(answer).map_err(|error| Failure::BadOutput(error.to_string()));
            Call { result: result.and_then(as_json), usage, log }
        }
        match hook {
            HookName::Describe => erased::<Describe>(self, request, limits),
            HookName::Render => erased::<Render>(self, request, limits),
            HookName::Tolerate => erased::<Tolerate>(self, request, limits),
            HookName::Drift => erased::<Drift>(self, request, limits),
            HookName::Takeover => erased::<Takeover>(self, request, limits),
            HookName::Remove => erased::<Remove>(self, request, limits),
            HookName::Health => erased::<Health>(self, request, limits),
        }
    }

    fn run<H: Hook>(&self, store: &mut Store<Guest>, request: &[u8], limits: &Limits) -> wasmtime::Result<H::Answer> {
        // All set before instantiating, which already runs guest code.
        store.limiter(|guest| &mut guest.memory);
        store.set_fuel(limits.fuel)?;
        store.set_epoch_deadline(limits.time.div_duration_f32(TICK).ceil() as u64 + 1);
        // Only an answer that repeats the same bytes can exceed this. Others get the clearer check on `limits.output`.
        store.set_hostcall_fuel(limits.memory + limits.output);
        let instance = self.0.prepared.instantiate(&mut *store)?;
        H::call(&self.0.exports, store, &instance, request)
    }
}

fn classify(error: &wasmtime::Error, limits: &Limits) -> Failure {
    if let Some(failure) = error.downcast_ref::<Failure>() {
        return failure.clone();
    }
    match error.downcast_ref::<Trap>() {
        Some(Trap::OutOfFuel) => Failure::OutOfFuel(limits.fuel),
        Some(Trap::Interrupt) => Failure::TimedOut(limits.time),
        Some(Trap::StackOverflow) => Failure::StackOverflow,
        Some(Trap::UnreachableCodeReached) => Failure::Trapped("it panicked or aborted".into()),
        // Compilers keep a second stack at the bottom of memory, and running off it is an access out of bounds.
        Some(Trap::MemoryOutOfBounds) => Failure::Trapped("memory access out of bounds, or a stack overflow".into()),
        _ => Failure::Trapped(format!("{error:#}")),
    }
}
