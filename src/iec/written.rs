//! A POU as it is written, with where each part stands, for an editor that changes one part at a time.

use std::ops::Range;

use super::dialect::Rules;
use super::ladder::describe_variables;
use super::problem::Problem;
use super::project::{Pou, PouKind};
use super::st::{self, VariableList};
use super::tree::TextBody;
use super::written_text::WrittenText;
use crate::model::network::Drawing;
use crate::source::{Diagnostic, Dialect, Span};
use crate::value::Name;

#[derive(Debug)]
pub struct WrittenPou {
    pub drawing: Drawing,
    pub lists: Vec<VariableList>,
    /// From its first word to its last.
    pub extent: Range<usize>,
}

impl WrittenPou {
    /// The POU of this name in a part of a file. With `is_body`, that may be its declarations and its body alone.
    pub fn read(file: &str, part: Span, name: &Name, is_body: bool) -> Result<Option<Self>, Box<Diagnostic>> {
        let written = WrittenText {
            text: file[part.range()].to_owned(),
            file: Some(part.file),
            offsets: (part.start..=part.end).collect(),
        };
        let rules: &Rules = Dialect::Openplc.rules();
        let pou = st::find_pou(&written, name, is_body.then_some(PouKind::Program), rules)
            .map_err(Problem::into_diagnostic)?;
        let Some((pou, body)) = pou.as_ref().and_then(|pou| Some((pou, pou.text()?))) else { return Ok(None) };
        match body.problems.first() {
            Some(problem) => Err(problem.clone().into_diagnostic().into()),
            None => Ok(Some(Self::of(file, pou, body))),
        }
    }

    fn of(file: &str, pou: &Pou, body: &TextBody) -> Self {
        let (mut rungs, offsets) = (body.rungs.clone(), &body.written.offsets);
        let declared: crate::value::NameMap<_> = pou.variables.iter().map(|it| (it.name.clone(), it)).collect();
        describe_variables(&mut rungs, |name| declared.get(name).copied());
        let extent = offsets[0] as usize..offsets[offsets.len() - 1] as usize;
        Self {
            drawing: Drawing { rungs, chart: body.whole_chart() },
            lists: st::variable_lists(file, extent.clone()),
            extent,
        }
    }
}
