use acnet_diag::CodeNumber;
use acnet_ecu::{Address, Encoding, Identifier};
use acnet_model::NodeId;

use super::{head, section, vehicles};

const INTRODUCTION: &str = "\
What each ECU offers to a scan tool; [Diagnostics](../diagnostics.md) describes the services. All identifiers are
in hex, and acnet's own. The CAN IDs are related: other Nissans use them.

Data is a big-endian integer, such as `i16 × 0.1`: signed, 16 bits, in steps of 0.1. All ones in an unsigned
integer, and the least value of a signed one, mean that the ECU has no such value now.";

pub(crate) fn page() -> String {
    let addresses = NodeId::ECUS.into_iter().map(|node| {
        let Address { request, response, functional } = Address::of(node).unwrap();
        [node.to_string(), request.to_string(), response.to_string(), functional.to_string()]
    });
    head("Codes and identifiers", INTRODUCTION)
        + &section("## CAN IDs", ["ECU", "request", "response", "functional request"], addresses)
        + &NodeId::ECUS.map(ecu).concat()
}

fn ecu(node: NodeId) -> String {
    let tables = acnet_catalog::tables(node);
    let heading = |what| format!("### {}: {what}", node.title());
    let codes = tables.codes.iter().map(|code| {
        let [high, low, failure_type] = CodeNumber::of(code.name).unwrap().uds_bytes();
        let origin = format!("{:?}", code.origin).to_lowercase();
        [
            code.name.to_owned(),
            format!("{high:02X} {low:02X} {failure_type:02X}"),
            code.doc.to_owned(),
            origin,
        ]
    });
    let readings = tables.readings.iter().map(|it| {
        let [did, name, data, _, doc, _] = identifier(it);
        [did, name, data, it.spec.unit.to_owned(), doc]
    });
    let routines = tables.routines.iter().map(|it| {
        [
            format!("{:04X}", it.id),
            format!("`{}`", it.name),
            it.doc.to_owned(),
            vehicles(|vehicle| vehicle.meets(it.needs)),
        ]
    });
    let columns = ["identifier", "name", "data", "range", "meaning", "vehicles"];
    [
        format!("\n## {node}\n"),
        section(&heading("trouble codes (19)"), ["code", "bytes", "meaning", "origin"], codes),
        section(&heading("data monitor (22)"), ["identifier", "name", "data", "unit", "meaning"], readings),
        section(&heading("active tests (2F)"), columns, tables.tests.iter().map(identifier)),
        section(&heading("workshop settings (2E)"), columns, tables.settings.iter().map(identifier)),
        section(&heading("routines (31)"), ["identifier", "name", "meaning", "vehicles"], routines),
    ]
    .concat()
}

fn identifier(Identifier { did, spec, needs }: &Identifier) -> [String; 6] {
    let data = Encoding::of(spec).to_string();
    [
        format!("{did:04X}"),
        format!("`{}`", spec.name),
        data,
        spec.range(),
        spec.doc.to_owned(),
        vehicles(|vehicle| vehicle.meets(*needs)),
    ]
}
