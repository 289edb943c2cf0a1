//! Only Linux has a broker, so elsewhere these types have no values.

use std::os::fd::BorrowedFd;
use std::os::unix::net::UnixStream;
use std::path::Path;

pub enum Listener {}

impl Listener {
    pub fn take(_socket: &UnixStream) -> Option<Self> {
        None
    }
}

pub enum Broker {}

impl Broker {
    pub fn new(listener: Listener, _folder: &Path, _group: u32) -> Self {
        match listener {}
    }

    pub(super) fn listener(&self) -> BorrowedFd<'_> {
        match *self {}
    }

    pub(super) fn answer_next(&self) {
        match *self {}
    }
}
