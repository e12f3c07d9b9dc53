//! Loading and scanning each shape of diagram, and the same at ten times the size.

use std::fmt;
use std::sync::Arc;
use std::time::Instant;

use divan::Bencher;
use fbdsim::internals::{Action, ActionKind, Engine, Options, Retained, Session, Source, compile, scan_with};

use crate::workloads::{field, life, plant, tangle};

#[derive(Clone, Copy)]
struct Workload(&'static str, fn(usize) -> String, usize);

const WORKLOADS: [Workload; 7] = [
    Workload("field", field, 400),
    Workload("field", field, 4000),
    Workload("plant", plant, 1000),
    Workload("plant", plant, 10_000),
    Workload("tangle", tangle, 2500),
    Workload("tangle", tangle, 25_000),
    Workload("life", life, 1_000_000),
];

impl fmt::Display for Workload {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.0, self.2)
    }
}

fn engine(text: &str) -> Engine {
    let compiled = compile(Source::new("workload.fbd", text), &|_, _| Ok(None), &Options::default());
    Engine::new(Arc::new(compiled.unwrap_or_else(|report| panic!("{report}"))), 0)
}

/// From the text to an engine that is ready to scan.
#[divan::bench(args = WORKLOADS, sample_count = 3)]
fn load(bencher: Bencher, Workload(_, text, size): Workload) {
    let text = text(size);
    bencher.bench_local(|| engine(&text));
}

#[divan::bench(args = WORKLOADS, sample_count = 200, sample_size = 10)]
fn scan(bencher: Bencher, Workload(_, text, size): Workload) {
    let mut engine = engine(&text(size));
    bencher.bench_local(|| engine.scan());
}

/// What history adds to a scan. The two sides take turns, so that a change in the machine's speed meets both. The result
/// is the line that it prints.
#[divan::bench(args = [WORKLOADS[0], WORKLOADS[2], WORKLOADS[4]], sample_count = 1, sample_size = 1)]
fn cost_of_history(Workload(_, text, size): Workload) {
    let mut bare = engine(&text(size));
    let mut session = Session::new(bare.program().clone(), 0, Retained::default());
    eprintln!("{:.2} times a bare scan", ratio(|| session.scan(), || bare.scan()));
}

/// A division beside the irregular blocks: its divisor, the signal that is marked bad, and what is kept of the result.
#[derive(Clone, Copy)]
struct BadValue {
    name: &'static str,
    divisor: &'static str,
    marked: Option<&'static str>,
    kept: &'static str,
}

const GUARDED: BadValue = BadValue { name: "guarded", divisor: "0", marked: None, kept: "SEL(d = 0, quotient, 0)" };

const BAD_VALUES: [BadValue; 6] = [
    GUARDED,
    BadValue { name: "now and then", divisor: "n0 mod 2", ..GUARDED },
    BadValue { name: "stored", kept: "quotient", ..GUARDED },
    BadValue { name: "marked input", divisor: "1", marked: Some("offset"), ..GUARDED },
    BadValue { name: "marked wire", divisor: "1", marked: Some("kept"), ..GUARDED },
    BadValue { name: "all bad", divisor: "1", marked: Some("lcg"), ..GUARDED },
];

impl fmt::Display for BadValue {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name)
    }
}

/// A scan of 2,500 irregular blocks with a bad value, over one with none. The result is the line that it prints.
#[divan::bench(args = BAD_VALUES, sample_count = 1, sample_size = 1)]
fn cost_of_a_bad_value(BadValue { divisor, marked, kept, .. }: BadValue) {
    let with_divisor = |divisor: &str| {
        let division = format!(
            "in offset: INT\n d: INT = offset + {divisor}\n quotient = n1 / d\n kept = {kept}
            out sum: INT = prev sum + kept\n"
        );
        engine(&tangle(2500).replacen('{', &format!("{{ {division}"), 1))
    };
    let (mut bad, mut good) = (with_divisor(divisor), with_divisor("1"));
    if let Some(path) = marked {
        let nodes = bad.program().target(path).expect("the diagram has this signal").nodes;
        bad.update_overrides(&nodes, |_, imposed| imposed.is_bad = true);
    }
    eprintln!("{:.2} times a plain scan", ratio(|| bad.scan(), || good.scan()));
}

/// A scan of 100,000 registers in which a `writable` is set, over a plain one. The result is the line that it prints.
#[divan::bench(sample_count = 1, sample_size = 1)]
fn cost_of_setting_a_writable() {
    let text = "diagram Registers {
        in step: INT = 1
        out count[n < 100000]: INT = prev count[n] + step
        out setpoint: INT at %MW0 writable = prev setpoint
    }";
    let (mut written, mut plain) = (engine(text), engine(text));
    let program = written.program().clone();
    let target = program.target("setpoint").expect("the diagram has this signal");
    let value = program.value("5", &target.ty).expect("5 is an INT");
    let set = [Action::new(ActionKind::Set, target, Some(value)).expect("it is writable")];
    eprintln!("{:.2} times a plain scan", ratio(|| scan_with(&mut written, &set), || plain.scan()));
}

/// The median over many turns, each long enough to hold its share of snapshots.
pub fn ratio(mut measured: impl FnMut(), mut baseline: impl FnMut()) -> f64 {
    let time = |scan: &mut dyn FnMut()| {
        let start = Instant::now();
        (0..4096).for_each(|_| scan());
        start.elapsed()
    };
    let mut ratios = [(); 41].map(|()| time(&mut measured).div_duration_f64(time(&mut baseline)));
    ratios.sort_by(f64::total_cmp);
    ratios[ratios.len() / 2]
}
