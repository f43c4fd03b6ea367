//! The tables of clusters, of holes and of curves in the plane.

use crate::{Column, Table};
use cablefield_explore::{Clusters, Holes};
use cablefield_graph::{Graph, Plane, Point};
use cablefield_numerics::{Result, memory};

/// The cluster or the hole of each vertex, or −1.
pub fn label_column(graph: &Graph, labels: &[u32]) -> Column<'static> {
    let number = |&label: &u32| if label == Clusters::NONE { -1 } else { i64::from(label) };
    Column::Whole(memory::collect(graph.uncut_part(labels).iter().map(number)))
}

fn flags(flags: Vec<bool>) -> Column<'static> {
    flags.into_iter().map(usize::from).collect()
}

/// `cluster`: the `vertices`, `length` and `sign` of each, and if wanted its `diameter`. For each periodic axis there is
/// `wraps_0` or the like, and in the plane `outermost`, which are 0 or 1.
pub fn cluster_table(graph: &Graph, clusters: &Clusters, with_diameters: bool) -> Result<Table<'static>> {
    let columns = [
        ("vertices", clusters.sizes().into_iter().collect()),
        ("length", Column::Real(clusters.lengths().into())),
        ("sign", Column::Whole(clusters.signs().into_iter().map(i64::from).collect())),
    ];
    let mut table = Table::new("cluster", columns);
    if with_diameters {
        table.columns.push(("diameter".into(), Column::Real(clusters.diameters().into())));
    }
    for (axis, is_periodic) in graph.periodic_axes().into_iter().enumerate() {
        if is_periodic {
            table.columns.push((format!("wraps_{axis}"), flags(clusters.wraps_round(axis)?)));
        }
    }
    if Plane::of(graph).is_ok() {
        table.columns.push(("outermost".into(), flags(clusters.outermost()?)));
    }
    Ok(table)
}

/// `hole`: the `vertices` and the `length` of each.
pub fn hole_table(holes: &Holes) -> Table<'static> {
    Table::new(
        "hole",
        [("vertices", holes.sizes().into_iter().collect()), ("length", Column::Real(holes.lengths().into()))],
    )
}

/// `walk`: for contours, each with the number of its `set`, the `x` and `y` of their points in order.
pub fn walk_table(graph: &Graph, walks: &[(usize, Vec<Point>)]) -> Table<'static> {
    let sets = walks.iter().flat_map(|(set, points)| points.iter().map(|_| *set));
    let points = walks.iter().flat_map(|(_, points)| points);
    let positions = memory::collect(points.flat_map(|&point| graph.position(point).unwrap_or(vec![f64::NAN; 2])));
    let coordinate = |axis: usize| positions.iter().skip(axis).step_by(2).copied().collect();
    Table::new("walk", [("set", sets.collect()), ("x", coordinate(0)), ("y", coordinate(1))])
}
