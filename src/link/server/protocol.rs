//! One request and its answer. rmodbus reads and writes the frames; the checks that it leaves out are made here.

use rmodbus::consts::ModbusFunction;
use rmodbus::server::{self, ModbusFrame};
use rmodbus::{ErrorKind, ModbusProto};

use super::address::Side;
use super::image::Exchange;
use crate::link::frame::{HEADER, LENGTH_BYTE, LONGEST_BODY};
use crate::model::device::Table;

pub fn answer(request: &[u8], side: Side, exchange: &Exchange) -> Result<Vec<u8>, ErrorKind> {
    // rmodbus drops frames that are shorter than 6 or longer than 250 bytes, though both kinds deserve an answer.
    let mut padded = [0; HEADER + LONGEST_BODY];
    padded[..request.len()].copy_from_slice(request);
    padded[LENGTH_BYTE] = 6;

    let (unit, function, data) = (request[HEADER], request[HEADER + 1], &request[HEADER + 2..]);
    let mut response = Vec::new();
    let mut frame = ModbusFrame::new(unit, &padded, ModbusProto::TcpUdp, &mut response).with_broadcast_units(&[]);
    frame.parse()?;
    // An exception sets the function's top bit, which rmodbus does by adding.
    frame.responding_to_fn = function & 0x7f;
    if frame.processing_required
        && let Err(exception) =
            check_sizes(frame.func, frame.count, data).and_then(|()| serve(&mut frame, side, exchange))
    {
        frame.set_modbus_error_if_unset(&exception)?;
    }
    frame.finalize_response()?;
    Ok(response)
}

/// `data` is all that follows the function code.
fn check_sizes(function: ModbusFunction, count: u16, data: &[u8]) -> Result<(), ErrorKind> {
    let carries = |bytes: usize| data.len() == 5 + bytes && usize::from(data[4]) == bytes;
    let is_whole = match function {
        ModbusFunction::SetCoilsBulk => carries(usize::from(count).div_ceil(8)),
        ModbusFunction::SetHoldingsBulk => carries(usize::from(count) * 2),
        _ => data.len() == 4,
    };
    if is_whole && count > 0 { Ok(()) } else { Err(ErrorKind::IllegalDataValue) }
}

fn serve(frame: &mut ModbusFrame<Vec<u8>>, side: Side, exchange: &Exchange) -> Result<(), ErrorKind> {
    let table = match frame.func {
        ModbusFunction::GetCoils | ModbusFunction::SetCoil | ModbusFunction::SetCoilsBulk => Table::Coils,
        ModbusFunction::GetDiscretes => Table::DiscreteInputs,
        ModbusFunction::GetInputs => Table::InputRegisters,
        _ => Table::HoldingRegisters,
    };
    let (first, count) = (usize::from(frame.reg), usize::from(frame.count));
    if frame.readonly {
        let values = exchange.read(side, table, first..first + count)?;
        match frame.get_external_read()? {
            server::Read::Bits(bits) => (0..count).for_each(|at| bits.buf[at / 8] |= (values[at] as u8) << (at % 8)),
            server::Read::Words(words) => {
                words.buf.as_chunks_mut().0.iter_mut().zip(values).for_each(|(bytes, word)| *bytes = word.to_be_bytes())
            }
        }
        return Ok(());
    }
    let values: Vec<u16> = match frame.get_external_write()? {
        server::Write::Bits(bits) => (0..count).map(|at| u16::from(bits.data[at / 8] >> (at % 8) & 1)).collect(),
        server::Write::Words(words) => {
            words.data.as_chunks().0.iter().map(|bytes| u16::from_be_bytes(*bytes)).collect()
        }
    };
    frame.process_external_write(exchange.write(side, table, first, &values))
}
