//! Input past each limit in `docs/limits.md` is refused with its cause. Most of these would otherwise never finish.

use crate::support::Folder;

const TOO_MANY_OPERATIONS: &str = "passes the limit of 12000000 operations";
const TOO_MUCH_EFFORT: &str = "more than 40000000 values";
const BIG: &str = "type Big = BOOL[1000][1000]\ntype Holder = struct { all: Big }\nconst H: Holder = {}\n";

#[track_caller]
fn refused(text: &str, cause: &str) {
    let ran = Folder::with(&[("d.fbd", text)]).run(&["check", "d.fbd"]);
    assert!(ran.code == 1 && ran.err.contains(cause) && ran.err.contains("d.fbd"), "{ran:?}");
    assert!(ran.err.len() < 50_000, "the message has {} bytes", ran.err.len());
}

fn lines(count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (1..=count).map(|n| line(n, n - 1) + "\n").collect()
}

fn diagram(body: &str) -> String {
    format!("diagram D {{\n{body}\n}}")
}

#[test]
fn a_huge_file() {
    refused(&" ".repeat(33 << 20), "larger than 32 MiB");
    refused(&"(".repeat(5_000_000), "more than 4000000 words and symbols");
}

#[test]
fn deep_nesting() {
    for open in ["(", "[", "{a:", "not ", "-", "ABS(", "a[", "1+", "a else "] {
        refused(&diagram(&format!("out y = {}", open.repeat(100_000))), "nested more than 100 deep");
    }
    refused(&diagram(&format!("panel {{ {}", "row {".repeat(100_000))), "nested more than 100 deep");
    refused(&diagram(&format!("test \"t\" {{ {}", "if TRUE {".repeat(100_000))), "nested more than 100 deep");
    refused(&format!("type T0 = INT\n{}", lines(200, |n, m| format!("type T{n} = T{m}[1]"))), "nested more than 100");
    let chain = lines(50, |n, m| format!("block B{n} {{ out y = B{m}() }}"));
    refused(&format!("block B0 {{ out y = 1 }}\n{chain}"), "nested more than 40 deep");
}

#[test]
fn brackets_go_as_deep_as_the_limit_says() {
    for (open, close) in [("(", ")"), ("ABS(", ")"), ("a[", "]")] {
        let nested = |depth| diagram(&format!("in a: DINT[1]\nout y = {}0{}", open.repeat(depth), close.repeat(depth)));
        assert_eq!(
            Folder::with(&[("deep.fbd", &nested(100))]).run_line("run deep.fbd --scans 1").ok().lines().count(),
            2
        );
        refused(&nested(101), "nested more than 100 deep");
    }
}

#[test]
fn a_long_loop_is_named_by_its_ends() {
    let chain: String = (1..=2000).map(|n| format!("s{n} = not s{}\n", n - 1)).collect();
    let file = diagram(&format!("out s0: BOOL = not s2000\n{chain}"));
    let ran = Folder::with(&[("loop.fbd", &file)]).run_line("check loop.fbd");
    ran.fails_with(
        "s0 -> s1 -> s2 -> s3 -> s4 -> s5 -> (1990 more) -> s1996 -> s1997 -> s1998 -> s1999 -> s2000 -> s0",
    );
}

#[test]
fn a_long_chain_of_files() {
    let files: Vec<_> = (0..50).map(|n| (format!("f{n}.fbd"), format!("use \"f{}\"", n + 1))).collect();
    let files: Vec<_> = files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
    assert!(Folder::with(&files).run(&["check", "f0.fbd"]).err.contains("more than 40 deep"));
}

#[test]
fn a_billion_instances() {
    refused(&diagram("out y[1000000000] = NOT(TRUE)"), "more than 1000000 elements");
    refused(&diagram("out y[1000][1000][1000] = NOT(TRUE)"), "more than 1000000 elements");
    refused(&format!("block Row {{ _n[9000] = NOT(TRUE) }}\n{}", diagram("_row[999999] = Row()")), TOO_MANY_OPERATIONS);
    refused(&diagram(&format!("in x: INT\nout y[200000] = x{}", " + x".repeat(90))), TOO_MANY_OPERATIONS);
    refused(&diagram("in x: INT[9999]\nin i: INT\nout y[9999] = x[i]"), TOO_MANY_OPERATIONS);
}

#[test]
fn macros_that_double() {
    for leaf in ["_n = NOT(TRUE)", ""] {
        let doubling = lines(38, |n, m| format!("block B{n} {{\n_a = B{m}()\n_b = B{m}()\n}}"));
        refused(&format!("block B0 {{ {leaf} }}\n{doubling}"), TOO_MANY_OPERATIONS);
    }
    let distinct = "block B(n: DINT) { out y = n }\n".to_owned() + &diagram("out y[n < 99999] = B(n: n)");
    refused(&distinct, "too many boxes differ in their parameters");
}

#[test]
fn structures_that_double() {
    let doubling = lines(64, |n, m| format!("type T{n} = struct {{ a: T{m}, b: T{m} }}"));
    refused(&format!("type T0 = BOOL\n{doubling}"), "more than 1000000 elements");
    refused(&format!("type T = enum {{ {} }}", lines(5000, |n, _| format!("v{n},"))), "from 1 to 4096 names");
}

#[test]
fn symbols_that_double() {
    let doubling = lines(30, |n, m| format!("symbol S{n} {{ size 9, 9\nS{m}\nS{m} }}"));
    refused(&format!("symbol S0 {{ size 9, 9 }}\n{doubling}{}", diagram("panel { S30 }")), "200000");
}

#[test]
fn huge_constants_that_are_copied_again_and_again() {
    refused(&(BIG.to_owned() + &lines(999, |n, _| format!("const C{n} = H"))), TOO_MUCH_EFFORT);
    refused(&(BIG.to_owned() + &diagram("out y[99999] = H = H")), TOO_MUCH_EFFORT);
    refused(&(BIG.to_owned() + &diagram("test \"t\" { for n < 9999 { expect H = H } }")), TOO_MUCH_EFFORT);
    refused(&diagram(&lines(999, |n, _| format!("in x{n}[1000000]: BOOL = TRUE"))), TOO_MUCH_EFFORT);
    refused(&diagram(&lines(999, |n, _| format!("in x{n}: BOOL[1000000]"))), TOO_MANY_OPERATIONS);
}

#[test]
fn an_endless_test() {
    refused(&diagram("test \"t\" { for a < 999 { for b < 999 { for c < 999 { wait 1 scan } } } }"), "200000 steps");
    refused(&diagram("test \"t\" { wait T#1000d }"), "from 0 to 100000000 scans");
}

#[test]
fn a_flood_of_errors() {
    let text = diagram(&lines(30_000, |n, _| format!("out signal{n} = NOT(singal{n})")));
    assert_eq!(Folder::with(&[("d.fbd", &text)]).run(&["check", "d.fbd"]).err.matches("error[").count(), 50);
}
