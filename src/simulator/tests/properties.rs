//! What holds for any diagram, shown on random ones.

use fastrand::Rng;

use super::random::{self, Operator};
use super::{comparable, program, samples, session_of};
use crate::circuit::Sample;
use crate::compile::Options;
use crate::engine::reference::Reference;
use crate::formats::recording;
use crate::model::ActionKind;
use crate::model::OpenBoxes;
use crate::simulator::why::why;
use crate::simulator::{Action, Session};

const DIAGRAMS: u64 = 24;
const SCANS: u64 = 80;

/// A run with random actions, and what every node was in each scan. An eventful one is also rewound and edited.
fn random_run(seed: u64, is_eventful: bool) -> (Session, Vec<Vec<Sample>>) {
    let mut session = session_of(program(&random::diagram(seed)));
    let (mut rng, mut operator) = (Rng::with_seed(seed), Operator::new(session.engine().program(), seed));
    let mut seen = vec![samples(session.engine())];
    while session.present() < SCANS {
        if is_eventful && rng.u8(..20) == 0 {
            session.seek(session.present().saturating_sub(rng.u64(..12)));
            seen.truncate(session.viewed() as usize + 1);
        }
        let (shown, count) = (session.engine().program().clone(), rng.u8(..4));
        if is_eventful && rng.u8(..40) == 0 {
            session.edit(program(&random::diagram(rng.u64(..))));
        } else {
            session.scan_with((0..count).filter_map(|_| operator.action(&shown)).collect());
        }
        seen.push(samples(session.engine()));
    }
    (session, seen)
}

#[test]
fn seeking_to_a_scan_equals_running_to_it() {
    for seed in 0..DIAGRAMS {
        let (mut session, seen) = random_run(seed, true);
        let mut shuffled: Vec<_> = (0..=SCANS).collect();
        Rng::with_seed(seed).shuffle(&mut shuffled);
        for scan in shuffled.into_iter().chain(0..=SCANS) {
            session.seek(scan);
            assert_eq!(session.viewed(), scan);
            assert!(samples(session.engine()) == seen[scan as usize], "diagram {seed}, scan {scan}");
        }
    }
}

#[test]
fn a_recording_replays_identically() {
    for seed in 0..DIAGRAMS {
        let (session, seen) = random_run(seed, true);
        let text = recording::write(session.history()).unwrap();
        let workspace = &session.engine().program().workspace;
        let scenario = recording::read("run", &text)
            .unwrap()
            .scenario(workspace, &Options::default(), Some(recording::Replay::Recorded))
            .unwrap();
        let mut player = scenario.player();
        for (scan, expected) in seen.iter().enumerate() {
            player.scan().unwrap();
            assert!(samples(&player.engine) == *expected, "diagram {seed}, scan {scan}");
        }
        let replayed = scenario.session().unwrap();
        assert!(samples(replayed.engine()) == seen[SCANS as usize], "diagram {seed}");
        assert_eq!(recording::write(replayed.history()).unwrap(), text);
    }
}

#[test]
fn an_edit_that_changes_no_logic_changes_no_value() {
    for seed in 0..DIAGRAMS {
        let (run, seen) = random_run(seed, false);
        let mut edited = session_of(run.engine().program().clone());
        for scan in 1..=SCANS {
            let actions = run.history().events().actions_of(scan);
            match scan % 25 {
                0 => edited.edit_with(program(&random::diagram(seed)), Vec::new(), actions),
                _ => edited.scan_with(actions),
            }
            assert!(samples(edited.engine()) == seen[scan as usize], "diagram {seed}, scan {scan}");
        }
    }
}

#[test]
fn the_engine_agrees_with_the_reference_on_every_node() {
    let mut bad_nodes = 0;
    for seed in 0..3 * DIAGRAMS {
        let (session, seen) = random_run(seed, false);
        let program = session.engine().program();
        let mut reference = Reference::new(program, session.engine().seed());
        for (scan, actual) in (0..).zip(&seen) {
            let actions = session.history().events().actions_of(scan);
            actions.iter().for_each(|action| apply(action, &mut reference));
            reference.scan();
            for command in actions.iter().filter(|action| action.verb() == ActionKind::Send) {
                reference.stored[command.target().nodes[0] as usize] = Sample::good(0);
            }
            let expected = comparable(program, reference.samples.iter().copied());
            if let Some(((id, node), _)) =
                program.dataflow.nodes().zip(actual).find(|((id, _), it)| **it != expected[*id as usize])
            {
                let (actual, expected) = (actual[id as usize], expected[id as usize]);
                panic!("diagram {seed}, scan {scan}: {node:?} is {actual:?}, and should be {expected:?}");
            }
            bad_nodes += actual.iter().filter(|sample| sample.is_bad).count();
        }
    }
    assert!(bad_nodes > 0, "the diagrams should put quality to the test");
}

fn apply(action: &Action, reference: &mut Reference) {
    let presence = (action.verb() == ActionKind::Send).then_some(1);
    let mut leaves = presence.into_iter().chain(action.value().into_iter().flat_map(|value| value.leaves.clone()));
    for node in &action.target().nodes {
        let imposed = reference.overrides.entry(*node).or_default();
        match action.verb() {
            ActionKind::Set | ActionKind::Send => {
                reference.stored[*node as usize] = Sample::good(leaves.next().unwrap())
            }
            ActionKind::Force | ActionKind::Release => imposed.forced = leaves.next(),
            verb @ (ActionKind::MarkBad | ActionKind::MarkGood) => imposed.is_bad = verb == ActionKind::MarkBad,
        }
    }
}

#[test]
fn every_line_of_an_explanation_is_true() {
    for seed in 0..DIAGRAMS / 3 {
        let (session, seen) = random_run(seed, seed % 2 == 0);
        for signal in ["s3", "s8", "s13", "picked2"] {
            let why = why(session.history(), signal, SCANS - seed, OpenBoxes::default()).unwrap();
            assert_eq!(why.rows().len(), why.steps().len());
            for step in why.steps().iter().filter(|step| step.value.is_some()) {
                let sample = |scan: u64| seen[scan as usize][*step.nodes.last().unwrap() as usize];
                let is_same = |scan| if step.is_bad { sample(scan).is_bad } else { sample(scan) == sample(step.scan) };
                assert!((step.since.earliest()..=step.until).all(is_same), "diagram {seed}: {step:?}");
                assert!(step.since.scan().is_none_or(|scan| !is_same(scan - 1)), "diagram {seed}: {step:?}");
            }
        }
    }
}
