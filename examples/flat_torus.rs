//! A spin space of your own: Brownian motion on a flat torus. Six short methods give it sweeps, runs with errors, values
//! inside the edges, and clusters with their exact end points.

use cablefield::{Graph, Result, RunOptions, Sample, Spin, SpinSpace, Stream, Study, Vectors};
use cablefield::{circle_step, log_circle_kernel};
use std::f64::consts::{FRAC_1_SQRT_2, TAU};

/// Two angles, as the unit vector (cos a, sin a, cos b, sin b)/√2. The second diffuses this many times as fast.
pub struct FlatTorus(pub f64);

fn spin([a, b]: [f64; 2]) -> Spin {
    [a.cos(), a.sin(), b.cos(), b.sin()].map(|part| part * FRAC_1_SQRT_2).into()
}

fn angles(spin: &[f64]) -> [f64; 2] {
    [spin[1].atan2(spin[0]), spin[3].atan2(spin[2])]
}

impl SpinSpace for FlatTorus {
    fn width(&self) -> usize {
        4
    }

    fn at_angle(&self, angle: f64) -> Spin {
        spin([angle, 0.0])
    }

    fn uniform(&self, rng: &mut Stream) -> Spin {
        spin([TAU * rng.uniform(), TAU * rng.uniform()])
    }

    /// A mirror reflects one of the two circles.
    fn mirror_through(&self, spin: &[f64], rng: &mut Stream) -> Spin {
        let [a, b] = angles(spin);
        if rng.uniform() < 0.5 { [-a.sin(), a.cos(), 0.0, 0.0] } else { [0.0, 0.0, -b.sin(), b.cos()] }.into()
    }

    fn log_kernel(&self, t: f64, start: &[f64], end: &[f64]) -> f64 {
        let (start, end) = (angles(start), angles(end));
        log_circle_kernel(t, end[0] - start[0]) + log_circle_kernel(self.0 * t, end[1] - start[1])
    }

    fn bridge(&self, start: &[f64], end: &[f64], before: f64, after: f64, rng: &mut Stream) -> Spin {
        let (start, end) = (angles(start), angles(end));
        let paces = [1.0, self.0];
        spin([0, 1].map(|k| circle_step(start[k], end[k], paces[k] * before, paces[k] * after, rng)))
    }
}

fn main() -> Result<()> {
    let graph = Graph::named("box:17x17")?;
    let model = Vectors::in_space(&graph, 1.0, FlatTorus(0.5))?;
    let run = model.run(&RunOptions {
        at: Some(graph.center().into()),
        sweeps: Some(2000),
        seed: Some(1),
        ..Default::default()
    })?;
    println!("at the centre: cos {}, connected {}", run["cos"], run["connected"]);

    let field = model.sample(1)?;
    let cluster = field.cluster(graph.center())?;
    println!("its cluster has length {:.2} and {} end points", cluster.length(), cluster.cut_count());
    println!("in the middle of edge 100 the angles are {:.3?}", angles(&field.spins_at(&[graph.point(100, 0.5)?])?));
    Ok(())
}
