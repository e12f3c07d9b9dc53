//! Pins of a macro that are left to the operator.

use crate::support::Folder;

const COUNTERS: &str = "
block Counter(FIRST: INT = 1) {
    operator in step: INT = FIRST
    operator command add
    out total: INT = prev total + SEL(add, 0, step)
}
block Pair {
    inner[n in 1..2] = Counter(FIRST: n)
    out total = ADD(inner[*].total)
}
diagram Counters {
    pair = Pair()
    fixed = Counter(step: 7)
    out total = pair + fixed
}";

fn test(steps: &str) -> crate::support::Ran {
    Folder::with(&[("a.fbd", &format!("{COUNTERS}\ntest \"it\" {{ {steps} }}"))]).run(&["test", "a.fbd"])
}

#[test]
fn each_instance_has_inputs_of_its_own() {
    test(
        "send pair.inner[2].add \n expect total = 2 \n set pair.inner[1].step = 10 \n send pair.inner[1].add \n \
         send fixed.add \n wait 5 scans \n expect total = 19",
    )
    .ok();
}

#[test]
fn a_wired_pin_is_no_longer_the_operators() {
    let ran = test("set fixed.step = 1");
    assert!(ran.code == 1 && ran.err.contains("can only be forced"), "{ran:?}");
}

#[test]
fn only_an_input_can_be_the_operators() {
    let ran = Folder::with(&[("a.fbd", "block B { operator out x = 1 }")]).run(&["check", "a.fbd"]);
    assert!(ran.err.contains("`operator` goes before `in` or `command`"), "{ran:?}");
}
