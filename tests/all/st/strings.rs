//! Strings and their functions.

use super::{program, rows, trace};
use crate::support::Folder;

/// What `expression` gives in a variable of the type `ty`. It is the same whether the program is run or imported.
#[track_caller]
pub fn results(variables: &str, ty: &str, expressions: &[&str], options: &str) -> Vec<String> {
    let body: String = expressions.iter().enumerate().map(|(n, it)| format!("y{n} := {it};\n")).collect();
    let names: Vec<_> = (0..expressions.len()).map(|n| format!("y{n}")).collect();
    let folder = Folder::with(&[("p.st", &program(&format!("{variables} {} : {ty};", names.join(", ")), &body))]);
    let watch = format!("--watch {} --scans 1", names.join(","));
    let direct = folder.run_line(&format!("run p.st {watch} {options}")).ok();
    folder.run_line(&format!("import p.st -o p.fbd {options}")).ok();
    assert_eq!(folder.run_line(&format!("run p.fbd {watch}")).ok(), direct, "{}", folder.read("p.fbd"));
    let mut table = csv::Reader::from_reader(direct.as_bytes());
    table.records().next().unwrap().unwrap().iter().skip(1).map(str::to_owned).collect()
}

#[track_caller]
pub fn assert_gives(variables: &str, ty: &str, options: &str, cases: &[(&str, &str)]) {
    let expressions: Vec<_> = cases.iter().map(|case| case.0).collect();
    let results = results(variables, ty, &expressions, options);
    assert_eq!(expressions.into_iter().zip(results.iter().map(String::as_str)).collect::<Vec<_>>(), cases);
}

#[track_caller]
pub fn assert_refused(variables: &str, body: &str, message: &str) {
    Folder::with(&[("p.st", &program(variables, body))]).run_line("check p.st").fails_with(message);
}

#[test]
fn the_functions_count_from_1() {
    let cases = [
        ("LEFT(s, 3)", "con"),
        ("RIGHT(s, 4)", "belt"),
        ("MID(s, 4, 7)", "or b"),
        ("MID(POS := 7, LEN := 2, STR := s)", "or"),
        ("CONCAT(s, ' ', 'no. ', INT_TO_STRING(7))", "conveyor belt no. 7"),
        ("INSERT(s, ' and', 8)", "conveyor and belt"),
        ("DELETE(s, 3, 7)", "conveybelt"),
        ("REPLACE(s, 'chain', 4, 10)", "conveyor chain"),
        ("INT_TO_STRING(LEN(s) * 100 + FIND(s, 'belt'))", "1310"),
        ("INT_TO_STRING(FIND('aaab', 'aab') * 10 + FIND(s, ''))", "20"),
        ("MAX(s, 'cook', 'a')", "cook"),
        ("MIN(s, 'conveyor')", "conveyor"),
        ("LIMIT('d', s, 'x')", "d"),
        ("MUX(1, 'a', s)", "conveyor belt"),
        ("SEL(s > 'conveyor b' AND s <= 'conveyor belt' AND s <> 'conveyor', 'no', 'yes')", "yes"),
    ];
    assert_gives("s : STRING := 'conveyor belt';", "STRING", "", &cases);
}

#[test]
fn the_functions_agree_with_slices_for_every_length_and_position() {
    let text = "FUNCTION_BLOCK Main VAR_INPUT s : STRING[19]; t : STRING[9]; l, p : INT; END_VAR
        VAR_OUTPUT a, b, c, d, e, f : STRING; g : INT; h : BOOL; END_VAR
        a := LEFT(s, l); b := RIGHT(s, l); c := MID(s, l, p); d := INSERT(s, t, p); e := DELETE(s, l, p);
        f := REPLACE(s, t, l, p); g := FIND(s, t); h := s < t; END_FUNCTION_BLOCK";
    let mut random = fastrand::Rng::with_seed(1);
    let (mut stimulus, mut expected) = (",s,t,l,p".to_owned(), Vec::new());
    for scan in 0..600 {
        let [s, t] =
            [19, 9].map(|most| (0..random.usize(1..=most)).map(|_| random.char('a'..='b')).collect::<String>());
        let (l, p) = (random.usize(..22), random.usize(1..22));
        stimulus += &format!(" {scan},{s},{t},{l},{p}");
        let (before, after) = (|n: usize| &s[..n.min(s.len())], |n: usize| &s[n.min(s.len())..]);
        expected.push(format!(
            "{},{},{},{},{},{},{},{}",
            before(l),
            after(s.len().saturating_sub(l)),
            &before(p - 1 + l)[before(p - 1).len()..],
            [before(p), &t, after(p)].concat(),
            [before(p - 1), after(p - 1 + l)].concat(),
            [before(p - 1), &t, after(p - 1 + l)].concat(),
            s.find(&t).map_or(0, |at| at + 1),
            u8::from(s < t),
        ));
    }
    assert_eq!(trace(text, &stimulus, "a,b,c,d,e,f,g,h", 600).split(' ').collect::<Vec<_>>(), expected);
}

#[test]
fn a_position_of_0_and_a_negative_number_are_defined() {
    let cases = [
        ("MID(s, 2, 0)", ""),
        ("INSERT(s, 'x', 0)", "xabc"),
        ("DELETE(s, 2, 0)", "bc"),
        ("REPLACE(s, 'x', 1, 0)", "xbc"),
        ("LEFT(s, -1)", ""),
        ("DELETE(s, 1, -1)", ""),
        ("MID(s, 9223372036854775807, 2)", "bc"),
    ];
    assert_gives("s : STRING := 'abc';", "STRING", "", &cases);
    let text = program("s : STRING; n : INT; ok : BOOL;", "s := LEFT(IN := 'abc', L := n, ENO => ok);");
    assert_eq!(trace(&text, ",n 0,1 1,-1", "s,ok", 2), "a,1 ,0");
}

#[test]
fn a_string_is_cut_only_where_it_is_stored() {
    let cases = [("s", "abcde"), ("RIGHT(s, 3)", "jkl"), ("'1234567'", "12345"), ("CONCAT('ab', s)", "ababc")];
    assert_gives("s : STRING := 'abcdefghijkl';", "STRING(5)", "", &cases);
    let long = format!("s : STRING[200] := '{}';", "x".repeat(150));
    assert_gives(&long, "INT", "", &[("LEN(CONCAT(s, s))", "300")]);
    let text = "FUNCTION Size : INT VAR_INPUT s : STRING[3]; END_VAR Size := LEN(s); END_FUNCTION\n".to_owned()
        + &program(
            "s : STRING[10]; n : INT; a : ARRAY[1..2] OF STRING[2];",
            "s := CONCAT(s, 'abcd'); n := Size(s); a[2] := s;",
        );
    assert_eq!(trace(&text, "", "s,n,a[2]", 3), "abcd,3,ab abcdabcd,3,ab abcdabcdab,3,ab");
}

#[test]
fn an_escape_is_one_byte() {
    let cases =
        [("LEN('$$41')", "3"), ("LEN('it$'s$N')", "5"), ("LEN(s)", "2"), ("LEN('ä')", "2"), ("LEN('a$00b')", "1")];
    assert_gives("s : STRING := '$E4$01';", "INT", "", &cases);
    assert_gives("", "STRING", "", &[("'$41$E4'", "Aä")]);
    assert_refused("s : STRING;", "s := '5$x';", "a `$` is followed by");
}

#[test]
fn a_char_goes_where_a_string_does() {
    let cases = [
        ("CONCAT(c, 'b', CHAR#'c', CHAR#100)", "abcd"),
        ("c", "a"),
        ("BYTE_TO_CHAR(CHAR_TO_BYTE(c) + 1)", "b"),
        ("STRING_TO_CHAR('xy')", "x"),
        ("SEL(c = 'a' AND 'b' > c, 'no', 'yes')", "yes"),
    ];
    assert_gives("c : CHAR := 'a';", "STRING", "", &cases);
    let text = program("c : CHAR; n : INT;", "CASE c OF 'a': n := 1; '0'..'9': n := 2; END_CASE");
    assert_eq!(trace(&text, ",c 0,a 1,7", "c,n", 2), "a,1 7,2");
}

#[test]
fn each_dialect_writes_values_in_its_own_way() {
    let variables = "w : WORD := 255; r : REAL := 0.1; big : LREAL := 1.5e20; t : TIME := T#90s500ms; n : INT := -5;";
    let expressions = [
        "TO_STRING(w)",
        "REAL_TO_STRING(r)",
        "REAL_TO_STRING(2)",
        "TO_STRING(big)",
        "TIME_TO_STRING(t)",
        "TIME_TO_STRING(T#0s)",
        "TOD_TO_STRING(TOD#6:00:01.5)",
        "CONCAT('n', INT_TO_STRING(n), BOOL_TO_STRING(n < 0))",
    ];
    let codesys = ["255", "0.1", "2.0", "1.5e20", "T#1m30s500ms", "T#0ms", "TOD#06:00:01.500", "n-5TRUE"];
    assert_eq!(results(variables, "STRING", &expressions, "--dialect codesys"), codesys);
    let openplc =
        ["16#ff", "0.1000000015", "2", "1.5e+20", "T#0d0h1m30s500ms", "T#0d", "TOD#06:00:01.500000", "n-5TRUE"];
    assert_eq!(results(variables, "STRING", &expressions, "--dialect openplc"), openplc);
}

#[test]
fn text_is_read_up_to_what_is_no_part_of_a_value() {
    let cases = [
        ("STRING_TO_INT(' -12 kg')", "-12"),
        ("TO_INT('16#fF')", "255"),
        ("STRING_TO_INT('kg')", "0"),
        ("STRING_TO_SINT('200')", "-56"),
        ("STRING_TO_INT('1,000')", "1"),
        ("STRING_TO_LREAL('2.5e2 bar')", "250"),
        ("STRING_TO_LREAL('7e')", "7"),
        ("BOOL_TO_INT(STRING_TO_BOOL('true'))", "1"),
        ("TIME_TO_DINT(STRING_TO_TIME('T#1m2s'))", "62000"),
        ("DATE_TO_DINT(STRING_TO_DATE('D#1970-01-02'))", "86400"),
    ];
    assert_gives("", "LREAL", "--dialect codesys", &cases);
    assert_gives("", "INT", "--dialect openplc", &[("STRING_TO_INT('1,000')", "1000"), ("TO_INT(TO_BOOL('1'))", "1")]);
}

#[test]
fn replace_is_short_only_in_a_text_that_is_known_to_be_for_openplc() {
    for (options, expected) in [("", "xybc"), ("--dialect openplc", "xbc"), ("--dialect codesys", "xybc")] {
        assert_gives("s : STRING := 'abc';", "STRING", options, &[("REPLACE(s, 'xy', 1, 1)", expected)]);
    }
}

#[test]
fn il_has_the_functions_too() {
    let text = program("s : STRING; n : INT;", "LD 'ab'\nCONCAT 'cd', 'ef'\nMID 3, 2\nST s\nLEN\nST n");
    assert_eq!(trace(&text, "", "s,n", 1), "bcd,3");
}

#[test]
fn a_file_keeps_the_names_that_it_uses_for_things_of_its_own() {
    let text = "TYPE Date : (Early, Late); Char : INT; END_TYPE
        FUNCTION Left : INT VAR_INPUT n : INT; END_VAR Left := n - 1; END_FUNCTION\n"
        .to_owned()
        + &program(
            "len : Char := 300; find : TON; dt : Date;",
            "len := Left(len); find(IN := TRUE, PT := T#1s); dt := Date#Late;",
        );
    assert_eq!(trace(&text, "", "len,dt", 1), "299,Late");
    let diagram = "type Date = enum { Early, Late }\nblock LEN {\nin x: INT\nout y = x + 1\n}\n\
        diagram D {\nout d: Date = Date#Late\nout mid = LEN(1)\n}";
    assert_eq!(rows(&Folder::with(&[("d.fbd", diagram)]).run_line("run d.fbd --scans 1").ok()), "Late,2");
}

#[test]
fn a_diagram_has_the_functions_too() {
    let diagram = "diagram D {\nin s: STRING[12] = \"abcdefghijkl\"\nout tail: STRING[3] = RIGHT(s, 3)\n\
        out both = CONCAT([\"ab\", \"cd\"], INT_TO_STRING(LEN(s)))\nout grown: STRING[3] = CONCAT(prev grown, \"xy\")\n}";
    let folder = Folder::with(&[("d.fbd", diagram), ("long.fbd", "diagram D {\nout s: STRING[2] = \"abc\"\n}")]);
    assert_eq!(
        rows(&folder.run_line("run d.fbd --scans 2 --watch tail,both,grown").ok()),
        "jkl,abcd12,xy jkl,abcd12,xyx"
    );
    folder.run_line("check long.fbd").fails_with("there is room for 2 bytes");
}

#[test]
fn mistakes_are_named() {
    assert_refused("s : STRING; n : INT;", "s := n;", "convert it with INT_TO_STRING");
    assert_refused("s : STRING; n : INT;", "n := LEN(n);", "needs a string");
    assert_refused("n : INT;", "n := LEN();", "is given no input");
    assert_refused("s : STRING;", "s := MID(s, 2);", "takes 3 inputs, not 2");
    assert_refused("s : STRING[5000];", "s := LEFT(s, 2);", "a string of up to 2048 bytes");
    assert_refused("s : WSTRING;", "s := s;", "does not support the type WSTRING");
    assert_refused("s : STRING; e : (A, B);", "s := TO_STRING(e);", "TO_STRING of an enumeration");
}
