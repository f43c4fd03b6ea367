//! A reversible Markov chain on finitely many states.
//!
//! exp(tQ) is a Poisson mixture of powers of the matrix P = 1 + Q/λ, which has no negative entry. So nothing cancels, and a
//! transition that needs several jumps keeps its relative accuracy however short the edge.

mod bridge;

use cablefield_numerics::{Result, ensure, invalid};
use nalgebra::DMatrix;

/// The most states of a chain.
const MOST_STATES: usize = 128;

/// The relative slack for rates that were rounded to seven digits.
const SLACK: f64 = 1e-5;

/// Up to this many expected jumps, the mixture is summed as it stands. Longer times are halved, and squared back.
const MOST_EXPECTED: f64 = 32.0;

/// With this many jumps expected, how many more than a transition needs are above rounding.
#[inline]
fn spare_jumps(expected: f64) -> usize {
    (15.0 + 12.0 * expected.sqrt() + expected / 2.0) as usize
}

/// The rates Q of a chain that is reversible for its stationary law μ. Its states are consecutive whole numbers.
#[derive(Clone, Debug)]
pub struct Generator {
    first: i32,
    /// The rates as they were given, and as they are once balanced.
    rows: Vec<Vec<f64>>,
    rates: DMatrix<f64>,
    law: Vec<f64>,
    /// λ, the largest rate of leaving a state.
    pace: f64,
    /// For each entry in turn, that of Pⁿ Xⁿ/n! for n = 0, 1, …, where X is [`MOST_EXPECTED`].
    series: Vec<Vec<f64>>,
    /// For each state, its diagonal entry's series over the paths that leave it on the way.
    returns: Vec<Vec<f64>>,
    /// For each state, the others that it jumps to, with their rates.
    moves: Vec<Vec<(usize, f64)>>,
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
        let mut weight = 1.0;
        for (n, power) in powers.iter_mut().enumerate().skip(1) {
            weight *= MOST_EXPECTED / n as f64;
            *power *= weight;
        }
        let series = (0..count * count)
            .map(|entry| powers.iter().map(|power| power[(entry / count, entry % count)]).collect())
            .collect();
        let moves_from = |i| Vec::from_iter((0..count).map(|k| (k, rates[(i, k)])).filter(|&(_, rate)| rate > 0.0));
        let moves = Vec::from_iter((0..count).map(moves_from));
        let returns_to = |i: usize| {
            let mut returns = vec![0.0; powers.len()];
            for n in 1..powers.len() {
                let leaving: f64 = moves[i].iter().map(|&(k, _)| step[(i, k)] * powers[n - 1][(k, i)]).sum();
                returns[n] = (step[(i, i)] * returns[n - 1] + leaving) * MOST_EXPECTED / n as f64;
            }
            returns
        };
        let returns = (0..count).map(returns_to).collect();
        Ok(Self { first: 0, rows: rows.to_vec(), rates, law, pace, series, returns, moves })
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
        let squared = (self.pace * t > MOST_EXPECTED).then(|| self.by_squaring(t, drop));
        let mixture = self.mixture((self.pace * t).min(MOST_EXPECTED));
        #[inline(always)]
        move |i, j| match &squared {
            Some(matrix) => matrix[(i, j)],
            None => mixture(i, j),
        }
    }

    /// The series of an entry.
    #[inline(always)]
    fn series(&self, i: usize, j: usize) -> &[f64] {
        &self.series[i * self.law.len() + j]
    }

    /// The entries of exp(tQ), for a time in which few jumps are `expected`.
    #[inline(always)]
    fn mixture(&self, expected: f64) -> impl Fn(usize, usize) -> f64 {
        let none = (-expected).exp();
        #[inline(always)]
        move |i, j| none * sum(self.series(i, j), expected)
    }

    /// exp(tQ), for a time in which many jumps are expected. Those of …, t/4 and t/2 go to `pass`.
    fn by_squaring(&self, t: f64, mut pass: impl FnMut(DMatrix<f64>)) -> DMatrix<f64> {
        let count = self.law.len();
        let halvings = (self.pace * t / MOST_EXPECTED).log2().ceil();
        let mut matrix = DMatrix::from_fn(count, count, self.mixture(self.pace * t / halvings.exp2()));
        for _ in 0..halvings as usize {
            let mut square = &matrix * &matrix;
            // Otherwise each squaring would double the error in a row's total.
            square.row_iter_mut().for_each(|mut row| row /= row.sum());
            pass(std::mem::replace(&mut matrix, square));
        }
        matrix
    }

    fn index(&self, spin: &[f64]) -> usize {
        (spin[0] - f64::from(self.first)) as usize
    }
}

/// The sum of a series, where this many jumps are `expected`.
#[inline(always)]
fn sum(series: &[f64], expected: f64) -> f64 {
    let terms = series.len() + spare_jumps(expected.min(MOST_EXPECTED)) - spare_jumps(MOST_EXPECTED);
    let y = expected / MOST_EXPECTED;
    let fourth = y.powi(4);
    // Horner's rule in the fourth power, on four sums that need not wait for each other.
    let mut sums = [0.0; 4];
    for quad in series[..terms].as_chunks::<4>().0.iter().rev() {
        for k in 0..4 {
            sums[k] = sums[k] * fourth + quad[k];
        }
    }
    let [a, b, c, d] = sums;
    a + y * (b + y * (c + y * d))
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
