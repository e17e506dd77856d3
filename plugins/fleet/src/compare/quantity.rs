//! Kubernetes quantities, by value.

use serde_json::Value;

pub fn equal(left: &Value, right: &Value) -> bool {
    nanos(left).is_some_and(|amount| Some(amount) == nanos(right))
}

/// The amount in billionths, rounded away from zero as the server does. None if it is malformed or huge.
fn nanos(quantity: &Value) -> Option<i128> {
    let text = quantity.as_str().map_or_else(|| quantity.to_string(), String::from);
    let (number, suffix) = text.split_at(text.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(text.len()));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits: i128 = format!("{whole}{fraction}").parse().ok().filter(|_| !fraction.starts_with(['+', '-']))?;
    let power = |suffixes: &[&str]| (0_u8..).zip(suffixes).find(|(_, known)| **known == suffix).map(|(power, _)| power);
    let (twos, tens) = if let Some(power) = power(&["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"]) {
        (10 * (power + 1), 0)
    } else if let Some(power) = power(&["n", "u", "m", "", "k", "M", "G", "T", "P", "E"]) {
        (0, 3 * i32::from(power) - 9)
    } else {
        (0, suffix.strip_prefix(['e', 'E'])?.parse().ok()?)
    };
    let amount = digits.checked_mul(1 << twos)?;
    let exponent = tens.checked_add(9)?.checked_sub(i32::try_from(fraction.len()).ok()?)?;
    let scale = 10_i128.checked_pow(exponent.unsigned_abs())?;
    if exponent >= 0 { amount.checked_mul(scale) } else { Some(amount / scale + (amount % scale).signum()) }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::equal;

    #[test]
    fn spellings_of_one_amount_are_equal() {
        for (left, right) in [("1000m", "1"), ("0.5", "500m"), ("1Gi", "1073741824"), ("1e3", "1k"), ("1.5Ki", "1536")]
        {
            assert!(equal(&json!(left), &json!(right)), "{left} = {right}");
        }
        assert!(equal(&json!(0.5), &json!("500m")));
    }

    #[test]
    fn other_amounts_and_nonsense_are_not() {
        for (left, right) in [("1G", "1Gi"), ("1m", "1M"), ("1x", "1y"), ("1e999999", "2e999999"), ("", "0")] {
            assert!(!equal(&json!(left), &json!(right)), "{left} = {right}");
        }
        assert!(!equal(&json!(".-5"), &json!("-0.05")));
    }
}
