//! What a field gives at a point: a value of the spin there, if the point is joined to the origin in some bands.

use super::Snapshot;
use super::snapshot::Bond;
use cablefield_graph::Point;
use cablefield_numerics::Result;
use cablefield_numerics::memory;
use cablefield_numerics::vector::cosines;
use cablefield_sample::{Kind, State};
use std::f64::consts::FRAC_PI_2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Local {
    Cos,
    Sin,
    /// cos kθ, with this k ≥ 2.
    CosTimes(u32),
    /// cos v, of Villain's vortex part.
    VortexFactor,
    Connected,
    DoublyConnected,
    CosConnected,
    Cos2Connected,
    TwoValued,
    Magnetisation,
}

impl Local {
    /// It is a value of the spin at x if x is joined in all these ways, and else 0. With no value, it is 1.
    pub fn recipe(self) -> (&'static [Bond], Option<Self>) {
        match self {
            Self::Connected => (&[Bond::Plain], None),
            Self::DoublyConnected => (&[Bond::Left, Bond::Right], None),
            Self::TwoValued => (&[Bond::TwoValued], None),
            Self::CosConnected => (&[Bond::Plain], Some(Self::Cos)),
            Self::Cos2Connected => (&[Bond::Left, Bond::Right], Some(Self::CosTimes(2))),
            Self::Cos | Self::Sin | Self::CosTimes(_) | Self::VortexFactor | Self::Magnetisation => (&[], Some(self)),
        }
    }

    /// The k with which it is cos kθ, if it is.
    pub fn rate(self) -> Option<u32> {
        match self {
            Self::Cos => Some(1),
            Self::CosTimes(rate) => Some(rate),
            _ => None,
        }
    }

    /// The k and the φ with which it is cos(kθ + φ).
    fn wave(self, snapshot: &Snapshot) -> Result<[f64; 2]> {
        let rate = f64::from(self.rate().unwrap_or(1));
        let lag = if self == Self::Sin { FRAC_PI_2 } else { 0.0 };
        Ok([rate, -rate * snapshot.reference()? - lag])
    }

    /// Its value at every vertex.
    pub fn at_vertices(self, snapshot: &Snapshot) -> Result<Vec<f64>> {
        let (bonds, value) = self.recipe();
        let vertices = snapshot.model.graph().vertex_count();
        let mut values = match (value, snapshot.chain.state()) {
            (None, _) => memory::filled(1.0, vertices),
            (Some(Self::VortexFactor), _) => {
                let mut values = memory::copy(snapshot.field().vortex_part()?);
                cosines(&mut values, 1.0, -vortex_reference(snapshot)?);
                values
            }
            (Some(wave), State::Angles(_) | State::Heights(_)) => {
                let [rate, phase] = wave.wave(snapshot)?;
                let mut values = snapshot.chain.values();
                cosines(&mut values, rate, phase);
                values
            }
            (Some(Self::Cos), State::Vectors(parts)) => {
                let mut values = memory::zeros(vertices);
                for (part, along) in parts.iter().zip(snapshot.reference_spin(parts)?) {
                    values.iter_mut().zip(part).for_each(|(value, own)| *value += along * own);
                }
                values
            }
            (Some(value), _) => (0..vertices).map(|x| value.at(snapshot, x.into())).collect::<Result<_>>()?,
        };
        for &bond in bonds {
            let mut kept = memory::zeros(vertices);
            snapshot.connection(bond)?.vertices().for_each(|vertex| kept[vertex] = values[vertex]);
            // From the boundary, each height is joined in its own sign.
            let has_two_signs = snapshot.probe.from.is_empty() && snapshot.probe.level.is_none();
            if self == Self::Connected && has_two_signs && snapshot.model.kind() == Kind::Heights {
                snapshot.connection(Bond::Opposite)?.vertices().for_each(|vertex| kept[vertex] = 1.0);
            }
            values = kept;
        }
        Ok(values)
    }

    /// Its value at one point.
    pub fn at(self, snapshot: &Snapshot, x: Point) -> Result<f64> {
        let (bonds, value) = self.recipe();
        for &bond in bonds {
            if !snapshot.connection(bond)?.contains(x)? {
                return Ok(0.0);
            }
        }
        match (value, snapshot.chain.state()) {
            (None, _) => Ok(1.0),
            (Some(Self::Cos), State::Vectors(parts)) => snapshot.cosine(parts, x),
            (Some(Self::VortexFactor), _) => {
                Ok((snapshot.field().vortex_part_at(x)? - vortex_reference(snapshot)?).cos())
            }
            (Some(Self::Magnetisation), _) => magnetisation(snapshot, x),
            (Some(wave), _) => {
                let [rate, phase] = wave.wave(snapshot)?;
                Ok((rate * snapshot.value(x)? + phase).cos())
            }
        }
    }
}

/// What the vortex part is measured from: its value at `from`, or the boundary's angle.
fn vortex_reference(snapshot: &Snapshot) -> Result<f64> {
    match snapshot.probe.from.first() {
        Some(&from) => snapshot.field().vortex_part_at(from),
        None => snapshot.reference(),
    }
}

/// In a dilute model, 1 for the first colour at x and −1 for the second; or with `from`, σ_x·σ_y.
fn magnetisation(snapshot: &Snapshot, x: Point) -> Result<f64> {
    let kind = snapshot.model.kind();
    let own = snapshot.value(x)?;
    let Some(&from) = snapshot.probe.from.first() else {
        return Ok(f64::from(own == 1.0) - f64::from(own == 2.0 || own == -1.0));
    };
    let other = snapshot.value(from)?;
    Ok(if kind.is_vacant(own) || kind.is_vacant(other) {
        0.0
    } else if own == other {
        1.0
    } else {
        kind.simplex_cosine()
    })
}
