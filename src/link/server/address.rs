//! Addresses such as `%QX0.1`, and where Modbus finds them. The layout is OpenPLC's.

use std::fmt;
use std::str::FromStr;

use crate::model::device::Table;

/// How many addresses of each kind there are: bytes of bits, words, double words or long words.
const EXTENT: usize = 1024;
/// The input register at which the server's own status starts.
pub const STATUS: usize = EXTENT;
pub const STATUS_REGISTERS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Area {
    Input,
    Output,
    Memory,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Size {
    Bit,
    Word,
    Double,
    Long,
}

/// One that Modbus can reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    area: Area,
    size: Size,
    /// For a bit, byte * 8 + bit.
    index: usize,
}

/// Whom a listener is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    /// An HMI or a SCADA system, which sees the diagram as a PLC.
    Supervisor,
    /// The plant's wiring, to which the PLC's inputs are outputs.
    Field,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum AddressError {
    #[error("the kinds that are mapped are %I, %Q and %M with X, W, D or L")]
    UnknownKind,
    #[error("a bit's address is a byte and a bit from 0 to 7, as in %QX2.7")]
    MalformedBit,
    #[error("a word's address is one number, as in %QW12")]
    MalformedWord,
    #[error("the last address of its kind is {0}")]
    Beyond(Address),
}

impl Address {
    pub fn new(area: Area, size: Size, index: usize) -> Result<Self, AddressError> {
        let last = Self { area, size, index: if size == Size::Bit { 8 * EXTENT } else { EXTENT } - 1 };
        if index > last.index { Err(AddressError::Beyond(last)) } else { Ok(Self { index, ..last }) }
    }

    pub fn size(self) -> Size {
        self.size
    }

    pub fn after(self, steps: usize) -> Result<Self, AddressError> {
        Self::new(self.area, self.size, self.index + steps)
    }

    /// Its table and its first place there, if that side sees it.
    pub fn place(self, side: Side) -> Option<(Table, usize)> {
        let is_written = match (side, self.area) {
            (Side::Field, Area::Memory) => return None,
            (Side::Field, area) => area == Area::Input,
            (Side::Supervisor, area) => area != Area::Input,
        };
        let table = match (self.size == Size::Bit, is_written) {
            (true, true) => Table::Coils,
            (true, false) => Table::DiscreteInputs,
            (false, true) => Table::HoldingRegisters,
            (false, false) => Table::InputRegisters,
        };
        let first = match (self.area, self.size) {
            (Area::Memory, Size::Bit) => 8 * EXTENT,
            (Area::Memory, size) => size.places() * EXTENT,
            (_, Size::Bit | Size::Word) => 0,
            // OpenPLC maps no wide inputs or outputs. They lie as those of %M do, or behind them in the same table.
            (Area::Output, size) if side == Side::Supervisor => (8 + size.places()) * EXTENT,
            (_, size) => size.places() * EXTENT,
        };
        Some((table, first + self.index * self.size.places()))
    }
}

impl Size {
    /// How many coils or registers it takes.
    pub fn places(self) -> usize {
        match self {
            Self::Bit | Self::Word => 1,
            Self::Double => 2,
            Self::Long => 4,
        }
    }

    pub fn letter(self) -> char {
        match self {
            Self::Bit => 'X',
            Self::Word => 'W',
            Self::Double => 'D',
            Self::Long => 'L',
        }
    }
}

impl Side {
    /// As its flag is called.
    pub fn name(self) -> &'static str {
        if self == Self::Field { "field" } else { "modbus" }
    }

    pub fn length_of(self, table: Table) -> usize {
        if self == Self::Supervisor && table.is_writable() { 16 * EXTENT } else { 8 * EXTENT }
    }
}

/// From upper case, as the parser leaves it.
impl FromStr for Address {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        let (letters, numbers) =
            text.split_at(text.find(|c: char| c.is_ascii_digit()).ok_or(AddressError::UnknownKind)?);
        let area = match letters.get(..2) {
            Some("%I") => Area::Input,
            Some("%Q") => Area::Output,
            Some("%M") => Area::Memory,
            _ => return Err(AddressError::UnknownKind),
        };
        let size = match &letters[2..] {
            "" | "X" => Size::Bit,
            "W" => Size::Word,
            "D" => Size::Double,
            "L" => Size::Long,
            _ => return Err(AddressError::UnknownKind),
        };
        let numbers: Result<Vec<u32>, _> = numbers.split('.').map(str::parse).collect();
        match (size, numbers.as_deref()) {
            (Size::Bit, Ok(&[byte, bit @ 0..8])) => Self::new(area, size, byte as usize * 8 + bit as usize),
            (Size::Bit, _) => Err(AddressError::MalformedBit),
            (_, Ok(&[index])) => Self::new(area, size, index as usize),
            _ => Err(AddressError::MalformedWord),
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let area = match self.area {
            Area::Input => 'I',
            Area::Output => 'Q',
            Area::Memory => 'M',
        };
        match self.size {
            Size::Bit => write!(out, "%{area}X{}.{}", self.index / 8, self.index % 8),
            size => write!(out, "%{area}{}{}", size.letter(), self.index),
        }
    }
}
