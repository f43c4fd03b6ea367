//! The moves that chains are made of, one to a file. Each keeps the law of the spins, so any list of them does.
//!
//! | move | what it cures | spins |
//! | --- | --- | --- |
//! | [`Reflection`], [`TwoReflections`], [`RightAngles`], [`Wolff`] | critical slowing down | with mirrors |
//! | [`AimedReflections`] | a cold cloud of spins, which a uniform mirror misses | angles and vectors |
//! | [`BoundaryReflection`] | clusters that unequal boundary values hold fast | angles and vectors |
//! | [`SpinWave`] | all that is Gaussian | Villain's |
//! | [`Windings`] | winding sectors and pinned vortices | angles |
//! | [`BlockTurns`] | edges far shorter than their surroundings | angles, vectors and integer heights |
//! | [`SiteFlips`] | steps in an interface | Ising's |
//! | [`SiteReflections`] | slopes, and their steps | integer heights |
//! | [`HeatBath`], [`StatePairs`] | single sites, and whole clusters, in the wrong state | states |
//! | [`Tempering`] | competing phases; it wraps a whole chain | all |

mod aimed_reflections;
mod block_turns;
mod boundary_reflection;
mod cold_moves;
mod heat_bath;
mod reflections;
mod shifts;
mod site_flips;
mod site_reflections;
mod sites;
mod spin_wave;
mod state_pairs;
mod tempering;
mod windings;
mod wolff;

pub(crate) use aimed_reflections::AimedReflections;
pub(crate) use block_turns::{BlockTurns, Hierarchy, Turnable};
pub(crate) use boundary_reflection::BoundaryReflection;
pub(crate) use cold_moves::ColdMoves;
pub(crate) use heat_bath::HeatBath;
pub(crate) use reflections::{Reflection, RightAngles, TwoReflections};
pub(crate) use shifts::Shifts;
pub(crate) use site_flips::SiteFlips;
pub(crate) use site_reflections::SiteReflections;
pub(crate) use sites::Sites;
pub(crate) use spin_wave::SpinWave;
pub use spin_wave::spin_wave_period;
pub(crate) use state_pairs::StatePairs;
pub(crate) use tempering::Tempering;
pub(crate) use windings::{Lift, Planar, Seams, Windings};
pub(crate) use wolff::Wolff;
