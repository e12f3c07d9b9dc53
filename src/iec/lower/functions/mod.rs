//! The functions of the standard: which type each call works in, and what it gives.

mod conversions;
mod guesses;
mod naming;
mod times;

pub use naming::{FUNCTIONS, Function, built_in, is_logical, is_standard_function, lacking, named, untyped};
use times::{is_date, is_duration};

use super::operand::{Operand, TypeOrigin, all, zero};
use crate::iec::dialect::Rules;
use crate::iec::problem::{Checked, Problem};
use crate::model::network::{Application, Term};
use crate::primitives::{Class, PinType, Primitive};
use crate::source::Code;
use crate::value::{Kind, Name, Number, Scalar, Type};

const ARITHMETIC: [&str; 6] = ["ADD", "SUB", "MUL", "DIV", "MOD", "NEG"];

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

impl FunctionCall<'_> {
    /// `inputs` are named as the file names them, and `None` where they have no wire. The term of the result is a call
    /// of a built-in block, or else what a MOVE or a conversion to the same type was given.
    pub fn apply(&self, function: Function, inputs: Vec<(Name, Option<Operand>)>) -> Checked<Operand> {
        if inputs.iter().flat_map(|(_, wire)| wire).any(Operand::is_faulty) {
            return Ok(Operand::faulty());
        }
        if self.form == Form::Call && inputs.is_empty() {
            return Err(Problem::new(Code::UnwiredPin, format!("{} is given no input", self.who)));
        }
        let only = |inputs: Vec<(Name, Option<Operand>)>| {
            let mut wires = inputs.into_iter().filter_map(|(_, wire)| wire);
            let first = wires.next().unwrap_or(Operand::number(Number::Integer(0)));
            let too_many = || Problem::new(Code::ExtraArgument, format!("{} takes one input", self.who));
            wires.next().map_or(Ok(first), |_| Err(too_many()))
        };
        match function {
            Function::BuiltIn(primitive) => self.built_in(primitive, self.in_pin_order(primitive, inputs)?),
            Function::SignedPower => named("EXPT").map_or(Ok(Operand::faulty()), |power| self.apply(power, inputs)),
            Function::BitPattern => only(inputs).map(Operand::with_base),
            Function::Conversion(from, to) => self.converted(only(inputs)?, from, to),
            Function::ToString(from) => self.as_string(only(inputs)?, from),
            Function::Truncation(to) => self.truncated(only(inputs)?, to),
            Function::FromBcd(from, to) => self.decoded(only(inputs)?, from, to),
            Function::ToBcd(from, to) => self.encoded(only(inputs)?, from, to),
            Function::Measure(measure) => {
                let mut inputs = inputs;
                let dimension = inputs.pop_if(|_| measure != naming::Measure::Size).and_then(|(_, wire)| wire);
                self.measured(measure, &only(inputs)?, dimension.as_ref())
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
        if primitive.class == Class::Text {
            inputs = inputs.into_iter().map(|(name, wire)| (naming::string_pin(name), wire)).collect();
            if self.form == Form::Call && inputs.len() < fixed && inputs.iter().any(|(name, _)| name.is("")) {
                let message = format!("{} takes {fixed} inputs, not {}", self.who, inputs.len());
                return Err(Problem::new(Code::UnwiredPin, message));
            }
        }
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
        let has = |test: fn(&Operand) -> bool| wires.iter().flatten().any(test);
        let or_zero = |wire: Option<Operand>| wire.unwrap_or(Operand::number(Number::Integer(0)));
        if matches!(name, "MUL" | "DIV") && has(is_duration) {
            return self.scaled_time(name, wires.into_iter().map(or_zero).collect());
        }
        if matches!(name, "ADD" | "SUB") && has(is_date) {
            let mut terms = wires.into_iter().map(or_zero);
            let first = terms.next().unwrap_or_else(Operand::faulty);
            return terms.try_fold(first, |sum, next| self.date_sum(name, sum, next));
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
        if class == Class::Text {
            return Ok(primitive.string_type(typed().filter_map(|wire| type_of(wire).capacity())));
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
}

/// Whether it takes any number of inputs in IEC 61131-3, each compared with the next.
fn is_chain(primitive: &Primitive) -> bool {
    ["EQ", "LT", "LE", "GT", "GE"].iter().any(|name| primitive.name.is(name))
}

/// Two types that are not both numbers are left to be refused when the second is fitted to the first.
fn join(a: Type, b: Type) -> Type {
    let is_char = a.as_scalar() == Some(Scalar::Char) && b.capacity().is_some();
    if is_char || (a.temporal() == b.temporal() && b.as_scalar().is_some_and(Scalar::counts_nanos)) {
        return b;
    }
    let [as_a, as_b] = [&a, &b].map(|ty| suited(ty, Class::Number));
    let is_real = [&a, &b].iter().any(|ty| ty.as_scalar().is_some_and(Scalar::is_real));
    let widest = Type::of(if is_real { Scalar::Lreal } else { Scalar::Lint });
    let are_numbers = Class::Number.admits(&as_a) && Class::Number.admits(&as_b);
    a.join(&b).or(as_a.join(&as_b)).unwrap_or(if are_numbers { widest } else { a })
}

/// The type in which a block of this class works on such a wire: CODESYS adds WORDs and masks INTs.
fn suited(ty: &Type, class: Class) -> Type {
    if class == Class::Text && ty.as_scalar() == Some(Scalar::Char) {
        return Kind::String(1).into();
    }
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
