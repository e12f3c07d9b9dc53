//! Seeded random programs, against an evaluator that just walks their trees.

use std::sync::Arc;

use fastrand::Rng;
use fbdsim::internals::{
    Action, ActionKind, Engine, Language, NodeValues, Options, Program, Reference, Source, compile, scan_with,
};

use super::program;

/// Each is a DINT. `v0` is the input, and the last two count the loops.
const VARIABLES: usize = 7;
const COUNTERS: usize = 2;
/// Long enough for the engine to keep the array in one piece.
const ELEMENTS: usize = 9;
const CALLED: &str = "FUNCTION_BLOCK Tally VAR_INPUT x: DINT; END_VAR VAR_OUTPUT total: DINT; END_VAR
    VAR last: ARRAY[0..8] OF DINT; END_VAR
    IF x = 3 THEN RETURN; END_IF; total := (total * 2 + last[x MOD 9]) MOD 101; last[total MOD 9] := x; END_FUNCTION_BLOCK
    FUNCTION Shift: DINT VAR_INPUT n: DINT; END_VAR VAR_IN_OUT a: ARRAY[0..8] OF DINT; END_VAR
    WHILE n > 0 DO a[n MOD 9] := a[(n + 8) MOD 9]; n := n - 2; Shift := Shift + 1; END_WHILE; END_FUNCTION\n";

enum Expression {
    Number(i32),
    Variable(usize),
    Element(usize),
    Total,
    /// Both are kept small by a MOD.
    Sum(Box<[Expression; 2]>),
}

enum Statement {
    Assign(usize, Expression),
    /// Into the element that a variable chooses.
    Store(usize, Expression),
    StoreAt(usize, Expression),
    Shift(usize, Expression),
    Call(Option<Expression>),
    If(Vec<([Expression; 2], Vec<Statement>)>, Vec<Statement>),
    Case(Expression, [Vec<Statement>; 3]),
    /// The counter, the first value and the step, and the last value.
    For(usize, [i32; 2], Expression, Vec<Statement>),
    /// It counts up to the value, which is worked out for each pass.
    While(usize, Expression, Vec<Statement>),
    Repeat(usize, Expression, Vec<Statement>),
    Leave(Leave),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Leave {
    Exit,
    Continue,
    Return,
}

#[derive(Default)]
struct State {
    variables: [i32; VARIABLES],
    array: [i32; ELEMENTS],
    last: [i32; ELEMENTS],
    x: i32,
    total: i32,
}

impl Expression {
    fn random(random: &mut Rng, depth: u8) -> Self {
        match random.u8(..if depth == 0 { 7 } else { 10 }) {
            0 | 1 => Self::Number(random.i32(0..6)),
            2 => Self::Element(random.usize(..VARIABLES)),
            3 => Self::Total,
            4..7 => Self::Variable(random.usize(..VARIABLES)),
            _ => Self::Sum([(); 2].map(|()| Self::random(random, depth - 1)).into()),
        }
    }

    fn text(&self) -> String {
        match self {
            Self::Number(number) => number.to_string(),
            Self::Variable(n) => format!("v{n}"),
            Self::Element(n) => format!("a[ABS(v{n}) MOD 9]"),
            Self::Total => "t.total".to_owned(),
            Self::Sum(both) => format!("({} + {}) MOD 7", both[0].text(), both[1].text()),
        }
    }

    fn value(&self, state: &State) -> i32 {
        match self {
            Self::Number(number) => *number,
            Self::Variable(n) => state.variables[*n],
            Self::Element(n) => state.array[state.variables[*n].unsigned_abs() as usize % ELEMENTS],
            Self::Total => state.total,
            Self::Sum(both) => (both[0].value(state) + both[1].value(state)) % 7,
        }
    }
}

fn block(random: &mut Rng, depth: u8, loops: usize) -> Vec<Statement> {
    let statement = |random: &mut Rng| {
        let value = Expression::random(random, 2);
        match random.u8(..if depth == 0 { 8 } else { 16 }) {
            0 | 5 => Statement::Store(random.usize(..VARIABLES), value),
            6 if random.bool() => Statement::StoreAt(random.usize(..ELEMENTS), value),
            6 => Statement::Shift(random.usize(1..VARIABLES - COUNTERS), value),
            1 | 2 => Statement::Call(random.bool().then_some(value)),
            3 if loops > 0 && depth < 2 => Statement::Leave(if random.bool() { Leave::Exit } else { Leave::Continue }),
            4 if depth < 2 && random.bool() => Statement::Leave(Leave::Return),
            8..11 => {
                let branch = |random: &mut Rng| {
                    ([(); 2].map(|()| Expression::random(random, 1)), block(random, depth - 1, loops))
                };
                let branches = (0..random.usize(1..4)).map(|_| branch(random)).collect();
                Statement::If(branches, block(random, depth - 1, loops))
            }
            11 => Statement::Case(value, [(); 3].map(|()| block(random, depth - 1, loops))),
            12.. if loops < COUNTERS => {
                let (counter, body) = (VARIABLES - COUNTERS + loops, block(random, depth - 1, loops + 1));
                let last = Expression::Sum([value, Expression::Number(0)].into());
                match random.u8(..4) {
                    0 => Statement::While(counter, last, body),
                    1 => Statement::Repeat(counter, last, body),
                    _ => Statement::For(counter, [random.i32(0..4), random.choice([1, 1, 2, -1]).unwrap()], last, body),
                }
            }
            _ => Statement::Assign(random.usize(1..VARIABLES - COUNTERS), value),
        }
    };
    (0..random.usize(..4) + usize::from(depth == 3) * 3).map(|_| statement(random)).collect()
}

fn text(block: &[Statement]) -> String {
    let line = |statement: &Statement| match statement {
        Statement::Assign(n, value) => format!("v{n} := {}", value.text()),
        Statement::Store(n, value) => format!("{} := {}", Expression::Element(*n).text(), value.text()),
        Statement::Call(x) => format!("t({})", x.as_ref().map_or(String::new(), |x| format!("x := {}", x.text()))),
        Statement::If(branches, otherwise) => {
            let branches =
                branches.iter().map(|([a, b], body)| format!("IF {} < {} THEN\n{}", a.text(), b.text(), text(body)));
            format!("{}ELSE\n{}END_IF", branches.collect::<Vec<_>>().join("ELS"), text(otherwise))
        }
        Statement::Case(selector, [low, some, rest]) => {
            format!("CASE {} OF\n0..1: {}1, 4: {}ELSE {}END_CASE", selector.text(), text(low), text(some), text(rest))
        }
        Statement::StoreAt(at, value) => format!("a[{at}] := {}", value.text()),
        Statement::Shift(n, value) => format!("v{n} := Shift({}, a)", value.text()),
        Statement::For(n, [first, step], last, body) => {
            format!("FOR v{n} := {first} TO ABS({}) BY {step} DO\n{}END_FOR", last.text(), text(body))
        }
        Statement::While(n, last, body) => {
            format!("v{n} := 0; WHILE v{n} < {} DO v{n} := v{n} + 1;\n{}END_WHILE", last.text(), text(body))
        }
        Statement::Repeat(n, last, body) => {
            format!("v{n} := 0; REPEAT v{n} := v{n} + 1;\n{}UNTIL v{n} >= {} END_REPEAT", text(body), last.text())
        }
        Statement::Leave(leave) => format!("{leave:?}"),
    };
    block.iter().map(|statement| line(statement) + ";\n").collect()
}

fn run(block: &[Statement], state: &mut State) -> Result<(), Leave> {
    for statement in block {
        match statement {
            Statement::Assign(n, value) => state.variables[*n] = value.value(state),
            Statement::Store(n, value) => {
                state.array[state.variables[*n].unsigned_abs() as usize % ELEMENTS] = value.value(state)
            }
            Statement::Call(x) => {
                state.x = x.as_ref().map_or(state.x, |x| x.value(state));
                if state.x != 3 {
                    state.total = (state.total * 2 + state.last[state.x as usize % ELEMENTS]) % 101;
                    state.last[state.total as usize % ELEMENTS] = state.x;
                }
            }
            Statement::If(branches, otherwise) => {
                let taken = branches.iter().find(|([a, b], _)| a.value(state) < b.value(state));
                run(taken.map_or(otherwise, |(_, body)| body), state)?;
            }
            Statement::Case(selector, [low, some, rest]) => match selector.value(state) {
                0..=1 => run(low, state)?,
                4 => run(some, state)?,
                _ => run(rest, state)?,
            },
            Statement::StoreAt(at, value) => state.array[*at] = value.value(state),
            Statement::Shift(n, value) => {
                let places = (1..=value.value(state).max(0) as usize).rev().step_by(2);
                places.clone().for_each(|at| state.array[at % ELEMENTS] = state.array[(at + 8) % ELEMENTS]);
                state.variables[*n] = places.count() as i32;
            }
            Statement::For(n, [first, step], last, body) => {
                state.variables[*n] = *first;
                while (last.value(state).abs() - state.variables[*n]) * step >= 0 && goes_on(body, state)? {
                    state.variables[*n] += step;
                }
            }
            Statement::While(n, last, body) | Statement::Repeat(n, last, body) => {
                state.variables[*n] = 0;
                let is_repeat = matches!(statement, Statement::Repeat(..));
                while (is_repeat && state.variables[*n] == 0) || state.variables[*n] < last.value(state) {
                    state.variables[*n] += 1;
                    if !goes_on(body, state)? {
                        break;
                    }
                }
            }
            Statement::Leave(leave) => return Err(*leave),
        }
    }
    Ok(())
}

fn goes_on(body: &[Statement], state: &mut State) -> Result<bool, Leave> {
    match run(body, state) {
        Err(Leave::Return) => Err(Leave::Return),
        ended => Ok(ended != Err(Leave::Exit)),
    }
}

fn programs() -> impl Iterator<Item = (Rng, Vec<Statement>, Arc<Program>, String)> {
    (0..std::env::var("FBDSIM_SEEDS").map_or(100, |count| count.parse().unwrap())).map(|seed| {
        let mut random = Rng::with_seed(seed);
        let body = block(&mut random, 3, 0);
        let variables = "v0, v1, v2, v3, v4, v5, v6: DINT; a: ARRAY[0..8] OF DINT; t: Tally; seen: DINT;";
        let text = CALLED.to_owned() + &program(variables, &format!("seen := t.total;\n{}", text(&body)));
        let compiled = compile(
            Source { language: Language::St, ..Source::new("p.st", &text) },
            &|_, _| Ok(None),
            &Options::default(),
        );
        (
            random,
            body,
            Arc::new(compiled.unwrap_or_else(|error| panic!("{error}\n{text}"))),
            format!("seed {seed}\n{text}"),
        )
    })
}

/// It runs for long enough that most loops become machine code.
#[test]
fn a_program_runs_as_a_walk_of_its_tree_does() {
    for (mut random, body, program, text) in programs() {
        let paths = (0..VARIABLES).map(|n| format!("v{n}")).chain(["a".into(), "t.total".into()]);
        let probes: Vec<_> = paths.map(|path| program.probe(&path).unwrap()).collect();
        let (mut engine, mut state, input) =
            (Engine::new(program.clone(), 0), State::default(), program.target("v0").unwrap());
        for scan in 0..1200 {
            state.variables[0] = random.i32(0..7);
            let value = program.value(&state.variables[0].to_string(), &input.ty).ok();
            scan_with(&mut engine, &[Action::new(ActionKind::Set, input.clone(), value).unwrap()]);
            _ = run(&body, &mut state);
            let samples = probes.iter().flat_map(|probe| probe.samples(&engine));
            let ours: Vec<_> = samples.map(|sample| Some(sample.bits as i32).filter(|_| !sample.is_bad)).collect();
            let right = state.variables.into_iter().chain(state.array).chain([state.total]);
            assert_eq!(ours, Vec::from_iter(right.map(Some)), "scan {scan}, {text}");
        }
    }
}

#[test]
fn loops_and_arrays_agree_with_the_reference_through_bad_values_forces_and_rewinding() {
    for (mut random, _, program, text) in programs() {
        let (flow, mut engine, mut reference) =
            (&program.dataflow, Engine::new(program.clone(), 0), Reference::new(&program, 0));
        let mut earlier = (engine.snapshot(), reference.stored.clone());
        for scan in 0..40 {
            for (id, node) in flow.nodes().filter(|(_, node)| node.op.is_state()) {
                if random.u8(..8) == 0 {
                    let stored = &mut reference.stored[id as usize];
                    (stored.bits, stored.is_bad) = (node.repr.wrap(random.i128(0..7)), random.u8(..12) == 0);
                    engine.store(id, *stored);
                }
            }
            let node = random.u32(..flow.len() as u32);
            match random.u8(..8) {
                0 => engine.update_overrides(&[node], |_, imposed| imposed.is_bad = true),
                1 => engine.update_overrides(&[node], |_, imposed| imposed.forced = Some(1)),
                2 => earlier = (engine.snapshot(), reference.stored.clone()),
                3 => {
                    engine.restore(&earlier.0);
                    reference.stored.clone_from(&earlier.1);
                }
                _ => {}
            }
            reference.overrides.clone_from(engine.overrides());
            engine.scan();
            reference.scan();
            for (id, node) in flow.nodes() {
                assert_eq!(engine.sample(id), reference.samples[id as usize], "{node:?} in scan {scan}, {text}");
            }
        }
    }
}
