//! Adding, replacing, moving and deleting widgets, and setting their properties.

use super::text::WidgetText;
use super::{NewWidget, Setting, WidgetPath, WidgetPlace};
use crate::compile::library;
use crate::editing::patch::{Patch, indented, unindented};
use crate::editing::{EditedBlock, Field, Refusal};
use crate::fbd::panel::automatic;
use crate::fbd::syntax::ast::{ConstantOrType, Element};
use crate::fbd::syntax::{format, parse_file};
use crate::model::panel::Property;
use crate::source::{FileId, Span};

/// A library of symbols that are drawn for one background says so with a constant of this name.
const BACKGROUND: &str = "SCREEN";

impl EditedBlock<'_> {
    /// A widget as the clipboard holds it.
    pub fn copy_widget(self, path: &WidgetPath) -> Option<String> {
        let span = self.element(path).filter(|_| !path.is_root())?.span;
        Some(unindented(self.text(span), Patch::new(self).indent_of(span)))
    }
}

impl<'a> Patch<'a> {
    fn element(&self, path: &WidgetPath) -> Result<&'a Element, Refusal> {
        self.edited.element(path).ok_or(Refusal::NoSuchWidget)
    }

    pub(in crate::editing) fn write_panel(&mut self, extra_widget: Option<&str>) {
        let block = self.edited.block;
        if block.panel.is_none() {
            let mut text = automatic::source(self.edited.unit);
            if let Some(widget) = extra_widget {
                text.insert_str(text.len() - 1, &format!("{widget}\n"));
            }
            self.append(block.span, &format!("\n{}", format(&text).trim_end()));
        }
    }

    pub(in crate::editing) fn add_widget(&mut self, new: &NewWidget, place: &WidgetPlace) -> Result<(), Refusal> {
        let mut text = WidgetText::parse(&new.text)?;
        text.move_to(place.at);
        let (text, (container, position)) = (text.to_string(), place.path.split_last().ok_or(Refusal::NoSuchWidget)?);
        self.bring_in(new)?;
        if container.symbol.is_none() && self.edited.block.panel.is_none() {
            self.write_panel(Some(&text));
            return Ok(());
        }
        let braces = self.edited.widget_span(&container).ok_or(Refusal::NoSuchWidget)?;
        let symbol = container.symbol.as_ref().filter(|_| container.is_root()).and_then(|it| self.edited.symbol(it));
        match position.checked_sub(1).and_then(|before| self.edited.children(&container).get(before)) {
            Some(sibling) if self.starts_line(sibling.span) => self.insert_after(braces, sibling.span, &text),
            Some(sibling) => self.replace(sibling.span.behind(), format!("  {text}")),
            None if let Some(symbol) = symbol => self.insert_after(braces, symbol.size[1].span, &text),
            None => self.append(braces, &text),
        }
        Ok(())
    }

    pub(in crate::editing) fn replace_widget(&mut self, path: &WidgetPath, new: &NewWidget) -> Result<(), Refusal> {
        let span = self.element(path)?.span;
        self.replace(span, indented(&new.text, self.indent_of(span)));
        self.bring_in(new)
    }

    /// Writes what a new widget needs outside itself: its library, and the state at rest of a normally closed contact.
    fn bring_in(&mut self, new: &NewWidget) -> Result<(), Refusal> {
        let panel = WidgetPath::default();
        if let Some(name) = &new.library {
            self.add_use(name);
            let has_no_fill = self.edited.setting_of(&panel, Property::Fill).is_some_and(|fill| fill.value.is_none());
            if has_no_fill && states_background(name) {
                self.set_properties(&panel, &[("fill".to_owned(), BACKGROUND.to_owned())])?;
            }
        }
        let text = WidgetText::parse(&new.text)?;
        self.rest_closed(text.get("press").unwrap_or_default(), text.get("normally").unwrap_or_default())
    }

    /// The input of a normally closed button has to start TRUE, or a test would find the button pressed.
    fn rest_closed(&mut self, press: &str, normally: &str) -> Result<(), Refusal> {
        let mut statements = self.edited.block.statements.iter();
        let input = statements.find(|it| it.name.name.to_string() == press && it.value.is_none() && !it.is_command);
        match input.filter(|_| normally == "\"closed\"") {
            Some(input) => self.set(&input.name.name, Field::Value, "TRUE"),
            None => Ok(()),
        }
    }

    pub(in crate::editing) fn delete_widget(&mut self, path: &WidgetPath) -> Result<(), Refusal> {
        self.remove_entry(self.element(path)?.span);
        Ok(())
    }

    /// The later of two widgets is drawn on top of the other, or below it in a column.
    pub(in crate::editing) fn swap_widgets(&mut self, one: &WidgetPath, other: &WidgetPath) -> Result<(), Refusal> {
        let (one, other) = (self.element(one)?.span, self.element(other)?.span);
        self.replace(one, self.edited.text(other));
        self.replace(other, self.edited.text(one));
        Ok(())
    }

    pub(in crate::editing) fn set_properties(
        &mut self,
        path: &WidgetPath,
        values: &[(String, String)],
    ) -> Result<(), Refusal> {
        let element = self.element(path)?;
        let (settings, mut added, mut removed) = (self.edited.settings(element), Vec::new(), Vec::new());
        for (name, text) in values {
            let (name, text) = with_other_fields(&settings, name, text.trim());
            let unknown = || Refusal::NoSuchProperty { widget: element.kind.name.clone(), property: name.to_owned() };
            match (settings.iter().find(|setting| setting.slot.name == name).ok_or_else(unknown)?.argument, &*text) {
                (Some(old), "") => removed.push(old.span()),
                (Some(old), text) => self.replace(old.value.span, text),
                (None, "") => {}
                (None, text) => added.push(format!("{name}: {text}")),
            }
            if name == Property::Normally.name() {
                self.rest_closed(self.edited.setting_of(path, Property::Press).map_or("", |it| it.source), &text)?;
            }
        }
        self.remove_arguments(element.list, &element.arguments, |argument| removed.contains(&argument.span()));
        // Those behind a removed one would move up to other properties, so they are given their names.
        let unnamed =
            settings.iter().filter_map(|it| Some((&it.slot.name, it.argument.filter(|it| it.name.is_none())?.span())));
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

/// A field such as `of.tag` is set by writing the whole structure again. Any other property stays as it is given.
fn with_other_fields<'a>(settings: &[Setting], name: &'a str, text: &str) -> (&'a str, String) {
    let Some((whole, _)) = name.split_once('.') else { return (name, text.to_owned()) };
    let field = |setting: &Setting| {
        let (_, field) = setting.slot.name.split_once('.').filter(|(own, _)| *own == whole)?;
        let value = if setting.slot.name == name { text } else { setting.source };
        (!value.is_empty()).then(|| format!("{field}: {value}"))
    };
    let fields = settings.iter().filter_map(field).collect::<Vec<_>>().join(", ");
    (whole, if fields.is_empty() { fields } else { format!("{{ {fields} }}") })
}

fn states_background(name: &str) -> bool {
    let Some(source) = library::library(&format!("{name}.fbd")) else { return false };
    let (tree, _) = parse_file(FileId::MAIN, &source.text);
    tree.declarations.iter().any(|it| matches!(it, ConstantOrType::Constant { name, .. } if name.name.is(BACKGROUND)))
}
