//! Reads the networks that people have, and writes them back.
//!
//! A reader turns its format into [`Arcs`]: labelled ends, lengths, and what the file says about direction. One step
//! then joins opposite arcs and merges the ends of edges of no length. Each choice is a sentence in the graph's notes,
//! and a warning too if the graph may not be the one that was meant. What cannot be decided is an error that names the
//! line and the option that would settle it.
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

mod atomic;
mod escape;
mod npz;

pub use atomic::{check_outside_stores, create_file, remove_unfinished_files, replace_file, write_atomically};
pub use escape::escape_cell;
pub use npz::add_array;

// Without the feature `formats` the crate has no parser, and only writes files and archives.
#[cfg(feature = "formats")]
mod arcs;
#[cfg(feature = "formats")]
mod batches;
#[cfg(feature = "formats")]
mod boundary;
#[cfg(feature = "formats")]
mod columns;
#[cfg(feature = "formats")]
mod foreign;
#[cfg(feature = "formats")]
mod formats;
#[cfg(feature = "formats")]
mod json;
#[cfg(feature = "formats")]
mod lengths;
#[cfg(feature = "formats")]
mod lookalikes;
#[cfg(feature = "formats")]
mod numbers;
#[cfg(feature = "formats")]
mod opposite;
#[cfg(feature = "formats")]
mod options;
#[cfg(feature = "formats")]
mod parameters;
#[cfg(feature = "formats")]
mod positions;
#[cfg(feature = "formats")]
mod records;
#[cfg(feature = "formats")]
mod repeats;
#[cfg(feature = "formats")]
mod split;
#[cfg(feature = "formats")]
mod table;
#[cfg(feature = "formats")]
mod text;
#[cfg(feature = "formats")]
mod write;

#[cfg(feature = "formats")]
pub use {
    arcs::{Arcs, Direction},
    boundary::{read_boundary, read_held},
    columns::EdgeColumns,
    formats::{open, read},
    lengths::read_lengths,
    options::{Crs, Opposite, ReadOptions, TableFormat},
    parameters::{read_rates, read_weight},
    positions::read_positions,
    write::write,
};
