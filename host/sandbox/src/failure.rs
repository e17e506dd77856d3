//! Why a module did not load, or a call gave no answer.

use std::time::Duration;

use crate::MAX_MODULE_BYTES;
use crate::hooks::WIT_VERSION;

/// Why a call gave no usable answer. Each reads as the end of "policy NAME …".
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Failure {
    /// The policy ran well and returned an error.
    #[error("failed: {0}")]
    Refused(String),
    #[error("ran out of fuel (limits.fuel is {0})")]
    OutOfFuel(u64),
    #[error("ran past its time limit (limits.timeoutSeconds is {})", .0.as_secs_f32())]
    TimedOut(Duration),
    #[error("tried to sleep past its time limit (limits.timeoutSeconds is {})", .0.as_secs_f32())]
    Slept(Duration),
    #[error("ran out of memory (limits.memoryMiB is {})", .0 >> 20)]
    OutOfMemory(usize),
    #[error("grew a table past the limit of {0} elements")]
    TableTooLarge(usize),
    #[error("overflowed its stack")]
    StackOverflow,
    #[error("gave too much output (limits.outputMiB is {})", .0 >> 20)]
    OutputTooLarge(usize),
    #[error("wrote too many logs (limits.logKiB is {})", .0 >> 10)]
    LogTooLarge(usize),
    #[error("tried to use {0}, which a policy cannot reach")]
    Reached(&'static str),
    #[error("gave a bad answer: {0}")]
    BadOutput(String),
    #[error("trapped: {0}")]
    Trapped(String),
}

impl Failure {
    /// A label for metrics.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Refused(_) => "refused",
            Self::OutOfFuel(_) => "fuel",
            Self::TimedOut(_) | Self::Slept(_) => "time",
            Self::OutOfMemory(_) | Self::TableTooLarge(_) => "memory",
            Self::StackOverflow => "stack",
            Self::OutputTooLarge(_) => "output",
            Self::LogTooLarge(_) => "log",
            Self::Reached(_) => "reach",
            Self::BadOutput(_) => "bad-answer",
            Self::Trapped(_) => "trap",
        }
    }

    /// The part of the message that a guest can influence.
    pub fn guest_text(&mut self) -> Option<&mut String> {
        match self {
            Self::Refused(text) | Self::BadOutput(text) | Self::Trapped(text) => Some(text),
            _ => None,
        }
    }
}

/// Why some bytes are not a policy, and what to do about it.
#[derive(Clone, Debug, thiserror::Error)]
pub enum LoadError {
    #[error("it is larger than the limit of {} MiB", MAX_MODULE_BYTES >> 20)]
    TooLarge,
    #[error("it is not WebAssembly; give the .wasm file that `leeway policy build` writes")]
    NotWasm,
    #[error("it is a core module, not a component; build it with `leeway policy build`, or for wasm32-wasip2")]
    CoreModule,
    #[error("it is not a valid component, and may be only half copied: {0}")]
    Invalid(String),
    #[error("it imports {0}, which Leeway does not provide; remove the dependency that needs it")]
    ImportNotAllowed(String),
    #[error("it exports {0}, but this Leeway has leeway:policy@{WIT_VERSION}; rebuild it against that version")]
    UnknownInterface(String),
    #[error("it does not export leeway:policy/describe@{WIT_VERSION}; start from `leeway policy new`")]
    NoDescribe,
    #[error("it does not fit leeway:policy@{WIT_VERSION}; rebuild it against the unchanged WIT: {0}")]
    Mismatch(String),
}
