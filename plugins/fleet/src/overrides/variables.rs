//! Fills a cluster's name and labels into an operation's value. Errors never quote the value, which may be secret.

use leeway_sdk::prelude::*;

const NAME: &str = "${MEMBER-CLUSTER-NAME}";
const LABEL: &str = "${MEMBER-CLUSTER-LABEL-KEY-";

/// An operation's value, searched for variables once per batch.
pub enum Template {
    Fixed(Document),
    /// JSON text, in pieces.
    Varying(Vec<Piece>),
}

pub enum Piece {
    Text(String),
    Name,
    /// The label's key, which may itself hold the cluster's name.
    Label(String),
    /// An error only for the clusters that the rule fits.
    Malformed(&'static str),
}

impl Template {
    pub fn new(value: Option<Document>) -> Self {
        let value = value.unwrap_or_else(|| Value::Null.into());
        match pieces(&value.to_string()) {
            pieces if matches!(&pieces[..], [Piece::Text(text)] if !has_misspelt_variable(text)) => Self::Fixed(value),
            pieces => Self::Varying(pieces),
        }
    }

    pub fn has_misspelt_variable(&self) -> bool {
        let is_misspelt = |piece: &Piece| matches!(piece, Piece::Text(text) if has_misspelt_variable(text));
        matches!(self, Self::Varying(pieces) if pieces.iter().any(is_misspelt))
    }

    pub fn fill(&self, cluster: &Cluster) -> Result<Document> {
        /// Enough for most values, so that the text is not copied while it grows.
        const USUAL_LENGTH: usize = 128;

        let pieces = match self {
            Self::Fixed(value) => return Ok(value.clone()),
            Self::Varying(pieces) => pieces,
        };
        let mut json = String::with_capacity(USUAL_LENGTH);
        for piece in pieces {
            match piece {
                Piece::Text(text) => json.push_str(text),
                Piece::Name => push_escaped(&mut json, &cluster.name),
                Piece::Label(key) if key.contains('$') => {
                    push_escaped(&mut json, cluster.label(&key.replace(NAME, &cluster.name))?);
                }
                Piece::Label(key) => push_escaped(&mut json, cluster.label(key)?),
                Piece::Malformed(problem) => return Err((*problem).into()),
            }
        }
        Document::from_json(json)
    }
}

/// Whether the text has something that was meant as a variable, and would be delivered as it is.
fn has_misspelt_variable(text: &str) -> bool {
    text.match_indices('$').any(|(start, _)| {
        let rest = &text[start..];
        let name = rest[1..].trim_start_matches(['{', '(', ' ']);
        let starts_with = |stem: &str| name.get(..stem.len()).is_some_and(|it| it.eq_ignore_ascii_case(stem));
        // No shell's variable has a dash in its name.
        let is_meant = starts_with("MEMBER-") || starts_with("CLUSTER-NAME") || starts_with("CLUSTER-LABEL");
        let has_underscores = rest.starts_with("${MEMBER_CLUSTER_");
        (is_meant || has_underscores) && !rest.starts_with(NAME) && !rest.starts_with(LABEL)
    })
}

fn pieces(mut json: &str) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let starts_variable = |text: &str| text.starts_with(NAME) || text.starts_with(LABEL);
    while let Some((start, _)) = json.match_indices('$').find(|(start, _)| starts_variable(&json[*start..])) {
        let (variable, rest) = match json[start..].strip_prefix(NAME) {
            Some(rest) => (Piece::Name, rest),
            None => label(&json[start + LABEL.len()..]),
        };
        pieces.extend([Piece::Text(json[..start].to_owned()), variable]);
        json = rest;
    }
    pieces.push(Piece::Text(json.to_owned()));
    pieces
}

/// Reads a label's key up to its closing brace, and returns the text after that.
fn label(text: &str) -> (Piece, &str) {
    let mut rest = text;
    loop {
        rest = rest.trim_start_matches(|c| !matches!(c, '}' | '"' | '$'));
        match (rest.strip_prefix(NAME), rest.strip_prefix('}'), &text[..text.len() - rest.len()]) {
            (Some(after_name), ..) => rest = after_name,
            (_, None, _) => return (Piece::Malformed("a label variable has no closing brace"), ""),
            (_, Some(_), "") => return (Piece::Malformed("a label variable has an empty key"), ""),
            (_, Some(after), key) => return (Piece::Label(key.to_owned()), after),
        }
    }
}

/// An API server would refuse a name or label that needs escaping, but a file given to the CLI may hold one.
fn push_escaped(json: &mut String, text: &str) {
    if text.bytes().all(|byte| byte >= b' ' && byte != b'"' && byte != b'\\') {
        return json.push_str(text);
    }
    let quoted = Value::from(text).to_string();
    json.push_str(&quoted[1..quoted.len() - 1]);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fill(value: &str) -> Result<String> {
        let labels = [("zone-east".to_owned(), format!("a\"{NAME}"))].into();
        let cluster = Cluster { name: "east".into(), labels, ..Cluster::default() };
        Template::new(Some(value.into())).fill(&cluster)?.parse()
    }

    #[test]
    fn a_key_may_hold_the_name_and_what_is_filled_in_stays_as_it_is() {
        let filled = fill(&format!("$HOME {NAME} {LABEL}zone-{NAME}}}!")).unwrap();
        assert_eq!(filled, format!("$HOME east a\"{NAME}!"));
    }

    #[test]
    fn a_near_miss_is_told_from_a_variable_and_from_a_shells() {
        for text in [
            "${MEMBER-CLUSTER-LABEL-region}",
            "a $MEMBER-CLUSTER-NAME",
            "${member-cluster-name}",
            "${MEMBER_CLUSTER_NAME}",
        ] {
            assert!(has_misspelt_variable(text), "{text}");
        }
        assert!(!has_misspelt_variable(&format!("$HOME ${{MEMBERS}} $(CLUSTER_NAME) {NAME} {LABEL}zone}} $é$")));
    }

    #[test]
    fn a_malformed_label_variable_is_refused() {
        for (key, problem) in [("}", "empty key"), ("zone", "no closing brace"), ("${OTHER}}", "no closing brace")] {
            assert!(fill(&format!("{LABEL}{key}")).unwrap_err().to_string().ends_with(problem), "{key}");
        }
    }
}
