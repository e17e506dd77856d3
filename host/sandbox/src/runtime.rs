//! The wasmtime engine, set up to be deterministic and bounded.

use std::num::NonZero;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io, thread};

use parking_lot::{Condvar, Mutex};
use wasmtime::{Cache, CacheConfig, Config, Enabled, Engine, PoolingAllocationConfig};

use crate::limits::MAX_TABLE_ELEMENTS;
use crate::{Limits, LoadError, Module};

/// Time is only the backstop, so a coarse tick does, and an idle hub stays idle.
pub(crate) const TICK: Duration = Duration::from_millis(100);
pub(crate) const MEMORIES_PER_CALL: u32 = 4;
pub(crate) const TABLES_PER_CALL: u32 = 16;
/// A Python component links a core instance per native library.
const CORE_INSTANCES_PER_CALL: u32 = 512;
/// More calls than cores would only wait inside their time limit.
const MOST_CALLS_AT_ONCE: u32 = 32;
/// Resetting this much by copying is cheaper than faulting it in again. It covers a typical render batch.
const KEEP_RESIDENT_BYTES: usize = 4 << 20;

/// Compiles modules, and gives their calls turns. Cheap to clone.
#[derive(Clone)]
pub struct Sandbox {
    pub(crate) engine: Engine,
    turns: Arc<Turns>,
}

impl Sandbox {
    /// With a `cache` folder, compiled code is kept there for later processes.
    pub fn new(cache: Option<&Path>) -> io::Result<Self> {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        // One more than the cores, so that a single stuck policy does not stop the others on a one-core machine.
        let slots = MOST_CALLS_AT_ONCE.min(cores as u32 + 1);
        let mut config = Config::new();
        config
            .consume_fuel(true)
            .epoch_interruption(true)
            .cranelift_nan_canonicalization(true)
            .relaxed_simd_deterministic(true)
            .wasm_backtrace_max_frames(None)
            .cache(cache.map(private_cache).transpose()?);
        // The pool reserves terabytes of address space, which some kernels and `ulimit -v` refuse.
        let engine = Engine::new(config.clone().allocation_strategy(pool(slots)))
            .or_else(|_| Engine::new(config.memory_reservation(0).memory_reservation_for_growth(16 << 20)))
            .map_err(|error| io::Error::other(format!("{error:#}")))?;

        let weak = engine.weak();
        thread::Builder::new().name("policy-clock".into()).spawn(move || {
            while let Some(engine) = weak.upgrade() {
                engine.increment_epoch();
                drop(engine);
                thread::sleep(TICK);
            }
        })?;
        Ok(Self { engine, turns: Arc::new(Turns { free: Mutex::new(slots), returned: Condvar::new() }) })
    }

    /// Compiles and checks a component. This can take seconds.
    pub fn load(&self, bytes: &[u8]) -> Result<Module, LoadError> {
        Module::new(self, bytes)
    }

    /// Waits for a free slot in the pool.
    pub(crate) fn take_turn(&self) -> Turn<'_> {
        let mut free = self.turns.free.lock();
        self.turns.returned.wait_while(&mut free, |free| *free == 0);
        *free -= 1;
        Turn(&self.turns)
    }
}

fn pool(slots: u32) -> PoolingAllocationConfig {
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(slots)
        .max_core_instances_per_component(CORE_INSTANCES_PER_CALL)
        .total_core_instances(slots * CORE_INSTANCES_PER_CALL)
        .max_memories_per_component(MEMORIES_PER_CALL)
        .total_memories(slots * MEMORIES_PER_CALL)
        .max_memory_size(Limits::CEILING.memory)
        .max_tables_per_component(TABLES_PER_CALL)
        .max_tables_per_module(TABLES_PER_CALL)
        .total_tables(slots * TABLES_PER_CALL)
        .table_elements(MAX_TABLE_ELEMENTS)
        .max_component_instance_size(8 << 20)
        .max_core_instance_size(8 << 20)
        .pagemap_scan(Enabled::Auto)
        .linear_memory_keep_resident(KEEP_RESIDENT_BYTES)
        .table_keep_resident(64 << 10);
    pool
}

/// What the cache holds is run as native code, so nobody else may be able to write there.
fn private_cache(folder: &Path) -> io::Result<Cache> {
    // wasmtime deletes whatever it does not recognise in its folder, so it gets one that nobody else uses.
    let own = folder.join("leeway-compiled");
    for folder in [folder, &own] {
        fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        let metadata = fs::metadata(folder)?;
        if metadata.uid() != rustix::process::geteuid().as_raw() || metadata.mode() & 0o022 != 0 {
            return Err(io::Error::other("another user can write there"));
        }
    }
    let mut config = CacheConfig::new();
    config.with_directory(std::path::absolute(own)?);
    // Recompressing a much-used entry would burn a core in a process that is about to exit.
    config.with_optimized_compression_usage_counter_threshold(u64::MAX);
    Cache::new(config).map_err(|error| io::Error::other(format!("{error:#}")))
}

struct Turns {
    free: Mutex<u32>,
    returned: Condvar,
}

pub(crate) struct Turn<'a>(&'a Turns);

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        *self.0.free.lock() += 1;
        self.0.returned.notify_one();
    }
}
