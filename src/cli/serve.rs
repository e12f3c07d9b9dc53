use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use clap::Args;

use super::failure::CommandError;
use super::inputs::show_faults;
use super::link_flags::LinkFlags;
use super::store_saver::StoreSaver;
use super::terminal::{note, say};
use super::{Done, Failure, Loading};
use crate::compile::Program;
use crate::formats::kind::Kind;
use crate::formats::outputs::{Output, Outputs};
use crate::formats::recording;
use crate::formats::retained::Store;
use crate::host::Desktop;
use crate::link::{Client, DeviceState, Links, run_in_real_time};
use crate::simulator::{Retained, Session};

/// Run a diagram in real time with no window, as a Modbus TCP server or client
#[derive(Args)]
#[command(group = clap::ArgGroup::new("link").args(["modbus", "field", "connect"]).required(true).multiple(true))]
pub struct Serve {
    /// A file, or the name of a built-in diagram
    file: PathBuf,
    #[command(flatten)]
    links: LinkFlags,
    /// Stop after this many scans [default: run until interrupted]
    #[arg(long, value_name = "N")]
    scans: Option<u64>,
    /// At the end, or on Ctrl-C or SIGTERM, write a recording that replays all that came in
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Keep the retained values in this file [default: where the window keeps this diagram's]
    #[arg(long, value_name = "FILE")]
    retained: Option<PathBuf>,
    #[command(flatten)]
    loading: Loading,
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
        let mut client = self.links.client(session.engine().program())?;
        if let Some(client) = &mut client {
            while !client.has_first_inputs() {
                if stop.recv_timeout(Duration::from_millis(5)).is_ok() {
                    return Ok(());
                }
            }
            session.start_with(client.first_actions());
        }
        let (mut links, mut states) = (Links { server: self.links.server(&session)?, client }, Vec::new());
        let mut saver = store.map(StoreSaver::start);
        let scans = self.scans.map_or(u64::MAX, |scans| scans.saturating_sub(1));
        let (mut shown, mut has_tripped) = (0, false);
        let mut look_for_faults = |session: &Session| {
            let new = &session.faults()[std::mem::replace(&mut shown, session.faults().len())..];
            has_tripped |= show_faults(new, session.engine().program()) && trip.send(()).is_ok();
        };
        look_for_faults(&session);
        let kept = run_in_real_time(&mut session, &mut links, scans, &stop, |session, links| {
            look_for_faults(session);
            if let Some(client) = &links.client {
                tell_changes(client, &mut states);
            }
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

fn tell_changes(client: &Client, told: &mut Vec<DeviceState>) {
    told.resize(client.states().count(), DeviceState::Connecting);
    for ((device, _, state), told) in client.states().zip(told) {
        if state != *told {
            note(format_args!("{}: {state}", device.name));
            *told = state;
        }
    }
}

fn save_recording(session: &Session, output: &Output) -> Done {
    Ok(output.write(recording::write(session.history())?).map(drop)?)
}
