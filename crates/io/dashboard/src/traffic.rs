//! The bus table: the last frame of each ID and kind, its rate, and which of its bytes have just changed.

use std::collections::{BTreeMap, VecDeque};

use acnet_can::{Bus, Flaw, Frame, Id, Kind};
use acnet_car::{Car, Hearing};
use acnet_catalog::{Dbcs, Layout};
use acnet_control::Millis;
use acnet_dbc::{Data, Signal};
use acnet_model::{Sent, ValueSpec};
use acnet_signals::is_pacing;
use serde_json::{Value, json};
use tracing::warn;

use crate::Audience;

/// `cangen` can bring any number of IDs. Past this many that the DBC lacks, the longest silent gives way.
const MAX_UNKNOWN_IDS: usize = 64;
const RATE_WINDOW: Millis = Millis(2000);
const MAX_RATE_FRAMES: usize = 1000;
const CHANGE_SHOWN: Millis = Millis(1000);
/// An ID is silent after this long, or after five of its periods if that is longer.
const SILENCE: Millis = Millis(1500);

/// Keeps the table of a car's buses, but leaves them alone while nobody looks.
#[derive(Default)]
pub struct Traffic {
    /// `None` while the car does not listen.
    table: Option<Table>,
    /// So that a bus that stays away is logged once.
    bus_error: Option<acnet_car::Error>,
}

impl Traffic {
    /// Takes in what the car has heard since the last call.
    pub fn follow(&mut self, car: &mut dyn Car, is_watched: bool, audience: Audience, dbcs: &Dbcs) {
        if is_watched != self.table.is_some() {
            let buses = audience.buses().iter().filter(|_| is_watched);
            let error = car.listen(&buses.copied().map(Hearing::all).collect::<Vec<_>>()).err();
            error.iter().filter(|_| error != self.bus_error).for_each(|error| warn!("{error}"));
            self.table = (is_watched && error.is_none()).then(Table::default);
            self.bus_error = error;
        }
        let (now, mut frames) = (car.now(), Vec::new());
        if let Some(table) = &mut self.table
            && car.receive(now, &mut frames).is_ok()
        {
            frames.iter().for_each(|sent| table.record(now, sent, dbcs));
        }
    }

    pub fn rows(&self, now: Millis, speed: f64) -> Vec<Value> {
        self.table.as_ref().map(|table| table.rows(now, speed)).unwrap_or_default()
    }
}

#[derive(Default)]
struct Table(BTreeMap<(Bus, Id, Option<&'static str>), Row>);

struct Row {
    layout: Option<Layout>,
    frame: Frame,
    heard: Millis,
    changed: Vec<Option<Millis>>,
    /// The bus's own times of the last frames, which a late read does not bunch up.
    times: VecDeque<Millis>,
}

impl Table {
    fn record(&mut self, now: Millis, &Sent { at: time, bus, frame, .. }: &Sent, dbcs: &Dbcs) {
        let (key, layout) = ((bus, frame.id(), other_kind(&frame)), dbcs.layout_of(bus, &frame));
        if is_pacing(bus, &frame) {
            return;
        }
        if layout.is_none() && !self.0.contains_key(&key) {
            self.make_room();
        }
        let new = || Row { layout, frame, heard: now, changed: Vec::new(), times: VecDeque::new() };
        let row = self.0.entry(key).or_insert_with(new);
        row.changed.resize(frame.len(), None);
        for (place, changed) in row.changed.iter_mut().enumerate() {
            if row.frame.data().get(place) != frame.data().get(place) {
                *changed = Some(now);
            }
        }
        (row.frame, row.heard) = (frame, now);
        row.times.push_back(time);
        while row.times.len() > MAX_RATE_FRAMES || row.times.len() > 2 && row.times[0] + RATE_WINDOW < time {
            row.times.pop_front();
        }
    }

    fn make_room(&mut self) {
        let unknown = self.0.iter().filter(|(_, row)| row.layout.is_none());
        if unknown.clone().count() >= MAX_UNKNOWN_IDS
            && let Some((&oldest, _)) = unknown.min_by_key(|(_, row)| row.heard)
        {
            self.0.remove(&oldest);
        }
    }

    fn rows(&self, now: Millis, speed: f64) -> Vec<Value> {
        self.0.iter().map(|(&(bus, ..), row)| row.shown(bus, now, speed)).collect()
    }
}

impl Row {
    fn hz(&self) -> f64 {
        let span = self.times[self.times.len() - 1] - self.times[0];
        if span == Millis::ZERO { 0.0 } else { (self.times.len() - 1) as f64 / span.seconds() }
    }

    fn shown(&self, bus: Bus, now: Millis, speed: f64) -> Value {
        let (age, message) = (now - self.heard, self.layout.map(|layout| layout.message));
        let period = message.and_then(|message| message.cycle_time);
        let is_silent = age > SILENCE && age.0 as f64 * speed > 5.0 * period.unwrap_or_default().0 as f64;
        // A periodic message that has stopped says nothing of now. One that comes on demand still does.
        let data = if is_silent && period.is_some() { &[] } else { self.frame.data() };
        let layout = self.layout.filter(|layout| !layout.message.signals.is_empty() && !is_silent);
        let (flaw, signals) = layout.map(|layout| decoded(&layout, &self.frame)).unwrap_or_default();
        let has_changed = |&place: &usize| self.changed[place].is_some_and(|at| now - at < CHANGE_SHOWN);
        json!({
            "bus": bus.name(),
            "id": self.frame.id().to_string(),
            "kind": other_kind(&self.frame),
            "details": details(&self.frame),
            "name": message.map(|message| &message.name),
            "sender": message.map(|message| message.senders.join(", ")),
            "hz": if is_silent { 0.0 } else { (self.hz() * 10.0).round() / 10.0 },
            "silentS": is_silent.then_some(age.0 / 1000),
            "data": data,
            "changed": Value::from_iter((0..data.len()).filter(has_changed)),
            "flaw": flaw,
            "signals": signals,
        })
    }
}

/// Such frames get rows of their own, as none is a message of the car's.
fn other_kind(frame: &Frame) -> Option<&'static str> {
    match frame.kind() {
        Kind::Data => None,
        Kind::Remote { .. } => Some("remote frame"),
        Kind::Fd(_) => Some("CAN FD frame"),
    }
}

/// What its bytes do not show.
fn details(frame: &Frame) -> Vec<(&'static str, String)> {
    match frame.kind() {
        Kind::Data => Vec::new(),
        Kind::Remote { len } => vec![("DLC", len.to_string())],
        Kind::Fd(flags) => [("BRS", flags.switches_bit_rate), ("ESI", flags.is_error_passive)]
            .map(|(name, is_set)| (name, u8::from(is_set).to_string()))
            .into(),
    }
}

/// What is wrong with the frame, and each signal's name and reading. The car's counters and checksums are left out.
fn decoded(layout: &Layout, frame: &Frame) -> (Option<String>, Vec<[String; 2]>) {
    let (message, (data, flaw)) = (layout.message, layout.read(frame));
    let flaw = flaw.map(|flaw| match flaw {
        Flaw::WrongLength => format!("wrong length: the DBC has {} bytes", message.len),
        Flaw::BadChecksum => "bad checksum".to_owned(),
    });
    let protection =
        layout.own.and_then(|own| own.protection()).map(|(counter, checksum)| [counter.name, checksum.name]);
    let is_content = |signal: &Signal| protection.is_none_or(|names| !names.contains(&&*signal.name));
    let readings = |data: Data| {
        let signals = message.signals_in(&data).filter(|(_, signal)| is_content(signal));
        signals.map(|(_, signal)| [signal.name.clone(), reading(signal, signal.raw(&data))]).collect()
    };
    (flaw, data.map(readings).unwrap_or_default())
}

fn reading(signal: &Signal, raw: u64) -> String {
    let number = || format!("{} {}", signal.short_number(raw), ValueSpec::shown_unit(&signal.unit));
    signal.name_of(raw).map_or_else(|| number().trim_end().to_owned(), str::to_owned)
}

#[cfg(test)]
mod tests {

    use super::*;

    struct Bench {
        table: Table,
    }

    impl Bench {
        fn new() -> Bench {
            Bench { table: Table::default() }
        }

        fn hear(&mut self, ms: u64, id: u32, data: &[u8]) {
            self.hear_frame(ms, Frame::new(Id::standard(id).unwrap(), data).unwrap());
        }

        fn hear_frame(&mut self, ms: u64, frame: Frame) {
            self.table.record(Millis(ms), &Sent::heard(Millis(ms), Bus::Vehicle, frame), Dbcs::none());
        }

        fn rows(&self, ms: u64, speed: f64) -> Vec<Value> {
            self.table.rows(Millis(ms), speed)
        }
    }

    #[test]
    fn a_row_has_its_rate_its_signals_and_the_bytes_that_have_just_changed() {
        let mut bench = Bench::new();
        for ms in (0..=3000).step_by(20) {
            let (early, late) = (u8::from(ms >= 1000), if ms >= 2500 { 0x27 } else { 0 });
            bench.hear(ms, 0x280, &[early, 0, 0, 0, late, 0x10, 0, 0]);
        }
        let row = &bench.rows(3000, 1.0)[0];
        assert_eq!((&row["hz"], &row["changed"]), (&json!(50.0), &json!([4])));
        assert_eq!(row["signals"], json!([["VehicleSpeed", "100.00 km/h"]]));
    }

    #[test]
    fn a_message_that_stops_loses_its_values_unless_time_runs_slowly() {
        let mut bench = Bench::new();
        bench.hear(0, 0x625, &[0, 0x80, 0, 0, 0, 0]);
        let row = &bench.rows(2000, 1.0)[0];
        assert_eq!([&row["silentS"], &row["data"], &row["signals"]], [&json!(2), &json!([]), &json!([])]);
        assert_eq!(bench.rows(2000, 0.05)[0]["signals"], json!([["AcRelay", "1"]]));
    }

    #[test]
    fn a_short_frame_is_not_decoded_and_a_bad_checksum_is_named() {
        let mut bench = Bench::new();
        bench.hear(0, 0x280, &[1]);
        bench.hear(0, 0x552, &[0; 8]);
        let rows = bench.rows(0, 1.0);
        assert_eq!(
            (&rows[0]["flaw"], &rows[0]["signals"]),
            (&json!("wrong length: the DBC has 8 bytes"), &json!([]))
        );
        assert_eq!(rows[1]["flaw"], "bad checksum");
    }

    #[test]
    fn remote_and_fd_frames_have_their_own_rows_and_are_not_decoded() {
        let mut bench = Bench::new();
        let long = |last| format!("280##1{}{last}", "00".repeat(63));
        for text in ["280#0000000027100000", "280#R8", &long("00"), &long("01")] {
            bench.hear_frame(0, acnet_can::candump::parse_frame(text).unwrap());
        }
        let rows = bench.rows(0, 1.0);
        let told =
            |row: &Value| json!(["kind", "name", "details", "changed", "signals"].map(|key| &row[key]));
        assert_eq!(
            Vec::from_iter(rows.iter().map(told)),
            [
                json!([null, "MeterSpeed", [], [], [["VehicleSpeed", "100.00 km/h"]]]),
                json!(["CAN FD frame", null, [["BRS", "1"], ["ESI", "0"]], [63], []]),
                json!(["remote frame", null, [["DLC", "8"]], [], []]),
            ]
        );
    }

    #[test]
    fn a_flood_of_ids_is_bounded_and_pushes_out_no_message_of_the_car() {
        let mut bench = Bench::new();
        bench.hear(0, 0x280, &[0; 8]);
        (0..0x100).for_each(|id| bench.hear(id.into(), id, &[]));
        let rows = bench.rows(0x100, 1.0);
        assert_eq!(rows.len(), MAX_UNKNOWN_IDS + 1);
        assert_eq!([&rows[0]["id"], &rows[MAX_UNKNOWN_IDS]["id"]], ["0C0", "280"]);
    }
}
