//! Every operation in every representation, in each way that the engine can run it, against the reference.

use std::fmt::Write;
use std::sync::Arc;

use super::reference::Reference;
use super::{Engine, Override};
use crate::circuit::{NodeId, Op, Sample};
use crate::compile::{Options, Program, Wires, compile};
use crate::syntax::Source;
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
    let compiled = compile(Source::new("d.fbd", &(text + "}")), &|_, _| Ok(None), &Options::default());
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
        // Which NaN an operation gives is up to the processor.
        let plain = |it: Sample| (Some(it.bits).filter(|bits| !node.repr.number(*bits).as_f64().is_nan()), it.is_bad);
        assert_eq!(plain(engine.sample(id)), plain(reference.samples[id as usize]), "{context}: {node:?}");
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
            engine.impose(&nodes, |n, imposed| {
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
        for count in [3, 70] {
            compare(&program(&expressions(ty), ty, count), &mut random, &format!("{count} of {ty:?}"));
        }
    }
}

/// One bad value hands a scan to the kernels, so native code is seen only where nothing fails.
#[test]
fn native_code_agrees_with_the_reference() {
    let mut random = fastrand::Rng::with_seed(2);
    for ty in Scalar::all() {
        let can_fail = |it: &str| ["/ B", "mod", "MUX", "MARK", "REAL_TO"].iter().any(|word| it.contains(word));
        let sure: Vec<_> = expressions(ty).into_iter().filter(|it| !can_fail(it)).collect();
        compare(&program(&sure, ty, 5), &mut random, &format!("{ty:?}"));
    }
}
