//! Macros whose body is Structured Text, and that text's uses of other macros.

use super::Refusal;
use super::edited_block::typed_name;
use super::patch::Patch;
use crate::drawing::Point;
use crate::fbd::Callee;
use crate::iec::NameKind;
use crate::source::Span;
use crate::value::Name;

const NEW_BODY: &str = "{
    st {
        VAR_INPUT
            start : BOOL;
        END_VAR
        VAR_OUTPUT
            done : BOOL;
        END_VAR

        done := start;
    }
}";

impl Patch<'_> {
    pub(super) fn add_text_macro(&mut self, name: &str, at: Point) -> Result<(), Refusal> {
        let (name, around) = (typed_name(name)?, self.edited.block);
        self.check_block_name(&name)?;
        self.insert_before(around.span, &format!("block {name} {NEW_BODY}"));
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
