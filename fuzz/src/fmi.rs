//! What an FMU and its user give acnet to read.

use acnet_fmi::operations::{read_frames, write_transmit};
use acnet_fmi::{Plan, Texts};
use acnet_model::NodeId;

/// In a seed, it parts modelDescription.xml from terminalsAndIcons.xml.
const BETWEEN_FILES: &str = "\n----\n";
/// With ports of several types, and a terminal.
const MIXED_FMU: &str = include_str!("../seeds/fmu-xml/mixed");

fn plan(descriptions: &str, map: Option<&str>) -> usize {
    let (model, terminals) = descriptions.split_once(BETWEEN_FILES).unzip();
    let model = model.unwrap_or(descriptions);
    let plan =
        Plan::read(&Texts { file: "x.fmu", model, terminals, map_file: "x.map.toml", map }, NodeId::Ipdm);
    let messages =
        plan.as_ref().map_or_else(|error| vec![error.to_string()], |plan| plan.warnings().to_vec());
    for message in messages {
        assert!(message.starts_with("x.") && !message.contains(char::is_control), "{message:?}");
    }
    usize::from(plan.is_ok())
}

/// Every refusal and warning names its file, in one harmless line.
pub fn fmu_xml(input: &[u8]) -> usize {
    plan(&String::from_utf8_lossy(input), None)
}

/// The same, for a map file.
pub fn fmu_map(input: &[u8]) -> usize {
    plan(MIXED_FMU, Some(&String::from_utf8_lossy(input)))
}

/// The frames of any buffer read back as they were.
pub fn ls_bus(input: &[u8]) -> usize {
    let (mut frames, mut again, mut buffer) = (Vec::new(), Vec::new(), Vec::new());
    let is_sound = read_frames(input, |frame| frames.push(frame)).is_ok();
    frames.iter().for_each(|frame| write_transmit(&mut buffer, frame));
    assert_eq!(read_frames(&buffer, |frame| again.push(frame)), Ok(()));
    assert_eq!(frames, again);
    if is_sound { frames.len() } else { 0 }
}
