//! A graph as an electrical network, with its free vertices numbered breadth first. Neighbours are then near each other
//! in memory, whatever the order of the file, which speeds up ordering and iterating.

use super::{Noise, dissection};
use crate::adjacency::Adjacency;
use crate::{Blocks, Graph};
use cablefield_numerics::cholesky::{Link, Plan};
use cablefield_numerics::{Result, add_normals, memory};

/// With fewer unknowns, even a solid network is soon factored.
const FEWEST_SOLID: usize = 30_000;

/// The first so many unknowns are a ball. Its factor has about 25 entries for each in the plane, and 70 or more in space.
const BALL: usize = 8000;
const SOLID_FILL: usize = 45;

#[derive(Clone)]
pub(super) struct Circuit {
    /// The vertex of each unknown.
    pub free: Vec<u32>,
    /// The conductances between unknowns, and from each to the ground.
    pub links: Vec<Link>,
    pub leaks: Vec<f64>,
    /// The most cycles that close in one level of the search: a rough size for a separator.
    widest_cut: usize,
}

/// What an edge is to a field with a mass m: the conductance m/sinh mℓ between its ends, and m tanh(mℓ/2) from each to
/// the ground.
#[inline]
pub fn conductances(mass: f64, length: f64) -> [f64; 2] {
    if mass == 0.0 {
        [length.recip(), 0.0]
    } else {
        [mass / (mass * length).min(100.0).sinh(), mass * (mass * length / 2.0).tanh()]
    }
}

impl Circuit {
    /// The network of a field with this mass, grounded on the boundary.
    pub fn new(graph: &Graph, mass: f64) -> Self {
        let mut links = memory::room_for(graph.edge_count());
        let mut leaks: Vec<f64> = memory::zeros(graph.vertex_count());
        for edge in graph.edges() {
            let [a, b] = graph.ends(edge);
            let [conductance, leak] = conductances(mass, graph.length(edge));
            let is_grounded = [a, b].iter().any(|&end| graph.boundary_mask().contains(end));
            if mass > 0.0 || is_grounded {
                [a, b].into_iter().for_each(|end| leaks[end] += leak + if is_grounded { conductance } else { 0.0 });
            }
            if !is_grounded && a != b {
                links.push((a as u32, b as u32, conductance));
            }
        }
        let roots = (0..graph.vertex_count() as u32).filter(|&root| !graph.boundary_mask().contains(root as usize));
        let (free, widest_cut) = adjacency(&links, graph.vertex_count()).breadth_first(roots);
        let mut unknown = memory::zeros(graph.vertex_count());
        free.iter().zip(0..).for_each(|(&vertex, number)| unknown[vertex as usize] = number);
        links.iter_mut().for_each(|(a, b, _)| (*a, *b) = (unknown[*a as usize], unknown[*b as usize]));
        Self { leaks: memory::collect(free.iter().map(|&vertex| leaks[vertex as usize])), free, links, widest_cut }
    }

    /// Whether it has no small separator, so that its factor would be dense.
    pub fn is_well_connected(&self) -> bool {
        self.free.len() >= 5000 && self.widest_cut.pow(2) >= 200 * self.free.len()
    }

    /// Whether it has three dimensions or more, and is so large that a factor costs many times an iteration. Ordering all
    /// of it, to find out, would itself cost half an iteration.
    pub fn is_solid(&self) -> Result<bool> {
        if self.free.len() < FEWEST_SOLID || self.widest_cut.pow(2) < 4 * self.free.len() {
            return Ok(false);
        }
        let within = memory::collect(self.links.iter().copied().filter(|&(a, b, _)| (a.max(b) as usize) < BALL));
        Ok(Plan::new(&within, &self.leaks[..BALL])?.entries() > SOLID_FILL * BALL)
    }

    /// Whether no conductance is far above the others.
    pub fn is_even(&self) -> bool {
        let links = || self.links.iter().map(|link| link.2);
        links().chain(self.leaks.iter().copied()).fold(0.0, f64::max) <= 1e4 * links().fold(f64::MAX, f64::min)
    }

    /// About how many entries a factor has on its widest separator alone.
    pub fn separator_entries(&self) -> f64 {
        (self.widest_cut as f64).powi(2) / 4.0
    }

    /// The plan of a factor, by minimum degree.
    pub fn plan(&self) -> Result<Plan<'_>> {
        Plan::new(&self.links, &self.leaks)
    }

    /// That, or one by nested dissection if it has fewer entries.
    pub fn thorough_plan(&self) -> Result<Plan<'_>> {
        let order = dissection::order(&adjacency(&self.links, self.free.len()), self.free.len());
        let dissected = Plan::in_order(&self.links, &self.leaks, &order)?;
        Ok(std::cmp::min_by_key(self.plan()?, dissected, Plan::entries))
    }

    /// A white-noise current on each conductance gives charges of covariance Δ, hence a potential of covariance Δ⁻¹.
    pub fn add_noise(&self, charges: &mut [f64], noise: Noise) {
        let mut z = memory::zeros(self.links.len() + self.leaks.len());
        add_normals(&mut z, noise.scale, noise.key);
        for (&(a, b, conductance), z) in self.links.iter().zip(&z) {
            charges[a as usize] += conductance.sqrt() * z;
            charges[b as usize] -= conductance.sqrt() * z;
        }
        let leaks = self.leaks.iter().zip(&z[self.links.len()..]);
        charges.iter_mut().zip(leaks).for_each(|(charge, (leak, z))| *charge += leak.sqrt() * z);
    }

    /// The current that leaves each unknown at these potentials: Δx.
    pub fn currents(&self, x: &[f64], currents: &mut [f64]) {
        currents.iter_mut().zip(&self.leaks).zip(x).for_each(|((current, leak), x)| *current = leak * x);
        self.add_flows(1.0, x, currents);
    }

    /// The charges that are left over at these potentials: charges − Δx.
    pub fn surplus(&self, charges: &[f64], x: &[f64], surplus: &mut [f64]) {
        surplus.iter_mut().enumerate().for_each(|(i, own)| *own = charges[i] - self.leaks[i] * x[i]);
        self.add_flows(-1.0, x, surplus);
    }

    /// It goes link by link, since a rounded diagonal loses a weak link beside a very strong one.
    #[inline(always)]
    fn add_flows(&self, sign: f64, x: &[f64], sums: &mut [f64]) {
        for &(a, b, conductance) in &self.links {
            let current = sign * conductance * (x[a as usize] - x[b as usize]);
            sums[a as usize] += current;
            sums[b as usize] -= current;
        }
    }
}

fn adjacency(links: &[Link], n: usize) -> Adjacency {
    Adjacency::new(links.iter().map(|&(a, b, _)| [a, b]), n)
}
