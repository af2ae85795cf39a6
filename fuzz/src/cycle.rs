//! The reader of drive cycles.

use std::path::{Path, PathBuf};

use acnet_catalog::{DbcFile, Dbcs};
use acnet_scenario::{Error, Files, Scenario, is_drive_cycle};
use acnet_vehicle::Vehicle;

struct OneCycle<'a>(&'a str);

impl Files for OneCycle<'_> {
    fn cycle(&mut self, _: &Path) -> Result<String, Error> {
        Ok(self.0.to_owned())
    }

    fn dbc(&mut self, _: &Path) -> Result<DbcFile, Error> {
        unreachable!("the scenario names no DBC")
    }

    fn chosen_dbcs(&self) -> &'static Dbcs {
        Dbcs::none()
    }

    fn vehicle(&mut self, _: &str, _: &Path) -> Result<Vehicle, Error> {
        unreachable!("the scenario names no vehicle")
    }

    fn inputs(&self) -> Vec<PathBuf> {
        Vec::new()
    }
}

/// Any text gives a cycle or a message with its line, whatever its line ends, and nothing can upset a terminal.
pub fn cycle(text: &[u8]) -> usize {
    let text = String::from_utf8_lossy(text);
    is_drive_cycle(&text);
    let is_read = |action: &&str| {
        let read = |cycle: &str| {
            let scenario = format!("duration = '1s'\nstep = [{{ at = '0s', drive = {action} }}]");
            Scenario::parse("my.toml", &scenario, &mut OneCycle(cycle))
        };
        let outcome = read(&text);
        let said = match &outcome {
            Ok(scenario) => Scenario::notes_of([scenario]).concat(),
            Err(cause) => cause.to_string(),
        };
        assert!(!said.contains(char::is_control), "{said:?}");
        let line = said.strip_prefix("my.toml:2: cycle.csv:").and_then(|rest| rest.split(':').next());
        assert!(outcome.is_ok() || line.is_some_and(|line| line.parse::<usize>().is_ok()), "{said}");
        // Within quotes a line end is text.
        if !text.contains(['"', '\r']) {
            assert_eq!(read(&text.replace('\n', "\r\n")).is_ok(), outcome.is_ok());
        }
        outcome.is_ok()
    };
    ["'cycle.csv'", "{ file = 'cycle.csv', speed = 'mph' }"].into_iter().filter(is_read).count()
}
