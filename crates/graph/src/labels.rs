//! The names that a file or a user gave to the vertices.

use crate::Vertex;
use rustc_hash::FxHashMap;

/// A name for each vertex, in order, and any further names that also lead to one.
#[derive(Clone, Debug, Default)]
pub struct Labels {
    names: Vec<Box<str>>,
    vertices: FxHashMap<Box<str>, u32>,
}

impl Labels {
    /// The vertex of this name, which is the next one if the name is new.
    pub fn intern(&mut self, name: &str) -> Vertex {
        self.find(name).unwrap_or_else(|| {
            self.alias(name, self.names.len());
            self.names.push(name.into());
            self.names.len() - 1
        })
    }

    /// Lets a further name lead to `vertex`.
    pub fn alias(&mut self, name: &str, vertex: Vertex) {
        self.vertices.insert(name.into(), vertex as u32);
    }

    /// The vertex of this name.
    pub fn find(&self, name: &str) -> Option<Vertex> {
        self.vertices.get(name).map(|&vertex| vertex as usize)
    }

    /// The first name of a vertex.
    pub fn name(&self, vertex: Vertex) -> &str {
        &self.names[vertex]
    }

    /// The number of vertices.
    pub fn count(&self) -> usize {
        self.names.len()
    }
}
