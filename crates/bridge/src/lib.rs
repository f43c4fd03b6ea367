//! One edge: the heat kernels of the line and the circle, bond rules, bridges and their first exits.
//!
//! Brownian motion has variance t, so its kernel is γ_t(x) = exp(−x²/2t)/√(2πt). An edge of length ℓ at inverse
//! temperature β lasts t = ℓ/β. A bridge on the circle is a bridge on the line once its winding is drawn, so
//! everything after that is written for the line alone. Other bridges, on spheres, with a mass or with jumps, implement
//! [`BridgeLaw`].

mod band;
mod bonds;
mod cables;
mod circle;
mod even_points;
mod exit;
mod exits;
mod gap;
mod hemispheres;
mod jumps;
mod massive;
mod minimum;
mod occupation;
mod path;
mod second_wall;
mod sphere;
mod stays;
mod survival;
mod values;
mod vectors;
mod weight;
mod winding;
mod zeros;

pub use band::{Band, Space, check_value};
pub use bonds::{Angle, Bonds, keep_open_by_exponents, radians, to_angle};
pub use cables::{BridgeLaw, Departure, Leg, Spin, Walk};
pub use circle::{log_circle_kernel, log_circle_kernel_slopes, wrap};
pub use even_points::EvenPoints;
pub use exit::Exit;
pub use exits::Exits;
pub use gap::Gap;
pub use hemispheres::Hemispheres;
pub use jumps::Generator;
pub use massive::Massive;
pub use minimum::free_minima;
pub use occupation::{LEAST_OCCUPATION, OccupationGap, Zeros};
pub use path::{EvenBridge, bridge, check_duration, circle_bridge, circle_step, line_bridge, running_sums};
pub use sphere::Sphere;
pub use stays::Gaps;
pub use survival::{band_survival, half_circle_survival};
pub use values::GapValues;
pub use vectors::{SpinSpace, chord_squared, dot, longitude, normalised, random_direction, reflected};
pub use weight::Weight;
pub use winding::{lift_head, lift_heads, wound_head};
pub use zeros::ZeroChances;
