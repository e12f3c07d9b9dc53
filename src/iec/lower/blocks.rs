//! The function blocks of the standard, as each dialect has them.

use super::functions::{built_in, untyped};
use super::signature::{Port, Signature};
use crate::iec::FindVariant;
use crate::iec::dialect::Rules;
use crate::iec::project::{PouKind, Section, TypeRef, Variable};
use crate::model::network::{BlockRef, Connection, Term};
use crate::primitives::{Pin, PinType, Typing};
use crate::source::Span;
use crate::value::{Name, Scalar, Type};

/// The standard's function blocks, each a built-in block of the same name. Our other built-in blocks must never stand in for a library's.
pub const STANDARD: &str = "RS SR R_TRIG F_TRIG TON TOF TP CTU CTD CTUD";

const TIMERS: [&str; 3] = ["TON", "TOF", "TP"];

/// A pin of a macro in a dialect's library.
pub struct LibraryPin {
    pub name: Name,
    /// None if it is generic.
    pub ty: Option<Scalar>,
    pub is_input: bool,
}

/// The dialect's variant of a function block, or else one that all dialects share, or else the built-in one.
pub fn standard(name: &str, rules: &Rules, find_variant: FindVariant) -> Option<Signature> {
    let name = name.to_ascii_uppercase();
    let unqualified = ["STANDARD.", "TC2_STANDARD.", "STANDARD64."].iter().find_map(|it| name.strip_prefix(it));
    let (stem, stated) = match untyped(unqualified.unwrap_or(&name)) {
        (timer, Some(Scalar::Time)) if TIMERS.contains(&timer) => (timer, None),
        (timer, Some(Scalar::Ltime)) if TIMERS.contains(&timer) => (&*format!("L{timer}"), None),
        other => other,
    };
    let t = stated.unwrap_or(rules.counter_type);
    let primitive = built_in(stem, STANDARD).filter(|primitive| stated.is_none() || primitive.is_generic());
    let (stem, suffixes) = match stem.strip_prefix("UTIL.") {
        Some(stem) => (stem, &["Util"][..]),
        None => (stem, &[rules.suffix, "IEC", "Util"][..]),
    };
    let mut variants = suffixes.iter().map(|suffix| Name::new(&format!("{stem}_{suffix}")));
    let found = variants.find_map(|variant| Some((find_variant(&variant)?, variant)));
    let (block, pins) = match found.filter(|_| stated.is_none() || primitive.is_some()) {
        Some((pins, variant)) => {
            (BlockRef::Named(variant, pins.iter().any(|pin| pin.ty.is_none()).then(|| t.into())), pins)
        }
        None => {
            let primitive = primitive?;
            let pin = |pin: &Pin, is_input| {
                let ty = if let PinType::Is(scalar) = pin.ty { Some(scalar) } else { None };
                LibraryPin { name: pin.name.clone(), ty, is_input }
            };
            let pins = primitive
                .inputs
                .iter()
                .map(|it| pin(it, true))
                .chain(primitive.outputs.iter().map(|it| pin(it, false)));
            (BlockRef::Primitive(primitive, Typing { t: t.into(), integer: Scalar::Dint }), pins.collect())
        }
    };
    let port = |LibraryPin { name, ty, is_input }| {
        let (ty, section) = (ty.unwrap_or(t), if is_input { Section::Input } else { Section::Output });
        let variable = Variable::new(name.clone(), section, TypeRef::Named(Name::new(ty.name())), Span::NOWHERE);
        let (input, output) = if is_input { (Some(name), None) } else { (None, Some(name)) };
        Port { variable, ty: ty.into(), input, output, overwritten: None }
    };
    Some(Signature::new(block, PouKind::FunctionBlock, pins.into_iter().map(port).collect()))
}

/// The block for one call. A dialect's timer is the built-in one as long as its preset is fixed and above 0.
pub fn for_call(block: &BlockRef, inputs: &[Connection]) -> BlockRef {
    let is_positive = |term: &Term| term.as_literal().and_then(|time| time.as_f64()).is_some_and(|time| time > 0.0);
    let is_fixed = inputs.iter().any(|input| input.pin.is("PT") && input.term.as_ref().is_some_and(is_positive));
    match block {
        BlockRef::Named(name, _) if is_fixed && let Some(timer) = built_in(stem_of(name), STANDARD) => {
            BlockRef::Primitive(timer, Typing { t: Type::BOOL, integer: Scalar::Dint })
        }
        other => other.clone(),
    }
}

/// The name of the timer, if this is a dialect's own. That differs from the built-in one for a PT of 0.
pub fn timer_of_dialect(block: &BlockRef) -> Option<&str> {
    let BlockRef::Named(name, _) = block else { return None };
    Some(stem_of(name)).filter(|stem| TIMERS.contains(stem))
}

pub fn stem_of(variant: &Name) -> &str {
    variant.as_str().rsplit_once('_').map_or("", |(stem, _)| stem)
}
