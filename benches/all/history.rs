//! Rewinding Minesweeper.

use std::sync::{LazyLock, Mutex};

use divan::Bencher;
use fbdsim::internals::{Action, ActionKind, Engine, OpenBoxes, Retained, Session, why};

use crate::engine::ratio;
use crate::minesweeper::program;

const SCANS_IN_AN_HOUR: u64 = 360_000;

/// An hour with a click in each second, and a new game in each minute.
static HOUR: LazyLock<Mutex<Session>> = LazyLock::new(|| {
    let (program, mut rng) = (program(), fastrand::Rng::with_seed(0));
    let mut session = Session::new(program.clone(), 0, Retained::default());
    for scan in 1..SCANS_IN_AN_HOUR {
        if scan % 100 == 0 {
            let square = format!("open[{}][{}]", rng.u8(..20), rng.u8(..20));
            let target = program.target(if scan % 6000 == 0 { "new_game" } else { &square }).expect("it is a command");
            session.push(Action::new(ActionKind::Send, target, None).expect("it carries no value"));
        }
        session.scan();
    }
    eprintln!("An hour of history takes {:.1} MB.", session.history_bytes() as f64 / 1e6);
    Mutex::new(session)
});

#[divan::bench(sample_count = 1, sample_size = 1)]
fn cost_of_history() {
    let (mut session, mut bare) = (Session::new(program(), 0, Retained::default()), Engine::new(program(), 0));
    eprintln!("{:.2} times a bare scan", ratio(|| session.scan(), || bare.scan()));
}

/// The slowest sample is the figure that matters.
#[divan::bench(sample_count = 300)]
fn seek_anywhere_in_an_hour(bencher: Bencher) {
    let (mut session, mut rng) = (HOUR.lock().unwrap(), fastrand::Rng::with_seed(1));
    bencher.bench_local(|| session.seek(rng.u64(..SCANS_IN_AN_HOUR)));
}

#[divan::bench(sample_count = 300)]
fn step_back(bencher: Bencher) {
    let mut session = HOUR.lock().unwrap();
    session.return_to_present();
    bencher.bench_local(|| {
        let scan = session.viewed() - 1;
        session.seek(scan);
    });
}

#[divan::bench(sample_count = 100)]
fn fill_one_slice_of_a_trend(bencher: Bencher) {
    let mut session = HOUR.lock().unwrap();
    session.add_trend("elapsed").expect("it is an output");
    bencher.bench_local(|| session.fill_trends(1));
}

#[divan::bench(sample_count = 5)]
fn why_the_last_game_was_lost(bencher: Bencher) {
    let history = HOUR.lock().unwrap().history().clone();
    bencher.bench_local(|| why(&history, "lost", history.present(), OpenBoxes::default()));
}
