//! What one call may use.

use std::time::Duration;

use wasmtime::ResourceLimiter;

use crate::Failure;

const MIB: usize = 1 << 20;

/// Compiling is not metered, so size is its only bound. A Python policy is about 18 MB.
pub const MAX_MODULE_BYTES: usize = 64 * MIB;

/// Interpreters keep tens of thousands of functions in a table.
pub(crate) const MAX_TABLE_ELEMENTS: usize = 200_000;

/// The budget of one call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    /// Roughly, Wasm instructions. Unlike time, it runs out at the same point on every machine.
    pub fuel: u64,
    /// The backstop, which also counts time that the guest asks to sleep.
    pub time: Duration,
    /// Bytes of all memories together.
    pub memory: usize,
    /// Bytes of the answer.
    pub output: usize,
    /// Bytes written to standard output and standard error.
    pub log: usize,
}

impl Limits {
    /// No policy may ask for more.
    pub const CEILING: Self =
        Self { fuel: 100_000_000_000, time: Duration::from_secs(60), memory: 1024 * MIB, output: 128 * MIB, log: MIB };
}

impl Default for Limits {
    fn default() -> Self {
        Self { fuel: 2_000_000_000, time: Duration::from_secs(10), memory: 256 * MIB, output: 32 * MIB, log: 64 << 10 }
    }
}

/// Sums all memories, where wasmtime's own limiter would allow the limit to each.
pub(crate) struct MemoryMeter {
    pub limit: usize,
    pub used: usize,
}

impl ResourceLimiter for MemoryMeter {
    // An error stops the guest. A plain refusal would come back as its allocator's panic.
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        match self.used.saturating_add(desired - current) {
            total if total > self.limit => Err(Failure::OutOfMemory(self.limit).into()),
            total => {
                self.used = total;
                Ok(true)
            }
        }
    }

    fn table_growing(&mut self, _: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        if desired > MAX_TABLE_ELEMENTS { Err(Failure::TableTooLarge(MAX_TABLE_ELEMENTS).into()) } else { Ok(true) }
    }

    fn tables(&self) -> usize {
        crate::runtime::TABLES_PER_CALL as usize
    }

    fn memories(&self) -> usize {
        crate::runtime::MEMORIES_PER_CALL as usize
    }
}
