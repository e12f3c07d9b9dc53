//! An alarm history as CSV.

use std::io::{self, Write};

use super::table::{self, as_text};
use crate::simulator::AlarmEvent;

pub struct AlarmCsv<W: Write>(csv::Writer<W>);

impl<W: Write> AlarmCsv<W> {
    pub fn new(out: W) -> io::Result<Self> {
        let mut out = table::writer(out);
        out.write_record(["scan", "seconds", "alarm", "tag", "message", "priority", "state", "first_out"])?;
        Ok(Self(out))
    }

    pub fn row(&mut self, event: &AlarmEvent) -> io::Result<()> {
        let AlarmEvent { scan, time, path, state, priority, tag, message, is_first_out } = event;
        let path = path.to_string();
        let (path, tag, message, first_out) = (as_text(&path), as_text(tag), as_text(message), u8::from(*is_first_out));
        Ok(self.0.serialize((scan, time.as_seconds(), path, tag, message, priority.name(), state.name(), first_out))?)
    }

    pub fn out(&self) -> &W {
        self.0.get_ref()
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.0.flush()
    }
}

pub fn write(events: &[AlarmEvent], out: impl Write) -> io::Result<()> {
    let mut table = AlarmCsv::new(out)?;
    events.iter().try_for_each(|event| table.row(event))?;
    table.finish()
}
