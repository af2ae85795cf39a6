//! Carries a node's frames to and from both buses, in time.

use std::hint::spin_loop;
use std::time::{Duration, Instant};

use acnet_bus::{BusConfig, Connection, Filter, Received};
use acnet_can::{Bus, Frame, Message};
use acnet_model::{NodeId, SeatSpec};
use acnet_signals::pins::{Beat, PlantIdentity, PlantStatus};
use acnet_signals::{Typed, is_pacing};
use acnet_vehicle::Vehicle;
use anyhow::Result;
use tracing::{info, warn};

use crate::alarm::Alarm;
use crate::grpc::Health;
use crate::host::{Host, Shared};
use crate::pace::{echoes, sends_fast};
use crate::role::Conflict;

/// A sleeping process wakes up late, by a varying part of this. So one whose frames come fast wakes this much early,
/// and waits the rest out awake.
const EARLY_WAKING: Duration = Duration::from_micros(250);

struct Port {
    bus: Bus,
    connection: Connection,
    input: Vec<Received>,
    output: Vec<Frame>,
}

/// The messages that a node's process takes from the buses.
pub(crate) fn heard(node: NodeId, vehicle: &Vehicle) -> impl Iterator<Item = &'static Message> {
    let pacing =
        if node == NodeId::Plant { echoes().map(|(_, echo)| echo).collect() } else { vec![Beat::LAYOUT] };
    SeatSpec::hears(node, vehicle)
        .into_iter()
        .chain([PlantStatus::LAYOUT, PlantIdentity::LAYOUT])
        .chain(pacing)
}

impl Port {
    async fn join(config: &BusConfig, bus: Bus, filters: Vec<Filter>) -> Result<Port> {
        let connection = Connection::join(config, bus, &filters).await?;
        Ok(Port { bus, connection, input: Vec::new(), output: Vec::new() })
    }

    async fn wait_for_input(&mut self) {
        self.connection.recv_many(&mut self.input).await;
    }
}

/// Runs until the node finds that it cannot stay.
pub(crate) async fn run(
    shared: &Shared,
    health: &Health,
    config: &BusConfig,
    node: NodeId,
    vehicle: &Vehicle,
) -> Result<Conflict> {
    // The plant measures all traffic, and a stand-in may ask for any frame.
    let hears_all = node == NodeId::Plant || shared.lock().node.is_stand_in();
    let join = |bus| {
        let own = heard(node, vehicle).filter(|it| it.bus == bus).map(|it| Filter::exact(it.id));
        Port::join(config, bus, if hears_all { vec![Filter::ALL] } else { own.collect() })
    };
    let mut ports: [Port; 2] = tokio::try_join!(join(Bus::Vehicle), join(Bus::Harness))?.into();
    let mut alarm = Alarm::new()?;
    let sends_fast = sends_fast(node);
    let (mut was_serving, mut has_served) = (false, false);
    loop {
        let turn = shared.turn(|host, instant| {
            exchange(host, instant, &mut ports)
                .map(|()| (host.next_turn(instant), host.not_ready(), host.speed))
        });
        let (next_turn, not_ready, speed) = match turn {
            Ok(turn) => turn,
            Err(conflict) => return Ok(conflict),
        };
        if was_serving != not_ready.is_none() {
            match not_ready {
                Some(reason) => warn!("out of service: {reason}"),
                None if has_served => info!("back in service"),
                None => has_served = true,
            }
            was_serving = not_ready.is_none();
            health.report(was_serving).await;
        }
        let early = if sends_fast && speed <= 1.0 { EARLY_WAKING } else { Duration::ZERO };
        let [vehicle_bus, harness] = &mut ports;
        tokio::select! {
            () = vehicle_bus.wait_for_input() => {}
            () = harness.wait_for_input() => {}
            () = shared.visited() => {}
            rung = alarm.wait_until(next_turn - early) => {
                rung?;
                while (next_turn - early..next_turn).contains(&Instant::now()) {
                    spin_loop();
                }
            }
        }
        // A flood of frames must leave the gRPC port its turn.
        tokio::task::consume_budget().await;
    }
}

fn exchange(host: &mut Host, instant: Instant, ports: &mut [Port; 2]) -> Result<(), Conflict> {
    let is_stale = std::mem::take(&mut host.must_drain);
    // Before time moves on, the frames that have come on the other bus must be in.
    let moves_on = ports.iter().any(|port| port.input.iter().any(|it| is_pacing(port.bus, &it.frame)));
    let mut frames = Vec::new();
    for port in &mut *ports {
        if is_stale || (moves_on && port.bus == Bus::Vehicle) {
            port.connection.drain(&mut port.input);
        }
        frames.extend(port.input.drain(..).filter(|_| !is_stale).map(|received| (port.bus, received.frame)));
    }
    host.exchange(instant, &frames)?;
    for sent in host.outgoing.drain(..) {
        ports[sent.bus as usize].output.push(sent.frame);
    }
    for port in &mut *ports {
        port.connection.send(&port.output);
        port.output.clear();
    }
    host.set_connected(instant, ports.iter().all(|port| port.connection.is_connected()));
    Ok(())
}
