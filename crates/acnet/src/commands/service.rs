//! `acnet service`

use std::thread::sleep;
use std::time::Duration;

use acnet_car::{Car, Wanted};
use acnet_catalog::find;
use acnet_control::Millis;
use acnet_live::Live;
use acnet_model::service::{CART_JOBS, Job, parts};
use acnet_model::{Command, NodeId, Refusal};
use acnet_settings::Settings;
use acnet_vehicle::Vehicle;
use anyhow::Result;

use crate::output;
use crate::table::columns;

const LOOK_GAP: Duration = Duration::from_millis(50);

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// replace, mend, clean, recover, evacuate, charge or spray [default: list this vehicle's jobs]
    #[arg(value_name = "DO")]
    action: Option<String>,
    /// The part, such as ac-fuse; or for charge, the weight
    #[arg(value_name = "PART|grams=N")]
    details: Vec<String>,
    /// Return only when every job is done
    #[arg(long)]
    wait: bool,
}

pub(crate) fn run(args: &Args, settings: &Settings) -> Result<()> {
    let job = args.action.as_ref().map(|action| read(action, &args.details)).transpose()?;
    let mut car = Live::new(settings)?;
    let vehicle = car.vehicle()?;
    match job {
        Some(job) => {
            let when = if is_busy(&car)? { "queued" } else { "started" };
            car.apply(&Command::Service(job))?;
            output::line(format!("{when} {job}, which takes {}", spoken(job.duration(&vehicle))))?;
        }
        None if !args.wait => return output::print(list(&vehicle)),
        None => {}
    }
    while args.wait && is_busy(&car)? {
        sleep(LOOK_GAP);
    }
    Ok(())
}

fn read(action: &str, details: &[String]) -> Result<Job, Refusal> {
    let (mut part, mut grams) = (None, None);
    for word in details {
        let (slot, text) = match word.split_once('=') {
            None => (&mut part, word.as_str()),
            Some((key, text)) if key.eq_ignore_ascii_case("grams") => (&mut grams, text),
            Some((key, _)) => return Err(Refusal::Invalid(format!("a job takes `grams=`, and no `{key}=`"))),
        };
        if slot.replace(text).is_some() {
            return Err(Refusal::Invalid(format!(
                "a job takes one part or one weight, so `{word}` is too much"
            )));
        }
    }
    Job::new(action, part, grams)
}

fn is_busy(car: &dyn Car) -> Result<bool> {
    let job = find("workshop.job")?;
    Ok(car.state(NodeId::Plant, Wanted::Values(&[job]))?.values.get(&job) != Some(&"none".into()))
}

fn spoken(time: Millis) -> String {
    format!("{} simulated min", acnet_control::rounded(time.seconds() / 60.0, 1))
}

fn list(vehicle: &Vehicle) -> String {
    let row = |job: Job, text: &str| [job.to_string(), spoken(job.duration(vehicle)), text.to_owned()];
    let cart = CART_JOBS.map(|(job, doc)| row(job, doc));
    let mut text = format!(
        "The cart; the specified charge is {} g\n{}",
        vehicle.plant.circuit.charge_g,
        columns("  ", &cart)
    );
    for group in Vec::from_iter(parts(vehicle)).chunk_by(|one, next| one.group == next.group) {
        let rows: Vec<_> = group.iter().map(|part| row(Job::Repair(part), part.title)).collect();
        text += &format!("\n{}\n{}", group[0].group.name(), columns("  ", &rows));
    }
    text
}
