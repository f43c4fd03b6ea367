//! A first passage set, a two-valued set and the sign clusters of one free field.

use cablefield::{Gff, Graph, Result, Sample};

fn main() -> Result<()> {
    let disc = Graph::named("disc:40")?;
    let field = Gff::new(&disc, 1.0)?.sample(1)?;
    let above = field.first_passage_set(-1.0)?;
    let between = field.two_valued_set(-1.0, 1.5)?;
    assert!(above.includes(&between));
    for (name, set) in [("first passage set", &above), ("two-valued set", &between)] {
        let holes = set.holes()?.count();
        println!("{name}: length {:.1}, {} cuts, {holes} holes", set.length(), set.cut_count());
    }
    if let Some((point, value)) = between.boundary().next() {
        println!("the second ends at {}, where the field is {value}", disc.describe(point));
    }
    let (west, east) = (disc.locate("-40,0")?, disc.locate("40,0")?);
    println!("it joins the two sides of the disc: {}", between.joins(&[west], &[east]));

    let cluster = field.cluster(disc.center())?;
    let extent = cluster.extent().unwrap_or_default();
    println!("the centre's cluster spans {extent:.2?} and has capacity {:.3}", cluster.capacity()?);
    println!("there are {} sign clusters with a vertex", field.clusters()?.count());
    Ok(())
}
