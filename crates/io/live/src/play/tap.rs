//! The frames of one bus, by the plant's clock.

use std::collections::VecDeque;
use std::time::Duration;

use acnet_bus::{BusConfig, Connection, Filter};
use acnet_can::Bus;
use acnet_control::Millis;
use acnet_model::Sent;
use acnet_signals::pins::Beat;
use acnet_signals::{Typed, is_pacing};

/// The bus stamps frames in real time. The plant's beats tell which simulated time that was.
pub(super) struct Tap {
    pub(super) bus: Bus,
    frames: Connection,
    beats: Connection,
    /// With their real times: the last before the latest frame, and those since.
    recent_beats: VecDeque<(Duration, Beat)>,
    speed: f64,
    latest: Millis,
}

/// A sleeping bus has no frame that would make the older ones needless.
const MOST_BEATS: usize = 10_000;

impl Tap {
    pub(super) async fn open(config: &BusConfig, bus: Bus, speed: f64) -> Result<Tap, acnet_bus::Error> {
        let beats = Connection::open(config, Bus::Harness, &[Filter::exact(Beat::LAYOUT.id)]).await?;
        let frames = Connection::open(config, bus, &[Filter::ALL]).await?;
        Ok(Tap { bus, frames, beats, recent_beats: VecDeque::new(), speed, latest: Millis::ZERO })
    }

    /// The times that either bus has gone away.
    pub(super) fn outages(&self) -> u64 {
        self.frames.losses().disconnections + self.beats.losses().disconnections
    }

    /// Appends what has come. It needs a tokio runtime.
    pub(super) fn take(&mut self, taken: &mut Vec<Sent>) {
        let (mut frames, mut beats) = (Vec::new(), Vec::new());
        self.frames.drain(&mut frames);
        self.beats.drain(&mut beats);
        self.recent_beats.extend(beats.iter().filter_map(|it| Some((it.time, Beat::read(&it.frame)?))));
        for received in frames.iter().filter(|it| !is_pacing(self.bus, &it.frame)) {
            let earlier = self.recent_beats.partition_point(|(time, _)| *time <= received.time);
            self.recent_beats.drain(..earlier.saturating_sub(1));
            let Some((beat_at, beat)) = self.recent_beats.front() else { continue };
            let since_ms = received.time.saturating_sub(*beat_at).as_secs_f64() * 1000.0 * self.speed;
            self.latest = self.latest.max(Millis((beat.beat_time + since_ms.min(beat.beat_lead)) as u64));
            taken.push(Sent::heard(self.latest, self.bus, received.frame));
        }
        self.recent_beats.drain(..self.recent_beats.len().saturating_sub(MOST_BEATS));
    }
}
