//! The strong Markov property: outside a local set, the field is a fresh one with the set's values as its boundary.

use cablefield::{Gff, Graph, Result, Sample};

fn main() -> Result<()> {
    let graph = Graph::named("box:17x17")?;
    let field = Gff::new(&graph, 1.0)?.sample(1)?;
    let set = field.two_valued_set(-0.3, 0.5)?;
    let x = graph.center();
    println!("what is left: {:?}", set.complement()?);

    let values = (0..500).map(|seed| field.resample_outside(&set, seed)?.at(x)).collect::<Result<Vec<f64>>>()?;
    let mean = values.iter().sum::<f64>() / 500.0;
    let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / 500.0;
    println!("at the centre, resampled fields have mean {mean:.2} and variance {variance:.2}");
    let expected = field.conditional_mean(&set)?.at(x)?;
    println!("the conditional mean is {expected:.2}, and the resistance to the set {:.2}", set.resistance(x)?);
    Ok(())
}
