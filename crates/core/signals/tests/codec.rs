//! Decoding is checked against cantools, in tests/test_dbc.py. Encoding is its inverse.

use acnet_can::Bus;

#[test]
fn every_signal_encodes_to_the_nearest_step_and_leaves_its_neighbours_alone() {
    for (_, signal) in Bus::ALL.into_iter().flat_map(acnet_signals::signals) {
        let steps = ((signal.max - signal.offset) / signal.factor).round() as u64;
        for raw in (0..steps).step_by(1 + steps as usize / 5000).chain([steps]) {
            let payload = signal.with_raw(u64::MAX, raw);
            let value = signal.decode(payload);
            for error in [-0.4, 0.0, 0.4].into_iter().filter(|_| value >= signal.min) {
                let encoded = signal.encode(u64::MAX, value + error * signal.factor);
                assert_eq!(encoded, payload, "{} at {value}", signal.name);
            }
        }
    }
}
