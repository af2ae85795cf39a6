//! The tools that a technician may be given. Eyes, ears, the controls and a thermometer in the vent are always there.

use acnet_model::named_enum;

named_enum! {
    pub enum Tool {
        Gauges = "gauges",
        PipeThermometer = "pipe-thermometer",
        LeakDetector = "leak-detector",
        Meter = "meter",
        ScanTool = "scan-tool",
        CanTool = "can-tool",
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Tools(u8);

impl Tools {
    pub const ALL: Tools = Tools((1 << Tool::NAMES.len()) - 1);

    pub fn has(self, tool: Tool) -> bool {
        self.0 & 1 << tool as u8 != 0
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        Tool::NAMES.iter().copied().filter(move |name| Tool::named(name).is_some_and(|tool| self.has(tool)))
    }
}

impl FromIterator<Tool> for Tools {
    fn from_iter<I: IntoIterator<Item = Tool>>(tools: I) -> Tools {
        Tools(tools.into_iter().fold(0, |set, tool| set | 1 << tool as u8))
    }
}
