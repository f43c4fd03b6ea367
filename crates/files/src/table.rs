//! Rows of cells as spreadsheets, programs and people save them, parted by tabs, semicolons, commas, bars or blanks.

use crate::numbers::Numbers;
use crate::split::split;
use crate::text::at;
use cablefield_numerics::{Result, ensure};
use std::borrow::Cow;

/// The separators, the least likely to be part of a cell first. A space stands for any run of spaces and tabs.
const SEPARATORS: [u8; 5] = *b"\t;,| ";

/// The layout of a table is judged from this many rows, within this many bytes.
const SAMPLE: (usize, usize) = (200, 1 << 17);

/// A row with something in it.
#[derive(Clone, Default)]
pub struct Row<'a> {
    cells: Vec<Cow<'a, str>>,
    /// Where it starts in the text.
    pub offset: usize,
    /// Whether it starts as a comment does, with `#` or `%`.
    pub is_comment: bool,
}

impl Row<'_> {
    /// A cell with no stray spaces. Those past the end are empty.
    #[inline]
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell)
    }

    /// The number of cells, up to the last that is not empty.
    #[inline]
    pub fn width(&self) -> usize {
        self.cells.len()
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|cell| &**cell)
    }

    /// Fails if the row has anything past `width` cells.
    #[inline]
    pub fn check_width(&self, width: usize) -> Result<()> {
        ensure!(
            self.width() <= width,
            "this row has {} cells, and the table {width} columns: put quotes around a cell with a separator in it",
            self.width()
        );
        Ok(())
    }
}

pub struct Table<'a> {
    text: &'a str,
    separator: u8,
    /// The first rows.
    pub sample: Vec<Row<'a>>,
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
        let (mut sample, mut rows) = (Vec::new(), 0);
        // A fault ends the sample. If this separator is chosen, reading the whole table reports it.
        _ = Self { text: head, separator, sample: Vec::new() }.visit_while(|row| {
            sample.push(row.clone());
            rows += usize::from(!row.is_comment);
            Ok(rows < SAMPLE.0)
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
    pub fn sampled_rows(&self) -> impl Iterator<Item = &Row<'a>> {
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

    fn visit_while(&self, mut visit: impl FnMut(&Row<'a>) -> Result<bool>) -> Result<()> {
        let mut row = Row::default();
        split(self.text, self.separator, |offset, cells| {
            std::mem::swap(&mut row.cells, cells);
            row.offset = offset;
            self.tidy(&mut row);
            if row.width() == 0 { Ok(true) } else { visit(&row).map_err(at(self.text, offset)) }
        })
    }

    /// Drops the empty cells at the end; between blanks, all of them, and a comment at the end.
    #[inline]
    fn tidy(&self, row: &mut Row) {
        if self.is_spaced() {
            row.cells.retain(|cell| !cell.is_empty());
            let comment = row.cells().skip(1).position(|cell| cell == "#");
            row.cells.truncate(comment.map_or(usize::MAX, |place| place + 1));
        }
        while row.cells.pop_if(|cell| cell.is_empty()).is_some() {}
        // Between real separators, `#1` is a label like any other.
        row.is_comment = row.cell(0).starts_with(['#', '%'])
            && matches!(self.text.as_bytes()[row.offset..].trim_ascii_start(), [b'#' | b'%', rest @ ..]
                if self.is_spaced() || row.width() == 1 || matches!(rest, [b' ' | b'\t' | b'#' | b'%', ..]));
    }
}
