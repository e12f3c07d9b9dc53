//! Dates, long times, BCD, and the other types and blocks of the standard.

use super::strings::{assert_gives, assert_refused, results};
use super::{program, rows, trace};
use crate::support::Folder;

const DATES: &str =
    "d : DATE := D#2024-02-28; t : TIME_OF_DAY := TOD#23:30; x : DATE_AND_TIME := DT#2024-02-28-23:30:00;";

#[test]
fn times_are_added_to_dates_and_dates_taken_from_each_other() {
    let cases = [
        ("x + T#1d1h", "2024-03-01-00:30:00"),
        ("T#500ms + x", "2024-02-28-23:30:00.500"),
        ("SUB_DT_TIME(x, T#30m)", "2024-02-28-23:00:00"),
        ("CONCAT_DATE_TOD(d, TOD#6:00:00)", "2024-02-28-06:00:00"),
        ("DATE_TO_DT(DATE_AND_TIME_TO_DATE(x))", "2024-02-28-00:00:00"),
        ("MAX(x, DT#2025-01-01-0:0:0)", "2025-01-01-00:00:00"),
        ("LDT#2024-01-01-00:00:00 + T#1s", "2024-01-01-00:00:01"),
        ("DATE_TO_DT(DT_TO_DATE(DT#1969-12-31-23:00:00))", "1969-12-31-00:00:00"),
    ];
    assert_gives(DATES, "DT", "", &cases);
    let cases =
        [("D#2024-03-01 - d", "172800000"), ("t - TOD#23:00", "1800000"), ("x - DT#2024-02-28-23:29:59", "1000")];
    assert_gives(DATES, "TIME", "", &cases);
    assert_gives(DATES, "TOD", "", &[("DT_TO_TOD(x + T#1h)", "00:30:00"), ("t + T#1h", "24:30:00")]);
    let cases = [
        ("DAY_OF_WEEK(d)", "3"),
        ("DAY_OF_WEEK(D#1969-12-28)", "0"),
        ("BOOL_TO_INT(t > TOD#12:00 AND d = DT_TO_DATE(x))", "1"),
    ];
    assert_gives(DATES, "INT", "", &cases);
}

#[test]
fn a_time_of_day_as_a_number_has_the_unit_of_the_dialect() {
    let expressions = [
        "TOD_TO_DINT(t)",
        "DT_TO_DINT(x)",
        "DATE_TO_DWORD(d)",
        "TO_DINT(TOD_TO_TIME(DINT_TO_TOD(5)) + T#1s)",
        "TO_LINT(LT#1us)",
    ];
    assert_eq!(
        results(DATES, "LINT", &expressions, "--dialect codesys"),
        ["84600000", "1709163000", "1709078400", "1005", "1000"]
    );
    assert_eq!(
        results(DATES, "LINT", &expressions, "--dialect openplc"),
        ["84600", "1709163000", "1709078400", "6", "1000"]
    );
}

#[test]
fn an_ltime_counts_nanoseconds_and_mixes_with_a_time() {
    let cases = [("a + T#1ms", "1.0015"), ("a * 2", "0.003"), ("LTIME#1s / 4", "250"), ("MAX(T#1us, a)", "0.0015")];
    assert_gives("a : LTIME := LTIME#1us500ns;", "LTIME", "", &cases);
    let text = program(
        "on : LTON; short : TON; pt : LTIME := LT#200ms;",
        "on(IN := TRUE, PT := pt); short(IN := TRUE, PT := pt);",
    );
    assert_eq!(trace(&text, "", "on.Q,on.ET,short.Q", 3), "0,0,0 0,100,0 1,200,1");
}

#[test]
fn dates_are_read_and_written_in_every_format() {
    let text = "PROGRAM Main VAR_INPUT d : DATE; t : TOD; END_VAR VAR_OUTPUT RETAIN x : DT; END_VAR
        IF d > D#2000-01-01 THEN x := CONCAT_DATE_TOD(d, t); END_IF END_PROGRAM";
    let stimulus = "scan,d,t\n0,2024-02-29,6:00\n1,D#2025-01-01,TOD#12:00:00.25\n";
    let folder = Folder::with(&[("p.st", text), ("in.csv", stimulus), ("bad.csv", "scan,d\n0,2023-02-29\n")]);
    let ran = folder
        .run_line("run p.st --inputs in.csv --scans 2 --watch x,x>DT#2025-01-01-00:00:00 --retained r.json --vcd w.vcd")
        .ok();
    assert_eq!(rows(&ran), "2024-02-29-06:00:00,0 2025-01-01-12:00:00.250,1");
    assert!(folder.read("w.vcd").contains("s2024-02-29-06:00:00 "));
    assert_eq!(
        rows(&folder.run_line("run p.st --scans 1 --watch x --retained r.json").ok()),
        "2025-01-01-12:00:00.250"
    );
    folder.run_line("run p.st --inputs bad.csv --scans 1").fails_with("write it like D#2024-12-31");
}

#[test]
fn mistakes_with_dates_are_named() {
    assert_refused(DATES, "d := D#2023-02-29;", "`D#2023-02-29` is not a valid value");
    assert_refused(DATES, "t := TOD#25:00:00;", "a TOD is written like");
    assert_refused(DATES, "x := x + x;", "cannot work on DT and DT");
    assert_refused(DATES, "d := x;", "convert it with DT_TO_DATE");
    assert_refused(DATES, "d := 5;", "write it like `D#2024-12-31`");
}

#[test]
fn bcd_has_a_digit_in_every_four_bits() {
    let variables = "w : WORD := 16#9042; n : UINT := 1234; wrong : BYTE := 16#1A;";
    let cases = [
        ("BCD_TO_UINT(w)", "9042"),
        ("WORD_BCD_TO_UDINT(w)", "9042"),
        ("UINT_TO_BCD_WORD(n)", "4660"),
        ("TO_BCD_BYTE(n)", "52"),
        ("UINT_TO_BCD(n)", "4660"),
        ("INT_TO_BCD(100)", "256"),
        ("BCD_TO_INT(wrong)", "0"),
    ];
    assert_gives(variables, "DINT", "", &cases);
    let cases = [
        ("INT_TO_BCD(42)", "66"),
        ("INT_TO_BCD(100)", "255"),
        ("BCD_TO_INT(wrong)", "-1"),
        ("BCD_TO_INT(16#42)", "42"),
    ];
    assert_gives(variables, "DINT", "--dialect codesys", &cases);
    let text = program("b : BYTE; n : USINT; ok : BOOL;", "n := BYTE_BCD_TO_USINT(IN := b, ENO => ok);");
    assert_eq!(trace(&text, ",b 0,16#99 1,16#9A", "n,ok", 2), "99,1 0,0");
}

#[test]
fn the_rarer_functions_of_numbers() {
    let variables = "r : REAL := -2.7; a : ARRAY[1..4, -2..2] OF INT; s : STRING[10]; t : TIME;";
    let cases = [
        ("TRUNC_INT(r)", "-2"),
        ("LREAL_TRUNC_LINT(5e12 + 0.9)", "5000000000000"),
        ("SIZEOF(a) + SIZEOF(s) + SIZEOF(t)", "55"),
        ("UPPER_BOUND(a, 1) * LOWER_BOUND(a, 2)", "-8"),
        ("TRUNC(ATAN2(1.0, -1.0) * 1000)", "2356"),
        ("TRUNC(ATAN2(r, 0.0) * 1000)", "-1570"),
        ("TRUNC(ATAN2(-3.0, -4.0) * 1000)", "-2498"),
        ("TRUNC(ATAN2(0.0, 0.0))", "0"),
    ];
    assert_gives(variables, "LINT", "", &cases);
    assert_refused("n : INT; s : STRUCT a : INT; END_STRUCT", "n := SIZEOF(s);", "SIZEOF of a structure");
}

#[test]
fn constant_expressions_are_bounds_and_initial_values() {
    let text = "TYPE Axis : (X := 1, Y, Z := Y + X); Range : STRUCT low, high : INT; END_STRUCT END_TYPE
        VAR_GLOBAL CONSTANT N : INT := 7; SPAN : Range := (low := 2, high := N * 2); STEP : TIME := T#250ms; END_VAR
        PROGRAM Main VAR
            a : ARRAY[Axis.X..Z, 0..N MOD 4] OF INT; name : STRING(MAX(N, 3) - 4) := CONCAT('ab', 'cd');
            mask : WORD := SHL(1, N) OR 16#0F; half : REAL := N / 2; exact : REAL := INT_TO_REAL(N) / 2;
            wait : TIME := 2 * STEP + T#1s; top : INT := SPAN.high + 2 ** 3; on : BOOL := NOT (N > 9); size : INT;
        END_VAR size := SIZEOF(a); END_PROGRAM";
    assert_eq!(trace(text, "", "size,name,mask,half,exact,wait,top,on", 1), "24,abc,143,3,3.5,1500,22,1");
    assert_refused("n : INT := 3; m : INT := n;", "m := m;", "`n` is not a constant");
}

#[test]
fn a_text_finds_the_blocks_of_util_in_any_dialect() {
    let text = program(
        "b : BLINK; h : HYSTERESIS; l : Util.LIMITALARM; n : INT;",
        "b(ENABLE := TRUE, TIMELOW := T#100ms, TIMEHIGH := T#200ms); n := n + 1;
         h(IN := n, LOW := 2, HIGH := 3); l(IN := n, LOW := 2, HIGH := 3);",
    );
    let folder = Folder::with(&[("p.st", &text)]);
    folder.run_line("import p.st -o p.fbd").ok();
    for file in ["p.st", "p.st --dialect codesys", "p.fbd"] {
        let ran = folder.run_line(&format!("run {file} --period 100ms --scans 4 --watch b.OUT,h.OUT,l.IL")).ok();
        assert_eq!(rows(&ran), "1,1,0 1,1,1 0,1,1 1,0,0", "{file}");
    }
    let of_openplc = program("h : HYSTERESIS;", "h(XIN1 := 2.0, XIN2 := 0.0, EPS := 1.0);");
    assert_eq!(trace(&of_openplc, "", "h.Q", 1), "1");
}

#[test]
fn a_warning_names_each_place_where_the_dialect_counts() {
    let variables = "r : REAL; n : INT; t : TON; pt : TIME; day : TOD; s : STRING; w : WORD;";
    let cases = [
        ("r := r * 0.1;", Some("a real literal is an LREAL")),
        ("r := r * 0.5;", None),
        ("r := -r ** 2;", Some("the sign is taken before `**`")),
        ("r := (-r) ** 2;", None),
        ("t(IN := TRUE, PT := pt);", Some("TON with a PT that is 0 or changes")),
        ("t(IN := TRUE, PT := T#1s);", None),
        ("n := MUL(n, n) / 2;", Some("MUL wraps at the width of its inputs")),
        ("n := TOD_TO_INT(day);", Some("counts a TOD in seconds")),
        ("day := TIME_TO_TOD(pt);", None),
        ("s := WORD_TO_STRING(w);", Some("WORD_TO_STRING runs as in OpenPLC")),
        ("s := INT_TO_STRING(n);", None),
        ("s := REPLACE(s, 'ab', 1, 1);", Some("REPLACE puts in the whole string")),
    ];
    for (body, warning) in cases {
        let folder = Folder::with(&[("p.st", &program(variables, body))]);
        let said = |line| folder.run_line(line).err;
        assert_eq!(said("check p.st").contains(warning.unwrap_or("dialect-guess")), warning.is_some(), "{body}");
        assert!(!said("check p.st --dialect openplc").contains("dialect-guess"), "{body}");
    }
}

#[test]
fn a_warning_names_each_declaration_for_which_the_dialect_counts() {
    let text = "TYPE Way : (Back := -1, Still := 0); Plain : (A, B); END_TYPE
        PROGRAM Main VAR w AT %MW0 : WORD; bit AT %MX0.1 : BOOL; far AT %MX9.0 : BOOL; END_VAR w := 2; END_PROGRAM
        PROGRAM Other VAR n : INT; END_VAR n := 1; END_PROGRAM
        CONFIGURATION C RESOURCE R ON PLC
            TASK Slow(INTERVAL := T#10ms, PRIORITY := 5); TASK Fast(INTERVAL := T#10ms, PRIORITY := 1);
            PROGRAM one WITH Slow : Main; PROGRAM two WITH Fast : Other;
        END_RESOURCE END_CONFIGURATION";
    let folder = Folder::with(&[("p.st", text)]);
    let said = folder.run_line("check p.st").err;
    for part in ["`Way` starts at Back here", "`bit` is apart from `w`", "`two` runs after `one`"] {
        assert!(said.contains(part), "{said}");
    }
    assert_eq!(said.matches("dialect-guess").count(), 3, "{said}");
    assert_eq!(folder.run_line("check p.st --dialect openplc").err, "");
}

#[test]
fn numbers_convert_unasked_as_in_codesys() {
    let variables =
        "i : INT := 16#FFFE; w : WORD := -1; d : DINT := 70000; l : LREAL := 2.5; b : BIT := 1; x : __XINT;";
    let cases = [
        ("i", "-2"),
        ("w", "-1"),
        ("d", "4464"),
        ("16#8000", "-32768"),
        ("INT#16#FFFF", "-1"),
        ("-16#8000", "-32768"),
        ("16#8000 / 2", "16384"),
        ("(i AND 16#8000) / 4", "8192"),
        ("w / 256 + x", "255"),
        ("SEL(b, 0, TRUNC(l * d / 1000))", "175"),
    ];
    for options in ["", "--dialect codesys"] {
        assert_gives(variables, "INT", options, &cases);
    }
    assert_refused(variables, "i := 40000;", "INT holds -32768 to 32767");
    assert_refused(variables, "i := 16#18000;", "INT holds -32768 to 32767");
    assert_refused(variables, "i := l;", "convert it with LREAL_TO_INT");
}

#[test]
fn a_static_variable_is_shared_by_all_calls_of_its_own_pou() {
    let text = "FUNCTION Next : INT VAR_STAT n : INT := 10; END_VAR n := n + 1; Next := n; END_FUNCTION
        FUNCTION_BLOCK Tally VAR_OUTPUT q : INT; END_VAR VAR_STAT n : INT; END_VAR n := n + 1; q := n; END_FUNCTION_BLOCK\n"
        .to_owned()
        + &program("a, b : Tally; n : INT; skip : BOOL;", "n := Next(); IF NOT skip THEN n := Next(); END_IF a(); b();");
    assert_eq!(trace(&text, ",skip 0,0 1,1 2,0", "n,a.q,b.q", 3), "12,1,2 13,3,4 15,5,6");
}

#[test]
fn a_union_is_refused_only_where_it_is_used() {
    let union = "TYPE Both : UNION w : WORD; i : INT; END_UNION END_TYPE\n".to_owned();
    assert_eq!(trace(&(union.clone() + &program("n : INT;", "n := 1;")), "", "n", 1), "1");
    let folder = Folder::with(&[("p.st", &(union + &program("u : Both;", "u.w := 1;")))]);
    folder.run_line("check p.st").fails_with("does not support UNION");
}
