//! A made-up ECU behind a server, with a tester's link to it.

use acnet_can::Id;
use acnet_control::Millis;
use acnet_diag::isotp::Link;
use acnet_diag::{Addressing, Application, CodeNumber, CodeRecord, Control, Nrc, Obd, Server};

use crate::hex;

pub(crate) const ID: Id = Id::standard(0x7E8).unwrap();

/// It has the reading 0101, the setting 0201 (up to 9), the output 0301 and the routine 0401.
#[derive(Debug, Default)]
pub(crate) struct Toy {
    pub(crate) setting: u8,
    pub(crate) held: Option<u8>,
    pub(crate) routine_runs: bool,
    pub(crate) restarts: u32,
    pub(crate) codes: Vec<CodeRecord>,
    pub(crate) obd: Option<Obd>,
}

impl Application for Toy {
    fn read(&self, did: u16) -> Option<Vec<u8>> {
        [(0x0101, hex("1234")), (0x0201, vec![self.setting])]
            .into_iter()
            .find(|it| it.0 == did)
            .map(|it| it.1)
    }

    fn setting_len(&self, did: u16) -> Option<usize> {
        (did == 0x0201).then_some(1)
    }

    fn write(&mut self, _: u16, data: &[u8]) -> Result<(), Nrc> {
        self.setting = Some(data[0]).filter(|it| *it <= 9).ok_or(Nrc::RequestOutOfRange)?;
        Ok(())
    }

    fn output_len(&self, did: u16) -> Option<usize> {
        (did == 0x0301).then_some(1)
    }

    fn control(&mut self, _: u16, control: Control) -> Result<Vec<u8>, Nrc> {
        self.held = match control {
            Control::Release => None,
            Control::Freeze => self.held.or(Some(0)),
            Control::Hold(state) => Some(state[0]),
        };
        Ok(vec![self.held.unwrap_or(0)])
    }

    fn release_outputs(&mut self) {
        self.held = None;
    }

    fn routine_runs(&self, id: u16) -> Option<bool> {
        (id == 0x0401).then_some(self.routine_runs)
    }

    fn start_routine(&mut self, _: u16) -> Result<(), Nrc> {
        self.routine_runs = true;
        Ok(())
    }

    fn status_mask(&self) -> u8 {
        0x2F
    }

    fn codes(&self) -> Vec<CodeRecord> {
        self.codes.clone()
    }

    fn clear_codes(&mut self, only: Option<CodeNumber>) {
        for code in self.codes.iter_mut().filter(|code| only.is_none_or(|only| only == code.number)) {
            (code.status, code.snapshot) = (0, Vec::new());
        }
    }

    fn restart(&mut self) {
        self.restarts += 1;
    }

    fn obd(&self) -> Option<Obd> {
        self.obd.clone()
    }
}

pub(crate) struct Bench {
    pub(crate) ecu: Toy,
    pub(crate) server: Server,
    pub(crate) now: Millis,
}

impl Bench {
    /// P0117 is history, P0532 current with a snapshot, and U1000 not stored.
    pub(crate) fn new() -> Bench {
        let code = |number, status, snapshot| CodeRecord { number: CodeNumber(number), status, snapshot };
        let snapshot = vec![(0x0101, hex("BEEF"))];
        let codes = vec![code(0x0117, 0x28, vec![]), code(0x0532, 0x2F, snapshot), code(0xD000, 0, vec![])];
        Bench { ecu: Toy { codes, ..Toy::default() }, server: Server::new(ID), now: Millis::ZERO }
    }

    /// The response, which is empty if there is none. The clock moves only while frames are on their way.
    pub(crate) fn ask(&mut self, mut addressing: Addressing, request: &[u8]) -> Vec<u8> {
        let (mut tester, mut up, mut down) = (Link::new(ID), Vec::new(), Vec::new());
        tester.send(self.now, request, &mut up).unwrap();
        loop {
            for frame in up.drain(..) {
                self.server.receive(self.now, addressing, frame.data(), &mut self.ecu, &mut down);
            }
            addressing = Addressing::Physical;
            for frame in down.drain(..) {
                if let Some(response) = tester.receive(self.now, frame.data(), &mut up).unwrap() {
                    return response;
                }
            }
            if up.is_empty() {
                if !tester.is_busy() {
                    return Vec::new();
                }
                self.now = tester.deadline().min(self.server.deadline());
                self.server.poll(self.now, &mut self.ecu, &mut down);
                tester.poll(self.now, &mut up).ok();
            }
        }
    }

    /// Plays lines of `request > response`; a request that starts with `*` is functional.
    #[track_caller]
    pub(crate) fn play(&mut self, script: &str) {
        for line in script.lines().map(str::trim).filter(|line| !line.is_empty()) {
            let (request, expected) = line.split_once('>').unwrap();
            let response = match request.strip_prefix('*') {
                Some(request) => self.ask(Addressing::Functional, &hex(request)),
                None => self.ask(Addressing::Physical, &hex(request)),
            };
            assert!(response == hex(expected), "{line}, but got {response:02X?}");
        }
    }

    pub(crate) fn wait(&mut self, ms: u64) {
        self.now += Millis(ms);
        while self.server.deadline() <= self.now {
            self.server.poll(self.server.deadline(), &mut self.ecu, &mut Vec::new());
        }
    }
}
