//! A tester's end of ISO-TP, for udsoncan. It reads no clock, and returns the data of the frames to send.

use acnet_can::Frame;
use acnet_control::Millis;
use acnet_diag::isotp::Link;
use acnet_ecu::Address;
use parking_lot::Mutex;
use pyo3::prelude::*;

use crate::convert;
use crate::failure::{Result, bad_input};

#[pyclass(frozen, module = "acnet._native")]
pub(crate) struct IsoTp {
    address: Address,
    link: Mutex<Link>,
}

fn data(frames: &[Frame]) -> Vec<Vec<u8>> {
    frames.iter().map(|frame| frame.data().to_vec()).collect()
}

/// A message that is given up shows as one that never comes.
#[pymethods]
impl IsoTp {
    #[new]
    fn new(ecu: &str) -> Result<IsoTp> {
        let address = Address::of(convert::ecu(ecu)?).expect("every ECU has one");
        Ok(IsoTp { address, link: Link::new(address.request).into() })
    }

    #[getter]
    fn request_id(&self) -> u32 {
        self.address.request.raw()
    }

    #[getter]
    fn response_id(&self) -> u32 {
        self.address.response.raw()
    }

    /// When to poll next; `None` unless a message is on its way.
    #[getter]
    fn deadline_ms(&self) -> Option<u64> {
        Some(self.link.lock().deadline()).filter(|&at| at < Millis::NEVER).map(|at| at.0)
    }

    fn send(&self, now_ms: u64, message: &[u8]) -> Result<Vec<Vec<u8>>> {
        let mut out = Vec::new();
        self.link.lock().send(Millis(now_ms), message, &mut out).map_err(bad_input)?;
        Ok(data(&out))
    }

    /// It also returns the message that this frame completes.
    fn receive(&self, now_ms: u64, frame: &[u8]) -> (Vec<Vec<u8>>, Option<Vec<u8>>) {
        let mut out = Vec::new();
        let message = self.link.lock().receive(Millis(now_ms), frame, &mut out).unwrap_or(None);
        (data(&out), message)
    }

    fn poll(&self, now_ms: u64) -> Vec<Vec<u8>> {
        let mut out = Vec::new();
        let _ = self.link.lock().poll(Millis(now_ms), &mut out);
        data(&out)
    }
}
