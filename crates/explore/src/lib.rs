//! A field on a whole cable system: its values anywhere, its local sets and clusters, and the Markov property.
//!
//! A [`Field`] holds its vertex values and samples inside an edge only when asked, given every earlier answer. So all
//! answers about one field, in any order, describe one continuous path, and there is no mesh. `edges/mod.rs` has the
//! glossary, and the one interface behind which that is done.

mod bands;
mod bottleneck;
mod cluster_table;
mod clusters;
mod connection;
mod contour;
mod edges;
mod entry_levels;
mod field;
mod geometry;
mod growth;
mod lazy;
mod local_sets;
mod parts;
mod refinement;
mod request;
pub mod saved;
mod set;
mod soup;
mod strong_markov;

pub use bands::check_band;
pub use clusters::Clusters;
pub use connection::{Connection, Origin};
pub use contour::Contour;
pub use entry_levels::EntryLevels;
pub use field::{Field, Sample, field_of_chain, present_field};
pub use geometry::Holes;
pub use growth::Growth;
pub use lazy::{LazyBox, LazyCluster, LazySoup};
pub use parts::{check_spin_wave, check_windings};
pub use refinement::Refinement;
pub use request::{Levels, Request};
pub use set::Set;
pub use strong_markov::ConditionalMean;
