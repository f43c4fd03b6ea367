//! The tables of the parts of a field of angles.

use crate::{Column, Table, field_table};
use cablefield_explore::Field;
use cablefield_graph::Faces;
use cablefield_numerics::{Result, memory};

/// All the parts that a field of angles has:
///
/// - `vertex`, the field's own table, for Villain with its `spin_wave` and its `vortex_part`;
/// - `edge`, with the `tail`, the `head` and the `winding` of each, in the order of their numbers;
/// - `face`, if the graph has faces, with the `charge` of each and its centre `x`, `y`, `z`, `x4` and so on.
pub fn part_tables(field: &Field) -> Result<Vec<Table<'_>>> {
    let graph = field.graph().uncut();
    let mut vertices = field_table(field);
    if field.model().has_spin_wave() {
        vertices.columns.push(("spin_wave".into(), Column::Real(field.spin_wave()?.into())));
        vertices.columns.push(("vortex_part".into(), Column::Real(field.vortex_part()?.into())));
    }
    let ends = |end: usize| Column::Whole(memory::collect(graph.edges().map(|edge| graph.ends(edge)[end] as i64)));
    let edges = Table::new("edge", [("tail", ends(0)), ("head", ends(1)), ("winding", whole(field.windings()?))]);
    let mut tables = vec![vertices, edges];
    if let Ok(faces) = graph.faces() {
        tables.push(face_table(&faces, field.vortices()?));
    }
    Ok(tables)
}

fn whole(numbers: &[i32]) -> Column<'static> {
    Column::Whole(memory::collect(numbers.iter().map(|&number| number.into())))
}

fn face_table(faces: &Faces, charges: &[i32]) -> Table<'static> {
    let mut coordinates = Vec::from_iter(faces.center(0).iter().map(|_| memory::room_for(faces.count())));
    for face in 0..faces.count() {
        coordinates.iter_mut().zip(faces.center(face)).for_each(|(column, coordinate)| column.push(coordinate));
    }
    let mut table = Table { shape: Some(faces.shape()), ..Table::new("face", [("charge", whole(charges))]) };
    for (axis, column) in coordinates.into_iter().enumerate() {
        let name = ["x", "y", "z"].get(axis).map_or_else(|| format!("x{}", axis + 1), ToString::to_string);
        table.columns.push((name, Column::Real(column.into())));
    }
    table
}
