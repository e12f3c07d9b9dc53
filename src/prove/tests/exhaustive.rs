//! Verdicts on random diagrams, held to a search of all their states that shares no code with the prover.

use std::collections::{BTreeSet, VecDeque};

use fastrand::Rng;

use super::*;
use crate::compile::Engine;
use crate::simulator::scan_with;
use crate::simulator::tests::action;

const INPUTS: [&str; 3] = ["a", "b", "c"];

/// A diagram, and signals whose values decide all that it can go on to do.
fn random_diagram(random: &mut Rng) -> (String, Vec<String>) {
    let mut bools: Vec<String> = INPUTS.map(String::from).into();
    let (mut numbers, mut others) = (vec!["1".to_owned(), "3".to_owned()], Vec::new());
    let mut text = "diagram D {\nperiod T#10ms\nin a: BOOL\nin b: BOOL\nin c: BOOL\n".to_owned();
    for name in (0..random.usize(4..8)).map(|position| format!("w{position}")) {
        let [p, q, r] = [(); 3].map(|()| {
            format!("{}{}", random.choice(["", "", "not ", "prev "]).unwrap(), random.choice(&bools).unwrap())
        });
        let ([m, n], plain) =
            ([(); 2].map(|()| random.choice(&numbers).unwrap().clone()), random.choice(&bools).unwrap());
        let (kind, time) = (random.u8(..9), random.choice([0, 10, 25, 40, 70]).unwrap());
        let (ty, expression) = match kind {
            0 => ("BOOL", format!("({p} or prev {name}) and {q}")),
            1 => ("BOOL", format!("RS({p} and {q}, {r})")),
            2 => ("BOOL", format!("({p} xor {q}) and {m} {} {n}", random.choice(["<", "=", ">=", "<>"]).unwrap())),
            3 => ("BOOL", format!("{}({plain})", random.choice(["R_TRIG", "F_TRIG"]).unwrap())),
            4 => ("SINT", format!("SEL({p}, MOD(prev {name} + {m}, 5), {n})")),
            5 => ("SINT", format!("LIMIT(-2, prev {name} + SEL({p}, -1, {m}), 4)")),
            6 => ("SINT", format!("SEL({p}, prev {name}, MOD((prev {name} + {m}) * 100 - {n}, 7) / 2)")),
            _ => {
                text += &format!("{name} = {}({plain}, T#{time}ms)\n", random.choice(["TON", "TOF", "TP"]).unwrap());
                text += &format!("{name}q = {name}.Q\n");
                others.push(format!("{name}.ET"));
                bools.push(format!("{name}q"));
                continue;
            }
        };
        text += &format!("{name}: {ty} = {expression}\n");
        if ty == "BOOL" { bools.push(name) } else { numbers.push(name) }
    }
    (text + "}", bools.into_iter().chain(numbers.into_iter().skip(2)).chain(others).collect())
}

/// The signals' values after every scan of every run that keeps the assumption.
fn all_states(program: &Arc<Program>, signals: &[String], assumed: &str) -> BTreeSet<Vec<String>> {
    let (probes, assumed): (Vec<_>, _) =
        (signals.iter().map(|it| program.probe(it).unwrap()).collect(), program.probe(assumed).unwrap());
    let setting = |bits: usize| {
        let set = |(bit, input)| action(program, &format!("set {input} = {}", ["FALSE", "TRUE"][bits >> bit & 1]));
        INPUTS.iter().enumerate().map(set).collect::<Vec<_>>()
    };
    let (settings, mut engine) = ((0..8).map(setting).collect::<Vec<_>>(), Engine::new(program.clone(), 0));
    let (mut seen, mut waiting) = (BTreeSet::new(), VecDeque::from([engine.snapshot()]));
    while let Some(before) = waiting.pop_front() {
        for actions in &settings {
            engine.restore(&before);
            scan_with(&mut engine, actions);
            let state = probes.iter().map(|probe| probe.read(&engine).value.to_string()).collect();
            if assumed.read(&engine).value.is_true() && seen.insert(state) {
                waiting.push_back(engine.snapshot());
            }
        }
    }
    seen
}

#[test]
fn verdicts_on_random_diagrams_agree_with_exhaustive_search() {
    let (mut proved, mut reached) = (0, 0);
    for seed in 0..150 {
        let mut random = Rng::with_seed(seed);
        let (text, signals) = random_diagram(&mut random);
        let (program, assumed) = (program(&text), random.choice(["TRUE", "not (a and b)", "a or c"]).unwrap());
        let states = Vec::from_iter(all_states(&program, &signals, assumed));
        for _ in 0..4 {
            // Each value occurs, so that the question is whether they do so together.
            let mut part = || {
                let position = random.usize(1..signals.len());
                (position, &random.choice(&states).unwrap()[position])
            };
            let parts = [part(), part(), part(), part(), part()];
            let goal = parts.map(|(position, value)| format!("{} = {value}", signals[position])).join(" and ");
            let is_reachable =
                states.iter().any(|state| parts.iter().all(|(position, value)| state[*position] == **value));
            let verdict = decide(&program, &format!("not ({goal})"), &[assumed]).unwrap();
            match (verdict.standing, is_reachable) {
                (Standing::Proved, false) => proved += 1,
                (Standing::Fails, true) => reached += 1,
                (standing, _) => panic!("{standing:?} is wrong for not ({goal}), assuming {assumed}, in\n{text}"),
            }
        }
    }
    assert!(proved > 100 && reached > 100, "{proved} proved, {reached} reached");
}
