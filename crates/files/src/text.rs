//! The text of a file, and how messages point into it. Readers carry byte offsets, and count lines only to report one.

use crate::foreign;
use cablefield_numerics::{Error, Result, ensure, invalid, memory};
use encoding_rs::{Encoding, UTF_8};
use quick_xml::events::Event;
use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// Elements of JSON and XML may nest this deep.
pub const MAX_DEPTH: usize = 100;

/// What reading costs for each byte of a file, the graph included.
const BYTES_A_BYTE: f64 = 5.0;

/// Hands the text of a file to `parse`, and puts the file's name in front of any error.
pub fn parse_file<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    let attempt = || {
        let unreadable = |cause| Error::Io(format!("cannot read it: {cause}"));
        let mut file = File::open(path).map_err(unreadable)?;
        let size = file.metadata().map_err(unreadable)?.len();
        memory::require(BYTES_A_BYTE * size as f64, "reading it")?;
        // Memory from `zeros` is faster to fill than a new vector.
        let mut bytes = memory::zeros(size as usize);
        bytes.clear();
        file.read_to_end(&mut bytes).map_err(unreadable)?;
        let (text, encoding, is_malformed) = declared_encoding(&bytes)?.decode(&bytes);
        let first_nul = text.bytes().take(1024).position(|byte| byte == 0);
        if is_malformed || first_nul.is_some() {
            foreign::check_binary(&bytes, &extension(path))?;
            let offset = first_nul.or(text.find(char::REPLACEMENT_CHARACTER)).unwrap_or(0);
            let cause = if first_nul.is_some() { "has a NUL, so it is not" } else { "is not" };
            return Err(at(&text, offset)(invalid!("this {cause} {} text: save the file as UTF-8", encoding.name())));
        }
        ensure!(!text.trim_start().is_empty(), "the file is empty");
        parse(&text)
    };
    attempt().map_err(|error| error.within(path.display()))
}

/// The encoding that an XML declaration names, or else UTF-8. A byte-order mark overrides it in decoding.
fn declared_encoding(bytes: &[u8]) -> Result<&'static Encoding> {
    if bytes.starts_with(b"<?xml")
        && let Ok(Event::Decl(declaration)) = quick_xml::Reader::from_reader(bytes).read_event()
        && let Some(Ok(name)) = declaration.encoding()
    {
        let unknown = || invalid!("the encoding {} is unknown: save the file as UTF-8", quoted(&name));
        // A declaration that reads as ASCII is not in UTF-16, whatever it says.
        return Encoding::for_label(name.as_bytes()).map(Encoding::output_encoding).ok_or_else(unknown);
    }
    Ok(UTF_8)
}

/// The extension of a path, in lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The number, from 1, of the line that has the first visible character at or after `offset`.
pub fn line(text: &str, offset: usize) -> usize {
    let visible = text[text.floor_char_boundary(offset)..].trim_ascii_start();
    let before = &text[..text.len() - visible.len()];
    1 + before.matches(['\n', '\r']).count() - before.matches("\r\n").count()
}

/// Puts the line of `offset` in front of an error.
pub fn at(text: &str, offset: usize) -> impl FnOnce(Error) -> Error {
    move |error| error.within(format_args!("line {}", line(text, offset)))
}

/// Where a slice of `text` starts in it.
pub fn offset_of(part: &str, text: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

/// As much of the start of a text as its format is judged by. A whole file may be one line.
pub fn head(text: &str) -> &str {
    &text[..text.floor_char_boundary(1 << 16)]
}

/// The lines that are neither blank nor start with `comment`, trimmed.
pub fn content_lines(text: &str, comment: char) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r']).map(str::trim).filter(move |line| !line.is_empty() && !line.starts_with(comment))
}

/// A piece of a file as a message shows it: in quotes, short, and with no control character.
pub fn quoted(piece: &str) -> String {
    let shown = &piece[..piece.floor_char_boundary(60)];
    format!("'{}{}'", shown.replace(char::is_control, "\u{fffd}"), if shown.len() < piece.len() { "…" } else { "" })
}

/// Names with commas between, up to as many as a message can bear.
pub fn listed(mut names: impl Iterator<Item = String>) -> String {
    let shown: Vec<_> = names.by_ref().take(40).collect();
    shown.join(", ") + if names.next().is_some() { ", …" } else { "" }
}

/// "1 pair" or "2 pairs".
pub fn counted(count: usize, noun: impl Display) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
