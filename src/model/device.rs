//! The Modbus devices that a diagram declares. They are only data: nothing connects until the user starts the link.

use std::fmt;
use std::sync::Arc;

use super::{Probe, Target};
use crate::value::{Duration, Name, Scalar, Type};

#[derive(Clone, Debug)]
pub struct Device {
    pub name: Name,
    pub settings: DeviceSettings,
    pub inputs: Vec<DeviceInput>,
    pub outputs: Vec<DeviceOutput>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceSettings {
    pub address: HostAndPort,
    pub unit: u8,
    pub poll: Duration,
    pub timeout: Duration,
    /// How many undeclared places a read may pass over to join two that are declared.
    pub gap: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostAndPort(String);

#[derive(Clone, Debug)]
pub struct DeviceInput {
    pub registers: Registers,
    /// One for each value.
    pub targets: Vec<Arc<Target>>,
}

#[derive(Clone, Debug)]
pub struct DeviceOutput {
    pub registers: Registers,
    pub values: Probe,
}

/// Where one `read` or `write` lies in the device, and the form that its values have there.
#[derive(Clone, Debug, PartialEq)]
pub struct Registers {
    /// The signal or the expression, as it is written.
    pub signal: String,
    /// Of one value in the diagram.
    pub ty: Type,
    pub table: Table,
    pub first: usize,
    /// Values, which follow one another.
    pub count: usize,
    pub raw: Scalar,
    pub is_low_word_first: bool,
    pub scaling: Option<Scaling>,
}

/// Two points of a straight line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scaling {
    pub raw: [f64; 2],
    pub scaled: [f64; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Table {
    Coils,
    DiscreteInputs,
    InputRegisters,
    HoldingRegisters,
}

impl Device {
    /// Whether the two go to the same place, and read and write the same there.
    pub fn is_declared_as(&self, other: &Self) -> bool {
        self.settings == other.settings && self.read().eq(other.read()) && self.written().eq(other.written())
    }

    pub fn read(&self) -> impl Iterator<Item = &Registers> {
        self.inputs.iter().map(|input| &input.registers)
    }

    pub fn written(&self) -> impl Iterator<Item = &Registers> {
        self.outputs.iter().map(|output| &output.registers)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("write a host and a port, such as 192.168.0.10:502 or localhost:5020")]
pub struct NotHostAndPort;

/// It looks nothing up.
impl std::str::FromStr for HostAndPort {
    type Err = NotHostAndPort;

    fn from_str(text: &str) -> Result<Self, NotHostAndPort> {
        let (host, port) = text.rsplit_once(':').ok_or(NotHostAndPort)?;
        let is_name = !host.is_empty() && host.chars().all(|it| it.is_ascii_alphanumeric() || "-._".contains(it));
        let is_valid =
            (is_name || text.parse::<std::net::SocketAddr>().is_ok()) && port.parse::<u16>().is_ok_and(|it| it > 0);
        is_valid.then(|| Self(text.to_owned())).ok_or(NotHostAndPort)
    }
}

impl fmt::Display for HostAndPort {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl Registers {
    /// The coils or registers that one value takes.
    pub fn width(&self) -> usize {
        self.raw.repr().width().div_ceil(16) as usize
    }

    pub fn places(&self) -> std::ops::Range<usize> {
        self.first..self.first + self.count * self.width()
    }
}

/// As in "holding registers 4 to 5".
impl fmt::Display for Registers {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.table.describe(self.places()))
    }
}

impl Table {
    pub const ALL: [Self; 4] = [Self::Coils, Self::DiscreteInputs, Self::InputRegisters, Self::HoldingRegisters];

    pub fn is_writable(self) -> bool {
        matches!(self, Self::Coils | Self::HoldingRegisters)
    }

    pub fn has_bits(self) -> bool {
        matches!(self, Self::Coils | Self::DiscreteInputs)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Coils => "coil",
            Self::DiscreteInputs => "discrete_input",
            Self::InputRegisters => "input_register",
            Self::HoldingRegisters => "holding_register",
        }
    }

    pub fn describe(self, places: std::ops::Range<usize>) -> String {
        let name = self.name().replace('_', " ");
        match places.len() {
            1 => format!("{name} {}", places.start),
            _ => format!("{name}s {} to {}", places.start, places.end - 1),
        }
    }
}
