//! Potential theory at points inside edges, beside the free field that it describes.

use cablefield::{Gff, Graph, Result, Sample};

fn main() -> Result<()> {
    let graph =
        Graph::from_edges([(0, 1, 0.8), (1, 2, 0.5), (0, 2, 1.9), (2, 3, 1.0)])?.with_boundary([(0, 0.0), (3, 2.0)])?;
    let x = graph.point(1, 0.2)?;
    println!("resistance from x to vertex 3: {:.4}", graph.resistance(x, 3)?);
    println!("capacity of x: {:.4}", graph.capacity(&[x])?);

    let gff = Gff::new(&graph, 1.0)?;
    let values = (0..20_000).map(|seed| gff.sample(seed)?.at(x)).collect::<Result<Vec<f64>>>()?;
    let mean = values.iter().sum::<f64>() / 2e4;
    let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / 2e4;
    println!("mean {mean:.3}, harmonic extension {:.3}", graph.harmonic(x)?);
    println!("variance {variance:.3}, Green function {:.3}", graph.green(x, x)?);
    Ok(())
}
