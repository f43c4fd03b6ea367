//! The sets that `explore` has found so far. Each is reported as it comes.

use super::{Plan, prose};
use crate::command::printer::Printer;
use crate::{Contour, Field, Point, Result, Set};
use serde_json::{Value, json};

pub(super) struct Found<'a> {
    plan: &'a Plan<'a>,
    field: &'a Field,
    printer: &'a Printer,
    about: &'a Value,
    /// Whether all sets are kept, and not just the last.
    keeps_all: bool,
    pub sets: Vec<Set>,
    pub summaries: Vec<Value>,
    /// The points of each contour, with its number among the sets.
    pub walks: Vec<(usize, Vec<Point>)>,
}

impl<'a> Found<'a> {
    pub fn new(plan: &'a Plan, field: &'a Field, printer: &'a Printer, about: &'a Value, keeps_all: bool) -> Self {
        Self { plan, field, printer, about, keeps_all, sets: Vec::new(), summaries: Vec::new(), walks: Vec::new() }
    }

    pub fn add(&mut self, title: Value, set: Set) -> Result<()> {
        let summary = self.plan.summarise(self.field, &set, &title)?;
        self.report("set", &summary);
        self.summaries.push(summary);
        if !self.keeps_all {
            self.sets.clear();
        }
        self.sets.push(set);
        Ok(())
    }

    pub fn add_contour(&mut self, title: Value, Contour { set, points, .. }: Contour) -> Result<()> {
        self.walks.push((self.summaries.len(), points));
        self.add(title, set)
    }

    /// Prints a summary, for people or as a line of JSON.
    pub fn report(&self, kind: &str, summary: &Value) {
        self.printer.say(prose::describe(kind, summary));
        self.printer.record(json!({kind: summary}), self.about);
    }
}
