//! The wiring diagram. It is made together with the network that is solved, so the two cannot differ.

use acnet_vehicle::Vehicle;
use serde::Serialize;

/// Every circuit of a vehicle, each small enough to be drawn by itself.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Diagram {
    pub circuits: Vec<Circuit>,
}

/// One drawing. A component or a wire that several circuits share is in each of them.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Circuit {
    /// Such as `clutch`.
    pub id: String,
    /// Such as "Compressor clutch".
    pub title: String,
    /// No two have the same name, or the same place.
    pub components: Vec<Component>,
    pub wires: Vec<Wire>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Component {
    /// Such as `ipdm`. The names of its test points start with it.
    pub name: String,
    pub title: String,
    pub symbol: Symbol,
    /// `None` for what cannot be unplugged, such as the battery.
    pub connector: Option<Connector>,
    /// Its place on the circuit's grid, from 0 at the left. Current flows to the right, as a rule.
    pub column: u8,
    /// From 0 at the top.
    pub row: u8,
    /// Only those that this circuit uses.
    pub terminals: Vec<Terminal>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Symbol {
    Battery,
    Ground,
    /// Wires that are joined inside the loom.
    Splice,
    /// Terminals for a tool, with nothing behind them.
    Socket,
    Fuse,
    /// Its coil lies between terminals 1 and 2, and its contacts between 3 and 5.
    Relay,
    Switch,
    Motor,
    Coil,
    Heater,
    Thermistor,
    Sensor,
    Ecu,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Connector {
    /// As `workshop.unplugged` takes it. A fuse or a relay is pulled from its socket by the same means.
    pub name: String,
    /// What the vehicle's manual calls it, such as `E119`.
    pub number: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Terminal {
    /// As `workshop.red` takes it, such as `ipdm-11`. It is on the harness's side of the connector.
    pub point: String,
    /// The same terminal on the part's side, such as `ipdm-11-part`. `None` if no connector parts the two.
    pub part_point: Option<String>,
    /// `None` for the battery and the ground.
    pub number: Option<u8>,
    /// What it carries, in a few words.
    pub label: String,
    /// The manual and page that its number is from. `None` if the number is assumed.
    pub source: Option<&'static str>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Wire {
    /// Such as `clutch-wire`.
    pub name: String,
    /// The [`Terminal::point`] at each end. Both are in the same circuit.
    pub from: String,
    pub to: String,
    /// It is a track inside the unit at `to`, and so ends on the part's side of that connector.
    pub is_inside: bool,
}

/// The circuits of what that vehicle has fitted.
pub fn diagram(vehicle: &Vehicle) -> Diagram {
    crate::circuits::of(vehicle).diagram.clone()
}
