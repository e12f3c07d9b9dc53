//! A trace as a value change dump, which GTKWave and other waveform viewers read.

use std::io::{self, Write};

use vcd::{IdCode, TimescaleUnit, Value as Level, VarType, Writer};

use super::trace::{Column, Columns, Row};
use crate::compile::{Engine, Program};
use crate::simulator::History;
use crate::value::{Kind, Scalar, Temporal, Type, Value};

/// It has to be given every scan.
pub struct VcdTrace<W: Write> {
    writer: Writer<W>,
    variables: Vec<(IdCode, Column)>,
    before: Option<Row>,
    /// When the next scan starts, in microseconds. It is added up, since an edit may change the period.
    time: u64,
}

#[derive(Clone, Copy)]
enum Shape {
    Bits(u32),
    Real,
    Text,
}

/// Every scan that a history still has.
pub fn write(history: &History, mut columns: Columns, out: impl Write) -> io::Result<()> {
    let mut trace = VcdTrace::new(out, history.program_at(history.oldest()), &columns, history.oldest())?;
    columns.read_all(history, |_, engine, row| trace.row(engine, row))?;
    trace.finish()
}

impl<W: Write> VcdTrace<W> {
    pub fn new(out: W, program: &Program, columns: &Columns, first_scan: u64) -> io::Result<Self> {
        let mut writer = Writer::new(out);
        writer.timescale(1, TimescaleUnit::US)?;
        writer.add_module(&as_name(program.name().as_str()))?;
        let declare = |column: &Column| {
            let (kind, width) = match Shape::of(&column.ty) {
                // Viewers show an `integer` with a sign.
                Shape::Bits(width) if column.ty.as_scalar().is_some_and(|it| it.repr().is_signed()) => {
                    (VarType::Integer, width)
                }
                Shape::Bits(width) => (VarType::Wire, width),
                Shape::Real => (VarType::Real, 64),
                Shape::Text => (VarType::String, 1),
            };
            Ok((writer.add_var(kind, width, &as_name(&column.name), None)?, column.clone()))
        };
        let variables = columns.columns.iter().map(declare).collect::<io::Result<_>>()?;
        writer.upscope()?;
        writer.enddefinitions()?;
        Ok(Self { writer, variables, before: None, time: program.period.times(first_scan).bits() })
    }

    pub fn row(&mut self, engine: &Engine, row: &Row) -> io::Result<()> {
        if self.before.as_ref() != Some(row) {
            self.writer.timestamp(self.time)?;
            for (code, column) in &self.variables {
                if self.before.as_ref().is_none_or(|before| before.samples(column) != row.samples(column)) {
                    let value = row.value(column).filter(|_| !row.is_bad(column));
                    change(&mut self.writer, *code, Shape::of(&column.ty), value)?;
                }
            }
            self.before = Some(row.clone());
        }
        self.time = self.time.saturating_add(engine.program().period.bits());
        Ok(())
    }

    /// The last time stamp gives the last scan its width.
    pub fn finish(mut self) -> io::Result<()> {
        self.writer.timestamp(self.time)?;
        self.writer.flush()
    }
}

impl Shape {
    fn of(ty: &Type) -> Self {
        match ty.kind() {
            Kind::Scalar(Scalar::Bool) => Self::Bits(1),
            Kind::Scalar(scalar) if scalar.is_real() || scalar.temporal() == Some(Temporal::Duration) => Self::Real,
            Kind::Scalar(scalar) if scalar.temporal().is_none() => Self::Bits(scalar.repr().width()),
            _ => Self::Text,
        }
    }
}

/// With no value, it is unknown.
fn change(writer: &mut Writer<impl Write>, code: IdCode, shape: Shape, value: Option<Value>) -> io::Result<()> {
    let level = |bit: u32| value.as_ref().map_or(Level::X, |value| (value.leaves[0] >> bit & 1 == 1).into());
    match shape {
        Shape::Bits(1) => writer.change_scalar(code, level(0)),
        Shape::Bits(width) => writer.change_vector(code, (0..width).rev().map(level)),
        Shape::Real => writer.change_real(code, value.and_then(|value| value.as_f64()).unwrap_or(f64::NAN)),
        Shape::Text => writer.change_string(code, &value.map_or("x".into(), |value| as_word(&value))),
    }
}

/// A space would end a name, and `$` could start a keyword.
fn as_name(path: &str) -> String {
    path.replace(|letter: char| letter.is_whitespace() || letter.is_control() || letter == '$', "_")
}

/// A string keeps its quotes, so that an empty one is still a word. Viewers read octal escapes.
fn as_word(value: &Value) -> String {
    let text = value.as_text().map_or_else(|| value.plain(), |text| format!("\"{text}\""));
    let escaped = |byte: u8| match byte.is_ascii_graphic() && byte != b'\\' {
        true => char::from(byte).to_string(),
        false => format!("\\{byte:03o}"),
    };
    text.bytes().map(escaped).collect()
}
