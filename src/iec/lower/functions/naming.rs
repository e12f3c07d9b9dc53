//! Which standard function a name stands for.

use crate::iec::dialect::{BIT_PATTERN, SIGNED_POWER};
use crate::iec::problem::Problem;
use crate::primitives::{self, Class, PinType, Primitive};
use crate::value::{Name, Scalar, Type};

/// The standard's functions, each a built-in block of the same name. Our other built-in blocks must never stand in for a library's.
pub const FUNCTIONS: &str = "AND OR XOR NOT MOVE SEL MUX MIN MAX LIMIT EQ NE LT LE GT GE ADD SUB MUL DIV MOD NEG ABS EXPT \
                         SQRT LN LOG EXP SIN COS TAN ASIN ACOS ATAN ATAN2 TRUNC SHL SHR ROL ROR \
                         LEN LEFT RIGHT MID CONCAT INSERT DELETE REPLACE FIND";

/// Where there is a type to convert from and the name leaves it out, it is that of the wire.
#[derive(Clone, Copy)]
pub enum Function {
    BuiltIn(&'static Primitive),
    /// From the first type to the second.
    Conversion(Option<Scalar>, Scalar),
    ToString(Option<Scalar>),
    Truncation(Scalar),
    FromBcd(Option<Scalar>, Scalar),
    ToBcd(Option<Scalar>, Option<Scalar>),
    /// It depends on the type of its input alone.
    Measure(Measure),
    /// `-x ** 2`, with the sign taken first.
    SignedPower,
    /// It marks a number that was written with a base.
    BitPattern,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    Size,
    LowerBound,
    UpperBound,
}

/// Splits the type off a name such as `ADD_INT` or `CTU_DINT`.
pub fn untyped(name: &str) -> (&str, Option<Scalar>) {
    name.rsplit_once('_').and_then(|(stem, ty)| Some((stem, Some(Scalar::named(ty)?)))).unwrap_or((name, None))
}

pub fn built_in(name: &str, among: &str) -> Option<&'static Primitive> {
    among.split(' ').any(|known| known == name).then(|| primitives::named(&Name::new(name)))?
}

/// A function such as ADD_DT_TIME.
pub fn on_dates(name: &str) -> Option<&'static Primitive> {
    let family = primitives::families().iter().find(|family| family.name == "Dates")?;
    family.blocks.iter().find(|block| block.name.is(name))
}

pub fn named(name: &str) -> Option<Function> {
    let name = name.to_ascii_uppercase();
    let name = ["STANDARD.", "TC2_STANDARD.", "UTIL."].iter().find_map(|it| name.strip_prefix(it)).unwrap_or(&name);
    match name {
        _ if let Some(block) = built_in(name, FUNCTIONS).or_else(|| on_dates(name)) => Some(Function::BuiltIn(block)),
        BIT_PATTERN => Some(Function::BitPattern),
        SIGNED_POWER => Some(Function::SignedPower),
        "SIZEOF" | "XSIZEOF" => Some(Function::Measure(Measure::Size)),
        "LOWER_BOUND" => Some(Function::Measure(Measure::LowerBound)),
        "UPPER_BOUND" => Some(Function::Measure(Measure::UpperBound)),
        _ => conversion(name).or_else(|| typed(name)),
    }
}

fn conversion(name: &str) -> Option<Function> {
    let (from, to) = name.strip_prefix("TO_").map(|to| ("ANY", to)).or_else(|| name.split_once("_TO_"))?;
    let source =
        |from: &str| if ["ANY", "ANY_NUM"].contains(&from) { Some(None) } else { Scalar::named(from).map(Some) };
    let whole = |ty: &str| Scalar::named(ty).filter(|ty| ty.is_integer() || ty.is_bit_string());
    Some(match (from, to) {
        ("STRING", "STRING") => Function::ToString(None),
        (_, "STRING") => Function::ToString(source(from)?),
        ("STRING", _) => {
            Function::BuiltIn(primitives::named(&Name::new(&format!("STRING_TO_{}", Scalar::named(to)?.name())))?)
        }
        ("BCD", _) => Function::FromBcd(None, whole(to)?),
        (_, "BCD") => Function::ToBcd(source(from)?, None),
        _ if let Some(from) = from.strip_suffix("_BCD") => Function::FromBcd(Some(whole(from)?), whole(to)?),
        _ if let Some(to) = to.strip_prefix("BCD_") => {
            Function::ToBcd(source(from)?, Some(Scalar::named(to).filter(|to| to.is_bit_string())?))
        }
        _ => Function::Conversion(source(from)?, Scalar::named(to)?),
    })
}

/// A name that ends with a type.
fn typed(name: &str) -> Option<Function> {
    let (stem, ty) = name.strip_suffix("_STRING").map_or(untyped(name), |stem| (stem, None));
    // Some tools add the number of inputs too, as in AND2_BOOL.
    let stem = if ty.is_some() && stem != "ATAN2" { stem.trim_end_matches(|c: char| c.is_ascii_digit()) } else { stem };
    match (stem, ty) {
        ("TRUNC" | "REAL_TRUNC" | "LREAL_TRUNC", Some(to)) if to.is_integer() => Some(Function::Truncation(to)),
        ("MULTIME" | "DIVTIME", _) => built_in(&stem[..3], FUNCTIONS).map(Function::BuiltIn),
        // The standard's CONCAT_DATE and its kin make a date from numbers.
        ("CONCAT", Some(_)) => None,
        _ => built_in(stem, FUNCTIONS).map(Function::BuiltIn),
    }
}

/// The error for a function that the standard or CODESYS has and fbdsim does not.
pub fn lacking(function: &Name) -> Option<Problem> {
    let name = function.as_str().to_ascii_uppercase();
    let kind = match untyped(&name) {
        ("ADR" | "REF" | "BITADR" | "__NEW" | "__DELETE" | "__ISVALIDREF", None) => "pointers and memory functions",
        ("CONCAT" | "SPLIT", Some(ty)) if ty.temporal().is_some() => "functions on the parts of a date",
        _ if name.contains("TO_") && name.split('_').any(|word| ["WSTRING", "WCHAR"].contains(&word)) => "wide strings",
        _ => return None,
    };
    Some(Problem::unsupported(format_args!("{kind}, such as `{function}`")))
}

impl Function {
    /// The type of its result, if that is the same whatever it is given.
    pub fn fixed_type(self) -> Option<Type> {
        match self {
            Self::BuiltIn(primitive) if let PinType::Is(scalar) = primitive.outputs[0].ty => Some(scalar.into()),
            Self::Conversion(_, to) | Self::Truncation(to) | Self::FromBcd(_, to) | Self::ToBcd(_, Some(to)) => {
                Some(to.into())
            }
            _ => None,
        }
    }
}

pub fn is_standard_function(name: &str) -> bool {
    named(name).is_some()
}

pub fn is_logical(name: &Name) -> bool {
    matches!(named(name.as_str()), Some(Function::BuiltIn(primitive)) if primitive.class == Class::Logical)
}

/// The standard's name for a pin of a string function, which CODESYS may name otherwise.
pub fn string_pin(name: Name) -> Name {
    let pins = [("STR", "IN"), ("STR1", "IN1"), ("STR2", "IN2"), ("SIZE", "L"), ("LEN", "L"), ("POS", "P")];
    pins.iter().find(|(theirs, _)| name.is(theirs)).map_or(name.clone(), |(_, standard)| Name::new(standard))
}
