use std::io::{self, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;

use super::{Done, Failure, Loading, outputs, show};
use crate::exchange::{files, recording};
use crate::modbus::{Server, Side, run_in_real_time};
use crate::simulator::{Retained, Session};
use crate::syntax::{Diagnostic, Report, Span};

/// Run a diagram in real time with no window, as a Modbus TCP server
#[derive(Args)]
#[command(group = clap::ArgGroup::new("listener").args(["modbus", "field"]).required(true).multiple(true))]
pub struct Serve {
    /// A file, or the name of a built-in diagram
    file: PathBuf,
    #[command(flatten)]
    bus: Bus,
    /// Stop after this many scans [default: run until interrupted]
    #[arg(long, value_name = "N")]
    scans: Option<u64>,
    /// At the end, write a recording that replays all that clients wrote
    #[arg(long, value_name = "FILE", requires = "scans")]
    record: Option<PathBuf>,
    #[command(flatten)]
    loading: Loading,
}

/// The flags that open Modbus listeners.
#[derive(Args, Clone, Debug)]
pub struct Bus {
    /// Serve Modbus TCP to an HMI. A port alone listens on 127.0.0.1
    #[arg(long, value_name = "[ADDRESS:]PORT", value_parser = socket_address)]
    modbus: Option<SocketAddr>,
    /// Serve Modbus TCP to the plant's side, which writes %I and reads %Q
    #[arg(long, value_name = "[ADDRESS:]PORT", value_parser = socket_address)]
    field: Option<SocketAddr>,
}

impl Serve {
    pub fn run(self) -> Done {
        outputs::check_place(self.record.as_deref(), [&*self.file])?;
        let program = Arc::new(self.loading.program(&self.file)?);
        let mut session = Session::new(program, self.loading.seed.unwrap_or(0), Retained::default());
        let Some(mut server) = self.bus.start(&session)? else { return Ok(()) };
        let scans = self.scans.map_or(u64::MAX, |scans| scans.saturating_sub(1));
        let kept = run_in_real_time(&mut session, &mut server, scans);
        if let Some(path) = &self.record {
            files::write(path, recording::write(session.history())?)?;
        }
        let (scans, missed, worst) = (kept.scans + 1, kept.missed, kept.worst_delay);
        Ok(writeln!(io::stdout(), "{scans} scans, {missed} missed, longest delay {worst:.1?}")?)
    }
}

impl Bus {
    /// Opens the listeners, if any were asked for, and says where they are.
    pub(super) fn start(&self, session: &Session) -> Result<Option<Server>, Failure> {
        let asked = [(Side::Supervisor, self.modbus), (Side::Field, self.field)];
        let asked: Vec<_> = asked.into_iter().filter_map(|(side, address)| Some((side, address?))).collect();
        if asked.is_empty() {
            return Ok(None);
        }
        let mut server = Server::start(session, &asked)?;
        // Whoever reads the lines below may write at once.
        server.publish(session, true);
        show(&server.report());
        for (side, address) in server.addresses() {
            show(&Report { diagnostics: exposure(address).into_iter().collect(), ..Report::default() });
            writeln!(io::stdout(), "{} listening on {address}", side.name())?;
        }
        Ok(Some(server))
    }
}

fn exposure(address: SocketAddr) -> Option<Diagnostic> {
    let message = format!("Modbus has no authentication: anyone who can reach {address} can operate this diagram");
    (!address.ip().is_loopback()).then(|| Diagnostic::warning(Span::NOWHERE, message))
}

fn socket_address(text: &str) -> Result<SocketAddr, String> {
    let port = text.strip_prefix("localhost:").unwrap_or(text).parse::<u16>();
    let address = port.map(|port| (Ipv4Addr::LOCALHOST, port).into()).or_else(|_| text.parse());
    address.map_err(|_| "write a port such as 5020, or an IP address and a port such as 127.0.0.1:5020".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_port_alone_is_on_loopback_and_any_other_address_gets_a_warning() {
        for (text, is_exposed) in
            [("5020", false), ("localhost:5020", false), ("[::1]:5020", false), ("0.0.0.0:5020", true)]
        {
            let address = socket_address(text).unwrap();
            assert_eq!((address.port(), exposure(address).is_some()), (5020, is_exposed), "{text}");
        }
        assert!(socket_address("127.0.0.1").is_err() && socket_address("70000").is_err());
    }
}
