//! Every operation in every representation, in each way that the engine can run it, against the reference.

use std::fmt::Write;
use std::sync::Arc;

use super::Override;
use super::reference::Reference;
use crate::circuit::{NodeId, Op, Sample};
use crate::compile::{Engine, Options, Program, compile};
use crate::model::NodeValues;
use crate::source::{Language, Source};
use crate::value::{Bits, Repr, Scalar};

fn expressions(ty: Scalar) -> Vec<String> {
    let mut all = vec!["A = B", "A <> B", "A < B", "A <= B", "MIN(A, B, C)", "MAX(A, B)", "SEL(G, A, B)"];
    all.extend(["SUBSTITUTE(A, B)", "MARK_BAD(A, G)", "MUX(K, A, B, C)", "prev A"]);
    if ty.is_integer() || ty.is_real() {
        all.extend(["A + B", "ADD(A, B, C)", "A - B", "A * B", "A / B", "A mod B", "A / 3", "A + 1", "-A", "ABS(A)"]);
    }
    if ty.is_bit_string() || ty == Scalar::Bool {
        all.extend(["not A", "A and not A", "OR(A, B, C)", "A xor B", "A and not B"]);
    }
    if ty.is_integer() || ty.is_bit_string() {
        all.extend(["SHL(A, K * 5)", "SHR(A, K * 5)", "ROL(A, K)"]);
    }
    let conversions = Scalar::all().filter(|to| *to != ty).map(|to| format!("{}_TO_{}(A)", ty.name(), to.name()));
    all.into_iter().map(String::from).chain(conversions).collect()
}

/// Each expression on `count` lanes, with operands in a row, nearly in a row, all the same, and scattered.
fn program(expressions: &[String], ty: Scalar, count: usize) -> Arc<Program> {
    let mut text = format!("diagram D {{\nconst N = {count}\nin x[3][N]: {}\nin g[N]: BOOL\nin k[N]: INT\n", ty.name());
    let patterns = [["n", "n", "n"], ["wrap n - 1", "0", "wrap n + 2"], ["wrap n * 7", "wrap n * n", "wrap -n"]];
    for (number, expression) in expressions.iter().enumerate() {
        for (pattern, [a, b, c]) in patterns.iter().enumerate() {
            let wired = expression.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_').map(|word| {
                let path = match word.trim_end_matches([' ', ',', ')']) {
                    "A" => format!("x[0][{a}]"),
                    "B" => format!("x[1][{b}]"),
                    "C" => format!("x[2][{c}]"),
                    "G" => format!("g[{c}]"),
                    "K" => format!("k[{a}]"),
                    _ => return word.to_owned(),
                };
                path + &word[1..]
            });
            let name = format!("y{number}_{pattern}");
            writeln!(text, "out {name}[n < N] = ({})", wired.collect::<String>()).unwrap();
            // A value that no state depends on is left out of the scan.
            if number % 7 != pattern {
                writeln!(text, "out old_{name} = prev {name}").unwrap();
            }
        }
    }
    compiled(&(text + "}"))
}

fn compiled(text: &str) -> Arc<Program> {
    compiled_from(Source::new("d.fbd", text))
}

fn compiled_text(text: &str) -> Arc<Program> {
    compiled_from(Source { language: Language::St, ..Source::new("p.st", text) })
}

fn compiled_from(source: Source) -> Arc<Program> {
    let compiled = compile(source, &|_, _| Ok(None), &Options::default());
    Arc::new(compiled.unwrap_or_else(|report| panic!("{report}")))
}

/// A `tame` value makes no operation fail.
fn value(repr: Repr, is_tame: bool, random: &mut fastrand::Rng) -> Bits {
    let special = [0.0, -0.0, 0.5, -2.5, 1e30, f64::INFINITY, f64::NAN];
    match (random.u8(..3), repr.is_real()) {
        (_, true) if is_tame => repr.real_bits(random.f64() * 99.0 + 1.0),
        (_, false) if is_tame => repr.wrap(random.i128(1..3)),
        (0, true) => repr.real_bits(special[random.usize(..special.len())]),
        (_, true) => repr.real_bits(random.f64() * 600.0 - 300.0),
        (0, false) => repr.wrap(random.i128(-2..4)),
        (1, false) => repr.wrap(repr.range().start() - random.i128(0..2)),
        (_, false) => repr.wrap(random.i64(..).into()),
    }
}

fn assert_agree(engine: &Engine, reference: &Reference, context: &str) {
    for (id, node) in engine.program().dataflow.nodes() {
        assert_eq!(engine.sample(id), reference.samples[id as usize], "{context}: {node:?}");
    }
}

fn compare(program: &Arc<Program>, random: &mut fastrand::Rng, context: &str) {
    let flow = &program.dataflow;
    let (mut engine, mut reference) = (Engine::new(program.clone(), 0), Reference::new(program, 0));
    for scan in 0..24 {
        for (id, node) in flow.nodes().filter(|(_, node)| matches!(node.op, Op::Input { .. })) {
            let sample = Sample { bits: value(node.repr, scan < 3, random), is_bad: scan >= 12 && random.u8(..9) == 0 };
            engine.store(id, sample);
            reference.stored[id as usize] = sample;
        }
        if scan == 18 {
            let nodes: Vec<_> = (0..flow.len() as NodeId).filter(|_| random.u8(..40) == 0).collect();
            engine.update_overrides(&nodes, |n, imposed| {
                *imposed =
                    Override { forced: Some(value(flow.node(nodes[n]).repr, false, random)), is_bad: n % 3 == 0 };
            });
            reference.overrides.clone_from(engine.overrides());
            assert_agree(&engine, &reference, &format!("{context}, with a new plan"));
        }
        engine.scan();
        reference.scan();
        assert_agree(&engine, &reference, &format!("{context}, scan {scan}"));
    }
}

#[test]
fn every_operation_agrees_with_the_reference() {
    let mut random = fastrand::Rng::with_seed(1);
    for ty in Scalar::all() {
        for count in [3, 5, 70] {
            compare(&program(&expressions(ty), ty, count), &mut random, &format!("{count} of {ty:?}"));
        }
    }
}

/// Each expression in a loop that is busy from the first scan, so that it runs as machine code.
fn looped(ty: Scalar) -> Arc<Program> {
    let is_own = |it: &String| !["SUBSTITUTE", "MARK_BAD", "prev"].iter().any(|word| it.starts_with(word));
    let (mut variables, mut body) = (String::new(), String::new());
    for (number, expression) in expressions(ty).into_iter().filter(is_own).enumerate() {
        let is_comparison = ["=", "<"].iter().any(|sign| expression.contains(sign));
        let converted = expression.split_once("_TO_").map(|(_, to)| to.trim_end_matches("(A)"));
        writeln!(variables, "y{number}: {};", converted.unwrap_or(if is_comparison { "BOOL" } else { ty.name() }))
            .unwrap();
        writeln!(body, "FOR i := 1 TO 2 DO y{number} := {expression}; END_FOR;").unwrap();
    }
    let text =
        format!("PROGRAM P VAR A, B, C: {}; G: BOOL; K, i: INT; {variables} END_VAR {body} END_PROGRAM", ty.name());
    compiled_text(&text)
}

#[test]
fn every_operation_in_a_loop_agrees_with_the_reference() {
    let mut random = fastrand::Rng::with_seed(2);
    let is_plain = |ty: &Scalar| ty.is_integer() || ty.is_real() || ty.is_bit_string() || *ty == Scalar::Bool;
    for ty in Scalar::all().filter(is_plain) {
        let (program, before) = (looped(ty), super::region::RUNS_AS_MACHINE_CODE.get());
        let mut warming = Engine::new(program.clone(), 0);
        let inputs: Vec<_> = program.dataflow.nodes().filter(|(_, node)| matches!(node.op, Op::Input { .. })).collect();
        (0..1001).for_each(|_| warming.scan());
        let (mut engine, mut reference) = (warming, Reference::new(&program, 0));
        for scan in 0..300 {
            for (id, node) in &inputs {
                reference.stored[*id as usize] = Sample::good(value(node.repr, false, &mut random));
                engine.store(*id, reference.stored[*id as usize]);
            }
            for (id, _) in program.dataflow.nodes().filter(|(_, node)| matches!(node.op, Op::Prev { .. })) {
                engine.store(id, Sample::good(0));
                reference.stored[id as usize] = Sample::good(0);
            }
            engine.scan();
            reference.scan();
            assert_agree(&engine, &reference, &format!("{ty:?}, scan {scan}"));
        }
        assert!(super::region::RUNS_AS_MACHINE_CODE.get() - before > 300 * 20, "{ty:?}");
    }
}

#[test]
fn a_ring_buffer_takes_the_same_work_however_long_it_is() {
    let work = |length: usize| {
        let text = format!(
            "FUNCTION_BLOCK Ring VAR_INPUT x: INT; END_VAR VAR_OUTPUT old: INT; END_VAR
            VAR a: ARRAY[1..{length}] OF INT; head: DINT := 1; END_VAR
            old := a[head]; IF x <> 0 THEN a[head] := x; head := head MOD {length} + 1; END_IF; END_FUNCTION_BLOCK
            PROGRAM P VAR go: BOOL; n: INT; ring: Ring; END_VAR IF go THEN ring(x := n); END_IF; END_PROGRAM"
        );
        let plan = Engine::new(compiled_text(&text), 0).plan;
        (plan.cost, plan.state.copied_bytes())
    };
    assert_eq!(work(100), work(2000));
}

/// Irregular logic with feedback, in which divisions and indices fail now and then.
fn tangle(random: &mut fastrand::Rng) -> Arc<Program> {
    const BOXES: usize = 150;
    let mut text = "diagram D {\nin b0: BOOL\nin b1: BOOL\nin n0: INT\nin n1: INT\nin row[40]: INT\n".to_owned();
    for n in 2..BOXES {
        let mut wire = |kind| match random.u8(..8) {
            0 => format!("prev {kind}{}", random.usize(..BOXES)),
            _ => format!("{kind}{}", random.usize(..n)),
        };
        let [a, b, c, x, y] = ["b", "b", "b", "n", "n"].map(&mut wire);
        let bits =
            [format!("AND({a}, not {b})"), format!("OR({a}, {b}, {c})"), format!("{x} < {y}"), format!("IS_BAD({x})")];
        let numbers = [
            format!("SEL({a}, {x}, {y})"),
            format!("SEL({y} = 0, {x} / {y}, 1)"),
            format!("({x} + {y}) mod 3"),
            format!("MUX({x}, {y}, 1, lane[{}])", n % 40),
            format!("SUBSTITUTE(ABS({x}), 2)"),
            format!("MARK_BAD({x}, {a} and {b})"),
        ];
        let [bit, number] = [&bits[..], &numbers].map(|calls| &calls[random.usize(..calls.len())]);
        writeln!(text, "out b{n}: BOOL = {bit}\nout n{n}: INT = {number}").unwrap();
    }
    compiled(&(text + "out lane[i < 40]: INT = SEL(b1, prev lane[wrap i - 1], row[i] + 6 / row[wrap i + 1])\n}"))
}

/// The engine carries quality from scan to scan, so this changes little at a time, and in every way that there is.
#[test]
fn quality_agrees_with_the_reference_as_it_comes_and_goes() {
    for seed in 0..20 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let program = tangle(random);
        let flow = &program.dataflow;
        let (mut engine, mut reference) = (Engine::new(program.clone(), 0), Reference::new(&program, 0));
        let mut earlier = (engine.snapshot(), reference.stored.clone());
        for scan in 0..200 {
            for (id, node) in flow.nodes().filter(|(_, node)| node.op.is_state()) {
                if random.u8(..20) == 0 {
                    let sample = Sample { bits: node.repr.wrap(random.i128(0..3)), is_bad: random.u8(..9) == 0 };
                    engine.store(id, sample);
                    reference.stored[id as usize] = sample;
                }
            }
            let node = random.u32(..flow.len() as NodeId);
            match random.u8(..20) {
                0 => engine.update_overrides(&[node], |_, imposed| imposed.is_bad = true),
                1 => engine.update_overrides(&[node], |_, imposed| imposed.forced = Some(1)),
                2 => {
                    let all: Vec<_> = engine.overrides().keys().copied().collect();
                    engine.update_overrides(&all, |_, imposed| *imposed = Override::default());
                }
                3 => earlier = (engine.snapshot(), reference.stored.clone()),
                4 => {
                    engine.restore(&earlier.0);
                    reference.stored.clone_from(&earlier.1);
                }
                _ => {}
            }
            reference.overrides.clone_from(engine.overrides());
            engine.scan();
            reference.scan();
            assert_agree(&engine, &reference, &format!("seed {seed}, scan {scan}"));
        }
    }
}

#[test]
fn quality_costs_nothing_once_it_has_settled() {
    let program = compiled("diagram D { in d: INT\n out q = 6 / d\n out sum: INT = prev sum + q }");
    let [d, sum] = ["d", "sum"].map(|path| program.target(path).unwrap().nodes[0]);
    let mut engine = Engine::new(program, 0);
    engine.scan();
    engine.store(d, Sample::good(2));
    (0..3).for_each(|_| engine.scan());
    assert_eq!(engine.sample(sum), Sample { bits: 9, is_bad: true });
    assert!(!engine.memory.quality.has_stale());
}

#[cfg(target_arch = "x86_64")]
#[test]
fn native_code_runs_whether_values_are_good_bad_or_forced() {
    let program = compiled(
        "diagram D { in d: INT = 2\n q = 6 / d\n twice = q + q\n less = twice - 1\n out y = less * 3\n out old = prev y }",
    );
    let [d, twice, y] = ["d", "twice", "y"].map(|path| program.target(path).unwrap().nodes[0]);
    let mut engine = Engine::new(program, 0);
    let assert_scan = |engine: &mut Engine, value: i64, is_bad| {
        let before = super::native::BATCHES_RUN.get();
        engine.scan();
        assert_eq!(engine.sample(y), Sample { bits: value as Bits, is_bad });
        // All but the division.
        assert_eq!(super::native::BATCHES_RUN.get() - before, engine.plan.batches.len() - 1);
    };
    assert_scan(&mut engine, 15, false);
    engine.store(d, Sample::good(0));
    assert_scan(&mut engine, -3, true);
    engine.update_overrides(&[twice], |_, imposed| imposed.forced = Some(8));
    assert_scan(&mut engine, 21, false);
}
