//! Which settings were typed as flags. One from the environment or a file is shared by every program, and
//! applies where it can; a flag is meant for this command, so it is never ignored in silence.

use std::{env, io, path};

use acnet_bus::Transport;
use anyhow::{Result, ensure};
use tracing::warn;

use crate::{Flags, Settings};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flag {
    Config,
    Vehicle,
    Dbc,
    Bus,
    CanInterface,
    HarnessInterface,
    AllowHardware,
    Beacon,
    Speed,
    Without,
    Ecu,
    TurnLimit,
    EcuLog,
    PortOffset,
    Listen,
    Host,
    LogFormat,
}

impl Flag {
    pub(crate) const ALL: [Flag; 17] = [
        Flag::Config,
        Flag::PortOffset,
        Flag::Listen,
        Flag::Host,
        Flag::CanInterface,
        Flag::HarnessInterface,
        Flag::Vehicle,
        Flag::Dbc,
        Flag::Bus,
        Flag::AllowHardware,
        Flag::Beacon,
        Flag::Speed,
        Flag::Without,
        Flag::Ecu,
        Flag::TurnLimit,
        Flag::EcuLog,
        Flag::LogFormat,
    ];
    /// Those that say where the nodes' ports are.
    pub const PORTS: &[Flag] = &[Flag::PortOffset, Flag::Listen, Flag::Host];
    /// Those of the user's own ECUs.
    pub const GUESTS: &[Flag] = &[Flag::Ecu, Flag::TurnLimit, Flag::EcuLog];
    pub const LINKS: &[Flag] = &[Flag::CanInterface, Flag::HarnessInterface];
    /// With [`Flag::PORTS`], those that say where the buses are.
    pub const BUSES: &[Flag] = &[Flag::Bus, Flag::CanInterface, Flag::HarnessInterface, Flag::AllowHardware];

    /// Its name in a file.
    pub(crate) fn key(self) -> &'static str {
        match self {
            Flag::Config => "config",
            Flag::Vehicle => "vehicle",
            Flag::Dbc => "dbc",
            Flag::Bus => "bus",
            Flag::CanInterface => "can_interface",
            Flag::HarnessInterface => "harness_interface",
            Flag::AllowHardware => "allow_hardware",
            Flag::Beacon => "beacon",
            Flag::Speed => "speed",
            Flag::Without => "without",
            Flag::Ecu => "ecu",
            Flag::TurnLimit => "turn_limit",
            Flag::EcuLog => "ecu_log",
            Flag::PortOffset => "port_offset",
            Flag::Listen => "listen",
            Flag::Host => "host",
            Flag::LogFormat => "log_format",
        }
    }

    pub(crate) fn spelling(self) -> String {
        format!("--{}", self.key().replace('_', "-"))
    }

    pub(crate) fn variable(self) -> String {
        format!("ACNET_{}", self.key().to_ascii_uppercase())
    }
}

impl Flags {
    /// `None` if it was not typed.
    pub(crate) fn text_of(&self, flag: Flag) -> Option<String> {
        match flag {
            Flag::Config => self.config.as_ref().map(|path| path.display().to_string()),
            Flag::Vehicle => self.vehicle.clone(),
            Flag::Dbc => (!self.dbc.is_empty()).then(|| self.dbc.join("\n")),
            Flag::Bus => self.bus.clone(),
            Flag::CanInterface => self.can_interface.clone(),
            Flag::HarnessInterface => self.harness_interface.clone(),
            Flag::AllowHardware => self.allow_hardware.then(|| true.to_string()),
            Flag::Beacon => self.beacon.then(|| true.to_string()),
            Flag::Speed => self.speed.clone(),
            Flag::Without => (!self.without.is_empty()).then(|| self.without.join(",")),
            Flag::Ecu => (!self.ecu.is_empty()).then(|| self.ecu.join("\n")),
            Flag::TurnLimit => self.turn_limit.clone(),
            Flag::EcuLog => self.ecu_log.then(|| true.to_string()),
            Flag::PortOffset => self.port_offset.clone(),
            Flag::Listen => self.listen.clone(),
            Flag::Host => self.host.clone(),
            Flag::LogFormat => self.log_format.clone(),
        }
    }

    /// It refuses a flag that stands both before and after the command, of which clap keeps only the last.
    pub(crate) fn typed(&self) -> Result<Vec<Flag>> {
        let typed: Vec<_> = Flag::ALL.into_iter().filter(|&flag| self.text_of(flag).is_some()).collect();
        for &flag in &typed {
            let (words, name) = (env::args_os().take_while(|word| word != "--"), flag.spelling());
            let given = words.filter(|word| word.to_string_lossy().split('=').next() == Some(&name)).count();
            let kept = match flag {
                Flag::Without => self.without.len(),
                Flag::Ecu => self.ecu.len(),
                Flag::Dbc => self.dbc.len(),
                _ => 1,
            };
            ensure!(given <= kept, "{name} stands both before and after the command; give it in one place");
        }
        Ok(typed)
    }
}

impl Settings {
    pub fn is_typed(&self, flag: Flag) -> bool {
        self.typed.contains(&flag)
    }

    /// The variables that stand for the typed flags, and for no other setting.
    pub fn typed_variables(&self) -> io::Result<Vec<(String, String)>> {
        let text_of = |flag| match (flag, &self.config) {
            (Flag::Config, Some(file)) => path::absolute(file).map(|file| file.display().to_string()),
            _ => Ok(self.text_of(flag)),
        };
        self.typed.iter().map(|&flag| Ok((flag.variable(), text_of(flag)?))).collect()
    }

    /// Warns of each typed flag that `program` does not use.
    pub fn warn_of_unused(&self, program: &str, used: &[&[Flag]]) {
        let used = [&[Flag::Config, Flag::LogFormat], &used.concat()[..]].concat();
        let is_over_tcp = matches!(self.bus.transport, Transport::Tcp(_)) && used.contains(&Flag::Bus);
        for flag in &self.typed {
            let name = flag.spelling();
            if !used.contains(flag) {
                warn!("{name} has no effect on `{program}`");
            } else if is_over_tcp && (Flag::LINKS.contains(flag) || *flag == Flag::AllowHardware) {
                warn!("{name} has no effect with the bus {}, which uses no kernel link", self.bus.transport);
            }
        }
    }
}
