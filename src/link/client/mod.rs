//! A Modbus TCP client for the devices that a diagram declares.

mod coding;
mod connection;
mod poller;
mod requests;
#[cfg(test)]
mod tests;

use std::io;
use std::sync::Arc;
use std::time::Duration;

pub use poller::DeviceState;
use poller::Poller;
use requests::Extent;

use crate::compile::{Engine, Program};
use crate::model::device::{Device, HostAndPort};
use crate::model::{Access, ActionKind, Target};
use crate::simulator::{Action, Session};
use crate::value::{Bits, Name, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Permission {
    Read,
    ReadAndWrite,
}

/// Connected, or trying to be, until it is dropped.
pub struct Client {
    program: Arc<Program>,
    /// One for each of the program's devices.
    links: Vec<DeviceLink>,
    permission: Permission,
    /// Whether the last scan had the devices' inputs. Outputs that rest on defaults are not written.
    has_fed_scan: bool,
}

struct DeviceLink {
    address: HostAndPort,
    poller: Poller,
    /// One for each value that is read.
    sources: Vec<ValueSource>,
    /// An answer that is older than this no longer counts.
    patience: Duration,
}

struct ValueSource {
    request: usize,
    /// Within the answer.
    words: std::ops::Range<usize>,
    /// A command is sent when its bit rises.
    last_bit: Option<bool>,
}

impl Client {
    /// `addresses` take the place of those that the named devices declare.
    pub fn start(
        program: &Arc<Program>,
        addresses: &[(Name, HostAndPort)],
        permission: Permission,
    ) -> io::Result<Self> {
        let link = |device: &Device| {
            let mut settings = device.settings.clone();
            if let Some((_, address)) = addresses.iter().rfind(|(name, _)| *name == device.name) {
                settings.address = address.clone();
            }
            let values: Vec<_> = device.read().flat_map(Extent::all_of).collect();
            let reads = requests::reads(values.clone(), settings.gap);
            let source = |value: &Extent| {
                let request = reads.iter().position(|read| read.holds(value))?;
                let first = value.places.start - reads[request].places.start;
                Some(ValueSource { request, words: first..first + value.places.len(), last_bit: None })
            };
            let (sources, address) = (values.iter().filter_map(source).collect(), settings.address.clone());
            let patience = (settings.poll + settings.timeout).to_std();
            Ok(DeviceLink { address, poller: Poller::start(settings, reads)?, sources, patience })
        };
        let links = program.devices.iter().map(link).collect::<io::Result<_>>()?;
        Ok(Self { program: program.clone(), links, permission, has_fed_scan: false })
    }

    pub fn permission(&self) -> Permission {
        self.permission
    }

    /// Each device, where it really is, and how its last poll went.
    pub fn states(&self) -> impl Iterator<Item = (&Device, &HostAndPort, DeviceState)> {
        let links = self.program.devices.iter().zip(&self.links);
        links.map(|(device, link)| (device, &link.address, link.poller.mailbox().state.clone()))
    }

    /// Whether each read has been answered or has timed out.
    pub fn has_first_inputs(&self) -> bool {
        self.links.iter().all(|link| {
            link.poller.mailbox().answers.iter().all(|(words, at)| words.is_some() || at.elapsed() > link.patience)
        })
    }

    /// Goes on with an edited program, unless that declares its devices in any other way than the user agreed to.
    pub fn follow(&mut self, program: &Arc<Program>) -> bool {
        let (old, new) = (&self.program.devices, &program.devices);
        let is_same = old.len() == new.len() && old.iter().zip(new).all(|(old, new)| old.is_declared_as(new));
        if is_same {
            self.program = program.clone();
        }
        is_same
    }

    fn is_live(&self, session: &Session) -> bool {
        !session.is_rewound() && !session.is_replay() && Arc::ptr_eq(&self.program, session.engine().program())
    }

    /// What brings the inputs into step with the devices.
    pub fn actions(&mut self, session: &Session) -> Vec<Action> {
        self.has_fed_scan = self.is_live(session) && self.has_first_inputs();
        if self.is_live(session) {
            self.changes(|target, bits, actions| set(session, target, bits, actions))
        } else {
            Vec::new()
        }
    }

    /// The same for a run that is about to start.
    pub fn first_actions(&mut self) -> Vec<Action> {
        self.changes(|target, bits, actions| {
            let value = bits.map(|bits| Value { ty: target.ty.clone(), leaves: vec![bits] });
            actions.extend(Action::new(
                if bits.is_some() { ActionKind::Set } else { ActionKind::MarkBad },
                target.clone(),
                value,
            ));
        })
    }

    /// `set` gets each input that is known to have a value or to have none.
    fn changes(&mut self, set: impl Fn(&Arc<Target>, Option<Bits>, &mut Vec<Action>)) -> Vec<Action> {
        let mut actions = Vec::new();
        for (device, link) in self.program.devices.iter().zip(&mut self.links) {
            let mailbox = link.poller.mailbox();
            let is_stale: Vec<_> = mailbox.answers.iter().map(|(_, at)| at.elapsed() > link.patience).collect();
            let inputs = device.inputs.iter().flat_map(|input| input.targets.iter().map(|it| (&input.registers, it)));
            for ((registers, target), source) in inputs.zip(&mut link.sources) {
                let bits = match &mailbox.answers[source.request].0 {
                    _ if is_stale[source.request] => None,
                    Some(words) => coding::decode(registers, &words[source.words.clone()]),
                    None => continue,
                };
                if target.access != Access::Command {
                    set(target, bits, &mut actions);
                } else if std::mem::replace(&mut source.last_bit, bits.map(|it| it != 0)) == Some(false)
                    && bits == Some(1)
                {
                    actions.extend(Action::new(ActionKind::Send, target.clone(), None));
                }
            }
        }
        actions
    }

    /// Hands the outputs to the devices, if the run is live and the user has allowed it.
    pub fn publish(&mut self, session: &Session, is_running: bool) {
        self.has_fed_scan &= is_running && self.is_live(session);
        let may_write = self.has_fed_scan && self.permission == Permission::ReadAndWrite;
        for (device, link) in self.program.devices.iter().zip(&self.links) {
            let writes = if may_write { writes(device, session.engine()) } else { Vec::new() };
            let mut mailbox = link.poller.mailbox();
            (mailbox.writes, mailbox.is_held) = (writes, !may_write);
        }
    }

    /// Ends the link, and gives the actions that leave its inputs to the operator.
    pub fn close(self, engine: &Engine) -> Vec<Action> {
        let inputs = self.program.devices.iter().flat_map(|device| &device.inputs).flat_map(|input| &input.targets);
        let marked = inputs
            .filter_map(|old| engine.program().target_at(&old.path))
            .filter(|it| engine.is_marked_bad(it.nodes[0]));
        marked.flat_map(|target| Action::new(ActionKind::MarkGood, target, None)).collect()
    }
}

/// Only changes become actions, which keeps the history small.
fn set(session: &Session, target: &Arc<Target>, bits: Option<Bits>, actions: &mut Vec<Action>) {
    let (engine, node) = (session.engine(), target.nodes[0]);
    if let Some(bits) = bits.filter(|bits| target.access != Access::Input || engine.stored(node).bits != *bits) {
        let value = Value { ty: target.ty.clone(), leaves: vec![bits] };
        actions.extend(Action::new(ActionKind::Set, target.clone(), Some(value)));
    }
    if bits.is_none() != session.stays_marked_bad(target) {
        let verb = if bits.is_none() { ActionKind::MarkBad } else { ActionKind::MarkGood };
        actions.extend(Action::new(verb, target.clone(), None));
    }
}

/// The number behind a bad value is only a stand-in, so the device keeps what it has.
fn writes(device: &Device, engine: &Engine) -> Vec<(Extent, Vec<u16>)> {
    let values = device.outputs.iter().flat_map(|output| {
        let good = Extent::all_of(&output.registers).zip(output.values.samples(engine)).filter(|(_, it)| !it.is_bad);
        good.filter_map(|(extent, sample)| Some((extent, coding::encode(&output.registers, sample.bits)?)))
    });
    requests::writes(values.collect())
}
