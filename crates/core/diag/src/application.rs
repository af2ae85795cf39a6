//! What an ECU offers to a scan tool.

use crate::{CodeNumber, CodeRecord, Nrc};

/// The ECU behind a [`crate::Server`], which checks sessions, lengths and sub-functions before it calls.
pub trait Application {
    /// The data of an identifier, if the ECU has it.
    fn read(&self, did: u16) -> Option<Vec<u8>>;

    /// The size of a setting, if `did` is one.
    fn setting_len(&self, did: u16) -> Option<usize>;

    fn write(&mut self, did: u16, data: &[u8]) -> Result<(), Nrc>;

    /// The size of an output's state, if `did` is one.
    fn output_len(&self, did: u16) -> Option<usize>;

    /// Returns the output's state.
    fn control(&mut self, did: u16, control: Control) -> Result<Vec<u8>, Nrc>;

    /// Ends every active test.
    fn release_outputs(&mut self);

    /// Whether the routine is running, if `id` is one.
    fn routine_runs(&self, id: u16) -> Option<bool>;

    fn start_routine(&mut self, id: u16) -> Result<(), Nrc>;

    /// The status bits that the ECU uses.
    fn status_mask(&self) -> u8;

    /// Every code that it can set.
    fn codes(&self) -> Vec<CodeRecord>;

    /// Clears one code, or all.
    fn clear_codes(&mut self, only: Option<CodeNumber>);

    /// The ECU is to start afresh once the frames of this call have gone out.
    fn restart(&mut self);

    /// What OBD-II shows. Only an ECM has it.
    fn obd(&self) -> Option<Obd>;
}

/// What a tester does with an output.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Control<'a> {
    /// Gives it back to the ECU.
    Release,
    /// Holds it as it is.
    Freeze,
    /// Holds it at this state.
    Hold(&'a [u8]),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Obd {
    pub engine: Engine,
    /// One stored code, with the engine as it was when that code set.
    pub freeze_frame: Option<(CodeNumber, Engine)>,
    pub permanent_codes: Vec<CodeNumber>,
    pub malfunction_lamp: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Engine {
    pub rpm: f64,
    pub coolant_c: f64,
    pub speed_kph: f64,
    pub pedal_pct: f64,
    pub battery_v: f64,
    pub ambient_c: f64,
}
