//! The colour maps that users can choose, under the names that matplotlib has for them.

use super::Rgb;
use cablefield_numerics::{Error, Result};
use colorous::Gradient;

const MAPS: [(&str, Gradient); 14] = [
    ("viridis", colorous::VIRIDIS),
    ("magma", colorous::MAGMA),
    ("inferno", colorous::INFERNO),
    ("plasma", colorous::PLASMA),
    ("cividis", colorous::CIVIDIS),
    ("turbo", colorous::TURBO),
    ("Greys", colorous::GREYS),
    ("Blues", colorous::BLUES),
    ("Reds", colorous::REDS),
    ("RdBu", colorous::RED_BLUE),
    ("BrBG", colorous::BROWN_GREEN),
    ("PiYG", colorous::PINK_GREEN),
    ("Spectral", colorous::SPECTRAL),
    // It ends where it starts, as angles need.
    ("sinebow", colorous::SINEBOW),
];

#[derive(Clone, Copy)]
pub(super) struct ColourMap {
    gradient: Gradient,
    is_reversed: bool,
}

impl ColourMap {
    /// The map of this name, which may end in `_r` to reverse it.
    pub fn named(name: &str) -> Result<Self> {
        let plain = name.strip_suffix("_r");
        match MAPS.iter().find(|(own, _)| own.eq_ignore_ascii_case(plain.unwrap_or(name))) {
            Some(&(_, gradient)) => Ok(Self { gradient, is_reversed: plain.is_some() }),
            None => {
                let known = MAPS.map(|(own, _)| own).join(", ");
                Err(Error::Unknown(format!("no colour map '{name}': choose from {known}, or add _r to reverse one")))
            }
        }
    }

    /// This many colours, from the low end to the high.
    pub fn colours(self, count: usize) -> Vec<Rgb> {
        let shares = (0..count).map(|index| (index as f64 + 0.5) / count as f64);
        let shares = shares.map(|share| if self.is_reversed { 1.0 - share } else { share });
        shares.map(|share| self.gradient.eval_continuous(share).into_array()).collect()
    }
}
