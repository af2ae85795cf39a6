//! One of acnet's own ECUs as an outside program, which takes turns on its standard input and output.

use std::io::{self, BufRead, Write};
use std::path::Path;

use acnet_control::Millis;
use acnet_ecu::{Ecu, Logic};
use acnet_medium::Plugged;
use acnet_model::{Arrival, Node, Outgoing};
use acnet_protocol::{FromEcu, ToEcu};
use anyhow::{Context, Result, ensure};

/// Until the end of its input.
pub(crate) fn take_turns<L: Logic>() -> Result<()> {
    let (mut vehicle, mut ecu) = (None, None);
    let (mut arrivals, mut sent, mut answer) = (Vec::new(), Vec::new(), Vec::new());
    for line in io::stdin().lock().lines() {
        match ToEcu::parse(&line?)? {
            Some(ToEcu::Hello { seat, vehicle: name }) => {
                ensure!(
                    seat == L::NODE.name(),
                    "this is the {}, and cannot take the seat {seat}",
                    L::NODE.title()
                );
                vehicle = Some(acnet_files::load_vehicle(name, Path::new(""))?);
            }
            Some(ToEcu::Frame(bus, frame)) => arrivals.push(Arrival::new(bus, frame)),
            Some(ToEcu::Step(now)) => {
                let vehicle =
                    vehicle.as_ref().context("the first line must name the seat and the vehicle")?;
                let ecu = ecu
                    .get_or_insert_with(|| Plugged::new(Ecu::new::<L>(vehicle, now), L::NODE, vehicle, now));
                arrivals.drain(..).for_each(|arrival| ecu.receive(now, &arrival));
                ecu.poll(now, &mut sent)?;
                sent.drain(..)
                    .for_each(|Outgoing { bus, frame, .. }| FromEcu::Frame(bus, frame).write(&mut answer));
                FromEcu::Wake { at: ecu.deadline().max(now + Millis(1)), or_frame: true }.write(&mut answer);
                io::stdout().write_all(&answer)?;
                answer.clear();
            }
            None => {}
        }
    }
    Ok(())
}
