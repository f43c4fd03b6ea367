//! The names that a file or a user gave to the vertices.
//!
//! Reading a large network is mostly looking names up, and a look-up costs its cache misses. So a small number indexes
//! an array. Other names are in an open table, where a short one is its own key, so that its text is not fetched. And
//! names can be looked up in batches, whose misses overlap, which the standard map has no way to do.

use crate::Vertex;
use cablefield_numerics::memory;
use petgraph::unionfind::UnionFind;
use std::hash::BuildHasher;

/// How many look-ups wait for memory together.
const BATCH: usize = 128;

/// A name for each vertex, in order, and any further names that also lead to one.
#[derive(Clone, Debug, Default)]
pub struct Labels {
    /// Every name, one after the other, and where each ends.
    text: String,
    ends: Vec<usize>,
    /// The first name of each vertex.
    firsts: Vec<u32>,
    /// For each small number, one more than its vertex, or 0 if it is no name.
    small: Vec<u32>,
    /// A power of two of slots for the other names, at most half of them in use.
    slots: Vec<Slot>,
    used: usize,
}

/// A key, or 0 if the slot is free; and the number of a name in the high half of a word, with its vertex in the low.
type Slot = [u64; 2];

/// A key below this is the number that its name spells. Their array takes at most 40 MB.
const SMALL: u64 = 10_000_000;
/// The top bits of any other key say what it holds: up to 7 bytes, up to 14 digits, or a hash.
const BYTES: u64 = 1 << 62;
const DIGITS: u64 = 2 << 62;
const HASH: u64 = 3 << 62;

/// A word with 1 in each byte.
const ONES: u64 = u64::MAX / 255;

/// Equal keys are equal names, unless they are hashes. `007` is not the number 7. The bytes are taken a word at a time,
/// since a loop over them would mispredict its end.
#[inline]
fn key(name: &str) -> u64 {
    let bytes = name.as_bytes();
    let len = bytes.len() as u64;
    let are_digits = |word: u64| (word | word.wrapping_add(6 * ONES)) & (0xf0 * ONES) == 0;
    let zeros = u64::from(b'0') * ONES;
    if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        let [first, last] = [first, last].map(|word| u64::from_le_bytes(word) ^ zeros);
        return if len <= 14 && are_digits(first) && are_digits(last) {
            DIGITS | len << 52 | first | (last >> 16) << 4
        } else {
            HASH | rustc_hash::FxBuildHasher.hash_one(bytes)
        };
    }
    let word = match (bytes.first_chunk(), bytes.last_chunk()) {
        (Some(&first), Some(&last)) => {
            u64::from(u32::from_le_bytes(first)) | u64::from(u32::from_le_bytes(last)) << (8 * (len - 4))
        }
        _ => bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    let digits = (word ^ zeros).unbounded_shl(64 - 8 * len as u32);
    if !matches!(bytes, [b'0'] | [b'1'..=b'9', ..]) || !are_digits(digits) {
        return BYTES | len << 56 | word;
    }
    let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    (fours & 0xffff) * 10_000 + (fours >> 32)
}

/// Where the search for a key starts among this many slots. Growing the table keeps the order of these places.
#[inline]
fn home(key: u64, slots: usize) -> usize {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let mixed = key.wrapping_mul(ODD);
    ((u128::from((mixed ^ mixed >> 32).wrapping_mul(ODD)) * slots as u128) >> 64) as usize
}

impl Labels {
    /// The vertex of this name, which is the next one if the name is new.
    pub fn intern(&mut self, name: &str) -> Vertex {
        self.intern_keyed(name, key(name))
    }

    /// As [`intern`](Self::intern) on each name in turn, and several times faster in a large table.
    pub fn intern_all<'a>(&mut self, names: impl IntoIterator<Item = &'a str>, mut found: impl FnMut(Vertex)) {
        let mut names = names.into_iter();
        let mut batch = Vec::with_capacity(BATCH);
        loop {
            batch.extend(names.by_ref().take(BATCH).map(|name| (name, key(name))));
            let is_last = batch.len() < BATCH;
            // No load here depends on another, so the processor has many under way at once.
            std::hint::black_box(batch.iter().fold(0, |sum, &(_, key)| sum ^ self.touch(key)));
            std::hint::black_box(batch.iter().fold(0, |sum, &(_, key)| sum ^ self.touch_spelling(key)));
            for (name, key) in batch.drain(..) {
                found(self.intern_keyed(name, key));
            }
            if is_last {
                return;
            }
        }
    }

    /// Lets a further name lead to `vertex`, if there is that vertex and the name is new.
    pub fn alias(&mut self, name: &str, vertex: Vertex) {
        if vertex < self.count() && self.find(name).is_none() {
            self.insert(name, key(name), vertex);
        }
    }

    /// The vertex of this name.
    pub fn find(&self, name: &str) -> Option<Vertex> {
        self.find_keyed(name, key(name))
    }

    /// The first name of a vertex. It is empty if there is no such vertex.
    pub fn name(&self, vertex: Vertex) -> &str {
        self.firsts.get(vertex).map_or("", |&first| self.spelling(first as usize))
    }

    /// The first name of each vertex, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.firsts.iter().map(|&first| self.spelling(first as usize))
    }

    /// Every name, the further ones too.
    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        (0..self.ends.len()).map(|name| self.spelling(name))
    }

    /// The further names, each with its vertex.
    pub fn aliases(&self) -> impl Iterator<Item = (&str, Vertex)> {
        let named = self.spellings().filter_map(|name| Some((name, self.find(name)?)));
        named.filter(|&(name, vertex)| self.name(vertex) != name)
    }

    /// The number of vertices.
    pub fn count(&self) -> usize {
        self.firsts.len()
    }

    /// Makes each pair one vertex, and returns the new number of each old vertex. Every name still works, and a merged
    /// vertex goes by its earliest. A pair with an unknown vertex is left out.
    pub fn merge(&mut self, pairs: impl IntoIterator<Item = [Vertex; 2]>) -> Vec<u32> {
        let vertices = self.count();
        let mut classes = UnionFind::<u32>::new(vertices);
        for [a, b] in pairs.into_iter().filter(|pair| pair.iter().all(|&vertex| vertex < vertices)) {
            classes.union(a as u32, b as u32);
        }
        let mut number_of_class = vec![None; vertices];
        let mut into = Vec::with_capacity(vertices);
        for (first, class) in std::mem::take(&mut self.firsts).into_iter().zip(classes.into_labeling()) {
            let number = *number_of_class[class as usize].get_or_insert(self.count() as u32);
            if number as usize == self.count() {
                self.firsts.push(first);
            }
            into.push(number);
        }
        for held in self.small.iter_mut().filter(|held| **held != 0) {
            *held = into[*held as usize - 1] + 1;
        }
        for [_, entry] in self.slots.iter_mut().filter(|slot| slot[0] != 0) {
            *entry = *entry >> 32 << 32 | u64::from(into[*entry as u32 as usize]);
        }
        into
    }

    fn spelling(&self, name: usize) -> &str {
        &self.text[name.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[name]]
    }

    /// Loads the memory at which the search for a key starts.
    #[inline]
    fn touch(&self, key: u64) -> u64 {
        if key < SMALL {
            self.small.get(key as usize).map_or(0, |&held| held.into())
        } else {
            self.slots.get(home(key, self.slots.len())).map_or(0, |slot| slot[0])
        }
    }

    /// Loads the text that a hashed name will most likely be compared with.
    #[inline]
    fn touch_spelling(&self, key: u64) -> u8 {
        if key < HASH {
            return 0;
        }
        match self.slots.get(home(key, self.slots.len())) {
            Some(&[held, entry]) if held == key => self.text.as_bytes()[self.ends[(entry >> 32) as usize] - 1],
            _ => 0,
        }
    }

    #[inline]
    fn find_keyed(&self, name: &str, key: u64) -> Option<Vertex> {
        if key < SMALL {
            return (*self.small.get(key as usize)? as usize).checked_sub(1);
        }
        if self.used == 0 {
            return None;
        }
        let [held, entry] = self.slots[self.place(name, key)];
        (held != 0).then_some(entry as u32 as usize)
    }

    #[inline]
    fn intern_keyed(&mut self, name: &str, key: u64) -> Vertex {
        self.find_keyed(name, key).unwrap_or_else(|| {
            let vertex = self.count();
            self.firsts.push(self.ends.len() as u32);
            self.insert(name, key, vertex);
            vertex
        })
    }

    /// The slot of a name, or the free one that it would get.
    #[inline]
    fn place(&self, name: &str, key: u64) -> usize {
        let is_spelt_so = |entry: u64| self.spelling((entry >> 32) as usize) == name;
        probe(&self.slots, key, |[held, entry]| held == key && (key < HASH || is_spelt_so(entry)))
    }

    fn insert(&mut self, name: &str, key: u64, vertex: Vertex) {
        self.make_room_for(key);
        if key < SMALL {
            self.small[key as usize] = vertex as u32 + 1;
        } else {
            let place = self.place(name, key);
            self.slots[place] = [key, (self.ends.len() as u64) << 32 | u64::from(vertex as u32)];
            self.used += 1;
        }
        self.text.push_str(name);
        self.ends.push(self.text.len());
    }

    fn make_room_for(&mut self, key: u64) {
        if (self.small.len() as u64..SMALL).contains(&key) {
            let old = std::mem::replace(&mut self.small, memory::zeros((2 * key + 1).min(SMALL) as usize));
            self.small[..old.len()].copy_from_slice(&old);
        } else if key >= SMALL && 2 * self.used >= self.slots.len() {
            let larger = memory::zeros((2 * self.slots.len()).max(16));
            for slot in std::mem::replace(&mut self.slots, larger).into_iter().filter(|slot| slot[0] != 0) {
                let place = probe(&self.slots, slot[0], |_| false);
                self.slots[place] = slot;
            }
        }
    }
}

/// The first slot from the home of `key` that is free or `matches`.
#[inline]
fn probe(slots: &[Slot], key: u64, matches: impl Fn(Slot) -> bool) -> usize {
    let mut place = home(key, slots.len());
    while !matches(slots[place]) && slots[place][0] != 0 {
        place = (place + 1) & (slots.len() - 1);
    }
    place
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAMES: [&str; 11] =
        ["7", "007", "0", "", "\0", "010000000", "10000000", "7 ", "Zürich", "a long name", "9999999999999999999"];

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
    fn a_key_changes_with_every_byte_and_with_the_length() {
        let mut names = std::collections::HashMap::new();
        for len in 1..20 {
            for (place, byte) in (0..len).flat_map(|place| (0..128).map(move |byte| (place, byte))) {
                let name: String = (0..len).map(|k| char::from(if k == place { byte } else { b'9' })).collect();
                let small = name.parse().ok().filter(|&number: &u64| number < SMALL && number.to_string() == name);
                assert_eq!(Some(key(&name)).filter(|&key| key < SMALL), small);
                assert_eq!(names.entry(key(&name)).or_insert(name.clone()), &name);
            }
        }
    }

    #[test]
    fn batches_number_names_as_a_map_does() {
        let names: Vec<String> = (0..5000u64).map(|k| (k * k % 1009).pow(1 + k as u32 % 6).to_string()).collect();
        let (mut labels, mut found, mut map) = (Labels::default(), Vec::new(), std::collections::HashMap::new());
        labels.intern_all(names.iter().map(String::as_str), |vertex| found.push(vertex));
        for (name, vertex) in names.iter().zip(found) {
            let next = map.len();
            assert_eq!((vertex, labels.name(vertex)), (*map.entry(name).or_insert(next), name.as_str()));
        }
    }

    #[test]
    fn every_name_outlives_a_merge() {
        let mut labels = Labels::default();
        labels.intern_all(NAMES, drop);
        labels.alias("seven", 1);
        let into = labels.merge((2..NAMES.len()).map(|vertex| [vertex, vertex - 2]));
        assert_eq!(into, [0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0]);
        assert_eq!((labels.count(), labels.name(0), labels.name(1)), (2, "7", "007"));
        assert!(NAMES.iter().enumerate().all(|(vertex, name)| labels.find(name) == Some(vertex % 2)));
        assert_eq!(labels.find("seven"), Some(1));
    }
}
