//! Many fields: observables, runs with errors that can be trusted, the analogy with the free field, and validation.

mod analogy;
mod estimate;
mod fields;
mod map;
mod models;
mod observables;
mod options;
mod run;
pub mod validate;

pub use analogy::{Analogy, analogy};
pub use estimate::Estimate;
pub use fields::Fields;
pub use map::Map;
pub use models::{MODELS, ModelSpec, remarks};
pub use observables::OBSERVABLES;
pub use options::{Custom, Progress, RunOptions};
pub use run::{Run, Study};
