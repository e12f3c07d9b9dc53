//! Seeded random diagrams that chain every standard block with state, and things to do to them.

use std::fmt::Write;
use std::ops::Range;

use fastrand::Rng;

use super::program;
use crate::simulator::history::HistoryLimits;
use crate::simulator::{Retained, Session};

pub const SCANS: u64 = 90;

/// Each box, and the type and the pin of an output. `{B}`, `{R}` and `{D}` are wires of BOOL, REAL and DINT.
pub const BOXES: [(&str, char, &str); 25] = [
    ("RS({B}, {B})", 'B', "Q1"),
    ("SR({B}, {B})", 'B', "Q1"),
    ("R_TRIG({B})", 'B', "Q"),
    ("F_TRIG({B})", 'B', "Q"),
    ("TON({B}, T#70ms)", 'B', "Q"),
    ("TOF({B}, T#70ms)", 'B', "Q"),
    ("TP({B}, T#70ms)", 'B', "Q"),
    ("CTU({B}, PV: DINT#2)", 'D', "CV"),
    ("CTD({B}, {B}, PV: DINT#3)", 'D', "CV"),
    ("CTUD({B}, {B}, PV: DINT#2)", 'D', "CV"),
    ("INTEGRATOR({R})", 'R', "OUT"),
    ("TOGGLE({B})", 'B', "Q"),
    ("HOLD({R}, {B})", 'R', "OUT"),
    ("DELAY({B})", 'B', "OUT"),
    ("STACK({D}, {B}, {B}, DEPTH: 3)", 'D', "OUT"),
    ("QUEUE({D}, {B}, {B}, DEPTH: 3)", 'D', "COUNT"),
    ("FIRST_SCAN(EN: {B})", 'B', "Q"),
    ("STOPWATCH({B})", 'B', "ET > T#50ms"),
    ("BLINK({B}, T#30ms, T#20ms)", 'B', "Q"),
    ("LAG({R}, T#100ms)", 'R', "OUT"),
    ("RATE_LIMIT({R}, 50.0, 50.0)", 'R', "OUT"),
    ("DEAD_TIME({R}, T#60ms)", 'R', "OUT"),
    ("HYSTERESIS({R}, 2.0, 6.0)", 'B', "Q"),
    ("PID({R}, {R}, TI: T#1s, TD: T#10ms)", 'R', "OUT"),
    ("MOVE({D}, EN: {B})", 'D', "OUT"),
];

/// `modifier` goes before each input and each box.
pub fn diagram(seed: u64, modifier: &str) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut text = "diagram Chain {\n    command go\n".to_owned();
    for input in ["a: BOOL", "b: BOOL", "r: REAL", "d: DINT"] {
        _ = writeln!(text, "    {modifier}in {input}");
    }
    let mut wires = [('B', "a"), ('B', "b"), ('B', "go"), ('B', "r > 5.0"), ('B', "not a"), ('R', "r"), ('D', "d")]
        .map(|(ty, wire)| (ty, wire.to_owned()))
        .to_vec();
    for number in 0..6 {
        let (pattern, ty, pin) = BOXES[(seed as usize * 6 + number) % BOXES.len()];
        let mut call = match rng.u8(..6) {
            0 if !pattern.contains("EN") => format!("{}, EN: {{B}})", &pattern[..pattern.len() - 1]),
            1 => format!("{pattern} every T#30ms"),
            _ => pattern.to_owned(),
        };
        while let Some(at) = call.find('{') {
            let fitting: Vec<_> = wires.iter().filter(|(ty, _)| call[at + 1..].starts_with(*ty)).collect();
            // The later of two choices, so that chains grow long.
            let wire = &fitting[rng.usize(..fitting.len()).max(rng.usize(..fitting.len()))].1;
            call.replace_range(at..at + 3, wire);
        }
        _ = writeln!(text, "    {modifier}box{number} = {call}\n    out s{number} = box{number}.{pin}");
        wires.push((ty, format!("s{number}")));
        wires.extend((ty == 'D').then(|| ('B', format!("s{number} > 0"))));
    }
    text + "}\n"
}

pub fn outputs(text: &str) -> Vec<String> {
    (0..text.matches("    out ").count()).map(|number| format!("s{number}")).collect()
}

/// In the order of their scans, of which none has two.
pub fn actions(seed: u64, count: usize) -> Vec<(u64, String)> {
    let mut rng = Rng::with_seed(!seed);
    let mut scans: Vec<_> = (1..SCANS - 10).collect();
    rng.shuffle(&mut scans);
    scans.truncate(count);
    scans.sort_unstable();
    let mut imposed = None;
    let mut action = |rng: &mut Rng| match (rng.u8(..12), imposed.take()) {
        (_, Some(end)) => end,
        (0, _) => {
            imposed = Some("good r".to_owned());
            "bad r".to_owned()
        }
        (1, _) => {
            imposed = Some("release a".to_owned());
            format!("force a = {}", rng.bool())
        }
        (2..=3, _) => "send go".to_owned(),
        (4..=6, _) => format!("set r = {}", rng.u8(..12)),
        (7, _) => format!("set d = {}", rng.u8(..4)),
        _ => format!("set {} = {}", ["a", "b"][rng.usize(..2)], rng.u8(..3) > 0),
    };
    scans.into_iter().map(|scan| (scan, action(&mut rng))).collect()
}

/// Runs these scans of a list of actions, the first of them as scan 0.
pub fn run(text: &str, retained: Retained, actions: &[(u64, String)], scans: Range<u64>) -> Session {
    let program = program(text);
    let due = |scan: u64| {
        actions.iter().filter(move |(at, _)| *at == scan).map(|(_, step)| super::action(&program, step)).collect()
    };
    let limits = HistoryLimits { scans_between_snapshots: 16, ..HistoryLimits::default() };
    let mut session = Session::starting_with(program.clone(), 0, retained, due(scans.start), limits);
    scans.skip(1).for_each(|scan| session.scan_with(due(scan)));
    session
}

/// The value in view, and whether it is bad.
pub fn reading(session: &Session, signal: &str) -> (String, bool) {
    let reading = session.engine().program().probe(signal).unwrap().read(session.engine());
    (reading.value.to_string(), reading.is_bad)
}
