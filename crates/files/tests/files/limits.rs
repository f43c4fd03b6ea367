//! Small files that would take great time or memory if they were believed.

use crate::refuses;

#[test]
fn a_header_cannot_claim_more_than_there_is() {
    let banner = "%%MatrixMarket matrix";
    refuses("a.mtx", &format!("{banner} coordinate real general\n9 9 1000000000000\n1 2 1\n"), "1000000000000 entries");
    refuses("a.mtx", &format!("{banner} array real general\n1000000 1000000\n1\n"), "1000000000000 entries");
    refuses("a.mtx", &format!("{banner} coordinate real general\n1000000000000 1000000000000 0\n"), "at most 2^31");
}

#[test]
fn deep_nesting_is_refused() {
    let nested = |open: &str, close: &str| open.repeat(100_000) + &close.repeat(100_000);
    refuses("a.json", &nested("[", "]"), "more than 100 deep");
    refuses("a.json", &format!(r#"{{"links": [], "graph": {}}}"#, nested("[", "]")), "more than 100 deep");
    refuses("a.geojson", &nested(r#"{"type": "GeometryCollection", "geometries": ["#, "]}"), "more than 100 deep");
    refuses("a.graphml", &format!("<graphml>{}</graphml>", nested("<a>", "</a>")), "more than 100 deep");
}

#[test]
fn entities_are_not_expanded() {
    let graph = r#"<graphml><graph><node id="&b;"/></graph></graphml>"#;
    let entities = r#"<!DOCTYPE graphml [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;&a;">]>"#;
    refuses("a.graphml", &format!("{entities}{graph}"), "line 1: XML entities are not expanded");
    refuses("a.graphml", graph, "not well-formed XML");
}
