//! A widget as source text, built up one property at a time.

use std::fmt;

use crate::editing::Refusal;
use crate::editing::patch::indented;
use crate::fbd::syntax::{INDENT, parse_element};
use crate::model::panel::{WIDGETS, WidgetSpec};
use crate::source::Span;

#[derive(Default)]
pub(super) struct WidgetText {
    pub kind: String,
    /// Such as `[r < 5][c < 5]`.
    pub repeats: String,
    /// Each with its name, unless it is written with none.
    arguments: Vec<(Option<String>, String)>,
    /// The braces and all that is in them, with the space before.
    pub body: String,
}

/// Whether a text from the clipboard is a widget, and not statements.
pub fn is_widget(text: &str) -> bool {
    parse_element(text).is_ok_and(|element| !element.kind.name.is("layout"))
}

impl WidgetText {
    pub fn new(kind: &str) -> Self {
        Self { kind: kind.to_owned(), ..Self::default() }
    }

    pub fn parse(text: &str) -> Result<Self, Refusal> {
        let element = parse_element(text).map_err(Refusal::NewError)?;
        let piece = |span: Span| text[span.range()].to_owned();
        let arguments = element.arguments.iter();
        Ok(Self {
            kind: piece(element.kind.span),
            repeats: piece(Span { start: element.kind.span.end, end: element.list.start, ..element.span }),
            arguments: arguments
                .map(|it| (it.name.as_ref().map(|name| piece(name.span)), piece(it.value.span)))
                .collect(),
            body: piece(Span { start: element.list.end, ..element.span }),
        })
    }

    fn spec(&self) -> Option<&'static WidgetSpec> {
        WIDGETS.iter().find(|spec| spec.name == self.kind)
    }

    fn position(&self, name: &str) -> Option<usize> {
        let named = self.arguments.iter().position(|(own, _)| own.as_deref() == Some(name));
        named.or_else(|| {
            let rank = self.spec()?.properties.iter().position(|property| property.name() == name)?;
            (0..self.arguments.len()).filter(|position| self.arguments[*position].0.is_none()).nth(rank)
        })
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        Some(&self.arguments[self.position(name)?].1)
    }

    /// A name such as `of.tag` adds a field to a structure.
    pub fn set(&mut self, name: &str, value: &str) {
        if let Some((whole, field)) = name.split_once('.') {
            let old = self.get(whole).and_then(|old| old.strip_suffix(" }"));
            let opening = old.map_or("{".to_owned(), |old| format!("{old},"));
            return self.set(whole, &format!("{opening} {field}: {value} }}"));
        }
        match self.position(name) {
            Some(position) => self.arguments[position].1 = value.to_owned(),
            None => self.arguments.push((Some(name.to_owned()), value.to_owned())),
        }
    }

    pub fn set_if_absent(&mut self, name: &str, value: &str) {
        if self.get(name).is_none() {
            self.set(name, value);
        }
    }

    /// With none, it sits where its container puts it.
    pub fn move_to(&mut self, at: Option<[f32; 2]>) {
        for (axis, name) in ["x", "y"].into_iter().enumerate() {
            match (at, self.position(name)) {
                (Some(at), _) => self.set(name, &at[axis].to_string()),
                (None, Some(position)) if self.arguments[position].0.is_some() => _ = self.arguments.remove(position),
                (None, Some(_)) => self.set(name, "0"),
                (None, None) => {}
            }
        }
    }

    pub fn hold(&mut self, children: &[String]) {
        self.body = format!(" {{{}\n}}", indented(&format!("\n{}", children.join("\n")), INDENT));
    }

    /// Writes the required properties first and with no names, as people do.
    pub fn tidied(mut self) -> Self {
        let required = self.spec().map_or(&[][..], |spec| &spec.properties[..spec.required]);
        for (rank, property) in required.iter().enumerate() {
            let Some(position) = self.position(property.name()) else { break };
            let (_, value) = self.arguments.remove(position);
            self.arguments.insert(rank, (None, value));
        }
        self
    }
}

impl fmt::Display for WidgetText {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let argument = |(name, value): &(Option<String>, String)| match name {
            Some(name) => format!("{name}: {value}"),
            None => value.clone(),
        };
        let list = self.arguments.iter().map(argument).collect::<Vec<_>>().join(", ");
        let list = if list.is_empty() && !self.body.is_empty() { list } else { format!("({list})") };
        write!(out, "{}{}{list}{}", self.kind, self.repeats, self.body)
    }
}
