//! Reads the networks that people have, and writes them back.
//!
//! A reader turns its format into [`Arcs`]: labelled ends, lengths, and what the file says about direction. One step
//! then joins opposite arcs and merges the ends of edges of no length. Each choice is a sentence in the graph's notes,
//! and a warning too if the graph may not be the one that was meant. What cannot be decided is an error that names the line and the option that would settle it.
//!
//! ```
//! use cablefield_files::{ReadOptions, open, read, write};
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("square.graphml");
//! write(&open("grid:2x2", &ReadOptions::default())?, &path)?;
//! let square = read(&path, &ReadOptions::default())?;
//! assert_eq!(square.distance(square.vertex("0,0")?, square.vertex("1,1")?)?, 2.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arcs;
mod atomic;
mod batches;
mod boundary;
mod columns;
mod escape;
mod foreign;
mod formats;
mod json;
mod lookalikes;
mod npz;
mod numbers;
mod opposite;
mod options;
mod parameters;
mod positions;
mod records;
mod repeats;
mod split;
mod table;
mod text;
mod write;

pub use arcs::{Arcs, Direction};
pub use atomic::{check_outside_stores, create_file, remove_unfinished_files, replace_file, write_atomically};
pub use boundary::read_boundary;
pub use columns::EdgeColumns;
pub use escape::escape_cell;
pub use formats::{open, read};
pub use npz::add_array;
pub use options::{Crs, Opposite, ReadOptions, TableFormat};
pub use parameters::{read_rates, read_weight};
pub use positions::read_positions;
pub use write::write;
