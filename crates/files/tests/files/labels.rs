//! Spellings that are one label, and labels that only look alike.

use crate::{gives, gives_quietly, load, warns, with_file};
use cablefield_files::write;
use cablefield_graph::{Graph, Labels, Network};

#[test]
fn accents_and_whole_numbers_have_several_spellings() {
    let floats = gives("a.csv", "source,target,length\n1,2.0,1\n2,3.0,1\n3,4.0,1\n", "1-2.0:1 2.0-3.0:1 3.0-4.0:1");
    assert_eq!(["1.0", "2", "3.00", "4"].map(|label| floats.vertex(label).unwrap()), [0, 1, 2, 3]);
    warns(&floats, "'2' with '2.0'");
    gives("a.csv", "1,1e+05,1\n100000,2,1\n", "1-1e+05:1 1e+05-2:1");
    let accents = gives("a.csv", "source,target,length\nquay,café,1\ncafe\u{301},mill,2\n", "quay-café:1 café-mill:2");
    assert_eq!(accents.component_count(), 1);
    for (listed, asked) in [("café", "cafe\u{301}"), ("cafe\u{301}", "café")] {
        assert_eq!(gives_quietly("a.csv", &format!("quay,{listed}"), &format!("quay-{listed}:1")).vertex(asked), Ok(1));
    }
    let json = r#"{"nodes": [{"id": 1, "x": 0, "y": 0}, {"id": 2, "x": 3, "y": 4}], "links": [[1.0, 2.0]]}"#;
    assert_eq!(gives("a.json", json, "1-2:1").position(1), Some(vec![3.0, 4.0]));
    gives_quietly("a.csv", "u,v\n007,7\n1.1,1.10\n1e5,100000\n", "007-7:1 1.1-1.10:1 1e5-100000:1");
}

#[test]
fn labels_that_look_alike_stay_apart_with_a_warning() {
    for (first, second) in [("Mill", "mill"), ("mill", "ｍｉｌｌ"), ("Ærø", "ÆRØ"), ("7", "７"), ("a", "a\u{200b}")]
    {
        let content = format!("source,target,length\nquay,{first},1\n{second},ford,2\n");
        warns(
            &gives("a.csv", &content, &format!("quay-{first}:1 {second}-ford:2")),
            &format!("'{first}' and '{second}'"),
        );
    }
    let many: String = (0..5000).map(|k| format!("N{k},N{}\n", k + 1)).collect();
    assert!(load("a.csv", &many).unwrap().warnings().is_empty());
    warns(&load("a.csv", many + "n4321,N0").unwrap(), "kept 1 pair of labels apart");
}

#[test]
fn the_names_of_nodes_find_them_too() {
    let named = |names: [&str; 3]| {
        let nodes = (0..3).map(|k| format!("<node id='n{k}'><data key='v_name'>{}</data></node>", names[k]));
        let key = "<key id='v_name' for='node' attr.name='name'/>";
        let content = format!(
            "<graphml>{key}<graph>{}<edge source='n0' target='n1'/></graph></graphml>",
            String::from_iter(nodes)
        );
        gives("a.graphml", &content, "n0-n1:1")
    };
    let towns = named(["Chur", "Bern", "Chur"]);
    assert_eq!((towns.vertex("Bern"), towns.vertex("n1")), (Ok(1), Ok(1)));
    assert!(towns.vertex("Chur").is_err());
    let shifted = named(["n1", "n2", "n3"]);
    warns(&shifted, "the id of one node and the name of another");
    assert!(shifted.vertex("n1") == Ok(1) && shifted.vertex("n3").is_err());
}

#[test]
fn labels_that_would_read_back_as_one_are_not_written() {
    let mut labels = Labels::default();
    labels.intern_all(["1", "1.0"], drop);
    let graph = Graph::from_network(Network { labels: Some(labels), ..Network::new(2) }).unwrap();
    assert!(with_file("a.json", "", |path| write(&graph, path)).unwrap_err().to_string().contains("as one label"));
}
