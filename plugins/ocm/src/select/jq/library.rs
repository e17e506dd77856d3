//! The part of jq's library that helps to select fields. Dates, mathematics and formats would double the component.

use jaq_core::data::JustLut;
use jaq_core::load::parse::Def;
use jaq_core::native::{self, Fun};
use jaq_core::{Error, ValR};
use jaq_json::Val;
use jaq_std::ValT;
use regex_bites::bytes::Regex;

/// Of the definitions beyond jaq's core. Each needs only others in this list, and [`functions`].
const DEFINITIONS: &str = "null type isboolean isnumber isstring isarray isobject values nulls booleans numbers \
    strings arrays objects iterables scalars keys add split totype tonumber in inside index rindex";

pub fn definitions() -> impl Iterator<Item = Def<&'static str>> {
    // With a second argument, `split` takes a pattern.
    let is_wanted = |def: &Def<&str>| {
        DEFINITIONS.split(' ').any(|name| name == def.name) && (def.name, def.args.len()) != ("split", 2)
    };
    jaq_core::defs().chain(jaq_std::defs().chain(jaq_json::defs()).filter(is_wanted))
}

pub fn functions() -> impl Iterator<Item = Fun<JustLut<Val>>> {
    let test = native::run::<JustLut<Val>>(("test", native::v(1), |call| native::unary(call, test)));
    jaq_core::funs().chain(jaq_std::base_funs()).chain(jaq_json::funs()).chain([test])
}

fn test(text: Val, pattern: Val) -> ValR<Val> {
    let pattern = Regex::new(&String::from_utf8_lossy(pattern.try_as_utf8_bytes()?)).map_err(Error::str)?;
    Ok(pattern.is_match(text.try_as_utf8_bytes()?).into())
}
