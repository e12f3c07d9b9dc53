use std::io;
use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::sync::{Arc, mpsc};

use clap::Args;

use super::failure::CommandError;
use super::inputs::show_faults;
use super::store_saver::StoreSaver;
use super::terminal::say;
use super::{Done, Failure, Loading, show};
use crate::compile::Program;
use crate::formats::kind::Kind;
use crate::formats::outputs::{Output, Outputs};
use crate::formats::recording;
use crate::formats::retained::Store;
use crate::host::Desktop;
use crate::link::{Server, Side, run_in_real_time};
use crate::simulator::{Retained, Session};
use crate::source::{Code, Diagnostic, Report, Span};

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
    /// At the end, or on Ctrl-C or SIGTERM, write a recording that replays all that clients wrote
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Keep the retained values in this file [default: where the window keeps this diagram's]
    #[arg(long, value_name = "FILE")]
    retained: Option<PathBuf>,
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
        let program = Arc::new(self.loading.program(&self.file)?);
        let mut outputs = Outputs::on(&Desktop).reading_sources(&program.workspace.sources);
        let record = outputs.claim_if(self.record.as_deref(), Kind::Recording)?;
        let store = self.store(&program, &mut outputs)?;
        let retained = store.as_ref().map_or_else(Retained::default, |store| store.values().clone());
        let mut session = Session::new(program, self.loading.seed.unwrap_or(0), retained);

        let (interrupt, stop) = mpsc::channel();
        let trip = interrupt.clone();
        ctrlc::set_handler(move || _ = interrupt.send(())).map_err(CommandError::NoInterrupt)?;
        let Some(mut server) = self.bus.start(&session)? else { return Ok(()) };
        let mut saver = store.map(StoreSaver::start);
        let scans = self.scans.map_or(u64::MAX, |scans| scans.saturating_sub(1));
        let (mut shown, mut has_tripped) = (0, false);
        let mut look_for_faults = |session: &Session| {
            let new = &session.faults()[std::mem::replace(&mut shown, session.faults().len())..];
            has_tripped |= show_faults(new, session.engine().program()) && trip.send(()).is_ok();
        };
        look_for_faults(&session);
        let kept = run_in_real_time(&mut session, &mut server, scans, &stop, |session| {
            look_for_faults(session);
            if let Some(saver) = &mut saver {
                saver.after_scan(session.engine());
            }
        });

        // Each is saved even if the other cannot be.
        let stored = saver.map_or(Ok(()), |saver| saver.finish(session.engine()));
        let recorded = record.map_or(Ok(()), |output| save_recording(&session, &output));
        stored.and(recorded)?;
        if has_tripped {
            return Err(Failure::Shown);
        }
        let (scans, missed, worst) = (kept.scans + 1, kept.missed, kept.worst_delay);
        Ok(say(format_args!("{scans} scans, {missed} missed, longest delay {worst:.1?}"))?)
    }

    /// None if the diagram retains nothing and no file was named.
    fn store(&self, program: &Program, outputs: &mut Outputs) -> Result<Option<Store>, Failure> {
        let retains = || !program.top.find_members(|_, member| member.is_retained()).is_empty();
        let path = match &self.retained {
            Some(path) => path.clone(),
            None if !retains() => return Ok(None),
            None => Store::place_of(&Desktop::data_folder().ok_or(CommandError::NoDataFolder)?, program),
        };
        let store = Store::open(&Desktop, &path)?;
        outputs.claim_store(&path)?;
        Ok(Some(store))
    }
}

fn save_recording(session: &Session, output: &Output) -> Done {
    Ok(output.write(recording::write(session.history())?).map(drop)?)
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
        for (side, address) in server.addresses() {
            show(&Report { diagnostics: exposure(address).into_iter().collect(), ..Report::default() });
            say(format_args!("{} listening on {address}", side.name()))?;
        }
        Ok(Some(server))
    }
}

fn exposure(address: SocketAddr) -> Option<Diagnostic> {
    let message = format!("Modbus has no authentication: anyone who can reach {address} can operate this diagram");
    (!address.ip().is_loopback()).then(|| Diagnostic::warning(Code::ExposedPort, Span::NOWHERE, message))
}

const ADDRESS_ADVICE: &str = "write a port such as 5020, or an address and a port such as 127.0.0.1:5020";

#[derive(Debug, thiserror::Error)]
enum SocketAddressError {
    #[error("{0}; {ADDRESS_ADVICE}")]
    Unresolved(#[from] io::Error),
    #[error("{ADDRESS_ADVICE}")]
    NoAddress,
}

fn socket_address(text: &str) -> Result<SocketAddr, SocketAddressError> {
    if let Ok(port) = text.parse::<u16>() {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    // Many Modbus clients know only IPv4.
    text.to_socket_addrs()?.min_by_key(SocketAddr::is_ipv6).ok_or(SocketAddressError::NoAddress)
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
