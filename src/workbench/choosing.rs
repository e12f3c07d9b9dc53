//! Making an input a switch or a push button, while the diagram runs.

use super::buttons::is_built_in;
use super::state::Workbench;
use crate::fbd::panel::with_contact;
use crate::model::panel::{Contact, Contacts};
use crate::source::{FileId, Report, SignalPath, Span};

/// What the operator has chosen for the widget at `widget`, which works `input`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ContactChoice {
    pub widget: Span,
    pub input: SignalPath,
    pub contact: Contact,
}

impl Workbench {
    /// The choices that the panel's text does not hold.
    pub fn contacts(&self) -> &Contacts {
        self.runner.buttons.chosen()
    }

    /// A widget that the user's own file declares is changed there. Any other choice is kept in the data folder.
    pub fn choose_contact(&mut self, choice: &ContactChoice) {
        let text = self.text_with(choice);
        self.runner.session.return_to_present();
        self.runner.buttons.choose(&choice.input, text.is_none().then_some(choice.contact));
        if let Some(text) = text {
            if let Err(refusal) = self.document.set_text(&self.document.main().clone(), &text) {
                return self.fail(Report::message(refusal));
            }
            self.document.compile();
            self.follow_document();
            self.notice = Some("The panel's text has changed. Save the file to keep that.".to_owned());
        }
        self.runner.settle_new_buttons();
    }

    fn text_with(&self, choice: &ContactChoice) -> Option<String> {
        let (program, main) = (self.engine().program(), self.document.main());
        let is_own = choice.widget.file == FileId::MAIN && !is_built_in(main);
        if !is_own || program.workspace.sources.main().text != main.text {
            return None;
        }
        let panel = program.workspace.block_of(&program.top)?.panel.as_ref()?;
        with_contact(&main.text, panel, choice.widget, choice.contact)
    }
}
