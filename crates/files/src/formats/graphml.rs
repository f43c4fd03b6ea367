//! GraphML. A `key` names an attribute and may give it a default; `data` gives its value on a node or an edge. An
//! edge is directed as its graph's `edgedefault` says, unless it says otherwise. Nested graphs are flattened.

use crate::columns::direction;
use crate::records::Records;
use crate::text::{MAX_DEPTH, at};
use crate::{Arcs, Direction, ReadOptions, foreign};
use cablefield_numerics::{Error, Result, ensure, invalid};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use rustc_hash::FxHashMap;
use std::borrow::Cow;

const NODES: usize = 0;
const EDGES: usize = 1;

pub fn read(text: &str, options: &ReadOptions) -> Result<Arcs> {
    let mut reader = Reader::from_str(text);
    let mut document = Document::default();
    let id = document.records[NODES].column("id");
    loop {
        let offset = reader.buffer_position() as usize;
        let event = reader.read_event().map_err(malformed).map_err(at(text, reader.error_position() as usize))?;
        document.take(&event, offset).map_err(at(text, offset))?;
        if event == Event::Eof {
            break;
        }
    }
    let mut arcs = document.records[NODES].to_vertices(Some(id), text)?;
    arcs.notes.note(if document.graphs > 1 { "GraphML, with nested graphs flattened" } else { "GraphML" });
    document.records[EDGES].add_edges(&mut arcs, text, options)?;
    document.records[NODES].add_names(&mut arcs);
    Ok(arcs)
}

fn malformed(cause: impl std::fmt::Display) -> Error {
    invalid!("this is not well-formed XML: {cause}")
}

/// The columns of a key among the nodes and among the edges.
type Key = [Option<usize>; 2];

/// An element that is open.
#[derive(Clone, Copy)]
enum Element {
    Root,
    Key(Key),
    Default(Key),
    Graph(Direction),
    /// A node or an edge, and how many had begun by then.
    Record {
        kind: usize,
        begun: usize,
    },
    Data {
        kind: usize,
        column: usize,
    },
    Other,
}

#[derive(Default)]
struct Document {
    open: Vec<Element>,
    keys: FxHashMap<String, Key>,
    records: [Records; 2],
    begun: [usize; 2],
    graphs: usize,
    /// The text of the open `data` or `default`.
    content: String,
}

impl Document {
    fn take(&mut self, event: &Event, offset: usize) -> Result<()> {
        let wants_text = matches!(self.open.last(), Some(Element::Data { .. } | Element::Default(_)));
        match event {
            Event::Start(tag) | Event::Empty(tag) => {
                if self.open.len() == MAX_DEPTH {
                    return Err(Error::TooLarge(format!("elements nest more than {MAX_DEPTH} deep")));
                }
                let element = self.begin(tag, offset)?;
                self.open.push(element);
                if matches!(event, Event::Empty(_)) {
                    self.end();
                }
            }
            Event::End(_) => self.end(),
            Event::Text(text) if wants_text => self.content.push_str(text),
            Event::CData(text) if wants_text => self.content.push_str(text),
            Event::GeneralRef(name) => {
                let reference = format!("&{};", &**name);
                let text = quick_xml::escape::unescape(&reference).map_err(malformed)?;
                if wants_text {
                    self.content.push_str(&text);
                }
            }
            Event::DocType(definition) => {
                ensure!(!definition.contains("<!ENTITY"), "XML entities are not expanded: write their text in place");
            }
            Event::Eof => {
                ensure!(self.open.is_empty(), "the file ends before </graphml>, so it was cut short");
                ensure!(self.graphs > 0, "there is no <graph> in this file");
            }
            _ => {}
        }
        Ok(())
    }

    fn begin(&mut self, tag: &BytesStart, offset: usize) -> Result<Element> {
        Ok(match (self.open.last().copied(), tag.local_name().into_inner()) {
            (None, "graphml") => Element::Root,
            (None, other) => return Err(foreign::refuse_xml(other)),
            (Some(Element::Root), "key") => Element::Key(self.declare_key(tag)?),
            (Some(Element::Key(key)), "default") => Element::Default(key),
            (Some(parent @ (Element::Root | Element::Record { .. })), "graph") => {
                ensure!(self.graphs == 0 || !matches!(parent, Element::Root), "a second graph starts here: keep one");
                self.graphs += 1;
                let [default] = attributes(tag, ["edgedefault"])?;
                Element::Graph(direction(&default.unwrap_or_default(), Direction::Unstated)?)
            }
            (Some(Element::Graph(_)), "node") => {
                let [id] = attributes(tag, ["id"])?;
                self.begin_record(NODES, offset, Direction::Unstated, [("id", id)])?
            }
            (Some(Element::Graph(default)), "edge") => {
                let [source, target, directed] = attributes(tag, ["source", "target", "directed"])?;
                let direction = direction(&directed.unwrap_or_default(), default)?;
                self.begin_record(EDGES, offset, direction, [("source", source), ("target", target)])?
            }
            (Some(Element::Graph(_)), "hyperedge") => return Err(invalid!("a hyperedge is not a cable")),
            (Some(Element::Graph(_) | Element::Record { .. }), "locator") => {
                return Err(invalid!("a locator points to another file, which is not read: put its graph here"));
            }
            (Some(Element::Root | Element::Record { .. }), name @ ("node" | "edge")) => {
                return Err(invalid!("this <{name}> is not directly inside a <graph>"));
            }
            (Some(Element::Record { kind, begun }), "data") => {
                ensure!(begun == self.begun[kind], "<data> must come before a nested graph");
                let [id] = attributes(tag, ["key"])?;
                let id = id.ok_or_else(|| invalid!("this <data> has no key"))?;
                // A key that was never declared has no name but its id.
                let column = self.keys.get(&*id).and_then(|key| key[kind]);
                Element::Data { kind, column: column.unwrap_or_else(|| self.records[kind].column(&id)) }
            }
            _ => Element::Other,
        })
    }

    fn declare_key(&mut self, tag: &BytesStart) -> Result<Key> {
        ensure!(self.graphs == 0, "a <key> must come before the graph");
        let [id, name, domain] = attributes(tag, ["id", "attr.name", "for"])?;
        let id = id.ok_or_else(|| invalid!("this <key> has no id"))?;
        let key = self.keys.entry(id.to_string()).or_default();
        for (kind, element) in [(NODES, "node"), (EDGES, "edge")] {
            if domain.as_deref().is_none_or(|domain| domain == "all" || domain == element) {
                key[kind] = Some(self.records[kind].column(name.as_deref().unwrap_or(&id)));
            }
        }
        Ok(*key)
    }

    fn begin_record<const N: usize>(
        &mut self,
        kind: usize,
        offset: usize,
        direction: Direction,
        required: [(&str, Option<Cow<str>>); N],
    ) -> Result<Element> {
        self.records[kind].begin(offset, direction);
        for (name, value) in required {
            self.records[kind].set_named(name, &value.ok_or_else(|| invalid!("this element has no {name}"))?);
        }
        self.begun[kind] += 1;
        Ok(Element::Record { kind, begun: self.begun[kind] })
    }

    fn end(&mut self) {
        match self.open.pop() {
            Some(Element::Data { kind, column }) => self.records[kind].set(column, self.content.trim()),
            Some(Element::Default(key)) => {
                for (records, column) in self.records.iter_mut().zip(key) {
                    if let Some(column) = column {
                        records.set_default(column, self.content.trim());
                    }
                }
            }
            _ => return,
        }
        self.content.clear();
    }
}

/// The values of these attributes of a tag.
fn attributes<'a, const N: usize>(tag: &'a BytesStart, names: [&str; N]) -> Result<[Option<Cow<'a, str>>; N]> {
    let mut values = [const { None }; N];
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.map_err(malformed)?;
        if let Some(place) = names.iter().position(|&name| name == attribute.key.0) {
            let value = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(malformed)?;
            ensure!(values[place].replace(value).is_none(), "the attribute {} is given twice", names[place]);
        }
    }
    Ok(values)
}
