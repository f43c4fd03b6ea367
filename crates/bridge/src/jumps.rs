//! A reversible Markov chain on finitely many states, and its bridges.
//!
//! exp(tQ) is a Poisson mixture of powers of the matrix 1 + Q/λ, which has no negative entry. So nothing cancels, and a
//! transition that needs several jumps keeps its relative accuracy however short the edge.

use crate::cables::spin_of;
use crate::{Band, BridgeLaw, Leg, Spin};
use cablefield_numerics::{Result, Stream, ensure, invalid};
use nalgebra::DMatrix;
use smallvec::SmallVec;

/// The most states of a chain.
const MOST_STATES: usize = 128;

/// The relative slack for rates that were rounded to seven digits.
const SLACK: f64 = 1e-5;

/// Up to this many expected jumps, the mixture is summed as it stands. Longer times are halved, and squared back.
const MOST_EXPECTED: f64 = 8.0;

/// With this many jumps expected, how many more than a transition needs are above rounding.
#[inline]
fn spare_jumps(expected: f64) -> usize {
    (15.0 + 12.0 * expected.sqrt()) as usize
}

/// The rates Q of a chain that is reversible for its stationary law μ. Its states are consecutive whole numbers.
#[derive(Clone, Debug)]
pub struct Generator {
    first: i32,
    /// The rates as they were given, and as they are once balanced.
    rows: Vec<Vec<f64>>,
    rates: DMatrix<f64>,
    law: Vec<f64>,
    /// λ, the largest rate of leaving a state, and for each entry in turn its powers of 1 + Q/λ, each over its factorial.
    pace: f64,
    series: Vec<Vec<f64>>,
}

impl Generator {
    /// The chain on the states 0, 1, … whose rate from i to j is `rows[i][j]`.
    ///
    /// ```
    /// # mod cablefield { pub use {cablefield_bridge::*}; }
    /// let flip = cablefield::Generator::new(&[vec![-1.0, 1.0], vec![3.0, -3.0]])?;
    /// assert_eq!(flip.stationary(), [0.75, 0.25]);
    /// # Ok::<(), cablefield_numerics::Error>(())
    /// ```
    pub fn new(rows: &[Vec<f64>]) -> Result<Self> {
        let count = rows.len();
        ensure!((2..=MOST_STATES).contains(&count), "a chain needs from 2 to {MOST_STATES} states, not {count}");
        for (i, row) in rows.iter().enumerate() {
            ensure!(row.len() == count, "the row of state {i} has {} rates, and there are {count} states", row.len());
            for (j, &rate) in row.iter().enumerate().filter(|&(j, _)| j != i) {
                ensure!(
                    rate == 0.0 || (1e-12..=1e12).contains(&rate),
                    "the rate from state {i} to state {j} must be 0, or from 1e-12 to 1e12, not {rate}"
                );
            }
            let sum: f64 = row.iter().sum();
            ensure!(
                sum.abs() <= SLACK * row[i].abs() && sum.is_finite(),
                "the row of state {i} sums to {sum}, and must sum to 0: its diagonal entry should be {}",
                row[i] - sum
            );
        }
        let law = balanced_law(rows)?;
        // Rounding in the rates is averaged away, so that the chain is reversible to the last digit.
        let mut rates = DMatrix::from_fn(count, count, |i, j| {
            if i == j { 0.0 } else { (rows[i][j] * rows[j][i] * law[j] / law[i]).sqrt() }
        });
        rates.set_diagonal(&-rates.column_sum());
        let pace = -rates.diagonal().min();
        let step = (DMatrix::identity(count, count) + &rates / pace).map(|entry| entry.max(0.0));
        let mut powers = vec![DMatrix::identity(count, count)];
        let mut reached = DMatrix::identity(count, count);
        let mut spare = spare_jumps(MOST_EXPECTED);
        while spare > 0 {
            // Jumps are spare once every state can be reached from every other.
            if reached.min() > 0.0 || powers.len() > count {
                spare -= 1;
            }
            powers.push(&powers[powers.len() - 1] * &step);
            reached += &powers[powers.len() - 1];
        }
        let mut factorial = 1.0;
        for (k, power) in powers.iter_mut().enumerate().skip(1) {
            factorial *= k as f64;
            *power /= factorial;
        }
        let series = (0..count * count)
            .map(|entry| powers.iter().map(|power| power[(entry / count, entry % count)]).collect())
            .collect();
        Ok(Self { first: 0, rows: rows.to_vec(), rates, law, pace, series })
    }

    /// The dilute Potts chain: each of `q` colours goes to the vacant state 0 at the rate `leave`, and that to each
    /// colour at the rate `enter`. The states are numbered from `first`: from 0, or for Ising's signs from −1.
    #[doc(hidden)]
    pub fn dilute(first: i32, q: usize, leave: f64, enter: f64) -> Result<Self> {
        ensure!((1..MOST_STATES).contains(&q), "q must be from 1 to {}, not {q}", MOST_STATES - 1);
        for (name, rate) in [("leave", leave), ("enter", enter)] {
            ensure!((1e-12..=1e12).contains(&rate), "the rate `{name}` must be from 1e-12 to 1e12, not {rate}");
        }
        let vacant = first.unsigned_abs() as usize;
        let rate = |i: usize, j: usize| match (i == vacant, j == vacant) {
            (true, true) => -enter * q as f64,
            (true, false) => enter,
            (false, true) => leave,
            (false, false) => -leave * f64::from(i == j),
        };
        let rows: Vec<Vec<f64>> = (0..=q).map(|i| (0..=q).map(|j| rate(i, j)).collect()).collect();
        Ok(Self { first, ..Self::new(&rows)? })
    }

    /// The least state.
    #[doc(hidden)]
    pub fn first(&self) -> i32 {
        self.first
    }

    /// The entries of Q, column by column.
    #[doc(hidden)]
    pub fn rates(&self) -> impl Iterator<Item = f64> {
        self.rates.iter().copied()
    }

    /// The rows of Q, as they were given.
    pub fn rows(&self) -> &[Vec<f64>] {
        &self.rows
    }

    /// μ, state by state.
    pub fn stationary(&self) -> &[f64] {
        &self.law
    }

    /// exp(tQ), by rows. Its entries are NaN unless t ≥ 0.
    pub fn transitions(&self, t: f64) -> Vec<f64> {
        let count = self.law.len();
        if t.is_nan() || t < 0.0 {
            return vec![f64::NAN; count * count];
        }
        if (self.pace * t).is_infinite() {
            return self.law.repeat(count);
        }
        let chance = self.exp(t);
        (0..count * count).map(|entry| chance(entry / count, entry % count)).collect()
    }

    /// Fails if a bridge between two states needs so many jumps that its chance is beyond a double.
    #[doc(hidden)]
    pub fn check_bridge(&self, from: f64, to: f64, t: f64) -> Result<()> {
        let is_possible = |t: f64| self.exp(t)(self.index(&[from]), self.index(&[to])) > 1e-280;
        ensure!(
            from == to || is_possible(t.min(MOST_EXPECTED / self.pace)) || is_possible(t),
            "the chain goes from state {from} to state {to} in the time {t:e} with a chance below 1e-280, which is too small to work with"
        );
        Ok(())
    }

    /// The entries of exp(tQ).
    #[inline(always)]
    fn exp(&self, t: f64) -> impl Fn(usize, usize) -> f64 {
        let squared = (self.pace * t > MOST_EXPECTED).then(|| self.by_squaring(t));
        let mixture = self.mixture((self.pace * t).min(MOST_EXPECTED));
        #[inline(always)]
        move |i, j| match &squared {
            Some(matrix) => matrix[(i, j)],
            None => mixture(i, j),
        }
    }

    /// The entries of exp(tQ), for a time in which few jumps are `expected`.
    #[inline(always)]
    fn mixture(&self, expected: f64) -> impl Fn(usize, usize) -> f64 {
        let count = self.law.len();
        let terms = self.series[0].len() + spare_jumps(expected.min(MOST_EXPECTED)) - spare_jumps(MOST_EXPECTED);
        let none = (-expected).exp();
        let fourth = expected.powi(4);
        // Horner's rule in the fourth power, on four sums that need not wait for each other.
        #[inline(always)]
        move |i, j| {
            let mut sums = [0.0; 4];
            for quad in self.series[i * count + j][..terms].as_chunks::<4>().0.iter().rev() {
                for k in 0..4 {
                    sums[k] = sums[k] * fourth + quad[k];
                }
            }
            let [a, b, c, d] = sums;
            none * (a + expected * (b + expected * (c + expected * d)))
        }
    }

    /// exp(tQ), for a time in which many jumps are expected.
    fn by_squaring(&self, t: f64) -> DMatrix<f64> {
        let count = self.law.len();
        let halvings = (self.pace * t / MOST_EXPECTED).log2().ceil();
        let mut matrix = DMatrix::from_fn(count, count, self.mixture(self.pace * t / halvings.exp2()));
        let mut square = DMatrix::zeros(count, count);
        for _ in 0..halvings as usize {
            matrix.mul_to(&matrix, &mut square);
            // Otherwise each squaring would double the error in a row's total.
            square.row_iter_mut().for_each(|mut row| row /= row.sum());
            std::mem::swap(&mut matrix, &mut square);
        }
        matrix
    }

    /// The time by which a bridge from i to j that jumps has done so with probability `u`.
    ///
    /// It has none before s with probability exp(sQᵢᵢ) exp((t − s)Q)ᵢⱼ / exp(tQ)ᵢⱼ, and false position inverts that. An end
    /// that is kept has its excess scaled down as Anderson and Björck do, but at most halved: where many jumps are
    /// needed the function is nearly flat, and their weight would stall.
    fn first_jump(&self, i: usize, j: usize, t: f64, u: f64) -> f64 {
        let rate = self.rates[(i, i)];
        let all = self.exp(t)(i, j);
        let never = if i == j { (t * rate).exp() } else { 0.0 };
        let level = all - u * (all - never);
        // Two times on either side of the root, each with its excess over the level.
        let (mut kept, mut kept_excess) = (0.0, all - level);
        let (mut last, mut last_excess) = (t.min(-800.0 / rate), never - level);
        for _ in 0..200 {
            if last_excess.abs() <= 1e-15 * all || (last - kept).abs() <= 1e-15 * last {
                break;
            }
            let s = ((kept * last_excess - last * kept_excess) / (last_excess - kept_excess)).min(t);
            let excess = (s * rate).exp() * self.exp(t - s)(i, j) - level;
            if (excess > 0.0) == (last_excess > 0.0) {
                kept_excess *= (1.0 - excess / last_excess).max(0.5);
            } else {
                (kept, kept_excess) = (last, last_excess);
            }
            (last, last_excess) = (s, excess);
        }
        // Strictly inside the leg, where each state on the way to j has a chance.
        last.min(t * (1.0 - f64::EPSILON))
    }

    fn index(&self, spin: &[f64]) -> usize {
        (spin[0] - f64::from(self.first)) as usize
    }

    fn draw(&self, weight: impl Fn(usize) -> f64, rng: &mut Stream) -> Spin {
        let mut weights = SmallVec::<[f64; 16]>::new();
        for state in 0..self.law.len() {
            weights.push(weight(state));
        }
        let mut left = rng.uniform() * weights.iter().sum::<f64>();
        let chosen = weights.iter().position(|weight| {
            left -= weight;
            left < 0.0
        });
        // Rounding may leave a little over.
        let index = chosen.or_else(|| weights.iter().rposition(|&weight| weight > 0.0)).unwrap_or(0);
        spin_of(&[index as f64 + f64::from(self.first)])
    }
}

/// The law in detailed balance with the rates, along a spanning tree; the other rates must agree with it.
fn balanced_law(rows: &[Vec<f64>]) -> Result<Vec<f64>> {
    let mut law = vec![0.0; rows.len()];
    let mut order = vec![0];
    let mut done = 0;
    law[0] = 1.0;
    while let Some(&i) = order.get(done) {
        for j in (0..rows.len()).filter(|&j| j != i && rows[i][j].max(rows[j][i]) > 0.0) {
            let (there, back) = (rows[i][j], rows[j][i]);
            let unbalanced = |why: &str| {
                invalid!(
                    "the chain is not reversible: the rate from state {i} to state {j} is {there} and back is {back}{why}"
                )
            };
            if there.min(back) == 0.0 {
                return Err(unbalanced(""));
            } else if !order.contains(&j) {
                law[j] = law[i] * there / back;
                order.push(j);
            } else if (law[i] * there / (law[j] * back) - 1.0).abs() > SLACK {
                return Err(unbalanced(&format!(", but the other rates need their ratio to be {}", law[j] / law[i])));
            }
        }
        done += 1;
    }
    if let Some(apart) = (0..rows.len()).find(|state| !order.contains(state)) {
        return Err(invalid!("no jumps lead from state 0 to state {apart}, so the chain has no one stationary law"));
    }
    let total: f64 = law.iter().sum();
    ensure!(law.iter().all(|share| share / total > 1e-100), "a state is more than 1e100 times as rare as another");
    Ok(law.into_iter().map(|share| share / total).collect())
}

impl BridgeLaw for Generator {
    fn check(&self, band: Band) -> Result<()> {
        let states = (self.first..).take(self.law.len()).filter(|&state| band.contains(state.into()));
        ensure!(states.count() <= 1, "a field of states has no level sets: ask for clusters, which are by state");
        Ok(())
    }

    fn stays(&self, [start, _]: [&[f64]; 2], t: f64, _: Band, u: f64) -> bool {
        let i = self.index(start);
        let never_jumps = (t * self.rates[(i, i)]).exp();
        u < never_jumps || u * self.exp(t)(i, i) < never_jumps
    }

    fn value(&self, leg: &Leg, before: f64, after: f64, rng: &mut Stream) -> Spin {
        if leg.within.is_some() {
            return spin_of(&leg.ends[0]);
        }
        let [i, j] = [0, 1].map(|end| self.index(&leg.ends[end]));
        let (first, second) = (self.exp(before), self.exp(after));
        self.draw(|k| first(i, k) * second(k, j), rng)
    }

    fn follow(&self, leg: Leg, band: Band, u: f64, rng: &mut Stream, legs: &mut Vec<Leg>) -> Option<usize> {
        let [i, j] = [0, 1].map(|end| self.index(&leg.ends[end]));
        let t = leg.t;
        if !band.contains(leg.ends[0][0]) {
            legs.push(leg);
            return Some(legs.len() - 1);
        }
        if leg.within.is_some() || (i == j && self.stays([&leg.ends[0]; 2], t, band, u)) {
            legs.push(Leg { within: Some(band), ..leg });
            return None;
        }
        let before = self.first_jump(i, j, t, rng.uniform());
        let rest = self.exp(t - before);
        let [start, end] = leg.ends;
        let next = self.draw(|k| if self.rates[(i, k)] > 0.0 { self.rates[(i, k)] * rest(k, j) } else { 0.0 }, rng);
        legs.push(Leg { within: Some(band), ..Leg::between([&start, &start], before) });
        legs.push(Leg::free(next, end, t - before));
        Some(legs.len() - 1)
    }
}
