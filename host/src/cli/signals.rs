//! Ending a run tidily on Ctrl-C, a hangup or a request to terminate.

/// Makes those signals remove unfinished files and end the program.
pub fn handle() -> Result<(), ctrlc::Error> {
    keeping_ignored(|| {
        ctrlc::set_handler(|| {
            crate::files::remove_unfinished();
            std::process::exit(130);
        })
    })
}

/// `nohup` and a script's `&` shield a run by ignoring signals, which a new handler would undo.
#[cfg(unix)]
fn keeping_ignored<T>(set_handler: impl FnOnce() -> T) -> T {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills it.
    let is_ignored = |&signal: &libc::c_int| unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    };
    let ignored: Vec<_> =
        [libc::SIGHUP, libc::SIGINT, libc::SIGTERM].into_iter().filter(is_ignored).collect();
    let result = set_handler();
    for signal in ignored {
        // SAFETY: an ignored signal runs no code.
        unsafe { libc::signal(signal, libc::SIG_IGN) };
    }
    result
}

#[cfg(not(unix))]
fn keeping_ignored<T>(set_handler: impl FnOnce() -> T) -> T {
    set_handler()
}
