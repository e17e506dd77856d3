//! The hooks: finding them in a component, calling them, and reading their answers.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use wasmtime::Store;
use wasmtime::component::{Instance, InstancePre};

use crate::answer::{
    Action, Adoption, Answer, Assessment, Decision, Description, Difference, Readiness, RelatedKind, Removal,
    Rendering, Tolerance,
};
use crate::wasi::Guest;
use crate::{Failure, LoadError};
use wit::exports::leeway::policy::{describe, drift, health, remove, render, takeover, tolerate};
use wit::leeway::policy::types::Note;

mod wit {
    wasmtime::component::bindgen!({
        path: "../../wit",
        world: "policy",
        ownership: Borrowing { duplicate_if_necessary: true },
    });
}

pub(crate) const WIT_VERSION: &str = "0.1.0";

/// A hook, as a type, so that a call returns that hook's answer.
pub trait Hook {
    const NAME: HookName;
    type Answer: Serialize;

    #[doc(hidden)]
    fn call(
        exports: &Exports,
        store: &mut Store<Guest>,
        instance: &Instance,
        request: &[u8],
    ) -> wasmtime::Result<Self::Answer>;
}

macro_rules! hooks {
    ($($hook:ident: $interface:ident::$call:ident, $read:ident -> $answer:ty;)*) => {
        #[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
        #[serde(rename_all = "lowercase")]
        pub enum HookName {
            $($hook,)*
        }

        impl fmt::Display for HookName {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.pad(match self {
                    $(Self::$hook => stringify!($interface),)*
                })
            }
        }

        /// Where a component's hooks are.
        #[derive(Default)]
        pub struct Exports {
            pub(crate) names: Vec<HookName>,
            $($interface: Option<$interface::GuestIndices>,)*
        }

        impl Exports {
            fn add(&mut self, export: &str, prepared: &InstancePre<Guest>) -> Result<(), LoadError> {
                $(if export == format!("leeway:policy/{}@{WIT_VERSION}", HookName::$hook) {
                    let found = $interface::GuestIndices::new(prepared);
                    self.$interface = Some(found.map_err(|error| LoadError::Mismatch(format!("{error:#}")))?);
                    self.names.push(HookName::$hook);
                    return Ok(());
                })*
                Err(LoadError::UnknownInterface(export.to_owned()))
            }
        }

        $(
            pub struct $hook;

            impl Hook for $hook {
                const NAME: HookName = HookName::$hook;
                type Answer = $answer;

                fn call(exports: &Exports, store: &mut Store<Guest>, instance: &Instance, request: &[u8])
                -> wasmtime::Result<$answer> {
                    let missing = || Failure::Trapped(format!("it has no {} hook", Self::NAME));
                    let hook = exports.$interface.as_ref().ok_or_else(missing)?.load(&mut *store, instance)?;
                    let mut output = Output { limit: store.data().limits.output, used: 0 };
                    Ok(match hook.$call(store, request)? {
                        Ok(answer) => output.$read(answer)?,
                        Err(error) => Err(Failure::Refused(output.text(error)?))?,
                    })
                }
            }
        )*
    };
}

hooks! {
    Describe: describe::call_describe, description -> Description;
    Render: render::call_render, renderings -> Vec<Answer<Rendering>>;
    Tolerate: tolerate::call_tolerate, tolerance -> Answer<Tolerance>;
    Drift: drift::call_drift, decision -> Answer<Option<Decision>>;
    Takeover: takeover::call_takeover, adoption -> Answer<Option<Adoption>>;
    Remove: remove::call_remove, removal -> Answer<Option<Removal>>;
    Health: health::call_health, assessment -> Answer<Assessment>;
}

impl Exports {
    pub(crate) fn find(prepared: &InstancePre<Guest>) -> Result<Self, LoadError> {
        let mut exports = Self::default();
        let component = prepared.component().component_type();
        for (name, _) in component.exports(prepared.engine()) {
            // Toolchains add exports of their own, but one of ours that we skipped would be a hook silently ignored.
            if name.starts_with("leeway:") {
                exports.add(name, prepared)?;
            }
        }
        exports.names.sort();
        if exports.describe.is_some() { Ok(exports) } else { Err(LoadError::NoDescribe) }
    }
}

/// Reads an answer while counting its size.
struct Output {
    limit: usize,
    used: usize,
}

impl Output {
    fn count(&mut self, bytes: usize) -> Result<(), Failure> {
        // An empty string still costs the host its header.
        self.used += bytes + size_of::<String>();
        if self.used > self.limit { Err(Failure::OutputTooLarge(self.limit)) } else { Ok(()) }
    }

    fn text(&mut self, text: String) -> Result<String, Failure> {
        self.count(text.len()).map(|()| text)
    }

    fn texts(&mut self, texts: Vec<String>) -> Result<Vec<String>, Failure> {
        texts.into_iter().map(|text| self.text(text)).collect()
    }

    fn utf8(&mut self, bytes: Vec<u8>) -> Result<String, Failure> {
        self.count(bytes.len())?;
        String::from_utf8(bytes).map_err(not_json)
    }

    fn json(&mut self, bytes: Vec<u8>) -> Result<Value, Failure> {
        serde_json::from_str(&self.utf8(bytes)?).map_err(not_json)
    }

    fn answer<V>(&mut self, verdict: V, Note { reasons, details }: Note) -> Result<Answer<V>, Failure> {
        let details = details.map(|bytes| RawValue::from_string(self.utf8(bytes)?).map_err(not_json)).transpose()?;
        Ok(Answer { verdict, reasons: self.texts(reasons)?, details })
    }

    fn description(&mut self, given: describe::Description) -> Result<Description, Failure> {
        let name = self.text(given.name)?;
        let related = given.related.into_iter().map(|related| {
            Ok(RelatedKind { api_version: self.text(related.api_version)?, kind: self.text(related.kind)? })
        });
        Ok(Description { name, related: related.collect::<Result<_, _>>()? })
    }

    fn renderings(&mut self, given: Vec<render::Answer>) -> Result<Vec<Answer<Rendering>>, Failure> {
        let read = |render::Answer { verdict, note }| {
            let verdict = match verdict {
                render::Verdict::Keep => Rendering::Keep,
                render::Verdict::Replace(object) => Rendering::Replace(self.utf8(object)?),
                render::Verdict::Drop => Rendering::Drop,
                render::Verdict::Fail(error) => Rendering::Fail(self.text(error)?),
            };
            self.answer(verdict, note)
        };
        given.into_iter().map(read).collect()
    }

    fn tolerance(&mut self, given: tolerate::Answer) -> Result<Answer<Tolerance>, Failure> {
        let desired = given.desired.map(|object| self.json(object)).transpose()?;
        let tolerance = Tolerance { desired, paths: self.texts(given.paths)?, ask_again_at: given.ask_again_at };
        self.answer(tolerance, given.note)
    }

    fn decision(&mut self, given: drift::Answer) -> Result<Answer<Option<Decision>>, Failure> {
        let Some(drift::Verdict { differences, action }) = given.verdict else { return self.answer(None, given.note) };
        let action = match action {
            drift::Action::None => Action::None,
            drift::Action::Hold(reason) => Action::Hold(self.text(reason)?),
            drift::Action::Create(body) => Action::Create(self.json(body)?),
            drift::Action::MergePatch(patch) => Action::MergePatch(self.json(patch)?),
            drift::Action::Apply(drift::Application { body, field_manager, force }) => {
                Action::Apply { body: self.json(body)?, field_manager: self.text(field_manager)?, force }
            }
        };
        let read = |drift::Difference { path, value_in_hub, value_in_member }| {
            self.count(value_in_hub.iter().chain(&value_in_member).map(String::len).sum())?;
            Ok(Difference { path: self.text(path)?, value_in_hub, value_in_member })
        };
        let differences = differences.into_iter().map(read).collect::<Result<_, _>>()?;
        self.answer(Some(Decision { differences, action }), given.note)
    }

    fn adoption(&mut self, given: takeover::Answer) -> Result<Answer<Option<Adoption>>, Failure> {
        let verdict = given.verdict.map(|verdict| match verdict {
            takeover::Verdict::Adopt => Adoption::Adopt,
            takeover::Verdict::Leave => Adoption::Leave,
            takeover::Verdict::Refuse => Adoption::Refuse,
        });
        self.answer(verdict, given.note)
    }

    fn removal(&mut self, given: remove::Answer) -> Result<Answer<Option<Removal>>, Failure> {
        let verdict = given.verdict.map(|verdict| match verdict {
            remove::Verdict::Delete => Removal::Delete,
            remove::Verdict::Release => Removal::Release,
            remove::Verdict::Hold => Removal::Hold,
        });
        self.answer(verdict, given.note)
    }

    fn assessment(&mut self, given: health::Answer) -> Result<Answer<Assessment>, Failure> {
        let readiness = given.verdict.map(|verdict| match verdict {
            health::Verdict::Ready => Readiness::Ready,
            health::Verdict::Progressing => Readiness::Progressing,
            health::Verdict::Failed => Readiness::Failed,
            health::Verdict::Untrackable => Readiness::Untrackable,
        });
        self.answer(Assessment { readiness, ask_again_at: given.ask_again_at }, given.note)
    }
}

fn not_json(error: impl fmt::Display) -> Failure {
    Failure::BadOutput(format!("it is not JSON ({error})"))
}
