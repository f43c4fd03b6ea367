//! Spellings that are one label: é as one character or as two, and the number 2 as `2` or as `2.0`.

use std::borrow::Cow;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

/// Below this, an `f64` holds every whole number.
const EXACT: f64 = (1u64 << 53) as f64;

/// The one spelling that stands for all those of a label: composed (Unicode's NFC), and a whole number with no point.
///
/// ```
/// use cablefield_graph::standard_spelling;
///
/// assert_eq!(["cafe\u{301}", "2.0", "1e+05", "007"].map(standard_spelling), ["café", "2", "100000", "007"]);
/// ```
pub fn standard_spelling(label: &str) -> Cow<'_, str> {
    if label.is_ascii() {
        whole_number(label).unwrap_or(label.into())
    } else if is_nfc_quick(label.chars()) == IsNormalized::Yes {
        label.into()
    } else {
        label.nfc().collect()
    }
}

/// The digits of a whole number that was written as a float: `2.0` by pandas, `1e+05` by R, `2.000e+00` by NumPy.
fn whole_number(label: &str) -> Option<Cow<'_, str>> {
    let unsigned = label.strip_prefix('-').unwrap_or(label);
    let digits = unsigned.bytes().take_while(u8::is_ascii_digit).count();
    let (whole, rest) = label.split_at(label.len() - unsigned.len() + digits);
    match rest.as_bytes() {
        _ if digits == 0 => None,
        [b'.', b'0', zeros @ ..] if zeros.iter().all(|&digit| digit == b'0') => Some(whole.into()),
        [.., b'e' | b'E', b'+', _, _] | [.., b'e' | b'E', b'+', _] => {
            let number: f64 = label.parse().ok()?;
            (number.fract() == 0.0 && number.abs() < EXACT).then(|| (number as i64).to_string().into())
        }
        _ => None,
    }
}
