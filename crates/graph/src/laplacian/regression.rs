//! An approximate inverse of the covariance of some sites of a lattice, in time and memory that follow their number.
//!
//! The sites are ordered from coarse to fine, and each is regressed on a few earlier ones nearby (Vecchia). Those screen
//! it from the rest, so the residuals wᵢᵀx, scaled to unit variance, are nearly independent, and C⁻¹ ≈ Σ wᵢwᵢᵀ. With it,
//! conjugate gradients take about as many steps on a large set as on a small one.

use cablefield_numerics::{Key, memory, threads};
use rustc_hash::FxHashMap;

/// A site and the earlier ones that it is regressed on.
const WIDTH: usize = 12;

/// The cells in which those are looked for.
const CELLS_SEARCHED: usize = 32;

pub(super) struct Regression(Vec<Residual>);

#[derive(Clone, Copy, Default)]
struct Residual {
    count: usize,
    /// The site itself comes first.
    sites: [u32; WIDTH],
    weights: [f64; WIDTH],
}

impl Regression {
    /// For sites with these `coordinates` in a box. A site that `is_noisy` tells less, so it comes late.
    pub fn new(
        sides: &[usize],
        coordinates: &[&[u32]],
        is_noisy: impl Fn(usize) -> bool,
        covariance: impl Fn(usize, usize) -> f64 + Sync,
    ) -> Self {
        let mut residuals = neighbourhoods(sides, coordinates, is_noisy);
        threads::map(residuals.len() * WIDTH * WIDTH, residuals.chunks_mut(256), |residuals| {
            residuals.iter_mut().for_each(|residual| residual.fit(&covariance));
        });
        Self(residuals)
    }

    /// About C⁻¹x.
    pub fn apply(&self, x: &[f64]) -> Vec<f64> {
        let mut image = memory::zeros(x.len());
        for Residual { sites, weights, .. } in &self.0 {
            let terms = || sites.iter().zip(weights);
            let residual: f64 = terms().map(|(&site, weight)| weight * x[site as usize]).sum();
            terms().for_each(|(&site, weight)| image[site as usize] += weight * residual);
        }
        image
    }
}

impl Residual {
    fn add(&mut self, site: u32) {
        if self.count < WIDTH && !self.sites[..self.count].contains(&site) {
            self.sites[self.count] = site;
            self.count += 1;
        }
    }

    /// The weights are the first column of the inverse covariance, scaled. The others are eliminated from the last.
    fn fit(&mut self, covariance: impl Fn(usize, usize) -> f64) {
        let count = self.count;
        let mut lower = [[0.0; WIDTH]; WIDTH];
        for (i, row) in lower[..count].iter_mut().enumerate() {
            for (entry, &other) in row.iter_mut().zip(&self.sites[..=i]) {
                *entry = covariance(self.sites[i] as usize, other as usize);
            }
        }
        for k in (1..count).rev() {
            let row = lower[k];
            let slopes = row.map(|entry| entry / row[k]);
            for (earlier, slope) in lower[..k].iter_mut().zip(slopes) {
                earlier.iter_mut().zip(row).for_each(|(entry, own)| *entry -= slope * own);
            }
            lower[k] = slopes;
        }
        self.weights[0] = lower[0][0].sqrt().recip();
        for k in 1..count {
            self.weights[k] = -lower[k][..k].iter().zip(&self.weights).map(|(slope, w)| slope * w).sum::<f64>();
        }
    }
}

/// The earlier sites near each site. At each scale, every cell that has sites gets one of them, in a random order.
fn neighbourhoods(sides: &[usize], coordinates: &[&[u32]], is_noisy: impl Fn(usize) -> bool) -> Vec<Residual> {
    let count = coordinates.len();
    // Cells are numbered in a larger box, so that a step from the edge leads to no other cell.
    let number = |cell: &mut dyn Iterator<Item = i64>| {
        cell.zip(sides).fold(0i64, |number, (x, &side)| number.wrapping_mul(side as i64 + 4).wrapping_add(x))
    };
    let cell = |site: u32, scale: u32| number(&mut coordinates[site as usize].iter().map(|&x| i64::from(x >> scale)));
    let steps = Vec::from_iter(short_steps(sides.len()).iter().map(|step| number(&mut step.iter().copied())));

    let mut waiting = memory::collect(0..count as u32);
    waiting.sort_by_cached_key(|&site| (is_noisy(site as usize), Key::new(0).bits(site.into()) as u32));
    let mut residuals = memory::filled(Residual::default(), count);
    let mut placed: Vec<u32> = memory::room_for(count);
    let mut coarser: FxHashMap<i64, u32> = FxHashMap::default();
    let coarsest = sides.iter().max().map_or(0, |side| side.ilog2() + 1);
    for scale in (0..=coarsest).rev() {
        let mut cells: FxHashMap<i64, u32> = placed.iter().map(|&site| (cell(site, scale), site)).collect();
        waiting.retain(|&site| {
            let own = cell(site, scale);
            let twin = cells.get(&own).copied();
            if twin.is_some() && scale > 0 {
                return true;
            }
            let mut residual = Residual::default();
            let near = steps.iter().filter_map(|&step| cells.get(&own.wrapping_add(step)).copied());
            for other in [site].into_iter().chain(twin).chain(near).take(WIDTH - 1) {
                residual.add(other);
            }
            // What room is left goes to the coarser scale.
            if let Some(&parent) = coarser.get(&cell(site, scale + 1)) {
                let parent = &residuals[parent as usize];
                parent.sites[..parent.count].iter().for_each(|&other| residual.add(other));
            }
            residuals[site as usize] = residual;
            cells.entry(own).or_insert(site);
            placed.push(site);
            false
        });
        coarser = cells;
    }
    residuals
}

/// The steps to the nearest cells, shortest first.
fn short_steps(dimension: usize) -> Vec<Vec<i64>> {
    let wanted = CELLS_SEARCHED.max(4 * dimension);
    let mut steps = vec![Vec::new()];
    for _ in 0..dimension {
        let longer = |step: &Vec<i64>| [0, 1, -1, 2, -2].map(|x| [step.as_slice(), &[x]].concat());
        steps = steps.iter().flat_map(longer).collect();
        steps.sort_by_key(|step| step.iter().map(|x| x * x).sum::<i64>());
        steps.truncate(wanted + 1);
    }
    steps.split_off(1)
}
