//! The push buttons of the open diagram: which inputs have one, and the value that each has while nobody presses.

use std::path::{Path, PathBuf};

use crate::compile::{Program, library};
use crate::formats::contacts::{ContactsError, ContactsFile};
use crate::host::Host;
use crate::model::ActionKind;
use crate::model::panel::{Contact, Contacts};
use crate::simulator::{Action, Session};
use crate::source::{SignalPath, Source};
use crate::value::Value;

pub struct Buttons {
    host: &'static dyn Host,
    data_folder: Option<PathBuf>,
    /// None for a diagram that has no name yet.
    file: Option<ContactsFile>,
    chosen: Contacts,
    /// The push buttons that have been brought to rest, with their values there.
    settled: Vec<(SignalPath, bool)>,
    fault: Option<ContactsError>,
}

impl Buttons {
    pub fn new(host: &'static dyn Host, data_folder: Option<PathBuf>) -> Self {
        Self { host, data_folder, file: None, chosen: Contacts::default(), settled: Vec::new(), fault: None }
    }

    pub fn chosen(&self) -> &Contacts {
        &self.chosen
    }

    pub fn fault(&self) -> Option<&ContactsError> {
        self.fault.as_ref()
    }

    /// Reads the choices of a diagram that has just been opened, or copies them for one that has a new name.
    pub fn follow(&mut self, program: &Program, is_first: bool) {
        let main = program.workspace.sources.main();
        let path = main.path.as_ref().map(|path| self.host.resolve(path).unwrap_or_else(|| self.host.absolute(path)));
        let diagram = path.as_deref().or(is_built_in(main).then_some(Path::new(&main.name)));
        let file = self.data_folder.as_deref().zip(diagram).map(|(folder, diagram)| ContactsFile::of(folder, diagram));
        if let Some(file) = file.filter(|file| self.file.as_ref() != Some(file)) {
            self.fault = match is_first {
                true => file.read(self.host).map(|stored| self.chosen = stored).err(),
                false => file.change(self.host, |stored| stored.clone_from(&self.chosen)).err(),
            };
            self.file = Some(file);
        }
    }

    /// With no contact, the panel's own counts again.
    pub fn choose(&mut self, input: &SignalPath, contact: Option<Contact>) {
        let change = |contacts: &mut Contacts| match contact {
            Some(contact) => _ = contacts.0.insert(input.to_string(), contact),
            None => _ = contacts.0.remove(&input.to_string()),
        };
        change(&mut self.chosen);
        self.fault = self.file.as_ref().and_then(|file| file.change(self.host, change).err());
    }

    /// The actions that bring every push button to rest.
    pub fn settle_all(&mut self, session: &Session) -> Vec<Action> {
        self.settled.clear();
        self.settle_new(session)
    }

    /// The same for those that have come or changed since. The others may be held, or driven by a Modbus client.
    pub fn settle_new(&mut self, session: &Session) -> Vec<Action> {
        let (engine, mut actions) = (session.engine(), Vec::new());
        let settled = std::mem::take(&mut self.settled);
        for (input, at_rest) in self.chosen.push_buttons(&engine.program().panel) {
            let button = (input.path.clone(), at_rest);
            let waiting =
                session.waiting().rfind(|it| it.verb() == ActionKind::Set && it.target().nodes == input.nodes);
            let value = waiting.and_then(Action::value).cloned().unwrap_or_else(|| input.probe().read(engine).value);
            if value.is_true() != at_rest && !settled.contains(&button) {
                actions.extend(Action::new(ActionKind::Set, input.clone(), Some(Value::boolean(at_rest))));
            }
            self.settled.push(button);
        }
        actions
    }
}

pub fn is_built_in(source: &Source) -> bool {
    library::diagrams().into_iter().any(|diagram| diagram.is_same_file(source))
}
