//! What runs when a document opens unfinished, so that its panel shows and its macros can be entered.

use std::sync::Arc;

use super::document::Document;
use super::draft::Draft;
use crate::compile::{Program, library};
use crate::source::Source;

impl Document {
    /// None if it compiles. Otherwise it as it was last saved, or else the built-in exercise that it was started from.
    pub fn earlier_program(&self) -> Option<Arc<Program>> {
        self.draft().outcome.as_ref().err()?;
        let compiled = |sources: &[Source]| Draft::of(self.host, sources, &self.options).outcome.ok();
        let as_saved = || {
            let saved =
                self.sources.iter().zip(&self.saved).map(|(now, text)| Source { text: text.clone(), ..now.clone() });
            compiled(&saved.collect::<Vec<_>>())
        };
        let exercise = || {
            self.draft().workspace.as_ref()?.answer()?;
            let name = self.draft().top()?.definition()?.block.name.name.clone();
            let as_main = |built_in: Source| compiled(&[Source { text: built_in.text, ..self.main().clone() }]);
            library::exercises().into_iter().filter_map(as_main).find(|program| *program.name() == name)
        };
        (self.has_changes() && !self.is_untitled()).then(as_saved).flatten().or_else(exercise)
    }
}
