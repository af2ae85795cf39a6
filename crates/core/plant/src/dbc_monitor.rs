//! What the frames of the vehicle bus have said of the user's DBCs.

use acnet_can::{Frame, Kind as FrameKind};
use acnet_control::Millis;
use acnet_dbc::Data;
use acnet_model::{Kind, Value, ValueId};

use crate::DbcValues;
use crate::dbc_values::Source;
use crate::traffic::Flow;

#[derive(Clone)]
pub struct DbcMonitor {
    values: &'static DbcValues,
    /// Of each message.
    flows: Vec<Option<Flow>>,
    /// Of each signal: its bits, and from when they are unknown.
    readings: Vec<(u64, Millis)>,
}

impl DbcMonitor {
    pub fn of(values: &'static DbcValues) -> DbcMonitor {
        let (flows, readings) =
            (vec![None; values.messages.len()], vec![(0, Millis::ZERO); values.signal_count]);
        DbcMonitor { values, flows, readings }
    }

    pub(crate) fn anew(&self) -> DbcMonitor {
        DbcMonitor::of(self.values)
    }

    /// A frame that is too short counts in the measures, but gives no signal.
    pub fn see(&mut self, now: Millis, frame: &Frame) {
        let is_remote = matches!(frame.kind(), FrameKind::Remote { .. });
        let Some((place, message)) = self.values.library.with_id(frame.id()).filter(|_| !is_remote) else {
            return;
        };
        Flow::count(&mut self.flows[place], now, None, frame);
        if frame.len() >= message.len {
            let (data, (first_signal, lifetime)) = (Data::of(frame.data()), self.values.messages[place]);
            for (place, signal) in message.signals_in(&data) {
                self.readings[first_signal + place] = (signal.raw(&data), now + lifetime);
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
