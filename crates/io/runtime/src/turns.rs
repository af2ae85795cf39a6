//! A node as an outside program, which takes turns on its standard input and output.

use std::io::{self, BufRead, Write};
use std::path::Path;

use acnet_can::Bus;
use acnet_control::Millis;
use acnet_medium::Plugged;
use acnet_model::{Arrival, Node, NodeId, Outgoing};
use acnet_protocol::{FromEcu, ToEcu};
use acnet_vehicle::Vehicle;
use anyhow::{Context, Result, ensure};

/// Until the end of its input. `start` makes the node, at its first turn.
pub fn take_turns<N: Node>(
    own_seat: NodeId,
    hears_all: bool,
    mut output: impl Write,
    start: impl Fn(&Vehicle, Millis) -> N,
) -> Result<()> {
    let (mut vehicle, mut node) = (None, None);
    let (mut arrivals, mut sent, mut answer) = (Vec::new(), Vec::new(), Vec::new());
    Bus::ALL.into_iter().filter(|_| hears_all).for_each(|bus| FromEcu::Hear(bus, None).write(&mut answer));
    for line in io::stdin().lock().lines() {
        match ToEcu::parse(&line?)? {
            Some(ToEcu::Hello { seat, vehicle: name }) => {
                ensure!(
                    seat == own_seat.name(),
                    "this is the {}, and cannot take the seat {seat}",
                    own_seat.title()
                );
                vehicle = Some(acnet_files::load_vehicle(name, Path::new(""))?);
            }
            Some(ToEcu::Frame(bus, frame)) => arrivals.push(Arrival::new(bus, frame)),
            Some(ToEcu::Step(now)) => {
                let vehicle =
                    vehicle.as_ref().context("the first line must name the seat and the vehicle")?;
                let node =
                    node.get_or_insert_with(|| Plugged::new(start(vehicle, now), own_seat, vehicle, now));
                arrivals.drain(..).for_each(|arrival| node.receive(now, &arrival));
                node.poll(now, &mut sent)?;
                sent.drain(..)
                    .for_each(|Outgoing { bus, frame, .. }| FromEcu::Frame(bus, frame).write(&mut answer));
                FromEcu::Wake { at: node.deadline().max(now + Millis(1)), or_frame: true }.write(&mut answer);
                output.write_all(&answer)?;
                answer.clear();
            }
            None => {}
        }
    }
    Ok(())
}
