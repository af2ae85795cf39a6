//! The messages that are being sent by name, each as one stream of frames.

use std::mem::take;
use std::sync::Arc;

use acnet_can::{Frame, Signal};
use acnet_catalog::Layout;
use acnet_control::{Millis, Periodic};
use acnet_dbc::Setting;
use acnet_model::{Label, Outgoing};

use super::{Restbus, Sending};

#[derive(Debug, Clone)]
pub struct Broadcasts {
    streams: Vec<Stream>,
    /// The frames of messages that are sent once.
    singles: Vec<Outgoing>,
    /// No stream has anything to do before this.
    deadline: Millis,
}

#[derive(Debug, Clone)]
struct Stream {
    layout: Layout,
    /// If it is on the restbus.
    cycle_time: Option<Millis>,
    /// Those that are in force, in order of their start, each with its end. A later one wins.
    sendings: Vec<(Arc<Sending>, Millis)>,
    /// Its frames go through these in turn.
    pages: Arc<[Frame]>,
    times: Option<Periodic>,
    frames_sent: u64,
}

impl Broadcasts {
    /// For a car at time zero.
    pub fn of(restbus: &Restbus) -> Broadcasts {
        let stream = |(place, (layout, cycle_time)): (u64, (Layout, Millis))| {
            let mut stream = Stream { cycle_time: Some(cycle_time), ..Stream::idle(layout) };
            // Real nodes are not in step, and all at once would overflow a real bus's queue.
            stream.replan(Millis(place % cycle_time.0));
            stream
        };
        let streams: Vec<_> = (0..).zip(restbus.cycles()).map(stream).collect();
        Broadcasts { deadline: Stream::earliest(&streams), streams, singles: Vec::new() }
    }

    /// When [`Broadcasts::poll`] is next due.
    #[inline]
    pub fn deadline(&self) -> Millis {
        self.deadline
    }

    /// A message that is being repeated takes those signals from now on. If they might then never go out, as with any
    /// other message, a frame of their own goes at the next poll.
    pub fn start(&mut self, now: Millis, sending: Arc<Sending>) -> Result<(), &'static str> {
        let is_its = |stream: &Stream| std::ptr::eq(stream.layout.message, sending.layout.message);
        let place = self.streams.iter().position(is_its).unwrap_or_else(|| {
            self.streams.push(Stream::idle(sending.layout));
            self.streams.len() - 1
        });
        let (stream, end) = (&mut self.streams[place], now + sending.duration.unwrap_or(Millis::NEVER));
        stream.end_sendings(now);
        if sending.duration.is_some() && sending.every.is_none() && stream.times.is_none() {
            return Err("a message with a `duration` needs its period too, as in every = \"10ms\"");
        }
        stream.add(sending.clone(), end);
        stream.replan(now);
        if !stream.has_a_round_before(end) {
            let frame = stream.layout.message.frame(&sending.page, &Vec::from_iter(stream.settings()));
            self.singles.push(stream.send(frame));
        }
        stream.sendings.retain(|_| stream.times.is_some());
        self.deadline = now;
        Ok(())
    }

    /// The frames that are due.
    pub fn poll(&mut self, now: Millis) -> Vec<Outgoing> {
        let mut frames = take(&mut self.singles);
        for stream in &mut self.streams {
            stream.end_sendings(now);
            if stream.times.as_mut().is_some_and(|times| times.fire(now)) {
                let page = stream.pages[(stream.frames_sent % stream.pages.len() as u64) as usize];
                frames.push(stream.send(page));
            }
        }
        self.deadline = Stream::earliest(&self.streams);
        frames
    }
}

impl Stream {
    fn idle(layout: Layout) -> Stream {
        Stream {
            layout,
            cycle_time: None,
            sendings: Vec::new(),
            pages: Arc::new([]),
            times: None,
            frames_sent: 0,
        }
    }

    fn earliest(streams: &[Stream]) -> Millis {
        let ends = streams.iter().flat_map(|stream| &stream.sendings).map(|&(_, end)| end);
        let frames = streams.iter().flat_map(|stream| &stream.times).map(Periodic::deadline);
        ends.chain(frames).fold(Millis::NEVER, Millis::min)
    }

    /// It forgets those that can no longer show, so that a long run of steps stays quick.
    fn add(&mut self, sending: Arc<Sending>, end: Millis) {
        let is_covered = |earlier: &Sending| {
            earlier.settings.iter().all(|old| sending.settings.iter().any(|new| new.place == old.place))
                && (earlier.every.is_none() || sending.every.is_some())
        };
        self.sendings.retain(|(earlier, its_end)| *its_end > end || !is_covered(earlier));
        self.sendings.push((sending, end));
    }

    fn end_sendings(&mut self, now: Millis) {
        if self.sendings.extract_if(.., |(_, end)| *end <= now).count() > 0 {
            self.replan(now);
            self.sendings.retain(|_| self.times.is_some());
        }
    }

    /// Whether each of its pages goes out before `end`, and while it is still repeated.
    fn has_a_round_before(&self, end: Millis) -> bool {
        let Some(times) = &self.times else { return false };
        let last_page_at =
            times.deadline() + Millis(times.period().0.saturating_mul(self.pages.len() as u64 - 1));
        let repeats_then =
            |(it, its_end): &(Arc<Sending>, Millis)| it.every.is_some() && last_page_at < *its_end;
        last_page_at < end && (self.cycle_time.is_some() || self.sendings.iter().any(repeats_then))
    }

    fn settings(&self) -> impl Iterator<Item = Setting> {
        self.sendings.iter().flat_map(|(sending, _)| sending.settings.iter().copied())
    }

    /// Follows a change of its sendings. A period that stays keeps its rhythm, and a new one begins `now`.
    fn replan(&mut self, now: Millis) {
        let (message, latest_first) = (self.layout.message, || self.sendings.iter().rev().map(|(it, _)| it));
        let period = latest_first().find_map(|it| it.every).or(self.cycle_time);
        if period != self.times.as_ref().map(Periodic::period) {
            self.times = period.map(|period| Periodic::starting(now, period));
        }
        let pages = match self.cycle_time.is_some() && !latest_first().any(|it| it.holds_its_page()) {
            true => message.pages(),
            false => {
                vec![latest_first().map(|it| &it.page).find(|it| !it.is_empty()).cloned().unwrap_or_default()]
            }
        };
        let settings = Vec::from_iter(self.settings());
        self.pages = pages.iter().map(|page| message.frame(page, &settings)).collect();
    }

    /// One of the car's own messages gets its counter and its checksum, unless they are set.
    fn send(&mut self, mut frame: Frame) -> Outgoing {
        if let Some((own, (counter, checksum))) =
            self.layout.own.and_then(|own| Some((own, own.protection()?)))
        {
            let is_set = |signal: &Signal| {
                self.settings().any(|it| self.layout.message.signals[it.place].name == signal.name)
            };
            let counted = if is_set(counter) {
                frame.payload()
            } else {
                counter.with_raw(frame.payload(), self.frames_sent)
            };
            frame = own.frame(if is_set(checksum) { counted } else { own.seal(counted) });
        }
        self.frames_sent += 1;
        let label = if self.cycle_time.is_some() { Label::Normal } else { Label::Injected };
        Outgoing { label, ..Outgoing::normal(self.layout.bus, frame) }
    }
}
