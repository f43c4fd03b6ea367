//! The tables that `explore` writes, and its graphs with their boundary values.

use super::{Findings, Options};
use crate::{Field, Graph, Result};
use cablefield_output::{
    Column, Document, Table, cluster_table, field_table, hole_table, label_column, set_tables, value_columns,
    walk_table,
};
use serde_json::Value;
use std::path::{Path, PathBuf};

/// Diameters take several searches for each cluster of a network. One with more edges than this has them only with --details.
const MOST_EDGES_WITH_DIAMETERS: usize = 10_000;

pub(super) fn document<'a>(
    options: &Options,
    field: &'a Field,
    Findings { sets, walks, clusters, holes, levels }: &'a Findings,
    seed: u64,
    about: Value,
) -> Result<Document<'a>> {
    let mut document = Document { about, ..Document::default() };
    let mut vertices = field_table(field);
    let graph = field.graph();
    if let Some(clusters) = clusters {
        let are_quick = graph.uncut().lattice().is_some() || graph.edge_count() <= MOST_EDGES_WITH_DIAMETERS;
        vertices.columns.push(("cluster".into(), label_column(graph, clusters.labels())));
        document.extras.push(cluster_table(graph, clusters, are_quick || options.details)?);
    }
    if let Some(holes) = holes {
        vertices.columns.push(("hole".into(), label_column(graph, holes.labels())));
        document.extras.push(hole_table(holes));
    }
    if !walks.is_empty() {
        document.extras.push(walk_table(graph, walks));
    }
    if let Some(levels) = levels {
        vertices.columns.push(("level".into(), Column::Real(levels.vertex_values().into())));
    }
    if let Some(last) = sets.last() {
        let [intervals, cuts, members] = set_tables(field, sets)?;
        document.tables.push(intervals);
        document.extras.extend([cuts, members]);
        if options.resample {
            vertices.columns.extend(value_columns(&field.resample_outside(last, seed)?, "resampled", "resampled"));
        }
        if options.conditional_mean || (options.resample && field.has_conditional_mean()) {
            let mean = field.conditional_mean(last)?.vertex_values()?;
            vertices.columns.push(("conditional_mean".into(), Column::Real(mean.into())));
        }
        if options.reflect {
            vertices.columns.extend(value_columns(&field.reflect(last)?, "reflected", "reflected"));
        }
    }
    let is_news = clusters.is_some() || holes.is_some() || levels.is_some() || options.adds_fields();
    if is_news {
        document.tables.push(vertices);
    } else {
        document.extras.push(vertices);
    }
    document.add_traffic(field);
    Ok(document)
}

/// Where the boundary values of a graph that is written go.
pub(super) fn boundary_beside(path: &Path) -> PathBuf {
    path.with_extension("boundary.csv")
}

pub(super) fn write_with_boundary(graph: &Graph, path: &Path) -> Result<()> {
    let labels = graph.boundary().iter().map(|&(vertex, _)| graph.label(vertex).into_owned()).collect();
    let values = graph.boundary().iter().map(|&(_, value)| value).collect();
    crate::write(graph, path)?;
    Document::new(Value::Null, Table::new("boundary", [("vertex", labels), ("value", values)]))
        .write(boundary_beside(path))
}
