//! Matrix Market files, in coordinate or array form. Vertices are labelled from 1 as the rows are, and the size of an
//! entry off the diagonal is the conductance of an edge. An entry that is listed again adds up, as in SciPy.

use super::unit_lengths;
use crate::columns::length_of_conductance;
use crate::numbers::Numbers;
use crate::opposite::nearly_equal;
use crate::text::{at, content_lines, counted, offset_of, quoted};
use crate::{Arcs, Direction, Opposite, ReadOptions};
use cablefield_numerics::{Error, Result, ensure, invalid, memory};
use rustc_hash::FxHashMap;

const BANNER: &str = "%%MatrixMarket";
const MAX_ROWS: u64 = 1 << 31;
/// What a vertex costs, with its label, while the table of labels grows.
const BYTES_A_VERTEX: f64 = 100.0;

pub fn has_banner(text: &str) -> bool {
    text.get(..BANNER.len()).is_some_and(|start| start.eq_ignore_ascii_case(BANNER))
}

/// What the first line says.
struct Form {
    is_array: bool,
    /// How many numbers an entry has: none in a pattern, two if complex.
    parts: usize,
    /// How far below the diagonal each column of an array starts. In a general one, they start at the top.
    triangle: Option<usize>,
}

/// The entries at (i, j) and (j, i), where (i, j) was listed first.
struct Link {
    ends: [usize; 2],
    sums: [[f64; 2]; 2],
    /// Where the latest of them is in the file.
    offset: usize,
}

pub fn read(text: &str, options: &ReadOptions) -> Result<Arcs> {
    let is_unit = unit_lengths(options, "Matrix Market")?;
    let form = Form::read(text.trim_start()).map_err(at(text, 0))?;
    let mut lines = content_lines(text, '%');
    let sizes = lines.next().ok_or_else(|| invalid!("the line with the size of the matrix is missing"))?;
    let (rows, claimed) = form.sizes(sizes, text.len()).map_err(at(text, offset_of(sizes, text)))?;
    let mut places = (0..rows).flat_map(|j| (form.triangle.map_or(0, |below| j + below)..rows).map(move |i| [i, j]));
    let (mut links, mut link_of) = (Vec::new(), FxHashMap::default());
    let (mut numbers, mut listed, mut diagonal) = (Numbers::default(), 0, 0);
    for line in lines {
        let offset = offset_of(line, text);
        let mut entry = || {
            ensure!(listed < claimed, "there are more entries than the {claimed} that the header gives");
            form.entry(line, rows, &mut places, &mut numbers)
        };
        let (ends @ [i, j], value) = entry().map_err(at(text, offset))?;
        listed += 1;
        diagonal += usize::from(i == j);
        if i != j && value != [0.0; 2] {
            let link = *link_of.entry([i.min(j), i.max(j)].map(|end| end as u32)).or_insert_with(|| {
                links.push(Link { ends, sums: [[0.0; 2]; 2], offset });
                links.len() - 1
            });
            links[link].add(ends, value, offset);
        }
    }
    ensure!(listed == claimed, "the header gives {claimed} entries, and the file ends after {listed}");

    let (mut arcs, mut mirrored) = (Arcs::default(), 0);
    (1..=rows).for_each(|row| _ = arcs.labels.intern(&row.to_string()));
    let is_unit = is_unit || form.parts == 0;
    for link in &links {
        let sizes = link.sums.map(|[re, im]| re.hypot(im)).map(|size| if is_unit && size > 0.0 { 1.0 } else { size });
        mirrored += usize::from(link.add_to(&mut arcs, sizes, options.opposite).map_err(at(text, link.offset))?);
    }
    let lengths = if is_unit { "unit lengths" } else { "lengths are 1 over the sizes of the entries" };
    arcs.notes.extend(["a Matrix Market matrix".into(), lengths.into()]);
    if mirrored > 0 {
        arcs.notes.push(format!("joined {} of entries across the diagonal", counted(mirrored, "pair")));
    }
    if diagonal > 0 {
        arcs.notes.push(format!("ignored {} on the diagonal", counted(diagonal, "number")));
    }
    Ok(arcs)
}

impl Form {
    fn read(text: &str) -> Result<Self> {
        let first = text.split(['\n', '\r']).next().unwrap_or("");
        let unknown =
            || invalid!("expected a banner like '{BANNER} matrix coordinate real general', not {}", quoted(first));
        let lower = first.to_lowercase();
        let ["%%matrixmarket", "matrix", layout @ ("coordinate" | "array"), field, symmetry] =
            lower.split_whitespace().take(6).collect::<Vec<_>>()[..]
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
    fn sizes(&self, line: &str, bytes: usize) -> Result<(usize, usize)> {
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
        if rows > MAX_ROWS {
            return Err(Error::TooLarge(format!("the matrix has {rows} rows, and a network at most 2^31 vertices")));
        }
        let in_array = self.triangle.map_or(rows * rows, |below| rows * (rows + 1) / 2 - rows * below as u64);
        let entries = entries.unwrap_or(in_array);
        ensure!(entries <= bytes as u64, "the header gives {entries} entries, and the file has only {bytes} bytes");
        memory::require(rows as f64 * BYTES_A_VERTEX, format_args!("a network of {rows} vertices"))?;
        Ok((rows as usize, entries as usize))
    }

    /// The row and column of an entry, from 0, and its real and imaginary parts.
    fn entry(
        &self,
        line: &str,
        rows: usize,
        places: &mut impl Iterator<Item = [usize; 2]>,
        numbers: &mut Numbers,
    ) -> Result<([usize; 2], [f64; 2])> {
        let mut words = line.split_whitespace();
        let mut index = || {
            let word = words.next().unwrap_or("");
            let index = word.parse::<usize>().ok().filter(|index| (1..=rows).contains(index));
            index.map(|index| index - 1).ok_or_else(|| invalid!("an index is from 1 to {rows}, not {}", quoted(word)))
        };
        let place = if self.is_array { places.next().unwrap_or_default() } else { [index()?, index()?] };
        let mut value = [1.0, 0.0];
        for part in &mut value[..self.parts] {
            *part = numbers.read(words.next().unwrap_or(""), "entry")?;
        }
        ensure!(words.next().is_none(), "this line has more numbers than an entry of the kind that the banner names");
        Ok((place, value))
    }
}

impl Link {
    fn add(&mut self, ends: [usize; 2], [re, im]: [f64; 2], offset: usize) {
        let sum = &mut self.sums[usize::from(ends != self.ends)];
        (*sum, self.offset) = ([sum[0] + re, sum[1] + im], offset);
    }

    /// Adds the edge, given the sizes of its two entries, and tells whether they were joined.
    fn add_to(&self, arcs: &mut Arcs, [there, back]: [f64; 2], opposite: Option<Opposite>) -> Result<bool> {
        let [i, j] = self.ends;
        let joins = there > 0.0 && back > 0.0 && opposite != Some(Opposite::Keep);
        ensure!(
            !joins || opposite.is_some() || nearly_equal(there, back),
            "the entries between {} and {} have the sizes {there} and {back}: give --opposite join for one cable with \
             their mean, or --opposite keep for two",
            i + 1,
            j + 1
        );
        let conductances = if joins { [there.midpoint(back), 0.0] } else { [there, back] };
        for (ends, conductance) in [[i, j], [j, i]].into_iter().zip(conductances).filter(|edge| edge.1 > 0.0) {
            arcs.push(ends, length_of_conductance(conductance)?, Direction::Undirected);
        }
        Ok(joins)
    }
}
