//! The system calls that a contestant may make, enforced by seccomp. Any other fails with
//! `ENOSYS`, which makes a C library fall back on an older call where there is one.

use std::collections::BTreeMap;

use anyhow::Result;
use libc::*;
use seccompiler::SeccompCmpOp::{self, Eq, MaskedEq, Ne};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCondition, SeccompFilter, SeccompRule,
};

use super::broker::LANDLOCK_WITH_SIGNALS;
use super::{Guest, system};

/// The `libc` crate lacks these two numbers on aarch64, where the C library uses both.
pub const RENAMEAT: c_long = cfg_select! { target_arch = "x86_64" => SYS_renameat, _ => 38 };
const GETRLIMIT: c_long = cfg_select! { target_arch = "x86_64" => SYS_getrlimit, _ => 163 };

/// Memory, time, own signals, and the files that Landlock lets through. Every entry lengthens the
/// start of every game.
#[rustfmt::skip]
const EVERY_GUEST: &[c_long] = &[
    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_lseek, SYS_close,
    SYS_fstat, SYS_newfstatat, SYS_statx, SYS_getdents64, SYS_getcwd, SYS_mkdirat, SYS_unlinkat, SYS_renameat2,
    RENAMEAT, SYS_faccessat, SYS_faccessat2, SYS_readlinkat, SYS_statfs, SYS_fstatfs,
    SYS_ftruncate, SYS_fsync, SYS_fdatasync, SYS_dup, SYS_dup3, SYS_recvfrom, SYS_sendto,
    SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync, SYS_brk, SYS_futex, SYS_membarrier,
    SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_clock_nanosleep, SYS_nanosleep, SYS_getrusage,
    SYS_times, SYS_setitimer, SYS_getitimer, SYS_ppoll, SYS_pselect6, SYS_sched_yield, SYS_sched_getaffinity,
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_sigaltstack, SYS_restart_syscall,
    SYS_getpid, SYS_gettid, SYS_getrandom, SYS_exit, SYS_exit_group,
    #[cfg(target_arch = "x86_64")] SYS_creat,
    #[cfg(target_arch = "x86_64")] SYS_mkdir,
    #[cfg(target_arch = "x86_64")] SYS_rmdir,
    #[cfg(target_arch = "x86_64")] SYS_unlink,
    #[cfg(target_arch = "x86_64")] SYS_rename,
    #[cfg(target_arch = "x86_64")] SYS_stat,
    #[cfg(target_arch = "x86_64")] SYS_lstat,
    #[cfg(target_arch = "x86_64")] SYS_access,
    #[cfg(target_arch = "x86_64")] SYS_readlink,
    #[cfg(target_arch = "x86_64")] SYS_dup2,
    #[cfg(target_arch = "x86_64")] SYS_poll,
    #[cfg(target_arch = "x86_64")] SYS_select,
    #[cfg(target_arch = "x86_64")] SYS_pause,
];

/// The C library takes these never to fail. If one were refused, its caller would go on with an
/// error number or with uninitialised memory: `qsort` picks its algorithm by `sysinfo`.
#[rustfmt::skip]
const UNCHECKED: &[c_long] = &[
    SYS_sysinfo, SYS_uname, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_getppid, SYS_getpgid,
    SYS_getcpu, SYS_umask, GETRLIMIT,
    #[cfg(target_arch = "x86_64")] SYS_getpgrp,
    #[cfg(target_arch = "x86_64")] SYS_alarm,
    #[cfg(target_arch = "x86_64")] SYS_time,
];

/// What a program needs to start, and a runtime to manage its threads and children.
#[rustfmt::skip]
const COMMANDS: &[c_long] = &[
    SYS_execve, SYS_wait4, SYS_waitid, SYS_set_tid_address, SYS_set_robust_list, SYS_rseq,
    SYS_getresuid, SYS_getresgid, SYS_getgroups, SYS_getsid, SYS_getpriority, SYS_sched_getparam,
    SYS_sched_getscheduler, SYS_sched_get_priority_max, SYS_sched_get_priority_min, SYS_capget,
    SYS_chdir, SYS_fchdir, SYS_symlinkat, SYS_linkat,
    SYS_flock, SYS_preadv, SYS_pwritev, SYS_close_range, SYS_pipe2, SYS_mincore,
    SYS_eventfd2, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait, SYS_timerfd_create, SYS_timerfd_settime,
    SYS_timer_create, SYS_timer_settime, SYS_timer_delete,
    SYS_rt_sigsuspend, SYS_rt_sigtimedwait, SYS_rt_sigpending,
    SYS_getsockname, SYS_getsockopt, SYS_shutdown, SYS_recvmsg,
    #[cfg(target_arch = "x86_64")] SYS_arch_prctl,
    #[cfg(target_arch = "x86_64")] SYS_fork,
    #[cfg(target_arch = "x86_64")] SYS_vfork,
    #[cfg(target_arch = "x86_64")] SYS_link,
    #[cfg(target_arch = "x86_64")] SYS_symlink,
    #[cfg(target_arch = "x86_64")] SYS_pipe,
    #[cfg(target_arch = "x86_64")] SYS_epoll_wait,
];

pub fn restrict(guest: &Guest) -> Result<()> {
    if !system::has_seccomp() {
        return Ok(());
    }
    let always = |&call: &c_long| (call, Vec::new());
    let mut allowed: BTreeMap<_, _> = EVERY_GUEST.iter().chain(UNCHECKED).map(always).collect();
    let own = u64::from(std::process::id());
    allowed.extend([
        (SYS_openat, truncating_only_to_write(2)?),
        #[cfg(target_arch = "x86_64")]
        (SYS_open, truncating_only_to_write(1)?),
        (SYS_kill, when(&[(0, Eq, own)])?),
        (SYS_tgkill, when(&[(0, Eq, own)])?),
        (SYS_prlimit64, when(&[(0, Eq, 0)])?),
        // An owner of a file gets a signal when the file is ready, and could be any process.
        (SYS_fcntl, when(&[(1, Ne, F_SETOWN as u64), (1, Ne, F_SETOWN_EX)])?),
        (SYS_ioctl, when(&[(1, MaskedEq(!0xff), TERMINAL_IOCTLS)])?),
    ]);
    if let Guest::Command { has_broker, .. } = guest {
        allowed.extend(COMMANDS.iter().map(always));
        let escapes = CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNS | CLONE_NEWNET | CLONE_PARENT;
        allowed.extend([
            (SYS_clone, when(&[(0, MaskedEq(escapes as u64), 0)])?),
            (SYS_prctl, when(&[(0, Ne, PR_SET_PDEATHSIG as u64)])?),
            // A stream pair reaches nothing but itself.
            (
                SYS_socketpair,
                when(&[(0, Eq, AF_UNIX as u64), (1, MaskedEq(0xf), SOCK_STREAM as u64)])?,
            ),
        ]);
        // .NET sets each new thread's affinity to that of its process, and gives up if it cannot.
        // This first filter makes the call do nothing and succeed.
        let ignored = BTreeMap::from([always(&SYS_sched_setaffinity)]);
        apply(ignored, SeccompAction::Allow, SeccompAction::Errno(0))?;
        allowed.extend([always(&SYS_sched_setaffinity)]);
        if system::landlock_version() >= LANDLOCK_WITH_SIGNALS {
            allowed.extend([SYS_kill, SYS_tgkill, SYS_tkill].iter().map(always));
        } else if *has_broker {
            allowed.extend([always(&SYS_kill)]);
        }
    }
    apply(allowed, SeccompAction::Errno(ENOSYS as u32), SeccompAction::Allow)
}

fn apply(
    listed: BTreeMap<c_long, Vec<SeccompRule>>,
    if_not_listed: SeccompAction,
    if_listed: SeccompAction,
) -> Result<()> {
    let arch = std::env::consts::ARCH.try_into()?;
    let filter = SeccompFilter::new(listed, if_not_listed, if_listed, arch)?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}

const F_SETOWN_EX: u64 = 15;
/// This group holds `isatty` and close-on-exec. No terminal can be opened, so the rest is harmless.
const TERMINAL_IOCTLS: u64 = 0x5400;

/// Before Linux 6.2, Landlock lets `O_TRUNC` empty a file that is opened only for reading.
fn truncating_only_to_write(flags: u8) -> Result<Vec<SeccompRule>> {
    let tests = [(O_TRUNC, 0), (O_ACCMODE, O_WRONLY), (O_ACCMODE, O_RDWR)];
    let rules = tests.map(|(mask, value)| when(&[(flags, MaskedEq(mask as u64), value as u64)]));
    Ok(rules.into_iter().collect::<Result<Vec<_>>>()?.concat())
}

/// One rule. Each numbered argument must match its comparison.
fn when(conditions: &[(u8, SeccompCmpOp, u64)]) -> Result<Vec<SeccompRule>> {
    let condition = |(argument, test, value): &(u8, SeccompCmpOp, u64)| {
        SeccompCondition::new(*argument, SeccompCmpArgLen::Dword, test.clone(), *value)
    };
    Ok(vec![SeccompRule::new(conditions.iter().map(condition).collect::<Result<_, _>>()?)?])
}
