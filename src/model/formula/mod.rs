//! What feeds a signal, with a type on every part and in no language's syntax. An export is written from these.
//!
//! Unlike a circuit, a formula still has its enumerations, times and arrays, and an array is one formula with a counter.

mod equation;
mod paths;
mod ranges;
mod statements;

use std::sync::atomic::{AtomicUsize, Ordering};

pub use equation::{Equation, Feed};
pub use paths::Selection;
pub use statements::{NotKept, TypedBody, TypedInstance, TypedKind, TypedPou, TypedStatement, TypedVariable};

use super::network::Application;
use crate::primitives::{self, PinType, Primitive};
use crate::value::{Bits, Bounds, Kind, Name, Number, Scalar, Type, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Formula {
    pub ty: Type,
    pub operator: Operator,
    pub operands: Vec<Formula>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    /// With the name that its author gave it.
    Constant(Vec<Bits>, Option<Name>),
    Counter(Counter),
    Signal(SignalName),
    /// The signal a scan ago, and what that reads in the first scan.
    Previous(SignalName, Vec<Bits>),
    Field(Name),
    /// `[array, index]`. The index is always within the array.
    Element,
    /// An array or a structure from its parts.
    Compose,
    /// The array of its operand for each value of the counter.
    Each(Counter),
    /// `[whole, part, condition, indices...]`, along a path of fields and of indices, which have no name here.
    Replace(Vec<Option<Name>>),
    Convert,
    /// A built-in block with no state. An array on a numbered input counts as its elements.
    Block(&'static str),
    /// The standard function or operator of this name, with whatever meaning the target gives it.
    Native(&'static str),
    /// A function of the project, with its inputs in order.
    Function(Name),
}

/// A member of a unit, or a pin of one that is a box. For an array of boxes, it is the array of that pin.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SignalName {
    pub member: Name,
    pub pin: Option<Name>,
    /// Whether it stands for the BOOLs that say which parts of the signal are bad.
    pub is_quality: bool,
}

/// A DINT that runs through the indices of an array.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Counter {
    /// No two have the same, so that a formula can be put inside any other.
    pub id: usize,
    pub name: Option<Name>,
    pub bounds: Bounds,
}

impl SignalName {
    pub fn of(member: &Name) -> Self {
        Self { member: member.clone(), pin: None, is_quality: false }
    }

    pub fn with_pin(&self, pin: &str) -> Self {
        Self { pin: Some(Name::new(pin)), ..self.clone() }
    }

    pub fn quality(&self) -> Self {
        Self { is_quality: true, ..self.clone() }
    }
}

impl Counter {
    pub fn new(name: Option<Name>, bounds: Bounds) -> Self {
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        Self { id: NEXT.fetch_add(1, Ordering::Relaxed), name, bounds }
    }

    pub fn formula(&self) -> Formula {
        Formula::leaf(Scalar::Dint.into(), Operator::Counter(self.clone()))
    }
}

impl From<Value> for Formula {
    fn from(Value { ty, leaves }: Value) -> Self {
        Self::leaf(ty, Operator::Constant(leaves, None))
    }
}

impl Formula {
    pub fn leaf(ty: Type, operator: Operator) -> Self {
        Self { ty, operator, operands: Vec::new() }
    }

    pub fn named(name: &Name, Value { ty, leaves }: Value) -> Self {
        Self::leaf(ty, Operator::Constant(leaves, Some(name.clone())))
    }

    pub fn signal(name: SignalName, ty: &Type) -> Self {
        Self::leaf(ty.clone(), Operator::Signal(name))
    }

    pub fn boolean(value: bool) -> Self {
        Value::boolean(value).into()
    }

    /// A whole number in any scalar type. For a TIME it counts microseconds.
    pub fn number(ty: &Type, number: i128) -> Self {
        let repr = ty.leaf_reprs()[0];
        let bits = if repr.is_real() { repr.real_bits(number as f64) } else { repr.wrap(number) };
        Value { ty: ty.clone(), leaves: vec![bits] }.into()
    }

    /// A DINT, as a counter is.
    pub fn index(index: i64) -> Self {
        Self::number(&Scalar::Dint.into(), index.into())
    }

    pub fn long_real(number: f64) -> Self {
        Value::scalar(Scalar::Lreal, number.to_bits()).into()
    }

    pub fn zero(ty: &Type) -> Self {
        Value { ty: ty.clone(), leaves: vec![0; ty.leaf_count()] }.into()
    }

    pub fn as_constant(&self) -> Option<Value> {
        let Operator::Constant(leaves, _) = &self.operator else { return None };
        Some(Value { ty: self.ty.clone(), leaves: leaves.clone() })
    }

    pub fn as_integer(&self) -> Option<i128> {
        let Operator::Constant(leaves, _) = &self.operator else { return None };
        if let Number::Integer(number) = self.ty.as_scalar()?.repr().number(leaves[0]) { Some(number) } else { None }
    }

    pub fn is_zero(&self) -> bool {
        matches!(&self.operator, Operator::Constant(leaves, _) if leaves.iter().all(|leaf| *leaf == 0))
    }

    pub fn is_block(&self, name: &str) -> bool {
        matches!(self.operator, Operator::Block(own) if own == name)
    }

    pub fn apply(primitive: &'static Primitive, ty: &Type, mut operands: Vec<Self>) -> Self {
        let types = primitive.name.as_str().split_once("_TO_");
        match types.filter(|(from, to)| Scalar::named(from).is_some() && Scalar::named(to).is_some()) {
            Some(_) => operands.remove(0).converted(ty),
            None => Self::block(primitive.name.as_str(), ty, operands),
        }
    }

    /// It is worked out at once as far as constants decide it.
    pub fn block(name: &'static str, ty: &Type, operands: impl Into<Vec<Self>>) -> Self {
        let mut operands: Vec<Self> = operands.into();
        let is_plain = |it: &Self| matches!(it.operator, Operator::Constant(_, None)) && it.ty == Type::BOOL;
        match name {
            "AND" | "OR" if *ty == Type::BOOL => {
                let neutral = Self::boolean(name == "AND");
                let spread = |it: Self| if it.is_block(name) { it.operands } else { vec![it] };
                operands = operands.into_iter().flat_map(spread).filter(|it| *it != neutral).collect();
                if operands.is_empty() || operands.iter().any(is_plain) {
                    return operands.into_iter().find(is_plain).unwrap_or(neutral);
                }
            }
            "NOT" if operands[0].is_block("NOT") => return operands.remove(0).operands.remove(0),
            "SEL" if is_plain(&operands[0]) => return operands.remove(if operands[0].is_zero() { 1 } else { 2 }),
            "MARK_BAD" if operands[1].is_zero() => return operands.remove(0),
            _ => {}
        }
        let passes_one = ["MOVE", "AND", "OR", "XOR", "ADD", "MUL", "MIN", "MAX"].contains(&name);
        if passes_one && matches!(&operands[..], [only] if only.ty == *ty) {
            return operands.remove(0);
        }
        let whole = Self { ty: ty.clone(), operator: Operator::Block(name), operands };
        whole.evaluated(name).unwrap_or(whole)
    }

    fn evaluated(&self, name: &str) -> Option<Self> {
        let values = self.operands.iter().map(Self::as_constant).collect::<Option<Vec<_>>>()?;
        let block = primitives::named(&Name::new(name)).filter(|_| !values.is_empty())?;
        let on = |pin| (0..values.len()).find(|at| block.pin(*at).is_some_and(|it| it.ty == pin));
        let mut application = Application::new(name, on(PinType::T).map_or(&self.ty, |at| &values[at].ty), []);
        if let Some(integer) = on(PinType::Integer).and_then(|at| values[at].ty.as_scalar()) {
            application.typing.integer = integer;
        }
        application.result_for(&values).filter(|result| result.ty == self.ty).map(Self::from)
    }

    pub fn all(terms: impl IntoIterator<Item = Self>) -> Self {
        Self::block("AND", &Type::BOOL, Vec::from_iter(terms))
    }

    pub fn any(terms: impl IntoIterator<Item = Self>) -> Self {
        Self::block("OR", &Type::BOOL, Vec::from_iter(terms))
    }

    pub fn inverted(self) -> Self {
        Self::block("NOT", &self.ty.clone(), [self])
    }

    /// With a block such as `LT`.
    pub fn compared(self, comparison: &'static str, other: Self) -> Self {
        Self::block(comparison, &Type::BOOL, [self, other])
    }

    /// With a block such as `ADD`, whose result is like its first input.
    pub fn combined(self, block: &'static str, other: Self) -> Self {
        Self::block(block, &self.ty.clone(), [self, other])
    }

    pub fn select(self, if_false: Self, if_true: Self) -> Self {
        Self::block("SEL", &if_true.ty.clone(), [self, if_false, if_true])
    }

    pub fn compose(ty: &Type, parts: Vec<Self>) -> Self {
        match parts.iter().map(Self::as_constant).collect::<Option<Vec<_>>>() {
            Some(values) => {
                Value { ty: ty.clone(), leaves: values.into_iter().flat_map(|it| it.leaves).collect() }.into()
            }
            None => Self { ty: ty.clone(), operator: Operator::Compose, operands: parts },
        }
    }

    /// Between any two scalar types, or to a type that its own widens to.
    pub fn converted(self, to: &Type) -> Self {
        match (self.ty.kind(), to.kind(), &self.operator) {
            _ if self.ty == *to => self,
            (Kind::Command(_), Kind::Scalar(_), _) => self.field(&Name::new("present")),
            (Kind::Command(_), ..) => {
                Self::compose(to, to.fields().iter().map(|it| self.clone().field(&it.name).converted(&it.ty)).collect())
            }
            (Kind::Array(from, _), Kind::Array(bounds, element), _) => Self::each(*bounds, |index| {
                self.clone().element(index.shifted(i128::from(from.first - bounds.first))).converted(element)
            }),
            (_, Kind::String(capacity), Operator::Constant(_, name)) => {
                let bytes = self.as_constant().and_then(|it| it.as_bytes()).unwrap_or_default();
                Self::leaf(to.clone(), Operator::Constant(Value::bytes_cut_to(&bytes, *capacity).leaves, name.clone()))
            }
            _ => {
                let name = format!("{}_TO_{to}", self.ty);
                let whole = Self { ty: to.clone(), operator: Operator::Convert, operands: vec![self] };
                whole.evaluated(&name).unwrap_or(whole)
            }
        }
    }

    /// Itself and each formula in it, outermost first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.operands.iter().for_each(|operand| operand.walk(visit));
    }

    /// Gives `change` each formula in it, innermost first, and works out again what has become constant.
    pub fn rewritten(self, change: &mut impl FnMut(Self) -> Self) -> Self {
        let Self { ty, operator, operands } = self;
        let mut operands: Vec<_> = operands.into_iter().map(|operand| operand.rewritten(change)).collect();
        change(match operator {
            Operator::Field(name) => operands.remove(0).field(&name),
            Operator::Element => operands.remove(0).element(operands.remove(0)),
            Operator::Compose => Self::compose(&ty, operands),
            Operator::Convert => operands.remove(0).converted(&ty),
            Operator::Block(name) => Self::block(name, &ty, operands),
            operator => Self { ty, operator, operands },
        })
    }

    pub fn with_counter(self, counter: &Counter, value: &Self) -> Self {
        self.rewritten(&mut |part| match &part.operator {
            Operator::Counter(own) if own.id == counter.id => value.clone(),
            _ => part,
        })
    }
}
