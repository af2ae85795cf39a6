use acnet_can::Frame;
use acnet_control::Millis;
use acnet_diag::isotp::{Abort, Link, MAX_LEN};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::bench::ID;
use crate::{hex, seeded};

/// A link, and what it has sent.
struct End {
    link: Link,
    out: Vec<Frame>,
}

impl End {
    fn new() -> End {
        End { link: Link::new(ID), out: Vec::new() }
    }

    /// It has sent the first frame of the bytes 0, 1, 2 and so on.
    fn sending(len: u8) -> End {
        let mut end = End::new();
        end.link.send(Millis::ZERO, &Vec::from_iter(0..len), &mut end.out).unwrap();
        end
    }

    fn hears(&mut self, ms: u64, frame: &str) -> Result<Option<Vec<u8>>, Abort> {
        self.link.receive(Millis(ms), &hex(frame), &mut self.out)
    }

    /// Polls at each deadline before `end_ms`, and returns those at which it sent.
    fn run(&mut self, end_ms: u64) -> Result<Vec<u64>, Abort> {
        let mut times = Vec::new();
        while let now = self.link.deadline()
            && now < Millis(end_ms)
        {
            self.link.poll(now, &mut self.out)?;
            times.push(now.0);
        }
        Ok(times)
    }

    fn sent(&self) -> Vec<String> {
        self.out.iter().map(|frame| frame.to_string().split_off(4)).collect()
    }
}

#[test]
fn frames_go_out_padded() {
    assert_eq!(End::sending(2).sent(), ["020001CCCCCCCCCC"]);
    assert_eq!(End::sending(7).sent(), ["0700010203040506"]);
    let mut end = End::sending(8);
    end.hears(0, "30 00 00").unwrap();
    assert_eq!(end.sent(), ["1008000102030405", "210607CCCCCCCCCC"]);
    assert!(!end.link.is_busy());
}

#[test]
fn frames_come_in_padded_or_not() {
    for padding in ["", "00", "AAAAAAAAAA"] {
        let mut end = End::new();
        assert_eq!(end.hears(0, &format!("02 3E00 {padding}")), Ok(Some(hex("3E00"))));
        assert_eq!(end.hears(0, "10 08 000102030405"), Ok(None));
        assert_eq!(end.sent(), ["300000CCCCCCCCCC"]);
        assert_eq!(end.hears(999, &format!("21 0607 {padding}")), Ok(Some(hex("0001020304050607"))));
    }
}

#[test]
fn malformed_frames_disturb_nothing() {
    let mut end = End::new();
    end.hears(0, "10 08 000102030405").unwrap();
    for frame in [
        "",
        "00 3E",
        "03 3E00",
        "08 00000000000000",
        "10 07 000000000000",
        "10 09 00",
        "10 00 00000FFF 0000",
        "21 06",
        "30 00 00",
        "40",
    ] {
        assert_eq!((end.hears(1, frame), end.out.len()), (Ok(None), 1), "{frame}");
    }
    assert_eq!(end.hears(2, "21 0607"), Ok(Some(hex("0001020304050607"))));
}

#[test]
fn a_message_ends_at_a_wrong_sequence_number_a_new_message_or_a_silence() {
    for (ms, frame, result) in [
        (1, "22 0607", Err(Abort::WrongSequence)),
        (1, "01 3E", Ok(Some(hex("3E")))),
        (1000, "21 0607", Ok(None)),
    ] {
        let mut end = End::new();
        end.hears(0, "10 08 000102030405").unwrap();
        assert_eq!(end.hears(ms, frame), result);
        assert_eq!(end.hears(ms, "21 0607"), Ok(None));
    }
}

#[test]
fn too_long_a_message_is_refused_at_both_ends() {
    let mut end = End::new();
    for len in [0, MAX_LEN + 1] {
        assert_eq!(end.link.send(Millis::ZERO, &vec![0; len], &mut end.out), Err(Abort::BadLength));
    }
    end.hears(0, "10 00 00001000 0000").unwrap();
    assert_eq!((end.sent(), end.link.is_busy()), (vec!["320000CCCCCCCCCC".to_owned()], false));
}

#[test]
fn st_min_is_kept_and_a_reserved_one_means_127_ms() {
    for (st_min, gap) in
        [("00", 1), ("14", 21), ("7F", 128), ("F1", 2), ("F9", 2), ("80", 128), ("F0", 128), ("FA", 128)]
    {
        let mut end = End::sending(27);
        end.hears(0, &format!("30 00 {st_min}")).unwrap();
        assert_eq!(end.run(1000), Ok(vec![gap, 2 * gap]), "{st_min}");
    }
    let mut end = End::sending(27);
    end.hears(0, "30 01 80").unwrap();
    end.hears(1, "30 00 00").unwrap();
    assert_eq!(end.run(1000), Ok(vec![128, 256]));
}

#[test]
fn the_sender_waits_when_told_to_but_not_for_ever() {
    let mut end = End::sending(27);
    end.hears(900, "31 00 00").unwrap();
    end.hears(1800, "30 02 00").unwrap();
    assert_eq!(end.run(2801), Ok(vec![1801]));
    assert_eq!((end.run(2802), end.out.len(), end.link.is_busy()), (Err(Abort::Timeout), 3, false));
    for flow in ["32 00 00", "3F 00 00"] {
        assert_eq!(End::sending(27).hears(0, flow), Err(Abort::Refused));
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_message_arrives_whole_at_any_pace(
        message in prop_oneof![vec(any::<u8>(), 8..200), vec(any::<u8>(), MAX_LEN - 8..=MAX_LEN)],
        block_size in 0..20usize,
        st_min in 0..=0x7Fu64,
    ) {
        let (mut sender, mut receiver) = (End::new(), End::new());
        sender.link.send(Millis::ZERO, &message, &mut sender.out).unwrap();
        let (mut now, mut times) = (Millis::ZERO, Vec::new());
        let arrived = loop {
            let frame = sender.out.pop().unwrap();
            prop_assert!(sender.out.is_empty());
            times.push(now.0);
            if let Some(whole) = receiver.link.receive(now, frame.data(), &mut receiver.out).unwrap() {
                break whole;
            }
            // Zero is the only multiple of a block size of zero.
            if (times.len() - 1).is_multiple_of(block_size) {
                prop_assert_eq!(sender.link.deadline(), now + Millis(1000), "it waits for flow control");
                sender.hears(now.0, &format!("30 {block_size:02X} {st_min:02X}")).unwrap();
            }
            if sender.out.is_empty() {
                now = sender.link.deadline();
                sender.link.poll(now, &mut sender.out).unwrap();
            }
        };
        prop_assert_eq!(arrived, message);
        prop_assert!(times[1..].windows(2).all(|pair| pair[1] - pair[0] > st_min));
    }

    #[test]
    fn no_run_of_frames_leaves_a_link_stuck(frames in vec((0..600u64, 0..0x40u8, vec(any::<u8>(), 0..=7)), 0..50)) {
        let (mut end, mut now) = (End::sending(100), Millis::ZERO);
        for (gap, head, rest) in frames {
            now += Millis(gap);
            end.link.receive(now, &[&[head], &rest[..]].concat(), &mut end.out).ok();
            end.link.poll(now, &mut end.out).ok();
            prop_assert!(end.link.deadline() > now);
        }
        while end.run(now.0 + 3000).is_err() {}
        prop_assert!(!end.link.is_busy());
        prop_assert_eq!(end.hears(now.0 + 3000, "02 3E00"), Ok(Some(hex("3E00"))));
    }
}
