//! Text with a cluster's facts in it.
//!
//! The variables are `${name}`, `${labels.KEY}`, `${annotations.KEY}` and `${properties.KEY}`. `$${` is a literal `${`.

use crate::{Cluster, Result};

/// Fills in the variables. A fact that the cluster lacks is an error.
pub fn fill(template: &str, cluster: &Cluster) -> Result<String> {
    expand(template, |variable| {
        let (facts, what, key) = match variable {
            Variable::Name => return Ok(&cluster.name),
            Variable::Label(key) => (&cluster.labels, "label", key),
            Variable::Annotation(key) => (&cluster.annotations, "annotation", key),
            Variable::Property(key) => (&cluster.properties, "property", key),
        };
        Ok(facts.get(key).ok_or_else(|| format!("cluster {} has no {what} {key:?}", cluster.name))?)
    })
}

/// Refuses a malformed template. Returns its text if it has no variable, and so is the same for every cluster.
pub fn check(template: &str) -> Result<Option<String>> {
    let mut varies = false;
    let text = expand(template, |_| {
        varies = true;
        Ok("")
    })?;
    Ok((!varies).then_some(text))
}

enum Variable<'a> {
    Name,
    Label(&'a str),
    Annotation(&'a str),
    Property(&'a str),
}

fn expand<'a>(mut rest: &str, mut value_of: impl FnMut(Variable) -> Result<&'a str>) -> Result<String> {
    let mut filled = String::new();
    while let Some((before, after)) = rest.split_once("${") {
        if let Some(before) = before.strip_suffix('$') {
            filled.extend([before, "${"]);
            rest = after;
        } else {
            let (name, after) = after.split_once('}').ok_or("a variable has no closing }; write $${ for a plain ${")?;
            filled.extend([before, value_of(variable(name)?)?]);
            rest = after;
        }
    }
    Ok(filled + rest)
}

/// The error does not quote the name, since the template may be a Secret's value.
fn variable(name: &str) -> Result<Variable<'_>> {
    match name.split_once('.').filter(|(_, key)| !key.is_empty()) {
        None if name == "name" => Ok(Variable::Name),
        Some(("labels", key)) => Ok(Variable::Label(key)),
        Some(("annotations", key)) => Ok(Variable::Annotation(key)),
        Some(("properties", key)) => Ok(Variable::Property(key)),
        _ => Err("a variable must be ${name}, ${labels.KEY}, ${annotations.KEY} or ${properties.KEY}; \
                  write $${ for a plain ${"
            .into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn facts_are_filled_in_once() {
        let labels = [("example.com/zone".to_owned(), "${name}".to_owned())].into();
        let cluster = Cluster { name: "east".into(), labels, ..Cluster::default() };
        assert_eq!(fill("${name} ${labels.example.com/zone} $${HOME}", &cluster).unwrap(), "east ${name} ${HOME}");
        assert_eq!(fill("${labels.tier}", &cluster).unwrap_err().to_string(), r#"cluster east has no label "tier""#);
    }

    #[test]
    fn unknown_and_unclosed_variables_are_refused() {
        for template in ["${HOME}", "${labels.}", "${name", "${}"] {
            assert!(check(template).is_err(), "{template}");
        }
    }
}
