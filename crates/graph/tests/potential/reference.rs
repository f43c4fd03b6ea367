//! A plain dense solver, which never subtracts and so is right for any lengths.

use cablefield_graph::{Blocks, Graph, conductances};

pub struct Dense {
    /// The vertex of each unknown.
    free: Vec<usize>,
    /// For each unknown when it is eliminated: all its conductance, and its share to each later one.
    stars: Vec<(f64, Vec<(usize, f64)>)>,
    /// The harmonic extension of the boundary values.
    pub mean: Vec<f64>,
}

impl Dense {
    pub fn new(graph: &Graph, mass: f64) -> Self {
        let free = Vec::from_iter((0..graph.vertex_count()).filter(|&vertex| !graph.boundary_mask().contains(vertex)));
        let n = free.len();
        let mut matrix = vec![vec![0.0; n]; n];
        let mut leaks = vec![0.0; n];
        let mut charges = vec![0.0; graph.vertex_count()];
        for edge in graph.edges() {
            let [conductance, leak] = conductances(mass, graph.length(edge));
            let [a, b] = graph.ends(edge);
            for [from, to] in [[a, b], [b, a]] {
                let Ok(i) = free.binary_search(&from) else { continue };
                leaks[i] += leak;
                if let Ok(j) = free.binary_search(&to) {
                    matrix[i][j] += conductance;
                } else {
                    leaks[i] += conductance;
                    charges[from] += conductance * graph.held_value(to).unwrap();
                }
            }
        }
        let mut stars = Vec::new();
        for k in 0..n {
            let rays = Vec::from_iter((k + 1..n).map(|j| (j, matrix[k][j])).filter(|ray| ray.1 > 0.0));
            let total = leaks[k] + rays.iter().map(|ray| ray.1).sum::<f64>();
            for (index, &(i, conductance)) in rays.iter().enumerate() {
                let share = conductance / total;
                leaks[i] += share * leaks[k];
                let row = &mut matrix[i];
                rays[index + 1..].iter().for_each(|&(j, other)| row[j] += share * other);
            }
            stars.push((total, rays.iter().map(|&(j, conductance)| (j, conductance / total)).collect()));
        }
        let mut dense = Self { free, stars, mean: Vec::new() };
        dense.mean = dense.potential(&charges);
        graph.boundary().iter().for_each(|&(vertex, value)| dense.mean[vertex] = value);
        dense
    }

    pub fn potential(&self, charges: &[f64]) -> Vec<f64> {
        let mut x = Vec::from_iter(self.free.iter().map(|&vertex| charges[vertex]));
        for (k, (_, shares)) in self.stars.iter().enumerate() {
            shares.iter().for_each(|&(j, share)| x[j] += share * x[k]);
        }
        for (k, (total, shares)) in self.stars.iter().enumerate().rev() {
            x[k] = x[k] / total + shares.iter().map(|&(j, share)| share * x[j]).sum::<f64>();
        }
        let mut values = vec![0.0; charges.len()];
        self.free.iter().zip(x).for_each(|(&vertex, x)| values[vertex] = x);
        values
    }
}
