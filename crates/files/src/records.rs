//! Vertices and edges that are lists of named attributes, as in JSON and GraphML. Which attributes matter is known only
//! when all have been seen, so they are kept as text and then read like the columns of a table.

use crate::batches::Batches;
use crate::columns::{Cells, Columns, Header};
use crate::lookalikes::Lookalikes;
use crate::numbers::Numbers;
use crate::positions::COORDINATES;
use crate::repeats::repeats;
use crate::text::{at, quoted};
use crate::{Arcs, Direction, ReadOptions};
use cablefield_graph::Labels;
use cablefield_numerics::{Result, invalid};
use rustc_hash::{FxBuildHasher, FxHashSet};
use std::hash::BuildHasher;
use std::ops::Range;

#[derive(Default)]
pub struct Records {
    names: Labels,
    /// What a record that lacks a column has there.
    defaults: Vec<Option<String>>,
    values: String,
    /// The column of each cell, and where its value starts.
    cells: Vec<(usize, usize)>,
    heads: Vec<Head>,
}

struct Head {
    first_cell: usize,
    offset: usize,
    direction: Direction,
}

pub struct Record<'a> {
    records: &'a Records,
    cells: Range<usize>,
    /// Where it starts in the file.
    pub offset: usize,
    /// What the graph around it says about direction.
    pub direction: Direction,
}

impl Records {
    /// The column of this name.
    pub fn column(&mut self, name: &str) -> usize {
        let column = self.names.intern(name);
        self.defaults.resize(self.names.count(), None);
        column
    }

    pub fn set_default(&mut self, column: usize, value: &str) {
        self.defaults[column] = Some(value.into());
    }

    /// Starts a record.
    pub fn begin(&mut self, offset: usize, direction: Direction) {
        self.heads.push(Head { first_cell: self.cells.len(), offset, direction });
    }

    /// Gives the latest record a cell.
    pub fn set(&mut self, column: usize, value: &str) {
        self.cells.push((column, self.values.len()));
        self.values.push_str(value);
    }

    /// Gives the latest record a cell in the column of this name.
    pub fn set_named(&mut self, name: &str, value: &str) {
        let column = self.column(name);
        self.set(column, value);
    }

    pub fn is_empty(&self) -> bool {
        self.heads.is_empty()
    }

    pub fn header(&self) -> Header {
        Header::new((0..self.names.count()).map(|column| self.names.name(column)))
    }

    pub fn iter(&self) -> impl Iterator<Item = Record<'_>> {
        self.heads.iter().enumerate().map(|(k, head)| {
            let end = self.heads.get(k + 1).map_or(self.cells.len(), |next| next.first_cell);
            Record { records: self, cells: head.first_cell..end, offset: head.offset, direction: head.direction }
        })
    }

    /// Arcs with these records as their vertices, labelled by the column `id` or else numbered from 0.
    pub fn to_vertices(&self, id: Option<usize>, text: &str) -> Result<Arcs> {
        let mut arcs = Arcs::default();
        if let Some(id) = id {
            let mut vertices = Vec::with_capacity(self.heads.len());
            arcs.labels.intern_all(self.iter().map_while(|node| node.get(id)), |vertex| vertices.push(vertex));
            if let Some((_, node)) = self.iter().enumerate().find(|(place, _)| vertices.get(*place) != Some(place)) {
                let cause = match node.get(id) {
                    Some(label) => invalid!("there is already a node {}", quoted(label)),
                    None => invalid!("this node has no id"),
                };
                return Err(at(text, node.offset)(cause));
            }
        } else {
            for place in 0..self.heads.len() {
                arcs.labels.intern(&place.to_string());
            }
        }
        arcs.positions = self.positions();
        Ok(arcs)
    }

    /// Lets the `name` or `label` of these records find their vertices too, as igraph and Gephi mean it to. A name that
    /// several have finds none of them.
    pub fn add_names(&self, arcs: &mut Arcs) {
        let header = self.header();
        let Ok(Some(column)) = header.find_any(["name", "label"]) else { return };
        let names: Vec<&str> = self.iter().map(|node| node.get(column).unwrap_or("")).collect();
        let is_own_id = |vertex: usize| arcs.labels.name(vertex) == names[vertex];
        let mut is_new: Vec<bool> =
            (0..names.len()).map(|vertex| !names[vertex].is_empty() && !is_own_id(vertex)).collect();
        let hashes: Vec<u64> = names.iter().map(|name| FxBuildHasher.hash_one(name)).collect();
        for vertex in repeats(&hashes).into_iter().flatten() {
            is_new[vertex] = false;
        }
        let named: Vec<usize> = (0..names.len()).filter(|&vertex| is_new[vertex]).collect();
        if let Some(&vertex) = named.iter().find(|&&vertex| arcs.labels.find(names[vertex]).is_some()) {
            arcs.notes.warn(format!(
                "vertices go by their ids and not by {}, since {} is the id of one node and the name of another",
                header.name(column),
                quoted(names[vertex])
            ));
        } else if !named.is_empty() {
            for vertex in named {
                arcs.labels.alias(names[vertex], vertex);
            }
            arcs.notes.note(format!("a vertex is also found by its {}", header.name(column)));
        }
    }

    /// The position of every record, if all have one: in two columns, or in one as `[1, 2]` or `1,2`.
    fn positions(&self) -> Option<Vec<[f64; 2]>> {
        let header = self.header();
        let column = |name| header.find(name).ok().flatten();
        let number = |cell: &str| cell.trim().parse().ok().filter(|x: &f64| x.is_finite());
        let in_two = |[x, y]: [&'static str; 2]| {
            let (x, y) = (column(x)?, column(y)?);
            self.iter().map(|node| Some([number(node.cell(x))?, number(node.cell(y))?])).collect()
        };
        let in_one = |name| {
            let both = column(name)?;
            let position = |node: Record| {
                let mut parts = node.cell(both).split(['[', ']', '(', ')', ',', ' ']).filter(|part| !part.is_empty());
                Some([number(parts.next()?)?, number(parts.next()?)?])
            };
            self.iter().map(position).collect()
        };
        let positions: Option<Vec<_>> = COORDINATES.into_iter().find_map(in_two);
        positions.or_else(|| ["pos", "position"].into_iter().find_map(in_one)).filter(|found| !found.is_empty())
    }

    /// Adds these records to `arcs` as edges. If it has vertices already, they must end there.
    pub fn add_edges(&self, arcs: &mut Arcs, text: &str, options: &ReadOptions) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        let header = self.header();
        let ends = header.ends(options, None)?;
        let measure = header.measure(options, &ends)?;
        let mut columns = Columns::new(header, ends, measure, Numbers::default())?;
        let declared = arcs.labels.count();
        let mut take = |edge: &Record, batches: &mut Batches| {
            let [tail, head] = ends.map(|column| edge.get(column).ok_or_else(|| columns.missing(column)));
            let ends = [tail?, head?];
            let (length, direction) = columns.read(edge, edge.direction)?;
            batches.push(ends, length, direction);
            Ok(())
        };
        arcs.extend(text, |batches| {
            self.iter().try_for_each(|edge| take(&edge, batches).map_err(at(text, edge.offset)))
        })?;
        if declared > 0 && arcs.labels.count() > declared {
            // An end may be another spelling of an id, which is merged with it later.
            let respelt: FxHashSet<usize> = Lookalikes::among(&arcs.labels).same.iter().map(|pair| pair[1]).collect();
            if let Some(stray) = (declared..arcs.labels.count()).find(|vertex| !respelt.contains(vertex)) {
                let label = arcs.labels.name(stray);
                let first = self.iter().find(|edge| ends.iter().any(|&end| edge.get(end) == Some(label)));
                let cause = invalid!("the edge ends at {}, which no node has as its id", quoted(label));
                return Err(at(text, first.map_or(0, |edge| edge.offset))(cause));
            }
            if let Some(positions) = &mut arcs.positions {
                positions.resize(arcs.labels.count(), [0.0; 2]);
            }
        }
        columns.add_notes(&mut arcs.notes);
        Ok(())
    }
}

impl<'a> Record<'a> {
    fn own(&self) -> impl Iterator<Item = (usize, &'a str)> + use<'a> {
        let Records { cells, values, .. } = self.records;
        let end = |cell: usize| cells.get(cell + 1).map_or(values.len(), |next| next.1);
        self.cells.clone().map(move |cell| (cells[cell].0, &values[cells[cell].1..end(cell)]))
    }

    /// The value in a column, which may be the empty text.
    pub fn get(&self, column: usize) -> Option<&'a str> {
        self.own().find(|cell| cell.0 == column).map(|cell| cell.1).or(self.records.defaults[column].as_deref())
    }
}

impl Cells for Record<'_> {
    fn cell(&self, column: usize) -> &str {
        self.get(column).unwrap_or("")
    }

    fn filled(&self) -> impl Iterator<Item = (usize, &str)> {
        // Every record has the same defaults, so the first one shows them.
        let columns = if self.cells.start == 0 { 0..self.records.defaults.len() } else { 0..0 };
        let defaults = columns.filter_map(|column| Some((column, self.records.defaults[column].as_deref()?)));
        self.own().chain(defaults.filter(|default| self.own().all(|own| own.0 != default.0)))
    }
}
