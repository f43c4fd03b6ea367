//! The four ways to grow a set: step by step, through levels, out to a distance, and until a target is met.

use cablefield::{Gff, Graph, Origin, Result, Sample};

fn main() -> Result<()> {
    let graph = Graph::named("triangular:41x41")?;
    let field = Gff::new(&graph, 1.0)?.sample(1)?;
    let centre = [graph.center().into()];
    let band = field.above(-1.5)?;

    for (step, set) in field.grow(Origin::Points(&centre), band)?.take(4).enumerate() {
        println!("after {step} steps: length {:.2}", set.length());
    }
    let levels = [-0.25, -0.5, -1.0];
    for (level, set) in levels.iter().zip(field.first_passage_sets(levels)) {
        println!("down to {level}: length {:.2}", set?.length());
    }
    let near = field.grow(Origin::Points(&centre), band)?.out_to(2.5)?;
    println!("within 2.5 of the centre: length {:.2}", near.length());
    let mut growth = field.grow(Origin::Boundary, band)?.until(&centre)?;
    let length = growth.finish().length();
    println!("from the boundary until the centre: length {length:.2}, met: {}", growth.has_met_target());
    Ok(())
}
