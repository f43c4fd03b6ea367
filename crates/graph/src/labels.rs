//! The names that a file or a user gave to the vertices.
//!
//! Reading a large network is mostly looking names up, and a look-up costs its cache misses. So a small number indexes
//! an array, a short name is its own key, and only a long name is behind a pointer.

use crate::Vertex;
use cablefield_numerics::memory;
use rustc_hash::FxHashMap;

/// Numbers of up to this many digits index an array, which is 40 MB at most.
const DIGITS: usize = 7;

/// A name for each vertex, in order, and any further names that also lead to one.
#[derive(Clone, Debug, Default)]
pub struct Labels {
    /// The first names, one after the other, and where each ends.
    text: String,
    ends: Vec<usize>,
    /// These three hold a vertex plus one, so that zero is a name not seen yet.
    numbers: Vec<u32>,
    short: FxHashMap<[u64; 2], u32>,
    long: FxHashMap<Box<str>, u32>,
}

/// Where a name is kept. Two names have the same place only if they are the same text: `007` is not the number 7.
enum Place {
    Number(usize),
    Short([u64; 2]),
    Long,
}

impl Place {
    #[inline]
    fn of(name: &str) -> Self {
        let bytes = name.as_bytes();
        let append = |number: usize, byte: &u8| byte.is_ascii_digit().then(|| 10 * number + usize::from(byte - b'0'));
        if matches!(bytes, [b'0'] | [b'1'..=b'9', ..])
            && bytes.len() <= DIGITS
            && let Some(number) = bytes.iter().try_fold(0, append)
        {
            return Self::Number(number);
        }
        if bytes.len() >= size_of::<u128>() {
            return Self::Long;
        }
        let packed = bytes.iter().fold(1, |packed, &byte| packed << 8 | u128::from(byte));
        Self::Short([packed as u64, (packed >> 64) as u64])
    }
}

impl Labels {
    /// The vertex of this name, which is the next one if the name is new.
    #[inline]
    pub fn intern(&mut self, name: &str) -> Vertex {
        let next = self.count();
        let slot = self.slot(name);
        if *slot != 0 {
            return *slot as usize - 1;
        }
        *slot = next as u32 + 1;
        self.text.push_str(name);
        self.ends.push(self.text.len());
        next
    }

    /// Lets a further name lead to `vertex`.
    pub fn alias(&mut self, name: &str, vertex: Vertex) {
        *self.slot(name) = vertex as u32 + 1;
    }

    /// The vertex of this name.
    pub fn find(&self, name: &str) -> Option<Vertex> {
        let slot = match Place::of(name) {
            Place::Number(number) => self.numbers.get(number),
            Place::Short(key) => self.short.get(&key),
            Place::Long => self.long.get(name),
        };
        (*slot? as usize).checked_sub(1)
    }

    /// The first name of a vertex.
    pub fn name(&self, vertex: Vertex) -> &str {
        &self.text[vertex.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[vertex]]
    }

    /// The number of vertices.
    pub fn count(&self) -> usize {
        self.ends.len()
    }

    /// Makes each vertex v the vertex `into[v]`. Every name still works, and a merged vertex goes by its earliest.
    /// The new vertices must be numbered in the order of their first members.
    pub fn merge(&mut self, into: &[u32]) {
        let (mut text, mut ends) = (String::new(), Vec::new());
        for (vertex, &merged) in into.iter().enumerate() {
            if merged as usize == ends.len() {
                text.push_str(self.name(vertex));
                ends.push(text.len());
            }
        }
        (self.text, self.ends) = (text, ends);
        let slots = self.numbers.iter_mut().chain(self.short.values_mut()).chain(self.long.values_mut());
        slots.filter(|slot| **slot != 0).for_each(|slot| *slot = into[*slot as usize - 1] + 1);
    }

    #[inline]
    fn slot(&mut self, name: &str) -> &mut u32 {
        match Place::of(name) {
            Place::Number(number) => {
                if number >= self.numbers.len() {
                    self.make_room_for(number);
                }
                &mut self.numbers[number]
            }
            Place::Short(key) => self.short.entry(key).or_default(),
            Place::Long => self.long.entry(name.into()).or_default(),
        }
    }

    #[cold]
    fn make_room_for(&mut self, number: usize) {
        let mut numbers = memory::zeros((number + 1).next_power_of_two().min(10usize.pow(DIGITS as u32)));
        numbers[..self.numbers.len()].copy_from_slice(&self.numbers);
        self.numbers = numbers;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAMES: [&str; 11] =
        ["7", "007", "0", "", "\0", "9999999", "10000000", "7 ", "Zürich", "fifteen letters", "sixteen letters!"];

    #[test]
    fn different_texts_are_different_vertices() {
        let mut labels = Labels::default();
        for (vertex, name) in NAMES.iter().enumerate() {
            assert_eq!(labels.find(name), None);
            assert_eq!([labels.intern(name), labels.intern(name)], [vertex; 2]);
            assert_eq!((labels.find(name), labels.name(vertex)), (Some(vertex), *name));
        }
    }

    #[test]
    fn every_name_outlives_a_merge() {
        let mut labels = Labels::default();
        NAMES.iter().for_each(|name| _ = labels.intern(name));
        labels.alias("seven", 1);
        labels.merge(&[0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0]);
        assert_eq!((labels.count(), labels.name(0), labels.name(1)), (2, "7", "007"));
        assert!(NAMES.iter().enumerate().all(|(vertex, name)| labels.find(name) == Some(vertex % 2)));
        assert_eq!(labels.find("seven"), Some(1));
    }
}
