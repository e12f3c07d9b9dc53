//! The functions of the standard: which type each call works in, and what it gives.

use super::operand::{Operand, TypeOrigin, all, constant, conversion, zero};
use crate::iec::dialect::Rules;
use crate::iec::problem::{Checked, Problem};
use crate::model::network::{Application, Term};
use crate::primitives::{self, Class, PinType, Primitive};
use crate::source::Code;
use crate::value::{Kind, Name, Number, Scalar, Type, Value};

/// The standard's functions, each a built-in block of the same name. Our other built-in blocks must never stand in for a library's.
pub const FUNCTIONS: &str = "AND OR XOR NOT MOVE SEL MUX MIN MAX LIMIT EQ NE LT LE GT GE ADD SUB MUL DIV MOD NEG ABS EXPT \
                         SQRT LN LOG EXP SIN COS TAN ASIN ACOS ATAN TRUNC SHL SHR ROL ROR";
const ARITHMETIC: [&str; 6] = ["ADD", "SUB", "MUL", "DIV", "MOD", "NEG"];

#[derive(Clone, Copy)]
pub enum Function {
    BuiltIn(&'static Primitive),
    /// From the first type, or else from that of the wire.
    Conversion(Option<Scalar>, Scalar),
}

/// How a function is called.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Box,
    /// In an expression, by its name.
    Call,
    Operator,
}

pub struct FunctionCall<'a> {
    pub rules: &'a Rules,
    pub form: Form,
    /// What messages call it.
    pub who: &'a str,
    /// The type of the one variable that the result goes to, if that is known.
    pub wanted: Option<&'a Type>,
}

/// Splits the type off a name such as `ADD_INT` or `CTU_DINT`.
pub fn untyped(name: &str) -> (&str, Option<Scalar>) {
    name.rsplit_once('_').and_then(|(stem, ty)| Some((stem, Some(Scalar::named(ty)?)))).unwrap_or((name, None))
}

pub fn built_in(name: &str, among: &str) -> Option<&'static Primitive> {
    among.split(' ').any(|known| known == name).then(|| primitives::named(&Name::new(name)))?
}

pub fn named(name: &str) -> Option<Function> {
    let name = name.to_ascii_uppercase();
    let (stem, ty) = untyped(&name);
    if let Some((from, to)) = stem.strip_suffix("TO").zip(ty) {
        let from = if ["", "ANY_"].contains(&from) { None } else { Some(Scalar::named(from.strip_suffix('_')?)?) };
        return Some(Function::Conversion(from, to));
    }
    // Some tools add the number of inputs too, as in AND2_BOOL.
    let stem = if ty.is_some() { stem.trim_end_matches(|c: char| c.is_ascii_digit()) } else { stem };
    let stem = if ["MULTIME", "DIVTIME"].contains(&stem) { &stem[..3] } else { stem };
    built_in(stem, FUNCTIONS).map(Function::BuiltIn)
}

/// The error for a function that the standard or CODESYS has and fbdsim does not.
pub fn lacking(function: &Name) -> Option<Problem> {
    let name = function.as_str().to_ascii_uppercase();
    let has_word = |words: &[&str]| name.split('_').any(|word| words.contains(&word)) && name.contains("TO_");
    let kind = match name.as_str() {
        "ADR" | "REF" | "SIZEOF" | "__NEW" => "pointers and memory functions",
        "LEN" | "LEFT" | "RIGHT" | "MID" | "CONCAT" | "INSERT" | "DELETE" | "REPLACE" | "FIND" => "string functions",
        _ if has_word(&["STRING", "WSTRING"]) => "string functions",
        _ if has_word(&["DATE", "DT", "TOD", "DAY"]) => "dates and times of day",
        _ if has_word(&["BCD"]) => "BCD conversions",
        _ => return None,
    };
    Some(Problem::unsupported(format_args!("{kind}, such as `{function}`")))
}

impl Function {
    /// The type of its result, if that is the same whatever it is given.
    pub fn fixed_type(self) -> Option<Type> {
        match self {
            Self::BuiltIn(primitive) if let PinType::Is(scalar) = primitive.outputs[0].ty => Some(scalar.into()),
            Self::BuiltIn(_) => None,
            Self::Conversion(_, to) => Some(to.into()),
        }
    }
}

impl FunctionCall<'_> {
    /// `inputs` are named as the file names them, and `None` where they have no wire. The term of the result is a call
    /// of a built-in block, or else what a MOVE or a conversion to the same type was given.
    pub fn apply(&self, function: Function, inputs: Vec<(Name, Option<Operand>)>) -> Checked<Operand> {
        if inputs.iter().flat_map(|(_, wire)| wire).any(Operand::is_faulty) {
            return Ok(Operand::faulty());
        }
        match function {
            Function::BuiltIn(primitive) => self.built_in(primitive, self.in_pin_order(primitive, inputs)?),
            Function::Conversion(from, to) => {
                let value =
                    inputs.into_iter().find_map(|(_, wire)| wire).unwrap_or(Operand::number(Number::Integer(0)));
                let from = from.or(value.ty.as_scalar()).unwrap_or(Scalar::Dint);
                let term = value.fitted(&from.into(), || self.who.to_owned())?;
                Ok(Operand::new(self.conversion(term, from, to), to.into()))
            }
        }
    }

    /// CODESYS calls the pins In1, In2 and so on whatever they are, so names count only if they all make sense.
    fn in_pin_order(
        &self,
        primitive: &Primitive,
        mut inputs: Vec<(Name, Option<Operand>)>,
    ) -> Checked<Vec<Option<Operand>>> {
        let fixed = primitive.inputs.len();
        let positions: Option<Vec<_>> = inputs.iter().map(|(name, _)| primitive.pin_position(name)).collect();
        let mut wires: Vec<Option<Operand>> = Vec::new();
        match positions.filter(|positions| primitive.more.is_none() || (0..fixed).all(|pin| positions.contains(&pin))) {
            Some(positions) if primitive.more.is_none() => {
                wires.resize(fixed, None);
                positions.into_iter().zip(inputs).for_each(|(position, (_, wire))| wires[position] = wire);
            }
            named => {
                if named.is_some() {
                    inputs.sort_by_cached_key(|(name, _)| primitive.pin_position(name));
                }
                // MUX chooses by position, so its inputs keep their places.
                let stays =
                    |at: usize, wire: &Option<Operand>| at < fixed || wire.is_some() || primitive.name.is("MUX");
                wires.extend(
                    inputs
                        .into_iter()
                        .enumerate()
                        .filter(|(at, (_, wire))| stays(*at, wire))
                        .map(|(_, (_, wire))| wire),
                );
            }
        }
        wires.resize(wires.len().max(fixed + usize::from(primitive.more.is_some())), None);
        if wires.len() > fixed && primitive.more.is_none() && !is_chain(primitive) {
            return Err(Problem::new(
                Code::TypeMismatch,
                format!("{} takes {fixed} inputs, not {}", self.who, wires.len()),
            ));
        }
        Ok(wires)
    }

    fn built_in(&self, primitive: &'static Primitive, mut wires: Vec<Option<Operand>>) -> Checked<Operand> {
        let name = primitive.name.as_str();
        if matches!(name, "MUL" | "DIV") && wires.iter().flatten().any(|wire| wire.ty == Type::TIME) {
            return self.scaled_time(name, wires);
        }
        let stays_wide = self.form == Form::Operator || self.rules.widens_between_boxes;
        if !stays_wide || matches!(primitive.class, Class::Bits | Class::Logical) {
            wires = wires.into_iter().map(|wire| wire.map(Operand::narrowed)).collect();
        }
        if let ("MOVE", [Some(value)]) = (name, &wires[..]) {
            return Ok(value.clone());
        }
        let pin_type = |position: usize| primitive.pin(position).map_or(PinType::T, |pin| pin.ty);
        let generic = wires.iter().enumerate().filter(|(position, _)| pin_type(*position) == PinType::T);
        let generic: Vec<_> = generic.filter_map(|(_, wire)| wire.as_ref()).collect();
        let nominal = self.generic_type(primitive, &generic)?;
        let t = self.working_type(name, &nominal, &generic);
        let type_origin = match generic.iter().any(|wire| wire.is_typed()) || self.wanted == Some(&t) {
            _ if primitive.outputs[0].ty != PinType::T => TypeOrigin::Declared,
            true if t != nominal => nominal.as_scalar().map_or(TypeOrigin::Declared, TypeOrigin::Widened),
            true => TypeOrigin::Declared,
            false if t == Type::BOOL => TypeOrigin::Declared,
            false => TypeOrigin::OfNumbers,
        };

        // One wire has to say what the type is, for a reader of the sheet and of the printed diagram.
        let mut is_said = generic.iter().any(|wire| wire.ty == t && wire.term.as_literal().is_none());
        let mut application = Application::new(name, &t, []);
        for (position, wire) in wires.into_iter().enumerate() {
            let who = || match primitive.inputs.len() + usize::from(primitive.more.is_some()) {
                _ if self.form == Form::Operator || position >= primitive.inputs.len() && primitive.more.is_none() => {
                    self.who.to_owned()
                }
                _ => format!("the input {} of {}", primitive.pin_name(position), self.who),
            };
            if let (PinType::Integer, Some(wire)) = (pin_type(position), &wire) {
                let integer = suited(&wire.ty, Class::Integer).as_scalar().filter(|ty| ty.is_integer());
                application.typing.integer = integer.unwrap_or(Scalar::Dint);
            }
            let ty = application.typing.of(pin_type(position));
            application.arguments.push(match wire {
                None => zero(&ty),
                Some(wire) if pin_type(position) == PinType::T && !is_said && wire.term.as_literal().is_none() => {
                    is_said = true;
                    wire.exactly(&ty, who)?
                }
                Some(wire) => wire.fitted(&ty, who)?,
            });
        }
        let ty = application.result_type();
        Ok(Operand { type_origin, ..Operand::new(self.term_of(application), ty) })
    }

    fn term_of(&self, application: Application) -> Term {
        let written = |application: Application| {
            Term::Apply(Box::new(if self.form == Form::Box { application } else { application.with_operator() }))
        };
        if application.arguments.len() > 2 && is_chain(application.block) {
            let Application { block, typing, arguments, .. } = &application;
            let pairs = arguments.windows(2).map(|pair| Term::operator(block.name.as_str(), &typing.t, pair));
            return all(pairs);
        }
        written(application)
    }

    /// The type that the author would say that the function works in.
    fn generic_type(&self, primitive: &Primitive, wires: &[&Operand]) -> Checked<Type> {
        let class = primitive.class;
        let typed = || wires.iter().filter(|wire| wire.is_typed());
        let is_one_enumeration = typed().all(|wire| matches!(wire.ty.kind(), Kind::Enum(_)) && wire.ty == wires[0].ty);
        let type_of = |wire: &&Operand| match wire.ty.kind() {
            Kind::Enum(it)
                if !is_one_enumeration
                    || !class.admits(&wire.ty)
                    || (class != Class::Any && !it.numbers.is_sorted()) =>
            {
                Scalar::Dint.into()
            }
            _ => suited(&wire.nominal(), class),
        };
        if let Some(misfit) = typed().find(|wire| !class.admits(&type_of(wire))) {
            return Err(misfit.mismatch(&class.to_string(), self.who));
        }
        let untyped = wires.iter().filter(|wire| !wire.is_typed());
        let Some(joined) = typed().map(type_of).reduce(join) else {
            let are_bits =
                wires.iter().all(|wire| matches!(wire.type_origin, TypeOrigin::Number(Number::Integer(0 | 1))));
            let fits = |ty: &&Type| {
                class.admits(ty) && wires.iter().all(|wire| (*wire).clone().fitted(ty, String::new).is_ok())
            };
            return Ok(match self.wanted.filter(|_| primitive.outputs[0].ty == PinType::T).filter(fits) {
                Some(wanted) => wanted.clone(),
                None if class == Class::Logical && are_bits => Type::BOOL,
                None => class.default_type(untyped.map(|wire| wire.ty.clone()).reduce(join)),
            });
        };
        Ok(untyped.fold(joined, |ty, wire| match (ty.as_scalar().filter(|ty| ty.is_integer()), wire.type_origin) {
            (Some(_), _) if wire.ty.as_scalar().is_some_and(Scalar::is_real) => suited(&ty, Class::Real),
            (Some(scalar), TypeOrigin::Number(number)) if scalar.accept(number).is_none() => join(ty, wire.ty.clone()),
            _ => ty,
        }))
    }

    /// The type that it really works in. Like C, the tools keep an intermediate result in a whole register.
    fn working_type(&self, name: &str, nominal: &Type, wires: &[&Operand]) -> Type {
        let is_operator = self.form == Form::Operator;
        let has = |test: fn(&Operand) -> bool| wires.iter().any(|wire| test(wire));
        let comes_wide = has(|wire| matches!(wire.type_origin, TypeOrigin::Widened(_)));
        match nominal.as_scalar() {
            Some(scalar) if (scalar.is_integer() || scalar.is_bit_string()) && scalar.repr().width() < 32 => {
                // A result that goes straight into a variable of its own type is the same either way.
                let lasts = is_operator || (self.rules.widens_between_boxes && self.wanted != Some(nominal));
                if comes_wide || (lasts && ARITHMETIC.contains(&name)) { Scalar::Dint.into() } else { nominal.clone() }
            }
            Some(Scalar::Real) if is_operator && self.rules.has_long_literals => {
                let is_long = |wire: &Operand| {
                    matches!(wire.type_origin, TypeOrigin::Number(Number::Real(_)) | TypeOrigin::Widened(Scalar::Real))
                };
                if has(is_long) { Scalar::Lreal.into() } else { nominal.clone() }
            }
            _ => nominal.clone(),
        }
    }

    fn scaled_time(&self, name: &str, wires: Vec<Option<Operand>>) -> Checked<Operand> {
        let mut wires: Vec<_> =
            wires.into_iter().map(|wire| wire.unwrap_or(Operand::number(Number::Integer(0)))).collect();
        let time = wires.iter().position(|wire| wire.ty == Type::TIME).filter(|_| name == "MUL").unwrap_or(0);
        let (who, real) = (|| self.who.to_owned(), Type::from(Scalar::Lreal));
        let time = wires.remove(time).fitted(&Type::TIME, who)?;
        let number = |factor: Operand| match factor.ty.as_scalar().filter(|ty| ty.is_integer()) {
            Some(_) if factor.is_typed() => Ok(factor.converted(Scalar::Lreal)),
            _ => factor.exactly(&real, who),
        };
        let mut factors = wires.into_iter().map(number).collect::<Checked<Vec<_>>>()?;
        let factor = match factors.len() {
            0 | 1 => factors.pop().unwrap_or(constant(Scalar::Lreal, 1)),
            _ => Term::call("MUL", &real, factors),
        };
        Ok(Operand::new(Term::call(&format!("{name}_TIME"), &Type::BOOL, [time, factor]), Type::TIME))
    }

    fn conversion(&self, value: Term, from: Scalar, to: Scalar) -> Term {
        let counts_seconds = self.rules.counts_seconds && from != to && ![from, to].contains(&Scalar::Bool);
        if counts_seconds && from == Scalar::Time {
            let wide = if to.is_real() { Scalar::Lreal } else { Scalar::Lint };
            conversion(
                Term::operator("DIV", &wide.into(), [conversion(value, from, wide), constant(wide, 1000)]),
                wide,
                to,
            )
        } else if counts_seconds && to == Scalar::Time {
            let second = Term::Literal(Value::scalar(Scalar::Time, 1_000_000));
            Term::call("MUL_TIME", &Type::BOOL, [second, conversion(value, from, Scalar::Lreal)])
        } else if from == to {
            Term::call("MOVE", &to.into(), [value])
        } else {
            conversion(value, from, to)
        }
    }
}

/// Whether it takes any number of inputs in IEC 61131-3, each compared with the next.
fn is_chain(primitive: &Primitive) -> bool {
    ["EQ", "LT", "LE", "GT", "GE"].iter().any(|name| primitive.name.is(name))
}

/// Two types that are not both numbers are left to be refused when the second is fitted to the first.
fn join(a: Type, b: Type) -> Type {
    let [as_a, as_b] = [&a, &b].map(|ty| suited(ty, Class::Number));
    let is_real = [&a, &b].iter().any(|ty| ty.as_scalar().is_some_and(Scalar::is_real));
    let widest = Type::of(if is_real { Scalar::Lreal } else { Scalar::Lint });
    let are_numbers = Class::Number.admits(&as_a) && Class::Number.admits(&as_b);
    a.join(&b).or(as_a.join(&as_b)).unwrap_or(if are_numbers { widest } else { a })
}

/// The type in which a block of this class works on such a wire: CODESYS adds WORDs and masks INTs.
fn suited(ty: &Type, class: Class) -> Type {
    let Some(scalar) = ty.as_scalar().filter(|it| !class.admits(ty) && (it.is_integer() || it.is_bit_string())) else {
        return ty.clone();
    };
    let width = scalar.repr().width();
    let serves = |other: &Scalar| match class {
        Class::Real => other.is_real() && (*other == Scalar::Lreal || width <= 16),
        _ => class.admits(&Type::from(*other)) && other.repr().width() == width && !other.repr().is_signed(),
    };
    Scalar::all().find(serves).unwrap_or(scalar).into()
}

pub fn is_logical(name: &Name) -> bool {
    matches!(named(name.as_str()), Some(Function::BuiltIn(primitive)) if primitive.class == Class::Logical)
}
