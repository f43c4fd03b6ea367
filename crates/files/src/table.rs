//! Rows of cells as spreadsheets, programs and people save them, parted by tabs, semicolons, commas, bars or blanks.

use crate::numbers::{Numbers, is_number, is_whole};
use crate::split::split;
use crate::text::at;
use cablefield_numerics::{Result, ensure};
use rustc_hash::FxHashSet;
use std::borrow::Cow;

/// The separators, the least likely to be part of a cell first. A space stands for any run of spaces and tabs.
const SEPARATORS: [u8; 5] = *b"\t;,| ";

/// The layout of a table is judged from this many rows, within this many bytes.
const SAMPLED_ROWS: usize = 200;
const SAMPLED_BYTES: usize = 1 << 17;

/// A table with fewer rows than this may well be typed, with its numbers in any style.
pub const TYPED_ROWS: usize = 10;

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
    pub text: &'a str,
    separator: u8,
    /// Whether rows that start with `#` or `%` are comments, if the user has said.
    comments: Option<bool>,
    /// The offset of a header that lacks a cell above the names of the rows.
    short_header: Option<usize>,
    /// The first rows.
    pub sample: Vec<Row<'a>>,
}

impl<'a> Table<'a> {
    /// The table with the separator that gets the best `score`, and the first of those that tie.
    pub fn best<S: Ord>(text: &'a str, comments: Option<bool>, score: impl Fn(&Self) -> S) -> Self {
        let [first, others @ ..] = SEPARATORS.map(|separator| Self::sampled(text, separator, comments));
        let mut best_score = score(&first);
        let mut best = first;
        for other in others {
            let own_score = score(&other);
            if own_score > best_score {
                (best, best_score) = (other, own_score);
            }
        }
        best
    }

    /// The table in which most cells are numbers.
    pub fn most_numeric(text: &'a str, comments: Option<bool>) -> Self {
        Self::best(text, comments, |table| {
            table.sampled_rows().flat_map(Row::cells).filter(|cell| is_number(cell)).count()
        })
    }

    fn sampled(text: &'a str, separator: u8, comments: Option<bool>) -> Self {
        let mut head = &text[..text.floor_char_boundary(SAMPLED_BYTES)];
        if head.len() < text.len() {
            head = head.rsplit_once(['\n', '\r']).map_or(head, |(whole_lines, _)| whole_lines);
        }
        let mut table = Self { text: head, separator, comments, short_header: None, sample: Vec::new() };
        table.take_sample();
        table.short_header = table.header_over_row_names();
        if table.short_header.is_some() {
            table.take_sample();
        }
        Self { text, ..table }
    }

    fn take_sample(&mut self) {
        let mut sample = Vec::new();
        let mut rows = 0;
        // A fault ends the sample. If this separator is chosen, reading the whole table reports it.
        _ = self.visit_while(|row| {
            sample.push(row.clone());
            rows += usize::from(!row.is_comment);
            Ok(rows < SAMPLED_ROWS)
        });
        self.sample = sample;
    }

    /// R's `write.table` starts each row with its number in quotes, and gives that column no cell in the header.
    fn header_over_row_names(&self) -> Option<usize> {
        let is_quoted = |row: &Row| self.text[row.offset..].trim_ascii_start().starts_with('"');
        let header = self.sampled_rows().next()?;
        let mut names = FxHashSet::default();
        let has_names = self.rows_below(header).all(|row| {
            is_quoted(row) && row.width() == header.width() + 1 && is_whole(row.cell(0)) && names.insert(row.cell(0))
        });
        (has_names && !names.is_empty() && is_quoted(header)).then_some(header.offset)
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

    /// Those of them that are below `row`.
    pub fn rows_below(&self, row: &Row) -> impl Iterator<Item = &Row<'a>> + use<'a, '_> {
        let offset = row.offset;
        self.sampled_rows().filter(move |other| other.offset > offset)
    }

    /// The number of rows in the whole table from `offset` on, without the comments, and up to any fault.
    pub fn count_rows_from(&self, offset: usize) -> usize {
        let mut count = 0;
        _ = self.for_each(|row| {
            count += usize::from(row.offset >= offset && !row.is_comment);
            Ok(())
        });
        count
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
            if let Some(place) = row.cells.iter().skip(1).position(|cell| cell == "#")
                && self.comments != Some(false)
            {
                row.cells.truncate(place + 1);
            }
        }
        while row.cells.last().is_some_and(|cell| cell.is_empty()) {
            row.cells.pop();
        }
        if self.short_header == Some(row.offset) {
            row.cells.insert(0, Cow::default());
        }
        row.is_comment = row.cell(0).starts_with(['#', '%']) && self.is_comment(row);
    }

    /// Whether a row whose first cell starts with a mark is a comment. It is not if that cell is quoted; and between
    /// real separators, `#1` is a label like any other.
    #[cold]
    fn is_comment(&self, row: &Row) -> bool {
        let [b'#' | b'%', rest @ ..] = self.text.as_bytes()[row.offset..].trim_ascii_start() else { return false };
        let is_set_off = matches!(rest, [b' ' | b'\t' | b'#' | b'%', ..]);
        self.comments.unwrap_or(self.is_spaced() || row.width() == 1 || is_set_off)
    }
}
