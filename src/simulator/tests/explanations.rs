//! What holds for any answer to "why?", shown on random chains of blocks with state.

use super::stateful::{self, BOXES, SCANS, reading};
use crate::compile::library;
use crate::fbd::syntax::parse_file;
use crate::model::OpenBoxes;
use crate::primitives;
use crate::simulator::why::{Kind, Step, Why, why};
use crate::simulator::{Retained, Session};
use crate::source::FileId;

#[test]
fn the_chains_have_every_standard_block_with_state() {
    let own = library::standard().into_iter().filter(|source| !source.name.contains("dialects"));
    let macros = own.flat_map(|source| parse_file(FileId::NONE, &source.text).0.blocks);
    let has_own_state = |name: &crate::value::Name| !["SCALE", "CURVE", "LEAD_LAG"].iter().any(|it| name.is(it));
    let names = macros.map(|block| block.name.name.clone()).filter(has_own_state);
    for name in names.chain(primitives::all().filter(|block| block.has_state).map(|block| block.name.clone())) {
        assert!(BOXES.iter().any(|(call, ..)| call.starts_with(&format!("{name}("))), "{name}");
    }
}

#[test]
fn every_line_is_true_and_the_chain_ends_at_the_one_action_that_made_the_difference() {
    let mut decided = 0;
    for seed in 0..100 {
        let (text, actions) = (stateful::diagram(seed, ""), stateful::actions(seed, 1 + seed as usize % 6));
        let run = |actions: &[_]| stateful::run(&text, Retained::default(), actions, 0..SCANS);
        let mut session = run(&actions);
        let mut others: Vec<_> =
            (0..actions.len()).map(|n| run(&[&actions[..n], &actions[n + 1..]].concat())).collect();
        for (signal, scan) in stateful::outputs(&text).iter().flat_map(|signal| [(signal, 45), (signal, SCANS - 1)]) {
            let answers = [OpenBoxes::default(), OpenBoxes::All].map(|open| {
                let why = why(session.history(), signal, scan, open).unwrap();
                (format!("diagram {seed}:\n{text}{actions:?}\n{why}"), why)
            });
            for (context, why) in &answers {
                why.steps().iter().for_each(|step| assert_true(step, &mut session, &actions, context));
            }

            others.iter_mut().chain([&mut session]).for_each(|run| run.seek(scan));
            let matters = |n: &usize| reading(&others[*n], signal) != reading(&session, signal);
            if let [only] = (0..actions.len()).filter(matters).collect::<Vec<_>>()[..] {
                for (context, why) in &answers {
                    assert_eq!(scan_of(end_of(why)), Some(actions[only].0), "{context}");
                }
                decided += 1;
            }
        }
    }
    assert!(decided > 200, "only {decided} answers rested on one action");
}

fn end_of(why: &Why) -> &Step {
    let chain = std::iter::successors(why.steps().first(), |step| Some(&why.steps()[*step.causes.first()?]));
    chain.last().unwrap()
}

fn scan_of(step: &Step) -> Option<u64> {
    match step.kind {
        Kind::Set(scan) | Kind::Sent(scan) | Kind::Released(scan) | Kind::MarkedGood(scan) => Some(scan),
        Kind::Force(scan) | Kind::Mark(scan) => scan,
        _ => None,
    }
}

fn assert_true(step: &Step, session: &mut Session, actions: &[(u64, String)], context: &str) {
    if let Some(scan) = scan_of(step) {
        let is_it = |(at, action): &(u64, String)| *at == scan && action.split(' ').nth(1) == Some(&step.path);
        assert!(actions.iter().any(is_it), "{step:?} in {context}");
    }
    if session.engine().program().probe(&step.path).is_err() {
        return;
    }
    let mut read = |scan| {
        session.seek(scan);
        reading(session, &step.path)
    };
    let stated = (step.value.as_ref().unwrap().to_string(), step.is_bad);
    assert_eq!(read(step.scan), stated, "{step:?} in {context}");
    let mut is_same = |scan| if step.is_bad { read(scan).1 } else { read(scan) == stated };
    assert!((step.since.earliest()..=step.until).all(&mut is_same), "{step:?} in {context}");
    assert!(step.since.scan().is_none_or(|scan| !is_same(scan - 1)), "{step:?} in {context}");
}
