//! Scanning by the wall clock, with no window.

use std::thread;
use std::time::{Duration, Instant};

use super::Server;
use crate::simulator::Session;

/// A longer delay, as when the computer has slept, is not made up for.
const LONGEST_CATCH_UP: Duration = Duration::from_secs(1);

#[derive(Debug, Default)]
pub struct Punctuality {
    pub scans: u64,
    /// Those that had not finished when the next was due. They still ran.
    pub missed: u64,
    /// The longest time from when a scan was due until clients could read it.
    pub worst_delay: Duration,
}

/// Runs `scans` more scans, one in each period.
pub fn run_in_real_time(session: &mut Session, server: &mut Server, scans: u64) -> Punctuality {
    let period = Duration::from_micros(session.engine().program().period.as_micros().unsigned_abs());
    let (mut due, mut kept) = (Instant::now(), Punctuality::default());
    server.publish(session, true);
    while kept.scans < scans {
        due += period;
        thread::sleep(due.saturating_duration_since(Instant::now()));
        server.scan(session);
        server.publish(session, true);
        let delay = due.elapsed();
        kept.scans += 1;
        kept.missed += u64::from(delay > period);
        kept.worst_delay = kept.worst_delay.max(delay);
        if delay > LONGEST_CATCH_UP {
            due = Instant::now();
        }
    }
    kept
}
