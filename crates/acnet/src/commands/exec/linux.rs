//! Where there are SocketCAN programs.

use std::env;
use std::ffi::OsString;
use std::process::Command;

use acnet_bus::{BusConfig, Server, Transport};
use acnet_exec::{Broker, Program};
use acnet_settings::{LogFormat, Settings};
use anyhow::{Context, Result};
use clap::{ArgAction, Parser};

use super::Args;
use crate::{block_on, output};

/// The first argument with which `acnet` starts itself again, as the program's parent.
const SUPERVISE: &str = "--supervise";

/// The supervisor's settings are arguments, since variables would bind the program's own `acnet` commands.
#[derive(Debug, Parser)]
struct SupervisorArgs {
    transport: Transport,
    server: String,
    vehicle_link: String,
    harness_link: String,
    #[arg(action = ArgAction::Set)]
    allow_hardware: bool,
    log_format: LogFormat,
    words: Vec<OsString>,
}

fn program(words: &[OsString]) -> Result<Program<'_>> {
    let (name, arguments) = words.split_first().context("name a program")?;
    Ok(Program { name, arguments, variables: &[] })
}

pub(crate) fn run(args: &Args, settings: &Settings) -> Result<()> {
    if args.library {
        return output::stream(acnet_exec::LIBRARY);
    }
    // So that an `acnet` command in a script finds the same network as the script's sockets.
    let variables = settings.typed_variables()?;
    let (program, bus) = (Program { variables: &variables, ..program(&args.words)? }, &settings.bus);
    if block_on(async { Ok(acnet_exec::is_on_own_links(bus).await?) })? {
        match acnet_exec::run_directly(program)? {}
    }
    let mut supervisor = Command::new(env::current_exe().context("cannot find the acnet program itself")?);
    supervisor.args([SUPERVISE, "--", &bus.transport.to_string(), &bus.server]).args(&bus.links);
    supervisor.args([bus.allow_hardware.to_string(), settings.log_format.to_string()]).args(&args.words);
    match acnet_exec::launch(program, supervisor)? {}
}

/// `None` unless this process is the one that [`run`] has started.
pub(crate) fn supervise_if_asked() -> Option<Result<()>> {
    (env::args_os().nth(1)? == SUPERVISE).then(|| {
        let SupervisorArgs {
            transport,
            server,
            vehicle_link,
            harness_link,
            allow_hardware,
            log_format,
            words,
        } = SupervisorArgs::try_parse_from(env::args_os().skip(1))?;
        log_format.install();
        let config = BusConfig { transport, server, links: [vehicle_link, harness_link], allow_hardware };
        block_on(async { Ok(acnet_exec::supervise(program(&words)?, config).await?) })
    })
}

/// In the container image every program has the library, and `acnet bus` is their broker, unless the kernel's
/// `vcan0` and `vcan1` are already the right ones.
pub(crate) fn serve_preloaded_programs(server: &Server, settings: &Settings) -> Result<()> {
    let config = BusConfig { transport: server.transport(), ..settings.bus.clone() };
    let is_on_own_links =
        config.transport == Transport::SocketCan && config.links == BusConfig::default().links;
    if acnet_exec::is_preloaded_everywhere() && !is_on_own_links {
        let broker = Broker::listen(&settings.port_offset.to_string(), config);
        tokio::spawn(broker.context("cannot serve the CAN sockets of other programs")?.run());
    }
    Ok(())
}
