//! Changing a macro's `layout`: where its boxes are, and the comments on its sheet.

use super::patch::{Patch, indented};
use crate::drawing::Point;
use crate::fbd::syntax::INDENT;
use crate::value::{Name, quote};

impl Patch<'_> {
    pub(super) fn move_by(&mut self, names: &[Name], by: Point) {
        let moved = |(name, at): (Name, Point)| {
            let at = if names.contains(&name) { at.moved(by.x, by.y) } else { at };
            (name, at)
        };
        self.write_positions(self.drawn_positions().into_iter().map(moved).collect(), None);
    }

    pub(super) fn place_new(&mut self, new: Vec<(Name, Point)>) {
        self.made.extend(new.iter().map(|(name, _)| name.clone()));
        self.write_positions([self.drawn_positions(), new].concat(), None);
    }

    /// Boxes that were placed automatically get a line too, or they would all jump to make room for the one that moved.
    pub(super) fn drawn_positions(&self) -> Vec<(Name, Point)> {
        let parts = self.edited.sheet().parts.into_iter().take(self.edited.block.statements.len());
        parts.map(|part| (part.owner, part.at)).collect()
    }

    /// Only the lines that differ are touched.
    pub(super) fn write_positions(&mut self, positions: Vec<(Name, Point)>, new_note: Option<String>) {
        let block = self.edited.block;
        let mut lines = Vec::new();
        for (name, at) in positions {
            let line = format!("{name} {}, {}", at.x, at.y);
            match block.layout.iter().flat_map(|layout| &layout.positions).rfind(|old| old.name.name == name) {
                Some(old) if (old.x, old.y) == (at.x, at.y) => {}
                Some(old) => self.replace(old.span, line),
                None => lines.push(line),
            }
        }
        let lines = lines.into_iter().chain(new_note).collect::<Vec<_>>().join("\n");
        match &block.layout {
            _ if lines.is_empty() => {}
            Some(layout) => self.append(layout.span, &lines),
            None => self.append(block.span, &format!("\nlayout {{{}\n}}", indented(&format!("\n{lines}"), INDENT))),
        }
    }

    pub(super) fn forget_positions(&mut self, names: &[Name]) {
        let positions = self.edited.block.layout.iter().flat_map(|layout| &layout.positions);
        positions.filter(|it| names.contains(&it.name.name)).for_each(|position| self.remove_entry(position.span));
    }

    pub(super) fn tidy(&mut self) {
        let Some(layout) = &self.edited.block.layout else { return };
        let comments = &self.edited.workspace.tree(layout.span.file).comments;
        if layout.notes.is_empty() && !comments.iter().any(|comment| layout.span.contains(*comment)) {
            return self.remove_paragraph(layout.span);
        }
        layout.positions.iter().for_each(|position| self.remove_entry(position.span));
    }

    pub(super) fn note(&mut self, position: Option<usize>, text: &str, at: Point) {
        let line = format!("{} {}, {}", quote(text), at.x, at.y);
        match position.and_then(|position| self.edited.block.layout.as_ref()?.notes.get(position)) {
            Some(old) if text.is_empty() => self.remove_entry(old.span),
            Some(old) => self.replace(old.span, line),
            None if text.is_empty() => {}
            None => self.write_positions(self.drawn_positions(), Some(line)),
        }
    }
}
