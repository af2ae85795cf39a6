//! Generates the messages and services, with no need for `protoc`.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use prost::Message;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=acnet");
    println!("cargo::rerun-if-changed=internal");
    let descriptors = protox::compile(["acnet/v1/control.proto", "acnet/v1/vehicle.proto"], ["."])?;
    fs::write(Path::new(&env::var("OUT_DIR")?).join("descriptors.bin"), descriptors.encode_to_vec())?;
    tonic_prost_build::configure().btree_map(".").compile_fds(descriptors)?;
    let internal = protox::compile(["internal/internal.proto"], ["."])?;
    tonic_prost_build::configure().btree_map(".").compile_fds(internal)?;
    Ok(())
}
