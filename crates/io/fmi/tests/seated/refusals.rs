//! FMUs that cannot be used, and say why before any of their code runs.

use std::fs::{self, File};
use std::path::Path;

use acnet_fmi::Package;
use acnet_model::NodeId;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::build::{Build, MODEL, TIME_MS, TRIGGERED, fmi, terminal};
use crate::bus::node;

fn plain() -> Build {
    fmi(2).output("FanDrive", TIME_MS)
}

fn assert_refused(builds: impl IntoIterator<Item = (Build, &'static str)>) {
    for (build, expected) in builds {
        let refusal = build.refusal();
        assert!(refusal.starts_with("x.fmu ") && refusal.contains(expected), "{refusal}");
    }
}

fn refusal_of(path: &Path) -> String {
    Package::open(path, NodeId::Ipdm).err().unwrap().to_string()
}

#[test]
fn what_is_no_zip_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("x.fmu");
    assert!(refusal_of(&path).contains("x.fmu cannot be read: "));
    fs::write(&path, "model Ipdm end Ipdm;").unwrap();
    assert!(refusal_of(&path).contains("x.fmu is not an FMU, which is a zip file"));
    assert!(refusal_of(folder.path()).contains("it is no ordinary file"));
}

#[test]
fn an_entry_that_would_leave_the_folder() {
    let outside = tempfile::tempdir().unwrap();
    let absolute = outside.path().join("data");
    let relative = format!("a/../../{}/data", outside.path().file_name().unwrap().display());
    assert_refused([
        (plain().edit("resources/data", absolute.to_str().unwrap()), "its path is absolute"),
        (plain().edit("resources/data", &relative), "its path has `..`"),
        (plain().edit("resources/data", &relative.replace('/', "\\")), "its path has `..`"),
        (plain().edit("resources/", &"a/".repeat(32)), "nested too deep"),
    ]);
    assert!(!absolute.exists());
    assert!(
        plain().edit("resources/", "resources\\").open().unwrap().folder().join("resources/data").exists()
    );
}

#[test]
fn a_link_and_too_many_entries() {
    let folder = tempfile::tempdir().unwrap();
    let (path, options) = (folder.path().join("x.fmu"), SimpleFileOptions::default());
    let mut zip = ZipWriter::new(File::create(&path).unwrap());
    zip.add_symlink("resources", folder.path().to_str().unwrap(), options).unwrap();
    zip.finish().unwrap();
    assert!(refusal_of(&path).ends_with("cannot be unpacked, at `resources`: it is a link"));

    let mut zip = ZipWriter::new(File::create(&path).unwrap());
    (0..=20_000).for_each(|count| zip.add_directory(count.to_string(), options).unwrap());
    zip.finish().unwrap();
    assert!(refusal_of(&path).ends_with("has more than the limit of 20000 entries"));
}

#[test]
fn a_description_that_acnet_cannot_use() {
    let experiment = "<DefaultExperiment/>";
    assert_refused([
        (plain().edit(MODEL, "model/modelDescription.xml"), "it has no modelDescription.xml"),
        (plain().edit("</ModelVariables>", ""), "has a modelDescription.xml that cannot be used"),
        (plain().edit(experiment, &"<a>".repeat(100_000)), "nested past the limit of 64 levels"),
        (plain().edit(experiment, &" ".repeat(64 << 20)), "over the limit of 64 MiB"),
        (plain().edit("?>", "?><!DOCTYPE a [<!ENTITY b 'c'>]>"), "DTD"),
        (plain().edit("\"2.0\"", "\"1.0\""), "is for FMI 1.0; export it for FMI 2 or 3"),
        (plain().edit("CoSimulation", "ModelExchange"), "is for model exchange only"),
        (plain().edit("CoSimulation", "ScheduledExecution"), "is for scheduled execution only"),
        (plain().edit("\"model\"", "\"../model\""), "its modelIdentifier `../model` is a path"),
        (plain().edit("valueReference", "other"), "<ScalarVariable> in line 6 has no valueReference"),
        (plain().edit("\"200\"", "\"-1\""), "the valueReference of `FanDrive` is `-1`"),
        (plain().edit(experiment, r#"<DefaultExperiment stepSize="1e-9"/>"#), "give one in x.map.toml"),
        (plain().seat(NodeId::Plant), "cannot stand in for the plant"),
    ]);
}

#[test]
fn no_binary_for_this_machine() {
    let windows = plain().edit("linux64", "win64").edit("darwin64", "win64");
    assert_refused([
        (windows, "for this machine; it has binaries/win64/model."),
        (plain().edit("binaries/", "sources/"), "it has only sources"),
    ]);
}

#[test]
fn outputs_that_feed_nothing_or_the_same() {
    let expected = "has no output that joins a signal of the IPDM E/R. Its outputs are Out1; the seat sends AcRelay, \
                    FanDrive, EcvDrive, AcRelayCoil. Name them alike, or join them in x.map.toml";
    let array = fmi(3)
        .output("FanDrive", TIME_MS)
        .edit("\"output\"/>", "\"output\"><Dimension start=\"2\"/></Float64>");
    assert_refused([
        (fmi(2).wire("Real", "EcvDuty", "Out1"), expected),
        (array, "has no output that joins"),
        (node().edit("ls-bus.can", "ls-bus.flexray"), "has no output that joins"),
        (node().map("terminals.Powertrain = 'none'"), "has no output that joins"),
        (
            plain().output("pin_FanDrive", TIME_MS),
            "has two outputs for FanDrive, `FanDrive` and `pin_FanDrive`",
        ),
    ]);
}

#[test]
fn a_terminal_that_acnet_cannot_use() {
    let two = |first, second| fmi(3).bus(&(terminal(first, "") + &terminal(second, "")), TRIGGERED);
    assert_refused([
        (two("vcan1", "Body"), "`Body` that cannot be used: nothing says which bus it joins"),
        (two("vcan0", "Body").map("terminals.Body = 'vcan0'"), "another terminal joins vcan0 already"),
        (node().edit("\"Rx_Clock\"", "\"Clock\""), "it has no member Rx_Clock"),
        (node().edit("variableName=\"b\"", "variableName=\"z\""), "its Tx_Data is `z`, which the FMU lacks"),
        (node().edit("<Binary", "<String"), "must be of type Binary"),
        (node().edit("maxSize=\"64\"", "maxSize=\"23\""), "a maxSize of 23, and one frame takes 24 bytes"),
        (node().edit("hasEventMode", "other"), "hasEventMode"),
        (node().edit(TRIGGERED, r#"causality="input""#), "Tx_Clock must be a triggered output"),
        (
            node().edit("</Terminals>", ""),
            "has a terminalsAndIcons/terminalsAndIcons.xml that cannot be used",
        ),
    ]);
}
