//! The entries of a square matrix as edges. (i, j) and (j, i) are one edge, the diagonal and zeros are none, and an
//! entry that is listed again adds up, as in SciPy.

use crate::columns::length_of_conductance;
use crate::opposite::nearly_equal;
use crate::text::{at, counted};
use crate::{Arcs, Direction, Opposite};
use cablefield_numerics::{Result, ensure};
use rustc_hash::FxHashMap;

/// A real and an imaginary part.
pub type Entry = [f64; 2];

/// What the size of an entry is.
#[derive(Clone, Copy, PartialEq)]
pub enum Size {
    Conductance,
    Length,
    /// Every edge has length 1.
    Ignored,
}

#[derive(Default)]
pub struct Entries {
    links: Vec<Link>,
    link_of: FxHashMap<[u32; 2], usize>,
    on_diagonal: usize,
}

/// The entries at (i, j) and (j, i), where (i, j) was listed first.
struct Link {
    ends: [usize; 2],
    sums: [Entry; 2],
    /// Where the latest of them is in the file.
    offset: usize,
}

impl Entries {
    #[inline]
    pub fn add(&mut self, [i, j]: [usize; 2], entry: Entry, offset: usize) {
        if i == j {
            self.on_diagonal += 1;
        } else if entry != [0.0; 2] {
            let number = *self.link_of.entry([i.min(j) as u32, i.max(j) as u32]).or_insert(self.links.len());
            if number == self.links.len() {
                self.links.push(Link { ends: [i, j], sums: [[0.0; 2]; 2], offset });
            }
            let link = &mut self.links[number];
            let sum = &mut link.sums[usize::from(link.ends != [i, j])];
            *sum = [sum[0] + entry[0], sum[1] + entry[1]];
            link.offset = offset;
        }
    }

    /// Adds the edges to `arcs`, which has a vertex for each row.
    pub fn add_to(&self, arcs: &mut Arcs, size: Size, opposite: Option<Opposite>, text: &str) -> Result<()> {
        let mut joined = 0;
        for link in &self.links {
            let was_joined = link.add_to(arcs, size, opposite).map_err(at(text, link.offset))?;
            joined += usize::from(was_joined);
        }
        arcs.notes.note(match size {
            Size::Conductance => "lengths are 1 over the sizes of the entries",
            Size::Length => "lengths are the entries",
            Size::Ignored => "unit lengths",
        });
        if joined > 0 {
            arcs.notes.note(format!("joined {} of entries across the diagonal", counted(joined, "pair")));
        }
        if self.on_diagonal > 0 {
            arcs.notes.note(format!("ignored {} on the diagonal", counted(self.on_diagonal, "number")));
        }
        Ok(())
    }
}

impl Link {
    /// Adds the edge or edges, and tells whether two entries were joined.
    fn add_to(&self, arcs: &mut Arcs, size: Size, opposite: Option<Opposite>) -> Result<bool> {
        let [i, j] = self.ends;
        let [there, back] = self.sums.map(|[real, imaginary]| real.hypot(imaginary));
        let joins = there > 0.0 && back > 0.0 && opposite != Some(Opposite::Keep);
        ensure!(
            !joins || opposite.is_some() || size == Size::Ignored || nearly_equal(there, back),
            "the entries between {} and {} have the sizes {there} and {back}: give --opposite join for one cable with \
             their mean, or --opposite keep for two",
            arcs.labels.name(i),
            arcs.labels.name(j)
        );
        let entries = if joins { [there.midpoint(back), 0.0] } else { [there, back] };
        for (ends, entry) in [[i, j], [j, i]].into_iter().zip(entries) {
            let length = match size {
                _ if entry == 0.0 => continue,
                Size::Conductance => length_of_conductance(entry)?,
                Size::Length => entry,
                Size::Ignored => 1.0,
            };
            arcs.push(ends, length, Direction::Undirected);
        }
        Ok(joins)
    }
}
