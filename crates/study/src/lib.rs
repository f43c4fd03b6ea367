//! Many fields: observables, runs with errors that can be trusted, the analogy with the free field, and validation.

mod analogy;
mod array;
mod critical;
mod cutoff;
mod estimate;
mod fields;
mod formula;
mod job;
mod layout;
mod map;
mod observables;
mod options;
mod points;
mod record;
mod run;
mod scan;
pub mod statistics;
mod store;
mod summary;
mod task;
pub mod validate;
mod walker;

pub use analogy::{Analogy, analogies, analogy};
pub use array::{Array, Over};
pub use cablefield_sample::{MODELS, ModelSpec, NUMBERS, remarks};
pub use critical::{Crossing, CrossingOptions, Crossings, Fit, Mean, SizeCurve, crossings};
pub use estimate::Estimate;
pub use fields::Fields;
pub use map::Map;
pub use observables::{OBSERVABLES, boundary_in_words};
pub use options::{Custom, CustomArray, Estimators, Progress, Route, RunOptions};
pub use points::{choose, compare_points, in_order, scanned};
pub use run::{Bins, Run, Study};
pub use scan::{Scan, ScanOptions, Shard, Unit};
pub use store::report;
pub use task::{Outcome, Task};
