//! Macros whose body is Structured Text, ladder or a chart, and such a body's uses of other macros.

use super::Refusal;
use super::edited_block::typed_name;
use super::patch::{Patch, indented};
use crate::drawing::Point;
use crate::fbd::Callee;
use crate::fbd::syntax::INDENT;
use crate::iec::{BodyLanguage, NameKind};
use crate::source::Span;
use crate::value::Name;

const NEW_PINS: &str = "VAR_INPUT
    start : BOOL;
END_VAR
VAR_OUTPUT
    done : BOOL;
END_VAR";

/// What the body of a new macro does with those.
const NEW_LOGIC: [&str; 3] = [
    "done := start;",
    "RUNG [start] (done);",
    "INITIAL_STEP Idle: END_STEP
TRANSITION FROM Idle TO Finished := start; END_TRANSITION

STEP Finished:
    done(N);
END_STEP
TRANSITION FROM Finished TO Idle := NOT start; END_TRANSITION",
];

/// The least that a body can be.
const EMPTY_LOGIC: [&str; 3] =
    [";", "RUNG;", "INITIAL_STEP Idle: END_STEP\nTRANSITION FROM Idle TO Idle := FALSE; END_TRANSITION"];

fn section(language: BodyLanguage, text: &str) -> String {
    format!("{} {{{}\n}}", language.keyword(), indented(&format!("\n{text}"), INDENT))
}

impl Patch<'_> {
    /// A panel that holds nothing goes, so that one is made from the variables.
    pub(super) fn set_language(&mut self, language: BodyLanguage) {
        let (block, body) = (self.edited.block, section(language, EMPTY_LOGIC[language as usize]));
        match block
            .panel
            .as_ref()
            .filter(|panel| panel.children.iter().all(|it| it.kind.name.is("canvas") && it.children.is_empty()))
        {
            Some(panel) => self.replace(panel.span, indented(&body, self.indent_of(panel.span))),
            None => self.append(block.span, &body),
        }
    }

    pub(super) fn add_text_macro(&mut self, name: &str, language: BodyLanguage, at: Point) -> Result<(), Refusal> {
        let (name, around) = (typed_name(name)?, self.edited.block);
        self.check_block_name(&name)?;
        let body = section(language, &format!("{NEW_PINS}\n\n{}", NEW_LOGIC[language as usize]));
        self.insert_before(around.span, &format!("block {name} {{{}\n}}", indented(&format!("\n{body}"), INDENT)));
        // A file runs its only block, but among several it runs the last diagram.
        if !around.is_diagram && self.edited.workspace.tree(around.span.file).blocks.len() == 1 {
            self.replace(Span { end: around.span.start + "block".len() as u32, ..around.span }, "diagram");
        }
        self.place_box(&name, &[], at);
        Ok(())
    }

    /// Gives the edited block its new name wherever Structured Text calls it, or declares an instance of it.
    pub(super) fn rename_in_texts(&mut self, to: &Name) -> Result<(), Refusal> {
        let (workspace, block) = (self.edited.workspace, self.edited.block);
        for (file, _) in workspace.sources.iter() {
            let is_it = match workspace.callee_named(file, &block.name.name) {
                _ if file == block.span.file => true,
                Some(Callee::Macro(found)) => found.block.span == block.span,
                Some(Callee::Network(found)) => block.span.contains(found.span),
                _ => false,
            };
            for (kind, used) in workspace.tree(file).all_sections().flat_map(|section| &section.used) {
                let is_data_type =
                    || *kind == NameKind::Type && matches!(workspace.named_type(file, used), Ok(Some(_)));
                if is_it && used.name == block.name.name && *kind != NameKind::Value && !is_data_type() {
                    if to.to_string() != to.as_str() {
                        return Err(Refusal::NoNameForText);
                    }
                    self.replace(used.span, to.as_str());
                }
            }
        }
        Ok(())
    }
}
