//! Output whose reader may go away, as `head` does.

use std::io::{self, ErrorKind, Write};

/// Once the reader has gone, what is written is dropped, so the work behind it goes on.
pub struct Pipe<W> {
    out: W,
    is_closed: bool,
}

impl<W: Write> Pipe<W> {
    pub fn new(out: W) -> Self {
        Self { out, is_closed: false }
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    fn unless_closed(&mut self, write: impl FnOnce(&mut W) -> io::Result<()>) -> io::Result<()> {
        if !self.is_closed {
            match write(&mut self.out) {
                Err(error) if error.kind() == ErrorKind::BrokenPipe => self.is_closed = true,
                written => written?,
            }
        }
        Ok(())
    }
}

impl<W: Write> Write for Pipe<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.unless_closed(|out| out.write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.unless_closed(W::flush)
    }
}
