//! Rows that start with `#` or `%`. They are comments, unless labels start so too, as hashtags do.

use crate::columns::Columns;
use crate::table::Row;
use crate::text::{at, counted, line, quoted};
use crate::{Arcs, ReadOptions};
use cablefield_numerics::{Result, invalid};

#[derive(Default)]
pub struct Comments {
    count: usize,
    /// Those that have the cells of an edge: where each is, and the two cells that would be its ends.
    like_edges: Vec<(usize, [String; 2])>,
}

impl Comments {
    pub fn add(&mut self, row: &Row, columns: &Columns) {
        self.count += 1;
        if row.width() == columns.header.width() {
            self.like_edges.push((row.offset, columns.ends.map(|column| row.cell(column).to_owned())));
        }
    }

    /// Notes the comments, and asks if one of them may be an edge of `arcs`.
    pub fn account_for(&self, arcs: &mut Arcs, options: &ReadOptions, text: &str) -> Result<()> {
        if self.count > 0 {
            arcs.notes.note(format!("skipped {}", counted(self.count, "comment line")));
        }
        if options.comments.is_some() || self.like_edges.is_empty() {
            return Ok(());
        }
        let is_vertex = |label: &str| arcs.labels.find(label).is_some();
        let is_word = |label: &str| !label.trim_start_matches(['#', '%']).starts_with(' ') && label.len() > 1;
        let marked_vertex = arcs.labels.names().find(|label| label.starts_with(['#', '%']));
        let mut suspects = self.like_edges.iter().filter(|(_, [tail, _])| is_word(tail) || is_vertex(tail));
        let advice = "give --comments no if such rows are edges, or --comments yes if they are comments";
        if let Some(vertex) = marked_vertex
            && let Some((offset, [tail, _])) = suspects.next()
        {
            let cause = invalid!("{} starts a comment, but {} is a vertex: {advice}", quoted(tail), quoted(vertex));
            return Err(at(text, *offset)(cause));
        }
        if let Some((offset, [tail, head])) = suspects.find(|(_, [_, head])| is_vertex(head)) {
            arcs.notes.warn(format!(
                "skipped line {} as a comment, though it could be an edge from {} to {}: {advice}",
                line(text, *offset),
                quoted(tail),
                quoted(head)
            ));
        }
        Ok(())
    }
}
