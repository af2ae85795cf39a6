//! The `shadow.` values: what acnet's own ECU would be sending from a seat, given the same frames.

use std::sync::LazyLock;

use acnet_can::{Bus, Message, Signal};
use acnet_control::Millis;
use acnet_model::fault::ActiveFault;
use acnet_model::{
    Arrival, Breakdown, Command, Node, NodeId, Outbox, Outgoing, OwnNode, Refusal, SeatSpec, Value, ValueId,
    ValueSpec,
};
use acnet_signals::MESSAGES;

use crate::Ecu;

struct Table {
    signals: Vec<(&'static Message, &'static Signal)>,
    ids: Vec<ValueId>,
}

fn table(seat: NodeId) -> &'static Table {
    static BY_NODE: LazyLock<[Table; NodeId::ALL.len()]> = LazyLock::new(|| NodeId::ALL.map(Table::of));
    &BY_NODE[seat as usize]
}

impl Table {
    fn of(seat: NodeId) -> Table {
        let sent = MESSAGES.iter().filter(|message| seat.ecu().is_some() && seat.sends(message));
        let signals: Vec<_> =
            sent.flat_map(|it| it.content().iter().map(move |signal| (it, signal))).collect();
        let spec = |&(_, signal): &(_, &'static Signal)| {
            ValueSpec::of_signal(format!("shadow.{}", signal.name).leak(), signal)
        };
        Table { ids: ValueId::number_unlisted(seat, signals.iter().map(spec)), signals }
    }
}

/// One for each signal that the seat sends, but for counters and checksums.
pub fn shadow_values(seat: NodeId) -> &'static [ValueId] {
    &table(seat).ids
}

impl Ecu {
    /// Unknown while it would not be sending that message.
    #[cold]
    pub(crate) fn shadow_value(&self, place: usize) -> Value {
        let Table { signals, ids } = table(self.node);
        let (message, signal) = signals[place];
        let is_on_the_bus = self.is_powered && (self.is_awake || message.bus == Bus::Harness);
        if !is_on_the_bus || !SeatSpec::is_fitted(message, &self.core.vehicle) {
            return Value::Unknown;
        }
        ids[place].shown(Value::of_signal(signal, self.core.outbox.payload(message)))
    }
}

/// A node with acnet's own ECU beside it, which gets the same frames and power, and is heard by nobody.
#[derive(Clone)]
pub struct Shadowed<N> {
    pub node: N,
    pub shadow: Ecu,
}

// Out of line, so that the seats of a car without a shadow stay small.
impl<N: Node> Node for Shadowed<N> {
    #[inline(never)]
    fn receive(&mut self, now: Millis, arrival: &Arrival) {
        self.shadow.receive(now, arrival);
        self.node.receive(now, arrival);
    }

    #[inline(never)]
    fn poll(&mut self, now: Millis, out: &mut Vec<Outgoing>) -> Result<(), Breakdown> {
        let earlier = out.len();
        self.shadow.poll(now, out)?;
        out.truncate(earlier);
        if now >= self.node.deadline() { self.node.poll(now, out) } else { Ok(()) }
    }

    #[inline(never)]
    fn deadline(&self) -> Millis {
        self.shadow.deadline().min(self.node.deadline())
    }

    fn set_power(&mut self, now: Millis, is_on: bool) {
        self.shadow.set_power(now, is_on);
        self.node.set_power(now, is_on);
    }

    fn replace(&mut self, now: Millis) {
        self.shadow.replace(now);
        self.node.replace(now);
    }

    #[inline(never)]
    fn mailboxes(&self) -> Option<&Outbox> {
        self.node.mailboxes()
    }
}

/// So that a process can host it as it does acnet's own ECU.
impl<N: Node + Send> OwnNode for Shadowed<N> {
    fn id(&self) -> NodeId {
        self.shadow.id()
    }

    fn values(&self) -> &'static [ValueId] {
        &[]
    }

    fn unlisted_values(&self) -> &'static [ValueId] {
        self.shadow.unlisted_values()
    }

    fn value(&self, id: ValueId) -> Value {
        if id.is_shadow() { self.shadow.value(id) } else { Value::Unknown }
    }

    fn is_stand_in(&self) -> bool {
        true
    }

    fn apply(&mut self, now: Millis, command: &Command) -> Result<Vec<ActiveFault>, Refusal> {
        match command {
            Command::ClearCodes(seat) => {
                let title = seat.title();
                return Err(Refusal::NotFitted(format!("the {title} is a stand-in; clear its codes by UDS")));
            }
            Command::Reset(_) => self.node.restart(now),
            _ => {}
        }
        self.shadow.apply(now, command)
    }
}
