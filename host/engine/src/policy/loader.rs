//! Compiles modules once each, and makes policies of them.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use leeway_api::policy::PolicyLimits;
use leeway_sandbox::{Describe, HookName, Limits, Module, Sandbox, digest_of};
use parking_lot::Mutex;
use serde_json::json;

use super::{Loaded, ModuleSource, Observer, Policy, Version, for_applier};
use crate::secrets::Masker;

/// The components that the binary embeds, by name.
pub type Builtins = &'static [(&'static str, &'static [u8])];

/// The bundled policies that compare and write Secrets, and are known never to quote their values.
const TRUSTED: [&str; 3] = ["builtin:fleet", "builtin:ocm", "builtin:two-way"];
/// Settings go into every request, and most travel in each Work's annotations.
const LARGEST_SETTINGS: usize = 64 << 10;

pub struct Loader {
    sandbox: Sandbox,
    builtins: Builtins,
    observer: Arc<dyn Observer>,
    /// By `builtin:NAME` or digest. A module is freed with the last policy that uses it.
    compiled: Mutex<HashMap<String, Weak<Module>>>,
    /// One compile at a time: it uses every core, and a thousand appliers may want the same module.
    compiling: Mutex<()>,
}

impl Loader {
    pub fn new(sandbox: Sandbox, builtins: Builtins, observer: Arc<dyn Observer>) -> Self {
        Self { sandbox, builtins, observer, compiled: Mutex::default(), compiling: Mutex::default() }
    }

    pub fn sandbox(&self) -> &Sandbox {
        &self.sandbox
    }

    /// The component of a bundled policy.
    pub fn builtin(&self, name: &str) -> Result<&'static [u8], String> {
        let known = || self.builtins.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
        let found = self.builtins.iter().find(|(other, _)| *other == name);
        found.map(|(_, bytes)| *bytes).ok_or_else(|| format!("there is no builtin:{name}; there are {}", known()))
    }

    /// Whether [`load`](Self::load) needs to be given this module's bytes.
    pub fn needs_bytes(&self, module: &str) -> bool {
        !module.starts_with("builtin:") && self.find(module).is_none()
    }

    /// Compiles the module if need be, and has the policy check its settings. This can take seconds.
    pub fn load(&self, mut version: Version, bytes: Option<&[u8]>) -> Result<Policy, String> {
        let spec = &mut version.spec;
        let bytes = match (spec.module.parse()?, bytes) {
            (ModuleSource::Builtin(name), _) => Some(self.builtin(&name)?),
            (_, Some(bytes)) => {
                (spec.module, spec.pull_secret) = (digest_of(bytes), None);
                Some(bytes)
            }
            (_, None) => None,
        };
        spec.matches.iter().flat_map(|matches| &matches.clusters).try_for_each(crate::validate::label_selector)?;
        let settings = serde_json::value::to_raw_value(&spec.settings.clone().unwrap_or_default());
        let settings = settings.ok().filter(|settings| settings.get().len() <= LARGEST_SETTINGS);
        let trusted = TRUSTED.contains(&spec.module.as_str());
        let mut loaded = Loaded {
            name: version.name.clone(),
            settings: settings.ok_or(format!("its settings are larger than {} KiB", LARGEST_SETTINGS >> 10))?,
            limits: limits_of(&spec.limits.clone().unwrap_or_default())?,
            module: self.compile(&spec.module, bytes)?,
            reads_secrets: trusted || spec.read_secrets,
            trusted,
            related: Vec::new(),
            observer: self.observer.clone(),
        };
        let description = loaded.call::<Describe, _>(&Masker::new(false), &loaded.request(&json!({})), Ok);
        loaded.related = description.map_err(|error| format!("checking its settings, {error}"))?.related;
        version.is_health_only = for_applier(loaded.module.hooks()).eq([HookName::Health]);
        Ok(Policy { version, loaded: Ok(loaded) })
    }

    fn find(&self, key: &str) -> Option<Arc<Module>> {
        self.compiled.lock().get(key)?.upgrade()
    }

    /// The module of `builtin:NAME` or a digest. Policies share it for as long as someone holds it.
    pub fn compile(&self, key: &str, bytes: Option<&[u8]>) -> Result<Arc<Module>, String> {
        if let Some(module) = self.find(key) {
            return Ok(module);
        }
        let _turn = self.compiling.lock();
        if let Some(compiled_meanwhile) = self.find(key) {
            return Ok(compiled_meanwhile);
        }
        let bytes = bytes.ok_or_else(|| format!("the module {key} is not at hand"))?;
        let module = Arc::new(self.sandbox.load(bytes).map_err(|error| error.to_string())?);

        let mut compiled = self.compiled.lock();
        compiled.retain(|_, module| module.strong_count() > 0);
        compiled.insert(key.to_owned(), Arc::downgrade(&module));
        Ok(module)
    }
}

/// The defaults with a policy's own values over them, none of which may pass the ceiling.
pub fn limits_of(asked: &PolicyLimits) -> Result<Limits, String> {
    let (default, ceiling) = (Limits::default(), Limits::CEILING);
    let pick = |field: &str, asked: Option<i64>, default: u64, ceiling: u64| match asked.map(u64::try_from) {
        None => Ok(default),
        Some(Ok(value)) if (1..=ceiling).contains(&value) => Ok(value),
        Some(_) => Err(format!("limits.{field} must be from 1 to {ceiling}")),
    };
    let bytes = |field, asked, default: usize, ceiling: usize, shift: u32| {
        pick(field, asked, default as u64 >> shift, ceiling as u64 >> shift).map(|units| (units as usize) << shift)
    };
    let seconds = pick("timeoutSeconds", asked.timeout_seconds, default.time.as_secs(), ceiling.time.as_secs())?;
    Ok(Limits {
        fuel: pick("fuel", asked.fuel, default.fuel, ceiling.fuel)?,
        time: Duration::from_secs(seconds),
        memory: bytes("memoryMiB", asked.memory_mib, default.memory, ceiling.memory, 20)?,
        output: bytes("outputMiB", asked.output_mib, default.output, ceiling.output, 20)?,
        log: bytes("logKiB", asked.log_kib, default.log, ceiling.log, 10)?,
    })
}
