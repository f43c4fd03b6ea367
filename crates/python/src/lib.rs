//! `cablefield._core`, the compiled half of the Python package. It knows vertices by index and returns flat arrays; the
//! classes that users see, with their labels, shapes and docstrings, are in the Python half.

mod arrays;
mod field;
mod geometry;
mod graph;
mod kernels;
mod model;
mod parts;
mod picture;
mod reading;
mod run;
mod saved;
mod scan;
mod set;
mod soup;
mod stranding;
mod work;

use pyo3::prelude::*;

#[pymodule(name = "_core")]
mod extension {
    #[pymodule_export]
    use crate::{
        field::{Field, Refinement},
        geometry::Holes,
        graph::Graph,
        kernels::{band_survival, bridges, half_circle_survival, log_circle_kernel},
        model::{Fields, Model},
        parts::{Faces, spin_wave, vortex_part, vortices, windings},
        picture::Picture,
        reading::{choose_columns, graph_from_arcs, graph_from_parts, open_graph},
        saved::Path,
        scan::{
            Scan, analogy, analogy_columns, arrays_of_format_1, crossing_cells, crossing_columns, crossings,
            model_numbers, report, run_chains, run_columns, save_crossings, save_runs,
        },
        set::{Clusters, ConditionalMean, Growth, Set},
    };
    use pyo3::prelude::*;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_init]
    fn init(_module: &Bound<PyModule>) -> PyResult<()> {
        crate::stranding::mark_caller();
        cablefield_numerics::memory::set_last_resort(crate::stranding::strand_this_thread);
        Ok(())
    }

    #[pyfunction]
    fn fresh_seed() -> u64 {
        cablefield_numerics::fresh_seed()
    }

    #[pyfunction]
    fn estimate_text(mean: f64, error: f64) -> String {
        let error = (!error.is_nan()).then_some(error);
        cablefield::Estimate { mean, error, tau: 0.5, rhat: 1.0, variance: f64::NAN }.to_string()
    }

    #[pyfunction]
    fn main(py: Python, arguments: Vec<std::ffi::OsString>) -> u8 {
        let status = py.detach(|| cablefield::command::main(arguments));
        cablefield_numerics::memory::set_last_resort(crate::stranding::strand_this_thread);
        status
    }
}
