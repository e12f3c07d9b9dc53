//! The thread that talks to one device, so that no scan ever waits for the network.

use std::fmt;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::connection::{Connection, RequestError};
use super::requests::Extent;
use crate::model::device::DeviceSettings;

/// The least time between two attempts to connect.
const RETRY: Duration = Duration::from_millis(200);

/// Polls until it is dropped.
pub struct Poller(Arc<Mutex<Mailbox>>);

/// It is never locked while a socket is used.
pub struct Mailbox {
    /// For each read: the last answer, and when it came or polling began.
    pub answers: Vec<(Option<Vec<u16>>, Instant)>,
    /// What is to be written next. Each poll takes it, so a run that stands still writes nothing.
    pub writes: Vec<(Extent, Vec<u16>)>,
    /// While it is set, not even the rest of a poll's writes go out.
    pub is_held: bool,
    pub state: DeviceState,
    is_closed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DeviceState {
    Connecting,
    Connected,
    /// Why the last poll failed. It goes on trying.
    Failing(String),
}

impl Poller {
    pub fn start(settings: DeviceSettings, reads: Vec<Extent>) -> io::Result<Self> {
        let answers = vec![(None, Instant::now()); reads.len()];
        let mailbox =
            Mailbox { answers, writes: Vec::new(), is_held: true, state: DeviceState::Connecting, is_closed: false };
        let mailbox = Arc::new(Mutex::new(mailbox));
        let polling = Polling { mailbox: mailbox.clone(), settings, reads };
        thread::Builder::new().name("modbus device".into()).spawn(move || polling.run())?;
        Ok(Self(mailbox))
    }

    pub fn mailbox(&self) -> MutexGuard<'_, Mailbox> {
        lock(&self.0)
    }
}

impl Drop for Poller {
    fn drop(&mut self) {
        let mut mailbox = self.mailbox();
        (mailbox.is_closed, mailbox.is_held) = (true, true);
    }
}

fn lock(mailbox: &Mutex<Mailbox>) -> MutexGuard<'_, Mailbox> {
    mailbox.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Polling {
    mailbox: Arc<Mutex<Mailbox>>,
    settings: DeviceSettings,
    reads: Vec<Extent>,
}

impl Polling {
    fn run(self) {
        let (period, mut kept) = (self.settings.poll.to_std(), None);
        while !lock(&self.mailbox).is_closed {
            let began = Instant::now();
            let outcome =
                kept.take().map_or_else(|| Connection::open(&self.settings), Ok).and_then(|mut connection| {
                    let refusal = self.poll(&mut connection)?;
                    kept = Some(connection);
                    refusal.map_or(Ok(()), Err)
                });
            lock(&self.mailbox).state =
                outcome.map_or_else(|cause| DeviceState::Failing(cause.to_string()), |()| DeviceState::Connected);
            thread::sleep(if kept.is_some() { period } else { RETRY }.saturating_sub(began.elapsed()));
        }
    }

    /// A request that the device refuses does not hold up the others. The first refusal is the result.
    fn poll(&self, connection: &mut Connection) -> Result<Option<RequestError>, RequestError> {
        let mut refusal = None;
        let mut note = |outcome| match outcome {
            Err(cause @ RequestError::Refused { .. }) => Ok(_ = refusal.get_or_insert(cause)),
            other => other,
        };
        let writes = std::mem::take(&mut lock(&self.mailbox).writes);
        for (extent, words) in writes.iter().take_while(|_| !lock(&self.mailbox).is_held) {
            note(connection.write(extent, words))?;
        }
        for (position, extent) in self.reads.iter().enumerate() {
            let answer = connection.read(extent);
            note(answer.map(|words| lock(&self.mailbox).answers[position] = (Some(words), Instant::now())))?;
        }
        Ok(refusal)
    }
}

impl fmt::Display for DeviceState {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Connecting => "connecting",
            Self::Connected => "connected",
            Self::Failing(cause) => cause,
        })
    }
}
