use acnet_logs::Format::Csv;

use crate::{assert_bad_lines, frames};

const SAVVYCAN: &str = "Time Stamp,ID,Extended,Dir,Bus,LEN,D1,D2,D3,D4,D5,D6,D7,D8\n";
const PYTHON_CAN: &str = "timestamp,arbitration_id,extended,remote,error,dlc,data\n";

#[test]
fn savvycan_reads_the_same_however_it_was_saved() {
    for log in [
        &format!("{SAVVYCAN}1500000,0000035D,false,Rx,1,2,A1,00,00,00,00,00,00,00,\n"),
        "Time Stamp,ID,Extended,Bus,LEN,D1,D2,D3,D4,D5,D6,D7,D8\r\n1500000,0000035D,false,1,2,A1,00,\r\n",
        "\u{FEFF}sep=;\nTime Stamp;ID;Extended;Dir;Bus;LEN;D1;D2\n;;;;;;;\n1500000;35D;FALSE;Tx;1;2;A1;0\n",
        "\"time stamp\"\t\"id\"\textended\tbus\tlen\td1\td2\n1500000\t\"0x35d\"\t0\t1\t 2\ta1\t00",
    ] {
        assert_eq!(frames(log, Csv), ["1.500000 can1 35D#A100"], "{log}");
    }
}

#[test]
fn more_than_eight_bytes_make_a_can_fd_frame() {
    let savvycan = format!("{SAVVYCAN}0,00000123,true,Rx,0,12,01,02,03,04,05,06,07,08,09,0A,0B,0C,\n");
    let python_can = format!("{PYTHON_CAN}0.0,0x123,1,0,0,12,AQIDBAUGBwgJCgsM\n");
    assert_eq!(frames(savvycan + &python_can, Csv), ["0.000000 can0 00000123##00102030405060708090A0B0C"; 2]);
}

#[test]
fn a_float_is_rounded_to_a_microsecond() {
    let log = format!("{PYTHON_CAN}5e-05,0x1,0,1,0,2,\n0.29999999999999993,0x1,0,0,0,0,\n");
    assert_eq!(frames(log, Csv), ["0.000050 can0 001#R2", "0.300000 can0 001#"]);
}

#[test]
fn a_broken_row_is_named() {
    let savvycan = [
        ("1.7E+15,35D,false,Rx,0,0", "whole microseconds"),
        ("1.5,35D,false,Rx,0,0", "whole microseconds"),
        ("1,1.00E+05,false,Rx,0,0", "an identifier"),
        ("1,35D,no,Rx,0,0", "true or false"),
        ("1,35D,false,Rx,0,2,A1,", "2 bytes in hex"),
        ("1,35D,false,Rx,0,65", "up to 64 bytes"),
        (&"1,".repeat(200), "a row of a table"),
    ];
    assert_bad_lines(Csv, SAVVYCAN, "1,35D,false,Rx,0,0", &savvycan);
    let python_can = [
        ("1.7E+09,0x1,0,0,0,0,", "a time in seconds"),
        ("1,0x1,0,0,0,8,oQAA", "base64"),
        ("1,0x1", "1 or 0"),
    ];
    assert_bad_lines(Csv, PYTHON_CAN, "1,0x1,0,0,0,0,", &python_can);
}
