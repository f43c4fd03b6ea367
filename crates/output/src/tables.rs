//! The tables of each kind of result.

use crate::{Column, Table};
use cablefield_explore::{Field, Refinement, Set};
use cablefield_graph::{Edge, End, Graph, Interval};
use cablefield_numerics::{Result, memory};
use cablefield_sample::Kind;
use cablefield_study::{Analogy, Estimate, Run};
use std::collections::HashMap;

/// For vectors, a column for each component: `name_1`, `name_2` and so on.
fn spin_columns<'a, S: AsRef<[f64]>, I: Iterator<Item = S>>(
    field: &Field,
    name: &str,
    spins: impl Fn() -> I,
) -> Vec<(String, Column<'a>)> {
    let width = if let Kind::Vectors { width, .. } = field.kind() { width } else { 0 };
    (0..width).map(|part| (format!("{name}_{}", part + 1), spins().map(|spin| spin.as_ref()[part]).collect())).collect()
}

/// A field's values at the vertices as the column `value`, and for vectors their components as `spin_1` and so on.
pub fn value_columns(field: &Field, value: &str, spin: &str) -> Vec<(String, Column<'static>)> {
    let spins = spin_columns(field, spin, || field.vertex_spins().chunks(field.kind().width()));
    [(value.to_string(), Column::Real(field.vertex_values().to_vec().into()))].into_iter().chain(spins).collect()
}

/// `vertex`: the `label` and the `value` of each vertex, and for vectors `spin_1` and so on.
pub fn field_table(field: &Field) -> Table<'_> {
    let columns = [("label", Column::Vertices(field.graph())), ("value", Column::Real(field.vertex_values().into()))];
    let mut table = Table::new("vertex", columns);
    table.columns.extend(spin_columns(field, "spin", || field.vertex_spins().chunks(field.kind().width())));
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
    table.columns.extend(spin_columns(refinement.field(), "spin", || points().map(|point| point.2)));
    table
}

/// For sets, numbered from 0: `interval`, with the values at the two ends of each; `cut`, which for states has the
/// value just `outside` too; and `member`, their vertices.
pub fn set_tables(field: &Field, sets: &[Set]) -> Result<[Table<'static>; 3]> {
    let graph = field.graph();
    let count = |of: fn(&Set) -> usize| sets.iter().map(of).sum::<usize>();
    let bytes = count(|set| 48 * set.whole_edge_count() + 80 * set.cut_count() + 16 * set.vertex_count());
    memory::require(bytes as f64, format_args!("a table of {} sets, each in full,", sets.len()))?;
    let mut intervals = Rows::with_room(count(|set| set.whole_edge_count() + set.cut_count()));
    let mut cuts = Rows::with_room(count(|set| set.cut_count()));
    let mut members = Rows::with_room(count(|set| set.vertex_count()));
    for (number, set) in sets.iter().enumerate() {
        let value = |piece: Edge, end: End, at_cut: Option<f64>| match at_cut {
            Some(value) => field.space().report(value),
            None => field.vertex_values()[graph.ends(piece)[end as usize]],
        };
        for (Interval { edge, from, to }, [first, last]) in set.uncut_intervals_with(value) {
            intervals.push([number, graph.uncut().edge_number(edge)], [from, to, first, last]);
        }
        for (edge, cut) in set.cuts() {
            let (edge, offset) = graph.numbered_place(edge, cut.spot.offset(graph.length(edge)));
            cuts.push([number, edge], [offset, field.space().report(cut.value)]);
        }
        set.uncut_vertices().for_each(|vertex| members.push([number, vertex], []));
    }
    // Each of these is read once, since it takes a look into the edge.
    let has_sides = matches!(field.kind(), Kind::Vectors { .. } | Kind::States { .. });
    let sides = if has_sides { sets.iter().flat_map(Set::cut_spins).collect() } else { Vec::new() };
    let mut for_intervals = Vec::new();
    let mut for_cuts = spin_columns(field, "spin", || sides.iter().map(|[inside, _]| inside));
    if let Kind::States { .. } = field.kind() {
        let outside = || sides.iter().map(|[_, outside]| outside[0]);
        let beyond: HashMap<_, _> = cuts.places(0).zip(outside()).collect();
        for (name, side) in [("from_outside", 0), ("to_outside", 1)] {
            let values = intervals.places(side).map(|place| beyond.get(&place).map_or(f64::NAN, |&value| value));
            for_intervals.push((name.into(), values.collect()));
        }
        for_cuts.push(("outside".into(), outside().collect()));
    }
    let mut for_members = Vec::new();
    if graph.uncut().network().is_some() {
        let labels = members.whole[1].iter().map(|&vertex| graph.label(vertex as usize).into_owned());
        for_members.push(("label".into(), labels.collect()));
    }
    Ok([
        intervals.table("interval", ["set", "edge"], ["from", "to", "from_value", "to_value"], for_intervals),
        cuts.table("cut", ["set", "edge"], ["offset", "value"], for_cuts),
        members.table("member", ["set", "vertex"], [], for_members),
    ])
}

/// Two columns of whole numbers and `N` of real ones, which are filled row by row.
struct Rows<const N: usize> {
    whole: [Vec<i64>; 2],
    real: [Vec<f64>; N],
}

impl<const N: usize> Rows<N> {
    fn with_room(rows: usize) -> Self {
        Self { whole: [(); 2].map(|()| memory::room_for(rows)), real: [(); N].map(|()| memory::room_for(rows)) }
    }

    #[inline]
    fn push(&mut self, whole: [usize; 2], real: [f64; N]) {
        self.whole.iter_mut().zip(whole).for_each(|(column, value)| column.push(value as i64));
        self.real.iter_mut().zip(real).for_each(|(column, value)| column.push(value));
    }

    /// The set, the edge and the bits of the offset in a column, for each row.
    fn places(&self, column: usize) -> impl Iterator<Item = (i64, i64, u64)> {
        self.real[column]
            .iter()
            .enumerate()
            .map(|(row, offset)| (self.whole[0][row], self.whole[1][row], offset.to_bits()))
    }

    fn table(
        self,
        name: &'static str,
        whole: [&str; 2],
        real: [&str; N],
        more: Vec<(String, Column<'static>)>,
    ) -> Table<'static> {
        let real = real.into_iter().zip(self.real.map(|values| Column::Real(values.into())));
        let mut table = Table::new(name, whole.into_iter().zip(self.whole.map(Column::Whole)).chain(real));
        table.columns.extend(more);
        table
    }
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
    let measured: [(&str, Read<Option<Estimate>>); 12] = [
        ("cos", |row| Some(row.cos)),
        ("cos2", |row| Some(row.cos2)),
        ("connected", |row| Some(row.connected)),
        ("gff_connected", |row| Some(row.gff_connected)),
        ("length", |row| Some(row.length)),
        ("gff_length", |row| Some(row.gff_length)),
        ("vortex_density", |row| row.vortex_density),
        ("vortex_factor", |row| row.vortex_factor),
        ("product", |row| row.product),
        ("height_variance", |row| row.height_variance),
        ("vortex_variance", |row| row.vortex_variance),
        ("dual_sum", |row| row.dual_sum),
    ];
    let mut table = Table::new("analogy", exact.map(|(name, read)| (name, rows.iter().map(read).collect())));
    for (name, read) in measured {
        let means = rows.iter().map(|row| read(row).map_or(f64::NAN, |estimate| estimate.mean));
        let errors = rows.iter().map(|row| read(row).and_then(|estimate| estimate.error).unwrap_or(f64::NAN));
        table.columns.extend([(name.to_string(), means.collect()), (format!("{name}_error"), errors.collect())]);
    }
    table.columns.push(("dual_green".into(), rows.iter().map(|row| row.dual_green.unwrap_or(f64::NAN)).collect()));
    table
}
