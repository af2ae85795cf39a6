//! A scan tool for one ECU: UDS on a car's vehicle bus, with values by their names.

mod error;
mod exchange;

use std::ops::DerefMut;

use acnet_control::Millis;
use acnet_diag::{CodeNumber, Service, uds};
use acnet_ecu::{Address, Encoding, Identifier, RoutineSpec, Tables};
use acnet_model::{NodeId, Refusal, Value, ValueSpec};
use acnet_text::did_you_mean;
pub use error::Error;
use exchange::Exchange;

use crate::{Car, StoredCode};

/// How often to call [`ScanTool::keep_alive`] during an active test.
pub const KEEP_ALIVE: Millis = Millis(1000);

/// Values as the ECU gave them.
pub type Values = Vec<(ValueSpec, Value)>;

/// `C` is a borrowed or a boxed [`Car`].
pub struct ScanTool<C> {
    exchange: Exchange<C>,
    tables: Tables,
    /// The outputs that this tool holds, with their values.
    held: Vec<(Identifier, Value)>,
}

/// What the ECU offers, on any vehicle.
pub fn tables(node: NodeId) -> Result<Tables, Error> {
    address(node).map(|_| acnet_catalog::tables(node))
}

/// Checks an active test as [`ScanTool::hold`] does, with no network.
pub fn check_test(node: NodeId, output: &str, value: &str) -> Result<(), Error> {
    parse(&find(node, "active test", &tables(node)?.tests, output)?, value).map(drop)
}

impl<C: DerefMut<Target: Car>> ScanTool<C> {
    /// Makes the car listen to that ECU's answers, and to nothing else. It sends nothing yet.
    pub fn plug_in(car: C, node: NodeId) -> Result<ScanTool<C>, Error> {
        Ok(ScanTool { exchange: Exchange::open(car, node)?, tables: tables(node)?, held: Vec::new() })
    }

    pub fn car(&mut self) -> &mut C::Target {
        &mut self.exchange.car
    }

    /// The outputs that this tool holds, with their values.
    pub fn held(&self) -> impl Iterator<Item = (ValueSpec, &Value)> {
        self.held.iter().map(|(test, value)| (test.spec, value))
    }

    /// The stored codes, current and history.
    pub fn codes(&mut self) -> Result<Vec<StoredCode>, Error> {
        let request = [uds::CODES_BY_STATUS, 0xFF];
        let mut stored = self.exchange.ask(Service::ReadDTCInformation, &request, StoredCode::parse_list)?;
        for code in &mut stored {
            let known = self.tables.codes.iter().find(|known| known.name == code.name);
            code.doc = known.map_or("", |known| known.doc).to_owned();
        }
        Ok(stored)
    }

    /// The data monitor as it was when the code was set; empty if the code is not stored.
    pub fn snapshot(&mut self, code: &str) -> Result<Values, Error> {
        let number = CodeNumber::of(&code.trim().to_ascii_uppercase())
            .ok_or_else(|| Refusal::Invalid(format!("`{code}` is not a trouble code, such as B257C")))?;
        let echo = [&[uds::SNAPSHOT_BY_CODE][..], &number.uds_bytes()].concat();
        let read = |data: &[u8]| match data.strip_prefix(&echo[..])? {
            [_status] => Some(Vec::new()),
            [_status, uds::SNAPSHOT, _count, records @ ..] => decode(&self.tables.readings, records),
            _ => None,
        };
        let request = [&echo[..], &[uds::SNAPSHOT]].concat();
        or_nothing(self.exchange.ask(Service::ReadDTCInformation, &request, read))
    }

    pub fn clear_codes(&mut self) -> Result<(), Error> {
        self.exchange.ask(Service::ClearDiagnosticInformation, &uds::ALL_CODES, |_| Some(()))
    }

    /// The data monitor, in one request.
    pub fn monitor(&mut self) -> Result<Values, Error> {
        read_all(&mut self.exchange, &self.tables.readings)
    }

    /// The active tests that the ECU has on this vehicle.
    pub fn outputs(&mut self) -> Result<Vec<ValueSpec>, Error> {
        Ok(read_all(&mut self.exchange, &self.tables.tests)?.into_iter().map(|(spec, _)| spec).collect())
    }

    /// Takes an output over. It lapses unless [`ScanTool::keep_alive`] follows.
    pub fn hold(&mut self, output: &str, value: &str) -> Result<(ValueSpec, Value), Error> {
        let test = find(self.exchange.node, "active test", &self.tables.tests, output)?;
        let value = parse(&test, value)?;
        let state = Encoding::of(&test.spec).encode(&value);
        self.enter_extended_session()?;
        if let Err(error) = self.control(test.did, uds::ADJUST, &state) {
            let lacks_only_value = error.is_unknown_identifier() && self.outputs()?.contains(&test.spec);
            let suffix = if lacks_only_value { format!(" `{value}`") } else { String::new() };
            return Err(not_fitted(error, &format!("{}{suffix}", test.spec.name)));
        }
        self.held.retain(|(other, _)| other.did != test.did);
        self.held.push((test, value.clone()));
        Ok((test.spec, value))
    }

    /// Asks again for what is held. After an error nothing is: the ignition went off, say.
    pub fn keep_alive(&mut self) -> Result<(), Error> {
        for (test, value) in self.held.clone() {
            let state = Encoding::of(&test.spec).encode(&value);
            self.control(test.did, uds::ADJUST, &state).inspect_err(|_| self.held.clear())?;
        }
        Ok(())
    }

    /// Gives an output back to the ECU.
    pub fn release(&mut self, output: &str) -> Result<(), Error> {
        let test = find(self.exchange.node, "active test", &self.tables.tests, output)?;
        self.held.retain(|(other, _)| other.did != test.did);
        self.enter_extended_session()?;
        self.control(test.did, uds::RETURN_CONTROL, &[]).map_err(|it| not_fitted(it, test.spec.name))
    }

    /// Gives back what this tool holds. The session is left to lapse, as another tester may share it.
    pub fn release_all(&mut self) -> Result<(), Error> {
        for (test, _) in std::mem::take(&mut self.held) {
            self.release(test.spec.name)?;
        }
        Ok(())
    }

    /// The workshop settings that the ECU has on this vehicle.
    pub fn settings(&mut self) -> Result<Values, Error> {
        read_all(&mut self.exchange, &self.tables.settings)
    }

    pub fn change_setting(&mut self, name: &str, value: &str) -> Result<(), Error> {
        let setting = find(self.exchange.node, "setting", &self.tables.settings, name)?;
        let data = Encoding::of(&setting.spec).encode(&parse(&setting, value)?);
        self.enter_extended_session()?;
        let written = self.echoed(Service::WriteDataByIdentifier, &setting.did.to_be_bytes(), &data);
        written.map(drop).map_err(|it| not_fitted(it, setting.spec.name))
    }

    /// The ECU's routines, on any vehicle.
    pub fn routines(&self) -> &[RoutineSpec] {
        &self.tables.routines
    }

    pub fn start_routine(&mut self, name: &str) -> Result<(), Error> {
        self.routine(uds::START_ROUTINE, name).map(drop)
    }

    /// Whether a routine that was started still runs.
    pub fn routine_runs(&mut self, name: &str) -> Result<bool, Error> {
        self.routine(uds::ROUTINE_RESULTS, name)
    }

    fn routine(&mut self, action: u8, name: &str) -> Result<bool, Error> {
        let names: Vec<_> = self.routines().iter().map(|routine| routine.name).collect();
        let routine = self.routines()[place(self.exchange.node, "routine", &names, name)?];
        let [high, low] = routine.id.to_be_bytes();
        self.enter_extended_session()?;
        let status = self.echoed(Service::RoutineControl, &[action, high, low], &[]);
        Ok(status.map_err(|it| not_fitted(it, routine.name))? == [1])
    }

    fn enter_extended_session(&mut self) -> Result<(), Error> {
        self.echoed(Service::DiagnosticSessionControl, &[uds::EXTENDED_SESSION], &[]).map(drop)
    }

    fn control(&mut self, did: u16, parameter: u8, state: &[u8]) -> Result<(), Error> {
        let [high, low] = did.to_be_bytes();
        self.echoed(Service::InputOutputControlByIdentifier, &[high, low, parameter], state).map(drop)
    }

    /// Sends `head` and `data`, and returns what follows the echo of `head` in the response.
    fn echoed(&mut self, service: Service, head: &[u8], data: &[u8]) -> Result<Vec<u8>, Error> {
        let read = |response: &[u8]| response.strip_prefix(head).map(<[u8]>::to_vec);
        self.exchange.ask(service, &[head, data].concat(), read)
    }
}

fn address(node: NodeId) -> Result<Address, Error> {
    let ecus = NodeId::ECU_NAMES.join(", ");
    Address::of(node)
        .ok_or_else(|| Refusal::Invalid(format!("a scan tool talks to {ecus}; the {node} is no ECU")).into())
}

/// Those of `table` that the ECU has.
fn read_all(
    exchange: &mut Exchange<impl DerefMut<Target: Car>>,
    table: &[Identifier],
) -> Result<Values, Error> {
    let dids: Vec<u8> = table.iter().flat_map(|it| it.did.to_be_bytes()).collect();
    if dids.is_empty() {
        return Ok(Vec::new());
    }
    or_nothing(exchange.ask(Service::ReadDataByIdentifier, &dids, |records| decode(table, records)))
}

/// Reads identifiers of `table`, each followed by its data.
fn decode(table: &[Identifier], mut records: &[u8]) -> Option<Values> {
    let mut values = Vec::new();
    while !records.is_empty() {
        let (did, rest) = records.split_first_chunk()?;
        let spec = table.iter().find(|it| it.did.to_be_bytes() == *did)?.spec;
        let encoding = Encoding::of(&spec);
        let (data, later) = rest.split_at_checked(encoding.size())?;
        records = later;
        values.push((spec, encoding.decode(data)?));
    }
    Some(values)
}

fn or_nothing(answer: Result<Values, Error>) -> Result<Values, Error> {
    answer.or_else(|error| if error.is_unknown_identifier() { Ok(Vec::new()) } else { Err(error) })
}

/// A request is checked before it goes out, so what is out of range is what this vehicle lacks.
fn not_fitted(error: Error, name: &str) -> Error {
    if error.is_unknown_identifier() {
        Refusal::NotFitted(format!("this vehicle has no {name}")).into()
    } else {
        error
    }
}

fn parse(identifier: &Identifier, text: &str) -> Result<Value, Error> {
    Ok(identifier.spec.shown(identifier.spec.parse(text)?))
}

fn find(node: NodeId, what: &str, table: &[Identifier], typed: &str) -> Result<Identifier, Error> {
    let names: Vec<_> = table.iter().map(|it| it.spec.name).collect();
    Ok(table[place(node, what, &names, typed)?])
}

/// The place of a name typed in any case, with or without the node's prefix, and with `-` or `_`.
fn place(node: NodeId, what: &str, names: &[&str], typed: &str) -> Result<usize, Refusal> {
    let prefix = format!("{node}.");
    let key = |name: &str| name.trim().to_ascii_lowercase().trim_start_matches(&prefix).replace('-', "_");
    names.iter().position(|name| key(name) == key(typed)).ok_or_else(|| {
        let short: Vec<_> = names.iter().map(|name| name.trim_start_matches(&prefix)).collect();
        let hint = did_you_mean(&key(typed), short.iter().copied());
        Refusal::Unknown(match short[..] {
            [] => format!("{node} has no {what}s"),
            _ => format!("{node} has no {what} `{typed}`{hint} It has {}", short.join(", ")),
        })
    })
}
