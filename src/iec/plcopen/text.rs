//! Bodies and actions in Structured Text or IL.

use roxmltree::Node;

use super::xml::{Xml, name_of};
use crate::iec::dialect::Rules;
use crate::iec::problem::Checked;
use crate::iec::st::{self, TextLanguage};
use crate::iec::tree::{TextBody, WrittenText};
use crate::source::FileId;

/// None if `body` is in another language. Drawn actions are left to the caller.
pub fn read(file: FileId, pou: Node, body: Node, rules: &Rules) -> Option<Checked<TextBody>> {
    Some(statements(file, body, rules)?.and_then(|mut whole| {
        for action in pou.all("actions").flat_map(|actions| actions.all("action")) {
            let body = action.child("body").and_then(|body| body.elements().next());
            if let Some(mut read) = body.and_then(|body| statements(file, body, rules)).transpose()? {
                whole.problems.append(&mut read.problems);
                whole.actions.push((name_of(file, action)?, read.statements));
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
    let text: String = body.descendants().filter(Node::is_text).filter_map(|node| node.text()).collect();
    Some(st::body(WrittenText { offsets: offsets(&text, body), text, file: Some(file) }, language, rules))
}

/// Where in the file each byte of an element's text was written, and where the last one ends.
fn offsets(text: &str, element: Node) -> Vec<u32> {
    let (xml, end) = (element.document().input_text(), element.range().end);
    let (mut rest, mut is_verbatim, mut offsets) = (&xml[element.range()], false, Vec::with_capacity(text.len() + 1));
    let past = |rest: &'_ str, mark: &str| rest.find(mark).map_or(rest.len(), |at| at + mark.len());
    for letter in text.chars() {
        while let Some(markup) = match is_verbatim {
            true => rest.starts_with("]]>").then_some("]]>".len()),
            false if rest.starts_with("<![CDATA[") => Some("<![CDATA[".len()),
            false => rest.starts_with('<').then(|| past(rest, if rest.starts_with("<!--") { "-->" } else { ">" })),
        } {
            is_verbatim = !is_verbatim && rest.starts_with("<![CDATA[");
            rest = &rest[markup..];
        }
        offsets.extend(std::iter::repeat_n((end - rest.len()) as u32, letter.len_utf8()));
        rest = &rest[match rest.chars().next() {
            Some('&') if !is_verbatim => past(rest, ";"),
            Some('\r') if rest.starts_with("\r\n") => 2,
            written => written.map_or(0, char::len_utf8),
        }..];
    }
    offsets.push((end - rest.len()) as u32);
    offsets
}
