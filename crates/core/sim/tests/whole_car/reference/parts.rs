use acnet_model::service::{Job, Part};
use acnet_plant::{FINDINGS, Sense};

use super::{head, section, vehicles};

const INTRODUCTION: &str = "\
`acnet service DO PART` does one of these [jobs](../workshop.md#jobs). `acnet service` lists those of the running vehicle.
The times are assumed. Each fault's part is listed [with the fault](faults.md).";

pub(crate) fn page() -> String {
    let mut page = head("Parts and findings", INTRODUCTION);
    for group in Vec::from_iter(Part::all()).chunk_by(|one, next| one.group == next.group) {
        let rows = group.iter().map(|part| {
            let job = Job::Repair(part);
            let fitted = vehicles(|vehicle| job.check(vehicle).is_ok());
            [format!("`{job}`"), part.title.to_owned(), part.minutes.to_string(), fitted]
        });
        page +=
            &section(&format!("## {}", group[0].group.name()), ["job", "part", "minutes", "vehicles"], rows);
    }
    let findings = FINDINGS.iter().map(|it| {
        let value = if it.sense == Sense::Eye { "`workshop.seen`" } else { "`workshop.heard`" };
        [format!("`{}`", it.name), value.to_owned(), it.sentence.to_owned()]
    });
    page + &section("## Findings", ["finding", "in", "means"], findings)
}
