//! What stands in for SocketCAN off Linux: it is never there.

use std::collections::VecDeque;
use std::io;

use acnet_can::Frame;

use crate::{Error, Filter, Received};

pub(crate) fn namespace() -> Option<String> {
    None
}

pub(crate) fn are_up(_: &[String]) -> bool {
    false
}

pub(crate) fn prepare(_: &str, _: bool) -> Result<(), Error> {
    Err(Error::NoKernelCan)
}

#[derive(Debug)]
pub(crate) enum Socket {}

impl Socket {
    pub(crate) fn open(_: &str, _: bool, _: &[Filter]) -> Result<Socket, Error> {
        Err(Error::NoKernelCan)
    }

    pub(crate) fn carries_fd(&self) -> bool {
        match *self {}
    }

    pub(crate) async fn receive(&self, _: &mut VecDeque<Received>) -> io::Result<()> {
        match *self {}
    }

    pub(crate) fn read(&self, _: &mut VecDeque<Received>) -> io::Result<bool> {
        match *self {}
    }

    pub(crate) fn send(&self, _: &[Frame]) -> io::Result<usize> {
        match *self {}
    }
}
