//! One request to a device at a time, and its answer.

use std::io::{self, ErrorKind, Write};
use std::net::{TcpStream, ToSocketAddrs};

use rmodbus::client::ModbusRequest;

use super::requests::Extent;
use crate::link::frame::{self, HEADER};
use crate::model::device::{DeviceSettings, Table};

pub struct Connection {
    stream: TcpStream,
    request: ModbusRequest,
}

#[derive(Debug, thiserror::Error)]
pub enum RequestError {
    #[error("it does not answer")]
    Silent,
    #[error("it has closed the connection")]
    Closed,
    #[error("its answer does not fit the request")]
    Garbled,
    #[error(transparent)]
    Network(io::Error),
    /// Only after this can the connection still be used.
    #[error("it refuses {}: exception {code:02X}, {}", .extent.table.describe(.extent.places.clone()), meaning(*.code))]
    Refused { extent: Extent, code: u8 },
}

impl Connection {
    pub fn open(settings: &DeviceSettings) -> Result<Self, RequestError> {
        let timeout = settings.timeout.to_std();
        let mut stream = Err(ErrorKind::NotFound.into());
        for address in settings.address.to_string().to_socket_addrs()? {
            stream = stream.or_else(|_| TcpStream::connect_timeout(&address, timeout));
        }
        let stream = stream?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(timeout))?;
        stream.set_write_timeout(Some(timeout))?;
        Ok(Self { stream, request: ModbusRequest::new_tcp_udp(settings.unit, 0) })
    }

    /// One number for each coil or register.
    pub fn read(&mut self, extent: &Extent) -> Result<Vec<u16>, RequestError> {
        let generate = match extent.table {
            Table::Coils => ModbusRequest::generate_get_coils,
            Table::DiscreteInputs => ModbusRequest::generate_get_discretes,
            Table::InputRegisters => ModbusRequest::generate_get_inputs,
            Table::HoldingRegisters => ModbusRequest::generate_get_holdings,
        };
        let (first, count) = (extent.places.start as u16, extent.places.len());
        let answer = self.ask(extent, |request, frame| generate(request, first, count as u16, frame))?;
        // rmodbus would take an answer that is too short.
        let bytes = if extent.table.has_bits() { count.div_ceil(8) } else { 2 * count };
        let data = answer.get(HEADER + 3..).filter(|data| data.len() == bytes).ok_or(RequestError::Garbled)?;
        Ok(match extent.table.has_bits() {
            true => (0..count).map(|at| u16::from(data[at / 8] >> (at % 8) & 1)).collect(),
            false => data.as_chunks().0.iter().map(|bytes| u16::from_be_bytes(*bytes)).collect(),
        })
    }

    pub fn write(&mut self, extent: &Extent, words: &[u16]) -> Result<(), RequestError> {
        let (first, bits) = (extent.places.start as u16, words.iter().map(|word| *word != 0).collect::<Vec<_>>());
        let generate = |request: &mut ModbusRequest, frame: &mut Vec<u8>| match (extent.table.has_bits(), words) {
            (true, [_]) => request.generate_set_coil(first, bits[0], frame),
            (true, _) => request.generate_set_coils_bulk(first, &bits, frame),
            (false, [word]) => request.generate_set_holding(first, *word, frame),
            (false, _) => request.generate_set_holdings_bulk(first, words, frame),
        };
        self.ask(extent, generate).map(drop)
    }

    fn ask(
        &mut self,
        extent: &Extent,
        generate: impl FnOnce(&mut ModbusRequest, &mut Vec<u8>) -> Result<(), rmodbus::ErrorKind>,
    ) -> Result<Vec<u8>, RequestError> {
        let mut question = Vec::new();
        self.request.tr_id = self.request.tr_id.wrapping_add(1);
        generate(&mut self.request, &mut question).map_err(|_| RequestError::Garbled)?;
        self.stream.write_all(&question)?;
        let answer = frame::read(&mut self.stream)?;
        match (self.request.parse_ok(&answer), answer.get(HEADER + 2)) {
            (Ok(()), _) => Ok(answer),
            (Err(rmodbus::ErrorKind::FrameBroken), _) | (_, None) => Err(RequestError::Garbled),
            (Err(_), Some(code)) => Err(RequestError::Refused { extent: extent.clone(), code: *code }),
        }
    }
}

impl From<io::Error> for RequestError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::TimedOut | ErrorKind::WouldBlock => Self::Silent,
            ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset | ErrorKind::BrokenPipe => Self::Closed,
            ErrorKind::InvalidData => Self::Garbled,
            _ => Self::Network(error),
        }
    }
}

fn meaning(exception: u8) -> &'static str {
    match exception {
        1 => "no such function",
        2 => "no such address",
        3 => "a value or a quantity that it cannot take",
        4 => "a fault in the device",
        6 => "busy",
        10 | 11 => "the gateway cannot reach that unit",
        _ => "for a reason of its own",
    }
}
