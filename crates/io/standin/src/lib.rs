//! The user's program or FMU in an ECU's seat.
//!
//! Whatever it does, it can only fail its own run: see [`Guests::isolate`].

mod family;
mod guest;
mod log;
mod marked;
mod orphans;
mod patience;
mod placement;
mod process;
mod program;
mod whereabouts;
mod worker;

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use acnet_control::Millis;
use acnet_fmi::Package;
use acnet_model::{Breakdown, NodeId, NodeSet};
use acnet_text::printable;
use acnet_vehicle::Vehicle;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use family::end_all_guests;
pub use guest::Guest;
use guest::Kind;
use marked::Marked;
pub use orphans::Orphanage;
use program::{Invocation, Program};
pub use worker::keep_stdout;

/// On both buses together. A bus of 1 Mbit/s carries about 9,000.
pub const MOST_FRAMES_A_SECOND: usize = 20_000;

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// The real time that one turn may take; `None` is no limit.
    pub turn_limit: Option<Duration>,
    /// Each guest's log goes to standard error as it comes.
    pub shows_log: bool,
    /// Where programs run, and what their paths count from. Empty for the present folder.
    pub folder: PathBuf,
    /// For a caller that is not acnet's own program, and so can neither fork nor vouch for its threads: the folder of
    /// acnet's programs. An FMU then runs in `acnet stand-in`, and a program outlives the thread that started it.
    pub acnet_folder: Option<PathBuf>,
}

/// Why something cannot take a seat.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("--ecu {seat}: {cause}")]
pub struct Unfit {
    seat: NodeId,
    cause: String,
}

/// A guest has ended the process that held its run.
#[derive(Debug)]
pub struct Lost {
    pub seat: NodeId,
    pub at: Millis,
    pub cause: Breakdown,
}

enum Source {
    Program(Invocation),
    Fmu(Package),
}

/// What the user has named for some seats. Each run gets its own [`Guest`]s from it.
#[derive(Default)]
pub struct Guests {
    sources: Vec<(NodeId, Source)>,
    options: Options,
    warnings: Vec<String>,
}

impl Guests {
    /// Each seat has a command, or the path of an FMU. Nothing is started yet.
    pub fn open(named: &[(NodeId, String)], options: Options) -> Result<Guests, Unfit> {
        let mut guests = Guests { options, ..Guests::default() };
        for (seat, text) in named {
            let source = guests
                .source(*seat, text)
                .map_err(|cause| Unfit { seat: *seat, cause: printable(&cause) })?;
            guests.sources.push((*seat, source));
        }
        Ok(guests)
    }

    fn source(&mut self, seat: NodeId, text: &str) -> Result<Source, String> {
        let is_fmu =
            |path: &str| Path::new(path).extension().is_some_and(|it| it.eq_ignore_ascii_case("fmu"));
        // An FMU takes no arguments, so the spaces in its path need no quotes.
        let words = match is_fmu(text) && self.options.folder.join(text).exists() {
            true => vec![text.to_owned()],
            false => shlex::split(text).ok_or_else(|| format!("`{text}` has a quote that is not closed"))?,
        };
        let (name, arguments) = words.split_first().ok_or("the command is empty")?;
        if is_fmu(name) {
            if !arguments.is_empty() {
                return Err(format!("{name} is an FMU, which takes no arguments"));
            }
            let path = self.options.folder.join(name);
            let package = Package::open(&path, seat).map_err(|cause| cause.to_string())?;
            self.warnings.extend_from_slice(package.warnings());
            if let Some(folder) = &self.options.acnet_folder {
                let arguments = ["stand-in", seat.name(), "--ecu", &format!("{seat}={}", path.display())];
                let arguments = arguments.map(str::to_owned).into();
                return Ok(Source::Program(Invocation { program: folder.join("acnet"), arguments }));
            }
            family::belongings().folders.push(package.folder().to_owned());
            return Ok(Source::Fmu(package));
        }
        let folder = std::path::absolute(self.options.folder.join(".")).map_err(|cause| cause.to_string())?;
        let program = which::which_in(name, self.search_path(), &folder).map_err(|_| {
            match (folder.join(name).is_file(), name.contains('/')) {
                (true, true) => {
                    format!("{name} is not executable; run `chmod +x` on it, or put its interpreter first")
                }
                (true, false) => {
                    format!("there is no program `{name}` on the PATH; for the file here, write ./{name}")
                }
                (false, _) => format!("there is no program `{name}`; no shell runs the command"),
            }
        })?;
        Ok(Source::Program(Invocation { program, arguments: arguments.to_vec() }))
    }

    pub fn seats(&self) -> NodeSet {
        self.sources.iter().map(|(seat, _)| *seat).collect()
    }

    /// The files that they are made of, which no output may overwrite.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let files = |(_, source): &(_, Source)| match source {
            Source::Program(Invocation { program, arguments }) => {
                arguments.iter().map(|word| self.options.folder.join(word)).chain([program.clone()]).collect()
            }
            Source::Fmu(package) => package.inputs(),
        };
        self.sources.iter().flat_map(files).collect()
    }

    /// What may be a mistake in an FMU's ports.
    pub fn warnings(&self) -> impl Iterator<Item = &String> {
        self.warnings.iter()
    }

    fn fmus(&self) -> impl Iterator<Item = (NodeId, &Package)> {
        self.sources.iter().filter_map(|(seat, source)| match source {
            Source::Fmu(package) => Some((*seat, package)),
            Source::Program(_) => None,
        })
    }

    /// For one of [`Guests::seats`]. It starts with its first turn, on the thread that gives it that.
    pub fn guest(&self, seat: NodeId, vehicle: &Vehicle) -> Guest {
        let (_, source) =
            self.sources.iter().find(|(taken, _)| *taken == seat).expect("the seat has a guest");
        Guest::of(match source {
            Source::Program(invocation) => {
                Kind::Program(Program::new(invocation.clone(), self.options.clone(), seat, vehicle))
            }
            Source::Fmu(package) => Kind::Fmu(Marked::new(package.instance(vehicle), seat)),
        })
    }

    /// Does a whole run, which makes its guests and drops them. With an FMU, that is in another process, so all that
    /// comes back is the result, what was written to files that were open, and the FMUs' last log lines.
    pub fn isolate<T: Serialize + DeserializeOwned>(
        &self,
        run: impl FnOnce() -> T,
    ) -> Result<(T, String), Lost> {
        match self.fmus().next() {
            Some((seat, _)) => worker::in_worker(seat, &self.options, run),
            None => Ok((run(), String::new())),
        }
    }

    /// Does `work` where its programs take their turns fastest.
    pub fn place<T>(&self, work: impl FnOnce() -> T) -> T {
        if self.fmus().count() < self.sources.len() { placement::on_one_core(work) } else { work() }
    }

    /// The PATH, and then acnet's own folder, where its ECUs' programs are.
    fn search_path(&self) -> Option<OsString> {
        let own =
            self.options.acnet_folder.clone().or_else(|| Some(env::current_exe().ok()?.with_file_name("")));
        env::join_paths(env::split_paths(&env::var_os("PATH").unwrap_or_default()).chain(own)).ok()
    }
}
