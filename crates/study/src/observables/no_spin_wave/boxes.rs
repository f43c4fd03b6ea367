//! Many vertices of a box. Each needs its own G(x, x), which the sine modes give for all at once.

use super::{Cosine, LEAST_FACTOR, eigenvalues, is_wanted, moved_by, thinned};
use crate::layout::Quantity;
use crate::observables::unseen::vortices;
use crate::observables::{Estimator, Reads, Setting};
use cablefield_graph::{Blocks, Graph, Laplacian, Point, Vertex};
use cablefield_numerics::vector::versines_and_sines;
use cablefield_numerics::{Result, inner_product, memory};
use std::f64::consts::PI;

/// All of G(x, x) takes V times the sum of the sides in multiplications. More than this would hold up a short run.
const MOST_WORK: usize = 1 << 32;

/// A bound on the resistance between neighbours, if the graph is a unit box of two or more dimensions with one value on
/// its faces: the 1/d of the infinite lattice.
pub fn neighbour_resistance(graph: &Graph) -> Option<f64> {
    let axes = graph.lattice()?.sides().len();
    (axes >= 2 && graph.is_unit_box() && graph.only_boundary_value().is_some()).then(|| 1.0 / axes as f64)
}

/// The estimator of a cosine in the mean over each shell, and of its map, if the graph is such a box.
pub fn in_box(
    setting: &Setting,
    cosine: Cosine,
    shells: &[Vec<Vertex>],
    plain: &[Quantity],
) -> Result<Option<Estimator>> {
    let graph = setting.graph();
    let beta = setting.model.beta();
    let (Some(lattice), Some(neighbours)) = (graph.lattice(), neighbour_resistance(graph)) else { return Ok(None) };
    let origin = match setting.probe.from.first() {
        None => graph.boundary()[0].0,
        Some(&Point::Vertex(from)) => from,
        Some(Point::Inside { .. }) => return Ok(None),
    };
    if !is_wanted(setting) || graph.vertex_count() * lattice.sides().iter().sum::<usize>() > MOST_WORK {
        return Ok(None);
    }
    let diagonal = diagonal_of_green(lattice.sides());
    let from_origin = Laplacian::of(graph)?.potential(&[(origin, 1.0)]);
    let resistance = |x: Vertex| if x == origin { 0.0 } else { diagonal[x] + diagonal[origin] - 2.0 * from_origin[x] };
    let greatest = (0..diagonal.len()).map(resistance).fold(0.0, f64::max);
    if cosine.factor(greatest, beta) < LEAST_FACTOR {
        return Ok(None);
    }
    let factors = memory::collect((0..diagonal.len()).map(|x| cosine.factor(resistance(x), beta)));

    // One pair has Σ_x c² ≤ max G over the vertices. But it may turn all of them from a free origin, and a map has
    // single vertices.
    let has_map = setting.options.map;
    let total = vortices::effect_of_pairs(cosine.rate, greatest);
    let quantities = plain.iter().zip(shells).enumerate().map(|(index, (plain, shell))| {
        let is_shared = !graph.boundary_mask().contains(origin) || (has_map && index == 0);
        let largest = if is_shared { 2.0 } else { (total / shell.len() as f64).min(2.0) };
        moved_by([vortices::pairs(beta, neighbours, largest, total)], plain)
    });
    let quantities = quantities.collect();
    let shells = shells.to_vec();
    let estimator = Estimator::new(quantities, Reads::Spins, move |snapshot, rows| {
        let vortex_part = snapshot.vortex_part()?;
        let [versines, _] = versines_and_sines(vortex_part, vortex_part[origin], cosine.rate);
        let at = |x: Vertex| factors[x] * (1.0 - f64::from(versines[x]));
        for shell in &shells {
            rows.push(&[shell.iter().map(|&x| at(x)).sum::<f64>() / shell.len() as f64]);
        }
        if has_map {
            rows.push_map(&memory::collect((0..factors.len()).map(at)));
        }
        Ok(())
    });
    Ok(Some(thinned(setting, estimator)))
}

/// G(x, x) = Σ_k ψ_k(x)²/λ_k. The modes ψ are products over the axes, so the sum is taken one axis at a time.
fn diagonal_of_green(sides: &[usize]) -> Vec<f64> {
    let phase = |mode: usize, side: usize| PI * mode as f64 / (side - 1) as f64;
    let eigenvalues = eigenvalues(sides, phase);
    let mut values = memory::collect(eigenvalues.iter().map(|&sum| if sum > 0.0 { 1.0 / sum } else { 0.0 }));
    // Each step turns the last axis from modes to sites, and moves it to the front.
    for &side in sides.iter().rev() {
        let squared_sines: Vec<f64> = (0..side - 1).map(|step| phase(step, side).sin().powi(2)).collect();
        let mut summed = memory::room_for(values.len());
        for site in 0..side {
            let square = |mode: usize| 2.0 * squared_sines[mode * site % (side - 1)] / (side - 1) as f64;
            let squares: Vec<f64> = (0..side).map(square).collect();
            summed.extend(values.chunks(side).map(|modes| inner_product(modes, &squares)));
        }
        values = summed;
    }
    values
}
