//! Saved fields, as far as only Rust can ask about them.

use cablefield::statistics::{THRESHOLD, same_law};
use cablefield::*;

pub fn reloaded(field: &Field) -> Field {
    let folder = tempfile::tempdir().unwrap();
    field.save(folder.path().join("f.npz")).unwrap();
    Field::load(folder.path().join("f.npz")).unwrap()
}

#[test]
fn windings_are_saved() {
    let graph = Graph::named("torus:40x30").unwrap();
    for beta in [1e-9, 0.02, 0.7] {
        let angles = (0..1200).map(|vertex| f64::from(vertex * vertex)).collect();
        let field = Villain::new(&graph, beta).unwrap().extend(angles, 1).unwrap();
        let loaded = reloaded(&field);
        assert!(graph.edges().any(|edge| field.rise(edge).abs() > 4.0));
        assert!(graph.edges().all(|edge| loaded.rise(edge) == field.rise(edge)));
    }
}

/// Clusters leave edges of which it is only known that they left a band, and a loaded field draws where.
#[test]
fn exploring_a_loaded_field_further_keeps_the_law() {
    const EDGES: usize = 4000;
    let graph = Graph::from_edges((0..EDGES).map(|_| (0, 1, 1.0))).unwrap();
    let midpoints = Vec::from_iter((0..EDGES).map(|edge| graph.point(edge, 0.5).unwrap()));
    for mass in [0.0, 0.7] {
        let extended = |seed| Gff::massive(&graph, 1.0, mass).unwrap().extend(vec![0.5, 0.7], seed).unwrap();
        let field = extended(1);
        field.clusters().unwrap();
        let values = [reloaded(&field), extended(2)].map(|field| field.at_all(&midpoints).unwrap());
        let [after_saving, direct] = values;
        assert!(same_law(after_saving, direct) > THRESHOLD, "mass {mass}");
    }
}

#[test]
fn a_model_of_your_own_is_given_again() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("f.npz");
    let graph = Graph::named("box:6x6").unwrap();
    let model = |graph: &Graph, beta| {
        Rotors::weighted(graph, beta, Weight::from_fn(|angle| 2.0 + angle.cos()).unwrap()).unwrap()
    };
    let field = model(&graph, 1.0).sample(1).unwrap();
    let clusters = field.clusters().unwrap();
    field.save(&file).unwrap();
    assert!(Field::load(&file).unwrap_err().to_string().contains("load_with"));
    assert!(Field::load_with(&file, &model(&graph, 2.0)).is_err());
    assert!(Field::load_with(&file, &model(&graph.without_boundary(), 1.0)).is_err());
    assert_eq!(Field::load_with(&file, &model(&graph, 1.0)).unwrap().clusters().unwrap().labels(), clusters.labels());
}

#[test]
fn a_damaged_file_is_refused_or_gives_the_same_field() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("f.npz");
    let field = Gff::new(&Graph::named("box:4x4").unwrap(), 1.0).unwrap().sample(1).unwrap();
    let intervals = |field: &Field| Vec::from_iter(field.first_passage_set(-0.2).unwrap().intervals());
    let expected = intervals(&field);
    field.save(&file).unwrap();
    let sound = std::fs::read(&file).unwrap();
    for place in (0..sound.len()).step_by(7) {
        let mut flipped = sound.clone();
        flipped[place] ^= 1 << (place % 8);
        std::fs::write(&file, flipped).unwrap();
        // Some bytes of a zip file, like its dates, mean nothing.
        if let Ok(loaded) = Field::load(&file) {
            assert_eq!(intervals(&loaded), expected, "byte {place}");
        }
        std::fs::write(&file, &sound[..place]).unwrap();
        assert!(Field::load(&file).is_err(), "the first {place} bytes");
    }
}
