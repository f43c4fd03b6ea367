//! Bit masks over vertices or edges, 64 to a word.

/// A set of indices below a fixed bound.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bits {
    words: Vec<u64>,
}

impl Bits {
    /// The empty set, with room for the indices `0..len`.
    pub fn new(len: usize) -> Self {
        Self { words: crate::memory::zeros(len.div_ceil(64)) }
    }

    /// The given indices, all below `len`.
    pub fn from_indices(len: usize, indices: impl IntoIterator<Item = usize>) -> Self {
        let mut bits = Self::new(len);
        indices.into_iter().for_each(|index| bits.insert(index));
        bits
    }

    /// Whether `index` is in the set.
    #[inline(always)]
    pub fn contains(&self, index: usize) -> bool {
        contains(&self.words, index)
    }

    /// Adds `index`.
    #[inline(always)]
    pub fn insert(&mut self, index: usize) {
        insert(&mut self.words, index);
    }

    /// Takes `index` out.
    #[inline(always)]
    pub fn remove(&mut self, index: usize) {
        remove(&mut self.words, index);
    }

    /// The number of indices in the set.
    pub fn count(&self) -> usize {
        count(&self.words)
    }

    /// The indices, in increasing order.
    pub fn iter(&self) -> impl Iterator<Item = usize> + '_ {
        indices(&self.words)
    }

    /// The words: index i is bit i mod 64 of word ⌊i/64⌋.
    #[inline(always)]
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// The words, to be written.
    #[inline(always)]
    pub fn words_mut(&mut self) -> &mut [u64] {
        &mut self.words
    }
}

/// Whether bit `index` of `words` is set.
#[inline(always)]
pub fn contains(words: &[u64], index: usize) -> bool {
    words[index / 64] >> (index % 64) & 1 == 1
}

/// Sets bit `index` of `words`.
#[inline(always)]
pub fn insert(words: &mut [u64], index: usize) {
    words[index / 64] |= 1 << (index % 64);
}

/// Clears bit `index` of `words`.
#[inline(always)]
pub fn remove(words: &mut [u64], index: usize) {
    words[index / 64] &= !(1 << (index % 64));
}

/// The number of set bits.
#[inline(always)]
pub fn count(words: &[u64]) -> usize {
    words.iter().map(|word| word.count_ones() as usize).sum()
}

/// One more than the position of the last set bit; 0 if there is none.
#[inline(always)]
pub fn extent(words: &[u64]) -> usize {
    words.iter().rposition(|&word| word != 0).map_or(0, |last| 64 * (last + 1) - words[last].leading_zeros() as usize)
}

/// The positions of the set bits of `words`, in increasing order.
#[inline(always)]
pub fn indices(words: &[u64]) -> impl Iterator<Item = usize> + '_ {
    words.iter().enumerate().flat_map(|(index, &word)| Ones(word).map(move |bit| 64 * index + bit))
}

/// Visits the positions of the set bits of `words`, in increasing order. Hot loops use it in place of [`indices`],
/// whose adaptors may not be inlined.
#[inline(always)]
pub fn for_each(words: &[u64], mut visit: impl FnMut(usize)) {
    for (index, &word) in words.iter().enumerate() {
        for bit in Ones(word) {
            visit(64 * index + bit);
        }
    }
}

/// The word whose lowest `count` bits are set; all of them from 64 on.
#[inline(always)]
pub fn lowest(count: usize) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count) - 1 }
}

/// The 64 bits of `words` from position `first`, reading zeros beyond either end.
#[inline(always)]
pub fn window(words: &[u64], first: isize) -> u64 {
    let word = |index: isize| u128::from(words.get(index as usize).copied().unwrap_or(0));
    ((word((first >> 6) + 1) << 64 | word(first >> 6)) >> (first & 63)) as u64
}

/// The positions of the set bits of one word, in increasing order.
#[derive(Clone, Copy, Debug)]
pub struct Ones(pub u64);

impl Iterator for Ones {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let word = self.0;
        self.0 &= word.wrapping_sub(1);
        (word != 0).then(|| word.trailing_zeros() as usize)
    }
}
