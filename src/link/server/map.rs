//! Which signal is at which coil or register.

use std::collections::BTreeMap;

use super::address::{Address, AddressError, Side, Size};
use crate::compile::Program;
use crate::formats::table::{self, as_text};
use crate::model::device::Table;
use crate::model::{Access, DeclaredAddress, NodeValues, Target};
use crate::source::{Code, Diagnostic, DiagnosticResult, SignalPath, Span};
use crate::value::{Duration, Kind, Repr, Type, Value};

#[derive(Default)]
pub struct Map {
    pub points: Vec<Point>,
    /// An error for each signal that has an address and is left out. A map with any is not served.
    pub problems: Vec<Diagnostic>,
    cells: BTreeMap<(Side, Table, usize), Cell>,
}

/// One number or BOOL on the bus.
pub struct Point {
    pub address: Address,
    pub target: Target,
    /// Of the value, which for a command is the one that it carries.
    pub ty: Type,
    pub writing: Option<Writing>,
    pub timeout: Option<Duration>,
    pub help: String,
}

/// What a client's write does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Writing {
    Set,
    /// Sends a plain command for a 1.
    Pulse,
    /// Sends a command with the value.
    Send,
}

/// One coil or register of a point.
#[derive(Clone, Copy)]
pub struct Cell {
    pub point: usize,
    /// How many of the point's registers follow it. The high word is first.
    pub words_after: usize,
}

/// Why a signal cannot be at its address.
#[derive(Debug, thiserror::Error)]
enum Unreachable {
    #[error(transparent)]
    Address(#[from] AddressError),
    #[error("{}", .0.message)]
    BadTimeout(#[from] Box<Diagnostic>),
    #[error("it is not a signal")]
    NoSignal,
    #[error("it overlaps `{path}` at {address}")]
    Overlap { path: SignalPath, address: Address },
    #[error("{} needs an address such as %M{}0", .0, .1.letter())]
    WrongSize(Type, Size),
    #[error("{0} has no form on Modbus; convert it to a number")]
    NoForm(Type),
    #[error("only an input can have a time-out")]
    TimeoutOfNonInput,
    #[error("a time-out has to be longer than 0")]
    NoTimeout,
}

impl Map {
    pub fn of(program: &Program) -> Self {
        let mut map = Self::default();
        for (instance, member) in program.top.find_members(|_, member| member.address().is_some()) {
            let Some(address) = member.address() else { continue };
            let path = instance.child(&member.name);
            let points = points(program, &path, address, member.doc());
            match points.and_then(|points| map.check_room(&points).map(|()| points)) {
                Ok(points) => points.into_iter().for_each(|point| map.add(point)),
                Err(cause) => map.refuse(address.span, &path, &address.text, &cause),
            }
        }
        map
    }

    pub fn cell(&self, side: Side, table: Table, place: usize) -> Option<Cell> {
        self.cells.get(&(side, table, place)).copied()
    }

    /// The point that is at an address already.
    pub fn occupant(&self, address: Address) -> Option<&Point> {
        let (table, place) = address.place(Side::Supervisor)?;
        self.cell(Side::Supervisor, table, place).map(|cell| &self.points[cell.point])
    }

    fn check_room(&self, points: &[Point]) -> Result<(), Unreachable> {
        match points.iter().find_map(|point| self.occupant(point.address)) {
            Some(other) => Err(Unreachable::Overlap { path: other.target.path.clone(), address: other.address }),
            None => Ok(()),
        }
    }

    fn add(&mut self, point: Point) {
        let places = point.address.size().places();
        for side in [Side::Supervisor, Side::Field] {
            let Some((table, first)) = point.address.place(side) else { continue };
            let cell =
                |at| ((side, table, first + at), Cell { point: self.points.len(), words_after: places - 1 - at });
            self.cells.extend((0..places).map(cell));
        }
        self.points.push(point);
    }

    fn refuse(&mut self, span: Span, path: &SignalPath, address: &str, cause: &Unreachable) {
        self.problems.push(Diagnostic::error(
            Code::BadAddress,
            span,
            format!("Modbus cannot reach `{path}` at {address}: {cause}"),
        ));
    }

    /// A row for each point and each listener that has it.
    pub fn to_csv(&self) -> csv::Result<Vec<u8>> {
        let mut out = table::writer(Vec::new());
        out.write_record(["listener", "table", "offset", "count", "address", "signal", "type", "access", "help"])?;
        for (&(side, table, place), cell) in &self.cells {
            let point = &self.points[cell.point];
            let count = point.address.size().places();
            let access = match point.writing.filter(|_| table.is_writable()) {
                _ if cell.words_after + 1 != count => continue,
                None => "read",
                Some(Writing::Set) => "read_write",
                Some(Writing::Pulse | Writing::Send) => "command",
            };
            let (address, path, ty) = (point.address.to_string(), point.target.path.to_string(), point.ty.to_string());
            let [path, ty, help] = [&path, &ty, &point.help].map(|text| as_text(text));
            out.serialize((side.name(), table.name(), place, count, address, path, ty, access, help))?;
        }
        out.into_inner().map_err(|error| error.into_error().into())
    }
}

/// The elements of an array lie at consecutive addresses.
fn points(
    program: &Program,
    path: &SignalPath,
    declared: &DeclaredAddress,
    help: &str,
) -> Result<Vec<Point>, Unreachable> {
    let first: Address = declared.text.parse()?;
    let whole = program.target_at(path).ok_or(Unreachable::NoSignal)?;
    let timeout = declared.timeout.as_ref().map(|timeout| checked_timeout(timeout, &whole)).transpose()?;
    first.after(element_count(&whole.ty) - 1)?;
    let point = |(position, target): (usize, Target)| {
        let (ty, writing) = match (target.access, target.ty.kind()) {
            (Access::Command, Kind::Command(carried)) => ((**carried).clone(), Some(Writing::Send)),
            (Access::Command, _) => (Type::BOOL, Some(Writing::Pulse)),
            (Access::Input | Access::Stored, _) => (target.ty.clone(), Some(Writing::Set)),
            (Access::Wire, _) => (target.ty.clone(), None),
        };
        match size_of(&ty) {
            Some(size) if size == first.size() => {}
            Some(size) => return Err(Unreachable::WrongSize(ty, size)),
            None => return Err(Unreachable::NoForm(ty)),
        }
        Ok(Point { address: first.after(position)?, target, ty, writing, timeout, help: help.replace('\n', " ") })
    };
    elements(program, whole).into_iter().enumerate().map(point).collect()
}

fn checked_timeout(timeout: &DiagnosticResult<Duration>, signal: &Target) -> Result<Duration, Unreachable> {
    if signal.access != Access::Input {
        return Err(Unreachable::TimeoutOfNonInput);
    }
    let time = Some(timeout.clone()?).filter(|time| *time > Duration::ZERO);
    time.ok_or(Unreachable::NoTimeout)
}

pub fn element_count(ty: &Type) -> usize {
    ty.leaf_count() / ty.innermost().leaf_count()
}

fn elements(program: &Program, whole: Target) -> Vec<Target> {
    if whole.ty.element().is_none() {
        // Only a single command, and not an array of them, is known as one that can be sent.
        return vec![program.target_at(&whole.path).unwrap_or(whole)];
    }
    whole.ty.parts().iter().flat_map(|part| elements(program, whole.part(part))).collect()
}

/// The size of address that a value needs, if Modbus can carry it.
pub fn size_of(ty: &Type) -> Option<Size> {
    match ty.kind() {
        Kind::Enum(enumeration) => {
            let fit = |repr: Repr| enumeration.numbers.iter().all(|number| repr.range().contains(&(*number).into()));
            (fit(Repr::I16) || fit(Repr::U16)).then_some(Size::Word)
        }
        Kind::Scalar(scalar) if scalar.temporal().is_none() => Some(match scalar.repr().width() {
            1 => Size::Bit,
            8 | 16 => Size::Word,
            32 => Size::Double,
            _ => Size::Long,
        }),
        _ => None,
    }
}

impl Point {
    /// The number that goes on the wire, and whether it is bad. A command reads as 0.
    pub fn read(&self, wires: &dyn NodeValues) -> (u64, bool) {
        let sample = wires.sample(self.target.nodes[0]);
        let number = match self.ty.kind() {
            _ if self.target.access == Access::Command => 0,
            Kind::Enum(enumeration) => enumeration.numbers[sample.bits as usize] as u64,
            _ => sample.bits,
        };
        (number, sample.is_bad)
    }

    /// The value for a number off the wire, unless its type cannot hold that.
    pub fn value_of(&self, number: u64) -> Option<Value> {
        let bits = match self.ty.kind() {
            Kind::Enum(enumeration) => enumeration.numbers.iter().position(|it| *it as u16 == number as u16)? as u64,
            Kind::Scalar(scalar) => match scalar.repr() {
                Repr::I8 => i8::try_from(number as i16).ok()? as u64,
                Repr::U8 => u8::try_from(number).ok()?.into(),
                repr if repr.is_signed() => repr.wrap(number.into()),
                _ => number,
            },
            _ => return None,
        };
        Some(Value { ty: self.ty.clone(), leaves: vec![bits] })
    }
}
