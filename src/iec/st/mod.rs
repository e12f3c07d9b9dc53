//! Reading Structured Text and IL: a `.st` file, a body in PLCopen XML, or the expression on a contact.

mod chart;
mod declarations;
mod expression;
mod file;
mod initial;
mod instructions;
mod lexer;
mod literals;
mod mistakes;
mod outline;
mod parser;
mod rungs;
mod section;
mod statements;
mod words;

use std::ops::Range;
use std::path::Path;

pub use chart::and_terms;
pub use file::finish;
pub use initial::initial;
use lexer::TokenKind;
pub use lexer::trailing_comment;
pub use literals::{fit, fit_bits};
pub use outline::{NameKind, OuterName, Outline};
use parser::{Origin, Parser, is_among, is_keyword};
pub use section::{SectionOwner, TextSection};
pub use words::{VariableList, WrittenDeclaration, plain_words, used_names, variable_lists};

use super::dialect::Rules;
use super::problem::{Checked, Problem};
use super::project::{Pou, PouKind, Project};
use super::tree::{Expression, TextBody};
use super::written_text::WrittenText;
use crate::source::{Code, Dialect, FileId, Highlight, Source};
use crate::value::{Duration, Name};

/// These can be names too, and seldom are.
const OTHER_KEYWORDS: &str = "NOT RETURN EXIT CONTINUE RUNG INITIAL_STEP END_STEP TRANSITION END_TRANSITION FROM";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TextLanguage {
    StructuredText,
    InstructionList,
}

/// A `.st` file names no tool, so it is OpenPLC's unless the user has stated a dialect. `source` is the one of `files`,
/// or else their folder.
pub fn read(source: &Source, files: &[(FileId, &Source)]) -> Checked<Project> {
    let mut project = Project::new(Name::new("Project"), Dialect::Openplc, source.dialect);
    project.names_its_tool = false;
    for (file, part) in files {
        // CODESYS exports a list of globals as a file of that name.
        let list = Path::new(&part.name).file_stem().filter(|_| source.is_folder());
        let list = list.map(|stem| Name::new(&stem.to_string_lossy()));
        Parser::new(&part.text, Origin::WholeFile(*file), project.dialect.rules())?.file(&mut project, list.as_ref());
    }
    finish(&mut project);
    Ok(project)
}

/// Adds what a text declares to a project. `list` is a name for its globals.
pub fn read_into(project: &mut Project, written: &WrittenText, list: Option<&Name>) -> Checked<()> {
    let origin = written.file.map_or(Origin::Element, |file| Origin::Part(file, written));
    Parser::new(&written.text, origin, project.dialect.rules()).map(|mut parser| parser.file(project, list))
}

/// With a `bare` kind, a text that does not start a POU is the declarations and the body of the one that is looked for.
pub fn find_pou(written: &WrittenText, name: &Name, bare: Option<PouKind>, rules: &Rules) -> Checked<Option<Pou>> {
    let origin = written.file.map_or(Origin::Element, |file| Origin::Part(file, written));
    let (mut parser, mut project) =
        (Parser::new(&written.text, origin, rules)?, Project::new(name.clone(), Dialect::Openplc, None));
    match bare.filter(|_| !parser.is_at_item()) {
        Some(kind) => project.pous.push(parser.bare_pou(name.clone(), kind, written.start())),
        None => parser.file(&mut project, None),
    }
    Ok(project.pous.into_iter().find(|pou| pou.name == *name))
}

pub fn body(written: WrittenText, language: TextLanguage, rules: &Rules) -> Checked<TextBody> {
    let origin = written.file.map_or(Origin::Element, |file| Origin::Part(file, &written));
    let mut parser = Parser::new(&written.text, origin, rules)?;
    let statements = if language == TextLanguage::StructuredText { parser.statements() } else { parser.instructions() };
    if !parser.is_at_end() {
        parser.report(parser.expected("a statement"));
    }
    let problems = parser.problems;
    Ok(TextBody { written, statements, problems, ..TextBody::default() })
}

/// What is written on a box, a contact or a coil, or as an initial value.
pub fn expression(text: &str, rules: &Rules) -> Checked<Expression> {
    let mut parser = Parser::new(text, Origin::Element, rules)?;
    let start: String = text.chars().take(80).collect();
    match parser.expression() {
        Ok(expression) if parser.is_at_end() => Ok(expression),
        _ if text.is_empty() => Err(Problem::new(Code::Syntax, "a value is missing")),
        Err(problem) if matches!(problem.code(), Code::Unsupported | Code::TooLarge) => Err(problem),
        _ => {
            let problem = Problem::new(Code::Syntax, format!("`{start}` is not a variable, a value or an expression"));
            Err(match start.trim_start_matches(['T', 't', '#']).parse::<Duration>() {
                Ok(time) => problem.hint(format!("a time is written `{time}`")),
                Err(_) => problem,
            })
        }
    }
}

/// The ranges to colour, in order. What lies between them is plain.
pub fn highlights(text: &str) -> Vec<(Range<usize>, Highlight)> {
    let (mut found, mut tokens, mut end) = (Vec::new(), lexer::tokens(text).peekable(), 0);
    while let Some(token) = tokens.next() {
        let gap = std::mem::replace(&mut end, token.range.end)..token.range.start;
        if text.get(gap.clone()).is_some_and(|gap| !gap.trim().is_empty()) {
            found.push((gap, Highlight::Comment));
        }
        let highlight = match token.kind {
            TokenKind::Word if is_keyword(token.text) || is_among(token.text, OTHER_KEYWORDS) => Highlight::Keyword,
            TokenKind::Word
                if is_among(token.text, "STEP ACTION")
                    && tokens.peek().is_some_and(|next| next.kind == TokenKind::Word && !is_keyword(next.text)) =>
            {
                Highlight::Keyword
            }
            TokenKind::OpenComment => Highlight::Comment,
            TokenKind::Word if is_among(token.text, "TRUE FALSE") => Highlight::Literal,
            TokenKind::Word if tokens.peek().is_some_and(|next| next.text == "(") => Highlight::Callee,
            TokenKind::Number | TokenKind::Time | TokenKind::Date | TokenKind::String => Highlight::Literal,
            _ => continue,
        };
        found.push((token.range, highlight));
    }
    found
}

/// Where the first `}` stands that is in no comment, string or pragma. It ends a text that lies in another language's.
pub fn closing_brace(text: &str) -> Option<usize> {
    lexer::tokens(text).find(|token| token.text == "}").map(|token| token.range.start)
}

/// The parts of a text that are neither comments nor white space.
pub fn meaningful_parts(text: &str) -> impl Iterator<Item = Range<usize>> {
    lexer::tokens(text).map(|token| token.range)
}
