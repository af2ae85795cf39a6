//! `acnet class`

use std::path::{Path, PathBuf};
use std::sync::Arc;

use acnet_class::{Deck, Room, Store};
use acnet_lab::{BUILTIN, Lab, MAX_FILE_BYTES};
use acnet_settings::{Settings, stop_signal};
use acnet_text::{counted, did_you_mean};
use anyhow::{Context, Result, anyhow, ensure};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tracing::{info, warn};

use crate::{block_on, output, web};

/// A browser keeps up to six connections, and the usual limit of 1,024 files would end a class at 170.
const OPEN_FILES: u64 = 8192;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[arg(value_name = "LAB", default_value = BUILTIN[0].0, help = format!("A lab's file, or one of: {}", builtin_ids().join(", ")))]
    lab: String,
    /// The folder in which the class and its work are kept
    #[arg(long, value_name = "DIR", default_value = "acnet-class")]
    data: PathBuf,
    /// The port; 0 takes a free one [default: 8085 plus the offset]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    #[command(flatten)]
    hosts: web::HostArgs,
    /// Print the lab as a file to edit, and serve nothing
    #[arg(long)]
    print: bool,
}

fn builtin_ids() -> Vec<&'static str> {
    BUILTIN.iter().map(|(id, _)| *id).collect()
}

fn lab_text(lab: &str) -> Result<String> {
    if let Some((_, text)) = BUILTIN.iter().find(|(id, _)| id.eq_ignore_ascii_case(lab)) {
        return Ok((*text).to_owned());
    }
    let (ids, path) = (builtin_ids(), Path::new(lab));
    let hint = did_you_mean(lab, ids.iter().copied());
    ensure!(
        lab.contains(['/', '.']) || path.is_file(),
        "there is no lab `{lab}`{hint} The built-in ones are {}",
        ids.join(", ")
    );
    Ok(acnet_files::read_toml(path, MAX_FILE_BYTES)?)
}

pub(crate) fn run(args: &Args, settings: &Settings) -> Result<()> {
    let text = lab_text(&args.lab)?;
    if args.print {
        return output::line(text.trim_end());
    }
    let folder = Path::new(&args.lab).parent().unwrap_or(Path::new(""));
    let load_vehicle =
        |name: &str| acnet_files::load_vehicle(name, folder).map_err(|cause| cause.to_string());
    let lab = Lab::parse(&args.lab, &text, &load_vehicle).map_err(|mistake| anyhow!(mistake))?;
    block_on(serve(lab, args, settings))
}

async fn serve(lab: Lab, args: &Args, settings: &Settings) -> Result<()> {
    let allowed_hosts = args.hosts.allowed()?;
    allow_more_files();
    let listener = web::listen("the class", settings.class_address(), args.port).await?;
    let (address, name) = (listener.local_addr()?, lab.name.clone());

    info!("trying each fault of \"{name}\"");
    let deck = Deck::new(lab);
    deck.warnings().iter().for_each(|warning| warn!("{warning}"));
    ensure!(deck.jobs() > 0, "{}: none of its faults can be dealt", args.lab);
    let store = Store::open(&args.data)?;
    info!(
        "it can deal {}; the class's work is in {}",
        counted(deck.jobs(), "different job"),
        store.path().display()
    );
    let room = Arc::new(Room::open(deck, store, web::room_url(address, &allowed_hosts))?);
    if let (students @ 1.., jobs) = room.headcount() {
        let (students, jobs) = (counted(students, "student"), counted(jobs, "marked job"));
        info!("the class has {students} already, with {jobs} done in a lab of this name");
    }

    let (stop, instructor_url) = (stop_signal()?, web::own_url(address) + &room.instructor_path());
    output::line(format!("instructor: {instructor_url}\nstudents: {}\nready", room.students_url()))?;
    tokio::select! {
        served = acnet_class::serve(listener, room.clone(), allowed_hosts) => served.context("the class's server has failed")?,
        () = stop => room.save_clocks(),
    }
    Ok(())
}

fn allow_more_files() {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let wanted = Some(maximum.map_or(OPEN_FILES, |most| most.min(OPEN_FILES)));
    if current.is_some()
        && current < wanted
        && let Err(cause) = setrlimit(Resource::Nofile, Rlimit { current: wanted, maximum })
    {
        warn!(
            "a large class may run out of connections, as the limit on open files cannot be raised: {cause}"
        );
    }
}
