//! Seeded random diagrams, and random things to do to them.

use std::fmt::Write;

use fastrand::Rng;

use crate::circuit::NodeId;
use crate::compile::Program;
use crate::model::{ActionKind, Role, Target};
use crate::simulator::Action;
use crate::source::SignalPath;
use crate::value::{Scalar, Type, Value};

const TYPES: [&str; 8] = ["BOOL", "INT", "DINT", "USINT", "DWORD", "REAL", "LREAL", "TIME"];
const NUMBERS: [&str; 5] = ["INT", "DINT", "USINT", "REAL", "LREAL"];
/// Enough for the engine's vector lanes, with some left over.
const LANES: usize = 37;

/// In a pattern `{T}` is a wire of the box's own type, `{N}` one of some number type, and `{INT}` one of that type.
const ANY: [&str; 6] = [
    "SEL({BOOL}, {T}, {T})",
    "MUX({INT}, {T}, {T}, {T})",
    "HOLD(IN: {T}, LD: {BOOL})",
    "MARK_BAD({T}, {BOOL})",
    "SUBSTITUTE({T}, {T})",
    "DELAY({T})",
];
const LOGIC: [&str; 12] = [
    "AND({BOOL}, not {BOOL})",
    "OR({BOOL}, {BOOL}, {BOOL})",
    "XOR({BOOL}, {BOOL})",
    "RS({BOOL}, {BOOL})",
    "SR({BOOL}, {BOOL})",
    "R_TRIG({BOOL})",
    "F_TRIG({BOOL})",
    "TOGGLE({BOOL})",
    "LT({N}, {N})",
    "GE({N}, {N})",
    "EQ({DWORD}, {DWORD})",
    "IS_BAD({N})",
];
const ARITHMETIC: [&str; 8] = [
    "ADD({T}, {T}, 1)",
    "SUB({T}, {T})",
    "MUL({T}, {T})",
    "DIV({T}, {T})",
    "MOD({T}, {T})",
    "MIN({T}, {T})",
    "LIMIT(1, {T}, 90)",
    "{T} * 3 + {T}",
];
const BITS: [&str; 4] = ["AND({T}, {T})", "XOR({T}, 16#F0F1)", "SHL({T}, {INT})", "ROR({T}, {INT})"];
const TIMES: [&str; 2] = ["ADD({T}, {T})", "CLOCK()"];

/// A diagram with feedback, EN, `every`, nested macros, arrays of instances and bad quality.
pub fn diagram(seed: u64) -> String {
    let mut writer = Writer { rng: Rng::with_seed(seed), text: String::new(), macros: Vec::new(), types: Vec::new() };
    for number in 0..3 {
        _ = writeln!(writer.text, "block M{number} {{");
        writer.body(5);
        _ = writeln!(writer.text, "    out result = s4\n}}");
        writer.macros.push(writer.types[4]);
    }
    writer.text += "diagram Random {\n    command kick\n    command load: INT\n    seeded = MOD(SEED, 7)\n";
    TYPES.iter().for_each(|ty| _ = writeln!(writer.text, "    in many_{ty}: {ty}[{LANES}]"));
    writer.body(14);
    (0..3).for_each(|number| writer.array(number));
    writer.text + "    kicks = CTU(CU: kick, R: load, PV: load.value) every T#30ms\n    out count = kicks.CV\n}\n"
}

struct Writer {
    rng: Rng,
    text: String,
    /// The output type of each macro so far.
    macros: Vec<&'static str>,
    /// The type of each signal in the body that is being written.
    types: Vec<&'static str>,
}

impl Writer {
    fn one_of(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    fn body(&mut self, signals: usize) {
        TYPES.iter().for_each(|ty| _ = writeln!(self.text, "    in in_{ty}: {ty}"));
        self.types = (0..signals).map(|_| if self.rng.u8(..3) == 0 { "BOOL" } else { self.one_of(&TYPES) }).collect();
        (0..signals).for_each(|signal| self.statement(signal));
    }

    fn statement(&mut self, signal: usize) {
        let ty = self.types[signal];
        let role = if self.types.len() > 5 { "out " } else { "" };
        let value = match (ty, self.rng.u8(..4)) {
            ("BOOL" | "TIME", 0) => {
                let pattern = format!("{}({{BOOL}}, T#{}ms)", self.one_of(&["TON", "TOF", "TP"]), self.rng.u8(..60));
                self.helper(signal, &pattern, if ty == "BOOL" { "Q" } else { "ET" })
            }
            ("INT" | "DINT", 0) => self.helper(signal, "CTUD(CU: {BOOL}, CD: {BOOL}, LD: {BOOL}, PV: {T})", "CV"),
            _ => {
                let pattern = self.pattern(ty);
                self.call(signal, &pattern)
            }
        };
        _ = writeln!(self.text, "    {role}s{signal}: {ty} = {value}");
    }

    /// Writes a box with several outputs, and gives one of them.
    fn helper(&mut self, signal: usize, pattern: &str, pin: &str) -> String {
        let call = self.call(signal, pattern);
        _ = writeln!(self.text, "    box{signal} = {call}");
        format!("box{signal}.{pin}")
    }

    fn pattern(&mut self, ty: &str) -> String {
        match (self.macros.iter().rposition(|output| *output == ty), self.rng.u8(..6), ty) {
            (Some(number), 0 | 1, _) => format!("M{number}({})", TYPES.map(|ty| format!("{{{ty}}}")).join(", ")),
            (_, 2, _) => self.one_of(&ANY).into(),
            (_, 3, "INT" | "USINT") => format!("REAL_TO_{ty}({{REAL}})"),
            (_, 3, "REAL" | "LREAL") => self.one_of(&["SQRT({T})", "MOVE({INT})"]).into(),
            (.., "BOOL") => self.one_of(&LOGIC).into(),
            (.., "DWORD") => self.one_of(&BITS).into(),
            (.., "TIME") => self.one_of(&TIMES).into(),
            _ => self.one_of(&ARITHMETIC).into(),
        }
    }

    fn call(&mut self, signal: usize, pattern: &str) -> String {
        let mut call = match (pattern.strip_suffix(')').filter(|open| !open.ends_with('(')), self.rng.u8(..8)) {
            (Some(open), 0) => format!("{open}, EN: {{BOOL}})"),
            // Inside a slow box only multiples of its period will do.
            (Some(_), 1) => format!("{pattern} every MUL_TIME(PERIOD(), {})", self.rng.u8(2..5)),
            _ => pattern.to_owned(),
        };
        call = call.replace("{T}", &format!("{{{}}}", self.types[signal]));
        call = call.replace("{N}", &format!("{{{}}}", self.one_of(&NUMBERS)));
        for ty in TYPES {
            while call.contains(&format!("{{{ty}}}")) {
                call = call.replacen(&format!("{{{ty}}}"), &self.wire(signal, ty), 1);
            }
        }
        call
    }

    /// A signal that does not come before `reader` is read through `prev`.
    fn wire(&mut self, reader: usize, ty: &str) -> String {
        let fitting: Vec<_> = (0..self.types.len()).filter(|signal| self.types[*signal] == ty).collect();
        match fitting.get(self.rng.usize(..=fitting.len())) {
            Some(signal) if *signal < reader => format!("s{signal}"),
            Some(signal) => format!("prev s{signal}"),
            None => format!("in_{ty}"),
        }
    }

    fn array(&mut self, number: usize) {
        let pins = TYPES.map(|ty| match self.rng.u8(..4) {
            0 | 1 if ty == self.macros[number] => format!("prev lanes{number}[wrap n - 1]"),
            0 => self.wire(usize::MAX, ty),
            _ => format!("many_{ty}[n]"),
        });
        let enable = self.one_of(&["", "", ", EN: many_BOOL[wrap n + 1]"]);
        _ = writeln!(self.text, "    lanes{number}[n < {LANES}] = M{number}({}{enable})", pins.join(", "));
        _ = writeln!(self.text, "    out picked{number} = lanes{number}[in_INT]");
    }
}

/// Sets and sends inputs, and forces and marks a few signals at any depth. It suits any program.
pub struct Operator {
    rng: Rng,
    inputs: Vec<SignalPath>,
    wires: Vec<SignalPath>,
}

impl Operator {
    pub fn new(program: &Program, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let inputs = program.top.pins(Role::Input).map(|input| input.name.clone().into()).collect();
        let named = std::iter::repeat_with(|| program.top.site(rng.u32(..program.dataflow.len() as NodeId)).signal());
        let wires = named.flatten().map(|(path, ..)| path).take(6).collect();
        Self { rng, inputs, wires }
    }

    /// None if the signal that it chose is not in this program.
    pub fn action(&mut self, program: &Program) -> Option<Action> {
        let (paths, verbs) = match self.rng.u8(..4) {
            0 => {
                (&self.wires, &[ActionKind::Force, ActionKind::Release, ActionKind::MarkBad, ActionKind::MarkGood][..])
            }
            _ => (&self.inputs, &[ActionKind::Set, ActionKind::Send][..]),
        };
        let target: Target = program.target_at(self.rng.choice(paths)?)?;
        let possible: Vec<_> =
            verbs.iter().filter_map(|verb| Some((*verb, target.operand_type(*verb).ok()?))).collect();
        let (verb, ty) = self.rng.choice(possible)?;
        Action::new(verb, target, ty.map(|ty| self.value(ty))).ok()
    }

    fn value(&mut self, ty: Type) -> Value {
        let mut leaf = |scalar: Scalar| match (scalar, scalar.repr(), self.rng.u8(..6)) {
            (Scalar::Bool, ..) => self.rng.bool().into(),
            (_, repr, 0) if repr.is_real() => repr.real_bits([0.0, -0.0, 1e30, f64::INFINITY][self.rng.usize(..4)]),
            (_, repr, _) if repr.is_real() => repr.real_bits(self.rng.f64() * 40.0 - 8.0),
            (_, repr, 0) => repr.wrap(self.rng.i32(..).into()),
            (_, repr, _) => repr.wrap(self.rng.i128(-1..5)),
        };
        let atoms = ty.atoms().into_iter();
        let leaves = atoms.flat_map(|atom| atom.ty.as_scalar().map_or(atom.ty.default_leaves(), |ty| vec![leaf(ty)]));
        Value { leaves: leaves.collect(), ty }
    }
}
