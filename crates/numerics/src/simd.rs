//! The choice of instruction set, made at run time.
//!
//! Code under [`vectorized!`](crate::vectorized) is compiled once for each set. Every function that it calls with
//! vectors must be `#[inline(always)]`, closures too: otherwise it is ten times slower. `.ci/inlining` checks it.

pub use fearless_simd::{Level, dispatch};
use std::cell::Cell;
use std::sync::LazyLock;

thread_local!(static CHOSEN: Cell<Option<Level>> = const { Cell::new(None) });

/// The instruction sets of this processor with their names, best first.
pub fn available() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let levels = [
        best.as_avx512().map(|token| ("avx512", Level::Avx512(token))),
        best.as_avx2().map(|token| ("avx2", Level::Avx2(token))),
        best.as_sse4_2().map(|token| ("sse4.2", Level::Sse4_2(token))),
        Some(("baseline", Level::baseline())),
    ];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let levels = [Some(("baseline", best))];
    levels.into_iter().flatten().collect()
}

/// The best instruction set, or the one that the variable `CABLEFIELD_SIMD` names if this processor has it.
#[inline]
pub fn level() -> Level {
    static DEFAULT: LazyLock<Level> = LazyLock::new(|| {
        let wanted = std::env::var("CABLEFIELD_SIMD").unwrap_or_default();
        available().into_iter().find(|(name, _)| *name == wanted).map_or_else(Level::new, |(_, level)| level)
    });
    CHOSEN.get().unwrap_or_else(|| *DEFAULT)
}

/// Runs `job` with this thread held to one instruction set.
pub fn with_level<T>(level: Level, job: impl FnOnce() -> T) -> T {
    let before = CHOSEN.replace(Some(level));
    let result = job();
    CHOSEN.set(before);
    result
}

/// Evaluates `simd => expression` with the instruction set of [`simd::level`](crate::simd::level).
#[macro_export]
macro_rules! vectorized {
    ($simd:pat => $work:expr) => { $crate::simd::dispatch!($crate::simd::level(), $simd => $work) };
}
