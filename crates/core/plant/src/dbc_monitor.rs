//! What the frames of the vehicle bus have said of the user's DBCs.

use acnet_can::{Frame, Id, Kind as FrameKind};
use acnet_control::Millis;
use acnet_dbc::Data;
use acnet_model::{Kind, Value, ValueId};

use crate::DbcValues;
use crate::dbc_values::Source;
use crate::monitor::LIFETIME;
use crate::traffic::Flow;

/// A slow message's signals are unknown only after it has been missed this often.
const MISSED_CYCLES: u64 = 3;

#[derive(Clone)]
pub struct DbcMonitor {
    values: &'static DbcValues,
    /// For how long a frame of each message counts.
    lifetimes: Vec<Millis>,
    /// Of each message.
    flows: Vec<Option<Flow>>,
    /// Of each signal: its bits, and from when they are unknown.
    readings: Vec<(u64, Millis)>,
}

impl DbcMonitor {
    pub fn of(values: &'static DbcValues) -> DbcMonitor {
        let messages = values.library.messages();
        let mut monitor = DbcMonitor {
            values,
            lifetimes: vec![LIFETIME; messages.len()],
            flows: vec![None; messages.len()],
            readings: vec![(0, Millis::ZERO); values.signal_count],
        };
        messages.iter().for_each(|it| monitor.allow_period(it.id, it.cycle_time.unwrap_or_default()));
        monitor
    }

    /// Its signals stay known between frames that are so far apart. A multiplexed one may come only once in a round
    /// of all its message's pages.
    pub fn allow_period(&mut self, id: Id, period: Millis) {
        if let Some((place, message)) = self.values.library.with_id(id) {
            let lifetime = Millis(period.0.saturating_mul(MISSED_CYCLES * message.pages().len() as u64));
            self.lifetimes[place] = self.lifetimes[place].max(lifetime);
        }
    }

    pub(crate) fn anew(&self) -> DbcMonitor {
        DbcMonitor { lifetimes: self.lifetimes.clone(), ..DbcMonitor::of(self.values) }
    }

    /// A frame that is too short counts in the measures, but gives no signal.
    pub fn see(&mut self, now: Millis, frame: &Frame) {
        let is_remote = matches!(frame.kind(), FrameKind::Remote { .. });
        let Some((place, message)) = self.values.library.with_id(frame.id()).filter(|_| !is_remote) else {
            return;
        };
        Flow::count(&mut self.flows[place], now, None, frame);
        if frame.len() >= message.len {
            let (data, first_signal) = (Data::of(frame.data()), self.values.first_signals[place]);
            let expires = now + self.lifetimes[place];
            for (place, signal) in message.signals_in(&data) {
                self.readings[first_signal + place] = (signal.raw(&data), expires);
            }
        }
    }

    /// Unknown for any value but those of its DBCs, and for a float that is no finite number.
    pub fn value(&self, id: ValueId, now: Millis) -> Value {
        match self.values.source_of(id) {
            Some((_, Source::Measure { message, measure })) => measure.of(self.flows[message].as_ref(), now),
            Some((place, Source::Signal { signal, .. })) => match self.readings[place] {
                (_, expires) if now >= expires => Value::Unknown,
                (raw, _) if id.kind == Kind::Flag => Value::Flag(raw != 0),
                (raw, _) => Some(signal.number(raw).to_f64()).filter(|number| number.is_finite()).into(),
            },
            None => Value::Unknown,
        }
    }
}
