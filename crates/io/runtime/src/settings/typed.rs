//! Which settings were typed as flags. One from the environment or a file is shared by every program, and
//! applies where it can; a flag is meant for this command, so it is never ignored in silence.

use std::collections::BTreeMap;
use std::{env, io, path};

use acnet_bus::Transport;
use anyhow::{Result, ensure};
use tracing::warn;

use super::sources::variable;
use super::{Flags, Settings};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flag {
    Config,
    Vehicle,
    Bus,
    CanInterface,
    HarnessInterface,
    AllowHardware,
    Beacon,
    Speed,
    Without,
    PortOffset,
    Listen,
    Host,
    LogFormat,
}

impl Flag {
    /// Those that say where the nodes' ports are.
    pub const PORTS: &[Flag] = &[Flag::PortOffset, Flag::Listen, Flag::Host];
    pub const LINKS: &[Flag] = &[Flag::CanInterface, Flag::HarnessInterface];
    /// With [`Flag::PORTS`], those that say where the buses are.
    pub const BUSES: &[Flag] = &[Flag::Bus, Flag::CanInterface, Flag::HarnessInterface, Flag::AllowHardware];

    fn spelling(self) -> &'static str {
        match self {
            Flag::Config => "--config",
            Flag::Vehicle => "--vehicle",
            Flag::Bus => "--bus",
            Flag::CanInterface => "--can-interface",
            Flag::HarnessInterface => "--harness-interface",
            Flag::AllowHardware => "--allow-hardware",
            Flag::Beacon => "--beacon",
            Flag::Speed => "--speed",
            Flag::Without => "--without",
            Flag::PortOffset => "--port-offset",
            Flag::Listen => "--listen",
            Flag::Host => "--host",
            Flag::LogFormat => "--log-format",
        }
    }
}

impl Flags {
    /// It refuses a flag that stands both before and after the command, of which clap keeps only the last.
    pub(super) fn typed(&self) -> Result<Vec<Flag>> {
        let once = |text: &Option<String>| usize::from(text.is_some());
        let kept = [
            (Flag::Config, usize::from(self.config.is_some())),
            (Flag::Vehicle, once(&self.vehicle)),
            (Flag::Bus, once(&self.bus)),
            (Flag::CanInterface, once(&self.can_interface)),
            (Flag::HarnessInterface, once(&self.harness_interface)),
            (Flag::AllowHardware, usize::from(self.allow_hardware)),
            (Flag::Beacon, usize::from(self.beacon)),
            (Flag::Speed, once(&self.speed)),
            (Flag::Without, self.without.len()),
            (Flag::PortOffset, once(&self.port_offset)),
            (Flag::Listen, once(&self.listen)),
            (Flag::Host, once(&self.host)),
            (Flag::LogFormat, once(&self.log_format)),
        ];
        for (flag, kept) in kept {
            let (words, name) = (env::args_os().take_while(|word| word != "--"), flag.spelling());
            let given = words.filter(|word| word.to_string_lossy().split('=').next() == Some(name)).count();
            ensure!(given <= kept, "{name} stands both before and after the command; give it in one place");
        }
        Ok(kept.into_iter().filter(|(_, kept)| *kept > 0).map(|(flag, _)| flag).collect())
    }
}

impl Settings {
    pub fn is_typed(&self, flag: Flag) -> bool {
        self.typed.contains(&flag)
    }

    /// The variables that stand for the typed flags, and for no other setting.
    pub fn typed_variables(&self) -> io::Result<Vec<(String, String)>> {
        let mut all: BTreeMap<_, _> = self.variables().into_iter().collect();
        if let Some(config) = &self.config {
            all.insert(variable("config"), path::absolute(config)?.display().to_string());
        }
        let names = self.typed.iter().map(|flag| variable(&flag.spelling()[2..].replace('-', "_")));
        Ok(names.filter_map(|name| all.remove_entry(&name)).collect())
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
