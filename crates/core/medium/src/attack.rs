//! An attacker on the vehicle bus. It can send any frame, hears them all, and has taken over whichever ECU it silences.

use std::collections::VecDeque;

use acnet_can::{Bus, Frame, Id, Message};
use acnet_control::{Dice, Micros, Millis};
use acnet_model::{AttackKind, Label, NodeId, Outgoing, Sent};

use crate::clock::{Clock, Schedule};
use crate::real::spacing;

/// Long enough to hear a true frame of any message, whose other signals it keeps.
const SPOOF_LISTENS_FOR: Millis = Millis(1000);

#[derive(Debug, Clone, Copy)]
pub struct Attack {
    pub start: Millis,
    /// The first moment that is free of it.
    pub end: Millis,
    pub method: Method,
}

#[derive(Debug, Clone, Copy)]
pub enum Method {
    /// Back to back, unless `every` so often.
    Flood {
        frame: Frame,
        every: Option<Millis>,
    },
    /// Random data, under random identifiers unless one is given.
    Fuzz {
        id: Option<Id>,
        every: Millis,
    },
    /// Right after each true frame, unless `every` so often.
    Spoof {
        forgery: Forgery,
        every: Option<Millis>,
    },
    /// The frames of that earlier span, over and over.
    Replay {
        victims: Victims,
        span: [Millis; 2],
    },
    Suspend(Victims),
    /// In place of each true frame.
    Masquerade(Forgery),
}

impl Attack {
    pub fn kind(&self) -> AttackKind {
        match self.method {
            Method::Flood { .. } => AttackKind::Flood,
            Method::Fuzz { .. } => AttackKind::Fuzz,
            Method::Spoof { .. } => AttackKind::Spoof,
            Method::Replay { .. } => AttackKind::Replay,
            Method::Suspend(_) => AttackKind::Suspend,
            Method::Masquerade(_) => AttackKind::Masquerade,
        }
    }

    pub fn is_on(&self, time: Millis) -> bool {
        (self.start..self.end).contains(&time)
    }

    /// The frames without which it does nothing.
    pub fn victims(&self) -> Victims {
        match self.method {
            Method::Spoof { forgery, every: None } | Method::Masquerade(forgery) => {
                Victims::Id(forgery.message.id)
            }
            Method::Replay { victims, .. } | Method::Suspend(victims) => victims,
            _ => Victims::All,
        }
    }

    fn listens_from(&self) -> Millis {
        match self.method {
            Method::Replay { span: [from, _], .. } => from,
            Method::Spoof { .. } => self.start - SPOOF_LISTENS_FOR,
            _ => self.start,
        }
    }

    fn sends(&self, frame: Frame, time: Micros) -> Sent {
        let (at, micros) = time.split();
        Outgoing { bus: Bus::Vehicle, frame, label: Label::Attack(self.kind()), micros }.sent(at, None)
    }
}

/// The frames that an attack is on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Victims {
    All,
    Of(NodeId),
    Id(Id),
}

impl Victims {
    /// The attacker leaves its own frames alone.
    fn include(self, sent: &Sent) -> bool {
        sent.label.attack().is_none()
            && match self {
                Victims::All => true,
                Victims::Of(ecu) => sent.sender == Some(ecu),
                Victims::Id(id) => sent.frame.id() == id,
            }
    }
}

/// A message in which the bits under `mask` are the attacker's.
#[derive(Debug, Clone, Copy)]
pub struct Forgery {
    pub message: &'static Message,
    pub mask: u64,
    pub bits: u64,
}

impl Forgery {
    fn is_of(&self, sent: &Sent) -> bool {
        Victims::Id(self.message.id).include(sent) && sent.frame.is_classic_data()
    }

    /// From a true payload, with its counter moved on by `count`. The checksum is right, unless it is under the mask.
    fn frame(&self, truth: u64, count: u64) -> Frame {
        let forged = |payload: u64| payload & !self.mask | self.bits;
        let counted = self
            .message
            .protection()
            .map_or(truth, |(counter, _)| counter.with_raw(truth, counter.raw(truth) + count));
        self.message.frame(forged(self.message.seal(forged(counted))))
    }
}

/// The frame as its hearers and the labels get it: an attacker's is no ECU's.
#[inline]
pub(crate) fn unmasked(sent: Sent) -> Sent {
    Sent { sender: sent.sender.filter(|_| sent.label.attack().is_none()), ..sent }
}

/// One attack, and how far it has come.
#[derive(Debug, Clone)]
struct Campaign {
    attack: Attack,
    /// For one that sends `every` so often.
    schedule: Option<Schedule>,
    /// For a flood that goes back to back, and for a replay: when its next frame is ready, or its next round begins.
    next_time: Micros,
    /// A replay's frames, each with its time in the round, and the place of the next.
    recording: Vec<(Micros, Frame)>,
    next_recorded: usize,
    /// The last payload on the bus of the message that it spoofs.
    last_payload: u64,
    dice: Dice,
}

impl Campaign {
    /// When it next sends a frame by itself, whether or not it has ended by then.
    fn next_frame(&self) -> Millis {
        match (self.schedule, self.attack.method) {
            (Some(schedule), _) => schedule.deadline(),
            (_, Method::Flood { .. }) => self.next_time.split().0,
            (_, Method::Replay { .. }) => self
                .recording
                .get(self.next_recorded)
                .map_or(Millis::NEVER, |&(time, _)| (self.next_time + time).split().0),
            _ => Millis::NEVER,
        }
    }

    /// That frame, which is due now.
    fn take_frame(&mut self, now: Millis) -> Option<Sent> {
        let scheduled = self.schedule.as_mut().and_then(|it| it.fire(now));
        let mut time = scheduled.map_or(self.next_time, |micros| Micros::from(now) + Micros(micros.into()));
        let frame = match self.attack.method {
            Method::Flood { frame, .. } => {
                self.next_time = time + spacing(&frame);
                frame
            }
            Method::Fuzz { id, .. } => {
                let id = id.or_else(|| Id::standard(self.dice.between(0, 0x7FF) as u32))?;
                let len = acnet_signals::message(Bus::Vehicle, id).map_or(8, |message| message.len);
                Frame::from_payload(id, len, self.dice.between(0, u64::MAX - 1))
            }
            Method::Spoof { forgery, .. } => {
                let frame = forgery.frame(self.last_payload, 1);
                self.last_payload = frame.payload();
                frame
            }
            Method::Replay { span: [from, to], .. } => {
                let (time_in_round, frame) = self.recording[self.next_recorded];
                time = time + time_in_round;
                self.next_recorded = (self.next_recorded + 1) % self.recording.len();
                if self.next_recorded == 0 {
                    self.next_time = self.next_time + (to - from).into();
                }
                frame
            }
            Method::Suspend(_) | Method::Masquerade(_) => return None,
        };
        Some(self.attack.sends(frame, time))
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Attacker {
    /// Those that listen or are on. Every frame passes each of them, so a long plan's others stand apart.
    campaigns: Vec<Campaign>,
    /// In order of [`Attack::listens_from`].
    coming: VecDeque<Campaign>,
}

impl Attacker {
    /// With real timing it has a clock like any ECU's, so that its frames do not stand out by being on the dot.
    pub(crate) fn new(attacks: impl IntoIterator<Item = Attack>, seed: u64, has_clock: bool) -> Attacker {
        let clock = has_clock.then(|| Clock::new(seed, "attacker"));
        let campaign = |attack: Attack| {
            let every = match attack.method {
                Method::Flood { every, .. } | Method::Spoof { every, .. } => every,
                Method::Fuzz { every, .. } => Some(every),
                _ => None,
            };
            Campaign {
                attack,
                schedule: every.map(|every| Schedule::starting(attack.start, every, clock)),
                next_time: attack.start.into(),
                recording: Vec::new(),
                next_recorded: 0,
                last_payload: 0,
                dice: Dice::new(seed, [attack.start.0, attack.end.0, every.unwrap_or_default().0]),
            }
        };
        let mut coming: Vec<_> = attacks.into_iter().map(campaign).collect();
        coming.sort_by_key(|it| it.attack.listens_from());
        Attacker { campaigns: Vec::new(), coming: coming.into() }
    }

    pub(crate) fn deadline(&self) -> Millis {
        let next = self.coming.front().map_or(Millis::NEVER, |it| it.attack.listens_from());
        self.campaigns.iter().map(|it| it.next_frame().min(it.attack.end)).fold(next, Millis::min)
    }

    pub(crate) fn is_done(&self) -> bool {
        self.campaigns.is_empty() && self.coming.is_empty()
    }

    pub(crate) fn is_on(&self, kind: AttackKind, now: Millis) -> bool {
        self.campaigns.iter().any(|it| it.attack.kind() == kind && it.attack.is_on(now))
    }

    /// Appends the frames that are ready in this millisecond. Returns whether an attack has ended.
    pub(crate) fn poll(&mut self, now: Millis, out: &mut Vec<Sent>) -> bool {
        while let Some(campaign) = self.coming.pop_front_if(|it| it.attack.listens_from() <= now) {
            self.campaigns.push(campaign);
        }
        let have_ended = self.campaigns.extract_if(.., |it| it.attack.end <= now).count() > 0;
        for campaign in &mut self.campaigns {
            while campaign.next_frame() <= now {
                out.extend(campaign.take_frame(now));
            }
        }
        have_ended
    }

    /// What goes to the bus when another sends that frame. A masquerade keeps its victim's station, with its queue and
    /// its wires, until it is [`unmasked`].
    pub(crate) fn intercept(&self, sent: Sent) -> Option<Sent> {
        let attacks = self.campaigns.iter().map(|it| it.attack).filter(|it| it.is_on(sent.at));
        let mut passed = sent;
        for attack in attacks {
            match attack.method {
                Method::Suspend(victims) if victims.include(&sent) => return None,
                Method::Masquerade(forgery) if forgery.is_of(&sent) => {
                    let frame = forgery.frame(passed.frame.payload(), 0);
                    passed = Sent { frame, label: Label::Attack(attack.kind()), ..sent };
                }
                _ => {}
            }
        }
        Some(passed)
    }

    /// Hears a frame on the bus, and appends what it sends at once in answer.
    pub(crate) fn overhear(&mut self, sent: &Sent, out: &mut Vec<Sent>) {
        for Campaign { attack, recording, last_payload, .. } in &mut self.campaigns {
            match attack.method {
                Method::Spoof { forgery, every } if forgery.is_of(sent) => {
                    *last_payload = sent.frame.payload();
                    if every.is_none() && attack.is_on(sent.at) {
                        out.push(attack.sends(forgery.frame(*last_payload, 1), sent.time()));
                    }
                }
                Method::Replay { victims, span: [from, to] }
                    if victims.include(sent) && (from..to).contains(&sent.at) =>
                {
                    recording.push((sent.time() - from.into(), sent.frame));
                }
                _ => {}
            }
        }
    }
}
