//! What to write in place of something that is right in Structured Text or C.

use super::Parser;

impl Parser<'_> {
    /// A hint for an unexpected token that would be right in another language.
    pub(super) fn foreign_syntax_hint(&self) -> Option<&'static str> {
        let follows = |text: &str| self.matches(self.last(), text);
        Some(match self.text_of(self.peek()) {
            ":=" => "name a box with `name = ...`, and wire a pin with `PIN: ...`",
            ";" => "a statement ends with its line, and needs no `;`",
            "==" => "compare with `=`",
            "!=" => "`<>` means \"not equal\"",
            "&" => "write `and`, or use an AND block",
            "|" => "write `or`, or use an OR block",
            "!" => "write `not`",
            "%" => "write `mod`",
            "“" | "”" | "„" => "put text in straight quotes: \"like this\"",
            "." if follows(")") => "give the box a line of its own, as in `timer = TON(...)`, and read `timer.Q`",
            "#" if self.peek().starts_line => COMMENT,
            "(" | "/" if self.matches(self.ahead(1), "*") => COMMENT,
            "*" if follows("(") || follows("/") => COMMENT,
            word if ST_WORDS.iter().any(|it| it.eq_ignore_ascii_case(word) || follows(it)) => {
                "Structured Text goes inside `st { ... }`, with the `{` on the line of the `st`"
            }
            _ if follows("if") => "a choice is `SEL(condition, if_false, if_true)`",
            _ if follows("use") && !self.peek().starts_line && self.depth > 0 => "`use` stands outside any block",
            _ if follows("and") || follows("or") => "to go on over several lines, put brackets round the expression",
            _ => return None,
        })
    }
}

const ST_WORDS: [&str; 7] = ["st", "PROGRAM", "FUNCTION_BLOCK", "VAR", "VAR_INPUT", "VAR_OUTPUT", "VAR_GLOBAL"];
const COMMENT: &str = "a comment starts with `//`";
