//! FMUs that go wrong once they run.

use crate::build::{Build, NOT_A_NUMBER, TIME_MS, fmi};
use crate::bus::node;

fn plain(version: u32) -> Build {
    fmi(version).output("FanDrive", TIME_MS)
}

#[test]
fn each_failure_stops_the_car_with_its_time_and_its_cause() {
    let failures = [
        (plain(2).define("NO_INSTANCE"), 0, "fmi2Instantiate returned no instance"),
        (plain(3).define("NO_INSTANCE"), 0, "fmi3InstantiateCoSimulation returned no instance"),
        (plain(2).define("NO_STEP"), 0, "its binary lacks the function fmi2DoStep"),
        (plain(2).define("STATUS=2"), 50, "fmi2DoStep returned discard: too hot (1 2.5 x 3)"),
        (plain(3).define("STATUS=3"), 50, "fmi3DoStep returned error: too hot"),
        (plain(3).define("STATUS=4").map("log = false"), 50, "fmi3DoStep returned fatal"),
        (plain(3).define("STATUS=77"), 50, "fmi3DoStep returned an unknown status: too hot"),
        (plain(3).define("ENDS"), 50, "it asked to terminate the simulation"),
        (fmi(2).output("FanDrive", NOT_A_NUMBER), 50, "its output `FanDrive` is NaN"),
        (node().define("RESTLESS"), 50, "an event did not settle in 1000 calls of fmi3UpdateDiscreteStates"),
        (node().define("STALLS"), 50, "it stopped early 10000 times within a millisecond"),
    ];
    for (build, ms, cause) in failures {
        assert_eq!(build.seated().breakdown(), (ms, cause.to_owned()));
    }
}

#[test]
fn a_binary_that_needs_more_is_found_out_only_when_it_runs() {
    let (_, cause) = plain(2).define("NEEDS_SYMBOL").seated().breakdown();
    assert!(
        cause.starts_with("its binary cannot be loaded: ") && cause.contains("from_another_library"),
        "{cause}"
    );
    assert!(!cause.contains("acnet-fmu-"), "{cause}");
}

#[test]
fn a_bad_buffer_is_a_breakdown() {
    let buffers = [
        ("16,0,0", "3 bytes that are no whole operation"),
        ("16,0,0,0, 0,0,0,0", "an operation that gives its length as 0, where 8 to 8 bytes would fit"),
        ("64,0,0,0, 7,0,0,0", "an operation that gives its length as 7,"),
        ("16,0,0,0, 9,0,0,0", "an operation that gives its length as 9,"),
        ("16,0,0,0, 12,0,0,0, 1,0,0,0", "a Transmit operation that is too short"),
        ("16,0,0,0, 16,0,0,0, 1,0,0,0, 0,0,1,0", "a Transmit operation that is too short"),
        ("16,0,0,0, 25,0,0,0, 1,0,0,0, 0,0,9,0, 1,2,3,4,5,6,7,8,9", "a frame of 9 bytes"),
        ("16,0,0,0, 16,0,0,0, 0,8,0,0, 0,0,0,0", "a frame whose ID 800 is too large"),
        ("16,0,0,0, 16,0,0,0, 1,0,0,0, 0,1,9,0", "a frame of 9 bytes"),
        ("17,0,0,0, 17,0,0,0, 1,0,0,0, 0,0,0,1,0", "a Transmit operation that is too short"),
        ("18,0,0,0, 8,0,0,0", "a CAN XL frame"),
        ("1,0,0,0, 10,0,0,0, 0,0", "a Format Error"),
        ("153,0,0,0, 8,0,0,0", "the operation 0x99,"),
    ];
    for (bytes, expected) in buffers {
        let (ms, cause) = node().define(&format!("RAW={bytes}")).seated().breakdown();
        assert!(
            ms == 20 && cause.starts_with(&format!("its terminal `Powertrain` sent {expected}")),
            "{ms} {cause}"
        );
    }
}
