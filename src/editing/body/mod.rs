//! Changing rungs and charts. Only the text is read, so an edit is drawn at once and need not wait for the compiler.

mod boxes;
mod chart;
mod rungs;
mod splices;
mod variables;

pub use boxes::{BoxOffer, box_offers};
pub use chart::ChartEdit;
pub use rungs::{NewElement, RungEdit};
use splices::Splices;
use variables::Wanted;
pub use variables::{VariableField, VariableKind};

use super::{Draft, Refusal};
use crate::drawing::figure::Subject;
use crate::fbd::syntax::parse_file;
use crate::iec::WrittenPou;
use crate::simulator::Rename;
use crate::source::{FileId, Language, Source, Span};
use crate::value::Name;

#[derive(Clone, Debug, PartialEq)]
pub enum BodyEdit {
    Rung(Subject, RungEdit),
    Chart(Subject, ChartEdit),
    /// Changes the declaration of a variable. The selection stays.
    Variable(Subject, Name, VariableField, String),
}

/// A body in ladder or a chart, as its file now has it.
#[derive(Debug)]
pub struct WrittenBody {
    pub pou: WrittenPou,
    pub(super) name: Name,
    /// The stretch of its file that holds it, and whether that is the inside of its block.
    part: (Span, bool),
    /// With the text that it was read from.
    pub(super) source: Source,
}

/// What an edit comes to, before its variables are seen to.
#[derive(Default)]
struct Change {
    splices: Splices,
    wanted: Vec<Wanted>,
    renamed: Option<(Name, Name)>,
}

impl WrittenBody {
    pub(super) fn read(source: Source, file: FileId, name: &Name) -> Result<Option<Self>, Refusal> {
        let parts = match source.language {
            Language::St => vec![(Span::new(file, 0..source.text.len()), false)],
            Language::Diagram => {
                let (tree, _) = parse_file(file, &source.text);
                match tree.blocks.iter().find(|block| block.name.name == *name) {
                    Some(block) => block.text.iter().map(|text| (text.inside, true)).collect(),
                    None => tree.sections.iter().map(|section| (section.inside, false)).collect(),
                }
            }
            _ => Vec::new(),
        };
        parts.into_iter().find_map(|part| Self::read_part(source.clone(), part, name).transpose()).transpose()
    }

    fn read_part(source: Source, part: (Span, bool), name: &Name) -> Result<Option<Self>, Refusal> {
        let pou = WrittenPou::read(&source.text, part.0, name, part.1).map_err(Refusal::NewError)?;
        Ok(pou.filter(|pou| !pou.drawing.is_empty()).map(|pou| Self { pou, name: name.clone(), part, source }))
    }

    pub(super) fn text(&self) -> &str {
        &self.source.text
    }

    fn after(&self, splices: &Splices) -> Result<Self, Refusal> {
        let source = Source { text: splices.apply(self.text()).into(), ..self.source.clone() };
        // All that has changed lies inside its part, so the rest of the file is not read again.
        let (old, is_body) = self.part;
        let end = old.range().end + source.text.len() - self.text().len();
        let part = (Span::new(old.file, old.range().start..end), is_body);
        Self::read_part(source, part, &self.name)?.ok_or(Refusal::CannotBeWritten)
    }

    /// With the name that changed, and what is to be selected.
    pub(super) fn edited(
        &self,
        edit: &BodyEdit,
        draft: &Draft,
    ) -> Result<(Self, Option<Rename>, Option<Subject>), Refusal> {
        let mut change = Change::default();
        let selected = match edit {
            BodyEdit::Rung(subject, edit) => edit.apply(self, *subject, &mut change)?,
            BodyEdit::Chart(subject, edit) => edit.apply(self, *subject, &mut change)?,
            BodyEdit::Variable(subject, name, field, text) => {
                self.set_variable(name, *field, text.trim(), &mut change.splices)?;
                Selected::At(*subject)
            }
        };
        let mut new = self.after(&change.splices)?;
        let declarations = new.declarations_for(&change.wanted, &change.splices.replaced_in(self.text()), draft);
        if !declarations.is_empty() {
            new = new.after(&declarations)?;
        }
        let rename = |(from, to): (Name, Name)| Rename {
            block: Some(self.name.to_string()),
            from: from.to_string(),
            to: to.to_string(),
        };
        let selected = selected.in_body(&new);
        Ok((new, change.renamed.map(rename), selected))
    }
}

/// What is to be selected after an edit. The parts of a chart may have changed their positions.
enum Selected {
    At(Subject),
    Step(Name),
    /// The last from one step to another.
    Transition(Name, Name),
}

impl Selected {
    fn in_body(self, body: &WrittenBody) -> Option<Subject> {
        let chart = body.pou.drawing.chart.as_ref();
        match self {
            Self::At(subject) => Some(subject),
            Self::Step(name) => chart?.steps.iter().position(|step| step.name == name).map(Subject::Step),
            Self::Transition(from, to) => chart?
                .transitions
                .iter()
                .rposition(|it| it.from.contains(&from) && it.to.contains(&to))
                .map(Subject::Transition),
        }
    }
}

/// A name as the user typed it, which Structured Text cannot quote.
fn plain_name(text: &str) -> Result<Name, Refusal> {
    match &crate::iec::used_names(text)[..] {
        _ if text.trim().is_empty() => Err(Refusal::EmptyName),
        [only] if only.name.as_str() == text.trim() => Ok(only.name.clone()),
        _ => Err(Refusal::NoPlainName(text.trim().to_owned())),
    }
}
