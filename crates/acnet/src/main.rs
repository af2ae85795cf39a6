//! The `acnet` command.

mod commands;
mod exit;
mod frames;
mod interrupt;
mod output;
mod progress;
mod reports;
mod scenarios;
mod signals;
mod table;
mod venue;
mod web;

use std::process::ExitCode;

use acnet_settings::{Flag, Flags, Settings};
use anyhow::Result;
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::commands::*;

#[derive(Debug, Parser)]
#[command(name = "acnet", version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Start the whole network, until Ctrl-C
    Up,
    /// Wait until the network is ready
    Wait(wait::Args),
    /// Show each process, its faults and codes, and why the compressor is on or off
    Status(status::Args),
    /// Print values
    Get(get::Args),
    /// Work the driver's controls and the panel, or change the weather
    Set(set::Args),
    /// Hold plant quantities
    Force(set::Args),
    /// Let forced quantities go
    Release(set::ReleaseArgs),
    /// List, inject and clear faults
    #[command(subcommand)]
    Fault(fault::Args),
    /// Replace or mend a part, or recover, evacuate or charge the refrigerant
    Service(service::Args),
    /// Read or erase trouble codes
    Dtc(dtc::Args),
    /// Run an active test: hold one of an ECU's outputs, over UDS
    Test(test::Args),
    /// Print what a stand-in for an ECU must send, and may read
    Seat(seat::Args),
    /// Play scenarios in virtual time, or against the running network
    Run(run::Args),
    /// Judge the ECU in a seat by every rule that it must keep
    Check(check::Args),
    /// Play one scenario at every point of a grid
    Sweep(sweep::Args),
    /// Add steps to a scenario until an invariant breaks
    Hunt(hunt::Args),
    /// List the built-in vehicles, or print one as a file to edit
    Vehicles(vehicles::Args),
    /// Print the JSON Schema of scenario or vehicle files, for editors
    Schema(schema::Args),
    /// Print the frames on a bus, as candump does
    Dump(dump::Args),
    /// Run a SocketCAN program, such as candump, with this network's buses as vcan0 and vcan1
    Exec(exec::Args),
    /// Name the frames and signals of a log
    Decode(decode::Args),
    /// Send a log to the buses
    Replay(replay::Args),
    /// Print a bus's DBC file
    Dbc(dbc::Args),
    /// Serve the live dashboard
    Dashboard(dashboard::Args),
    /// Serve a class: a faulty car for each student, in a browser, with jobs and marks
    Class(class::Args),
    /// Run the plant alone: the car around the ECUs
    Plant,
    /// Run one seat alone, with the program or FMU that --ecu names
    StandIn(stand_in::Args),
    /// Run the buses alone: vcan with a socketcand bridge, or a hub
    Bus,
    /// Print a script that completes these commands in your shell
    Completions(completions::Args),
}

impl Command {
    fn reports(&self) -> Option<&reports::ReportArgs> {
        match self {
            Command::Run(args) => Some(&args.reports),
            Command::Check(args) => Some(&args.reports),
            _ => None,
        }
    }

    /// The settings that it takes notice of.
    fn settings(&self) -> &'static [&'static [Flag]] {
        const CAR: &[Flag] = &[Flag::Vehicle, Flag::Speed, Flag::Without];
        match self {
            Command::Up => &[CAR, Flag::GUESTS, Flag::BUSES, Flag::PORTS, &[Flag::Beacon, Flag::Dbc]],
            Command::Bus => &[Flag::BUSES, Flag::PORTS, &[Flag::Beacon]],
            Command::Plant => &[CAR, Flag::BUSES, Flag::PORTS],
            Command::StandIn(_) => &[&[Flag::Vehicle], Flag::GUESTS, Flag::BUSES, Flag::PORTS],
            _ if self.reports().is_some_and(|args| args.live) => {
                &[CAR, &[Flag::Ecu, Flag::Dbc], Flag::BUSES, Flag::PORTS]
            }
            Command::Run(_) | Command::Check(_) | Command::Sweep(_) | Command::Hunt(_) => {
                &[CAR, Flag::GUESTS, &[Flag::Dbc]]
            }
            Command::Replay(_) => &[&[Flag::Speed], Flag::BUSES, Flag::PORTS],
            // It falls back on these two while the plant is away.
            Command::Status(_) => &[&[Flag::Vehicle, Flag::Without], Flag::BUSES, Flag::PORTS],
            Command::Dump(_) | Command::Dashboard(_) => &[Flag::BUSES, Flag::PORTS, &[Flag::Dbc]],
            Command::Dtc(_) | Command::Test(_) | Command::Exec(_) => &[Flag::BUSES, Flag::PORTS],
            Command::Class(_) => &[&[Flag::PortOffset, Flag::Listen]],
            Command::Get(_) => &[Flag::PORTS, &[Flag::Dbc]],
            Command::Wait(_)
            | Command::Set(_)
            | Command::Force(_)
            | Command::Release(_)
            | Command::Service(_)
            | Command::Fault(_) => &[Flag::PORTS],
            Command::Seat(_) => &[&[Flag::Vehicle], Flag::PORTS],
            Command::Decode(_) => &[Flag::LINKS, &[Flag::PortOffset, Flag::Dbc]],
            Command::Vehicles(_) | Command::Schema(_) | Command::Dbc(_) | Command::Completions(_) => &[],
        }
    }
}

fn run(matches: &ArgMatches) -> Result<()> {
    let cli = Cli::from_arg_matches(matches)?;
    let refuse = |error: &anyhow::Error| match &cli.command {
        Command::Sweep(args) => args.reports().refuse(error),
        command => command.reports().into_iter().for_each(|args| args.refuse(error)),
    };
    let settings = Settings::load(&cli.flags).inspect_err(refuse)?;
    settings.log_format.install();
    let program = format!("acnet {}", matches.subcommand_name().unwrap_or_default());
    settings.warn_of_unused(&program, cli.command.settings());
    if matches!(cli.command, Command::StandIn(_)) {
        interrupt::leave_no_drafts()?;
    }
    acnet_settings::end_with_parent(acnet_standin::end_all_guests);
    match cli.command {
        Command::Up => block_on(up::run(&settings)),
        Command::Wait(args) => block_on(wait::run(&args, &settings)),
        Command::Status(args) => status::run(&args, &settings),
        Command::Get(args) => get::run(&args, &settings),
        Command::Set(args) => set::set(&args, &settings),
        Command::Force(args) => set::force(&args, &settings),
        Command::Release(args) => set::release(&args, &settings),
        Command::Fault(args) => fault::run(&args, &settings),
        Command::Service(args) => service::run(&args, &settings),
        Command::Dtc(args) => dtc::run(&args, &settings),
        Command::Test(args) => test::run(&args, &settings),
        Command::Seat(args) => seat::run(&args, &settings),
        Command::Run(args) => run::run(&args, &settings),
        Command::Check(args) => check::run(&args, &settings),
        Command::Sweep(args) => sweep::run(&args, &settings),
        Command::Hunt(args) => hunt::run(&args, &settings),
        Command::Vehicles(args) => vehicles::run(&args),
        Command::Schema(args) => schema::run(&args),
        Command::Dump(args) => block_on(dump::run(&args, &settings)),
        Command::Exec(args) => exec::run(&args, &settings),
        Command::Decode(args) => decode::run(&args, &settings),
        Command::Replay(args) => block_on(replay::run(&args, settings.bus, settings.speed)),
        Command::Dbc(args) => dbc::run(&args),
        Command::Dashboard(args) => block_on(dashboard::run(&args, &settings)),
        Command::Class(args) => class::run(&args, &settings),
        Command::Plant => plant::run(&settings),
        Command::StandIn(args) => stand_in::run(&args, &settings),
        Command::Bus => block_on(bus::run(&settings)),
        Command::Completions(args) => completions::run(&args),
    }
}

fn block_on<T>(command: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(command);
    // A call to a node that hangs must not hold the end up.
    runtime.shutdown_background();
    outcome
}

fn main() -> ExitCode {
    if let Some(outcome) = exec::supervise_if_asked() {
        return exit::status(outcome);
    }
    let matches = Cli::command().try_get_matches().unwrap_or_else(|error| {
        // Otherwise it is the help or the version.
        if error.use_stderr() {
            reports::refuse_words(&std::env::args_os().skip(1).collect::<Vec<_>>(), &error);
        }
        error.exit()
    });
    exit::status(run(&matches))
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn no_command_reuses_the_name_of_a_setting() {
        super::Cli::command().debug_assert();
    }
}
