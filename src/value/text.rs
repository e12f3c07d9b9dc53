//! Values as text.

use std::fmt;

use super::{Duration, Kind, Moment, Number, Scalar, Temporal, Value};

/// Writes the value as a literal of the diagram language, which reads back exactly.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bits = self.leaves[0];
        let parts = || self.ty.parts().into_iter().map(|part| self.part(&part));
        match self.ty.kind() {
            Kind::Scalar(Scalar::Bool) => out.write_str(if bits == 0 { "FALSE" } else { "TRUE" }),
            Kind::Scalar(scalar) if let Some(moment) = Moment::of(*scalar, bits) => write!(out, "{moment}"),
            Kind::Scalar(Scalar::Char) if bits == 0 => out.write_str("CHAR#0"),
            Kind::Scalar(Scalar::Char) => write!(out, "CHAR#{}", quote_bytes(&[bits as u8])),
            Kind::Scalar(scalar) if scalar.is_bit_string() => write!(out, "16#{bits:X}"),
            Kind::Scalar(scalar) => match scalar.repr().number(bits) {
                Number::Real(real) if !real.is_finite() => write!(out, "{}#{real}", scalar.name()),
                Number::Real(real) if *scalar == Scalar::Real => write!(out, "{:?}", real as f32),
                number => write!(out, "{number}"),
            },
            Kind::Enum(enumeration) => write!(out, "{}#{}", enumeration.name, enumeration.variants[bits as usize]),
            Kind::String(_) => out.write_str(&quote_bytes(&self.as_bytes().unwrap_or_default())),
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
    /// The value as a table cell: BOOL is 0 or 1, TIME is milliseconds, a date has no prefix, and text no quotes.
    pub fn plain(&self) -> String {
        let bits = self.leaves[0];
        match self.ty.kind() {
            Kind::Scalar(Scalar::Time) => Duration::from_bits(bits).as_millis().to_string(),
            Kind::Scalar(scalar) if scalar.temporal() == Some(Temporal::Duration) => {
                self.as_f64().unwrap_or_default().to_string()
            }
            Kind::Scalar(scalar) if scalar.temporal().is_some() => {
                self.to_string().split_once('#').map(|(_, bare)| bare.to_owned()).unwrap_or_default()
            }
            Kind::Scalar(Scalar::Char) => Self::of_bytes(&[bits as u8]).plain(),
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

/// A byte that is no part of a letter of UTF-8 stands for the letter of Latin-1, as `$E4` does for its author.
pub(super) fn decoded(bytes: &[u8]) -> String {
    let chunks = bytes.utf8_chunks();
    chunks.flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().map(|byte| char::from(*byte)))).collect()
}

/// `text` as a string literal.
pub fn quote(text: &str) -> String {
    quote_bytes(text.as_bytes())
}

fn quote_bytes(bytes: &[u8]) -> String {
    let mut quoted = String::from('"');
    for chunk in bytes.utf8_chunks() {
        for letter in chunk.valid().chars() {
            match letter {
                '\\' | '"' | '\n' | '\r' | '\t' => quoted.extend(letter.escape_default()),
                '\x01'..='\x1f' | '\x7f' => quoted.push_str(&format!("\\x{:02X}", u32::from(letter))),
                _ => quoted.push(letter),
            }
        }
        quoted.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02X}")));
    }
    quoted + "\""
}
