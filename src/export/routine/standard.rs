//! Where a block of the target's own library does just what a box does.

use super::parts::{Routine, RoutineKind};
use crate::model::formula::Formula;
use crate::model::{Role, Unit};
use crate::primitives::Primitive;
use crate::source::Dialect;
use crate::value::Scalar;

/// For a built-in block with state. `is_count_read` says whether anything reads its CV.
pub fn of_primitive(
    primitive: &'static Primitive,
    unit: &Unit,
    inputs: &[Option<Formula>],
    is_count_read: bool,
    target: Dialect,
) -> Option<Routine> {
    let (name, preset) = (primitive.name.as_str(), inputs.last().and_then(|preset| preset.as_ref()?.as_integer()));
    let ty = unit.pins(Role::Input).last()?.ty()?;
    let stems = [("TON", "OnDelay"), ("TOF", "OffDelay"), ("TP", "Pulse")];
    let stem = stems.iter().find(|(timer, _)| *timer == name).map_or("UpCounter", |(_, stem)| stem);
    let helper = || Routine::of_pins(name, RoutineKind::Helper(stem, ty.clone()), unit);
    match name {
        // Whether it fires in the first scan differs even between two builds of matiec's library.
        "F_TRIG" => None,
        // The targets' timers differ for a preset that is 0 or changes, and their counters stop at it.
        "TON" | "TOF" | "TP" if preset.is_none_or(|time| time <= 0) => Some(helper()),
        "CTU" if is_count_read || preset.is_none_or(|count| !(0..=i16::MAX.into()).contains(&count)) => {
            counter_name(name, ty.as_scalar()?).filter(|_| target != Dialect::Codesys).map(|_| helper())
        }
        "RS" | "SR" | "R_TRIG" | "TON" | "TOF" | "TP" | "CTU" => {
            Some(Routine::of_pins(name, RoutineKind::Standard, unit))
        }
        _ => None,
    }
}

/// For a macro of fbdsim's own that stands for a block of the target, such as `CTU_OpenPLC`.
pub fn of_stand_in(unit: &Unit, target: Dialect) -> Option<Routine> {
    let (stem, _) = unit.name.as_str().rsplit_once('_').filter(|(_, suffix)| *suffix == target.rules().suffix)?;
    named(stem, unit)
}

/// For a standard block in a project that was written for the target, whichever block fbdsim runs it with.
pub fn as_declared(unit: &Unit, target: Dialect) -> Option<Routine> {
    if unit.is_macro() {
        of_stand_in(unit, target).filter(|_| unit.network().is_none())
    } else {
        named(unit.name.as_str(), unit)
    }
}

fn named(stem: &str, unit: &Unit) -> Option<Routine> {
    let count = unit.pins(Role::Output).find(|pin| pin.name.is("CV")).and_then(|pin| pin.ty()?.as_scalar());
    // UINT is what the plain counters of CODESYS count in.
    let name = count
        .filter(|ty| *ty != Scalar::Uint || unit.is_macro())
        .map_or(Some(stem.to_owned()), |ty| counter_name(stem, ty))?;
    Some(Routine::of_pins(&name, RoutineKind::Standard, unit))
}

fn counter_name(stem: &str, ty: Scalar) -> Option<String> {
    match ty {
        Scalar::Int => Some(stem.to_owned()),
        Scalar::Dint | Scalar::Lint | Scalar::Udint | Scalar::Ulint => Some(format!("{stem}_{}", ty.name())),
        _ => None,
    }
}
