//! What a hunt has found, as an ordinary scenario.

use std::path::Path;

use acnet_control::Millis;
use acnet_model::Timing;
use acnet_text::{Document, Item, Mistake, printable, toml_string};
use acnet_vehicle::Vehicle;
use crc::{CRC_32_ISO_HDLC, Crc};

use super::moves::time_text;
use super::{Catch, Hunt};
use crate::file::parse::FORMAT;
use crate::invariant::FIRST_JUDGED;
use crate::query::hex;
use crate::scenario::{Action, Expectation, Step, Subject};
use crate::{Error, Run};

const CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);
/// The other keys of the top level are copied as they are.
const REWRITTEN: &[&str] =
    &["format", "name", "description", "vehicles", "timing", "dbc", "duration", "step", "always", "explore"];

/// Whether that is a file just as [`Hunt::scenario_of`] wrote it. One that has been edited is the user's own.
pub fn is_found_by_a_hunt(text: &str) -> bool {
    text.split_once('\n').is_some_and(|(first, rest)| first == first_line(rest))
}

fn first_line(rest: &str) -> String {
    format!(
        "# Found by acnet hunt. A later hunt may replace it until it is edited: {:08X}",
        CRC.checksum(rest.as_bytes())
    )
}

impl Hunt {
    /// The hunted scenario on the one vehicle, with the added steps, up to a little after it fails. `locate` gives
    /// the name by which the new file can reach a drive cycle, a DBC or a vehicle file.
    pub fn scenario_of(&self, catch: &Catch, locate: &dyn Fn(&Path) -> String) -> Result<String, Error> {
        let run = &self.grounds[catch.ground].run;
        write(run, catch, locate).map_err(|mistake| Error::in_file(&run.scenario.source, mistake))
    }
}

fn write(run: &Run, catch: &Catch, locate: &dyn Fn(&Path) -> String) -> Result<String, Mistake> {
    let (scenario, source) = (&run.scenario, run.vehicle.source());
    let document = Document::parse(&scenario.text)?;
    let file = document.root().table("")?;
    let steps: Vec<_> = scenario.steps.iter().filter(|step| step.at <= catch.at).collect();
    let is_built_in = Vehicle::builtin_ids().any(|id| id == source);
    let vehicle = if is_built_in { source.to_owned() } else { locate(Path::new(source)) };
    let about = match &catch.steps()[..] {
        [] => "It fails with no step added.".to_owned(),
        added => format!("It fails with these steps added: {}.", added.join("; ")),
    };
    let mut text = format!(
        "format = {FORMAT}\nname = {}\ndescription = {}\nvehicles = [{}]\nduration = \"{}\"\n",
        toml_string(&scenario.name),
        toml_string(&format!("Found by a hunt of {}. {about}", printable(&scenario.source))),
        toml_string(&vehicle),
        time_text(duration(run, catch, &steps)),
    );
    if scenario.timing == Timing::Real {
        text += "timing = \"real\"\n";
    }
    if let dbcs @ [_, ..] = scenario.dbcs.files() {
        let paths: Vec<_> = dbcs.iter().map(|file| toml_string(&locate(Path::new(&file.source)))).collect();
        text += &format!("dbc = [{}]\n", paths.join(", "));
    }
    text += &lines(&file.members, |key| REWRITTEN.contains(&key));

    let written_steps = file.list("step");
    for step in steps {
        text += "\n[[step]]\n";
        text += &lines(&written_steps[step.serial].table("")?.members, |key| matches!(key, "drive" | "uds"));
        match &step.action {
            Action::Drive { file, speed, .. } => {
                let cycle = Path::new(&scenario.source).with_file_name("").join(file);
                let file = toml_string(&locate(&cycle));
                text += &match speed {
                    Some(unit) => format!("drive = {{ file = {file}, speed = \"{unit}\" }}\n"),
                    None => format!("drive = {file}\n"),
                };
            }
            // The added steps may well change the reply.
            Action::Expect(Expectation { subject: Subject::Reply(query), .. }) => {
                let (node, request) = (query.ecu, hex(&query.request));
                text += &format!("uds = {{ node = \"{node}\", request = \"{request}\", reply = \"any\" }}\n");
            }
            _ => {}
        }
    }
    for step in &catch.moves {
        text += &format!("\n[[step]]  # added\nat = \"{}\"\n{}\n", time_text(step.at), step.action_in_toml());
    }
    let written_invariants = file.list("always");
    for invariant in &scenario.invariants {
        text += "\n[[always]]\n";
        text += &lines(&written_invariants[invariant.serial].table("")?.members, |key| key == "vehicles");
    }
    Ok(format!("{}\n{text}", first_line(&text)))
}

fn lines(members: &[Item], is_left_out: impl Fn(&str) -> bool) -> String {
    let kept = members.iter().filter(|member| !is_left_out(member.key));
    kept.map(|member| format!("{} = {}\n", member.key, member.to_toml())).collect()
}

/// Long enough to show the failure, and for each invariant and each reply to have its time.
fn duration(run: &Run, catch: &Catch, steps: &[&Step]) -> Millis {
    let invariants = run.scenario.invariants.iter().map(|invariant| FIRST_JUDGED + invariant.within);
    let replies = steps.iter().filter_map(|step| match &step.action {
        Action::Expect(expectation) => Some(step.at + expectation.within),
        _ => None,
    });
    let needed = invariants.chain(replies).fold(catch.at + Millis(1000), Millis::max);
    Millis(needed.0.next_multiple_of(5000)).min(run.scenario.duration)
}
