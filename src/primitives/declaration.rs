//! What is said about a built-in block.

use std::fmt;

use crate::circuit::{Builder, Signal, Wire};
use crate::limits::STRING_FUNCTION_BYTES;
use crate::value::{Bounds, Duration, Kind, Name, Number, Scalar, Temporal, Type, Value};

type Behaviour = Box<dyn Fn(&mut Builder, &Inputs) -> Vec<Wire> + Send + Sync>;
type Success = fn(&mut Builder, &Inputs, Wire) -> Wire;

pub struct Primitive {
    pub name: Name,
    pub help: String,
    /// What the type `T` of its generic pins may be.
    pub class: Class,
    pub inputs: Vec<Pin>,
    /// After the inputs above, any number more, with this name and a number that counts up from the one given.
    pub more: Option<(Pin, usize)>,
    pub outputs: Vec<Pin>,
    pub has_state: bool,
    /// Whether its result can be as long as all of its strings together.
    lengthens: bool,
    /// Gives the leaves of all outputs, in order.
    pub behaviour: Behaviour,
    /// Gives ENO from the inputs and the first output, for a block that can fail.
    pub success: Option<Success>,
}

#[derive(Clone)]
pub struct Pin {
    pub name: Name,
    pub ty: PinType,
    pub help: &'static str,
    /// What the pin reads when it has no wire; with none it has to be wired.
    pub default: Option<i128>,
    pub is_divisor: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PinType {
    Is(Scalar),
    /// The block's one generic type.
    T,
    /// Any integer, whatever `T` is.
    Integer,
    /// An array with a BOOL for each bit of `T`.
    BitsOfT,
    /// A string of this capacity.
    Text(u32),
}

impl From<Scalar> for PinType {
    fn from(scalar: Scalar) -> Self {
        Self::Is(scalar)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Any,
    /// BOOL and the bit strings.
    Logical,
    /// The bit strings and the integers.
    Bits,
    Integer,
    Real,
    Number,
    /// Numbers, TIME and LTIME.
    Magnitude,
    /// Any one number, time, date, CHAR or BOOL.
    Elementary,
    /// Strings, up to a limit.
    Text,
    /// Anything that has an order.
    Ordered,
}

/// The types on a block's generic pins in one use of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Typing {
    pub t: Type,
    pub integer: Scalar,
}

/// What a block's circuit is built from.
pub struct Inputs<'a> {
    pub signals: &'a [Signal],
    pub typing: &'a Typing,
    /// The time between two runs of this block.
    pub period: Duration,
}

impl Inputs<'_> {
    /// The first inputs, which are scalars.
    pub fn first<const N: usize>(&self) -> [Wire; N] {
        std::array::from_fn(|position| self.signals[position].wire())
    }

    /// All the inputs, which are scalars.
    pub fn all(&self) -> Vec<Wire> {
        self.signals.iter().map(Signal::wire).collect()
    }
}

impl Primitive {
    pub(super) fn new(name: &str, help: impl Into<String>) -> Self {
        Self {
            name: Name::new(name),
            help: help.into(),
            class: Class::Any,
            inputs: Vec::new(),
            more: None,
            outputs: Vec::new(),
            has_state: false,
            lengthens: false,
            behaviour: Box::new(|_, _| Vec::new()),
            success: None,
        }
    }

    pub(super) fn on(self, class: Class) -> Self {
        Self { class, ..self }
    }

    pub(super) fn lengthening(self) -> Self {
        Self { lengthens: true, ..self }
    }

    /// The type `T` of a string function, given the capacities of its strings. Nothing is cut short in it.
    pub fn string_type(&self, capacities: impl Iterator<Item = u32>) -> Type {
        let room = capacities.reduce(if self.lengthens { u32::saturating_add } else { u32::max });
        Kind::String(room.unwrap_or(1).min(STRING_FUNCTION_BYTES)).into()
    }

    pub(super) fn input(mut self, name: &str, ty: impl Into<PinType>, help: &'static str) -> Self {
        self.inputs.push(Pin::new(name, ty, help));
        self
    }

    /// An input that reads FALSE or 0 when it has no wire.
    pub(super) fn optional(self, name: &str, ty: impl Into<PinType>, help: &'static str) -> Self {
        self.defaulting(name, ty, 0, help)
    }

    pub(super) fn defaulting(mut self, name: &str, ty: impl Into<PinType>, to: i128, help: &'static str) -> Self {
        self.inputs.push(Pin { default: Some(to), ..Pin::new(name, ty, help) });
        self
    }

    pub(super) fn divisor(mut self, ty: impl Into<PinType>) -> Self {
        self.inputs.push(Pin { is_divisor: true, ..Pin::new("IN2", ty, "The divisor.") });
        self
    }

    pub(super) fn numbered_inputs(self, first: usize, ty: impl Into<PinType>, help: &'static str) -> Self {
        Self { more: Some((Pin::new("IN", ty, help), first)), ..self }
    }

    pub(super) fn output(mut self, name: &str, ty: impl Into<PinType>, help: &'static str) -> Self {
        self.outputs.push(Pin::new(name, ty, help));
        self
    }

    /// The circuit of a block that has no state, and so may stand inside an expression.
    pub(super) fn computes<W: IntoIterator<Item = Wire>>(
        self,
        behaviour: impl Fn(&mut Builder, &Inputs) -> W + Send + Sync + 'static,
    ) -> Self {
        Self { behaviour: Box::new(move |builder, inputs| behaviour(builder, inputs).into_iter().collect()), ..self }
    }

    /// The circuit of a block that has state.
    pub(super) fn remembers<W: IntoIterator<Item = Wire>>(
        self,
        behaviour: impl Fn(&mut Builder, &Inputs) -> W + Send + Sync + 'static,
    ) -> Self {
        Self { has_state: true, ..self.computes(behaviour) }
    }

    pub(super) fn succeeds_if(self, success: Success) -> Self {
        Self { success: Some(success), ..self }
    }

    /// The input at a position, counting on into the numbered ones.
    pub fn pin(&self, position: usize) -> Option<&Pin> {
        self.inputs.get(position).or(self.more.as_ref().map(|(pin, _)| pin))
    }

    pub fn pin_name(&self, position: usize) -> Name {
        match (self.inputs.get(position), &self.more) {
            (Some(pin), _) => pin.name.clone(),
            (None, more) => {
                Name::new(&format!("IN{}", position - self.inputs.len() + more.as_ref().map_or(0, |m| m.1)))
            }
        }
    }

    pub fn pin_position(&self, name: &Name) -> Option<usize> {
        self.inputs.iter().position(|pin| pin.name == *name).or_else(|| {
            let (stem, number) = name.as_str().split_at_checked(2)?;
            let number: u16 = number.parse().ok().filter(|_| stem.eq_ignore_ascii_case("IN"))?;
            Some(self.inputs.len() + usize::from(number).checked_sub(self.more.as_ref()?.1)?)
        })
    }

    /// Whether an array on a numbered input counts as one input for each element.
    pub fn spreads_arrays(&self) -> bool {
        self.more.as_ref().is_some_and(|(pin, _)| pin.ty != PinType::T || self.class != Class::Any)
    }

    /// What a pin reads when it has no wire.
    pub fn default_of(&self, position: usize, ty: &Type) -> Option<Value> {
        let scalar = ty.as_scalar()?;
        Some(Value::scalar(scalar, scalar.accept(Number::Integer(self.pin(position)?.default?))?))
    }

    /// The signals on the pins as the block's circuit takes them, with arrays on numbered inputs taken apart.
    pub fn spread(&self, mut pins: Vec<Signal>) -> Vec<Signal> {
        if self.spreads_arrays() {
            let numbered = pins.split_off(self.inputs.len());
            for pin in &numbered {
                let element = pin.ty.innermost();
                let elements = pin.wires.chunks(element.leaf_count());
                pins.extend(elements.map(|wires| Signal::new(element.clone(), wires.iter().copied())));
            }
        }
        pins
    }

    pub fn is_generic(&self) -> bool {
        let more = self.more.iter().map(|(pin, _)| pin);
        self.inputs.iter().chain(more).chain(&self.outputs).any(|pin| pin.ty == PinType::T)
    }
}

impl fmt::Debug for Primitive {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.name)
    }
}

impl Pin {
    fn new(name: &str, ty: impl Into<PinType>, help: &'static str) -> Self {
        Self { name: Name::new(name), ty: ty.into(), help, default: None, is_divisor: false }
    }
}

impl Typing {
    pub fn of(&self, pin: PinType) -> Type {
        match pin {
            PinType::Is(scalar) => scalar.into(),
            PinType::T => self.t.clone(),
            PinType::Text(capacity) => Kind::String(capacity).into(),
            PinType::Integer => self.integer.into(),
            PinType::BitsOfT => {
                Type::BOOL.array(Bounds::from_zero(self.t.as_scalar().map_or(1, |t| t.repr().width() as usize)))
            }
        }
    }
}

impl Class {
    pub fn admits(self, ty: &Type) -> bool {
        let Some(scalar) = ty.as_scalar() else {
            return match (self, ty.kind()) {
                (Self::Text, Kind::String(capacity)) => *capacity <= STRING_FUNCTION_BYTES,
                (Self::Ordered, Kind::Enum(_) | Kind::String(_)) | (Self::Any, _) => true,
                _ => false,
            };
        };
        match self {
            Self::Any | Self::Ordered | Self::Elementary => true,
            Self::Text => false,
            Self::Logical => scalar == Scalar::Bool || scalar.is_bit_string(),
            Self::Bits => scalar.is_bit_string() || scalar.is_integer(),
            Self::Integer => scalar.is_integer(),
            Self::Real => scalar.is_real(),
            Self::Number => scalar.is_integer() || scalar.is_real(),
            Self::Magnitude => scalar.is_integer() || scalar.is_real() || scalar.temporal() == Some(Temporal::Duration),
        }
    }

    /// What `T` is when no wire decides, given the type that the literals on its pins would take.
    pub fn default_type(self, literals: Option<Type>) -> Type {
        match (self, literals) {
            (_, Some(ty)) if self.admits(&ty) => ty,
            (Self::Logical, Some(ty)) if ty != Scalar::Dint.into() => Scalar::Lword.into(),
            (Self::Logical, Some(_)) | (Self::Bits, _) => Scalar::Dword.into(),
            (Self::Real, _) => Scalar::Lreal.into(),
            (Self::Text, _) => Kind::String(1).into(),
            (Self::Any | Self::Logical, None) => Type::BOOL,
            _ => Scalar::Dint.into(),
        }
    }
}

impl fmt::Display for Class {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Any => "any type",
            Self::Logical => "BOOL or a bit string",
            Self::Bits => "a bit string or an integer",
            Self::Integer => "an integer",
            Self::Real => "REAL or LREAL",
            Self::Number => "a number",
            Self::Magnitude => "a number or a TIME",
            Self::Elementary => "an elementary type",
            Self::Text => return write!(out, "a string of up to {STRING_FUNCTION_BYTES} bytes"),
            Self::Ordered => "an elementary type, a string or an enumeration",
        })
    }
}

impl fmt::Display for PinType {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Is(scalar) => scalar.name(),
            Self::T => "T",
            Self::Text(capacity) => return write!(out, "STRING[{capacity}]"),
            Self::Integer => "any integer",
            Self::BitsOfT => "BOOL[bits of T]",
        })
    }
}

/// No two have the same name.
impl PartialEq for Primitive {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Primitive {}

impl std::hash::Hash for Primitive {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}
