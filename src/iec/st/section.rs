//! Structured Text that stands in a diagram's file.

use super::parser::{Origin, Parser};
use crate::iec::BodyLanguage;
use crate::iec::problem::{Checked, Problem};
use crate::iec::project::{Pou, PouKind, Project};
use crate::iec::written_text::WrittenText;
use crate::source::{Code, Span};
use crate::value::Name;

/// What is between one pair of braces.
pub struct TextSection<'a> {
    pub inside: Span,
    /// A name for its globals.
    pub list: Option<&'a Name>,
    /// With none it is read as a `.st` file is.
    pub owner: Option<SectionOwner<'a>>,
}

/// The macro whose body it is.
pub struct SectionOwner<'a> {
    pub name: &'a Name,
    pub name_span: Span,
    pub doc: &'a str,
    pub is_diagram: bool,
    /// The one that the word before its braces names.
    pub language: BodyLanguage,
}

impl TextSection<'_> {
    /// `file` is the text of the whole file.
    pub(in crate::iec) fn read(&self, file: &str, project: &mut Project) -> Checked<()> {
        let written = without_margin(file, self.inside);
        let mut parser = Parser::new(&written.text, Origin::Part(self.inside.file, &written), project.dialect.rules())?;
        let Some(owner) = &self.owner else {
            parser.file(project, self.list);
            return Ok(());
        };
        let (first, had_configuration) = (project.pous.len(), project.configuration.is_some());
        if parser.is_at_item() {
            parser.file(project, self.list);
        } else {
            let kind = if owner.is_diagram { PouKind::Program } else { PouKind::FunctionBlock };
            project.pous.push(parser.bare_pou(owner.name.clone(), kind, owner.name_span));
        }
        project.pous[first..].iter_mut().for_each(|pou| owner.doc.clone_into(&mut pou.doc));

        let configuration =
            project.configuration.iter().filter(|_| !had_configuration).map(|(name, span)| (name, *span));
        let held: Vec<_> = project.pous[first..].iter().map(|pou| (&pou.name, pou.span)).chain(configuration).collect();
        let stray = held.iter().find(|(name, _)| *name != owner.name);
        if held.is_empty() || stray.is_some() {
            let message = format!("the text of `{0}` has to be that of one POU called `{0}`", owner.name);
            let hint = "other POUs go into macros of their own, or into an `st { ... }` outside any block";
            return Err(Problem::new(Code::BadDeclaration, message)
                .hint(hint)
                .at(stray.map_or(owner.name_span, |it| it.1)));
        }
        let is_sound = |pou: &&Pou| pou.text().is_some_and(|body| body.problems.is_empty());
        match project.pous[first..].iter().find(is_sound).and_then(Pou::language) {
            Some(found) if found != owner.language && owner.language != BodyLanguage::Text => {
                let start = if owner.language == BodyLanguage::Ladder {
                    "RUNG [start] (motor);"
                } else {
                    "INITIAL_STEP Idle: END_STEP"
                };
                let problem = Problem::new(
                    Code::Syntax,
                    format!("the body of `{}` is not {}", owner.name, owner.language.name()),
                );
                Err(problem.hint(format!("after its variables, start it like `{start}`")).at(owner.name_span))
            }
            _ => Ok(()),
        }
    }
}

/// Without the indent that all its lines share, so that it is listed as it would be in a file of its own.
fn without_margin(file: &str, inside: Span) -> WrittenText {
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let lines = || file[inside.range()].split_inclusive('\n');
    let margin = lines().skip(1).filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
    let (mut written, mut start) = (WrittenText { file: Some(inside.file), ..WrittenText::default() }, inside.start);
    for line in lines() {
        let (cut, end) = (indent(line).min(margin), start + line.len() as u32);
        written.text += &line[cut..];
        written.offsets.extend(start + cut as u32..end);
        start = end;
    }
    written.offsets.push(inside.end);
    written
}
