//! The paper's claim: ⟨cos kθ_x⟩ beside the probability that x is connected to the boundary, for k = 1 and 2.

use cablefield::{Graph, Result, RunOptions, Study, Villain};

fn main() -> Result<()> {
    let observe = ["cos", "connected", "cos2", "doubly_connected"].map(String::from).to_vec();
    let options = RunOptions { observe: Some(observe), sweeps: Some(5000), seed: Some(1), ..RunOptions::default() };
    for (name, estimate) in Villain::new(&Graph::named("box:9x9")?, 0.752)?.run(&options)?.observables {
        println!("{name:18}{estimate}");
    }
    Ok(())
}
