//! The allocator that sees every allocation, so that no code has to estimate its own needs.
//!
//! An allocator may not unwind, and Rust aborts if it returns nothing. So it acts early: when less than the margin is
//! left it raises a flag, and the work unwinds at its next [`check`]. Only if a large allocation would leap over the
//! margin, or no check comes, does it call the program's [last resort](set_last_resort).

use super::room::{MARGIN, has_resident_room, has_room, is_near_cap};
use crate::{Error, unwind};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{PoisonError, RwLock};

/// A block of this size is large. A thread reports its smaller ones when they add up to it.
const LARGE: usize = 1 << 16;

/// The room is looked at each time that this many bytes have been asked for.
pub(super) const BETWEEN_LOOKS: u64 = 1 << 22;

static TOTAL_ASKED: AtomicU64 = AtomicU64::new(0);
static LARGE_HELD: AtomicUsize = AtomicUsize::new(0);
static IS_SHORT: AtomicBool = AtomicBool::new(false);
static LAST_RESORT: RwLock<fn(&str)> = RwLock::new(|_| ());

const EXHAUSTED: &str = "the work needs more memory than this process can get";

thread_local! {
    static UNREPORTED: Cell<usize> = const { Cell::new(0) };
    static IS_UNWATCHED: Cell<bool> = const { Cell::new(false) };
}

/// The system's allocator, under watch: work whose many small allocations fill the memory ends with
/// [`Error::TooLarge`], as work with one large array does under any allocator.
///
/// ```
/// # mod cablefield { pub use cablefield_numerics::memory::Allocator; }
/// #[global_allocator]
/// static ALLOCATOR: cablefield::Allocator = cablefield::Allocator;
/// # fn main() {}
/// ```
pub struct Allocator;

#[allow(unsafe_code)]
// SAFETY: each method passes its arguments to the system's allocator and returns that one's block. None unwinds.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        watch(0, layout.size(), || unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        watch(0, layout.size(), || unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        watch(layout.size(), size, || unsafe { System.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        release(layout.size());
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

#[inline]
fn release(size: usize) {
    if size >= LARGE {
        LARGE_HELD.fetch_sub(size, Relaxed);
    }
}

/// Lets `allocate` take a block from one size to another, and counts it.
#[inline]
fn watch(old_size: usize, size: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    let growth = size.saturating_sub(old_size);
    if growth as u64 >= BETWEEN_LOOKS {
        look_before(growth);
    }
    let block = allocate();
    if block.is_null() {
        give_up();
        return block;
    }
    release(old_size);
    if size >= LARGE {
        LARGE_HELD.fetch_add(size, Relaxed);
    }
    let unreported = UNREPORTED.get() + growth;
    if unreported < LARGE {
        UNREPORTED.set(unreported);
    } else {
        UNREPORTED.set(0);
        report(unreported as u64);
    }
    block
}

/// Gives up before a block takes more than half of the margin. As `extern "C"`, this and the next two cannot unwind.
#[cold]
extern "C" fn look_before(bytes: usize) {
    if !IS_UNWATCHED.get() && !has_room(bytes as f64 - MARGIN / 2.0) {
        give_up();
    }
}

/// Adds to the total, and now and then looks at the room.
#[cold]
extern "C" fn report(bytes: u64) {
    let before = TOTAL_ASKED.fetch_add(bytes, Relaxed);
    let gap = if is_near_cap() { BETWEEN_LOOKS / 32 } else { BETWEEN_LOOKS };
    let is_due = (before + bytes) / gap > before / gap;
    if !is_due {
        return;
    }
    if IS_UNWATCHED.get() {
        // This may be a look's own allocation, so the next check looks instead.
        IS_SHORT.store(true, Relaxed);
        return;
    }
    if has_room(0.0) {
        return;
    }
    IS_SHORT.store(true, Relaxed);
    if !unwatched(|| has_resident_room(MARGIN / 4.0)) {
        give_up();
    }
}

#[cold]
extern "C" fn give_up() {
    if !IS_UNWATCHED.get() {
        let last_resort = *LAST_RESORT.read().unwrap_or_else(PoisonError::into_inner);
        unwatched(|| last_resort(EXHAUSTED));
    }
}

/// Does `job` with its allocations counted and no more: it deals with their failure itself.
pub(crate) fn unwatched<T>(job: impl FnOnce() -> T) -> T {
    let before = IS_UNWATCHED.replace(true);
    let result = job();
    IS_UNWATCHED.set(before);
    result
}

/// Sets what is called, with a message, on a thread that can neither go on nor unwind. It may end the process, or keep
/// the thread for ever. If it returns, the process will be aborted or killed.
pub fn set_last_resort(last_resort: fn(&str)) {
    *LAST_RESORT.write().unwrap_or_else(PoisonError::into_inner) = last_resort;
}

/// Unwinds if memory is nearly used up. It costs one load, and [`threads`](crate::threads) calls it before each piece.
#[inline]
pub fn check() {
    if IS_SHORT.load(Relaxed) {
        confirm_shortage();
    }
}

#[cold]
fn confirm_shortage() {
    if !has_room(0.0) {
        unwind::raise(Error::TooLarge(EXHAUSTED.to_string()));
    }
    IS_SHORT.store(false, Relaxed);
}

/// The bytes that have ever been asked for, whether or not they were freed since.
pub(super) fn total_bytes_asked() -> u64 {
    TOTAL_ASKED.load(Relaxed)
}

/// The bytes of the large blocks that are in use.
pub(super) fn large_bytes_held() -> usize {
    LARGE_HELD.load(Relaxed)
}
