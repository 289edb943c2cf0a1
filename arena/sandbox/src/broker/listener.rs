//! The kernel's side of a broker: seccomp holds a system call until its listener answers.

#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::ffi::c_long;
use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;

use rustix::io::Errno;
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

pub struct Listener(OwnedFd);

/// A system call that waits for its answer.
pub struct Request {
    id: u64,
    pub thread: u32,
    pub call: c_long,
    pub arguments: [u64; 6],
}

impl Listener {
    /// Holds these calls of the calling thread, and of all that it starts. `None` if the system
    /// cannot do that, as in a container whose manager listens already.
    pub fn install(calls: &[c_long]) -> Option<Self> {
        let calls: BTreeMap<_, _> = calls.iter().map(|&call| (call, Vec::new())).collect();
        let architecture = std::env::consts::ARCH.try_into().ok()?;
        // The library has no action for a listener, so another one stands in for it.
        let filter =
            SeccompFilter::new(calls, SeccompAction::Allow, SeccompAction::Log, architecture);
        let mut steps = BpfProgram::try_from(filter.ok()?).ok()?;
        for step in steps.iter_mut().filter(|step| step.k == libc::SECCOMP_RET_LOG) {
            step.k = libc::SECCOMP_RET_USER_NOTIF;
        }
        rustix::thread::set_no_new_privs(true).ok()?;
        let program =
            libc::sock_fprog { len: steps.len() as u16, filter: steps.as_mut_ptr().cast() };
        let (mode, flags) = (libc::SECCOMP_SET_MODE_FILTER, libc::SECCOMP_FILTER_FLAG_NEW_LISTENER);
        // SAFETY: the steps have the kernel's layout, and outlive the call. What it returns is a
        // new descriptor that nothing else owns.
        unsafe {
            let listener = libc::syscall(libc::SYS_seccomp, mode, flags, &raw const program);
            (listener >= 0).then(|| Self(OwnedFd::from_raw_fd(listener as i32)))
        }
    }

    /// For a listener that is ready to read. `None` if the caller has gone meanwhile.
    pub fn receive(&self) -> Option<Request> {
        // SAFETY: zeroes are a valid `seccomp_notif`, which is all that the call writes.
        let found = unsafe {
            let mut found: libc::seccomp_notif = std::mem::zeroed();
            let result =
                libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut found);
            (result == 0).then_some(found)
        }?;
        let (call, arguments) = (found.data.nr.into(), found.data.args);
        Some(Request { id: found.id, thread: found.pid, call, arguments })
    }

    /// Makes the call return this, without running it.
    pub fn answer(&self, request: &Request, result: Result<(), Errno>) {
        let error = result.err().map_or(0, |error| -error.raw_os_error());
        self.respond(request, error, 0);
    }

    /// Lets the call run, under the caller's other restrictions.
    pub fn let_run(&self, request: &Request) {
        self.respond(request, 0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32);
    }

    fn respond(&self, request: &Request, error: i32, flags: u32) {
        let answer = libc::seccomp_notif_resp { id: request.id, val: 0, error, flags };
        // SAFETY: the call only reads `answer`. It fails if the caller has gone.
        unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &answer) };
    }

    /// Hands the listener to the process at the socket's other end.
    pub fn send(self, socket: &UnixStream) -> io::Result<()> {
        let (mut space, own) =
            ([MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))], [self.as_fd()]);
        let mut control = SendAncillaryBuffer::new(&mut space);
        control.push(SendAncillaryMessage::ScmRights(&own));
        sendmsg(socket, &[IoSlice::new(&[0])], &mut control, SendFlags::empty())?;
        Ok(())
    }

    /// The listener that has been sent, if one has.
    pub fn take(socket: &UnixStream) -> Option<Self> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let flags = RecvFlags::DONTWAIT | RecvFlags::CMSG_CLOEXEC;
        recvmsg(socket, &mut [IoSliceMut::new(&mut [0])], &mut control, flags).ok()?;
        control.drain().find_map(|message| match message {
            RecvAncillaryMessage::ScmRights(mut sent) => sent.next().map(Self),
            _ => None,
        })
    }
}

impl AsFd for Listener {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
