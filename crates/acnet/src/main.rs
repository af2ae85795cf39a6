//! The `acnet` command.

mod commands;
mod exit;
mod frames;
mod output;

use std::process::ExitCode;

use acnet_runtime::{Flags, Settings};
use anyhow::Result;
use clap::{Parser, Subcommand};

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
    /// Print the frames on a bus, as candump does
    Dump(dump::Args),
    /// Name the frames and signals of a candump log
    Decode(frames::LogArgs),
    /// Send a candump log to the buses
    Replay(frames::LogArgs),
    /// Print a bus's DBC file
    Dbc(dbc::Args),
    /// Run the buses alone: vcan with a socketcand bridge, or a hub
    Bus,
    /// Print a script that completes these commands in your shell
    Completions(completions::Args),
}

fn run(cli: Cli) -> Result<()> {
    let settings = Settings::load(&cli.flags)?;
    settings.log_format.install();
    match cli.command {
        Command::Dump(args) => block_on(dump::run(&args, settings.bus)),
        Command::Decode(args) => decode::run(&args, &settings.bus),
        Command::Replay(args) => block_on(replay::run(&args, settings.bus, settings.speed)),
        Command::Dbc(args) => dbc::run(&args),
        Command::Bus => block_on(bus::run(settings.bus_address(), settings.bus)),
        Command::Completions(args) => completions::run(&args),
    }
}

fn block_on(command: impl Future<Output = Result<()>>) -> Result<()> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(command)
}

fn main() -> ExitCode {
    exit::status(run(Cli::parse()))
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn no_command_reuses_the_name_of_a_setting() {
        super::Cli::command().debug_assert();
    }
}
