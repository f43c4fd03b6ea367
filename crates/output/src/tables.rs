//! The tables of each kind of result.

use crate::{Column, Table};
use cablefield_explore::{Clusters, Field, Refinement, Set};
use cablefield_graph::{Graph, Interval, Point};
use cablefield_numerics::Result;
use cablefield_study::{Analogy, Estimate, Run};

/// `vertex`: the `label` and the `value` of each vertex.
pub fn field_table(field: &Field) -> Table<'_> {
    Table::new(
        "vertex",
        [("label", Column::Vertices(field.graph())), ("value", Column::Real(field.vertex_values().into()))],
    )
}

/// `mesh`: the `edge`, `offset` and `value` of each point, with both ends of each edge.
pub fn refinement_table<'a>(refinement: &Refinement) -> Table<'a> {
    let points = || refinement.points();
    let columns = [
        ("edge", points().map(|point| point.0).collect()),
        ("offset", points().map(|point| point.1).collect()),
        ("value", points().map(|point| point.2).collect()),
    ];
    Table::new("mesh", columns)
}

/// For sets, numbered from 0: `interval`, with the values at the two ends of each; `cut`; and `member`, their vertices.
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
    [Table::new("interval", interval), Table::new("cut", cut), Table::new("member", member)]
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
