//! An ECU or the plant, from its settings to its end.

use std::env;
use std::io::{self, ErrorKind, Write};
use std::net::{SocketAddr, TcpListener};
use std::process::ExitCode;
use std::time::Instant;

use acnet_control::Millis;
use acnet_ecu::{Ecu, Logic, Tables};
use acnet_medium::Plugged;
use acnet_model::{Breakdown, NodeId, OwnNode};
use acnet_protocol::SEAT_VARIABLE;
use acnet_settings::{Flag, Flags, PARENT_PIPE, Settings, end_with_parent, stop_signal};
use acnet_vehicle::Vehicle;
use anyhow::{Context, Result, anyhow, bail};
use clap::{Args, Command, FromArgMatches};
use tracing::{info, info_span};

use crate::host::{Host, Shared};
use crate::role::{Conflict, Role};
use crate::{bus_loop, grpc, turns};

/// The whole of an ECU's program. Every error that ends it is bad input, with status 2.
pub fn run_ecu<L: Logic>() -> ExitCode {
    let command = Flags::augment_args(Command::new("ecu"))
        .display_name(format!("ecu-{}", L::NODE))
        .version(env!("CARGO_PKG_VERSION"))
        .about(format!("The {} of an acnet network. It follows the plant's speed.", L::NODE.title()));
    let run = || {
        let flags = Flags::from_arg_matches(&command.get_matches())?;
        if env::var_os(SEAT_VARIABLE).is_some() {
            return turns::take_turns(L::NODE, false, io::stdout(), Ecu::new::<L>);
        }
        let settings = Settings::load(&flags)?;
        settings.log_format.install();
        settings.warn_of_unused(&format!("ecu-{}", L::NODE), &[&[Flag::Vehicle], Flag::BUSES, Flag::PORTS]);
        end_with_parent(|| {});
        let vehicle = settings.vehicle()?;
        let ecu = Plugged::new(Ecu::new::<L>(&vehicle, Millis::ZERO), L::NODE, &vehicle, Millis::ZERO);
        serve(ecu_host(Box::new(ecu), &vehicle), Tables::of::<L>(), &vehicle, &settings)
    };
    let Err(error) = run() else { return ExitCode::SUCCESS };
    // If standard error is closed, the status is all that can be said.
    let _ = writeln!(io::stderr(), "error: {error:#}");
    ExitCode::from(2)
}

fn ecu_host(ecu: Box<dyn OwnNode>, vehicle: &Vehicle) -> Host {
    let (instant, seat) = (Instant::now(), ecu.id());
    Host::new(instant, ecu, Role::ecu(instant, seat, vehicle.hash()), 1.0)
}

/// Runs something of the user's as an ECU's process would run acnet's own. If it breaks down, the error is a
/// [`Breakdown`].
pub fn run_stand_in(guest: impl OwnNode + 'static, vehicle: &Vehicle, settings: &Settings) -> Result<()> {
    let seat = guest.id();
    let plugged = Plugged::new(guest, seat, vehicle, Millis::ZERO);
    serve(ecu_host(Box::new(plugged), vehicle), Tables::default(), vehicle, settings)
}

/// Runs the plant until SIGINT or SIGTERM. `instance` is the one that it puts on the harness.
pub fn run_plant(
    plant: Box<dyn OwnNode>,
    instance: u32,
    vehicle: &Vehicle,
    settings: &Settings,
) -> Result<()> {
    let instant = Instant::now();
    let host = Host::new(instant, plant, Role::plant(instant, instance, settings.speed), settings.speed);
    serve(host, Tables::default(), vehicle, settings)
}

/// Listens on the port that is meant for `whom`, or says who cannot have which port, and the cure.
pub fn listen(address: SocketAddr, whom: &str) -> Result<TcpListener> {
    match TcpListener::bind(address) {
        Err(error) if error.kind() == ErrorKind::AddrInUse => bail!(
            "port {} is taken, so the {whom} cannot listen on it; stop what holds it (another acnet?), or \
             move every port with --port-offset 10",
            address.port()
        ),
        bound => bound.with_context(|| format!("the {whom} cannot listen on {address}")),
    }
}

fn serve(host: Host, tables: Tables, vehicle: &Vehicle, settings: &Settings) -> Result<()> {
    let node = host.node.id();
    let listener = listen(settings.node_address(node), node.title())?;
    // There is one thread, so this names the node in every line.
    let _span = info_span!("acnet", %node).entered();
    // A parent has a table of its own for this.
    if env::var_os(PARENT_PIPE).is_none() {
        info!("running {}, with gRPC on {}", vehicle.source(), settings.node_address(node));
    }
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let (stop, shared, health) = (stop_signal()?, Shared::new(host), grpc::Health::new(node).await);
        tokio::select! {
            biased;
            () = stop => Ok(()),
            served = grpc::serve(listener, &shared, &health, tables, vehicle, settings) => served,
            conflict = bus_loop::run(&shared, &health, &settings.bus, node, vehicle) => {
                Err(explain(conflict?, node, vehicle, settings).await)
            }
        }
    })
}

async fn explain(conflict: Conflict, node: NodeId, own: &Vehicle, settings: &Settings) -> anyhow::Error {
    let hash = match conflict {
        Conflict::OtherVehicle(hash) => hash,
        Conflict::OtherPlant => {
            return anyhow!(
                "another plant is on this bus, and a car has only one; stop it, or give this one its own bus"
            );
        }
        Conflict::BrokeDown(at, cause) => {
            return Breakdown(format!("at {}s the {} broke down: {cause}", at.seconds(), node.title()))
                .into();
        }
    };
    // A plant whose port is out of reach can still be known by its hash.
    let asked = grpc::plants_vehicle(node, settings).await.into_iter();
    let builtin = Vehicle::builtin_ids().filter_map(|id| Vehicle::builtin(id).ok());
    let theirs = match asked.chain(builtin).find(|vehicle| vehicle.hash() == hash) {
        Some(theirs) => format!("{}{}", theirs.source(), first_difference(own, &theirs).unwrap_or_default()),
        None => format!("a vehicle file with the hash {hash:08x}"),
    };
    anyhow!(
        "the {} runs {}, but the plant runs {theirs}; give both the same --vehicle",
        node.title(),
        own.source()
    )
}

/// It tells two files of the same name apart.
fn first_difference(own: &Vehicle, theirs: &Vehicle) -> Option<String> {
    own.figures().iter().find_map(|here| {
        let there =
            theirs.figures().iter().find(|there| there.key == here.key && there.value != here.value)?;
        Some(format!(" ({} is {} here, and {} there)", here.key, here.value, there.value))
    })
}
