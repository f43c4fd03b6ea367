//! Node-link JSON, GraphML, GeoJSON, SWC and Matrix Market.

use crate::{gives, gives_however_saved, load, notes, refuses};
use cablefield_files::{ReadOptions, open};

pub const NODE_LINK: &str = r#"{"directed": true, "graph": {"edges": 3},
"nodes": [{"id": "007", "pos": [0, 1]}, {"id": 7, "pos": [2, 3]}, {"id": [0, "\u00fc"], "pos": [4, 5]},
          {"id": "alone", "pos": [6, 7], "ref": NaN}],
"links": [{"source": "007", "target": 7, "dist": 1.5, "flow": {"up": 2}},
          {"dist": "2", "target": [0, "ü"], "source": 7},
          {"source": 7, "target": "007", "dist": 1.5}]}
"#;

pub const GRAPHML: &str = r#"<?xml version="1.0"?>
<!-- two streets -->
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="d0" for="edge" attr.name="Length" attr.type="string"><default>4</default></key>
<key id="d1" for="edge" attr.name="Length" attr.type="long"/>
<key id="d2" for="node" attr.name="lon"/><key id="d3" attr.name="lat"><default>9</default></key>
<graph edgedefault="directed">
<edge source="a&amp;b" target="c"><data key="d0"> 1&#46;5 </data></edge>
<node id="c"><data key="d2">1</data></node>
<node id="a&amp;b"><data key="d2">2</data><port name="p"/></node>
<edge source="c" target="a&#38;b"><data key="d0"><![CDATA[1.5]]></data></edge>
<edge source="c" target="c" directed="false"><data key="d1">3</data></edge>
<edge source="c" target="c" directed="false"><data key="d1">3</data></edge>
<edge source='c' target='a&amp;b'/>
</graph>
</graphml>
"#;

pub const GEOJSON: &str = r#"{"type": "FeatureCollection",
"crs": {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::32632"}},
"features": [
{"type": "Feature", "properties": {"Length": 8, "id": 1},
 "geometry": {"type": "MultiLineString", "coordinates": [[[0, 0], [3, 0]], [[3, 0], [3, 1]]]}},
{"type": "Feature", "properties": null, "geometry": {"type": "Point", "coordinates": [0, 0]}},
{"type": "Feature", "properties": {"Length": null},
 "geometry": {"type": "LineString", "coordinates": [[-0.0, 0.0, 9], [3, 4, 9], [3, 5, 9]]}}]}
"#;

pub const SWC: &str = "# id,type,x,y,z,r,\"pid\n3 3 3 4 12 0.5 2\n1 1 -0.0 0 0 1 -1\n2 3 3 4 0 0.5 1 # a fork\n";

pub const MATRIX: &str =
    "%%MatrixMarket matrix coordinate real general\n% a comment\n4 4 5\n1 1 9\n2 1 -0.5\n1 2 -0.5\n2 3 4e0\n3 4 0\n";

#[test]
fn node_link_json() {
    let expected = "007-7:1.5 7-0,ü:2";
    let graph = gives_however_saved("a.json", NODE_LINK, expected);
    assert_eq!(graph.position(graph.vertex("alone").unwrap()), Some(vec![6.0, 7.0]));
    gives("a", &NODE_LINK.replace("links", "edges"), expected);
    gives("a.json", &NODE_LINK.replace("true", "false"), "007-7:1.5 7-0,ü:2 7-007:1.5");
    refuses("a.json", &NODE_LINK.replace("\"directed\": true,", ""), "--opposite");
    refuses("a.json", &NODE_LINK.replace("dist", "weight"), "line 4: the numbers in 'weight'");
    refuses("a.json", &NODE_LINK.replace("\"2\"", "null"), "line 5: the length is missing");
    refuses("a.json", &NODE_LINK.replace("\"2\"", "[1, 5]"), "line 5: the length '1,5' is not a finite number");
    refuses("a.json", &NODE_LINK.replace("\"source\": 7}", "\"source\": 1}"), "line 5: the edge ends at '1'");
    refuses("a.json", &NODE_LINK.replace("alone", "7"), "line 3: there is already a node '7'");
    refuses("a.json", &NODE_LINK[..150], "not valid JSON");
}

#[test]
fn json_with_no_ids() {
    let nodes = r#"{"nodes": [{"name": "a"}, {"name": "b"}], "links": "#;
    gives("a.json", &format!(r#"{nodes}[{{"source": 1, "target": 0, "key": 0}}]}}"#), "1-0:1");
    gives("a.json", &format!(r#"{nodes}[{{"source": "b", "target": "a"}}]}}"#), "b-a:1");
    gives("a.json", r#"{"nodes": ["a", "b"], "edges": [["a", "b", 2]]}"#, "a-b:2");
    gives("a.json", r#"[{"from": "a", "to": "b", "length": 2}]"#, "a-b:2");
}

#[test]
fn json_that_nests_its_attributes() {
    let cytoscape = r#"{"elements": {"nodes": [{"data": {"id": "a"}}, {"data": {"id": "b"}}],
        "edges": [{"data": {"source": "a", "target": "b", "length": 2}}]}}"#;
    gives("a.json", cytoscape, "a-b:2");
    let graphology = r#"{"nodes": [{"key": "a"}, {"key": "b"}],
        "edges": [{"source": "a", "target": "b", "attributes": {"length": 2, "source": "survey"}}]}"#;
    gives("a.json", graphology, "a-b:2");
    gives("a.json", r#"{"graph": {"edges": [{"source": "a", "target": "b", "metadata": {"length": 2}}]}}"#, "a-b:2");
}

#[test]
fn xml_is_in_the_encoding_that_it_declares() {
    let file = |encoding: &str, zurich: &[u8]| {
        let head = format!("<?xml version='1.0' encoding='{encoding}'?><graphml><graph><edge target='Bern' source='");
        load("a.graphml", [head.as_bytes(), zurich, b"'/></graph></graphml>"].concat())
    };
    for (encoding, zurich) in [("ISO-8859-1", &b"Z\xfcrich"[..]), ("utf-8", "Zürich".as_bytes())] {
        assert_eq!(file(encoding, zurich).unwrap().label(0), "Zürich");
    }
    assert!(file("UTF-8", b"Z\xfcrich").unwrap_err().to_string().contains("not UTF-8"));
    assert!(file("Morse", b"Zurich").unwrap_err().to_string().contains("'Morse' is unknown"));
}

#[test]
fn graphml() {
    let expected = "a&b-c:1.5 c-c:3 c-c:3 c-a&b:4";
    assert_eq!(gives_however_saved("a.graphml", GRAPHML, expected).position(1), Some(vec![2.0, 9.0]));
    gives("a", &GRAPHML.replace("<edge", "<g:edge xmlns:g='g'").replace("</edge", "</g:edge"), expected);
    gives("a.xml", &GRAPHML.replace("\"directed\"", "\"undirected\""), "a&b-c:1.5 c-a&b:1.5 c-c:3 c-c:3 c-a&b:4");
    let inner = "<graph edgedefault='undirected'><node id='d'/><edge source='d' target='c'/></graph>";
    gives("a.graphml", &GRAPHML.replace("<port name=\"p\"/>", inner), "a&b-c:1.5 d-c:4 c-c:3 c-c:3 c-a&b:4");
    for (old, new, cause) in [
        ("<default>4</default>", "", "line 14: the length is missing"),
        ("source='c'", "source='d'", "line 14: the edge ends at 'd'"),
        ("source='c'", "", "line 14: this element has no source"),
        ("<edge source='c'", "<hyperedge", "line 14: a hyperedge"),
        ("</graph>", "</graph><graph/>", "line 15: a second graph"),
        ("</graph>", "</grap>", "line 15: this is not well-formed XML"),
        ("</graphml>", "", "cut short"),
    ] {
        refuses("a.graphml", &GRAPHML.replace(old, new), cause);
    }
}

#[test]
fn geojson_in_the_plane() {
    let graph = gives_however_saved("a.geojson --crs planar", GEOJSON, "0,0-3,0:6 3,0-3,1:2 0,0-3,5:6");
    assert_eq!(graph.position(3), Some(vec![3.0, 5.0]));
    ["lengths from 'Length'", "measured 1 feature in the plane", "skipped 1 shape"]
        .iter()
        .for_each(|n| notes(&graph, n));
    gives("a.json --crs planar", &GEOJSON.replace("Length", "width"), "0,0-3,0:3 3,0-3,1:1 0,0-3,5:6");
    gives("a.json", r#"{"type": "LineString", "coordinates": [[500, 0], [503, 4]]}"#, "500,0-503,4:5");
    let named = r#"{"type": "Feature", "properties": {"u": "a", "v": "b", "length": 2},
        "geometry": {"type": "LineString", "coordinates": [[0, 0], [1, 1]]}}"#;
    gives("a.json --source u --target v", named, "a-b:2");
    refuses("a.geojson --length length", GEOJSON, "line 7: the length is missing");
    refuses("a.geojson --crs planar", &GEOJSON.replace(": 8", ": -8"), "line 4: the length '-8' is negative");
    refuses("a.geojson", &GEOJSON.replace("[3, 0], [3, 1]", "[3, 0]"), "line 4: a line needs at least two positions");
}

#[test]
fn geojson_on_the_sphere() {
    let degree = 6_371_008.8 * 1f64.to_radians();
    for crs in ["", r#""crs": {"properties": {"name": "EPSG:4326"}},"#, r#""crs": "urn:ogc:def:crs:OGC:1.3:CRS84","#] {
        for (line, degrees) in
            [("[[179.5, 0], [-179.5, 0], [-179.5, 90]]", 91.0), ("[[8, 60], [8.000001, 60]]", 0.5e-6)]
        {
            let graph = load("a.geojson", format!(r#"{{{crs} "type": "LineString", "coordinates": {line}}}"#)).unwrap();
            assert!((graph.lengths().total / (degrees * degree) - 1.0).abs() < 1e-8);
        }
    }
}

#[test]
fn swc() {
    let expected = "2-3:12 1-2:5";
    assert_eq!(gives_however_saved("a.swc", SWC, expected).position(0), Some(vec![3.0, 4.0]));
    gives("a.SWC", &SWC.replace(' ', "\t"), expected);
    gives("a.swc", &format!("n,type,x,y,z,radius,parent\n{}", SWC.replace(' ', ",")), expected);
    gives("a.swc", "parent,r,z,y,x,type,id\n-1,1,0,0,0,1,1\n1,1,0,4,3,1,2\n", "1-2:5");
    gives("a.swc", "0 1 0 0 0 1 -1.0\n1 3 3 4 0 1 0.0\n2 3 -3 4 0 1 0.0\n", "0-1:5 0-2:5");
    gives("a.txt", "1 1 0 0 0 1 -1\n2 3 3 4 0 1 1\n", "1-2:5");
    gives("a.swc --length unit", SWC, "2-3:1 1-2:1");
    refuses("a.swc --length radius", SWC, "no columns");
    refuses("a.swc", &SWC.replace("0.5 2", "0.5 9"), "line 2: the parent '9' is no point");
    refuses("a.swc", &SWC.replace("\n2 3", "\n1 3"), "line 4: there is already a point '1'");
    refuses("a.swc", &SWC.replace(" -1\n", "\n"), "line 3: a point has");
}

#[test]
fn matrix_market() {
    assert_eq!(gives_however_saved("a.mtx", MATRIX, "2-1:2 2-3:0.25").vertex_count(), 4);
    for (rest, expected) in [
        ("coordinate pattern symmetric\n3 3 3\n1 1\n2 1\n3 2", "2-1:1 3-2:1"),
        ("Coordinate Integer Skew-Symmetric\n2 2 2\n2 1 1\n2 1 3", "2-1:0.25"),
        ("coordinate complex hermitian\n2 2 1\n2 1 3 -4", "2-1:0.2"),
        ("array real general\n2 2\n9\n4\n4\n9", "2-1:0.25"),
        ("array real symmetric\n3 3\n9\n1\n0\n9\n2\n9", "2-1:1 3-2:0.5"),
        ("array real skew-symmetric\n3 3\n1\n2\n4", "2-1:1 3-1:0.5 3-2:0.25"),
    ] {
        gives("a.txt", &format!("%%MatrixMarket matrix {rest}"), expected);
    }
    gives("a.mtx", "%MatrixMarket matrix coordinate pattern symmetric\n4 4 3\n2 1\n3 2\n4 3\n", "2-1:1 3-2:1 4-3:1");
    let real = "%MatrixMarket matrix coordinate real symmetric\n4 4 3\n2 1 0.5\n3 2 0.5\n4 3 0.25\n";
    gives("a.edges", real, "2-1:2 3-2:2 4-3:4");
    let lopsided = MATRIX.replace("1 2 -0.5", "1 2 -1.5");
    refuses("a.mtx", &lopsided, "line 6: the entries between 2 and 1 have the sizes 0.5 and 1.5");
    gives("a.mtx --opposite join", &lopsided, "2-1:1 2-3:0.25");
    refuses("a.mtx", &MATRIX.replace("4 4 5", "4 4 6"), "ends after 5");
    refuses("a.mtx", &MATRIX.replace("4 4 5", "4 4 4"), "line 8: there are more entries");
    refuses("a.mtx", &MATRIX.replace("4 4 5", "4 5 5"), "line 3: the matrix of a network is square");
    refuses("a.mtx", &MATRIX.replace("2 3 4", "0 3 4"), "line 7: an index is from 1 to 4");
}

#[test]
fn a_name_is_a_family_or_a_file() {
    let error = |name| open(name, &ReadOptions::default()).unwrap_err().to_string();
    assert!(error("bax:9x9").contains("give a file, or one like box:"));
    assert!(error("box:9.5").contains("whole numbers"));
    assert!(error("absent.csv").starts_with("absent.csv: cannot read it"));
    refuses("a.gml", "graph [\n]", "cannot read GML files");
}
