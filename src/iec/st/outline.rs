//! The names that a text declares for others, and those that it takes from them. The text need not parse.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::lexer::{Token, TokenKind, tokens};
use super::parser::{is_among, is_keyword};
use crate::value::Name;

#[derive(Debug, Default)]
pub struct Outline {
    pub declared: Vec<OuterName>,
    /// What a POU declares for itself is not among them.
    pub used: Vec<OuterName>,
}

#[derive(Clone, Debug)]
pub struct OuterName {
    pub name: Name,
    pub range: Range<usize>,
    pub kind: NameKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NameKind {
    /// A POU or a configuration where it is declared, and a function where it is called.
    Pou,
    /// A data type or, where it is used, also a function block.
    Type,
    Value,
}

/// What the declarations that are being read are of.
#[derive(Clone, Copy, PartialEq, Eq)]
enum List {
    Types,
    Fields,
    Globals,
    Externals,
    Locals,
}

#[derive(Default)]
struct Reader {
    outline: Outline,
    /// Outermost first.
    lists: Vec<List>,
    is_after_colon: bool,
    is_in_enumeration: bool,
    is_in_configuration: bool,
    brackets: usize,
    function: Option<Name>,
    locals: FxHashSet<Name>,
    /// The uses in the present POU.
    pending: Vec<OuterName>,
}

impl Outline {
    pub fn of(text: &str) -> Self {
        let (mut reader, mut tokens, mut before) = (Reader::default(), tokens(text).peekable(), "");
        while let Some(token) = tokens.next() {
            if token.kind == TokenKind::Word && !is_keyword(token.text) {
                reader.word(before, &token, tokens.peek().map_or("", |next| next.text));
            } else {
                reader.mark(before, token.text);
            }
            before = token.text;
        }
        reader.leave_pou();
        reader.outline
    }
}

impl Reader {
    /// A keyword or a symbol.
    fn mark(&mut self, before: &str, mark: &str) {
        match mark.to_ascii_uppercase().as_str() {
            "TYPE" => self.open(List::Types),
            "STRUCT" => self.open(List::Fields),
            "VAR_GLOBAL" => self.open(List::Globals),
            "VAR_EXTERNAL" => self.open(List::Externals),
            "VAR" | "VAR_INPUT" | "VAR_OUTPUT" | "VAR_IN_OUT" | "VAR_TEMP" => self.open(List::Locals),
            "END_TYPE" | "END_STRUCT" | "END_VAR" => (_, self.is_after_colon) = (self.lists.pop(), false),
            "END_CONFIGURATION" => self.is_in_configuration = false,
            ":" => self.is_after_colon = true,
            ";" => (self.is_after_colon, self.brackets) = (false, 0),
            "(" => {
                self.is_in_enumeration |= before == ":" && !self.lists.is_empty();
                self.brackets += 1;
            }
            ")" => (self.is_in_enumeration, self.brackets) = (false, self.brackets.saturating_sub(1)),
            _ => {}
        }
    }

    fn open(&mut self, list: List) {
        self.lists.push(list);
        self.is_after_colon = false;
    }

    fn word(&mut self, before: &str, word: &Token, after: &str) {
        let name = Name::new(word.text);
        let found = |kind| OuterName { name: name.clone(), range: word.range.clone(), kind };
        let is_result = before == ":" && self.function.is_some() && self.locals.is_empty() && self.pending.is_empty();
        let is_pin = self.brackets > 0 && [":=", "=>"].contains(&after);
        // In a rung, a box names its block and then its instance.
        if let Some(block) = self.pending.last_mut().filter(|it| {
            after == "(" && !word.starts_line && it.name.is(before) && !is_among(before, "RUNG LAST NOT LD CAL")
        }) {
            block.kind = NameKind::Type;
        }
        match self.lists.last() {
            _ if [".", "#"].contains(&before) => {}
            _ if is_among(before, "PROGRAM FUNCTION FUNCTION_BLOCK CONFIGURATION") && !self.is_in_configuration => {
                self.leave_pou();
                self.is_in_configuration = is_among(before, "CONFIGURATION");
                self.function = is_among(before, "FUNCTION").then(|| name.clone());
                self.outline.declared.push(found(NameKind::Pou));
            }
            Some(_) if !self.is_after_colon && is_among(word.text, "AT CONSTANT RETAIN NON_RETAIN PERSISTENT") => {}
            Some(List::Types) if !self.is_after_colon => self.outline.declared.push(found(NameKind::Type)),
            Some(List::Fields) if !self.is_after_colon => {}
            Some(List::Externals) if !self.is_after_colon => self.pending.push(found(NameKind::Value)),
            Some(list) if !self.is_after_colon || (self.is_in_enumeration && ["(", ","].contains(&before)) => {
                match list {
                    List::Locals => _ = self.locals.insert(name),
                    _ => self.outline.declared.push(found(NameKind::Value)),
                }
            }
            Some(_) if is_among(before, ": OF") => self.pending.push(found(NameKind::Type)),
            _ if after == "#" || is_result || (before == ":" && self.is_in_configuration) => {
                self.pending.push(found(NameKind::Type));
            }
            _ if is_pin || self.is_in_configuration => {}
            _ if after == "(" || self.function.as_ref() == Some(&name) => self.pending.push(found(NameKind::Pou)),
            _ => self.pending.push(found(NameKind::Value)),
        }
    }

    fn leave_pou(&mut self) {
        let locals = std::mem::take(&mut self.locals);
        let is_outer = |used: &OuterName| used.kind == NameKind::Type || !locals.contains(&used.name);
        self.outline.used.extend(self.pending.drain(..).filter(is_outer));
        self.lists.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn own_variables_pins_fields_and_comments_are_no_outer_names() {
        let outline = Outline::of(
            "TYPE Mode : (Hand, Auto := FIRST); END_TYPE VAR_GLOBAL CONSTANT SIZE : INT; END_VAR
             FUNCTION_BLOCK Belt VAR motor : Motor; m : ARRAY[1..N] OF Mode; END_VAR (* Ghost *)
             motor(speed := Twice(LIMIT_1)); m[1] := Phase#Red; x := motor.on; END_FUNCTION_BLOCK",
        );
        let shown = |names: &[OuterName]| Vec::from_iter(names.iter().map(|it| format!("{} {:?}", it.name, it.kind)));
        assert_eq!(shown(&outline.declared).join(", "), "Mode Type, Hand Value, Auto Value, SIZE Value, Belt Pou");
        assert_eq!(
            shown(&outline.used).join(", "),
            "FIRST Value, INT Type, Motor Type, ARRAY Type, N Value, Mode Type, Twice Pou, LIMIT_1 Value, Phase Type, x Value"
        );
    }
}
