//! Bodies and actions in Structured Text or IL.

use roxmltree::Node;

use crate::iec::dialect::Rules;
use crate::iec::problem::Checked;
use crate::iec::st::{self, TextLanguage};
use crate::iec::tree::{Action, TextBody};
use crate::iec::xml::{self, Xml, name_of};
use crate::source::FileId;

/// None if `body` is in another language. Drawn actions are left to the caller.
pub fn read(file: FileId, pou: Node, body: Node, rules: &Rules) -> Option<Checked<TextBody>> {
    Some(statements(file, body, rules)?.and_then(|mut whole| {
        for action in pou.all("actions").flat_map(|actions| actions.all("action")) {
            let body = action.child("body").and_then(|body| body.elements().next());
            if let Some(mut read) = body.and_then(|body| statements(file, body, rules)).transpose()? {
                whole.problems.append(&mut read.problems);
                let own = Action::new(name_of(file, action)?, action.span(file));
                whole.actions.push(Action { statements: read.statements, written: read.written, ..own });
            }
        }
        Ok(whole)
    }))
}

/// None if `body` is in another language.
pub fn statements(file: FileId, body: Node, rules: &Rules) -> Option<Checked<TextBody>> {
    let language = match body.tag() {
        "ST" | "STCode" => TextLanguage::StructuredText,
        "IL" => TextLanguage::InstructionList,
        _ => return None,
    };
    Some(st::body(xml::written(file, body), language, rules))
}
