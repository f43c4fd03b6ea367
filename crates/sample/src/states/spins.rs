//! The spins of a model of states.

use super::{Jumps, Tables};
use crate::markov::Spins;
use crate::{Kind, Model, Start, State};
use cablefield_graph::Graph;
use cablefield_numerics::{Result, ensure, memory};
use std::sync::Arc;

pub(crate) struct States {
    pub graph: Graph,
    beta: f64,
    pub kind: Kind,
    pub tables: Arc<Tables>,
    /// Counted from 0.
    pub states: Vec<u8>,
}

impl States {
    pub(super) fn start(model: &Jumps, tables: Arc<Tables>, start: Start) -> Result<Self> {
        let graph = &model.graph;
        let vertices = graph.vertex_count();
        let index = |value: f64| (value - f64::from(model.generator.first())) as u8;
        let mut states: Vec<u8> = match start {
            Start::Saved(bytes) => bytes.to_vec(),
            Start::Cold => {
                let first_held = graph.boundary().first().map(|&(_, state)| state);
                memory::filled(index(first_held.unwrap_or(if model.dilute { 1.0 } else { 0.0 })), vertices)
            }
            Start::Hot(key) => {
                let mut sums = model.generator.stationary().to_vec();
                (1..sums.len()).for_each(|state| sums[state] += sums[state - 1]);
                let state_of = |u: f64| sums[..sums.len() - 1].partition_point(|&sum| sum < u) as u8;
                memory::collect((0..vertices as u64).map(|vertex| state_of(key.uniform(vertex))))
            }
            Start::Aligned(state) => {
                ensure!(state.len() == 1, "a state is one number, not {}", state.len());
                vec![index(state[0]); vertices]
            }
            Start::Values(values) => memory::collect(values.iter().copied().map(index)),
        };
        let fits = states.len() == vertices && states.iter().all(|&state| usize::from(state) < tables.count);
        ensure!(fits, "those are not the states of {vertices} vertices");
        graph.boundary().iter().for_each(|&(vertex, value)| states[vertex] = index(value));
        Ok(Self { graph: graph.clone(), beta: model.beta, kind: model.kind(), tables, states })
    }
}

impl Spins for States {
    fn graph(&self) -> &Graph {
        &self.graph
    }

    fn beta(&self) -> f64 {
        self.beta
    }

    fn state(&self) -> State<'_> {
        State::States(&self.states, self.kind)
    }

    fn values(&self) -> Vec<f64> {
        let first = self.kind.states().next().unwrap_or_default();
        memory::collect(self.states.iter().map(|&state| first + f64::from(state)))
    }

    /// A byte for each vertex: its state, counted from 0.
    fn save(&self) -> Vec<u8> {
        self.states.clone()
    }

    fn log_weight(&self, other: &Self) -> f64 {
        let around = |(vertex, &own): (usize, &u8)| {
            let term = |&[neighbour, kernel]: &[u32; 2]| self.tables.at(kernel, own, other.states[neighbour as usize]);
            super::sum_over(self.tables.around(vertex), 0.0, term)
        };
        // Each edge is met from both its ends.
        other.states.iter().enumerate().map(around).sum::<f64>() / 2.0
    }

    fn exchange(&mut self, other: &mut Self) {
        std::mem::swap(&mut self.states, &mut other.states);
    }
}
