//! Compiles this crate a second time, as a shared library, for the first to carry as bytes: `cargo install`
//! installs no library, and stable cargo cannot make one crate depend on another's.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

/// Those on which the C library's types and numbers are the ones in `abi.rs`.
const PROCESSORS: [&str; 2] = ["x86_64", "aarch64"];

fn main() {
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-check-cfg=cfg(shared_library, hooks)");
    let variable = |name| env::var(name).expect("cargo sets it");
    let library = PathBuf::from(variable("OUT_DIR")).join("library.so");
    if variable("CARGO_CFG_TARGET_OS") != "linux"
        || !PROCESSORS.contains(&&*variable("CARGO_CFG_TARGET_ARCH"))
    {
        return fs::write(library, []).expect("OUT_DIR is writable");
    }
    println!("cargo::rustc-cfg=hooks");

    // Unwind tables let a thread be cancelled while it waits in `read`.
    let codegen = "panic=abort opt-level=2 lto strip=symbols force-unwind-tables target-feature=-crt-static";
    let status = Command::new(variable("RUSTC"))
        .args(["src/lib.rs", "--crate-name=acnet_preload", "--crate-type=cdylib", "--edition=2024"])
        .args(["--cfg=shared_library", "--cfg=hooks", "--cap-lints=allow", "--target", &variable("TARGET")])
        .args(codegen.split(' ').map(|option| format!("-C{option}")))
        .args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")))
        .arg("-o")
        .arg(library)
        .status();
    assert!(status.expect("rustc runs").success(), "the shared library did not compile");
}
