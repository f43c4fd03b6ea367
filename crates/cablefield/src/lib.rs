//! Random fields on cable systems: the Villain model and the Gaussian free field on any metric graph, extended exactly
//! along its edges, with their local sets and clusters.
//!
//! ```
//! use cablefield::{Gff, Graph, RunOptions, Sample, Study, Villain};
//!
//! let graph = Graph::named("box:33x33")?;
//! let field = Gff::new(&graph, 1.0)?.sample(1)?;
//! let set = field.first_passage_set(-1.0)?;
//! assert!(set.boundary().all(|(point, _)| field.at(point) == Ok(-1.0)));
//!
//! let options = RunOptions { sweeps: Some(1000), at: Some(graph.center().into()), seed: Some(1), ..Default::default() };
//! let run = Villain::new(&graph, 1.0)?.run(&options)?;
//! assert!(run["cos"].mean < run["connected"].mean);
//! # Ok::<(), cablefield::Error>(())
//! ```
//!
//! # By task
//!
//! | to | start at | and then |
//! | --- | --- | --- |
//! | make a graph | [`Graph::named`], [`Graph::from_edges`], `open` | [`Graph::with_boundary`], [`Graph::with_lengths`], [`Level`], [`Point`], [`Network`] |
//! | solve its Laplacian | [`Graph::green`] | [`Graph::resistance`], [`Graph::capacity`], [`Graph::harmonic`] |
//! | choose a model | [`Villain`], [`Gff`], [`LoopSoup`] | [`IntegerGff`], [`Rotors`], [`Vectors`], [`Jumps`], [`ModelSpec`], [`SpinSpace`] |
//! | draw fields | [`Sample::sample`] | [`Sample::extend`], [`Study::fields`], [`ChainOptions`], [`Update`] |
//! | explore one | [`Field`] | [`Set`], [`Clusters`], [`Growth`], [`Refinement`], [`ConditionalMean`] |
//! | take a Villain field apart | [`Field::vortices`], [`Field::spin_wave`] | [`Field::windings`], [`Field::vortex_part`], [`Faces`] |
//! | measure its sets | [`Subset`], [`Clusters`] | [`Set::holes`], [`Set::union`], [`Set::as_graph`], [`Contour`] |
//! | keep one | [`Field::save`] | [`Field::load`] |
//! | estimate | [`Study::run`] | [`RunOptions`], [`OBSERVABLES`], [`Custom`], [`CustomArray`], [`Run`], [`Estimate`] |
//! | scan and store | [`Scan`] | [`Task`], [`Shard`], [`ModelSpec::grid`], [`report`], [`choose`] |
//! | find a critical point | [`crossings`] | [`CrossingOptions`], [`Crossings`] |
//! | check the paper | [`analogy`] | [`validate`], [`statistics`] |
//! | draw pictures | `Scene` | `Plot`, `Picture` |
//! | work with one edge | [`line_bridge`], [`circle_bridge`] | [`log_circle_kernel`], [`band_survival`], [`Weight`] |
//! | limit the work | [`with_threads`] | [`Stop`], [`Allocator`] |
//!
//! # Features
//!
//! | feature | adds |
//! | --- | --- |
//! | `formats` | reading and writing networks, boundaries, weights and rates |
//! | `pictures` | pictures and plots as PNG and SVG, with their font |
//! | `command` | the `cablefield` command, and both of the above |
//!
//! All three are on by default. Stores and saved fields need none of them.

#[cfg(feature = "command")]
#[doc(hidden)]
pub mod command;

pub use cablefield_bridge::{
    Band, Generator, Space, Spin, SpinSpace, Weight, band_survival, circle_bridge, circle_step, half_circle_survival,
    line_bridge, log_circle_kernel, wrap,
};
pub use cablefield_explore::{
    Clusters, ConditionalMean, Connection, Contour, EntryLevels, Field, Growth, Holes, Origin, Refinement, Sample, Set,
};
#[cfg(feature = "formats")]
pub use cablefield_files::{
    Crs, Opposite, ReadOptions, TableFormat, open, read, read_boundary, read_held, read_lengths, read_positions,
    read_rates, read_weight, write,
};
pub use cablefield_graph::{
    Cut, Edge, End, FacePlane, Faces, Graph, Held, Interval, Labels, Lattice, Lengths, Level, Network, Notes, Point,
    Ruler, Spot, Subset, Vertex, periodic_name,
};
pub use cablefield_numerics::memory::Allocator;
pub use cablefield_numerics::threads::with_threads;
pub use cablefield_numerics::unwind::catch;
pub use cablefield_numerics::{Error, Key, Result, Stop, Stream};
#[cfg(feature = "pictures")]
pub use cablefield_output::{Curve, Layer, Panel, Picture, Plot, Rgb, Scale, Scene, Style, Subject, View};
pub use cablefield_sample::{
    Bridges, Chain, ChainOptions, Gff, IntegerGff, Jumps, Kind, LoopSoup, Model, Rotors, Start, State, Update, Vectors,
    Villain, Walk, Walks,
};
pub use cablefield_study::{
    Analogy, Array, Bins, Crossing, CrossingOptions, Crossings, Custom, CustomArray, Estimate, Estimators, Fields, Fit,
    MODELS, Map, Mean, ModelSpec, NUMBERS, OBSERVABLES, Outcome, Over, Progress, Route, Run, RunOptions, Scan,
    ScanOptions, Shard, SizeCurve, Study, Task, Unit, analogies, analogy, choose, crossings, report, validate,
};

/// Error analysis and tests of fit, for series and samples of your own.
pub mod statistics {
    pub use cablefield_numerics::doubt::Doubt;
    pub use cablefield_numerics::gamma::Analysis;
    pub use cablefield_numerics::goodness::{
        THRESHOLD, binomial_test, chi_square, kolmogorov_smirnov, normal_cdf, same_law, z_test,
    };
    pub use cablefield_numerics::series::Series;
    pub use cablefield_study::statistics::{analyse, analyse_mean};
}
