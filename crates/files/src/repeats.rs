//! Finding the few equal items among many, for much less than sorting them or putting them in a map.

use cablefield_numerics::Bits;

/// The places of all the hashes that occur more than once, in order, and of about an eighth of the others.
fn candidates(hashes: &[u64]) -> impl Iterator<Item = usize> {
    let slots = (8 * hashes.len()).next_power_of_two();
    let slot = move |hash: u64| hash as usize & (slots - 1);
    let mut seen = Bits::new(slots);
    let mut seen_again = Bits::new(slots);
    for &hash in hashes {
        if seen.contains(slot(hash)) {
            seen_again.insert(slot(hash));
        }
        seen.insert(slot(hash));
    }
    (0..hashes.len()).filter(move |&place| seen_again.contains(slot(hashes[place])))
}

/// The places of the hashes that occur more than once, in groups of equal ones. Groups and places are in order.
pub fn repeats(hashes: &[u64]) -> Vec<Vec<usize>> {
    let mut found: Vec<(u64, usize)> = candidates(hashes).map(|place| (hashes[place], place)).collect();
    found.sort_unstable();
    let groups = found.chunk_by(|a, b| a.0 == b.0).filter(|group| group.len() > 1);
    let mut groups: Vec<Vec<usize>> = groups.map(|group| group.iter().map(|&(_, place)| place).collect()).collect();
    groups.sort_unstable();
    groups
}
