//! Matrix Market files, in coordinate or array form. Vertices are labelled from 1 as the rows are, and the size of an
//! entry off the diagonal is the conductance of an edge.

use super::entries::{Entries, Entry, Size};
use super::unit_lengths;
use crate::numbers::{Numbers, index_from_one};
use crate::text::{at, content_lines, offset_of, quoted};
use crate::{Arcs, ReadOptions};
use cablefield_numerics::{Result, ensure, invalid};

const BANNER: &str = "%%MatrixMarket";

/// Whether a text starts with the banner. Some collections write it with one `%`.
pub fn has_banner(text: &str) -> bool {
    let name = BANNER.trim_start_matches('%');
    let after_marks = text.trim_start_matches(['%', ' ']).get(..name.len());
    text.starts_with('%') && after_marks.is_some_and(|start| start.eq_ignore_ascii_case(name))
}

/// What the first line says.
struct Form {
    is_array: bool,
    /// How many numbers an entry has: none in a pattern, two if complex.
    parts: usize,
    /// How far below the diagonal each column of an array starts. In a general one, they start at the top.
    triangle: Option<usize>,
}

pub fn read(text: &str, options: &ReadOptions) -> Result<Arcs> {
    let is_unit = unit_lengths(options, "Matrix Market")?;
    let form = Form::read(text.trim_start()).map_err(at(text, 0))?;
    let mut lines = content_lines(text, '%');
    let sizes = lines.next().ok_or_else(|| invalid!("the line with the size of the matrix is missing"))?;
    let (rows, claimed) = form.sizes(sizes, text.len()).map_err(at(text, offset_of(sizes, text)))?;
    let mut arcs = Arcs::default();
    arcs.number_vertices(rows).map_err(at(text, offset_of(sizes, text)))?;
    let rows = rows as usize;
    let mut places = (0..rows).flat_map(|j| (form.triangle.map_or(0, |below| j + below)..rows).map(move |i| [i, j]));
    let mut entries = Entries::default();
    let mut numbers = Numbers::default();
    let mut listed = 0;
    for line in lines {
        let offset = offset_of(line, text);
        let mut entry = || {
            ensure!(listed < claimed, "there are more entries than the {claimed} that the header gives");
            form.entry(line, rows, &mut places, &mut numbers)
        };
        let (place, value) = entry().map_err(at(text, offset))?;
        entries.add(place, value, offset);
        listed += 1;
    }
    ensure!(listed == claimed, "the header gives {claimed} entries, and the file ends after {listed}");
    arcs.notes.note("a Matrix Market matrix");
    let size = if is_unit || form.parts == 0 { Size::Ignored } else { Size::Conductance };
    entries.add_to(&mut arcs, size, options.opposite, text)?;
    Ok(arcs)
}

impl Form {
    fn read(text: &str) -> Result<Self> {
        let first = text.split(['\n', '\r']).next().unwrap_or("");
        let unknown =
            || invalid!("expected a banner like '{BANNER} matrix coordinate real general', not {}", quoted(first));
        let lower = first.to_lowercase();
        let ["matrixmarket", "matrix", layout @ ("coordinate" | "array"), field, symmetry] =
            lower.trim_start_matches('%').split_whitespace().take(6).collect::<Vec<_>>()[..]
        else {
            return Err(unknown());
        };
        let parts = match field {
            "pattern" if layout == "coordinate" => 0,
            "real" | "double" | "integer" | "unsigned-integer" => 1,
            "complex" => 2,
            _ => return Err(unknown()),
        };
        let triangle = match symmetry {
            "general" => None,
            "symmetric" | "hermitian" => Some(0),
            "skew-symmetric" => Some(1),
            _ => return Err(unknown()),
        };
        Ok(Self { is_array: layout == "array", parts, triangle })
    }

    /// The numbers of rows and of entries, if a file of this many bytes can hold them.
    fn sizes(&self, line: &str, bytes: usize) -> Result<(u64, usize)> {
        let sizes: Option<Vec<u64>> = line.split_whitespace().take(4).map(|size| size.parse().ok()).collect();
        let (rows, columns, entries) = match (self.is_array, sizes.as_deref()) {
            (true, Some(&[rows, columns])) => (rows, columns, None),
            (false, Some(&[rows, columns, entries])) => (rows, columns, Some(entries)),
            (true, _) => return Err(invalid!("expected the numbers of rows and columns, not {}", quoted(line))),
            (false, _) => {
                return Err(invalid!("expected the numbers of rows, columns and entries, not {}", quoted(line)));
            }
        };
        ensure!(rows == columns, "the matrix of a network is square, and this one is {rows} by {columns}");
        let side = u128::from(rows);
        let in_array = self.triangle.map_or(side * side, |below| side * (side + 1) / 2 - side * below as u128);
        let entries = entries.map_or(in_array, u128::from);
        ensure!(entries <= bytes as u128, "the header gives {entries} entries, and the file has only {bytes} bytes");
        Ok((rows, entries as usize))
    }

    /// The row and column of an entry, from 0, and its real and imaginary parts.
    fn entry(
        &self,
        line: &str,
        rows: usize,
        places: &mut impl Iterator<Item = [usize; 2]>,
        numbers: &mut Numbers,
    ) -> Result<([usize; 2], Entry)> {
        let mut words = line.split_ascii_whitespace();
        let mut index = || index_from_one(words.next().unwrap_or(""), rows);
        let place = if self.is_array { places.next().unwrap_or_default() } else { [index()?, index()?] };
        let mut value = [1.0, 0.0];
        for part in &mut value[..self.parts] {
            *part = numbers.read(words.next().unwrap_or(""), "entry")?;
        }
        ensure!(words.next().is_none(), "this line has more numbers than an entry of the kind that the banner names");
        Ok((place, value))
    }
}
