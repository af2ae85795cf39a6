//! Keeps the targets alive between fuzzing runs.

use std::fs;

fn every_seed_is_accepted(name: &str, target: fn(&[u8]) -> usize) {
    let seeds: Vec<_> = fs::read_dir(format!("seeds/{name}")).unwrap().map(|it| it.unwrap().path()).collect();
    assert!(!seeds.is_empty());
    for seed in seeds {
        assert!(target(&fs::read(&seed).unwrap()) > 0, "nothing of {} was accepted", seed.display());
    }
}

#[test]
fn the_seeds_get_past_their_parsers() {
    every_seed_is_accepted("asc", acnet_fuzz::asc);
    every_seed_is_accepted("blf", acnet_fuzz::blf);
    every_seed_is_accepted("candump", acnet_fuzz::candump);
    every_seed_is_accepted("csv", acnet_fuzz::csv);
    every_seed_is_accepted("cycle", acnet_fuzz::cycle);
    every_seed_is_accepted("dbc", acnet_fuzz::dbc);
    every_seed_is_accepted("expectation", acnet_fuzz::expectation);
    every_seed_is_accepted("fmu-map", acnet_fuzz::fmu_map);
    every_seed_is_accepted("fmu-xml", acnet_fuzz::fmu_xml);
    every_seed_is_accepted("isotp", acnet_fuzz::isotp);
    every_seed_is_accepted("ls-bus", acnet_fuzz::ls_bus);
    every_seed_is_accepted("reply", acnet_fuzz::reply);
    every_seed_is_accepted("socketcand", acnet_fuzz::socketcand);
    every_seed_is_accepted("trc", acnet_fuzz::trc);
    every_seed_is_accepted("turns", acnet_fuzz::turns);
    every_seed_is_accepted("uds", acnet_fuzz::uds);
}
