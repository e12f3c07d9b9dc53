//! The blocks of IEC 61131-3, as each dialect has them.

use std::sync::LazyLock;

use super::expression::{OPERATORS, fit};
use super::model::{Section, TypeRef, Variable};
use super::pous::{Port, Signature};
use super::term::Term;
use super::types::Declared;
use crate::compile::library::{self, Dialect};
use crate::fbd::syntax::parse_file;
use crate::model::Role;
use crate::primitives::{self, Class, PinType, Primitive};
use crate::source::FileId;
use crate::value::{Name, NameMap, Number, Scalar, Type, Value};

/// Those that are built-in blocks of the same name. Our other built-in blocks must never stand in for a library's.
const FUNCTIONS: &str = "AND OR XOR NOT MOVE SEL MUX MIN MAX LIMIT EQ NE LT LE GT GE ADD SUB MUL DIV MOD NEG ABS EXPT \
                         SQRT LN LOG EXP SIN COS TAN ASIN ACOS ATAN TRUNC SHL SHR ROL ROR";
const FUNCTION_BLOCKS: &str = "RS SR R_TRIG F_TRIG TON TOF TP CTU CTD CTUD";

#[derive(Clone, Copy)]
pub enum Function {
    BuiltIn(&'static Primitive),
    /// From the first type, or else from that of the wire.
    Conversion(Option<Scalar>, Scalar),
}

/// A call of a built-in block.
pub struct Application {
    pub callee: String,
    pub arguments: Vec<Term>,
    pub ty: Option<Type>,
}

/// Splits the type off a name such as `ADD_INT` or `CTU_DINT`.
fn untyped(name: &str) -> (&str, Option<Scalar>) {
    name.rsplit_once('_').and_then(|(stem, ty)| Some((stem, Some(Scalar::named(ty)?)))).unwrap_or((name, None))
}

fn built_in(name: &str, among: &str) -> Option<&'static Primitive> {
    among.split(' ').any(|known| known == name).then(|| primitives::named(&Name::new(name)))?
}

pub fn function(name: &str) -> Option<Function> {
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

impl Function {
    /// `inputs` are named as the file names them, and `None` where they have no wire.
    pub fn apply(self, inputs: Vec<(Name, Option<Term>)>, dialect: Dialect) -> Application {
        match self {
            Self::BuiltIn(primitive) => call(primitive, in_pin_order(primitive, inputs), dialect),
            Self::Conversion(from, to) => {
                let value = inputs.into_iter().find_map(|(_, wire)| wire);
                let value = value.unwrap_or_else(|| Term::default_of(from.map(Type::from).as_ref()));
                let from = from.or(value.scalar()).unwrap_or(if to.is_real() { Scalar::Lreal } else { Scalar::Lint });
                conversion(value.fitted(&from.into()), from, to, dialect)
            }
        }
    }

    pub fn can_fail(self) -> bool {
        matches!(self, Self::BuiltIn(primitive) if primitive.success.is_some())
    }
}

impl Application {
    fn new(callee: impl Into<String>, arguments: impl Into<Vec<Term>>, ty: Option<Type>) -> Self {
        Self { callee: callee.into(), arguments: arguments.into(), ty }
    }

    pub fn into_call(self) -> Term {
        Term::apply(&self.callee, self.arguments, self.ty)
    }

    /// With an operator, if the block has one.
    pub fn into_expression(mut self) -> Term {
        let operator = OPERATORS.iter().find(|(symbol, function, _)| *function == self.callee && *symbol != "**");
        match (operator, self.arguments.len()) {
            (Some((symbol, ..)), 2) => Term::infix(self.arguments.remove(0), symbol, self.arguments.remove(0), self.ty),
            (_, 1) if self.callee == "NOT" => self.arguments.remove(0).negated(),
            _ => self.into_call(),
        }
    }
}

/// CODESYS calls the pins In1, In2 and so on whatever they are, so names count only if they all make sense.
fn in_pin_order(primitive: &Primitive, mut inputs: Vec<(Name, Option<Term>)>) -> Vec<Option<Term>> {
    let fixed = primitive.inputs.len();
    let positions: Option<Vec<_>> = inputs.iter().map(|(name, _)| primitive.pin_position(name)).collect();
    let mut wires: Vec<Option<Term>> = Vec::new();
    match positions.filter(|positions| primitive.more.is_none() || (0..fixed).all(|pin| positions.contains(&pin))) {
        Some(positions) if primitive.more.is_none() => {
            wires.resize(fixed, None);
            positions.into_iter().zip(inputs).for_each(|(position, (_, wire))| wires[position] = wire);
        }
        named => {
            if named.is_some() {
                inputs.sort_by_cached_key(|(name, _)| primitive.pin_position(name));
            }
            let kept = inputs.into_iter().enumerate().filter(|(at, (_, wire))| *at < fixed || wire.is_some());
            wires.extend(kept.map(|(_, (_, wire))| wire));
        }
    }
    wires.resize(wires.len().max(fixed + usize::from(primitive.more.is_some())), None);
    wires
}

fn call(primitive: &'static Primitive, wires: Vec<Option<Term>>, dialect: Dialect) -> Application {
    let name = primitive.name.as_str();
    if matches!(name, "MUL" | "DIV") && wires.iter().flatten().any(|wire| wire.ty == Some(Type::TIME)) {
        return scaled_time(name, wires.into_iter().map(|wire| wire.unwrap_or(Term::default_of(None))).collect());
    }
    let pin_type = |position: usize| primitive.pin(position).map_or(PinType::T, |pin| pin.ty);
    let generic = wires.iter().enumerate().filter(|(position, _)| pin_type(*position) == PinType::T);
    let generic: Vec<_> = generic.filter_map(|(_, wire)| wire.as_ref()).collect();
    let t = generic_type(primitive.class, &generic);
    // If a bare number made the type wider than any wire's, it has to say so.
    let is_implied = generic.iter().any(|wire| wire.ty.clone().map(|ty| suited(&ty, primitive.class)) == t);
    let type_of = |pin: PinType| if let PinType::Is(scalar) = pin { Some(scalar.into()) } else { t.clone() };
    let argument = |(position, wire): (usize, Option<Term>)| {
        let ty = match pin_type(position) {
            PinType::Integer => wire.as_ref().and_then(|wire| Some(suited(wire.ty.as_ref()?, Class::Integer))),
            pin => type_of(pin),
        };
        let wire = wire.unwrap_or_else(|| Term::default_of(ty.as_ref()));
        let bare = wire.number.filter(|_| wire.ty.is_none() && !is_implied && pin_type(position) == PinType::T);
        let typed = bare.and_then(|number| fit(number, ty.as_ref()?.as_scalar()?));
        ty.iter().fold(typed.as_ref().map_or(wire, Term::literal), Term::fitted)
    };
    let mut arguments: Vec<_> = wires.into_iter().enumerate().map(argument).collect();
    let ty = type_of(primitive.outputs[0].ty);
    if name == "MUX" && dialect == Dialect::Codesys {
        let last = Term::number(Number::Integer(arguments.len() as i128 - 2));
        let unsigned = Type::from(Scalar::Ulint);
        arguments[0] = Term::apply("MIN", [arguments[0].clone().converted(&unsigned), last], Some(unsigned));
    }
    if arguments.len() > 2 && matches!(name, "EQ" | "LT" | "LE" | "GT" | "GE") {
        let pairs = arguments.windows(2).map(|pair| Application::new(name, pair, ty.clone()).into_expression());
        return Application::new("AND", pairs.collect::<Vec<_>>(), ty);
    }
    Application::new(name, arguments, ty)
}

fn generic_type(class: Class, wires: &[&Term]) -> Option<Type> {
    let join = |a: Type, b: Type| {
        let is_real = [&a, &b].iter().any(|ty| ty.as_scalar().is_some_and(Scalar::is_real));
        let numeric = suited(&a, Class::Number).join(&suited(&b, Class::Number));
        let widest = if is_real { Scalar::Lreal } else { Scalar::Lint };
        let are_numbers = [&a, &b].iter().all(|ty| Class::Number.admits(&suited(ty, Class::Number)));
        a.join(&b).or(numeric).unwrap_or(if are_numbers { widest.into() } else { a })
    };
    let Some(typed) = wires.iter().filter_map(|wire| Some(suited(wire.ty.as_ref()?, class))).reduce(join) else {
        let are_bits = wires.iter().all(|wire| matches!(wire.number, Some(Number::Integer(0 | 1))));
        return (class == Class::Logical && are_bits).then_some(Type::BOOL);
    };
    let literals = wires.iter().filter(|wire| wire.ty.is_none()).filter_map(|wire| wire.number);
    Some(literals.fold(typed, |ty, number| match (ty.as_scalar(), number) {
        (Some(scalar), _) if !scalar.is_integer() || scalar.accept(number).is_some() => ty,
        (Some(_), Number::Real(_)) => suited(&ty, Class::Real),
        (Some(_), _) => join(ty, number.default_type().into()),
        (None, _) => ty,
    }))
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

fn scaled_time(name: &str, mut wires: Vec<Term>) -> Application {
    let time = wires.iter().position(|wire| wire.ty == Some(Type::TIME)).filter(|_| name == "MUL").unwrap_or(0);
    let (time, real) = (wires.remove(time), Type::from(Scalar::Lreal));
    let mut factors: Vec<_> = wires.into_iter().map(|factor| factor.fitted(&real)).collect();
    let factor = if factors.len() == 1 { factors.remove(0) } else { Term::apply("MUL", factors, Some(real)) };
    Application::new(format!("{name}_TIME"), [time, factor], Some(Type::TIME))
}

fn conversion(value: Term, from: Scalar, to: Scalar, dialect: Dialect) -> Application {
    let plain = |value: Term, from: Scalar, to: Scalar| {
        let callee = if from == to { "MOVE".to_owned() } else { format!("{}_TO_{}", from.name(), to.name()) };
        Application::new(callee, [value], Some(to.into()))
    };
    let counts_seconds = dialect == Dialect::Openplc && from != to && ![from, to].contains(&Scalar::Bool);
    if counts_seconds && from == Scalar::Time {
        let wide = if to.is_real() { Scalar::Lreal } else { Scalar::Lint };
        let millis = plain(value, from, wide).into_call();
        plain(Term::infix(millis, "/", Term::number(Number::Integer(1000)), Some(wide.into())), wide, to)
    } else if counts_seconds && to == Scalar::Time {
        scaled_time("MUL", vec![Term::literal(&Value::scalar(Scalar::Time, 1_000_000)), value])
    } else {
        plain(value, from, to)
    }
}

/// The dialect's variant of a function block, or else the built-in one.
pub fn function_block(name: &str, dialect: Dialect) -> Option<Signature> {
    let name = name.to_ascii_uppercase();
    let (stem, ty) = untyped(name.strip_prefix("STANDARD.").or(name.strip_prefix("TC2_STANDARD.")).unwrap_or(&name));
    // CODESYS counts in a WORD, so its counters stop at 0.
    let t = ty.unwrap_or(if dialect == Dialect::Codesys { Scalar::Uint } else { Scalar::Int });
    let primitive = built_in(stem, FUNCTION_BLOCKS).filter(|primitive| ty.is_none() || primitive.is_generic());
    let port = |name: &Name, ty: Option<Scalar>, is_input: bool, is_required: bool| {
        let (section, spelled) = (if is_input { Section::Input } else { Section::Output }, Some(name.to_string()));
        Port {
            variable: Variable::new(name.clone(), section, TypeRef::Named(Name::new(ty.unwrap_or(t).name()))),
            declared: Declared::plain(ty.unwrap_or(t).into()),
            input: spelled.clone().filter(|_| is_input),
            output: spelled.filter(|_| !is_input),
            is_required: is_required || (is_input && ty.is_none()),
            is_generic: ty.is_none(),
        }
    };
    let variant = Name::new(&format!("{stem}_{dialect}"));
    if let Some(pins) = VARIANTS.get(&variant).filter(|_| ty.is_none() || primitive.is_some()) {
        let ports = pins.iter().map(|(name, ty, role)| port(name, *ty, *role == Role::Input, false));
        return Some(Signature::new(variant, ports.collect()).into_variant());
    }
    let primitive = primitive?;
    let scalar = |pin: &primitives::Pin| if let PinType::Is(scalar) = pin.ty { Some(scalar) } else { None };
    let inputs = primitive.inputs.iter().map(|pin| port(&pin.name, scalar(pin), true, pin.default.is_none()));
    let outputs = primitive.outputs.iter().map(|pin| port(&pin.name, scalar(pin), false, false));
    Some(Signature::new(primitive.name.clone(), inputs.chain(outputs).collect()))
}

/// The standard's name for a pin that CODESYS names otherwise.
pub fn standard_pin(name: &Name) -> Option<Name> {
    let pairs = [("SET", "S"), ("SET1", "S1"), ("RESET", "R"), ("RESET1", "R1"), ("LOAD", "LD")];
    pairs.iter().find(|(theirs, _)| name.is(theirs)).map(|(_, standard)| Name::new(standard))
}

/// A pin of a macro, with no type if it is generic.
type VariantPin = (Name, Option<Scalar>, Role);

static VARIANTS: LazyLock<NameMap<Vec<VariantPin>>> = LazyLock::new(|| {
    let mut variants = NameMap::default();
    for source in library::libraries().iter().filter(|source| source.name.starts_with("blocks/dialects/")) {
        for block in parse_file(FileId::NONE, &source.text).0.blocks {
            let pins = block.statements.iter().filter(|statement| statement.role != Role::Local).map(|pin| {
                (pin.name.name.clone(), pin.ty.as_ref().and_then(|ty| Scalar::named(ty.name.name.as_str())), pin.role)
            });
            variants.insert(block.name.name.clone(), pins.collect());
        }
    }
    variants
});
