//! `acnet set`, `acnet force` and `acnet release`

use acnet_car::Car;
use acnet_live::Live;
use acnet_model::{Access, Assignment, Command, Refusal};
use acnet_settings::Settings;
use anyhow::Result;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Such as driver.speed_kph=100; `acnet get` lists the names
    #[arg(required = true, value_name = "NAME=VALUE", value_parser = assignment)]
    values: Vec<(String, String)>,
}

#[derive(Debug, clap::Args)]
pub(crate) struct ReleaseArgs {
    /// [default: all that are forced]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
}

pub(super) fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write NAME=VALUE, with no spaces around the =")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

/// Bad input is bad input with or without a network. What depends on the vehicle is left to the plant.
fn read(args: &Args, access: Access) -> Result<Vec<Assignment>, Refusal> {
    args.values
        .iter()
        .map(|(name, text)| Assignment::parse(acnet_catalog::find(name)?, text, access))
        .collect()
}

fn apply(command: &Command, settings: &Settings) -> Result<()> {
    Ok(Live::new(settings)?.apply(command).map(drop)?)
}

pub(crate) fn set(args: &Args, settings: &Settings) -> Result<()> {
    apply(&Command::Set(read(args, Access::Set)?), settings)
}

pub(crate) fn force(args: &Args, settings: &Settings) -> Result<()> {
    apply(&Command::Force(read(args, Access::Force)?), settings)
}

pub(crate) fn release(args: &ReleaseArgs, settings: &Settings) -> Result<()> {
    let find =
        |name: &String| acnet_catalog::find(name).and_then(|id| id.require(Access::Force).map(|()| id));
    apply(&Command::Release(args.names.iter().map(find).collect::<Result<_, _>>()?), settings)
}
