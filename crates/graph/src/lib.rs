//! Metric graphs: lattices and networks with a boundary, their points and subsets, the components of a set of open
//! edges, and the Laplacian.
//!
//! A lattice stores its shape and no edges; any other graph lists them. Both hand out their edges in blocks and label
//! components from a bit mask, so the crates above need not ask which kind they have.

mod adjacency;
mod arcs;
mod blocks;
mod boundary;
mod boxes;
mod cells;
mod complement;
mod components;
mod distance;
mod faces;
mod families;
mod graph;
mod held_points;
mod labels;
mod laplacian;
mod lattice;
mod lengths;
mod level;
mod network;
mod notes;
mod outside;
mod patch;
mod periods;
mod plane;
mod point;
mod potential;
mod renumbering;
mod seam;
mod search;
mod spelling;
mod strips;
mod subdivision;
mod subset;

pub use blocks::{BLOCK, BLOCK_WORDS, BlockMask, Blocks, Gathered, Slotted};
pub use boundary::Held;
pub use complement::Complement;
pub use components::Components;
pub use distance::Ruler;
pub use faces::{FacePlane, Faces};
pub use families::{FAMILIES, periodic_name};
pub use graph::Graph;
pub use labels::Labels;
pub use laplacian::{Laplacian, Noise, conductances};
pub use lattice::Lattice;
pub use lengths::Lengths;
pub use level::{Level, parse_number};
pub use network::{Network, check_length};
pub use notes::Notes;
pub use patch::{Cut, Patch, Stretch};
pub use plane::{Plane, Walk};
pub use point::{Edge, End, Point, Spot, Vertex};
pub use renumbering::{Renumbering, pick};
pub use seam::Seam;
pub use spelling::standard_spelling;
pub use subset::{Interval, Labelled, Members, Paths, Stretches, Subset, SubsetBuilder, SubsetHoles, graph_of};
