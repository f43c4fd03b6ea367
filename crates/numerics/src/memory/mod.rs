//! Running out of memory cleanly, and allocating large arrays cheaply.
//!
//! | what does not fit | what happens |
//! | --- | --- |
//! | an absurd size, known beforehand | [`require`] returns an error at once |
//! | an array from [`zeros`], [`collect`] or their like | the work [unwinds](crate::unwind) |
//! | many small allocations | the [`Allocator`] notices, and the work unwinds at its next [`check`] |
//! | any other large allocation | the allocator calls the program's [last resort](set_last_resort) |
//!
//! So no code estimates its needs. An array whose size follows the graph's is best made here.

mod allocator;
mod room;

use crate::{Error, Result, unwind};
pub(crate) use allocator::unwatched;
pub use allocator::{Allocator, check, set_last_resort};
pub use room::has_room;
pub(crate) use room::make_room_for_threads;
use std::fmt::Display;

/// Fails at once if `what` needs more bytes than this process can get. It is for work that would otherwise fill the
/// memory bit by bit before it failed.
pub fn require(bytes: f64, what: impl Display) -> Result<()> {
    if bytes < allocator::BETWEEN_LOOKS as f64 || has_room(bytes) { Ok(()) } else { Err(refusal(bytes, what)) }
}

fn refusal(bytes: f64, what: impl Display) -> Error {
    let amount = if bytes < 1e9 { format!("{:.0} MB", (bytes / 1e6).ceil()) } else { format!("{:.1} GB", bytes / 1e9) };
    Error::TooLarge(format!("{what} needs {amount} of memory, more than this process can still get"))
}

/// As [`require`], but it unwinds. It goes before arrays that another library makes.
pub fn make_sure_of(bytes: f64, what: impl Display) {
    require(bytes, what).unwrap_or_else(|error| unwind::raise(error));
}

/// What `attempt` allocates for `len` more values. It unwinds if they do not fit.
#[inline(never)]
fn allocate<T, A>(len: usize, attempt: impl FnOnce() -> Option<A>) -> A {
    const WHAT: &str = "the next array of this work";
    let bytes = len as f64 * size_of::<T>() as f64;
    let granted = require(bytes, WHAT).ok().and_then(|()| unwatched(attempt));
    // Another thread may have taken the same room meanwhile.
    check();
    granted.unwrap_or_else(|| unwind::raise(refusal(bytes, WHAT)))
}

/// Zeros whose pages cost nothing until they are touched.
pub fn zeros<T: bytemuck::Zeroable>(len: usize) -> Vec<T> {
    let mut values = allocate::<T, _>(len, || bytemuck::allocation::try_zeroed_vec(len).ok());
    prefer_huge_pages(&mut values);
    values
}

/// An empty vector with room for `len` values, in pages like those of [`zeros`].
pub fn room_for<T>(len: usize) -> Vec<T> {
    let mut values = Vec::new();
    reserve(&mut values, len);
    prefer_huge_pages(values.spare_capacity_mut());
    values
}

/// As `vec![value; len]`.
pub fn filled<T: Clone>(value: T, len: usize) -> Vec<T> {
    collect(std::iter::repeat_n(value, len))
}

/// As `to_vec`.
pub fn copy<T: Clone>(values: &[T]) -> Vec<T> {
    collect(values.iter().cloned())
}

/// As [`Vec::reserve`].
#[inline]
pub fn reserve<T>(values: &mut Vec<T>, more: usize) {
    if values.capacity() - values.len() < more {
        let more = more.max(values.len());
        allocate::<T, _>(more, || values.try_reserve_exact(more).ok());
    }
}

/// As [`Vec::push`].
#[inline]
pub fn push<T>(values: &mut Vec<T>, value: T) {
    reserve(values, 1);
    values.push(value);
}

/// As [`Iterator::collect`].
pub fn collect<T>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let items = items.into_iter();
    let (least, most) = items.size_hint();
    let mut values = room_for(least);
    if most == Some(least) {
        values.extend(items);
    } else {
        items.for_each(|item| push(&mut values, item));
    }
    values
}

/// Says that arrays over this many vertices will be made and freed again and again.
///
/// glibc gives back to the kernel whatever is free beyond twice the largest block that it has seen freed, and faulting
/// that in again can take as long as the work. So it is shown a large block, which is never touched.
pub fn expect_reuse(vertices: usize) {
    const BYTES_A_VERTEX: usize = 64;
    /// glibc takes no notice of a block beyond 32 MiB.
    const LARGEST: usize = 32_000_000;
    let bytes = vertices.saturating_mul(BYTES_A_VERTEX).min(LARGEST);
    let mut block = Vec::<u8>::new();
    if require(bytes as f64, "a block").is_ok() && unwatched(|| block.try_reserve_exact(bytes)).is_ok() {
        std::hint::black_box(&block);
    }
}

/// Faulting an array in by 4 kB pages takes longer than a sweep over it.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn prefer_huge_pages<T>(values: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let start = values.as_mut_ptr().cast::<u8>();
    let bytes = size_of_val(values);
    if bytes >= 2 * HUGE_PAGE {
        let skip = start.addr().next_multiple_of(HUGE_PAGE) - start.addr();
        let length = (bytes - skip) / HUGE_PAGE * HUGE_PAGE;
        // SAFETY: the range lies inside `values`, and this advice changes no content. Failure is harmless.
        unsafe { libc::madvise(start.wrapping_add(skip).cast(), length, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
fn prefer_huge_pages<T>(_: &mut [T]) {}

/// Starts to bring `values[index]` into the cache, if there is one. The processor's own guess starts afresh on each page.
#[inline(always)]
#[allow(unsafe_code, unused_variables)]
pub fn prefetch<T>(values: &[T], index: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, and it faults on no address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(values.as_ptr().wrapping_add(index).cast());
    }
}
