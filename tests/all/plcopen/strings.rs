//! Strings, dates, BCD and vendor blocks in drawn bodies.

use super::xml::*;
use super::{CODESYS, OPENPLC, trace};

#[test]
fn boxes_work_on_strings_and_the_result_is_cut_where_it_is_stored() {
    let body = fbd(&[
        read(1, "w"),
        block(2, "WORD_TO_STRING", &[("IN", "1")]),
        read(3, "name"),
        block(4, "CONCAT", &[("IN1", "3"), ("IN2", "2")]),
        write(5, "short", "4"),
        read(6, "2"),
        read(7, "go"),
        block(8, "RIGHT", &[("EN", "7"), ("STR", "4"), ("SIZE", "6")]),
        write(9, "tail", "8"),
        read(10, "'xyz'"),
        block(11, "REPLACE", &[("IN1", "3"), ("IN2", "10"), ("L", "6"), ("P", "6")]),
        write(12, "other", "11"),
        assign(13, "n", "STRING_TO_INT('1 2') + LEN(CONCAT(name, '$E4$01'))"),
        assign(15, "letter", "STRING_TO_CHAR(MAX(name, 'q'))"),
    ]);
    let variables = [
        "w: WORD = 255",
        "name: STRING = 'pump'",
        "short: Five",
        "tail: STRING",
        "other: STRING",
        "go: BOOL",
        "n: INT",
        "letter: CHAR",
    ];
    let project = with_types(&[("Five", r#"<string length="5"/>"#)], &program(&variables, &body));
    let watch = "short,tail,other,n,letter";
    assert_eq!(trace(&project, CODESYS, ",go 1,1", watch, 2), "pump2,,pxyzp,7,q pump2,55,pxyzp,7,q");
    assert_eq!(trace(&project, OPENPLC, ",go 1,1", watch, 2), "pump1,,pxyp,18,q pump1,ff,pxyp,18,q");
}

#[test]
fn boxes_work_on_dates_and_bcd() {
    let body = fbd(&[
        read(1, "now"),
        read(2, "T#12h"),
        block(3, "ADD", &[("IN1", "1"), ("IN2", "2")]),
        write(4, "now", "3"),
        block(5, "DATE_AND_TIME_TO_TIME_OF_DAY", &[("IN", "3")]),
        write(6, "clock", "5"),
        block(7, "TOD_TO_DINT", &[("IN", "5")]),
        write(8, "n", "7"),
        assign(9, "late", "now >= DT#2024-02-29-12:00:00 AND LTIME#1ns * 2 > LT#1ns"),
        assign(11, "digits", "INT_TO_BCD(BCD_TO_INT(digits) + 1)"),
    ]);
    let variables = ["now: DT = DT#2024-02-28-18:00:00", "clock: TOD", "n: DINT", "late: BOOL", "digits: BYTE = 8"];
    let (project, watch) = (program(&variables, &body), "now,clock,n,late,digits");
    assert_eq!(
        trace(&project, CODESYS, "", watch, 2),
        "2024-02-29-06:00:00,06:00:00,21600000,0,9 2024-02-29-18:00:00,18:00:00,64800000,1,16"
    );
    assert_eq!(trace(&project, OPENPLC, "", "n,digits", 2), "21600,9 64800,16");
}

#[test]
fn a_rung_calls_a_block_of_util() {
    let body = ladder(&[
        read(2, "T#20ms"),
        block(3, "flasher: BLINK", &[("ENABLE", "1"), ("TIMELOW", "2"), ("TIMEHIGH", "2")]),
        coil(4, "lamp", "3.OUT"),
    ]);
    for dialect in [OPENPLC, CODESYS] {
        assert_eq!(trace(&program(&["flasher: BLINK", "lamp: BOOL"], &body), dialect, "", "lamp", 5), "1 1 0 0 1");
    }
}
