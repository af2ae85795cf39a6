//! `acnet set`, `acnet force` and `acnet release`

use acnet_node::Access;
use acnet_runtime::Settings;
use anyhow::{Error, Result, ensure};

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
fn check(name: &str, text: Option<&str>, access: Access) -> Result<()> {
    let spec = &acnet_sim::catalog()[acnet_sim::find(name).map_err(Error::msg)?].spec;
    ensure!(spec.access != Access::Read, "{} can only be read", spec.name);
    ensure!(spec.access >= access, "{} can be set, but not forced or released", spec.name);
    text.map(|text| spec.parse(text)).transpose().map(drop).map_err(Error::msg)
}

pub(crate) async fn set(args: &Args, settings: &Settings) -> Result<()> {
    args.values.iter().try_for_each(|(name, text)| check(name, Some(text), Access::Set))?;
    Ok(settings.network().set(&args.values).await?)
}

pub(crate) async fn force(args: &Args, settings: &Settings) -> Result<()> {
    args.values.iter().try_for_each(|(name, text)| check(name, Some(text), Access::Force))?;
    Ok(settings.network().force(&args.values).await?)
}

pub(crate) async fn release(args: &ReleaseArgs, settings: &Settings) -> Result<()> {
    args.names.iter().try_for_each(|name| check(name, None, Access::Force))?;
    Ok(settings.network().release(&args.names).await?)
}
