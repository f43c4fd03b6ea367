//! How the returns of a walk to its root become loops.
//!
//! At intensity 1 the returns are cut into loops by the cycles of a uniform permutation, and at an intensity α below 1
//! each loop is kept with probability α. Taken one return at a time that is Pólya's urn: after m returns of which k were
//! kept, the next begins a loop with probability α/(m + 1), and extends the last one with probability k/(m + 1).

use std::hint::select_unpredictable;

/// What becomes of one return.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It is the first part of a new loop.
    Begins,
    /// It is the next part of the last loop that was begun.
    Extends,
    /// It is no part of the soup.
    Dropped,
}

/// The returns to one root so far. No fate depends on the return's path, or on how many follow.
#[derive(Clone, Copy, Debug, Default)]
pub struct Urn {
    /// How many there were.
    pub returns: u32,
    /// How many of those were kept.
    pub kept: u32,
}

impl Urn {
    /// The fate that 64 random bits give the next return, at an intensity of at most 1.
    #[inline(always)]
    pub fn fate(self, intensity: f64, bits: u64) -> Fate {
        // These have 64 bits after the point.
        let ball = u128::from(bits) * (u128::from(self.returns) + 1);
        let extending = u128::from(self.kept) << 64;
        let beginning = u128::from((intensity * 2f64.powi(64)) as u64);
        let if_kept = select_unpredictable(ball < extending, Fate::Extends, Fate::Begins);
        select_unpredictable(ball > extending | beginning, Fate::Dropped, if_kept)
    }

    /// As [`Urn::fate`], and counts the return.
    #[inline(always)]
    pub fn draw(&mut self, intensity: f64, bits: u64) -> Fate {
        let fate = self.fate(intensity, bits);
        self.returns += 1;
        self.kept += u32::from(fate != Fate::Dropped);
        fate
    }
}

/// The intensities, none above 1, of independent soups that together have this one.
pub fn layers(intensity: f64) -> impl Iterator<Item = f64> {
    (0..intensity.ceil() as u64).map(move |layer| (intensity - layer as f64).min(1.0))
}
