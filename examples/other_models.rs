//! The other models go through the same calls: here a dilute Potts cluster with its jumps, and a hemisphere on S².

use cablefield::{Graph, Jumps, Result, Rotors, RunOptions, Sample, Study, Vectors, Weight};

fn main() -> Result<()> {
    let graph = Graph::named("box:9x9")?;
    let potts = Jumps::dilute_potts(&graph, 1.0, 3, 1.0, 1.0)?.sample(1)?;
    let cluster = potts.cluster(graph.center())?;
    for ((edge, cut), [inside, outside]) in cluster.cuts().zip(cluster.cut_spins()).take(3) {
        let number = graph.edge_number(edge);
        let offset = cut.spot.offset(graph.length(edge));
        println!("on edge {number} at {offset:.4}, the state jumps from {} to {}", inside[0], outside[0]);
    }

    let sphere = Vectors::sphere(&graph, 1.0, 3)?.sample(1)?;
    let hemisphere = sphere.cluster(graph.center())?;
    if let Some([inside, _]) = hemisphere.cut_spins().next() {
        println!("the hemisphere's cluster ends on the equator, as at {inside:.4?}");
    }

    let own = Rotors::weighted(&graph, 2.0, Weight::from_fn(|angle| (-angle.abs()).exp())?)?;
    let run = own.run(&RunOptions { at: Some(graph.center().into()), seed: Some(1), ..Default::default() })?;
    println!("with the weight exp(-2|θ|): cos {}, connected {}", run["cos"], run["connected"]);
    Ok(())
}
