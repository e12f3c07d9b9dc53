//! A variable is declared when it is first drawn, and goes again with its last use.

use rustc_hash::FxHashSet;

use super::splices::{Splices, indent_at};
use super::{Change, WrittenBody};
use crate::editing::{Draft, Refusal};
use crate::fbd::syntax::INDENT;
use crate::fbd::syntax::ast::{ConstantOrType, TypeBody};
use crate::iec::{Outline, VariableList, WrittenDeclaration, plain_words, used_names};
use crate::source::Language;
use crate::value::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableField {
    Kind,
    Type,
    Address,
    Initial,
    Help,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum VariableKind {
    Input,
    Output,
    Local,
    Retained,
}

/// A variable that an edit needs.
pub struct Wanted {
    pub name: Name,
    pub ty: String,
    pub kind: VariableKind,
}

impl VariableKind {
    pub const ALL: [Self; 4] = [Self::Input, Self::Output, Self::Local, Self::Retained];

    pub fn word(self) -> &'static str {
        ["input", "output", "local", "retained"][self as usize]
    }

    fn head(self) -> &'static str {
        ["VAR_INPUT", "VAR_OUTPUT", "VAR", "VAR RETAIN"][self as usize]
    }

    fn of(list: &VariableList) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.head() == list.head)
    }
}

impl Change {
    /// Notes the variables in an expression or in statements. `ty` is that of one that stands alone.
    pub fn uses(&mut self, body: &WrittenBody, text: &str, ty: &str, is_written: bool) {
        for used in used_names(text) {
            let like = used.neighbours.iter().find_map(|name| Some(body.declaration(name)?.1.ty.as_str()));
            let alone = if used.name.as_str() == text.trim() { ty } else { "BOOL" };
            let kind = if used.is_assigned || (is_written && used.name.as_str() == text.trim()) {
                VariableKind::Output
            } else {
                VariableKind::Input
            };
            self.wanted.push(Wanted {
                ty: like.or(used.literal_type).unwrap_or(alone).to_owned(),
                name: used.name,
                kind,
            });
        }
    }
}

impl WrittenBody {
    pub fn declarations(&self) -> impl Iterator<Item = (&VariableList, &WrittenDeclaration)> {
        self.pou.lists.iter().flat_map(|list| list.declarations.iter().map(move |declaration| (list, declaration)))
    }

    pub fn declaration(&self, name: &Name) -> Option<(&VariableList, &WrittenDeclaration)> {
        self.declarations().find(|(_, declaration)| declaration.names.contains(name))
    }

    /// What a field of a declared variable holds.
    pub fn variable_field(&self, name: &Name, field: VariableField) -> Option<&str> {
        let (list, declared) = self.declaration(name)?;
        Some(match field {
            VariableField::Kind => VariableKind::of(list).map_or(&list.head, |kind| kind.word()),
            VariableField::Type => &declared.ty,
            VariableField::Address => &declared.address,
            VariableField::Initial => &declared.initial,
            VariableField::Help => &declared.comment,
        })
    }

    /// Whether a variable, a step or an action has this name.
    pub(super) fn is_taken(&self, name: &Name) -> bool {
        self.declaration(name).is_some() || self.is_part_of_chart(name)
    }

    fn is_part_of_chart(&self, name: &Name) -> bool {
        self.pou
            .drawing
            .chart
            .as_ref()
            .is_some_and(|it| it.action(name).is_some() || it.steps.iter().any(|step| step.name == *name))
    }

    pub(super) fn numbered_name(&self, stem: &str) -> Name {
        let mut names = (1_usize..).map(|number| Name::new(&format!("{stem}{number}")));
        names.find(|name| !self.is_taken(name)).unwrap_or_else(|| Name::new(stem))
    }

    pub(super) fn set_variable(
        &self,
        name: &Name,
        field: VariableField,
        text: &str,
        splices: &mut Splices,
    ) -> Result<(), Refusal> {
        let (list, old) = self.declaration(name).ok_or(Refusal::CannotBeWritten)?;
        let (mut new, mut head) = (WrittenDeclaration { names: vec![name.clone()], ..old.clone() }, list.head.as_str());
        let text = text.replace(char::is_control, " ");
        match field {
            VariableField::Kind => {
                head = VariableKind::ALL
                    .into_iter()
                    .find(|it| it.word().eq_ignore_ascii_case(&text))
                    .ok_or(Refusal::NoSuchKind)?
                    .head();
            }
            VariableField::Type => new.ty = text,
            VariableField::Address => new.address = text.to_uppercase(),
            VariableField::Initial => new.initial = text,
            VariableField::Help => new.comment = text,
        }
        match head == list.head && old.names.len() == 1 {
            true => splices.replace(self.text(), old.range.clone(), &new.to_string()),
            false => *splices = self.redeclared(&[name.clone()].into_iter().collect(), vec![(head, new)]),
        }
        Ok(())
    }

    /// Declares what is wanted, makes an output of an input that is now written, and drops what only `removed` used.
    pub(super) fn declarations_for(&self, wanted: &[Wanted], removed: &str, draft: &Draft) -> Splices {
        let (mut dropped, mut added) = (FxHashSet::default(), Vec::<(&str, WrittenDeclaration)>::new());
        let mut wanted = Vec::from_iter(wanted);
        wanted.sort_by_key(|it| it.kind == VariableKind::Input);
        for Wanted { name, ty, kind } in wanted {
            let is_free_input =
                |(list, it): &(&VariableList, &WrittenDeclaration)| list.head == "VAR_INPUT" && it.address.is_empty();
            let declaration = match self.declaration(name) {
                _ if added.iter().any(|(_, it)| it.names.contains(name)) => continue,
                Some(found) if *kind == VariableKind::Output && is_free_input(&found) => found.1.clone(),
                None if !self.is_part_of_chart(name) && !self.is_outer(name, draft) => {
                    WrittenDeclaration { ty: ty.clone(), ..Default::default() }
                }
                _ => continue,
            };
            dropped.insert(name.clone());
            added.push((kind.head(), WrittenDeclaration { names: vec![name.clone()], ..declaration }));
        }
        let is_bare = |it: &WrittenDeclaration| it.address.is_empty() && it.initial.is_empty() && it.comment.is_empty();
        let names = plain_words(removed).into_iter().map(|(name, _)| name);
        let mut unused: FxHashSet<_> =
            names.filter(|name| self.declaration(name).is_some_and(|(_, it)| is_bare(it))).collect();
        // A panel, a test or a caller in the same file may name it too.
        let mut seen = FxHashSet::default();
        let searched = if unused.is_empty() { "" } else { self.text() };
        for word in searched.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|it| !it.is_empty()) {
            if let Some(name) =
                unused.iter().find(|name| name.is(word)).cloned().filter(|name| !seen.insert(name.clone()))
            {
                unused.remove(&name);
            }
        }
        dropped.extend(unused);
        self.redeclared(&dropped, added)
    }

    /// Whether the files declare it outside the POU, as a global, a constant or a value of an enumeration.
    fn is_outer(&self, name: &Name, draft: &Draft) -> bool {
        let in_text = draft.sources().iter().filter(|(_, it)| it.language == Language::St && !it.is_folder());
        let is_value = |declaration: &ConstantOrType| match declaration {
            ConstantOrType::Type { body: TypeBody::Enum(values), .. } => {
                values.iter().any(|(value, _)| value.name == *name)
            }
            other => other.name().name == *name,
        };
        let in_diagram =
            draft.workspace.as_ref().map(|workspace| workspace.tree(self.part.0.file)).is_some_and(|tree| {
                tree.declarations.iter().any(is_value)
                    || tree.all_sections().flat_map(|it| &it.declared).any(|(_, it)| it.name == *name)
            });
        in_diagram || in_text.flat_map(|(_, source)| Outline::of(&source.text).declared).any(|it| it.name == *name)
    }

    /// Each of `added` comes with the head of its list.
    fn redeclared(&self, dropped: &FxHashSet<Name>, mut added: Vec<(&str, WrittenDeclaration)>) -> Splices {
        let (text, mut splices, mut last_kept) = (self.text(), Splices::default(), None);
        for list in &self.pou.lists {
            let own: String =
                added.extract_if(.., |(head, _)| *head == list.head).map(|(_, it)| format!("{INDENT}{it}\n")).collect();
            let stays = |it: &WrittenDeclaration| it.names.iter().any(|name| !dropped.contains(name));
            if own.is_empty() && !list.declarations.is_empty() && !list.declarations.iter().any(stays) {
                splices.remove(text, list.range.clone());
                continue;
            }
            last_kept = Some(list);
            for old in list.declarations.iter().filter(|it| it.names.iter().any(|name| dropped.contains(name))) {
                let names: Vec<_> = old.names.iter().filter(|name| !dropped.contains(*name)).cloned().collect();
                match names.is_empty() {
                    true => splices.remove(text, old.range.clone()),
                    false => splices.replace(
                        text,
                        old.range.clone(),
                        &WrittenDeclaration { names, ..old.clone() }.to_string(),
                    ),
                }
            }
            if !own.is_empty() {
                splices.insert_before(text, list.range.end - "END_VAR".len(), &own);
            }
        }
        added.sort_by_key(|(head, _)| VariableKind::ALL.iter().position(|kind| kind.head() == *head));
        for list in added.chunk_by(|one, other| one.0 == other.0) {
            let lines: String = list.iter().map(|(_, it)| format!("{INDENT}{it}\n")).collect();
            let (new, kind) = (
                format!("{}\n{lines}END_VAR", list[0].0),
                VariableKind::ALL.into_iter().find(|it| it.head() == list[0].0),
            );
            let later = self.pou.lists.iter().find(|it| {
                VariableKind::of(it) > kind
                    && it.declarations.iter().flat_map(|it| &it.names).any(|name| !dropped.contains(name))
            });
            match (later, last_kept) {
                (Some(later), _) => splices.insert_before(text, later.range.start, &format!("{new}\n")),
                (None, Some(last)) => {
                    splices.insert_indented(text, last.range.end, indent_at(text, last.range.start), &new)
                }
                (None, None) => {
                    let is_last = std::ptr::eq(&list[list.len() - 1], &added[added.len() - 1]);
                    splices.insert_before(
                        text,
                        self.start_of_body(),
                        &format!("{new}\n{}", if is_last { "\n" } else { "" }),
                    );
                }
            }
        }
        splices
    }

    fn start_of_body(&self) -> usize {
        let drawing = &self.pou.drawing;
        let parts = drawing.chart.iter().flat_map(|chart| {
            let (steps, actions) = (chart.steps.iter().map(|it| it.span), chart.actions.iter().map(|it| it.span));
            steps.chain(actions).chain(chart.transitions.iter().map(|it| it.span))
        });
        parts
            .chain(drawing.rungs.iter().map(|rung| rung.span))
            .map(|span| span.range().start)
            .min()
            .unwrap_or(self.pou.extent.start)
    }
}
