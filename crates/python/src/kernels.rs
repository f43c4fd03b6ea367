//! One edge: its kernels, chances of survival and bridges, on arrays of equal length.

use crate::arrays::Array;
use crate::work::{Cost, OrRaise, work};
use cablefield::{Key, Result};
use cablefield_numerics::{ensure, memory};
use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

/// A function of a duration and further numbers, at each row of these columns. NaN or an infinite end gives NaN, as in NumPy.
fn tabulate<'py, const N: usize>(
    py: Python<'py>,
    columns: [PyReadonlyArray1<f64>; N],
    function: impl Fn([f64; N]) -> f64 + Sync,
) -> PyResult<Array<'py>> {
    let columns = columns.each_ref().map(PyReadonlyArray1::as_array);
    let at = |row: usize| {
        let numbers = columns.each_ref().map(|column| column[row]);
        ensure!(
            numbers[0] > 0.0 && numbers[0].is_finite(),
            "a duration must be positive and finite, not {}",
            numbers[0]
        );
        Ok(function(numbers))
    };
    let values: Result<Vec<f64>> = py.detach(|| (0..columns[0].len()).map(at).collect());
    Ok(values.or_raise()?.into_pyarray(py))
}

#[pyfunction]
pub fn log_circle_kernel<'py>(py: Python<'py>, columns: [PyReadonlyArray1<f64>; 2]) -> PyResult<Array<'py>> {
    tabulate(py, columns, |[t, x]| cablefield::log_circle_kernel(t, x))
}

#[pyfunction]
pub fn half_circle_survival<'py>(py: Python<'py>, columns: [PyReadonlyArray1<f64>; 3]) -> PyResult<Array<'py>> {
    tabulate(py, columns, |[t, a, b]| cablefield::half_circle_survival(t, a, b))
}

#[pyfunction]
pub fn band_survival<'py>(py: Python<'py>, columns: [PyReadonlyArray1<f64>; 4]) -> PyResult<Array<'py>> {
    tabulate(py, columns, |[t, x, y, width]| cablefield::band_survival(t, x, y, width))
}

/// A bridge for each row of `ends`, which is a, b and t, at that row of `times`. The first is the bridge of the seed itself.
#[pyfunction]
pub fn bridges<'py>(
    py: Python<'py>,
    on_circle: bool,
    ends: PyReadonlyArray2<f64>,
    times: PyReadonlyArray2<f64>,
    seed: u64,
) -> PyResult<Array<'py>> {
    let bridge = if on_circle { cablefield::circle_bridge } else { cablefield::line_bridge };
    let size = times.as_array().len();
    memory::require(32.0 * size as f64, format_args!("drawing {size} values")).or_raise()?;
    let ends = ends.as_array().to_owned();
    let times = times.as_array().as_standard_layout().into_owned();
    let values = work(py, Cost::each(300.0, size), move |stop| {
        let mut values = Vec::with_capacity(size);
        let seeds = Key::new(seed).named("bridges");
        for ((ends, times), index) in ends.rows().into_iter().zip(times.rows()).zip(0..) {
            stop.check()?;
            let own = if index == 0 { seed } else { seeds.bits(index) };
            values.extend(bridge(ends[0], ends[1], ends[2], times.as_slice().unwrap_or_default(), own)?);
        }
        Ok(values)
    })?;
    Ok(values.into_pyarray(py))
}
