//! The hash tables of a lazy soup, which grow with the cluster and must not abort when the memory is full.

use cablefield_numerics::{Result, memory};
use rustc_hash::FxHashMap;
use std::hash::Hash;

/// A table keeps this much room from one soup to the next. Emptying it takes time in proportion.
const ROOM_KEPT: usize = 1 << 13;

/// With no values, it is a set.
pub(super) type Table<K, V = ()> = FxHashMap<K, V>;

pub(super) fn empty<K: Hash + Eq, V>(table: &mut Table<K, V>) {
    table.clear();
    table.shrink_to(ROOM_KEPT);
}

/// Makes room in a table for this many more entries, or fails if the memory has none.
#[inline]
pub(super) fn make_room<K: Hash + Eq, V>(table: &mut Table<K, V>, more: usize) -> Result<()> {
    if table.capacity() - table.len() < more {
        // A table that has just grown may be less than half full.
        memory::require(2.5 * ((table.len() + more) * size_of::<(K, V)>()) as f64, "this cluster")?;
        table.reserve(more);
    }
    Ok(())
}
