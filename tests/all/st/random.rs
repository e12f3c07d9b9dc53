//! Seeded random programs, against an evaluator that just walks their trees.

use fastrand::Rng;
use fbdsim::Simulator;

use super::program;
use crate::support::Folder;

/// Each is a DINT. `v0` is the input, and the last two count the loops.
const VARIABLES: usize = 7;
const COUNTERS: usize = 2;
const TALLY: &str = "FUNCTION_BLOCK Tally VAR_INPUT x: DINT; END_VAR VAR_OUTPUT total: DINT; END_VAR
    IF x = 3 THEN RETURN; END_IF; total := (total * 2 + x) MOD 101; END_FUNCTION_BLOCK\n";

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
    Call(Option<Expression>),
    If(Vec<([Expression; 2], Vec<Statement>)>, Vec<Statement>),
    Case(Expression, [Vec<Statement>; 3]),
    For(usize, [i32; 3], Vec<Statement>),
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
    array: [i32; 3],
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
            Self::Element(n) => format!("a[ABS(v{n}) MOD 3]"),
            Self::Total => "t.total".to_owned(),
            Self::Sum(both) => format!("({} + {}) MOD 7", both[0].text(), both[1].text()),
        }
    }

    fn value(&self, state: &State) -> i32 {
        match self {
            Self::Number(number) => *number,
            Self::Variable(n) => state.variables[*n],
            Self::Element(n) => state.array[state.variables[*n].unsigned_abs() as usize % 3],
            Self::Total => state.total,
            Self::Sum(both) => (both[0].value(state) + both[1].value(state)) % 7,
        }
    }
}

fn block(random: &mut Rng, depth: u8, loops: usize) -> Vec<Statement> {
    let statement = |random: &mut Rng| {
        let value = Expression::random(random, 2);
        match random.u8(..if depth == 0 { 8 } else { 14 }) {
            0 => Statement::Store(random.usize(..VARIABLES), value),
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
                let range = [random.i32(0..4), random.i32(0..4), random.choice([1, 1, 2, -1]).unwrap()];
                Statement::For(VARIABLES - COUNTERS + loops, range, block(random, depth - 1, loops + 1))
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
        Statement::For(n, [first, last, step], body) => {
            format!("FOR v{n} := {first} TO {last} BY {step} DO\n{}END_FOR", text(body))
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
                state.array[state.variables[*n].unsigned_abs() as usize % 3] = value.value(state)
            }
            Statement::Call(x) => {
                state.x = x.as_ref().map_or(state.x, |x| x.value(state));
                if state.x != 3 {
                    state.total = (state.total * 2 + state.x) % 101;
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
            Statement::For(n, [first, last, step], body) => {
                state.variables[*n] = *first;
                while (last - state.variables[*n]) * step >= 0 {
                    match run(body, state) {
                        Err(Leave::Exit) => break,
                        Err(Leave::Return) => return Err(Leave::Return),
                        _ => state.variables[*n] += step,
                    }
                }
            }
            Statement::Leave(leave) => return Err(*leave),
        }
    }
    Ok(())
}

#[test]
fn a_program_runs_as_a_walk_of_its_tree_does() {
    let names: Vec<_> = (0..VARIABLES).map(|n| format!("v{n}")).collect();
    let variables = format!("{}: DINT; a: ARRAY[0..2] OF DINT; t: Tally; seen: DINT;", names.join(", "));
    let folder = Folder::with(&[]);
    for seed in 0..std::env::var("FBDSIM_SEEDS").map_or(150, |count| count.parse().unwrap()) {
        let (mut random, mut state) = (Rng::with_seed(seed), State::default());
        let body = block(&mut random, 3, 0);
        let source = TALLY.to_owned() + &program(&variables, &format!("seen := t.total;\n{}", text(&body)));
        std::fs::write(folder.path("p.st"), &source).unwrap();
        let mut simulator = Simulator::open(folder.path("p.st")).unwrap_or_else(|error| panic!("{error}\n{source}"));
        for scan in 0..25 {
            state.variables[0] = random.i32(0..7);
            simulator.set("v0", state.variables[0]).unwrap();
            simulator.scan();
            _ = run(&body, &mut state);
            let paths = names.iter().map(String::as_str).chain(["a[0]", "a[1]", "a[2]", "t.total"]);
            let readings = paths.map(|path| simulator.read(path).unwrap());
            let ours: Vec<_> = readings.map(|reading| reading.as_i64().filter(|_| !reading.is_bad())).collect();
            let right = state.variables.into_iter().chain(state.array).chain([state.total]);
            assert_eq!(ours, Vec::from_iter(right.map(|it| Some(it.into()))), "seed {seed}, scan {scan}:\n{source}");
        }
    }
}
