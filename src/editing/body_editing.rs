//! Edits of a document's ladder or chart.

use std::sync::Arc;

use super::{BodyEdit, Document, Refusal, View, WrittenBody};
use crate::drawing::figure::Subject;
use crate::fbd::Top;
use crate::source::Source;
use crate::value::Name;

impl Document {
    /// The body in view, if that is ladder or a chart which follows the grammar.
    pub fn written_body(&self, view: &View) -> Option<Arc<WrittenBody>> {
        let (name, file) = match self.draft().top().filter(|_| view.is_top) {
            Some(Top::Block(top)) => top.block.text.as_ref().map(|_| (top.block.name.name.clone(), top.file))?,
            Some(Top::Network(top)) => (top.name.clone(), top.span.file),
            None => (view.unit.name.clone(), view.unit.network()?.span.file),
        };
        let source = self.draft().sources().get(file)?;
        let (text, mut known) = (self.text_of(source), self.written.borrow_mut());
        let is_it = |(old, old_name, _): &(Arc<str>, Name, _)| Arc::ptr_eq(old, text) && *old_name == name;
        if !known.as_ref().is_some_and(is_it) {
            let body = WrittenBody::read(Source { text: text.clone(), ..source.clone() }, file, &name).ok().flatten();
            *known = Some((text.clone(), name, body.map(Arc::new)));
        }
        known.as_ref()?.2.clone()
    }

    /// Gives what is to be selected. It is not compiled until that is asked for.
    pub fn edit_body(&mut self, view: &View, edit: &BodyEdit) -> Result<Option<Subject>, Refusal> {
        let old = self.written_body(view).ok_or(Refusal::DoesNotParse)?;
        let (new, renamed, selected) = old.edited(edit, self.draft())?;
        self.replace_text(&old.source, new.text(), renamed)?;
        let text = self.text_of(&old.source).clone();
        *self.written.get_mut() = Some((text, new.name.clone(), Some(Arc::new(new))));
        Ok(selected)
    }
}
