//! An import keeps rungs as rungs, however they are wired.

use super::xml::*;
use super::*;

const VARIABLES: [&str; 8] = ["a: BOOL", "b: BOOL", "c: BOOL", "d: BOOL", "x: BOOL", "y: BOOL", "t: TON", "u: CTUD"];

/// The lines of its rungs. The importer itself refuses rungs that would be other logic.
fn imported(elements: &[String]) -> String {
    let text = Folder::with(&[("p.xml", &program(&VARIABLES, &ladder(elements)))])
        .run_line("import p.xml --dialect openplc")
        .ok();
    assert!(!text.contains("became boxes"), "{text}");
    text.rsplit_once("END_VAR")
        .unwrap()
        .1
        .split("END_PROGRAM")
        .next()
        .unwrap()
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn series_and_branches_with_their_comment() {
    let comment = element("comment", 2, "", "<content><p>Seal-in</p></content>");
    let rung = [
        comment,
        contact(3, "a", "1"),
        contact(4, "x", "1"),
        with(NEGATED, contact(5, "b", "3 4")),
        coil(6, "x", "5"),
        with(SET, coil(7, "y", "5")),
    ];
    assert_eq!(imported(&rung), "// Seal-in RUNG <[a] | [x]> [/b] <(x) | (S y)>;");
}

#[test]
fn a_bridge_is_cut_by_a_connector() {
    let rung =
        [contact(2, "a", "1"), contact(3, "b", "1"), contact(4, "c", "2"), contact(5, "d", "2 3"), coil(6, "x", "4 5")];
    assert_eq!(imported(&rung), "RUNG <<[a] (>_1) | [b]> [d] | [>_1] [c]> (x);");
}

#[test]
fn another_order_than_from_the_top_is_written_down() {
    let timer = [
        contact(2, "a", "1"),
        read(3, "T#1s"),
        block(4, "t: TON", &[("IN", "2"), ("PT", "3")]),
        contact(5, "t.Q", "1"),
        coil(6, "x", "5"),
    ];
    assert_eq!(imported(&timer), "RUNG [a] LAST TON t(-IN, PT := T#1s); RUNG [t.Q] (x);");
    let crossed = [contact(2, "a", "1"), contact(3, "x", "1"), coil(4, "y", "3"), coil(5, "x", "2")];
    assert_eq!(imported(&crossed), "RUNG [a] (x)@2; RUNG [x] (y)@1;");
}

#[test]
fn any_wiring_stays_rungs() {
    for seed in 0..40 {
        let (mut random, mut elements, mut outputs) =
            (fastrand::Rng::with_seed(seed), Vec::new(), vec!["1".to_owned()]);
        let counter_at = random.u32(2..16);
        for id in 2..14 {
            let mut sources = || {
                let mut some: Vec<_> =
                    (0..random.usize(1..3)).map(|_| random.choice(&outputs).unwrap().as_str()).collect();
                some.dedup();
                some.join(" ")
            };
            let (first, second) = (sources(), sources());
            if id == counter_at {
                elements.push(block(id, "u: CTUD", &[("CU", &first), ("R", &second)]));
                outputs.extend([format!("{id}.QU"), format!("{id}.QD")]);
            } else {
                let is_coil = id == 13 || random.u8(..5) == 0;
                elements.push(if is_coil {
                    coil(id, random.choice(["x", "y"]).unwrap(), &first)
                } else {
                    contact(id, random.choice(["a", "b", "c", "x"]).unwrap(), &first)
                });
                outputs.push(id.to_string());
            }
        }
        assert!(imported(&elements).contains("RUNG"), "seed {seed}");
    }
}
