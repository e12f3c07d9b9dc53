//! Changing the widgets of the edited block's panel.

use super::patch::Patch;
use super::{EditedBlock, Refusal};
use crate::fbd::panel::automatic;
use crate::fbd::syntax::ast::{Argument, Element};
use crate::fbd::syntax::format;
use crate::model::panel::{COMMON, Property, WIDGETS};
use crate::source::Span;

/// The position of a widget among its container's children, from the panel inwards. It outlasts edits elsewhere.
pub type WidgetPath = Vec<usize>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WidgetPlace {
    LastIn(WidgetPath),
    After(WidgetPath),
}

/// A property that a widget takes, and what is written for it.
pub struct Setting<'a> {
    pub name: &'a str,
    pub help: &'a str,
    pub argument: Option<&'a Argument>,
}

pub fn element_at<'a>(panel: &'a Element, path: &[usize]) -> Option<&'a Element> {
    path.iter().try_fold(panel, |element, position| element.children.get(*position))
}

pub fn path_of(panel: &Element, span: Span) -> Option<WidgetPath> {
    if panel.span == span {
        return Some(Vec::new());
    }
    let position = panel.children.iter().position(|child| child.span.contains(span))?;
    Some([vec![position], path_of(&panel.children[position], span)?].concat())
}

/// The properties that a widget takes, in the order in which arguments with no name fill them.
pub fn properties<'a>(edited: EditedBlock<'a>, element: &'a Element) -> Vec<Setting<'a>> {
    let described = |property: &Property| (property.name(), property.help());
    let own: Vec<_> = match edited.workspace.symbol_parameters(element.span.file, &element.kind) {
        Some(parameters) => parameters.iter().map(|it| (it.name.name.as_str(), edited.text(it.ty.span))).collect(),
        None => WIDGETS
            .iter()
            .filter(|it| element.kind.name.is(it.name))
            .flat_map(|it| it.properties)
            .map(described)
            .collect(),
    };
    let common = COMMON.iter().map(described).filter(|(name, _)| !own.iter().any(|(own, _)| own == name));
    let mut unnamed = element.arguments.iter().filter(|argument| argument.name.is_none());
    let setting = |(name, help): (&'a str, &'a str)| {
        let named = element.arguments.iter().find(|it| it.name.as_ref().is_some_and(|it| it.name.is(name)));
        Setting { name, help, argument: unnamed.next().or(named) }
    };
    own.iter().copied().chain(common).map(setting).collect()
}

impl<'a> Patch<'a> {
    fn element(&self, path: &[usize]) -> Result<&'a Element, Refusal> {
        Ok(self.edited.block.panel.as_ref().and_then(|panel| element_at(panel, path)).ok_or(Refusal::NoSuchWidget)?)
    }

    pub(super) fn write_panel(&mut self, extra_widget: Option<&str>) {
        let block = self.edited.block;
        if block.panel.is_none() {
            let mut text = automatic::source(self.edited.unit);
            if let Some(widget) = extra_widget {
                text.insert_str(text.len() - 1, &format!("{widget}\n"));
            }
            self.append(block.span, &format!("\n{}", format(&text).trim_end()));
        }
    }

    pub(super) fn add_widget(&mut self, text: &str, place: &WidgetPlace) -> Result<(), Refusal> {
        match place {
            _ if self.edited.block.panel.is_none() => self.write_panel(Some(text)),
            WidgetPlace::LastIn(container) => self.append(self.element(container)?.span, text),
            WidgetPlace::After(path) => {
                let (sibling, container) = (self.element(path)?, self.element(&path[..path.len().saturating_sub(1)])?);
                match self.starts_line(sibling.span) {
                    true => self.insert_after(container.span, sibling.span, text),
                    false => self.replace(sibling.span.behind(), format!("  {text}")),
                }
            }
        }
        Ok(())
    }

    pub(super) fn delete_widget(&mut self, path: &[usize]) -> Result<(), Refusal> {
        self.remove_entry(self.element(path)?.span);
        Ok(())
    }

    pub(super) fn set_properties(&mut self, path: &[usize], values: &[(String, String)]) -> Result<(), Refusal> {
        let element = self.element(path)?;
        let (settings, mut added, mut removed) = (properties(self.edited, element), Vec::new(), Vec::new());
        for (name, text) in values {
            let setting = settings.iter().find(|setting| setting.name == name);
            match (
                setting
                    .ok_or_else(|| Refusal::NoSuchProperty {
                        widget: element.kind.name.clone(),
                        property: name.clone(),
                    })?
                    .argument,
                text.trim(),
            ) {
                (Some(old), "") => removed.push(old.span()),
                (Some(old), text) => self.replace(old.value.span, text),
                (None, "") => {}
                (None, text) => added.push(format!("{name}: {text}")),
            }
        }
        self.remove_arguments(element.list, &element.arguments, |argument| removed.contains(&argument.span()));
        // Those behind a removed one would move up to other properties, so they are given their names.
        let unnamed =
            settings.iter().filter_map(|it| Some((it.name, it.argument.filter(|it| it.name.is_none())?.span())));
        for (name, span) in
            unnamed.skip_while(|(_, span)| !removed.contains(span)).filter(|(_, span)| !removed.contains(span))
        {
            self.replace(Span { end: span.start, ..span }, format!("{name}: "));
        }
        if !added.is_empty() {
            self.append_arguments(element.list, element.arguments.last(), &added.join(", "));
        }
        Ok(())
    }
}
