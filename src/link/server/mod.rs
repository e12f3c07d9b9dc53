//! A Modbus TCP server. Clients never touch the engine: they read an image of the last scan, and their writes become
//! actions of the next.

mod address;
pub mod assign;
mod image;
mod listener;
mod map;
mod protocol;
#[cfg(test)]
mod tests;

use std::net::SocketAddr;
use std::sync::Arc;

pub use address::Side;
use image::{Exchange, Image, RunState, Written};
use listener::Listener;
pub use map::Map;
use map::Point;

use crate::compile::Program;
use crate::model::{Access, ActionKind};
use crate::simulator::{Action, Session};
use crate::source::{Code, Diagnostic, Report, Span};

/// Serves until it is dropped.
pub struct Server {
    listeners: Vec<Listener>,
    exchange: Arc<Exchange>,
    program: Arc<Program>,
    map: Arc<Map>,
    /// For each point, the scan of its last write.
    last_written: Vec<u64>,
    /// Two commands in a row need a scan between them, to make two edges.
    is_idle_scan_due: bool,
}

impl Server {
    /// Writes are refused until [`Self::publish`] says that the session runs.
    pub fn start(session: &Session, addresses: &[(Side, SocketAddr)]) -> Result<Self, Report> {
        let engine = session.present_engine();
        let (program, map) = (engine.program().clone(), Arc::new(Map::of(engine.program())));
        if !map.problems.is_empty() {
            return Err(program.workspace.report(map.problems.clone()));
        }
        let exchange = Arc::new(Exchange::new(Image::of(&map, engine)));
        let listen = |&(side, address): &(Side, SocketAddr)| {
            Listener::open(address, side, exchange.clone())
                .map_err(|cause| Report::message(format!("cannot listen on {address}: {cause}")))
        };
        let listeners = addresses.iter().map(listen).collect::<Result<_, _>>()?;
        let last_written = vec![engine.scans(); map.points.len()];
        Ok(Self { listeners, exchange, program, map, last_written, is_idle_scan_due: false })
    }

    /// With the ports that the system chose, where 0 was asked for.
    pub fn addresses(&self) -> impl Iterator<Item = (Side, SocketAddr)> {
        self.listeners.iter().map(|listener| (listener.side, listener.address))
    }

    /// Why every request is refused, if the program that was last published has addresses that cannot be mapped.
    pub fn refusal(&self) -> Option<Report> {
        if self.map.problems.is_empty() {
            return None;
        }
        let summary = "Modbus clients are refused until the addresses are mended";
        let summary = Diagnostic::error(Code::BadAddress, Span::NOWHERE, summary);
        Some(self.program.workspace.report([summary].into_iter().chain(self.map.problems.iter().cloned()).collect()))
    }

    /// Whether a write that has been acknowledged still waits for its scan.
    pub fn has_writes(&self) -> bool {
        self.exchange.has_writes()
    }

    /// Lets clients see the present scan, whichever is in view. It follows the session to a new program.
    pub fn publish(&mut self, session: &Session, is_running: bool) {
        let engine = session.present_engine();
        if !Arc::ptr_eq(&self.program, engine.program()) {
            (self.program, self.map) = (engine.program().clone(), Arc::new(Map::of(engine.program())));
            self.last_written = vec![engine.scans(); self.map.points.len()];
        }
        let state = match is_running {
            _ if session.is_rewound() => RunState::Rewound,
            true => RunState::Running,
            false => RunState::Paused,
        };
        self.exchange.publish(Image::of(&self.map, engine), state);
    }

    /// What clients have written since the last scan.
    pub fn actions(&mut self, session: &Session) -> Vec<Action> {
        let engine = session.engine();
        if session.is_rewound() || !Arc::ptr_eq(&self.program, engine.program()) {
            return Vec::new();
        }
        let writes = if std::mem::take(&mut self.is_idle_scan_due) { Vec::new() } else { self.exchange.take_writes() };
        let mut actions = Vec::new();
        for Written { point: position, value, is_command } in writes {
            let point = &self.map.points[position];
            self.last_written[position] = engine.scans();
            self.is_idle_scan_due |= is_command;
            // Many clients write all their values in every cycle, which would only bloat the history.
            let is_repeat = point.target.access == Access::Input
                && value.as_ref().is_some_and(|value| value.leaves[0] == engine.stored(point.target.nodes[0]).bits);
            if !is_repeat {
                actions.extend(Action::new(
                    if is_command { ActionKind::Send } else { ActionKind::Set },
                    point.target.clone(),
                    value,
                ));
            }
            if point.timeout.is_some() && engine.is_marked_bad(point.target.nodes[0]) {
                actions.extend(Action::new(ActionKind::MarkGood, point.target.clone(), None));
            }
        }
        actions.extend(self.timeouts(session));
        actions
    }

    fn timeouts(&mut self, session: &Session) -> Vec<Action> {
        let engine = session.engine();
        let expired = |(point, written): (&Point, &mut u64)| {
            // After a rewind or a restart, the last write may lie in a future that was discarded.
            *written = engine.scans().min(*written);
            let is_overdue = self.program.period.times(engine.scans() - *written) >= point.timeout?;
            (is_overdue && !session.stays_marked_bad(&point.target))
                .then(|| Action::new(ActionKind::MarkBad, point.target.clone(), None))?
                .ok()
        };
        self.map.points.iter().zip(&mut self.last_written).filter_map(expired).collect()
    }
}
