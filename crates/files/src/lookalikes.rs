//! Labels that are spelt differently and may mean one vertex.
//!
//! Those with one [`standard_spelling`] do. Those that differ only in letter case, in width or in a stray character
//! may or may not, so they stay apart and a person is told.

use crate::repeats::repeats;
use cablefield_graph::{Labels, Vertex, standard_spelling};
use cablefield_numerics::Key;
use rustc_hash::{FxHashMap, FxHasher};
use std::hash::Hasher;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfkc_quick};

/// Pairs of vertices, each with the earlier first.
#[derive(Default)]
pub struct Lookalikes {
    /// Two spellings of one label.
    pub same: Vec<[Vertex; 2]>,
    /// Two labels that a person could take for one.
    pub similar: Vec<[Vertex; 2]>,
}

impl Lookalikes {
    pub fn among(labels: &Labels) -> Self {
        let mut found = Self::default();
        if labels.names().all(is_plain) {
            return found;
        }
        let mut outline = String::new();
        let hashes: Vec<u64> = labels.names().map(|label| hash_of_outline(label, &mut outline)).collect();
        for group in repeats(&hashes) {
            let mut first_spelt = FxHashMap::default();
            let mut first_outlined = FxHashMap::default();
            for vertex in group {
                write_outline(labels.name(vertex), &mut outline);
                let same = *first_spelt.entry(standard_spelling(labels.name(vertex))).or_insert(vertex);
                let similar = *first_outlined.entry(outline.clone()).or_insert(vertex);
                if same != vertex {
                    found.same.push([same, vertex]);
                } else if similar != vertex {
                    found.similar.push([similar, vertex]);
                }
            }
        }
        found
    }
}

/// Whether a label is its own outline, as most are.
fn is_plain(label: &str) -> bool {
    label.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'z' | b'_' | b'-' | b','))
}

/// What is left of a label without its letter case and width, its invisible characters, the blanks around it, a full
/// stop after it, and the `#` that comments a row out.
fn write_outline(label: &str, outline: &mut String) {
    // The outline of a text that is not ASCII is composed anyway.
    let standard = if label.is_ascii() { standard_spelling(label) } else { label.into() };
    let core = core_of(&standard);
    outline.clear();
    if is_nfkc_quick(core.chars()) == IsNormalized::Yes {
        push_visible(core.chars(), outline);
    } else {
        push_visible(core.nfkc(), outline);
    }
}

fn core_of(label: &str) -> &str {
    match label.as_bytes() {
        [first, .., last] if first.is_ascii_alphanumeric() && last.is_ascii_alphanumeric() => label,
        _ => label.trim().trim_start_matches('#').trim_end_matches('.'),
    }
}

/// A hash that labels with one outline share. In ASCII it is found without writing the outline to `scratch`.
fn hash_of_outline(label: &str, scratch: &mut String) -> u64 {
    let hash_in_any_case = |text: &str| {
        // An ASCII letter's two cases differ in this bit.
        const CASES: u64 = u64::from_le_bytes([0x20; 8]);
        let (words, rest) = text.as_bytes().as_chunks();
        let mut hasher = FxHasher::default();
        for &word in words {
            hasher.write_u64(u64::from_le_bytes(word) | CASES);
        }
        hasher.write_u64(rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)) | CASES);
        // The low bits of the result must depend on every byte.
        Key::new(hasher.finish()).bits(0)
    };
    if label.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        hash_in_any_case(core_of(&standard_spelling(label)))
    } else {
        write_outline(label, scratch);
        hash_in_any_case(scratch)
    }
}

fn push_visible(characters: impl Iterator<Item = char>, outline: &mut String) {
    for character in characters {
        match character {
            ' '..='~' => outline.push(character.to_ascii_lowercase()),
            '\0'..='\u{9f}' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => {}
            // The two letters whose capitals have another lower case.
            'ß' => outline.push_str("ss"),
            'ς' => outline.push('σ'),
            _ => outline.extend(character.to_lowercase()),
        }
    }
}
