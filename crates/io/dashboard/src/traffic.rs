//! The bus table: the last frame of each ID, its rate, and which of its bytes have just changed.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use acnet_bus::{BusConfig, Connection, Filter, Received};
use acnet_can::{Bus, Frame, Id, Message, Signal};
use acnet_node::ValueSpec;
use serde_json::{Value, json};
use tokio::task::JoinSet;

/// `cangen` can bring any number of IDs. Past this many that the DBC lacks, the longest silent gives way.
const MAX_UNKNOWN_IDS: usize = 64;
const RATE_WINDOW: Duration = Duration::from_secs(2);
const MAX_RATE_FRAMES: usize = 1000;
const CHANGE_SHOWN: Duration = Duration::from_secs(1);
/// An ID is silent after this long, or after five of its periods if that is longer.
const SILENCE: Duration = Duration::from_millis(1500);

/// Listens until it is dropped.
pub(crate) struct Monitor {
    table: Arc<Mutex<Table>>,
    _listeners: JoinSet<()>,
}

impl Monitor {
    pub(crate) fn start(config: &BusConfig, buses: &[Bus]) -> Monitor {
        let table = Arc::<Mutex<Table>>::default();
        // It sends nothing, so it can do a real bus no harm.
        let config = BusConfig { allow_hardware: true, ..config.clone() };
        let _listeners = buses.iter().map(|&bus| listen(config.clone(), bus, table.clone())).collect();
        Monitor { table, _listeners }
    }

    pub(crate) fn rows(&self, speed: f64) -> Vec<Value> {
        self.table.lock().expect("no panic while the lock is held").rows(Instant::now(), speed)
    }
}

async fn listen(config: BusConfig, bus: Bus, table: Arc<Mutex<Table>>) {
    let mut connection = match Connection::join(&config, bus, &[Filter::ALL]).await {
        Ok(connection) => connection,
        Err(error) => return tracing::warn!("{error}"),
    };
    let mut batch = Vec::new();
    loop {
        connection.recv_many(&mut batch).await;
        let (mut table, now) = (table.lock().expect("no panic while the lock is held"), Instant::now());
        batch.drain(..).for_each(|received| table.record(now, bus, received));
    }
}

#[derive(Default)]
struct Table(BTreeMap<(Bus, Id), Row>);

struct Row {
    message: Option<&'static Message>,
    frame: Frame,
    heard: Instant,
    changed: [Option<Instant>; 8],
    /// The bus's own times of the last frames, which a late read does not bunch up.
    times: VecDeque<Duration>,
}

impl Table {
    fn record(&mut self, now: Instant, bus: Bus, Received { frame, time }: Received) {
        let (key, message) = ((bus, frame.id()), acnet_signals::message(bus, frame.id()));
        if message.is_some_and(acnet_signals::is_pacing) {
            return;
        }
        if message.is_none() && !self.0.contains_key(&key) {
            self.make_room();
        }
        let new = || Row { message, frame, heard: now, changed: [None; 8], times: VecDeque::new() };
        let row = self.0.entry(key).or_insert_with(new);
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
        let unknown = self.0.iter().filter(|(_, row)| row.message.is_none());
        if unknown.clone().count() >= MAX_UNKNOWN_IDS
            && let Some((&oldest, _)) = unknown.min_by_key(|(_, row)| row.heard)
        {
            self.0.remove(&oldest);
        }
    }

    fn rows(&self, now: Instant, speed: f64) -> Vec<Value> {
        self.0.iter().map(|(&(bus, _), row)| row.shown(bus, now, speed)).collect()
    }
}

impl Row {
    fn hz(&self) -> f64 {
        let span = self.times[self.times.len() - 1].saturating_sub(self.times[0]);
        if span.is_zero() { 0.0 } else { (self.times.len() - 1) as f64 / span.as_secs_f64() }
    }

    fn shown(&self, bus: Bus, now: Instant, speed: f64) -> Value {
        let (age, period_ms) = (now - self.heard, self.message.and_then(|message| message.period_ms));
        let is_silent = age > SILENCE && age.as_millis() as f64 * speed > 5.0 * period_ms.unwrap_or(0) as f64;
        // A periodic message that has stopped says nothing of now. One that comes on demand still does.
        let data = if is_silent && period_ms.is_some() { &[] } else { self.frame.data() };
        let layout = self.message.filter(|message| !message.signals.is_empty() && !is_silent);
        let flaw = layout.and_then(|message| flaw(message, &self.frame));
        let signals = layout.filter(|message| message.len == data.len()).into_iter().flat_map(content);
        let has_changed = |&place: &usize| self.changed[place].is_some_and(|at| now - at < CHANGE_SHOWN);
        json!({
            "bus": bus.name(),
            "id": self.frame.id().to_string(),
            "name": self.message.map(|message| message.name),
            "sender": self.message.map(|message| message.sender),
            "hz": if is_silent { 0.0 } else { (self.hz() * 10.0).round() / 10.0 },
            "silentS": is_silent.then_some(age.as_secs()),
            "data": data,
            "changed": Value::from_iter((0..data.len()).filter(has_changed)),
            "flaw": flaw,
            "signals": Value::from_iter(signals.map(|it| json!([it.name, reading(it, self.frame.payload())]))),
        })
    }
}

/// Without counter and checksum, which show among the bytes.
fn content(message: &Message) -> &'static [Signal] {
    &message.signals[..message.signals.len() - message.protection().map_or(0, |_| 2)]
}

fn flaw(message: &Message, frame: &Frame) -> Option<String> {
    if frame.data().len() != message.len {
        return Some(format!("wrong length: the DBC has {} bytes", message.len));
    }
    (message.seal(frame.payload()) != frame.payload()).then(|| "bad checksum".to_owned())
}

fn reading(signal: &'static Signal, payload: u64) -> String {
    let unit = ValueSpec::of_signal(signal.name, signal).unit;
    let number = || format!("{:.*} {unit}", signal.decimals(), signal.decode(payload)).trim_end().to_owned();
    signal.value_name(payload).map_or_else(number, str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Bench {
        table: Table,
        start: Instant,
    }

    impl Bench {
        fn new() -> Bench {
            Bench { table: Table::default(), start: Instant::now() }
        }

        fn hear(&mut self, ms: u64, id: u32, data: &[u8]) {
            let (frame, time) =
                (Frame::new(Id::standard(id).unwrap(), data).unwrap(), Duration::from_millis(ms));
            self.table.record(self.start + time, Bus::Vehicle, Received { frame, time });
        }

        fn rows(&self, ms: u64, speed: f64) -> Vec<Value> {
            self.table.rows(self.start + Duration::from_millis(ms), speed)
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
    fn a_flood_of_ids_is_bounded_and_pushes_out_no_message_of_the_car() {
        let mut bench = Bench::new();
        bench.hear(0, 0x280, &[0; 8]);
        (0..0x100).for_each(|id| bench.hear(id.into(), id, &[]));
        let rows = bench.rows(0x100, 1.0);
        assert_eq!(rows.len(), MAX_UNKNOWN_IDS + 1);
        assert_eq!([&rows[0]["id"], &rows[MAX_UNKNOWN_IDS]["id"]], ["0C0", "280"]);
    }
}
