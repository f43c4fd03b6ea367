//! Conjugate gradients with an approximate Cholesky factor, for networks whose exact one is too dear.
//!
//! Eliminating an unknown with conductances cᵢ and W in all joins each pair of its neighbours by cᵢcⱼ/W. Here a random
//! tree with that mean stands for those pairs (Gao, Kyng and Spielman): with the cᵢ in increasing order, each neighbour is
//! joined to one later one, which is drawn in proportion to cⱼ. So the number of links never grows. Nothing is
//! subtracted, and a few dozen steps converge whatever the lengths. The draws have a fixed key.

use super::Noise;
use super::circuit::Circuit;
use cablefield_numerics::{Key, Result, Stream, ensure, inner_product, memory, vectorized};

/// A round ends when the potential is off by about this share of its largest value, which is the level of rounding.
const TOLERANCE: f64 = 2e-14;

/// A solution stands if its true currents call for less than this share of change.
const SETTLED: f64 = 1e-12;
const MOST_ROUNDS: usize = 10;
const MOST_STEPS: usize = 1000;

/// The end of a list.
const NONE: u32 = u32::MAX;

pub(super) struct Sparsified {
    circuit: Circuit,
    /// In the order of the elimination.
    shares: Vec<Shares>,
    /// 1/W for each unknown.
    resistances: Vec<f64>,
}

/// Some of the cᵢ/W of one unknown. There are always four, since a loop of another length for each is mispredicted.
struct Shares {
    from: u32,
    to: [u32; 4],
    shares: [f64; 4],
}

impl Sparsified {
    pub fn new(circuit: Circuit) -> Self {
        let mut remaining = Remaining::new(&circuit);
        let mut rng = Key::new(0).named("elimination").stream();
        let mut shares = memory::room_for(circuit.links.len());
        let mut resistances = memory::zeros(circuit.leaks.len());
        let mut waiting = memory::collect(0..circuit.leaks.len() as u32);
        let mut star = Vec::new();
        // Unknowns with few links go first. Passes in their own order keep neighbours in the cache.
        let mut most_links = 1;
        while !waiting.is_empty() {
            waiting.retain(|&from| {
                if remaining.unknowns[from as usize].links > most_links {
                    return true;
                }
                let resistance = remaining.eliminate(from, &mut star, &mut rng);
                resistances[from as usize] = resistance;
                for four in star.chunks(4) {
                    let to = std::array::from_fn(|k| four.get(k).unwrap_or(&four[0]).to);
                    let share = |k: usize| four.get(k).map_or(0.0, |ray| ray.conductance * resistance);
                    memory::push(&mut shares, Shares { from, to, shares: std::array::from_fn(share) });
                }
                false
            });
            most_links += 1 + most_links / 8;
        }
        Self { circuit, shares, resistances }
    }

    /// About how many multiplications one solve takes.
    pub fn work(&self) -> f64 {
        40.0 * (8 * self.shares.len() + self.circuit.links.len() + 4 * self.resistances.len()) as f64
    }

    /// Replaces charges by their potential, plus the noise.
    pub fn solve(&self, x: &mut [f64], noise: Option<Noise>) -> Result<()> {
        if let Some(noise) = noise {
            self.circuit.add_noise(x, noise);
        }
        ensure!(
            vectorized!(_ => self.refine(x)).is_some(),
            "conjugate gradients did not converge on this graph: its lengths or its values span too many decades"
        );
        Ok(())
    }

    /// Each round starts from the true currents, from which those of the iteration drift.
    #[inline(always)]
    fn refine(&self, x: &mut [f64]) -> Option<()> {
        let charges = memory::copy(x);
        x.fill(0.0);
        let [mut surplus, mut guess, mut direction, mut image] = [(); 4].map(|()| memory::zeros::<f64>(x.len()));
        for _ in 0..MOST_ROUNDS {
            self.circuit.surplus(&charges, x, &mut surplus);
            let mut before = f64::INFINITY;
            for step in 0.. {
                self.precondition(&surplus, &mut guess);
                let now = inner_product(&guess, &surplus);
                if !now.is_finite() || step == MOST_STEPS {
                    return None;
                }
                let (change, size) = (largest(&guess), largest(x));
                if step == 0 && change <= SETTLED * size {
                    x.iter_mut().zip(&guess).for_each(|(x, guess)| *x += guess);
                    return Some(());
                }
                if change <= TOLERANCE * size {
                    break;
                }
                let kept = now / before;
                direction.iter_mut().zip(&guess).for_each(|(own, guess)| *own = guess + kept * *own);
                self.circuit.currents(&direction, &mut image);
                let length = now / inner_product(&direction, &image);
                x.iter_mut().zip(&direction).for_each(|(x, own)| *x += length * own);
                surplus.iter_mut().zip(&image).for_each(|(surplus, image)| *surplus -= length * image);
                before = now;
            }
        }
        None
    }

    /// Each unknown hands its charge on to its neighbours, and then takes its potential from theirs.
    #[inline(never)]
    fn precondition(&self, charges: &[f64], x: &mut [f64]) {
        x.copy_from_slice(charges);
        for Shares { from, to, shares } in &self.shares {
            let charge = x[*from as usize];
            to.iter().zip(shares).for_each(|(&to, share)| x[to as usize] += share * charge);
        }
        x.iter_mut().zip(&self.resistances).for_each(|(x, resistance)| *x *= resistance);
        for Shares { from, to, shares } in self.shares.iter().rev() {
            let term = |k: usize| shares[k] * x[to[k] as usize];
            x[*from as usize] += (term(0) + term(1)) + (term(2) + term(3));
        }
    }
}

/// The greatest size among some numbers.
#[inline(always)]
fn largest(values: &[f64]) -> f64 {
    // Numbers of one sign are ordered as their bits are, and integers compare in vectors.
    f64::from_bits(values.iter().map(|value| value.abs().to_bits()).fold(0, u64::max))
}

/// The network that is left during the elimination. Link k is the arcs 2k and 2k + 1, one in the list of each end.
struct Remaining {
    unknowns: Vec<Unknown>,
    arcs: Vec<Arc>,
}

#[derive(Clone, Copy)]
struct Unknown {
    leak: f64,
    first_arc: u32,
    links: u32,
    /// Where it is in the star that is being gathered.
    place: u32,
}

#[derive(Clone, Copy)]
struct Arc {
    to: u32,
    next: u32,
    /// It is 0 once the link is gone.
    conductance: f64,
}

/// A link of the unknown that is being eliminated.
#[derive(Clone, Copy)]
struct Ray {
    to: u32,
    arc: u32,
    conductance: f64,
    /// The conductance of the later rays.
    beyond: f64,
}

impl Remaining {
    fn new(circuit: &Circuit) -> Self {
        let unknown = |&leak: &f64| Unknown { leak, first_arc: NONE, links: 0, place: NONE };
        let arcs = memory::filled(Arc { to: NONE, next: NONE, conductance: 0.0 }, 2 * circuit.links.len());
        let mut remaining = Self { unknowns: memory::collect(circuit.leaks.iter().map(unknown)), arcs };
        for (&(a, b, conductance), link) in circuit.links.iter().zip(0..) {
            remaining.attach(2 * link, a, b, conductance);
            remaining.attach(2 * link + 1, b, a, conductance);
        }
        remaining
    }

    fn attach(&mut self, arc: u32, from: u32, to: u32, conductance: f64) {
        let from = &mut self.unknowns[from as usize];
        self.arcs[arc as usize] = Arc { to, next: from.first_arc, conductance };
        from.first_arc = arc;
        from.links += 1;
    }

    /// Takes away the far half of a link whose near end is being eliminated.
    fn detach(&mut self, arc: u32, far_end: u32) {
        self.arcs[arc as usize ^ 1].conductance = 0.0;
        self.unknowns[far_end as usize].links -= 1;
    }

    /// Lists the links of an unknown from the weakest, with parallel ones added up.
    fn gather(&mut self, center: u32, star: &mut Vec<Ray>) {
        star.clear();
        let mut arc = self.unknowns[center as usize].first_arc;
        while arc != NONE {
            let Arc { to, next, conductance } = self.arcs[arc as usize];
            if conductance > 0.0 {
                let place = &mut self.unknowns[to as usize].place;
                if let Some(ray) = star.get_mut(*place as usize).filter(|ray| ray.to == to) {
                    ray.conductance += conductance;
                    self.detach(arc, to);
                } else {
                    *place = star.len() as u32;
                    star.push(Ray { to, arc, conductance, beyond: 0.0 });
                }
            }
            arc = next;
        }
        star.sort_unstable_by_key(|ray| ray.conductance.to_bits());
    }

    /// Replaces the `star` of an unknown by a tree, and returns 1/W.
    fn eliminate(&mut self, center: u32, star: &mut Vec<Ray>, rng: &mut Stream) -> f64 {
        self.gather(center, star);
        let mut total = 0.0;
        for ray in star.iter_mut().rev() {
            ray.beyond = total;
            total += ray.conductance;
        }
        let leak = self.unknowns[center as usize].leak;
        let resistance = (total + leak).recip();
        for (index, ray) in star.iter().enumerate() {
            let share = ray.conductance * resistance;
            self.unknowns[ray.to as usize].leak += share * leak;
            let conductance = share * ray.beyond;
            if conductance > 0.0 {
                let later = &star[index + 1..];
                let drawn = rng.uniform() * ray.beyond;
                let partner = later[later.partition_point(|own| own.beyond > drawn)].to;
                // The far half of the link stays in its list, and the near half moves to the partner's.
                let far = &mut self.arcs[ray.arc as usize ^ 1];
                far.to = partner;
                far.conductance = conductance;
                self.attach(ray.arc, partner, ray.to, conductance);
            } else {
                self.detach(ray.arc, ray.to);
            }
        }
        resistance
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Graph;

    #[test]
    fn a_solve_that_does_not_converge_is_an_error() {
        let solver = Sparsified::new(Circuit::new(&Graph::named("box:6x6x6").unwrap(), 0.0));
        assert!(solver.solve(&mut [1.0; 64], None).is_ok());
        for charge in [1e200, f64::INFINITY, f64::NAN] {
            assert!(solver.solve(&mut [charge; 64], None).is_err(), "{charge}");
        }
        // With no way to the ground, charges have no potential.
        let floating = Sparsified::new(Circuit::new(&Graph::named("torus:4x4x4").unwrap(), 0.0));
        assert!(floating.solve(&mut [1.0; 64], None).is_err());
    }
}
