//! Values as text.

use std::fmt;

use super::{Duration, Kind, Number, Scalar, Value};

/// Writes the value as a literal of the diagram language, which reads back exactly.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bits = self.leaves[0];
        let parts = || self.ty.parts().into_iter().map(|part| self.part(&part));
        match self.ty.kind() {
            Kind::Scalar(Scalar::Bool) => out.write_str(if bits == 0 { "FALSE" } else { "TRUE" }),
            Kind::Scalar(Scalar::Time) => write!(out, "{}", Duration::from_bits(bits)),
            Kind::Scalar(scalar) if scalar.is_bit_string() => write!(out, "16#{bits:X}"),
            Kind::Scalar(scalar) => match scalar.repr().number(bits) {
                Number::Real(real) if !real.is_finite() => write!(out, "{}#{real}", scalar.name()),
                Number::Real(real) if *scalar == Scalar::Real => write!(out, "{:?}", real as f32),
                number => write!(out, "{number}"),
            },
            Kind::Enum(enumeration) => write!(out, "{}#{}", enumeration.name, enumeration.variants[bits as usize]),
            Kind::String(_) => out.write_str(&quote(&self.as_text().unwrap_or_default())),
            Kind::Array(..) => write!(out, "[{}]", parts().map(|part| part.to_string()).collect::<Vec<_>>().join(", ")),
            Kind::Struct(..) | Kind::Command(_) => {
                let fields = self.ty.fields().into_iter().zip(parts());
                let fields: Vec<_> = fields.map(|(field, value)| format!("{}: {value}", field.name)).collect();
                write!(out, "{{ {} }}", fields.join(", "))
            }
        }
    }
}

impl Value {
    /// The value as a table cell: BOOL is 0 or 1, TIME is milliseconds, and text has no quotes.
    pub fn plain(&self) -> String {
        let bits = self.leaves[0];
        match self.ty.kind() {
            Kind::Scalar(Scalar::Time) => Duration::from_bits(bits).as_millis().to_string(),
            Kind::Scalar(scalar) => match scalar.repr().number(bits) {
                Number::Integer(integer) => integer.to_string(),
                Number::Real(real) if *scalar == Scalar::Real => shortest(format!("{:?}", real as f32)),
                Number::Real(real) => shortest(format!("{real:?}")),
            },
            Kind::Enum(enumeration) => enumeration.variants[bits as usize].as_str().to_owned(),
            _ => self.as_text().unwrap_or_else(|| self.to_string()),
        }
    }
}

fn shortest(real: String) -> String {
    real.strip_suffix(".0").map(str::to_owned).unwrap_or(real)
}

/// `text` as a string literal.
pub fn quote(text: &str) -> String {
    let escaped = text.replace('\\', "\\\\").replace('"', "\\\"");
    format!("\"{}\"", escaped.replace('\n', "\\n").replace('\r', "\\r").replace('\t', "\\t"))
}
