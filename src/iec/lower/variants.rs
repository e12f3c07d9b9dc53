//! Functions that give another value in a dialect than the built-in block does. A value that the home tool defines is
//! good, so where ours would fail, these do not. Each is a small network, which opens like any macro.

use super::functions::Form;
use super::operand::{constant, conversion, select, zero};
use crate::iec::dialect::Rules;
use crate::model::Role;
use crate::model::network::{Application, Network, NetworkNode, NodeKind, Term};
use crate::source::Span;
use crate::value::{Name, Scalar, Style, Type, Value};

pub struct Variant {
    /// What it does otherwise, as its help.
    doc: &'static str,
    /// The result, from the pins.
    pub result: Term,
    /// Its ENO, from the call's arguments, if it can fail at home.
    pub succeeds: Option<Term>,
    /// Whether an operator differs from the function of the same name.
    is_operator: bool,
}

impl Variant {
    /// None where the built-in block does as the tool does.
    pub fn of(call: &Application, form: Form, rules: &Rules) -> Option<Self> {
        let (name, t) = (call.block.name.as_str(), &call.typing.t);
        let pins: Vec<_> = (0..call.arguments.len()).map(Term::node).collect();
        let fixed = |at: usize| call.arguments[at].as_literal().and_then(Value::as_f64);
        let (scalar, result) = (t.as_scalar(), call.result_type().as_scalar());
        let is_real = scalar.is_some_and(Scalar::is_real);
        let variant = |doc, result| Some(Self { doc, result, succeeds: None, is_operator: false });
        match name {
            "DIV" | "MOD" if fixed(1).is_some_and(|divisor| divisor != 0.0) => None,
            "DIV" | "MOD" if rules.defines_zero_division && (name == "MOD" || form != Form::Operator) => {
                let succeeds = (name == "DIV").then(|| Term::operator("NE", t, [call.arguments[1].clone(), zero(t)]));
                Some(Self { succeeds, ..variant("A divisor of 0 gives 0.", quotient(name, t, &pins, zero(t))?)? })
            }
            "DIV" if is_real => {
                let unbounded = Term::operator("MUL", t, [pins[0].clone(), real(t, f64::INFINITY)?]);
                let doc = "A divisor of 0 gives an infinity, or NaN.";
                Some(Self {
                    is_operator: rules.defines_zero_division,
                    ..variant(doc, quotient(name, t, &pins, unbounded)?)?
                })
            }
            "SQRT" | "LN" | "LOG" | "EXP" | "ASIN" | "ACOS" | "EXPT" => {
                variant("With no finite result it gives an infinity, or NaN.", unbounded(name, t, &pins)?)
            }
            "SHR" if rules.shifts_in_the_sign && scalar?.repr().is_signed() => {
                let inverted = |term: Term| Some(Term::operator("SUB", t, [constant(scalar?, -1), term]));
                let shifted = |term: Term| {
                    Term::Apply(Box::new(Application { arguments: vec![term, pins[1].clone()], ..call.clone() }))
                };
                let is_negative = Term::operator("LT", t, [pins[0].clone(), zero(t)]);
                let with_sign = inverted(shifted(inverted(pins[0].clone())?))?;
                variant("The sign is shifted in.", select(is_negative, t, shifted(pins[0].clone()), with_sign))
            }
            "MUX" if fixed(0).is_some_and(|k| (0.0..(pins.len() - 1) as f64).contains(&k)) => None,
            "MUX" => Some(multiplexer(call, &pins, rules)),
            "LIMIT"
                if rules.limit_tests_the_least_first
                    && fixed(0).zip(fixed(2)).is_none_or(|(least, most)| least > most) =>
            {
                let [least, value, most] = [0, 1, 2].map(|at| pins[at].clone());
                let is_above = Term::operator("GT", t, [value.clone(), least.clone()]);
                variant(
                    "MN wins unless IN is above it.",
                    select(is_above, t, least, Term::call("MIN", t, [value, most])),
                )
            }
            "REPLACE" if rules.replace_is_limited => {
                let (long, mut arguments) = (Type::of(Scalar::Lint), pins.clone());
                arguments[1] = Term::call("LEFT", t, &pins[1..3]);
                let least = Term::call("MIN", &long, &call.arguments[2..]);
                let succeeds = Some(Term::operator("GE", &long, [least, zero(&long)]));
                Some(Self {
                    succeeds,
                    ..variant("It puts in no more than L characters.", Term::call(name, t, arguments))?
                })
            }
            "BCD_TO_INT" if rules.has_bcd_of_util => {
                let (bits, int) = (Type::of(Scalar::Lword), Type::of(Scalar::Int));
                let again = Term::call("TO_BCD_LWORD", t, [Term::call("BCD_TO_ULINT", t, &pins[..])]);
                let is_valid = Term::operator("EQ", &bits, [again, pins[0].clone()]);
                let number = select(is_valid, &int, constant(Scalar::Int, -1), Term::call(name, t, pins));
                variant("A digit above 9 gives -1.", number)
            }
            _ if name.contains("STRING") && rules.text_style == Style::Openplc => {
                let (doc, result) = as_text_in_openplc(call, pins)?;
                variant(doc, result)
            }
            _ if name.contains("REAL_TO_") && result.is_some_and(|to| to.is_integer() || to.is_bit_string()) => {
                let from = if name.starts_with('L') { Scalar::Lreal } else { Scalar::Real };
                let (doc, result) = rounded(pins[0].clone(), from, result?, rules)?;
                variant(doc, result)
            }
            _ => None,
        }
    }

    /// Whether the two dialects work the call out in different ways.
    pub fn differs(call: &Application, form: Form, rules: [&Rules; 2]) -> bool {
        let [one, other] = rules.map(|rules| Self::of(call, form, rules).map(|variant| variant.doc));
        one != other
    }

    /// It tells the variants of one project apart.
    pub fn name(&self, call: &Application, rules: &Rules) -> Name {
        let mut parts = vec![call.block.name.to_string()];
        parts.extend(self.is_operator.then(|| "operator".to_owned()));
        parts.extend(call.block.is_generic().then(|| call.typing.t.to_string()));
        parts.extend((call.typing.integer != Scalar::Dint).then(|| format!("by_{}", call.typing.integer.name())));
        parts.extend(call.block.more.is_some().then(|| (call.arguments.len() - 1).to_string()));
        Name::new(&format!("{}_{}", parts.join("_").replace(['`', '[', ']'], ""), rules.suffix))
    }

    /// It has the pins of the built-in block.
    pub fn into_network(self, name: Name, call: &Application) -> Network {
        let node = |name, role, ty, kind| NetworkNode { ty: Some(ty), ..NetworkNode::new(name, role, kind) };
        let types = (0..call.arguments.len()).filter_map(|at| Some((at, call.typing.of(call.block.pin(at)?.ty))));
        let mut nodes: Vec<_> =
            types.map(|(at, ty)| node(call.block.pin_name(at), Role::Input, ty, NodeKind::Input)).collect();
        nodes.push(node(Name::new("OUT"), Role::Output, call.result_type(), NodeKind::of_term(self.result)));
        let doc = format!("{}, as in its home tool. {}", call.block.name, self.doc);
        Network { doc, ..Network::new(name, Span::NOWHERE, nodes) }
    }
}

fn real(ty: &Type, value: f64) -> Option<Term> {
    ty.as_scalar().map(|scalar| Term::Literal(Value::scalar(scalar, scalar.repr().real_bits(value))))
}

/// It never divides by 0, so that nothing in it turns bad.
fn quotient(name: &str, t: &Type, pins: &[Term], instead: Term) -> Option<Term> {
    let is_zero = Term::operator("EQ", t, [pins[1].clone(), zero(t)]);
    let divisor = select(is_zero.clone(), t, pins[1].clone(), constant(t.as_scalar()?, 1));
    Some(select(is_zero, t, Term::operator(name, t, [pins[0].clone(), divisor]), instead))
}

/// What the C library gives where the result is not finite. It is bad only if an argument is.
fn unbounded(name: &str, t: &Type, pins: &[Term]) -> Option<Term> {
    let (nan, sign) = (real(t, f64::NAN)?, |comparison| Term::operator(comparison, t, [pins[0].clone(), zero(t)]));
    let instead = match name {
        "LN" | "LOG" => select(sign("EQ"), t, nan, real(t, f64::NEG_INFINITY)?),
        "EXP" | "EXPT" => select(sign("GE"), t, nan, real(t, f64::INFINITY)?),
        _ => nan,
    };
    let came_bad: Vec<_> = pins.iter().map(|pin| Term::call("IS_BAD", t, [pin.clone()])).collect();
    let value = Term::call("SUBSTITUTE", t, [Term::call(name, t, pins), instead]);
    Some(Term::call("MARK_BAD", t, [value, Term::call("OR", &Type::BOOL, came_bad)]))
}

/// A conversion to or from STRING.
fn as_text_in_openplc(call: &Application, pins: Vec<Term>) -> Option<(&'static str, Term)> {
    let from = call.typing.of(call.block.inputs[0].ty);
    let differs =
        |ty: Scalar| ty.is_bit_string() || ty.is_real() || [Scalar::Time, Scalar::Tod, Scalar::Dt].contains(&ty);
    Some(match call.result_type().as_scalar() {
        None if differs(from.as_scalar()?) => ("The text has OpenPLC's form.", Term::call("TEXT_OpenPLC", &from, pins)),
        Some(Scalar::Bool) => ("`1` is TRUE too.", Term::call("TRUTH_OpenPLC", &from, pins)),
        Some(to) if to.is_integer() || to.is_bit_string() => {
            let integer = conversion(Term::call("INTEGER_OpenPLC", &from, pins), Scalar::Lint, to);
            ("Spaces, commas and signs between the digits are passed over.", integer)
        }
        _ => return None,
    })
}

fn multiplexer(call: &Application, pins: &[Term], rules: &Rules) -> Variant {
    let (t, unsigned) = (&call.typing.t, Type::of(Scalar::Ulint));
    let (position, last) =
        (|k: &Term| conversion(k.clone(), call.typing.integer, Scalar::Ulint), pins.len() as i128 - 2);
    let fits = |k: &Term| Term::operator("LE", &unsigned, [position(k), constant(Scalar::Ulint, last)]);
    let mut chosen = Application { arguments: pins.to_vec(), ..call.clone() };
    chosen.arguments[0] = Term::call("MIN", &unsigned, [position(&pins[0]), constant(Scalar::Ulint, last)]);
    chosen.typing.integer = Scalar::Ulint;
    let chosen = Term::Apply(Box::new(chosen));
    let (doc, result, succeeds) = match rules.mux_takes_the_last {
        true => ("A K out of range gives the last input.", chosen, None),
        false => {
            ("A K out of range gives 0.", select(fits(&pins[0]), t, zero(t), chosen), Some(fits(&call.arguments[0])))
        }
    };
    Variant { doc, result, succeeds, is_operator: false }
}

fn rounded(value: Term, from: Scalar, to: Scalar, rules: &Rules) -> Option<(&'static str, Term)> {
    let long = Type::of(Scalar::Lreal);
    if rules.rounds_half_away_from_zero {
        let value = conversion(value, from, Scalar::Lreal);
        let raised = Term::operator("ADD", &long, [Term::call("ABS", &long, [value.clone()]), real(&long, 0.5)?]);
        let size = Term::call("FLOOR", &long, [raised]);
        let is_negative = Term::operator("LT", &long, [value, zero(&long)]);
        let whole = select(is_negative, &long, size.clone(), Term::operator("NEG", &long, [size]));
        return Some(("A half is rounded away from 0.", conversion(whole, Scalar::Lreal, to)));
    }
    let (value, wide) = match to.repr().is_signed() {
        true => (value, Scalar::Lint),
        false => (Term::call("MAX", &from.into(), [value, zero(&from.into())]), Scalar::Ulint),
    };
    let result = conversion(conversion(value, from, wide), wide, to);
    (rules.wraps_converted_reals && to != Scalar::Lint).then_some(("A value out of range wraps around.", result))
}
