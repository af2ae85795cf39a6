use acnet_catalog::{MEASURES, values};
use acnet_medium::BUS_MEASURES;
use acnet_model::{Access, ValueId};

use super::{head, section};

const INTRODUCTION: &str = "\
A value has one name: on the command line, in gRPC, scenarios and CSV files, and on the dashboard. All can be
read. `set` marks those that `acnet set` takes, and `force` those that `acnet force` can also hold. A value is
`unknown` where the vehicle lacks the part, or nothing has been heard of it.

`can.` and `pin.` values are the signals of `vcan0` and `vcan1`, as last seen on the bus.";

const ONLY_WHEN_NAMED: &str = "\
## Only when named

These are in no CSV, and in no answer with all values. `MESSAGE` is a name from either DBC file, such as `PowerStatus`.
A frame counts by its ID, whoever sent it, and a message's values are unknown until its first. The two counts of errors
exist for the messages that have a counter and a checksum. `age.vcan0` and `rate.vcan0` count every frame of that bus.";

const WITH_REAL_TIMING: &str = "\
## Only with real timing

With [real timing](../timing.md) these follow the others in every CSV. Python gives them when named. `MESSAGE` is one of `vcan0`. `STATION` is an ECU, or \
`outsider` for the scenario's `send` and `uds` steps and Python's tools. An ECU's are unknown while it has no power.";

const SHADOW: &str = "\
What acnet's own ECU would be sending from that signal's seat, given the same frames and power. Unknown while it would \
be silent. Counters and checksums have none.";

pub(crate) fn page() -> String {
    let group = |id: &ValueId| id.name.split_once('.').unwrap().0;
    let mut groups = Vec::new();
    for name in values().iter().map(group) {
        if !groups.contains(&name) {
            groups.push(name);
        }
    }
    let table = |name| {
        let rows = values().iter().filter(|id| group(id) == name).map(|ValueId { spec, .. }| {
            let access = match spec.access {
                Access::Read => "",
                Access::Set => "set",
                Access::Force => "force",
            };
            [format!("`{}`", spec.name), spec.range(), access.to_owned(), spec.doc.to_owned()]
        });
        section(&format!("## {name}"), ["name", "range", "access", "meaning"], rows)
    };
    let measures = MEASURES
        .iter()
        .map(|it| [format!("`{}.MESSAGE`", it.spec.name), it.spec.unit.into(), it.spec.doc.into()]);
    let of_bus = BUS_MEASURES
        .iter()
        .map(|it| [format!("`{}.{}`", it.spec.name, it.subject()), it.spec.unit.into(), it.spec.doc.into()]);
    let shadow = ["`shadow.SIGNAL`", "the signal's", SHADOW].map(str::to_owned);
    head("Values", INTRODUCTION)
        + &groups.into_iter().map(table).collect::<String>()
        + &section(ONLY_WHEN_NAMED, ["name", "unit", "meaning"], measures.chain([shadow]))
        + &section(WITH_REAL_TIMING, ["name", "unit", "meaning"], of_bus)
}
