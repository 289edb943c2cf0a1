//! The files and system calls that a confined build may use.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use libc::*;
use seccompiler::SeccompCmpOp::{self, MaskedEq, Ne};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCondition, SeccompFilter, SeccompRule,
};

use super::BuildSandbox;
use crate::broker::{self, LANDLOCK_WITH_SIGNALS, Listener, MODE_CALLS};
use crate::{drop_privileges, files, system};

/// The system's compilers, headers and libraries. Nothing here is about a user.
const SYSTEM: &str = "/bin /lib /lib64 /nix/store /usr/bin /usr/include /usr/lib /usr/lib64 \
    /usr/libexec /usr/share /usr/local/bin /usr/local/include /usr/local/lib /usr/local/libexec \
    /dev/random /dev/urandom /proc/cpuinfo /proc/meminfo /proc/stat /sys/devices/system/cpu \
    /sys/fs/cgroup";
/// How the names of the toolchains' settings in `/etc` start.
const SETTINGS: [&str; 6] = ["ld.so.", "java", "fpc", "fppkg", "clang", "crypto-policies"];

/// The network, other processes, and what Landlock does not cover.
#[rustfmt::skip]
const DENIED: &[c_long] = &[
    SYS_socket, SYS_connect, SYS_io_uring_setup, SYS_setsid, SYS_unshare, SYS_setns, SYS_ptrace,
    SYS_process_vm_readv, SYS_process_vm_writev, SYS_pidfd_getfd, SYS_setpriority, SYS_ioprio_set,
    SYS_sched_setaffinity, SYS_sched_setscheduler, SYS_sched_setparam, SYS_sched_setattr,
    SYS_keyctl, SYS_add_key, SYS_request_key, SYS_bpf, SYS_perf_event_open, SYS_truncate,
    SYS_fallocate, SYS_shmget, SYS_shmat, SYS_shmctl, SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl,
    SYS_semget, SYS_semop, SYS_semtimedop, SYS_semctl, SYS_mq_open, SYS_mq_unlink, SYS_openat2,
    FCHMODAT2,
];
/// Landlock keeps these within the sandbox only from version 6.
const SIGNALS: &[c_long] = &[
    SYS_kill,
    SYS_tkill,
    SYS_tgkill,
    SYS_rt_sigqueueinfo,
    SYS_rt_tgsigqueueinfo,
    SYS_pidfd_send_signal,
];

/// Landlock does not protect a file's owner, dates or attributes. Build tools set those of
/// their own files and stop if they cannot, so these calls succeed and do nothing.
#[rustfmt::skip]
const IGNORED: &[c_long] = &[
    SYS_fchown, SYS_fchownat, SYS_utimensat, SYS_setxattr, SYS_lsetxattr,
    SYS_fsetxattr, SETXATTRAT, SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr, REMOVEXATTRAT,
    FILE_SETATTR,
    #[cfg(target_arch = "x86_64")] SYS_chown,
    #[cfg(target_arch = "x86_64")] SYS_lchown,
    #[cfg(target_arch = "x86_64")] SYS_utime,
    #[cfg(target_arch = "x86_64")] SYS_utimes,
    #[cfg(target_arch = "x86_64")] SYS_futimesat,
];
/// Recent calls, which have the same number on every architecture.
const FCHMODAT2: c_long = 452;
const SETXATTRAT: c_long = 463;
const REMOVEXATTRAT: c_long = 466;
const FILE_SETATTR: c_long = 469;
/// On x86-64, a call's number with this bit set is the same call in the x32 ABI.
const X32: c_long = 0x4000_0000;

/// Confines the calling thread, and all that it starts, which must stay in the process `group`.
/// Gives the listener for its broker.
pub fn restrict_thread(sandbox: &BuildSandbox, group: u32) -> Result<Option<Listener>> {
    let mut readable: Vec<PathBuf> = SYSTEM.split_whitespace().map(PathBuf::from).collect();
    readable.extend(files::settings(&SETTINGS));
    readable.extend_from_slice(sandbox.toolchain);
    files::allow_only(&readable, &[sandbox.folder])?;
    files::check_access([sandbox.folder])?;
    drop_privileges()?;
    if !system::has_seccomp() {
        return Ok(None);
    }
    let brokered = [MODE_CALLS, &broker::calls_for_old_kernels()].concat();
    let listener = Listener::install(&brokered);
    restrict_calls(group, listener.as_ref().map_or(&[], |_| &brokered))?;
    Ok(listener)
}

type Calls = BTreeMap<c_long, Vec<SeccompRule>>;

fn restrict_calls(group: u32, brokered: &[c_long]) -> Result<()> {
    let always = |calls: &[c_long]| calls.iter().map(|&call| (call, Vec::new())).collect::<Calls>();
    // Before version 3, Landlock lets a file that may only be read be truncated as it is opened.
    let truncating_read =
        |flags| when(flags, MaskedEq((O_ACCMODE | O_TRUNC) as u64), (O_RDONLY | O_TRUNC) as u64);
    let mut denied = always(DENIED);
    denied.extend([
        (SYS_setpgid, when(1, Ne, group.into())?),
        (SYS_prlimit64, when(0, Ne, 0)?),
        // A datagram socket can send to an address, even if it was made as one of a pair.
        (SYS_socketpair, when(1, MaskedEq(0b110), SOCK_DGRAM as u64)?),
        (SYS_openat, truncating_read(2)?),
        #[cfg(target_arch = "x86_64")]
        (SYS_open, truncating_read(1)?),
    ]);
    if system::landlock_version() < LANDLOCK_WITH_SIGNALS {
        denied.extend(always(SIGNALS));
    }
    let mut ignored = always(&[IGNORED, MODE_CALLS].concat());
    for call in brokered {
        denied.remove(call);
        ignored.remove(call);
        if cfg!(target_arch = "x86_64") {
            denied.insert(call | X32, Vec::new());
        }
    }
    answer(denied, ENOSYS)?;
    answer(ignored, 0)
}

/// Makes these calls return this error number without running.
fn answer(mut calls: Calls, errno: c_int) -> Result<()> {
    if cfg!(target_arch = "x86_64") {
        calls.extend(calls.clone().into_keys().map(|call| (call | X32, Vec::new())));
    }
    let (otherwise, action) = (SeccompAction::Allow, SeccompAction::Errno(errno as u32));
    let filter = SeccompFilter::new(calls, otherwise, action, std::env::consts::ARCH.try_into()?)?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}

fn when(argument: u8, test: SeccompCmpOp, value: u64) -> Result<Vec<SeccompRule>> {
    let condition = SeccompCondition::new(argument, SeccompCmpArgLen::Dword, test, value)?;
    Ok(vec![SeccompRule::new(vec![condition])?])
}
