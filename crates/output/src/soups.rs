//! What only a loop soup has, as tables.

use crate::{Column, Document, Table};
use cablefield_explore::Field;
use cablefield_graph::Graph;
use cablefield_numerics::memory;
use cablefield_sample::Walks;

impl Document<'_> {
    /// If the field is a soup, adds `edge`, with the `crossings` of each. If it kept its loops, also adds `loop` and
    /// `excursion`, with a row for each step: the number of its `walk`, the vertex it is `from`, its `edge`, and `to`.
    pub fn add_traffic(&mut self, field: &Field) {
        if let Ok(crossings) = field.crossings() {
            let column = Column::Whole(memory::collect(crossings.into_iter().map(i64::from)));
            self.extras.push(Table::new("edge", [("crossings", column)]));
        }
        if let Ok(loops) = field.loops() {
            self.tables.push(steps_table("loop", field.graph(), loops));
        }
        if let Ok(excursions) = field.excursions()
            && !excursions.is_empty()
        {
            self.tables.push(steps_table("excursion", field.graph(), excursions));
        }
    }
}

fn steps_table(name: &'static str, graph: &Graph, walks: &Walks) -> Table<'static> {
    let numbers = walks.iter().enumerate().flat_map(|(number, walk)| std::iter::repeat_n(number, walk.edges.len()));
    let columns = [
        ("walk", numbers.collect()),
        ("from", walks.iter().flat_map(|walk| walk.vertices(graph).take(walk.edges.len())).collect()),
        ("edge", walks.iter().flat_map(|walk| walk.edges).map(|&edge| graph.numbered_place(edge, 0.0).0).collect()),
        ("to", walks.iter().flat_map(|walk| walk.vertices(graph).skip(1)).collect()),
    ];
    Table::new(name, columns)
}
