//! `acnet dtc`

use acnet_car::scan::{Error, ScanTool};
use acnet_car::{Car, StoredCode, Wanted};
use acnet_live::Live;
use acnet_model::{Command, NodeId};
use acnet_settings::Settings;
use anyhow::{Result, ensure};

use crate::output;
use crate::table::columns;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// [default: every ECU]
    node: Option<NodeId>,
    /// Erase the codes; one whose fault is still there sets again
    #[arg(long)]
    clear: bool,
}

/// A dead ECU does not keep the others' codes from being read or cleared.
pub(crate) fn run(args: &Args, settings: &Settings) -> Result<()> {
    ensure!(args.node != Some(NodeId::Plant), "the plant is no ECU, and has no codes");
    let mut car = Live::new(settings)?;
    let (mut rows, mut first_error, mut any_answered) = (Vec::new(), None, false);
    for ecu in NodeId::ECUS.into_iter().filter(|&ecu| args.node.is_none_or(|only| only == ecu)) {
        let note = |text: &str| [ecu.to_string(), String::new(), String::new(), text.to_owned()];
        let answer = codes(&mut car, ecu, args.clear);
        any_answered |= answer.is_ok();
        match answer {
            Ok(dtcs) if dtcs.is_empty() => rows.push(note(if args.clear { "cleared" } else { "no codes" })),
            Ok(dtcs) => rows.extend(dtcs.into_iter().map(|dtc| {
                [
                    ecu.to_string(),
                    dtc.name.clone(),
                    if dtc.is_failing() { "current" } else { "history" }.to_owned(),
                    dtc.doc,
                ]
            })),
            Err(Error::Car(error)) if args.node.is_none() && car.is_empty_seat(&error) => {
                rows.push(note("empty seat"))
            }
            Err(error) => {
                rows.push(note("no answer"));
                first_error.get_or_insert(error);
            }
        }
    }
    if any_answered || first_error.is_none() {
        output::print(columns("", &rows))?;
    }
    first_error.map_or(Ok(()), |error| Err(error.into()))
}

/// None are left if it `clears` them. A stand-in tells its codes only by UDS.
fn codes(car: &mut Live, ecu: NodeId, clears: bool) -> Result<Vec<StoredCode>, Error> {
    let state = car.state(ecu, Wanted::Everything)?;
    match (state.is_stand_in, clears) {
        (false, false) => return Ok(state.dtcs),
        (true, false) => return ScanTool::plug_in(car, ecu)?.codes(),
        (false, true) => drop(car.apply(&Command::ClearCodes(ecu))?),
        (true, true) => ScanTool::plug_in(car, ecu)?.clear_codes()?,
    }
    Ok(Vec::new())
}
