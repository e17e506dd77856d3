//! Sets up the process of a hub or an agent.

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// A push member takes two sockets, or about 30 without HTTP/2, and containerd gives a container a soft limit of 1,024.
pub fn raise_open_file_limit() {
    let Rlimit { maximum, .. } = getrlimit(Resource::Nofile);
    if let Err(error) = setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum }) {
        tracing::warn!(%error, "could not raise the limit on open files");
    }
}

/// glibc makes up to eight arenas for each core, and what one frees no other can use. Tasks move between threads, so
/// that nearly doubles a hub's heap. This has effect only before a second thread starts.
#[cfg(target_env = "gnu")]
pub fn limit_malloc_arenas() {
    let cores = std::thread::available_parallelism().map_or(1, std::num::NonZero::get);
    let arenas = (cores / 2).clamp(1, 4) as libc::c_int;
    #[allow(unsafe_code, reason = "it takes two numbers, and locks the allocator while it sets one")]
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, arenas);
    }
}

#[cfg(not(target_env = "gnu"))]
pub fn limit_malloc_arenas() {}
