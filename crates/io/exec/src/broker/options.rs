//! A socket's options of SOL_CAN_RAW.

use std::collections::BTreeMap;

use acnet_bus::Filter;
use acnet_can::{Frame, Kind};
use nix::libc::{
    CAN_ERR_MASK, CAN_RAW_ERR_FILTER, CAN_RAW_FD_FRAMES, CAN_RAW_FILTER, CAN_RAW_JOIN_FILTERS,
    CAN_RAW_LOOPBACK, CAN_RAW_RECV_OWN_MSGS,
};
use rustix::io::Errno;

#[derive(Debug)]
pub(super) struct Options {
    filters: Vec<Filter>,
    /// Every other option, by its name.
    numbers: BTreeMap<i32, u32>,
}

impl Default for Options {
    fn default() -> Options {
        let off = [CAN_RAW_ERR_FILTER, CAN_RAW_RECV_OWN_MSGS, CAN_RAW_FD_FRAMES, CAN_RAW_JOIN_FILTERS];
        let numbers = off.into_iter().map(|name| (name, 0)).chain([(CAN_RAW_LOOPBACK, 1)]).collect();
        Options { filters: vec![Filter::ALL], numbers }
    }
}

impl Options {
    pub(super) fn set(&mut self, name: i32, value: &[u8]) -> Result<(), Errno> {
        if name == CAN_RAW_FILTER {
            let (pairs, []) = value.as_chunks::<8>() else { return Err(Errno::INVAL) };
            let filter = |&[a, b, c, d, mask @ ..]: &[u8; 8]| Filter {
                id: u32::from_ne_bytes([a, b, c, d]),
                mask: u32::from_ne_bytes(mask),
            };
            self.filters = pairs.iter().map(filter).collect();
        } else {
            let number = self.numbers.get_mut(&name).ok_or(Errno::NOPROTOOPT)?;
            let kept_bits = if name == CAN_RAW_ERR_FILTER { CAN_ERR_MASK } else { u32::MAX };
            *number = u32::from_ne_bytes(value.try_into().map_err(|_| Errno::INVAL)?) & kept_bits;
        }
        Ok(())
    }

    pub(super) fn get(&self, name: i32) -> Result<Vec<u8>, Errno> {
        if name == CAN_RAW_FILTER {
            Ok(self.filters.iter().flat_map(|it| [it.id, it.mask]).flat_map(u32::to_ne_bytes).collect())
        } else {
            Ok(self.numbers.get(&name).ok_or(Errno::NOPROTOOPT)?.to_ne_bytes().into())
        }
    }

    fn is_on(&self, name: i32) -> bool {
        self.numbers.get(&name).is_some_and(|&number| number != 0)
    }

    pub(super) fn loops_back(&self) -> bool {
        self.is_on(CAN_RAW_LOOPBACK)
    }

    pub(super) fn receives_own(&self) -> bool {
        self.is_on(CAN_RAW_RECV_OWN_MSGS)
    }

    pub(super) fn has_fd_frames(&self) -> bool {
        self.is_on(CAN_RAW_FD_FRAMES)
    }

    pub(super) fn passes(&self, frame: &Frame) -> bool {
        let passes = |filter: &Filter| filter.passes(frame);
        (!matches!(frame.kind(), Kind::Fd(_)) || self.has_fd_frames())
            && self.filters.iter().any(passes)
            && (!self.is_on(CAN_RAW_JOIN_FILTERS) || self.filters.iter().all(passes))
    }
}
