//! Cutting text into rows of trimmed cells. Quoted text goes through the CSV parser. Text with no quote needs only its
//! separators and line ends found, which takes a third of the time and copies nothing.

use crate::text::at;
use cablefield_numerics::bits::Ones;
use cablefield_numerics::{Result, invalid};
use csv::{ReaderBuilder, StringRecord};
use std::borrow::Cow;

/// Takes the offset of a row and its cells, which may all be empty, and tells whether to go on.
pub trait Visit<'a>: FnMut(usize, &mut Vec<Cow<'a, str>>) -> Result<bool> {}

impl<'a, F: FnMut(usize, &mut Vec<Cow<'a, str>>) -> Result<bool>> Visit<'a> for F {}

/// Visits the rows of `text`. If the separator is a space, a tab is one too.
pub fn split<'a>(text: &'a str, separator: u8, visit: impl Visit<'a>) -> Result<()> {
    if text.contains('"') { split_quoted(text, separator, visit) } else { split_plain(text, separator, visit) }
}

fn split_plain<'a>(text: &'a str, separator: u8, mut visit: impl Visit<'a>) -> Result<()> {
    let marks = [separator, if separator == b' ' { b'\t' } else { separator }, b'\n', b'\r'];
    let (blocks, rest) = text.as_bytes().as_chunks::<64>();
    // The last block is filled up with line ends, the first of which closes the last row.
    let last = std::array::from_fn(|place| rest.get(place).copied().unwrap_or(b'\n'));
    let mut cells = Vec::new();
    let mut row_start = 0;
    let mut cell_start = 0;
    for (number, block) in blocks.iter().chain([&last]).enumerate() {
        for place in Ones(places_of(marks, block)) {
            let end = 64 * number + place;
            let Some(cell) = text.get(cell_start..end) else { break };
            cells.push(trim(cell).into());
            cell_start = end + 1;
            if matches!(block[place], b'\n' | b'\r') {
                if !visit(row_start, &mut cells)? {
                    return Ok(());
                }
                row_start = cell_start;
                cells.clear();
            }
        }
    }
    Ok(())
}

/// A bit for each byte of a block that is one of the marks.
#[inline]
fn places_of(marks: [u8; 4], block: &[u8; 64]) -> u64 {
    let mut found = [0u8; 64];
    for (found, byte) in found.iter_mut().zip(block) {
        *found = marks.iter().fold(0, |any, mark| any | u8::from(mark == byte));
    }
    // The product gathers the low bits of eight bytes in its top byte.
    let gather = |bytes: &[u8; 8]| u64::from_le_bytes(*bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    found.as_chunks().0.iter().rfold(0, |places, bytes| places << 8 | gather(bytes))
}

#[inline]
fn trim(cell: &str) -> &str {
    if matches!(cell.as_bytes(), [b'!'..=b'~', .., b'!'..=b'~'] | [b'!'..=b'~'] | []) { cell } else { cell.trim() }
}

fn split_quoted<'a>(text: &'a str, separator: u8, mut visit: impl Visit<'a>) -> Result<()> {
    let parsed = if separator == b' ' { Cow::from(text.replace('\t', " ")) } else { text.into() };
    let mut reader =
        ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(parsed.as_bytes());
    let mut record = StringRecord::new();
    let mut cells: Vec<Cow<str>> = Vec::new();
    let mut end = 0;
    while reader.read_record(&mut record).map_err(|cause| at(text, end)(invalid!("{cause}")))? {
        let offset = std::mem::replace(&mut end, reader.position().byte() as usize);
        check_quotes(&record, parsed.get(offset..end).unwrap_or("")).map_err(at(text, offset))?;
        // The strings of an earlier row are filled again.
        cells.resize(record.len(), Cow::default());
        for (kept, cell) in cells.iter_mut().zip(&record) {
            // The parser takes quotes that follow a space for part of the cell.
            let unquoted = cell.strip_prefix(' ').and_then(|rest| rest.trim().strip_prefix('"')?.strip_suffix('"'));
            trim(unquoted.unwrap_or(cell)).clone_into(kept.to_mut());
        }
        if !visit(offset, &mut cells)? {
            break;
        }
    }
    Ok(())
}

/// The parser lets a stray quote swallow the rows below it. So a cell of several lines must be quoted as RFC 4180 says.
fn check_quotes(cells: &StringRecord, raw: &str) -> Result<()> {
    let has_break = |text: &str| text.bytes().fold(false, |found, byte| found | matches!(byte, b'\n' | b'\r'));
    if has_break(cells.as_slice()) {
        let mut rest = raw;
        for cell in cells.iter().filter(|cell| has_break(cell)) {
            let closed = rest.split_once(&format!("\"{}\"", cell.replace('"', "\"\"")));
            rest = closed.ok_or_else(|| invalid!("a double quote opens a cell here and does not close it"))?.1;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn plain_text_splits_as_the_parser_splits_it(text in "[ab1é,; \t\r\n]{0,200}", separator in "[,; \t]") {
            let mut rows = [Vec::new(), Vec::new()];
            let [plain, parsed] = rows.each_mut().map(|rows| {
                |offset, cells: &mut Vec<Cow<str>>| {
                    if cells.iter().any(|cell| !cell.is_empty()) {
                        rows.push((crate::text::line(&text, offset), cells.join("|")));
                    }
                    Ok(true)
                }
            });
            split_plain(&text, separator.as_bytes()[0], plain)?;
            split_quoted(&text, separator.as_bytes()[0], parsed)?;
            prop_assert_eq!(&rows[0], &rows[1]);
        }
    }
}
