//! Turns the two DBC files into code. A DBC that lacks what the car needs fails the build, and says what.

mod messages;
mod nodes;

use std::path::Path;
use std::{env, fs};

use can_dbc::Dbc;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result {
    let (vehicle, harness, mut code) = (read("vcan0")?, read("vcan1")?, String::new());
    messages::write(&mut code, &vehicle, &harness)?;
    nodes::write(&mut code, &vehicle, &harness)?;
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("dbc.rs"), code)?)
}

fn read(bus: &str) -> Result<Dbc> {
    let path = format!("../../../dbc/{bus}.dbc");
    println!("cargo::rerun-if-changed={path}");
    Ok(Dbc::try_from(fs::read_to_string(&path)?.as_str())?)
}
