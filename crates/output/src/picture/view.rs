//! How a user wants a graph to be seen.

use super::colour_map::ColourMap;
use super::layout;
use cablefield_graph::{Graph, Lattice};
use cablefield_numerics::{Result, ensure, invalid};

/// The choices for a picture. The default suits any graph that has coordinates or is small.
#[derive(Clone, Debug, Default)]
pub struct View {
    /// The title.
    pub title: String,
    /// The pixels along the longer side of the graph, or across a plot. With 12 to an edge, a lattice shows its cables.
    pub size: Option<usize>,
    /// A plane of a lattice, like `:,:,32`. Without it, the first two axes, through the middle of the others.
    pub slice: Option<String>,
    /// Where to draw each vertex, in place of the graph's own coordinates.
    pub positions: Option<Vec<[f64; 2]>>,
    /// Whether to mark the faces that a field of angles winds around.
    pub vortices: bool,
    /// The colours of whatever has a colour bar, by a name of matplotlib's like `magma` or `RdBu_r`.
    pub colour_map: Option<String>,
}

impl View {
    /// This view with the vortices marked, if it can show them on this graph.
    pub(super) fn marking_vortices(self, graph: &Graph) -> Self {
        let marking = Self { vortices: true, ..self.clone() };
        if marking.check(graph).is_ok() { marking } else { self }
    }

    /// Fails, at little cost, if this view cannot show the graph.
    pub fn check(&self, graph: &Graph) -> Result<()> {
        self.check_size()?;
        self.colours()?;
        graph.build()?;
        let lattice = if self.positions.is_none() { graph.uncut().lattice() } else { None };
        ensure!(lattice.is_some() || self.slice.is_none(), "a slice is of a box, grid or torus in its own coordinates");
        let axes = match lattice {
            Some(lattice) => self.plane_of(lattice)?.0.len(),
            None => 0,
        };
        if self.vortices {
            graph.faces().map_err(|error| error.within("vortices"))?;
            ensure!(axes == 2 || lattice.is_none(), "vortices need a slice that is a plane");
        }
        match self.positions.as_ref().or(graph.uncut().network().and_then(|network| network.positions.as_ref())) {
            Some(positions) => {
                let (given, needed) = (positions.len(), graph.uncut().vertex_count());
                ensure!(given == needed, "there are {given} positions for {needed} vertices");
                ensure!(positions.as_flattened().iter().all(|x| x.abs() < 1e150), "positions must be finite");
                Ok(())
            }
            None if lattice.is_some() => Ok(()),
            None => layout::check(graph),
        }
    }

    /// Fails unless the size is within the limits.
    pub fn check_size(&self) -> Result<()> {
        let size = self.size.unwrap_or(100);
        ensure!((100..=16_385).contains(&size), "the size of a picture is from 100 to 16385 pixels, not {size}");
        Ok(())
    }

    /// The colour map that was chosen, if any.
    pub(super) fn colours(&self) -> Result<Option<ColourMap>> {
        self.colour_map.as_deref().map(ColourMap::named).transpose()
    }

    /// The axes that run across and up, and the vertex at the bottom left.
    pub(super) fn plane_of(&self, lattice: &Lattice) -> Result<(Vec<usize>, usize)> {
        let sides = lattice.sides();
        let mut axes: Vec<usize> = (0..sides.len()).filter(|&axis| sides[axis] > 1).take(2).collect();
        let mut corner: Vec<usize> = sides.iter().map(|side| side / 2).collect();
        if let Some(slice) = &self.slice {
            let entries: Vec<&str> = slice.split(',').map(str::trim).collect();
            axes = (0..entries.len()).filter(|&axis| entries[axis] == ":").collect();
            ensure!(
                entries.len() == sides.len() && (1..=2).contains(&axes.len()),
                "the slice '{slice}' needs {} entries, each a coordinate or ':' for an axis to draw, and one or two ':'",
                sides.len()
            );
            for (axis, entry) in entries.iter().enumerate().filter(|entry| *entry.1 != ":") {
                corner[axis] = entry.parse().ok().filter(|&level| level < sides[axis]).ok_or_else(|| {
                    invalid!("'{entry}' in the slice '{slice}' is not a coordinate from 0 to {}", sides[axis] - 1)
                })?;
            }
        }
        for &axis in &axes {
            corner[axis] = 0;
        }
        Ok((axes, lattice.vertex(&corner).unwrap_or(0)))
    }
}
