//! Cutting a stream into Modbus TCP frames.

use std::io::{self, Read};

/// The transaction, the protocol and the length. The unit, the function and its data follow.
pub const HEADER: usize = 6;
pub const LENGTH_BYTE: usize = 5;
pub const LONGEST_BODY: usize = 254;

/// Fails if the stream ends, or holds something that is not Modbus TCP.
pub fn read(stream: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut frame = vec![0; HEADER];
    stream.read_exact(&mut frame)?;
    let length = usize::from(frame[LENGTH_BYTE]);
    if frame[2..LENGTH_BYTE] != [0; 3] || !(2..=LONGEST_BODY).contains(&length) {
        return Err(io::ErrorKind::InvalidData.into());
    }
    frame.resize(HEADER + length, 0);
    stream.read_exact(&mut frame[HEADER..])?;
    Ok(frame)
}
