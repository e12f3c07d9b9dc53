//! Values as the target writes them.

use super::library::Library;
use crate::export::project::Initial;
use crate::export::st;
use crate::value::{Duration, Kind, Number, Scalar, Type, Value};

impl Library {
    /// Of a finite value that has no parts. Unless `is_bare`, a number states its type.
    pub fn literal(&mut self, value: &Value, is_bare: bool) -> String {
        let bits = value.leaves[0];
        let scalar = match value.ty.kind() {
            Kind::Scalar(scalar) => *scalar,
            Kind::String(_) => return quoted(&value.as_bytes().unwrap_or_default()),
            _ => {
                let (name, values) = self.declaration(&value.ty);
                return format!("{name}#{}", values[bits as usize]);
            }
        };
        let (name, text) = (self.elementary(scalar), value.to_string());
        match scalar.repr().number(bits) {
            Number::Integer(micros) if scalar == Scalar::Time => {
                if !self.is_for_matiec() && (micros % 1000 != 0 || u32::try_from(micros / 1000).is_err()) {
                    self.warn(format!(
                        "a TIME in {} is whole milliseconds from 0 to 49 days, and {text} is not",
                        self.target
                    ));
                }
                st::time(Duration::from_bits(bits))
            }
            _ if !scalar.is_number() && !scalar.is_bit_string() => text,
            Number::Real(real) => {
                if self.is_for_matiec() && real.abs() > f32::MAX.into() {
                    self.warn(format!("OpenPLC 3 takes no literal beyond the range of a REAL, such as {text}"));
                }
                let text = if text.contains('.') { text } else { text.replace('e', ".0e") };
                if is_bare { text } else { format!("{name}#{text}") }
            }
            Number::Integer(number) if is_bare && i32::try_from(number).is_ok() => text,
            Number::Integer(_) => format!("{name}#{text}"),
        }
    }

    /// Whether a declaration can say it. matiec takes only one level, and no enumeration inside that,
    /// nor a time in a structure.
    pub fn can_start_at(&self, value: &Value) -> bool {
        let is_plain = |ty: &Type| ty.depth() == 0 && !matches!(ty.kind(), Kind::Enum(_));
        let fits = |field: Value| field.is_zero() || is_plain(&field.ty) && field.ty.temporal().is_none();
        let is_flat = is_plain(value.ty.innermost())
            || value.ty.element().is_none()
                && value.ty.depth() > 0
                && value.ty.parts().into_iter().all(|part| fits(value.part(&part)));
        let mut leaves = value.ty.leaf_reprs().into_iter().zip(&value.leaves);
        value.is_zero()
            || ((is_flat || !self.is_for_matiec())
                && leaves.all(|(repr, bits)| repr.number(*bits).as_f64().is_finite()))
    }

    /// None for zeros.
    pub fn initial(&mut self, value: &Value) -> Option<Initial> {
        (!value.is_zero()).then(|| self.whole_initial(value))
    }

    pub fn whole_initial(&mut self, value: &Value) -> Initial {
        let element = value.ty.innermost();
        if value.ty.element().is_some() {
            let elements: Vec<_> = value.leaves.chunks(element.leaf_count()).collect();
            let run = |run: &[&[u64]]| {
                (run.len(), self.whole_initial(&Value { ty: element.clone(), leaves: run[0].to_vec() }))
            };
            Initial::Array(elements.chunk_by(|one, other| one == other).map(run).collect())
        } else if value.ty.depth() > 0 {
            let fields = self.declaration(&value.ty).1.into_iter().zip(value.ty.parts());
            let fields = fields.map(|(name, part)| (name, value.part(&part)));
            let stated: Vec<_> = fields.filter(|(_, field)| value.is_zero() || !field.is_zero()).collect();
            Initial::Structure(stated.into_iter().map(|(name, field)| (name, self.whole_initial(&field))).collect())
        } else {
            Initial::Simple(self.literal(value, true))
        }
    }
}

/// A byte that a careless reader could take for the start of a comment or a pragma is escaped too.
fn quoted(bytes: &[u8]) -> String {
    let escaped =
        bytes.iter().enumerate().map(|(at, byte)| match (at.checked_sub(1).map(|before| bytes[before]), *byte) {
            (_, b'$' | b'\'') => format!("${}", char::from(*byte)),
            (Some(b'('), b'*') | (Some(b'*'), b')') | (Some(b'/'), b'/') | (_, b'{' | ..b' ' | 0x7f..) => {
                format!("${byte:02X}")
            }
            _ => char::from(*byte).to_string(),
        });
    format!("'{}'", escaped.collect::<String>())
}
