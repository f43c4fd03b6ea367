//! The page of the analogy: plots against β, and under them the sets of one field.

use super::colour::distinct;
use super::runs::point;
use super::words;
use super::{Curve, Panel, Plot, Rgb, Scale, Scene, Style, Subject, View};
use cablefield_explore::{Field, Sample, Set};
use cablefield_graph::Graph;
use cablefield_numerics::{Result, invalid};
use cablefield_sample::{ChainOptions, Gff, Model, Villain};
use cablefield_study::{Analogy, Estimate, Fields};
use std::f64::consts::FRAC_PI_2;

/// What a curve or a set is of. Each has one colour on the whole page.
#[derive(Clone, Copy)]
enum Side {
    Villain,
    FreeField,
    Both,
    Heights,
}

impl Side {
    fn colour(self) -> Rgb {
        distinct(self as usize)
    }

    fn curve(self, style: Style, points: Vec<[f64; 3]>) -> Curve {
        let name = match self {
            Self::Villain => "Villain",
            Self::FreeField => "free field",
            Self::Both => "the parts together",
            Self::Heights => "integer heights",
        };
        Curve { name: name.into(), colour: self.colour(), style, points }
    }
}

impl Plot {
    /// The Villain model beside the free field, against β; on a free grid, beside integer heights too.
    pub fn analogy(rows: &[Analogy]) -> Result<Self> {
        let at = &rows.first().ok_or_else(|| invalid!("there is no estimate to plot"))?.at;
        let mut rows: Vec<&Analogy> = rows.iter().collect();
        rows.sort_by(|a, b| a.beta.total_cmp(&b.beta));
        let measured = |side: Side, read: fn(&Analogy) -> Option<Estimate>| {
            side.curve(Style::Measured, rows.iter().filter_map(|row| Some(point(row.beta, &read(row)?))).collect())
        };
        let exact = |read: fn(&Analogy) -> Option<f64>| {
            Side::FreeField
                .curve(Style::Exact, rows.iter().filter_map(|row| Some([row.beta, read(row)?, 0.0])).collect())
        };
        let over_beta = |mut curve: Curve| {
            curve.points.iter_mut().for_each(|[beta, y, error]| [*y, *error] = [*y / *beta, *error / *beta]);
            curve
        };
        let correlation = vec![
            exact(|row| Some(row.gff_cos)),
            measured(Side::Both, |row| row.product),
            measured(Side::Villain, |row| Some(row.cos)),
        ];
        let connection = vec![
            measured(Side::FreeField, |row| Some(row.gff_connected)),
            measured(Side::Villain, |row| Some(row.connected)),
        ];
        let length = vec![
            measured(Side::FreeField, |row| Some(row.gff_length)),
            measured(Side::Villain, |row| Some(row.length)),
        ];
        let duality = [
            exact(|row| row.dual_green),
            measured(Side::Heights, |row| row.height_variance),
            measured(Side::Villain, |row| row.vortex_variance),
            measured(Side::Both, |row| row.dual_sum),
        ];
        let panels = [
            ("⟨cos θ(x)⟩", correlation),
            ("vortex factor ⟨cos v(x)⟩", vec![measured(Side::Villain, |row| row.vortex_factor)]),
            ("vortex density", vec![measured(Side::Villain, |row| row.vortex_density)]),
            ("⟨cos 2θ(x)⟩", vec![exact(|row| Some(row.gff_cos2)), measured(Side::Villain, |row| Some(row.cos2))]),
            ("P(x ↔ boundary)", connection),
            ("length of the set", length),
            ("duality: variance / β", duality.map(over_beta).into()),
        ];
        let panel = |(name, mut curves): (&str, Vec<Curve>)| {
            curves.retain(|curve| !curve.points.is_empty());
            Panel { x_name: words::number("beta"), y_name: name.into(), curves, ..Panel::default() }
        };
        let panels = panels.into_iter().map(panel).filter(|panel| !panel.curves.is_empty()).collect();
        Ok(Self { title: format!("The Villain model and the free field at x = {at}"), panels })
    }
}

/// The sets are drawn at the β whose vortex factor is nearest to this, where the vortices begin to show.
const TELLING_FACTOR: f64 = 0.85;

/// A typical field is chosen from this many.
const CANDIDATES: usize = 16;

/// The pixels along each of two scenes that are as wide as three panels.
const SIZE: usize = 430;

impl Scene {
    /// The set that is joined to the boundary within (−π/2, π/2): in a typical Villain field, and in the free field that has
    /// its spin wave at the vertices. There are none if the graph cannot be drawn, or if the `chain` gives no field.
    pub fn analogy(graph: &Graph, rows: &[Analogy], chain: &ChainOptions) -> Result<Vec<Self>> {
        let gap = |row: &Analogy| row.vortex_factor.map_or(1.0, |factor| (factor.mean - TELLING_FACTOR).abs());
        let view = View { size: Some(SIZE), ..View::default() };
        let Some(row) = rows.iter().min_by(|a, b| gap(a).total_cmp(&gap(b))) else { return Ok(Vec::new()) };
        if view.check(graph).is_err() {
            return Ok(Vec::new());
        }
        let graph = graph.pinned();
        let Ok(villain) = typical_field(&graph, row, chain) else {
            // The rows warn of a chain that does not settle, and their plots must not be lost for it.
            return chain.stop.check().map(|()| Vec::new());
        };
        let free = Gff::new(&graph, row.beta)?.extend(villain.spin_wave()?.to_vec(), row.seed)?;
        let scene = |side: Side, field: &Field, title: String| -> Result<Self> {
            let set = set_of(field)?;
            let subject = Subject::Sets(None, &[("joined to the boundary within ±π/2".into(), &set)]);
            let mut scene = Self::new(subject, &View { title, ..view.clone() })?;
            scene.layers.last_mut().expect("the set is the top layer").scale = Scale::flat(side.colour());
            Ok(scene)
        };
        Ok(vec![
            scene(Side::Villain, &villain, format!("A typical Villain field at β = {}", row.beta))?,
            scene(Side::FreeField, &free, "The free field that is its spin wave".into())?,
        ])
    }
}

fn set_of(field: &Field) -> Result<Set> {
    field.two_valued_set(-FRAC_PI_2, FRAC_PI_2)
}

/// Of a few Villain fields, the one whose set is nearest to the mean length.
fn typical_field(graph: &Graph, row: &Analogy, chain: &ChainOptions) -> Result<Field> {
    let model = Villain::new(graph, row.beta)?.shared();
    let mut fields = Fields::new(model, row.seed, chain.update, chain.warmup, 2, &chain.stop)?;
    let mut next = || -> Result<(f64, Field)> {
        let (field, _) = fields.next_until(&chain.stop)?;
        Ok(((set_of(&field)?.length() - row.length.mean).abs(), field))
    };
    let mut best = next()?;
    for _ in 1..CANDIDATES {
        best = std::cmp::min_by(best, next()?, |a, b| a.0.total_cmp(&b.0));
    }
    Ok(best.1)
}
