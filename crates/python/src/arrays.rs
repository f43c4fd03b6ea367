//! NumPy arrays, and points as the two halves of the package hand them to each other.

use crate::work::{OrRaise, here};
use cablefield::{Graph, Point};
use cablefield_numerics::memory;
use numpy::ndarray::ArrayView1;
use numpy::{Element, IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::PyInt;

pub type Array<'py, T = f64> = Bound<'py, PyArray1<T>>;

/// A read-only array over numbers that belong to `owner`, and that keeps it alive.
#[allow(unsafe_code)]
pub fn view<'py, O, T: Element>(owner: &Bound<'py, O>, numbers: impl FnOnce(&O) -> &[T]) -> Array<'py, T>
where
    O: pyo3::PyClass<Frozen = pyo3::pyclass::boolean_struct::True> + Sync,
{
    // SAFETY: the slice is borrowed from a frozen object, which lends no `&mut` for as long as it lives. NumPy refuses
    // to make the array writeable again, since its base is no buffer.
    let array =
        unsafe { PyArray1::borrow_from_array(&ArrayView1::from(numbers(owner.get())), owner.clone().into_any()) };
    array.readwrite().make_nonwriteable();
    array
}

/// Vertices, edges or counts as an array that can index another.
pub fn indices(py: Python<'_>, numbers: impl IntoIterator<Item = usize>) -> PyResult<Array<'_, i64>> {
    Ok(listed(numbers.into_iter().map(|number| number as i64))?.into_pyarray(py))
}

/// As `collect`, or a `MemoryError`.
pub fn listed<T>(items: impl IntoIterator<Item = T>) -> PyResult<Vec<T>> {
    here(|| Ok(memory::collect(items)))
}

/// The items of a list that is as long as a graph is large. PyO3's own conversion would abort if they did not fit.
pub fn long_list<'py, T: FromPyObjectOwned<'py>>(list: &Bound<'py, PyAny>) -> PyResult<Vec<T>> {
    let extract = || {
        let mut items = memory::room_for(list.len()?);
        for item in list.try_iter()? {
            memory::check();
            items.push(item?.extract().map_err(Into::into)?);
        }
        Ok(items)
    };
    here(|| Ok(extract()))?
}

/// These bytes, if Python has room for its copy of them. Otherwise PyO3 would panic.
pub fn copyable(bytes: Vec<u8>) -> PyResult<Vec<u8>> {
    memory::require(bytes.len() as f64, "a pickle").or_raise()?;
    Ok(bytes)
}

/// The numbers of an array, for work that outlives the caller's hold on it.
pub fn copied<T: Element + Copy>(array: &PyReadonlyArray1<T>) -> PyResult<Vec<T>> {
    listed(array.as_array().iter().copied())
}

/// The rows of an array with two columns.
pub fn pairs<T: numpy::Element + Copy>(rows: &PyReadonlyArray2<T>) -> PyResult<Vec<[T; 2]>> {
    listed(rows.as_array().rows().into_iter().map(|row| [row[0], row[1]]))
}

/// Reads points: a vertex's index; an edge's number with an offset; or two arrays, of such numbers and of offsets, which
/// are NaN for a vertex.
pub fn points(graph: &Graph, places: &Bound<PyAny>) -> PyResult<Vec<Point>> {
    if places.is_instance_of::<PyInt>() || places.get_item(0)?.is_instance_of::<PyInt>() {
        return Ok(vec![point(graph, places)?]);
    }
    let (numbers, offsets): (PyReadonlyArray1<i64>, PyReadonlyArray1<f64>) = places.extract()?;
    let read = |(&number, &offset): (&i64, &f64)| {
        if offset.is_nan() { graph.check(number as usize) } else { graph.point(number as usize, offset) }
    };
    here(|| {
        let mut points = memory::room_for(numbers.as_array().len());
        for place in numbers.as_array().iter().zip(offsets.as_array()) {
            points.push(read(place)?);
        }
        Ok(points)
    })
}

/// Reads one of [`points`].
pub fn point(graph: &Graph, place: &Bound<PyAny>) -> PyResult<Point> {
    if place.is_instance_of::<PyInt>() {
        return graph.check(place.extract::<usize>()?).or_raise();
    }
    let (edge, offset) = place.extract()?;
    graph.point(edge, offset).or_raise()
}

/// The edge's number and the offset of a point. A vertex is an end of the first edge that it has.
pub fn along_edge(graph: &Graph, point: Point) -> Option<(usize, f64)> {
    let mut found = None;
    match point {
        Point::Inside { edge, offset } => found = Some((edge, offset)),
        Point::Vertex(vertex) => graph.for_each_incident(vertex, |edge, end| {
            found.get_or_insert((edge, f64::from(end as u8) * graph.length(edge)));
        }),
    }
    found.map(|(edge, offset)| graph.numbered_place(edge, offset))
}

/// The columns of rows that are an edge's number and two reals.
pub type Columns = (Vec<i64>, Vec<f64>, Vec<f64>);
pub type ColumnArrays<'py> = (Array<'py, i64>, Array<'py>, Array<'py>);

/// The columns of at most `most` rows.
pub fn columns(most: usize, rows: impl Iterator<Item = (usize, f64, f64)>) -> Columns {
    let mut columns: Columns = (memory::zeros(most), memory::zeros(most), memory::zeros(most));
    let count = rows.fold(0, |index, (edge, first, second)| {
        (columns.0[index], columns.1[index], columns.2[index]) = (edge as i64, first, second);
        index + 1
    });
    columns.0.truncate(count);
    columns.1.truncate(count);
    columns.2.truncate(count);
    columns
}

pub fn column_arrays(py: Python<'_>, (edges, first, second): Columns) -> ColumnArrays<'_> {
    (edges.into_pyarray(py), first.into_pyarray(py), second.into_pyarray(py))
}
