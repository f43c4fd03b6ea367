//! Rows of cells as spreadsheets, programs and people save them, parted by tabs, semicolons, commas, bars or blanks.

use crate::numbers::Numbers;
use crate::text::at;
use cablefield_numerics::{Result, ensure, invalid};
use csv::{ReaderBuilder, StringRecord};
use std::borrow::Cow;

/// The separators, the least likely to be part of a cell first. A space stands for any run of spaces and tabs.
const SEPARATORS: [u8; 5] = *b"\t;,| ";

/// The layout of a table is judged from this many rows, within this many bytes.
const SAMPLE: (usize, usize) = (200, 1 << 17);

/// A row with something in it.
#[derive(Clone, Default)]
pub struct Row {
    cells: StringRecord,
    /// Where it starts in the text.
    pub offset: usize,
    /// Whether it starts as a comment does, with `#` or `%`.
    pub is_comment: bool,
}

impl Row {
    /// A cell with no stray spaces. Those past the end are empty.
    #[inline]
    pub fn cell(&self, column: usize) -> &str {
        let raw = self.cells.get(column).unwrap_or("");
        match raw.as_bytes() {
            [b'!'..=b'~', .., b'!'..=b'~'] | [b'!'..=b'~'] | [] => raw,
            // The parser takes quotes that follow a space for part of the cell.
            [b' ', ..] => raw.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(raw).trim(),
            _ => raw.trim(),
        }
    }

    /// The number of cells, up to the last that is not empty.
    #[inline]
    pub fn width(&self) -> usize {
        (0..self.cells.len()).rfind(|&column| !self.cell(column).is_empty()).map_or(0, |last| last + 1)
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.width()).map(|column| self.cell(column))
    }

    /// Fails if the row has anything past `width` cells.
    #[inline]
    pub fn check_width(&self, width: usize) -> Result<()> {
        ensure!(
            self.cells.len() <= width || self.width() <= width,
            "this row has {} cells, and the table {width} columns: put quotes around a cell with a separator in it",
            self.width()
        );
        Ok(())
    }

    /// Drops the empty cells that a run of blanks leaves, and a comment at the end.
    fn close_up(&mut self, spare: &mut StringRecord) {
        if self.cells.iter().any(|cell| cell.is_empty() || cell == "#") {
            spare.clear();
            let cells = self.cells.iter().filter(|cell| !cell.is_empty()).enumerate();
            spare.extend(cells.take_while(|&(column, cell)| column == 0 || cell != "#").map(|(_, cell)| cell));
            std::mem::swap(&mut self.cells, spare);
        }
    }
}

pub struct Table<'a> {
    text: &'a str,
    separator: u8,
    /// The first rows.
    pub sample: Vec<Row>,
}

impl<'a> Table<'a> {
    /// The table with the separator that gets the best `score`, and the first of those that tie.
    pub fn best<S: Ord>(text: &'a str, score: impl Fn(&Self) -> S) -> Self {
        let [first, others @ ..] = SEPARATORS.map(|separator| Self::sampled(text, separator));
        others.into_iter().fold(first, |best, other| if score(&other) > score(&best) { other } else { best })
    }

    fn sampled(text: &'a str, separator: u8) -> Self {
        let head = &text[..text.floor_char_boundary(SAMPLE.1)];
        let head =
            if head.len() < text.len() { head.rsplit_once(['\n', '\r']).map_or(head, |cut| cut.0) } else { head };
        let mut sample = Vec::new();
        // A fault ends the sample. If this separator is chosen, reading the whole table reports it.
        _ = Self { text: head, separator, sample: Vec::new() }.visit_while(|row| {
            sample.push(row.clone());
            Ok(sample.len() < SAMPLE.0)
        });
        Self { text, separator, sample }
    }

    /// Whether blanks part the cells, so that none can be left empty.
    pub fn is_spaced(&self) -> bool {
        self.separator == b' '
    }

    pub fn separator_name(&self) -> &'static str {
        match self.separator {
            b'\t' => "tabs",
            b';' => "semicolons",
            b',' => "commas",
            b'|' => "bars",
            _ => "blanks",
        }
    }

    /// The rows of the sample that are not comments.
    pub fn sampled_rows(&self) -> impl Iterator<Item = &Row> {
        self.sample.iter().filter(|row| !row.is_comment)
    }

    /// A reader for the numbers of these columns.
    pub fn numbers(&self, columns: impl IntoIterator<Item = usize>) -> Numbers {
        let mut numbers = Numbers::between(self.separator);
        for column in columns {
            self.sampled_rows().for_each(|row| numbers.preview(row.cell(column)));
        }
        numbers
    }

    /// Visits every row, comments too. An error gets the row's line in front.
    pub fn for_each(&self, mut visit: impl FnMut(&Row) -> Result<()>) -> Result<()> {
        self.visit_while(|row| visit(row).map(|()| true))
    }

    fn visit_while(&self, mut visit: impl FnMut(&Row) -> Result<bool>) -> Result<()> {
        let has_tabs = self.is_spaced() && self.text.contains('\t');
        let text = if has_tabs { Cow::from(self.text.replace('\t', " ")) } else { self.text.into() };
        let has_quotes = text.contains('"');
        let mut reader = ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(self.separator)
            .from_reader(text.as_bytes());
        let (mut row, mut spare, mut end) = (Row::default(), StringRecord::new(), 0);
        while reader.read_record(&mut row.cells).map_err(|cause| at(&text, end)(invalid!("{cause}")))? {
            row.offset = std::mem::replace(&mut end, reader.position().byte() as usize);
            let raw = text.get(row.offset..end).unwrap_or("");
            if has_quotes {
                check_quotes(&row.cells, raw).map_err(at(&text, row.offset))?;
            }
            if self.is_spaced() {
                row.close_up(&mut spare);
            }
            // Between real separators, `#1` is a label like any other.
            row.is_comment = matches!(raw.trim_ascii_start().as_bytes(), [b'#' | b'%', rest @ ..]
                if self.is_spaced() || row.width() == 1 || matches!(rest, [b' ' | b'\t' | b'#' | b'%', ..]));
            if row.width() > 0 && !visit(&row).map_err(at(&text, row.offset))? {
                break;
            }
        }
        Ok(())
    }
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
