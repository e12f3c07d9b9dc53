//! Scanning by the wall clock, with no window.

use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use super::links::Links;
use super::server::Server;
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

/// Runs `scans` more scans, one in each period, or fewer if a message comes on `stop`. Its sender has to stay alive.
pub fn run_in_real_time(
    session: &mut Session,
    links: &mut Links,
    scans: u64,
    stop: &Receiver<()>,
    mut after_scan: impl FnMut(&Session, &Links),
) -> Punctuality {
    let period = session.engine().program().period.to_std();
    let (mut due, mut kept) = (Instant::now(), Punctuality::default());
    links.publish(session, true);
    while kept.scans < scans {
        due += period;
        if stop.recv_timeout(due.saturating_duration_since(Instant::now())).is_ok() {
            break;
        }
        links.scan(session);
        links.publish(session, true);
        let delay = due.elapsed();
        kept.scans += 1;
        kept.missed += u64::from(delay > period);
        kept.worst_delay = kept.worst_delay.max(delay);
        if delay > LONGEST_CATCH_UP {
            due = Instant::now();
        }
        after_scan(session, links);
    }
    // A write that a client has been told was taken must not be lost. Pausing refuses any more.
    links.publish(session, false);
    while kept.scans < scans && links.server.as_ref().is_some_and(Server::has_writes) {
        links.scan(session);
        kept.scans += 1;
    }
    kept
}
