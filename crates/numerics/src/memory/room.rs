//! How much more memory this process can get. There are two kinds of limit.
//!
//! A cap on the *address space* (`ulimit -v` or `-d`) makes an allocation fail. A limit on *resident* memory (the
//! machine's, a control group's, SLURM's `--mem`) lets it succeed, and kills the process when the pages are touched. So
//! pages that have been granted and not yet touched count as used.

use super::allocator::{large_bytes_held, total_bytes_asked, unwatched};
use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate};

/// Work is refused while this much is still free, which lets it reach its next check, unwind and save.
pub(super) const MARGIN: f64 = 32e6;

static IS_NEAR_CAP: AtomicBool = AtomicBool::new(false);

/// Whether `bytes` more can be had, with the margin to spare.
pub fn has_room(bytes: f64) -> bool {
    let wanted = bytes + MARGIN;
    unwatched(|| has_address_room(wanted) && has_resident_room(wanted))
}

fn has_address_room(bytes: f64) -> bool {
    let room = address_room();
    IS_NEAR_CAP.store(room < 4.0 * MARGIN, Relaxed);
    // What `malloc` has kept of freed blocks counts against the cap, and yet can be had. But it may be kept for this
    // thread alone, so some of the margin must be free for all.
    room >= bytes || (room >= MARGIN / 2.0 && can_allocate(bytes))
}

/// Whether little address space was left at the last look. A thread's heap may then be unable to grow, and glibc gives
/// each small block a page of its own, so what is left goes many times as fast.
pub(super) fn is_near_cap() -> bool {
    IS_NEAR_CAP.load(Relaxed)
}

fn can_allocate(bytes: f64) -> bool {
    let Ok(layout) = Layout::from_size_align((bytes as usize).max(1), 1) else { return false };
    #[allow(unsafe_code)]
    // SAFETY: the size is not zero, and the block is freed with the layout that it was made with.
    unsafe {
        let block = std::hint::black_box(System.alloc(layout));
        if !block.is_null() {
            System.dealloc(block, layout);
        }
        !block.is_null()
    }
}

fn address_room() -> f64 {
    let [all, data] = system::address_caps();
    if all.min(data) == f64::INFINITY {
        return f64::INFINITY;
    }
    let used = system::usage();
    (all - used.mapped).min(data - used.writable)
}

/// What the system last said. Asking takes a few hundred microseconds.
struct Reading {
    time: Instant,
    total_asked: u64,
    room: f64,
}

/// Whether `bytes` more can be touched without the process being killed.
pub(super) fn has_resident_room(bytes: f64) -> bool {
    const FRESH: Duration = Duration::from_millis(100);
    // Nobody waits for this lock: after a fork, its holder may be gone.
    static LAST: Mutex<Option<Reading>> = Mutex::new(None);
    let is_ample = |last: &Reading| {
        let asked_since = total_bytes_asked().saturating_sub(last.total_asked) as f64;
        last.time.elapsed() < FRESH && 2.0 * (asked_since + bytes) < last.room
    };
    if LAST.try_lock().is_ok_and(|last| last.as_ref().is_some_and(is_ample)) {
        return true;
    }
    let mut reading = Reading { time: Instant::now(), total_asked: total_bytes_asked(), room: resident_room() };
    if reading.room < bytes {
        system::return_freed_pages();
        reading.room = resident_room();
    }
    let fits = reading.room >= bytes;
    if let Ok(mut last) = LAST.try_lock() {
        *last = Some(reading);
    }
    fits
}

fn resident_room() -> f64 {
    /// The share of a limit that is left when the kernel has had its page tables and its buffers.
    const USABLE: f64 = 0.98;
    let (Ok(mut machine), Ok(pid)) = (sysinfo::System::new(), sysinfo::get_current_pid()) else { return f64::INFINITY };
    machine.refresh_memory();
    let only_this = ProcessesToUpdate::Some(&[pid]);
    machine.refresh_processes_specifics(only_this, false, ProcessRefreshKind::nothing().without_tasks());

    let used = system::usage();
    let mut room = if machine.total_memory() > 0 { USABLE * machine.available_memory() as f64 } else { f64::INFINITY };
    // A group's cache of files is given up on demand, so only its `rss` counts.
    if let Some(group) = machine.process(pid).and_then(sysinfo::Process::cgroup_limits) {
        room = room.min(USABLE * group.total_memory as f64 - used.touched.max(group.rss as f64));
    }
    // Not every cluster enforces `--mem` by a control group. Zero stands for all of the node's.
    let megabytes = std::env::var("SLURM_MEM_PER_NODE").ok().and_then(|text| text.parse::<u32>().ok());
    if let Some(megabytes @ 1..) = megabytes {
        room = room.min(USABLE * f64::from(megabytes) * f64::from(1 << 20) - used.touched);
    }
    room - untouched(&used)
}

/// The bytes of our own blocks that have no page yet. The stacks and buffers that were idle before our first large
/// block will stay so.
fn untouched(used: &Usage) -> f64 {
    static IDLE: OnceLock<f64> = OnceLock::new();
    let all = used.writable - used.touched;
    let ours = large_bytes_held() as f64;
    let idle = IDLE.get_or_init(|| (all - ours).max(0.0));
    (all - idle).clamp(0.0, ours)
}

/// Whether there is address space for these bytes of stacks. glibc would also set aside 64 MB for each thread's
/// allocations, which under a cap leaves none for the work. So there it is told to let the threads share.
pub(crate) fn make_room_for_threads(stacks: f64) -> bool {
    const CAP_AN_ARENA: f64 = 4e9;
    let [cap, _] = system::address_caps();
    if cap.is_finite() {
        system::limit_arenas((cap / CAP_AN_ARENA).ceil() as i32);
    }
    address_room() >= stacks + MARGIN / 8.0
}

/// The bytes of this process.
#[derive(Default)]
struct Usage {
    mapped: f64,
    /// Of those, the private ones that can be written to.
    writable: f64,
    /// Of those, the ones that have a page.
    touched: f64,
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
mod system {
    use super::Usage;

    /// The caps on all mappings and on the writable ones.
    pub fn address_caps() -> [f64; 2] {
        [libc::RLIMIT_AS, libc::RLIMIT_DATA].map(|resource| {
            let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
            // SAFETY: it writes only to `limit`.
            unsafe { libc::getrlimit(resource, &raw mut limit) };
            if limit.rlim_cur == libc::RLIM_INFINITY { f64::INFINITY } else { limit.rlim_cur as f64 }
        })
    }

    pub fn usage() -> Usage {
        // SAFETY: it has no preconditions.
        let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as f64;
        let text = std::fs::read_to_string("/proc/self/statm").unwrap_or_default();
        let pages: Vec<f64> = text.split_whitespace().flat_map(str::parse).collect();
        let [size, resident, shared, _, _, data, ..] = pages[..] else { return Usage::default() };
        Usage { mapped: page * size, writable: page * data, touched: page * (resident - shared) }
    }

    pub fn return_freed_pages() {
        #[cfg(target_env = "gnu")]
        // SAFETY: it touches no block that is in use.
        unsafe {
            libc::malloc_trim(0);
        }
    }

    #[allow(unused_variables)]
    pub fn limit_arenas(count: i32) {
        #[cfg(target_env = "gnu")]
        // SAFETY: it changes only where later blocks come from.
        unsafe {
            libc::mallopt(libc::M_ARENA_MAX, count);
        }
    }
}

/// Other systems have no control groups, and tell of a cap only by failing.
#[cfg(not(target_os = "linux"))]
mod system {
    pub fn address_caps() -> [f64; 2] {
        [f64::INFINITY; 2]
    }

    pub fn usage() -> super::Usage {
        super::Usage::default()
    }

    pub fn return_freed_pages() {}

    pub fn limit_arenas(_: i32) {}
}
