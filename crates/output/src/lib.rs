//! Fields, sets and results as files. Each becomes a few named tables, and each format is written once, from those.
//! Pictures and plots are likewise drawn once, for PNG and SVG.

mod document;
mod formats;
mod geometry;
mod parts;
mod picture;
mod places;
mod scans;
mod soups;
mod tables;

pub use document::{Column, Document, Table};
pub use formats::{Format, check_destination};
pub use geometry::{cluster_table, hole_table, label_column, walk_table};
pub use parts::part_tables;
pub use picture::{Curve, Layer, Panel, Picture, Plot, Rgb, Scale, Scene, Style, Subject, View};
pub use scans::{crossing_table, run_table};
pub use tables::{analogy_table, field_table, map_table, refinement_table, set_tables, value_columns};
