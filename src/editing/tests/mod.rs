mod bodies;
mod bundling;
mod edits;
mod panel;
mod pins;
mod random;
mod saving;
mod texts;

use std::path::Path;
use std::sync::Arc;

use super::*;
use crate::compile::{Options, Program};
use crate::host::Desktop;
use crate::source::Source;

/// A document, with the macro in view as the window would have it.
struct Desk {
    document: Document,
    view: View,
}

impl Desk {
    fn of(text: &str) -> Self {
        Self::with(Document::of(
            &Desktop,
            None,
            vec![text.into()],
            vec![Source::new("test.fbd", text)],
            Options::default(),
        ))
    }

    fn open(file: impl AsRef<Path>) -> Self {
        Self::with(Document::open(&Desktop, file.as_ref(), Options::default()).unwrap())
    }

    fn with(document: Document) -> Self {
        let unit = document.draft().outcome.as_ref().unwrap().top.clone();
        Self { document, view: View { unit, is_top: true } }
    }

    fn inside(mut self, instance: &str) -> Self {
        let program = self.document.draft().outcome.as_ref().unwrap();
        let unit = program.instance(&program.observer().path(instance).unwrap_or_default()).unwrap().unit;
        self.view = View { unit, is_top: false };
        self
    }

    fn try_apply(&mut self, edit: Edit) -> Result<Vec<Name>, Refusal> {
        let made = self.document.apply(&self.view, &edit)?;
        if let Some(program) = self.document.draft().outcome.as_ref().ok().filter(|_| self.view.is_top) {
            self.view.unit = program.top.clone();
        }
        Ok(made)
    }

    /// Gives the new text.
    #[track_caller]
    fn apply(&mut self, edit: Edit) -> &str {
        self.try_apply(edit).unwrap();
        self.text()
    }

    fn text(&self) -> &str {
        &self.document.main().text
    }

    fn edited(&self) -> EditedBlock<'_> {
        self.document.draft().edited_block(&self.view).unwrap()
    }

    fn program(&self) -> Arc<Program> {
        self.document.draft().outcome.clone().unwrap_or_else(|report| panic!("{report}"))
    }

    fn compiles(&self) -> bool {
        self.document.draft().outcome.is_ok()
    }
}

fn pin(path: &str) -> Pin {
    let (statement, name) = path.split_once('.').map_or((path, None), |(statement, name)| (statement, Some(name)));
    Pin { statement: Name::new(statement), name: name.map(Name::new) }
}

fn names(list: &str) -> Vec<Name> {
    list.split(' ').map(Name::new).collect()
}

fn connect(from: &str, to: &str) -> Edit {
    Edit::Connect { from: pin(from), to: pin(to) }
}

fn rename(from: &str, to: &str) -> Edit {
    Edit::Rename { from: Name::new(from), to: to.into() }
}
