//! Adding arcs by the labels of their ends. Looking labels up costs about as much as parsing them, so it is done a batch
//! at a time and, for a large file, on a second thread. Batches keep their order, so the vertices do too.

use crate::{Arcs, Direction};
use cablefield_numerics::{Result, memory, threads};
use std::sync::mpsc::sync_channel;

/// The labels in a batch, and the batches that may wait.
const LABELS: usize = 4096;
const WAITING: usize = 16;

/// Labels one after the other, and where each ends.
#[derive(Default)]
struct Batch {
    text: String,
    stops: Vec<usize>,
}

pub struct Batches<'a> {
    batch: Batch,
    hand_over: &'a mut dyn FnMut(Batch),
    lengths: &'a mut Vec<f64>,
    directions: &'a mut Vec<Direction>,
}

impl Batches<'_> {
    #[inline]
    pub fn push(&mut self, ends: [&str; 2], length: f64, direction: Direction) {
        for label in ends {
            self.batch.text.push_str(label);
            self.batch.stops.push(self.batch.text.len());
        }
        memory::push(self.lengths, length);
        memory::push(self.directions, direction);
        if self.batch.stops.len() == LABELS {
            let next =
                Batch { text: String::with_capacity(self.batch.text.len() * 5 / 4), stops: Vec::with_capacity(LABELS) };
            (self.hand_over)(std::mem::replace(&mut self.batch, next));
            memory::check();
        }
    }
}

impl Arcs {
    /// Lets `fill` add the arcs that it finds in `text`.
    pub(crate) fn extend(&mut self, text: &str, fill: impl FnOnce(&mut Batches) -> Result<()>) -> Result<()> {
        let Self { labels, ends, lengths, directions, .. } = self;
        let mut look_up = |Batch { text, stops }| {
            let mut vertices = Vec::with_capacity(stops.len());
            let mut start = 0;
            let names = stops.into_iter().map(|stop| {
                let name = &text[start..stop];
                start = stop;
                name
            });
            labels.intern_all(names, |vertex| vertices.push(vertex as u32));
            memory::reserve(ends, vertices.len() / 2);
            ends.extend_from_slice(vertices.as_chunks().0);
        };
        let parse = |hand_over: &mut dyn FnMut(Batch)| {
            let mut batches = Batches { batch: Batch::default(), hand_over, lengths, directions };
            fill(&mut batches)?;
            (batches.hand_over)(batches.batch);
            Ok(())
        };
        // An arc takes at least about eight bytes.
        if threads::count(text.len() / 8) == 1 {
            return parse(&mut look_up);
        }
        std::thread::scope(|scope| {
            let (sender, receiver) = sync_channel(WAITING);
            let started = std::thread::Builder::new().spawn_scoped(scope, || receiver.into_iter().for_each(look_up));
            let looker = started.map_err(|cause| threads::cannot_start(1, cause))?;
            let parsed = parse(&mut |batch| _ = sender.send(batch));
            drop(sender);
            // If it ran out of memory, that is the error of this thread too.
            looker.join().unwrap_or_else(|failure| std::panic::resume_unwind(failure));
            parsed
        })
    }
}
