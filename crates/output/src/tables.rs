//! The tables of each kind of result.

use crate::{Column, Table};
use cablefield_explore::{Clusters, Field, Refinement, Set};
use cablefield_graph::{Graph, Interval, Point};
use cablefield_numerics::Result;
use cablefield_sample::Kind;
use cablefield_study::{Analogy, Estimate, Run};
use std::collections::HashMap;

/// For vectors, a column for each component: `name_1`, `name_2` and so on.
fn components<'a, S: AsRef<[f64]>, I: Iterator<Item = S>>(
    field: &Field,
    name: &str,
    spins: impl Fn() -> I,
) -> Vec<(String, Column<'a>)> {
    let width = if let Kind::Vectors { width, .. } = field.kind() { width } else { 0 };
    (0..width).map(|part| (format!("{name}_{}", part + 1), spins().map(|spin| spin.as_ref()[part]).collect())).collect()
}

/// A field's values at the vertices as the column `value`, and for vectors their components as `spin_1` and so on.
pub fn value_columns(field: &Field, value: &str, spin: &str) -> Vec<(String, Column<'static>)> {
    let spins = components(field, spin, || field.vertex_spins().chunks(field.kind().width()));
    [(value.to_string(), Column::Real(field.vertex_values().to_vec().into()))].into_iter().chain(spins).collect()
}

/// `vertex`: the `label` and the `value` of each vertex, and for vectors `spin_1` and so on.
pub fn field_table(field: &Field) -> Table<'_> {
    let mut table = Table::new(
        "vertex",
        [("label", Column::Vertices(field.graph())), ("value", Column::Real(field.vertex_values().into()))],
    );
    table.columns.extend(components(field, "spin", || field.vertex_spins().chunks(field.kind().width())));
    table
}

/// `mesh`: the `edge`, `offset` and `value` of each point, with both ends of each edge.
pub fn refinement_table<'a>(refinement: &Refinement) -> Table<'a> {
    let points = || refinement.spins();
    let columns = [
        ("edge", points().map(|point| point.0).collect()),
        ("offset", points().map(|point| point.1).collect()),
        ("value", refinement.points().map(|point| point.2).collect()),
    ];
    let mut table = Table::new("mesh", columns);
    table.columns.extend(components(refinement.field(), "spin", || points().map(|point| point.2)));
    table
}

/// For sets, numbered from 0: `interval`, with the values at the two ends of each; `cut`, which for states has the
/// value just `outside` too; and `member`, their vertices.
pub fn set_tables(field: &Field, sets: &[Set]) -> [Table<'static>; 3] {
    let graph = field.graph();
    let (mut intervals, mut cuts, mut members) = (Vec::new(), Vec::new(), Vec::new());
    for (number, set) in sets.iter().enumerate() {
        for edge in set.edges() {
            let (length, ends) = (graph.length(edge), graph.ends(edge));
            for sides in set.stretches(edge) {
                let interval = Interval { edge, from: sides[0].0.offset(length), to: sides[1].0.offset(length) };
                let values = [0, 1].map(|side| {
                    sides[side].1.map_or(field.vertex_values()[ends[side]], |value| field.space().report(value))
                });
                intervals.extend((interval.to > 0.0 && interval.from < length).then_some((number, interval, values)));
            }
        }
        cuts.extend(
            set.cuts().map(|(edge, cut)| {
                (number, edge, cut.spot.offset(graph.length(edge)), field.space().report(cut.value))
            }),
        );
        members.extend(set.vertices().map(|vertex| (number, vertex)));
    }
    let interval = [
        ("set", intervals.iter().map(|row| row.0).collect()),
        ("edge", intervals.iter().map(|row| graph.edge_number(row.1.edge)).collect()),
        ("from", intervals.iter().map(|row| row.1.from).collect()),
        ("to", intervals.iter().map(|row| row.1.to).collect()),
        ("from_value", intervals.iter().map(|row| row.2[0]).collect()),
        ("to_value", intervals.iter().map(|row| row.2[1]).collect()),
    ];
    let cut = [
        ("set", cuts.iter().map(|row| row.0).collect()),
        ("edge", cuts.iter().map(|row| graph.edge_number(row.1)).collect()),
        ("offset", cuts.iter().map(|row| row.2).collect()),
        ("value", cuts.iter().map(|row| row.3).collect()),
    ];
    let mut member =
        vec![("set", members.iter().map(|row| row.0).collect()), ("vertex", members.iter().map(|row| row.1).collect())];
    member.extend(
        graph.network().map(|_| ("label", members.iter().map(|row| graph.describe(Point::Vertex(row.1))).collect())),
    );
    let (mut interval, mut cut) = (Table::new("interval", interval), Table::new("cut", cut));
    let sides = || sets.iter().flat_map(Set::cut_spins);
    cut.columns.extend(components(field, "spin", || sides().map(|[inside, _]| inside)));
    if let Kind::States { .. } = field.kind() {
        let outside: Vec<f64> = sides().map(|[_, outside]| outside[0]).collect();
        let beyond: HashMap<_, _> =
            cuts.iter().zip(&outside).map(|(row, &value)| ((row.0, row.1, row.2.to_bits()), value)).collect();
        for (name, side) in [("from_outside", 0), ("to_outside", 1)] {
            let place = |(set, part, _): &(usize, Interval, _)| (*set, part.edge, [part.from, part.to][side].to_bits());
            interval.columns.push((
                name.into(),
                intervals.iter().map(|row| beyond.get(&place(row)).map_or(f64::NAN, |&value| value)).collect(),
            ));
        }
        cut.columns.push(("outside".into(), Column::Real(outside.into())));
    }
    [interval, cut, Table::new("member", member)]
}

/// The field's table with each vertex's `cluster`, or −1; and `cluster`, with the `vertices` and the `length` of each.
pub fn cluster_tables<'a>(field: &'a Field, clusters: &Clusters) -> Result<[Table<'a>; 2]> {
    let mut vertices = field_table(field);
    let number = |&label: &u32| if label == Clusters::NONE { -1 } else { i64::from(label) };
    vertices.columns.push(("cluster".into(), Column::Whole(clusters.labels().iter().map(number).collect())));
    let sizes =
        [("vertices", clusters.sizes().into_iter().collect()), ("length", Column::Real(clusters.lengths()?.into()))];
    Ok([vertices, Table::new("cluster", sizes)])
}

/// `estimate`: a row for each observable of each run, with the name of its graph.
pub fn run_table(runs: &[(String, Run)]) -> Table<'static> {
    let rows = || {
        runs.iter()
            .flat_map(|(graph, run)| run.observables.iter().map(move |(name, estimate)| (graph, run, name, estimate)))
    };
    let columns = [
        ("model", rows().map(|row| row.1.model.clone()).collect()),
        ("graph", rows().map(|row| row.0.clone()).collect()),
        ("beta", rows().map(|row| row.1.beta).collect()),
        ("observable", rows().map(|row| row.2.clone()).collect()),
        ("mean", rows().map(|row| row.3.mean).collect()),
        ("error", rows().map(|row| row.3.error.unwrap_or(f64::NAN)).collect()),
        ("tau", rows().map(|row| row.3.tau).collect()),
        ("rhat", rows().map(|row| row.3.rhat).collect()),
        ("sweeps", rows().map(|row| row.1.sweeps as usize).collect()),
        ("chains", rows().map(|row| row.1.chains).collect()),
        ("seed", rows().map(|row| row.1.seed.to_string()).collect()),
    ];
    Table::new("estimate", columns)
}

/// `map`: for each vertex, each map of a run and its error.
pub fn map_table<'a>(graph: &'a Graph, run: &'a Run) -> Table<'a> {
    let mut columns = vec![("label".to_string(), Column::Vertices(graph))];
    for (name, map) in &run.maps {
        let error = map.error.as_ref().map_or_else(|| vec![f64::NAN; map.mean.len()].into(), Into::into);
        columns.extend([
            (name.clone(), Column::Real(map.mean.as_slice().into())),
            (format!("{name}_error"), Column::Real(error)),
        ]);
    }
    Table::new("map", columns)
}

/// `analogy`: a row for each β.
pub fn analogy_table(rows: &[Analogy]) -> Table<'static> {
    type Read<T> = fn(&Analogy) -> T;
    let exact: [(&str, Read<f64>); 3] =
        [("beta", |row| row.beta), ("gff_cos", |row| row.gff_cos), ("gff_cos2", |row| row.gff_cos2)];
    let measured: [(&str, Read<Option<Estimate>>); 7] = [
        ("cos", |row| Some(row.cos)),
        ("cos2", |row| Some(row.cos2)),
        ("connected", |row| Some(row.connected)),
        ("gff_connected", |row| Some(row.gff_connected)),
        ("length", |row| Some(row.length)),
        ("gff_length", |row| Some(row.gff_length)),
        ("vortex_density", |row| row.vortex_density),
    ];
    let mut table = Table::new("analogy", exact.map(|(name, read)| (name, rows.iter().map(read).collect())));
    for (name, read) in measured {
        table.columns.push((
            name.to_string(),
            rows.iter().map(|row| read(row).map_or(f64::NAN, |estimate| estimate.mean)).collect(),
        ));
        table.columns.push((
            format!("{name}_error"),
            rows.iter().map(|row| read(row).and_then(|estimate| estimate.error).unwrap_or(f64::NAN)).collect(),
        ));
    }
    table
}
