//! What only a loop soup has: its crossings, its loops and excursions, and at intensity ½ its free field.
//!
//! That is Lupu's isomorphism. Give each cluster a fair sign, and those of the boundary the sign +. Then ±√(2L) is a free
//! field with the soup's boundary values, and its sign clusters are the soup's clusters.

use crate::Field;
use crate::edges::{self, Vertices};
use cablefield_numerics::unwind::catch;
use cablefield_numerics::{Result, ensure, invalid, memory};
use cablefield_sample::{Gff, LoopSoup, Model, Traffic, Walks};

impl Field {
    /// Its model and its traffic. Fails unless it is a soup, which alone has `what`.
    fn soup(&self, what: &str) -> Result<(&LoopSoup, &Traffic)> {
        let both = self.model.as_soup().zip(self.edges.traffic());
        both.ok_or_else(|| invalid!("only a loop soup has {what}, and this is a field of {}", self.model.name()))
    }

    /// As [`Field::soup`], and fails too unless the walks were kept.
    fn kept_walks(&self, what: &str) -> Result<&Traffic> {
        let (model, traffic) = self.soup(what)?;
        ensure!(
            model.keeps_loops(),
            "this soup has not kept its {what}: draw it with loops=True, --loops or LoopSoup::with_loops, and the same seed"
        );
        Ok(traffic)
    }

    /// How often the loops and excursions of a soup cross each edge from end to end, both ways together, by its number.
    /// None crosses an edge that has a held point.
    pub fn crossings(&self) -> Result<Vec<u32>> {
        let (_, traffic) = self.soup("crossings")?;
        catch(|| {
            let graph = self.graph();
            let of_pieces = traffic.crossings_in_order(graph);
            if !graph.is_cut() {
                return Ok(of_pieces);
            }
            let of_edge = |edge| match Vec::from_iter(graph.pieces(edge))[..] {
                [whole] => of_pieces[graph.edge_number(whole)],
                _ => 0,
            };
            Ok(memory::collect(graph.uncut().edges().map(of_edge)))
        })
    }

    /// The loops of a soup that cross an edge. Infinitely many others do not.
    ///
    /// ```
    /// # mod cablefield { pub use {cablefield_explore::*, cablefield_graph::*, cablefield_sample::*}; }
    /// use cablefield::{Graph, LoopSoup, Sample};
    ///
    /// let soup = LoopSoup::new(&Graph::named("box:33x33")?, 1.0, 0.5)?.with_loops().sample(1)?;
    /// let steps: usize = soup.loops()?.iter().map(|walk| walk.edges.len()).sum();
    /// assert_eq!(steps as u32, soup.crossings()?.iter().sum::<u32>());
    /// # Ok::<(), cablefield_numerics::Error>(())
    /// ```
    pub fn loops(&self) -> Result<&Walks> {
        Ok(&self.kept_walks("loops")?.loops)
    }

    /// The excursions of a soup that cross an edge. Each runs between two boundary values above 0.
    pub fn excursions(&self) -> Result<&Walks> {
        Ok(&self.kept_walks("excursions")?.excursions)
    }

    /// For a soup of intensity ½, a free field whose sign clusters are its clusters, to their end points. The field's square
    /// is twice the occupation at the vertices, and at each point that was asked for so far. Later questions to the two
    /// are separate. The signs come from the soup's seed and this one.
    ///
    /// ```
    /// # mod cablefield { pub use {cablefield_explore::*, cablefield_graph::*, cablefield_sample::*}; }
    /// use cablefield::{Graph, LoopSoup, Sample};
    ///
    /// let soup = LoopSoup::new(&Graph::named("box:33x33")?, 1.0, 0.5)?.sample(1)?;
    /// assert_eq!(soup.free_field(0)?.clusters()?.labels(), soup.clusters()?.labels());
    /// # Ok::<(), cablefield_numerics::Error>(())
    /// ```
    pub fn free_field(&self, seed: u64) -> Result<Self> {
        let (model, _) = self.soup("a free field")?;
        let intensity = model.intensity();
        ensure!(intensity == 0.5, "only a soup of intensity 0.5 has a free field, and this one has {intensity}");
        catch(|| {
            let (heights, revealed) = self.edges.with_signs(self.clusters()?.labels(), seed);
            let gff = Gff::new(self.graph(), self.beta())?;
            let mut path = edges::fresh(Vertices::new(&gff, heights), &gff.bridges(), revealed.key);
            path.restore(revealed)?;
            Ok(Self::of_path(gff.shared(), path))
        })
    }
}
