//! Refusing what cannot fit before allocating it, and allocating large arrays cheaply.

use crate::{Error, Result};

/// Requests below this size are granted without asking the system.
const SMALL: f64 = 256e6;

/// Fails at once, with both figures, if `what` needs more bytes than this process can get.
pub fn require(bytes: f64, what: impl std::fmt::Display) -> Result<()> {
    if bytes < SMALL {
        return Ok(());
    }
    let available = sysinfo::System::new().map_or(u64::MAX, |mut system| {
        system.refresh_memory();
        system.available_memory().min(system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory))
    }) as f64;
    let refusal = |limit: String| Error::TooLarge(format!("{what} needs {:.1} GB of memory, {limit}", bytes / 1e9));
    if bytes > available {
        return Err(refusal(format!("and {:.1} GB is available", available / 1e9)));
    }
    // Reserving touches no page, and finds a cap on the address space.
    Vec::<u8>::new().try_reserve_exact(bytes as usize).map_err(|_| refusal("more than this process may use".into()))
}

/// Zeros whose pages cost nothing until they are touched.
pub fn zeros<T: bytemuck::Zeroable>(len: usize) -> Vec<T> {
    let mut values = bytemuck::zeroed_vec(len);
    prefer_huge_pages(&mut values);
    values
}

/// An empty vector with room for `len` values, in pages like those of [`zeros`].
pub fn room_for<T>(len: usize) -> Vec<T> {
    let mut values = Vec::with_capacity(len);
    prefer_huge_pages(values.spare_capacity_mut());
    values
}

/// Faulting an array in by 4 kB pages takes longer than a sweep over it.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn prefer_huge_pages<T>(values: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let (start, bytes) = (values.as_mut_ptr().cast::<u8>(), size_of_val(values));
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
