//! A program in a seat. It takes turns with acnet, in lines of text.

use std::path::{Path, PathBuf};
use std::process::Command;

use acnet_can::{Bus, Id};
use acnet_control::Millis;
use acnet_model::{Arrival, Breakdown, Node, NodeId, Outgoing, Repeat, SeatSpec};
use acnet_protocol::{FromEcu, SEAT_VARIABLE, ToEcu, micros};
use acnet_settings::PARENT_PIPE;
use acnet_signals::{MESSAGES, MessageSet};
use acnet_text::printable;
use acnet_vehicle::Vehicle;

use crate::patience::Patience;
use crate::process::Process;
use crate::{MOST_FRAMES_A_SECOND, Options};

/// A program that sleeps long gets its frames in parts, so that they do not pile up.
const MOST_UNWRITTEN_BYTES: usize = 32 * 1024;

/// A command whose program has been found.
#[derive(Debug, Clone)]
pub(crate) struct Invocation {
    pub(crate) program: PathBuf,
    pub(crate) arguments: Vec<String>,
}

/// The frames that a program wants.
#[derive(Clone)]
struct Hearing {
    /// Of each bus; `None` is all.
    ids: [Option<Vec<Id>>; Bus::ALL.len()],
    /// The same for the messages of the DBC, which nearly every frame is.
    messages: MessageSet,
}

impl Hearing {
    fn of(ids: [Option<Vec<Id>>; Bus::ALL.len()]) -> Hearing {
        let mut hearing = Hearing { ids, messages: MessageSet::default() };
        hearing.messages = MESSAGES.iter().filter(|it| hearing.has_id(it.bus, it.id)).collect();
        hearing
    }

    fn has_id(&self, bus: Bus, id: Id) -> bool {
        self.ids[bus as usize].as_ref().is_none_or(|ids| ids.contains(&id))
    }

    fn takes(&self, arrival: &Arrival) -> bool {
        arrival
            .message
            .map_or_else(|| self.has_id(arrival.bus, arrival.frame.id()), |it| self.messages.contains(it))
    }
}

pub(crate) struct Program {
    invocation: Invocation,
    options: Options,
    seat: NodeId,
    vehicle: Vehicle,
    /// It is started at its first turn, and anew after a loss of power.
    process: Option<Process>,
    has_had_a_turn: bool,
    hearing: Hearing,
    unwritten: Vec<u8>,
    /// When that became too much.
    write_at: Millis,
    wake_at: Millis,
    /// From then on, a frame brings its turn forward.
    wakes_for_frames_from: Millis,
}

impl Program {
    pub(crate) fn new(invocation: Invocation, options: Options, seat: NodeId, vehicle: &Vehicle) -> Program {
        let heard = SeatSpec::hears(seat, vehicle);
        let ids = Bus::ALL.map(|bus| Some(heard.iter().filter(|it| it.bus == bus).map(|it| it.id).collect()));
        let mut unwritten = Vec::new();
        ToEcu::Hello { seat: seat.name(), vehicle: &vehicle_name(vehicle, &options.folder) }
            .write(&mut unwritten);
        Program {
            invocation,
            options,
            seat,
            vehicle: vehicle.clone(),
            process: None,
            has_had_a_turn: false,
            hearing: Hearing::of(ids),
            unwritten,
            write_at: Millis::NEVER,
            wake_at: Millis::ZERO,
            wakes_for_frames_from: Millis::NEVER,
        }
    }

    fn start(&self) -> Result<Process, Breakdown> {
        let Invocation { program, arguments } = &self.invocation;
        let mut command = Command::new(program);
        command
            .args(arguments)
            .env(SEAT_VARIABLE, self.seat.name())
            .env_remove(PARENT_PIPE)
            .current_dir(Path::new(".").join(&self.options.folder));
        Process::start(&mut command, &self.options).map_err(|cause| {
            Breakdown(printable(&format!("{} cannot be started: {cause}", program.display())))
        })
    }

    /// Ends it for a cause that was found outside.
    pub(crate) fn break_down(&mut self, cause: String) -> Breakdown {
        Breakdown(cause + &self.process.take().map(|mut it| it.log.last_lines()).unwrap_or_default())
    }

    /// Takes one of its lines, and returns whether its turn goes on.
    fn take(&mut self, now: Millis, line: &str, out: &mut Vec<Outgoing>) -> Result<bool, String> {
        match FromEcu::parse(line).map_err(|cause| format!("it talks nonsense: {cause}"))? {
            None => {}
            Some(FromEcu::Frame(bus, frame)) => out.push(Outgoing::normal(bus, frame)),
            Some(FromEcu::Hear(bus, wanted)) => {
                let mut ids = self.hearing.ids.clone();
                ids[bus as usize] = wanted;
                self.hearing = Hearing::of(ids);
            }
            Some(FromEcu::Wake { at, .. }) if at <= now => {
                let (line, now) = (printable(line.trim()), micros(now));
                return Err(format!("it talks nonsense: `{line}` is not later than its step, {now}"));
            }
            Some(FromEcu::Wake { at, or_frame }) => {
                self.wake_at = at;
                self.wakes_for_frames_from = if or_frame { now + Millis(1) } else { Millis::NEVER };
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// A file's path must hold in the folder where the program runs.
fn vehicle_name(vehicle: &Vehicle, folder: &Path) -> String {
    let is_moved = !folder.as_os_str().is_empty() && !Vehicle::builtin_ids().any(|id| id == vehicle.source());
    let whole_path = std::path::absolute(vehicle.source()).ok().filter(|_| is_moved);
    whole_path.map_or_else(|| vehicle.source().to_owned(), |path| path.display().to_string())
}

impl Node for Program {
    #[inline]
    fn take_repeat(&mut self, _: Millis, repeat: Repeat) -> bool {
        (self.hearing.messages & MessageSet::at(repeat.place)).is_empty()
    }

    fn receive(&mut self, now: Millis, arrival: &Arrival) {
        if self.hearing.takes(arrival) {
            ToEcu::Frame(arrival.bus, arrival.frame).write(&mut self.unwritten);
            self.wake_at = self.wake_at.min(now.max(self.wakes_for_frames_from));
            if self.unwritten.len() > MOST_UNWRITTEN_BYTES {
                self.write_at = self.write_at.min(now);
            }
        }
    }

    fn poll(&mut self, now: Millis, out: &mut Vec<Outgoing>) -> Result<(), Breakdown> {
        let mut process = self.process.take().map_or_else(|| self.start(), Ok)?;
        let (has_turn, mut text) = (now >= self.wake_at, std::mem::take(&mut self.unwritten));
        if has_turn {
            ToEcu::Step(now).write(&mut text);
        }
        let patience = Patience::for_turn(self.options.turn_limit, !self.has_had_a_turn);
        let mut lines = 0;
        let exchanged = process.exchange(&text, patience, has_turn, |line| {
            lines += 1;
            if lines > MOST_FRAMES_A_SECOND {
                return Err(format!("it floods: over {MOST_FRAMES_A_SECOND} lines in one turn"));
            }
            self.take(now, line, out)
        });
        if let Err(mut cause) = exchanged {
            if !self.has_had_a_turn && lines == 0 && cause.starts_with("it hangs") {
                cause += "; it has written no line, so does it flush its standard output?";
            }
            return Err(Breakdown(cause + &process.log.last_lines()));
        }
        text.clear();
        (self.process, self.unwritten, self.write_at) = (Some(process), text, Millis::NEVER);
        self.has_had_a_turn = true;
        Ok(())
    }

    #[inline]
    fn deadline(&self) -> Millis {
        self.wake_at.min(self.write_at)
    }

    fn set_power(&mut self, now: Millis, _: bool) {
        *self = Program::new(self.invocation.clone(), self.options.clone(), self.seat, &self.vehicle);
        self.wake_at = now;
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        self.process.take().into_iter().for_each(Process::dismiss);
    }
}
