//! What every program shares: its log, its end, and its settings, from flags, then `ACNET_*` variables, then a
//! TOML file.

mod guests;
mod lifetime;
mod logs;
mod sources;
mod typed;

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use acnet_bus::BusConfig;
use acnet_files::FileError;
use acnet_model::NodeId;
use acnet_vehicle::Vehicle;
use anyhow::{Context, Result, bail, ensure};
use clap::{Args, FromArgMatches};

use self::sources::Sources;
pub use self::typed::Flag;
pub use lifetime::{PARENT_PIPE, end_with_parent, stop_signal};
pub use logs::LogFormat;

const PLANT_PORT: u16 = 17050;
const DASHBOARD_PORT: u16 = 8080;
const CLASS_PORT: u16 = 8085;
const MAX_PORT_OFFSET: u16 = u16::MAX - BusConfig::PORT;
const _: () = assert!(NodeId::ALL.len() <= 10, "networks are kept 10 ports apart, and each node has one");
const MAX_SETTINGS_BYTES: u64 = 64 * 1024;

/// Each is text here, so that a flag, a variable and a file are all checked by the same code.
#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Settings (also as ACNET_* variables, or keys in the --config file)")]
pub struct Flags {
    /// A TOML file of settings
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// A built-in vehicle, or a vehicle file [default: reference]
    #[arg(long, global = true, value_name = "ID|FILE")]
    vehicle: Option<String>,
    /// A DBC file of your own for the vehicle bus; may be repeated
    #[arg(long, global = true, value_name = "FILE")]
    dbc: Vec<String>,
    /// auto, socketcan or tcp://HOST:PORT [default: auto]
    #[arg(long, global = true, value_name = "KIND")]
    bus: Option<String>,
    /// The kernel's link for the vehicle bus [default: vcan0]
    #[arg(long, global = true, value_name = "LINK")]
    can_interface: Option<String>,
    /// The kernel's link for the harness [default: vcan1]
    #[arg(long, global = true, value_name = "LINK")]
    harness_interface: Option<String>,
    /// Send on a link that is not virtual: for a bench, never a vehicle
    #[arg(long, global = true)]
    allow_hardware: bool,
    /// Announce the buses on UDP port 42000, for SavvyCAN and python-can to find
    #[arg(long, global = true)]
    beacon: bool,
    /// Simulated seconds per second [default: 1]
    #[arg(long, global = true, value_name = "N", allow_negative_numbers = true)]
    speed: Option<String>,
    /// Leave an ECU's seat empty, or to whatever joins the live buses
    #[arg(long, global = true, value_name = "NODE")]
    without: Vec<String>,
    /// Put your own program, or a FILE.fmu, in an ECU's seat
    #[arg(long, global = true, value_name = "SEAT=COMMAND")]
    ecu: Vec<String>,
    /// The real time that it may take over one turn; `none` for a debugger [default: 5s]
    #[arg(long, global = true, value_name = "TIME")]
    turn_limit: Option<String>,
    /// Show its log as it comes, and not only when it breaks down
    #[arg(long, global = true)]
    ecu_log: bool,
    /// Added to every port and to the links' numbers; keep networks 10 apart [default: 0]
    #[arg(long, global = true, value_name = "N", allow_negative_numbers = true)]
    port_offset: Option<String>,
    /// The address that servers listen on [default: 127.0.0.1]
    #[arg(long, global = true, value_name = "ADDRESS")]
    listen: Option<String>,
    /// Where clients find the network [default: 127.0.0.1]
    #[arg(long, global = true, value_name = "HOST")]
    host: Option<String>,
    /// text or json [default: text]
    #[arg(long, global = true, value_name = "FORMAT")]
    log_format: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Settings {
    /// A built-in id or a file, if the user named one.
    vehicle: Option<String>,
    /// It is read once, since its file may be a pipe.
    loaded_vehicle: OnceLock<Result<Vehicle, FileError>>,
    config: Option<PathBuf>,
    typed: Vec<Flag>,
    /// The user's own DBC files.
    pub dbcs: Vec<PathBuf>,
    pub bus: BusConfig,
    pub beacon: bool,
    pub speed: f64,
    /// The ECUs whose seats are left empty.
    pub without: Vec<NodeId>,
    /// The seats that the user's own ECUs take, each with its command or FMU.
    pub ecus: Vec<(NodeId, String)>,
    /// What those count from. It is empty unless they come from a file.
    pub ecu_folder: PathBuf,
    /// `None` is no limit.
    pub turn_limit: Option<Duration>,
    pub ecu_log: bool,
    pub port_offset: u16,
    pub listen: IpAddr,
    /// As it stands before `:PORT`, so an IPv6 address is in brackets.
    pub host: String,
    pub log_format: LogFormat,
}

impl Settings {
    /// For a caller with no command line. Each word is such as `--port-offset=10`.
    pub fn of_words(words: &[String]) -> Result<Settings> {
        let command = Flags::augment_args(clap::Command::new("acnet").no_binary_name(true));
        Settings::load(&Flags::from_arg_matches(&command.try_get_matches_from(words)?)?)
    }

    pub fn load(flags: &Flags) -> Result<Settings> {
        let sources = Sources::open(flags)?;
        let port_offset = sources.read(Flag::PortOffset, port_offset)?.unwrap_or(0);
        let listen = sources.read(Flag::Listen, address)?.unwrap_or(Ipv4Addr::LOCALHOST.into());
        let host = sources.read(Flag::Host, host)?.unwrap_or_else(|| host_beside(listen));
        let link = |flag, number: u16| -> Result<String> {
            Ok(sources.read(flag, link)?.unwrap_or_else(|| format!("vcan{}", port_offset + number)))
        };
        let links = [link(Flag::CanInterface, 0)?, link(Flag::HarnessInterface, 1)?];
        ensure!(links[0] != links[1], "the vehicle bus and the harness cannot both be on {}", links[0]);
        let dbc_paths =
            |text: &str| Ok(text.lines().map(|path| sources.folder_of(Flag::Dbc).join(path)).collect());
        let mut settings = Settings {
            vehicle: sources.read(Flag::Vehicle, |text| Ok(text.to_owned()))?,
            loaded_vehicle: OnceLock::new(),
            config: sources.file.clone(),
            typed: flags.typed()?,
            dbcs: sources.read(Flag::Dbc, dbc_paths)?.unwrap_or_default(),
            bus: BusConfig {
                transport: sources.read(Flag::Bus, |text| Ok(text.parse()?))?.unwrap_or_default(),
                server: format!("{host}:{}", BusConfig::PORT + port_offset),
                links,
                allow_hardware: sources.read(Flag::AllowHardware, switch)?.unwrap_or(false),
            },
            beacon: sources.read(Flag::Beacon, switch)?.unwrap_or(false),
            speed: sources.read(Flag::Speed, speed)?.unwrap_or(1.0),
            without: sources.read(Flag::Without, ecus)?.unwrap_or_default(),
            ecus: sources.read(Flag::Ecu, guests::seats)?.unwrap_or_default(),
            ecu_folder: sources.folder_of(Flag::Ecu),
            turn_limit: sources
                .read(Flag::TurnLimit, guests::turn_limit)?
                .unwrap_or(Some(guests::DEFAULT_TURN_LIMIT)),
            ecu_log: sources.read(Flag::EcuLog, switch)?.unwrap_or(false),
            log_format: sources.read(Flag::LogFormat, str::parse)?.unwrap_or_default(),
            port_offset,
            listen,
            host,
        };
        settings.settle_seats()?;
        Ok(settings)
    }

    /// A seat may be named both as empty and as taken. A flag wins then, and otherwise the ECU does.
    fn settle_seats(&mut self) -> Result<()> {
        if self.is_typed(Flag::Without) && !self.is_typed(Flag::Ecu) {
            self.ecus.retain(|(seat, _)| !self.without.contains(seat));
        }
        for (seat, _) in &self.ecus {
            let is_twice = self.is_typed(Flag::Without) && self.without.contains(seat);
            ensure!(!is_twice, "--ecu and --without both name the seat {seat}; give one of them");
            self.without.retain(|empty| empty != seat);
        }
        Ok(())
    }

    pub fn has_guest(&self, seat: NodeId) -> bool {
        self.ecus.iter().any(|(taken, _)| *taken == seat)
    }

    /// The vehicle that the user named, if any.
    pub fn chosen_vehicle(&self) -> Result<Option<Vehicle>> {
        self.vehicle.as_ref().map(|_| self.vehicle()).transpose()
    }

    /// The vehicle that the user named, or else `reference`.
    pub fn vehicle(&self) -> Result<Vehicle> {
        let load =
            || acnet_files::load_vehicle(self.vehicle.as_deref().unwrap_or("reference"), Path::new(""));
        Ok(self.loaded_vehicle.get_or_init(load).clone()?)
    }

    /// The files that the settings name, which no output may overwrite.
    pub fn inputs(&self) -> Vec<PathBuf> {
        // A vehicle that cannot be loaded stops the command before it writes anything.
        let vehicle = self.vehicle().map(|vehicle| vehicle.files().to_vec()).unwrap_or_default();
        self.config.clone().into_iter().chain(vehicle).collect()
    }

    pub fn port(&self, node: NodeId) -> u16 {
        PLANT_PORT + self.port_offset + node as u16
    }

    /// The `HOST:PORT` at which clients find the node.
    pub fn endpoint(&self, node: NodeId) -> String {
        format!("{}:{}", self.host, self.port(node))
    }

    /// Where the node's gRPC server listens.
    pub fn node_address(&self, node: NodeId) -> SocketAddr {
        (self.listen, self.port(node)).into()
    }

    /// Where `acnet bus` listens.
    pub fn bus_address(&self) -> SocketAddr {
        (self.listen, BusConfig::PORT + self.port_offset).into()
    }

    /// Where `acnet class` listens.
    pub fn class_address(&self) -> SocketAddr {
        (self.listen, CLASS_PORT + self.port_offset).into()
    }

    /// Where `acnet dashboard` listens.
    pub fn dashboard_address(&self) -> SocketAddr {
        (self.listen, DASHBOARD_PORT + self.port_offset).into()
    }

    /// The variables that give another process these same settings.
    pub fn variables(&self) -> Vec<(String, String)> {
        Flag::ALL.map(|flag| (flag.variable(), self.text_of(flag))).into()
    }

    fn text_of(&self, flag: Flag) -> String {
        match flag {
            // Its settings are among the others.
            Flag::Config => String::new(),
            Flag::Vehicle => self.vehicle.clone().unwrap_or_default(),
            Flag::Dbc => self.dbcs.iter().map(|path| format!("{}\n", path.display())).collect(),
            Flag::Bus => self.bus.transport.to_string(),
            Flag::CanInterface => self.bus.links[0].clone(),
            Flag::HarnessInterface => self.bus.links[1].clone(),
            Flag::AllowHardware => self.bus.allow_hardware.to_string(),
            Flag::Beacon => self.beacon.to_string(),
            Flag::Speed => self.speed.to_string(),
            Flag::Without => self.without.iter().map(|node| node.name()).collect::<Vec<_>>().join(","),
            Flag::Ecu => self.ecus.iter().map(|(seat, what)| format!("{seat}={what}\n")).collect(),
            Flag::TurnLimit => {
                self.turn_limit.map_or(guests::NO_LIMIT.to_owned(), |it| format!("{}ms", it.as_millis()))
            }
            Flag::EcuLog => self.ecu_log.to_string(),
            Flag::PortOffset => self.port_offset.to_string(),
            Flag::Listen => self.listen.to_string(),
            Flag::Host => self.host.clone(),
            Flag::LogFormat => self.log_format.to_string(),
        }
    }
}

fn port_offset(text: &str) -> Result<u16> {
    let offset = text.parse().ok().filter(|offset| *offset <= MAX_PORT_OFFSET);
    offset.with_context(|| format!("`{text}` is not a whole number from 0 to {MAX_PORT_OFFSET}"))
}

/// Hundredths, up to 100, are what the plant's `SimSpeed` signal carries to the other nodes.
fn speed(text: &str) -> Result<f64> {
    let speed = text.parse().ok().filter(|speed: &f64| (0.01..=100.0).contains(speed));
    let speed = speed.filter(|speed| acnet_control::rounded(*speed, 2) == *speed);
    speed.with_context(|| format!("`{text}` is not a number from 0.01 to 100, in steps of 0.01"))
}

fn switch(text: &str) -> Result<bool> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "1" | "yes" | "on" => Ok(true),
        "false" | "0" | "no" | "off" => Ok(false),
        _ => bail!("`{text}` is neither true nor false"),
    }
}

fn address(text: &str) -> Result<IpAddr> {
    if text.eq_ignore_ascii_case("localhost") {
        return Ok(Ipv4Addr::LOCALHOST.into());
    }
    let address = text.trim_matches(['[', ']']).parse().ok();
    address.with_context(|| format!("`{text}` is not an IP address, such as 127.0.0.1 or 0.0.0.0"))
}

fn host(text: &str) -> Result<String> {
    if let Ok(address) = address(text) {
        return Ok(host_beside(address));
    }
    let is_name =
        text.len() <= 253 && text.chars().all(|it| it.is_ascii_alphanumeric() || "-._".contains(it));
    ensure!(is_name, "`{text}` is not a host's name or address; ports are moved with --port-offset");
    Ok(text.to_owned())
}

/// How a client on the same machine reaches servers that listen on `address`.
pub fn host_beside(address: IpAddr) -> String {
    match address {
        IpAddr::V4(any) if any.is_unspecified() => Ipv4Addr::LOCALHOST.to_string(),
        IpAddr::V6(any) if any.is_unspecified() => "[::1]".to_owned(),
        IpAddr::V4(address) => address.to_string(),
        IpAddr::V6(address) => format!("[{address}]"),
    }
}

fn link(text: &str) -> Result<String> {
    let fits = text.len() <= 15 && !text.contains(|it: char| it.is_whitespace() || it == '/');
    ensure!(fits, "`{text}` is not a link's name, which has at most 15 characters, and no space or slash");
    Ok(text.to_owned())
}

fn ecus(text: &str) -> Result<Vec<NodeId>> {
    let names = text.split([',', ' ']).filter(|name| !name.is_empty());
    let named = names.map(str::parse).collect::<Result<Vec<NodeId>, _>>()?;
    ensure!(!named.contains(&NodeId::Plant), "only an ECU's seat can be left empty, not the plant's");
    Ok(NodeId::ECUS.into_iter().filter(|ecu| named.contains(ecu)).collect())
}
