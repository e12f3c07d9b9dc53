//! The standard functions and the operators, as each tool works them out.

use super::xml::*;
use super::{CODESYS, OPENPLC, OPENPLC_4, trace};

const VARIABLES: [&str; 13] = [
    "raw: INT = 13824",
    "zero: INT",
    "three: INT = 3",
    "minus: INT = -16",
    "small: SINT = 100",
    "count: UINT = 60000",
    "long: DINT = -64",
    "bits: WORD = 16#8000",
    "half: REAL = 0.5",
    "precise: LREAL = 2.5",
    "nothing: REAL",
    "delay: TIME = T#2500ms",
    "off: BOOL",
];

/// Each case is the type of a variable, the expression that is assigned to it, and its right value.
#[track_caller]
fn assert_results(dialect: &[&str], cases: &[(&str, &str, &str)]) {
    let names: Vec<_> = (0..cases.len()).map(|at| format!("r{at}")).collect();
    let results: Vec<_> = names.iter().zip(cases).map(|(name, (ty, ..))| format!("{name}: {ty}")).collect();
    let variables: Vec<_> = VARIABLES.into_iter().chain(results.iter().map(String::as_str)).collect();
    let body: Vec<_> = (0..cases.len()).map(|at| assign(2 * at as u32 + 1, &names[at], cases[at].1)).collect();
    let found = trace(&program(&variables, &fbd(&body)), dialect, "", &names.join(","), 1);
    let found: Vec<_> = cases.iter().zip(found.split(',')).map(|((ty, text, _), value)| (*ty, *text, value)).collect();
    assert_eq!(found, cases);
}

#[test]
fn an_expression_keeps_its_intermediate_results_in_32_bits() {
    for dialect in [OPENPLC, OPENPLC_4, CODESYS] {
        assert_results(
            dialect,
            &[
                ("INT", "raw * 100 / 27648", "50"),
                ("INT", "(raw + raw + raw) / three", "13824"),
                ("INT", "-raw * 10 MOD 1000", "-240"),
                ("SINT", "small * small / 125", "80"),
                ("UINT", "(count + count) / 4", "30000"),
                ("BOOL", "raw * three > 32767", "1"),
                ("BOOL", "count + count > count", "1"),
                ("INT", "raw * three", "-24064"),
            ],
        );
    }
}

#[test]
fn only_codesys_keeps_them_from_one_box_to_the_next() {
    let body = fbd(&[
        read(1, "raw") + &read(2, "100") + &block(3, "MUL", &[("IN1", "1"), ("IN2", "2")]),
        read(4, "27648") + &block(5, "DIV", &[("IN1", "3.OUT"), ("IN2", "4")]) + &write(6, "percent", "5.OUT"),
        block(7, "GT", &[("IN1", "3.OUT"), ("IN2", "4")]) + &write(8, "is_high", "7.OUT"),
        block(9, "MUL", &[("IN1", "1"), ("IN2", "2")]) + &write(10, "stored", "9.OUT"),
        assign(11, "after", "stored / 27648"),
    ]);
    let project = program(&["raw: INT = 13824", "percent: INT", "is_high: BOOL", "stored: INT", "after: INT"], &body);
    let run = |dialect| trace(&project, dialect, "", "percent,is_high,stored,after", 1);
    assert_eq!([CODESYS, OPENPLC].map(run), ["50,1,6144,0", "0,0,6144,0"]);
}

#[test]
fn codesys_keeps_them_along_a_rung_and_for_each_narrow_type() {
    for (ty, raw, factor, right) in [
        ("SINT", "-100", "100", "-80"),
        ("USINT", "200", "100", "160"),
        ("BYTE", "250", "50", "100"),
        ("UINT", "60000", "100", "48000"),
        ("WORD", "16#FFFF", "25", "13107"),
    ] {
        let body = ladder(&[
            read(2, "raw") + &read(3, factor) + &block(4, "MUL", &[("EN", "1"), ("In2", "2"), ("In3", "3")]),
            read(5, "125") + &block(6, "DIV", &[("EN", "4.ENO"), ("In2", "4.Out2"), ("In3", "5")]),
            write(7, "q", "6.Out2"),
        ]);
        let project = program(&[&format!("raw: {ty} = {raw}"), &format!("q: {ty}")], &body);
        assert_eq!(trace(&project, CODESYS, "", "q", 1), right, "{ty}");
    }
}

#[test]
fn a_box_follows_its_dialect_as_a_call_in_an_expression_does() {
    let body = fbd(&[
        read(1, "-6.5") + &block(2, "LREAL_TO_DINT", &[("IN", "1")]) + &write(3, "rounded", "2.OUT"),
        read(4, "small") + &read(5, "2") + &block(6, "SHR", &[("IN", "4"), ("N", "5")]) + &write(7, "shifted", "6.OUT"),
        read(8, "T#3s") + &block(9, "TIME_TO_UDINT", &[("IN", "8")]) + &write(10, "number", "9.OUT"),
    ]);
    let project = program(&["small: SINT = -128", "rounded: DINT", "shifted: SINT", "number: UDINT"], &body);
    let run = |dialect| trace(&project, dialect, "", "rounded,shifted,number", 1);
    assert_eq!([OPENPLC, OPENPLC_4, CODESYS].map(run), ["-6,32,3", "-6,32,3000", "-7,-32,3000"]);
}

#[test]
fn codesys_rounds_a_half_away_from_zero_and_openplc_to_even() {
    let cases = |[a, b, c, d, e]: [&'static str; 5]| {
        [
            ("INT", "REAL_TO_INT(half)", a),
            ("DINT", "LREAL_TO_DINT(precise)", b),
            ("SINT", "LREAL_TO_SINT(-precise)", c),
            ("UINT", "TO_UINT(half + 4.0)", d),
            ("WORD", "REAL_TO_WORD(6.5)", e),
            ("INT", "REAL_TO_INT(half + 1.0)", "2"),
            ("INT", "REAL_TO_INT(half - 0.01)", "0"),
            ("DINT", "TRUNC(-precise)", "-2"),
        ]
    };
    assert_results(CODESYS, &cases(["1", "3", "-3", "5", "7"]));
    assert_results(OPENPLC, &cases(["0", "2", "-2", "4", "6"]));
}

#[test]
fn codesys_shifts_the_sign_into_a_signed_integer() {
    assert_results(
        CODESYS,
        &[
            ("INT", "SHR(minus, 2)", "-4"),
            ("DINT", "SHR(long, three)", "-8"),
            ("INT", "SHR(minus, 15)", "-1"),
            ("INT", "SHR(raw, 9)", "27"),
            ("INT", "SHL(minus, 1)", "-32"),
            ("WORD", "SHR(bits, 2)", "8192"),
            ("UINT", "SHR(count, 4)", "3750"),
        ],
    );
}

#[test]
fn a_value_that_the_home_tool_defines_is_good() {
    assert_results(
        OPENPLC,
        &[
            ("INT", "MOD(raw, zero)", "0"),
            ("INT", "raw MOD zero", "0"),
            ("INT", "DIV(raw, zero)", "0"),
            ("INT", "MUX(three, 10, 20)", "0"),
            ("INT", "LIMIT(three, zero, minus)", "3"),
            ("INT", "REAL_TO_INT(half + 39999.5)", "-25536"),
            ("UINT", "LREAL_TO_UINT(-precise)", "0"),
            ("BOOL", "half / nothing > 1.0E30", "1"),
            ("BOOL", "LN(nothing) < -1.0E30", "1"),
        ],
    );
    assert_results(CODESYS, &[("INT", "MUX(three, 10, 20)", "20"), ("INT", "LIMIT(three, zero, minus)", "-16")]);
}

#[test]
fn a_division_that_would_stop_the_plc_is_bad() {
    for dialect in [OPENPLC, CODESYS] {
        assert_results(dialect, &[("INT", "raw / zero", "#N/A"), ("INT", "SEL(off, three, raw / zero)", "3")]);
    }
}

#[test]
fn in_openplc_a_divisor_of_zero_clears_the_eno_of_div_and_not_of_mod() {
    let run = |function| {
        let body = fbd(&[
            read(1, "TRUE") + &read(2, "7") + &read(3, "by"),
            block(4, function, &[("EN", "1"), ("IN1", "2"), ("IN2", "3")]) + &write(5, "q", "4.OUT"),
            coil(6, "ok", "4.ENO"),
        ]);
        trace(&program(&["by: INT", "q: INT", "ok: BOOL"], &body), OPENPLC, ",by 0,2 1,0", "q,ok", 2)
    };
    assert_eq!(["MOD", "DIV"].map(run), ["1,1 0,1", "3,1 3,0"]);
}

#[test]
fn in_openplc_a_sign_binds_more_tightly_than_a_power() {
    let cases = |square| {
        [
            ("LREAL", "-precise ** 2.0", square),
            ("LREAL", "-(precise ** 2.0)", "-6.25"),
            ("LREAL", "1.0 - precise ** 2.0", "-5.25"),
            ("REAL", "half ** -1.0 * 1.25", "2.5"),
            ("BOOL", "NOT off AND off", "0"),
        ]
    };
    assert_results(OPENPLC, &cases("6.25"));
    assert_results(CODESYS, &cases("-6.25"));
}

#[test]
fn only_openplc_3_counts_a_time_in_seconds() {
    let cases = |[a, b, c]: [&'static str; 3]| {
        [
            ("DINT", "TIME_TO_DINT(delay)", a),
            ("BOOL", "TIME_TO_REAL(delay) = 2.5", b),
            ("TIME", "INT_TO_TIME(three)", c),
        ]
    };
    assert_results(OPENPLC, &cases(["2", "1", "3000"]));
    for dialect in [OPENPLC_4, CODESYS] {
        assert_results(dialect, &cases(["2500", "0", "3"]));
    }
}
