//! The Villain model on a street network: a field, its values along a street, the cluster K_x and its reflection.

use cablefield::{ReadOptions, Result, Sample, Villain};

fn main() -> Result<()> {
    let town = cablefield::open(concat!(env!("CARGO_MANIFEST_DIR"), "/../data/town.json"), &ReadOptions::default())?;
    // Streets are about 100 m long, so at β = 200 an edge lasts about ½.
    let field = Villain::new(&town, 200.0)?.sample(1)?;
    let x = town.point(300, 20.0)?;
    let cluster = field.cluster(x)?;
    let total = town.lengths().total;
    println!("K_x has {:.0} m of {total:.0} m, and ends at {} points", cluster.length(), cluster.cut_count());
    println!("the angle at x is {:.3}, and {:.3} after reflecting K_x", field.at(x)?, field.reflect(&cluster)?.at(x)?);
    for (_, offset, angle) in field.refine(25.0)?.points().filter(|point| point.0 == 300) {
        println!("{offset:6.1} m along edge 300: {angle:+.3}");
    }
    Ok(())
}
