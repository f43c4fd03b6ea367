//! How the process ends when it is not by its own choice: on a signal, or with no memory left.

use signal_hook::{consts, flag};
use std::fmt::Display;
use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// The exit status for bad input, and for work that does not fit.
pub(super) const REFUSED: u8 = 2;

/// Prints a line on standard error. After a hang-up there is none, which is no reason to fail.
pub(super) fn complain(line: impl Display) {
    _ = writeln!(std::io::stderr(), "{line}");
}

/// The allocator's last resort. Every file is whole at all times, so nothing that was written is lost.
pub(super) fn exit_for_want_of_memory(message: &str) {
    complain(format_args!("error: {message}"));
    cablefield_files::remove_unfinished_files();
    std::process::exit(REFUSED.into());
}

/// Makes the signals that users, terminals and queues send raise a flag, and no longer kill the process.
pub(super) fn raise_on_signals(raised: &Arc<AtomicBool>) {
    let follow = |signal| flag::register(signal, raised.clone()).expect("these signals can be caught");
    follow(consts::SIGINT);
    follow(consts::SIGTERM);
    #[cfg(unix)]
    {
        follow(consts::SIGUSR1);
        // Under `nohup`, the run is meant to go on.
        if !is_ignored(consts::SIGHUP) {
            follow(consts::SIGHUP);
        }
    }
}

#[cfg(unix)]
#[allow(unsafe_code)]
fn is_ignored(signal: i32) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}
