//! Both buses, with their timing and any attacker.

use acnet_can::{Bus, Message};
use acnet_control::Millis;
use acnet_model::fault::CanWires;
use acnet_model::{AttackKind, NodeId, NodeSet, Sent};

use crate::attack::{Attack, Attacker, unmasked};
use crate::ideal::Medium;
use crate::port::Link;
use crate::real::RealBus;

#[derive(Debug, Clone)]
pub struct Network {
    /// That of the vehicle bus knows who hears what, even where the real bus carries the frames.
    ideal: [Medium; Bus::ALL.len()],
    /// With real timing.
    real: Option<Box<RealBus>>,
    /// While an attack is on, or to come.
    attacker: Option<Box<Attacker>>,
    /// The earlier of those two's.
    deadline: Millis,
}

impl Default for Network {
    fn default() -> Network {
        Network { ideal: Default::default(), real: None, attacker: None, deadline: Millis::NEVER }
    }
}

impl Network {
    pub fn use_real_timing(&mut self, seed: u64) {
        self.real = Some(Box::new(RealBus::new(seed)));
    }

    /// They replace any that were planned before. The timing must have been chosen.
    pub fn plan_attacks(&mut self, attacks: &[Attack], seed: u64) {
        let attacker = Attacker::new(attacks.iter().copied(), seed, self.real.is_some());
        self.attacker = (!attacker.is_done()).then(|| Box::new(attacker));
        self.replan();
    }

    #[inline]
    pub fn real(&self) -> Option<&RealBus> {
        self.real.as_deref()
    }

    /// For real timing: what the faults leave of the wires, from the nodes' turn at `now`.
    #[inline]
    pub fn follow_wires(&mut self, now: Millis, wires: CanWires) {
        self.real.iter_mut().for_each(|real| real.follow_wires(now, wires));
        self.replan();
    }

    /// For the same: what a seat asks of its controller.
    #[inline]
    pub fn follow_link(&mut self, ecu: NodeId, link: Link) {
        self.real.iter_mut().for_each(|real| real.follow_link(ecu, link));
    }

    #[inline]
    fn replan(&mut self) {
        let attack = self.attacker.as_ref().map_or(Millis::NEVER, |attacker| attacker.deadline());
        self.deadline = self.real.as_ref().map_or(attack, |real| real.deadline().min(attack));
    }

    pub fn subscribe(&mut self, node: NodeId, message: &Message) {
        self.ideal[message.bus as usize].subscribe(node, message);
    }

    pub fn subscribe_to_all(&mut self, node: NodeId) {
        self.ideal.iter_mut().for_each(|medium| medium.subscribe_to_all(node));
    }

    /// `place` is that of the frame's message.
    #[inline]
    pub fn hearers(&self, sent: &Sent, place: Option<usize>) -> NodeSet {
        self.ideal[sent.bus as usize].hearers(sent, place)
    }

    /// Whether frames wait for [`Network::carry`].
    #[inline]
    pub fn is_loaded(&self) -> bool {
        !self.ideal.iter().all(Medium::is_idle)
    }

    /// Whether only the nodes can send a frame from now on.
    pub fn is_left_to_nodes(&self) -> bool {
        !self.is_loaded() && self.attacker.is_none()
    }

    /// When [`Network::run`] next has something to do.
    #[inline]
    pub fn deadline(&self) -> Millis {
        self.deadline
    }

    /// Returns false if its station has no room for it.
    #[inline(always)]
    pub fn send(&mut self, sent: Sent) -> bool {
        if sent.bus == Bus::Harness || (self.real.is_none() && self.attacker.is_none()) {
            self.ideal[sent.bus as usize].send(sent);
            return true;
        }
        self.send_contested(sent)
    }

    /// Apart from [`Network::send`], which is then small enough to inline.
    #[inline(never)]
    fn send_contested(&mut self, sent: Sent) -> bool {
        let is_queued = if self.attacker.is_some() { self.send_under_attack(sent) } else { self.queue(sent) };
        self.replan();
        is_queued
    }

    /// On the vehicle bus.
    #[inline]
    fn queue(&mut self, sent: Sent) -> bool {
        let Some(real) = &mut self.real else {
            self.ideal[Bus::Vehicle as usize].send(Sent { micros: 0, ..unmasked(sent) });
            return true;
        };
        real.send(sent)
    }

    /// The ideal bus loses nothing, so the attacker hears a frame as it is sent.
    #[cold]
    fn send_under_attack(&mut self, sent: Sent) -> bool {
        let Some(sent) = self.attacker.as_ref().and_then(|attacker| attacker.intercept(sent)) else {
            return true;
        };
        let is_queued = self.queue(sent);
        if self.real.is_none() {
            self.answer(&sent);
        }
        is_queued
    }

    #[cold]
    fn answer(&mut self, heard: &Sent) {
        self.act(|attacker, out| attacker.overhear(heard, out));
    }

    /// Queues the frames that the attacker makes in `work`.
    fn act<T>(&mut self, work: impl FnOnce(&mut Attacker, &mut Vec<Sent>) -> T) -> Option<T> {
        let (attacker, mut frames) = (self.attacker.as_mut()?, Vec::new());
        let result = work(attacker, &mut frames);
        frames.into_iter().for_each(|sent| _ = self.queue(sent));
        Some(result)
    }

    /// Before the nodes' turn at `now`: hands `deliver` each frame that the real bus has ended, with the place of its
    /// message and who hears it. Then the attacker has its turn.
    #[inline]
    pub fn run(&mut self, now: Millis, mut deliver: impl FnMut(&Sent, Option<usize>, NodeSet)) {
        while let Some(real) = &mut self.real
            && let Some((sent, place)) = real.next_arrival(now)
        {
            let (sent, deaf) = (unmasked(sent), real.deaf());
            deliver(&sent, place, self.hearers(&sent, place) - deaf);
            if self.attacker.is_some() {
                self.answer(&sent);
            }
        }
        if self.attacker.is_some() {
            self.poll_attacker(now);
        }
        self.replan();
    }

    /// When an attack ends, its frames that are still waiting are given up. A masquerade's stand for true ones.
    #[cold]
    fn poll_attacker(&mut self, now: Millis) {
        if self.act(|attacker, out| attacker.poll(now, out)) == Some(true)
            && let (Some(real), Some(attacker)) = (&mut self.real, &self.attacker)
        {
            real.withdraw(|label| {
                label
                    .attack()
                    .is_some_and(|kind| kind != AttackKind::Masquerade && !attacker.is_on(kind, now))
            });
        }
        self.attacker.take_if(|attacker| attacker.is_done());
    }

    /// After the nodes' turn: hands `deliver` the frames of the ideal buses, in the same way.
    #[inline]
    pub fn carry(&mut self, mut deliver: impl FnMut(&Sent, Option<usize>, NodeSet)) {
        self.ideal.iter_mut().for_each(|medium| medium.carry(&mut deliver));
    }
}
