//! Long runs and large files, each at one size and at ten times that.

use std::path::Path;
use std::sync::Arc;

use divan::Bencher;
use fbdsim::internals::{
    Action, ActionKind, Desktop, Engine, Map, OpenBoxes, Options, Program, Retained, Scenario, Session, Source, Value,
    assign, compile, open, recording, stimulus, why,
};

const INPUTS: usize = 100;

fn program(body: &str) -> Arc<Program> {
    let source = Source::new("growth.fbd", &format!("diagram Growth {{\n{body}\n}}"));
    Arc::new(compile(source, &|_, _| Ok(None), &Options::default()).unwrap_or_else(|report| panic!("{report}")))
}

fn analogue_inputs() -> Arc<Program> {
    program(&format!("in level[{INPUTS}]: REAL\nout total = ADD(level)"))
}

#[divan::bench(args = [100_000, 1_000_000], sample_count = 3)]
fn cells_of_a_stimulus(bencher: Bencher, cells: usize) {
    let header: String = (0..INPUTS).map(|n| format!(",level[{n}]")).collect();
    let row = |scan| format!("{scan}{}\n", (0..INPUTS).map(|n| format!(",{}", (scan + n) % 97)).collect::<String>());
    let (text, program) =
        (format!("scan{header}\n{}", (0..cells / INPUTS).map(row).collect::<String>()), analogue_inputs());
    bencher.bench_local(|| stimulus::read("long.csv", &text, &program).expect("it is well formed"));
}

/// Each input changes ten times a second, as over a link. The run is then rewound to its start, and saved.
#[divan::bench(args = [6, 60], sample_count = 1, sample_size = 1)]
fn minutes_of_analogue_inputs(minutes: u64) {
    let (program, mut rng) = (analogue_inputs(), fastrand::Rng::with_seed(0));
    let targets: Vec<_> = (0..INPUTS).map(|n| Arc::new(program.target(&format!("level[{n}]")).unwrap())).collect();
    let mut session = Session::new(program, 0, Retained::default());
    for scan in 1..minutes * 6000 {
        let changed = targets.iter().filter(|_| scan % 10 == 0).map(|target| {
            let value = Value { ty: target.ty.clone(), leaves: vec![(100.0 * rng.f32()).to_bits().into()] };
            Action::new(ActionKind::Set, target.clone(), Some(value)).unwrap()
        });
        session.scan_with(changed.collect());
    }
    session.seek(0);
    assert_eq!(session.viewed(), 0);
    let saved = recording::write(session.history()).expect("it is within the limits");
    eprintln!("history {:.0} MB, recording {:.0} MB", session.history_bytes() as f64 / 1e6, saved.len() as f64 / 1e6);
}

#[divan::bench(args = [400, 4000], sample_count = 5)]
fn pairs_to_assign(bencher: Bencher, pairs: usize) {
    let program = program(&(0..pairs).map(|n| format!("in i{n}: BOOL\nout o{n} = not i{n}\n")).collect::<String>());
    bencher.bench_local(|| assert_eq!(assign::missing(&program, &Map::of(&program)).len(), 2 * pairs));
}

/// The result is the line that it prints: the slowest of three questions with its run, as `fbdsim why` makes it, beside a bare run.
#[divan::bench(args = [500_000, 5_000_000], sample_count = 1, sample_size = 1)]
fn why_in_a_long_run_of_the_boiler(scans: u64) {
    let program = Arc::new(open::program(&Desktop, Path::new("boiler"), &Options::default()).expect("it is built in"));
    let (began, mut bare) = (std::time::Instant::now(), Engine::new(program.clone(), 0));
    (0..scans).for_each(|_| bare.scan());
    let (run, scenario) = (began.elapsed(), Scenario::new(program, Default::default()));
    let ask = |signal| {
        let began = std::time::Instant::now();
        let history = scenario.history_while(|engine| engine.scans() <= scans).expect("it has no edit");
        why(&history, signal, scans, OpenBoxes::default()).expect("it is an output");
        began.elapsed()
    };
    let slowest = ["tripped", "level", "feed_running[0]"].map(ask).into_iter().max().unwrap_or_default();
    eprintln!("run {run:.1?}, why {slowest:.1?}: {:.2} of the run", slowest.div_duration_f64(run));
}
