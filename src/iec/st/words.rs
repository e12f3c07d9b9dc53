//! What an editor needs to know of a text's words: where its variables are declared, and which names it uses.

use std::ops::Range;

use super::lexer::{Token, TokenKind, tokens, trailing_comment};
use super::parser::{is_among, is_keyword};
use crate::value::Name;

/// `VAR ... END_VAR` and its like. Every range here is one of the file.
#[derive(Debug)]
pub struct VariableList {
    /// Its first words in capitals, as in `VAR_INPUT` or `VAR RETAIN`.
    pub head: String,
    pub declarations: Vec<WrittenDeclaration>,
    pub range: Range<usize>,
}

/// `a, b AT %IX0.0 : BOOL := TRUE; // help`. A part that it lacks is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WrittenDeclaration {
    pub names: Vec<Name>,
    pub address: String,
    pub ty: String,
    pub initial: String,
    pub comment: String,
    pub range: Range<usize>,
}

/// A name that could be a variable, with what its surroundings suggest.
pub struct UsedName {
    pub name: Name,
    pub is_assigned: bool,
    /// That of a literal in the same comparison or assignment.
    pub literal_type: Option<&'static str>,
    /// The other names there.
    pub neighbours: Vec<Name>,
}

impl std::fmt::Display for WrittenDeclaration {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.names.iter().map(Name::as_str).collect::<Vec<_>>().join(", "))?;
        let parts = [(" AT ", &self.address), (" : ", &self.ty), (" := ", &self.initial)];
        parts.iter().filter(|(_, part)| !part.is_empty()).try_for_each(|(lead, part)| write!(out, "{lead}{part}"))?;
        if self.comment.is_empty() { write!(out, ";") } else { write!(out, "; // {}", self.comment) }
    }
}

/// Those of the POU that has this range of the file. It has to follow the grammar.
pub fn variable_lists(file: &str, pou: Range<usize>) -> Vec<VariableList> {
    let moved = |token: Token<'_>| token.range.start + pou.start..token.range.end + pou.start;
    let (mut lists, mut open, mut words) = (Vec::new(), None::<VariableList>, Vec::new());
    for range in tokens(&file[pou.clone()]).map(moved) {
        let word = &file[range.clone()];
        match &mut open {
            None if is_among(word, "VAR VAR_INPUT VAR_OUTPUT VAR_IN_OUT VAR_TEMP VAR_EXTERNAL VAR_GLOBAL VAR_STAT") => {
                open = Some(VariableList { head: word.to_ascii_uppercase(), declarations: Vec::new(), range });
            }
            None if !lists.is_empty() && word != ";" => break,
            None => {}
            Some(list) if words.is_empty() && is_among(word, "CONSTANT RETAIN NON_RETAIN PERSISTENT") => {
                list.head += &format!(" {}", word.to_ascii_uppercase());
            }
            Some(list) if word == ";" || is_among(word, "END_VAR") => {
                let end = if word == ";" { range.end } else { words.last().map_or(0, |last: &Range<usize>| last.end) };
                list.declarations.extend(declaration(file, &std::mem::take(&mut words), end));
                list.range.end = range.end;
                lists.extend(open.take_if(|_| word != ";"));
            }
            Some(_) => words.push(range),
        }
    }
    lists
}

/// `words` are all of its own but the `;`, which ends at `end`.
fn declaration(file: &str, words: &[Range<usize>], end: usize) -> Option<WrittenDeclaration> {
    let text = |range: &Range<usize>| &file[range.clone()];
    let at = |mark: &str| words.iter().position(|word| text(word).eq_ignore_ascii_case(mark));
    let (colon, located) =
        (at(":")?, at("AT").filter(|at| words.get(at + 1).is_some_and(|it| text(it).starts_with('%'))));
    let assign = at(":=").unwrap_or(words.len());
    let between = |first: usize, past: usize| {
        words.get(first..past).and_then(|it| Some(file[it.first()?.start..it.last()?.end].to_owned()))
    };
    let (comment, length) = trailing_comment(&file[end..]);
    Some(WrittenDeclaration {
        names: words[..colon.min(located.unwrap_or(colon))]
            .iter()
            .map(text)
            .filter(|it| *it != ",")
            .map(Name::new)
            .collect(),
        address: located.and_then(|at| between(at + 1, at + 2)).unwrap_or_default(),
        ty: between(colon + 1, located.filter(|at| *at > colon).unwrap_or(assign))?,
        initial: between(assign + 1, words.len()).unwrap_or_default(),
        comment: comment.to_owned(),
        range: words[0].start..end + length,
    })
}

/// Each word of a text that is neither a keyword, a call, a pin nor a field, with its range.
pub fn plain_words(text: &str) -> Vec<(Name, Range<usize>)> {
    let all: Vec<_> = tokens(text).collect();
    let is_plain = |at: &usize| {
        all[*at].kind == TokenKind::Word && at.checked_sub(1).is_none_or(|it| ![".", "#"].contains(&all[it].text))
    };
    (0..all.len()).filter(is_plain).map(|at| (Name::new(all[at].text), all[at].range.clone())).collect()
}

/// The names in an expression or in statements that would have to be variables.
pub fn used_names(text: &str) -> Vec<UsedName> {
    let (all, mut found): (Vec<_>, _) = (tokens(text).collect(), Vec::new());
    for part in all.split(|it| it.text == ";" || it.text == "," || is_among(it.text, "AND OR XOR & THEN ELSE ELSIF DO"))
    {
        let literal_type = part.iter().find_map(|token| match token.kind {
            TokenKind::Time => Some("TIME"),
            TokenKind::Number => Some(if token.text.contains('.') { "REAL" } else { "INT" }),
            TokenKind::String => Some("STRING"),
            _ => None,
        });
        let text_at = |at: Option<usize>| at.and_then(|at| part.get(at)).map_or("", |token| token.text);
        let is_variable = |at: &usize| {
            let (before, word, after) = (text_at(at.checked_sub(1)), part[*at].text, text_at(Some(at + 1)));
            let is_pin = [":=", "=>"].contains(&after)
                && (before == "(" || after == "=>" || (*at == 0 && is_inside_call(&all, &part[0])));
            let is_other = [".", "#"].contains(&before) || ["(", "#", ".", "["].contains(&after) || is_pin;
            part[*at].kind == TokenKind::Word
                && !is_keyword(word)
                && !is_among(word, "NOT TRUE FALSE RETURN EXIT CONTINUE")
                && !is_other
        };
        let variables: Vec<_> = (0..part.len()).filter(is_variable).collect();
        found.extend(variables.iter().map(|at| UsedName {
            name: Name::new(part[*at].text),
            is_assigned: text_at(Some(at + 1)) == ":=",
            literal_type,
            neighbours:
                variables.iter().filter(|other| *other != at).map(|other| Name::new(part[*other].text)).collect(),
        }));
    }
    found
}

fn is_inside_call(all: &[Token], token: &Token) -> bool {
    let count = |bracket: &str| {
        all.iter().take_while(|it| it.range.start < token.range.start).filter(|it| it.text == bracket).count()
    };
    count("(") > count(")")
}
