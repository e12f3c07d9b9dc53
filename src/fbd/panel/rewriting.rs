//! The text of a switch or a push button, written again as another of those.

use crate::fbd::syntax::ast::Element;
use crate::model::panel::{Contact, Property, WIDGETS};
use crate::source::Span;

/// The source with the widget at `span` changed. None unless `panel` declares it, and for one input alone.
pub fn with_contact(source: &str, panel: &Element, span: Span, contact: Contact) -> Option<String> {
    let element = single_element(panel, span)?;
    let (kind, input) =
        if contact == Contact::Switch { ("switch", Property::Input) } else { ("button", Property::Press) };
    let old = WIDGETS.iter().find(|spec| element.kind.name.is(spec.name))?;
    let mut unnamed = old.properties.iter().map(|property| property.name());

    let mut text = format!("{}{kind}(", &source[..element.span.start as usize]);
    let (mut end, mut is_first) = (element.list.start as usize + 1, true);
    for argument in &element.arguments {
        let gap = &source[end..argument.span().start as usize];
        end = argument.span().end as usize;
        let written = argument.name.as_ref().map(|name| name.name.as_str());
        let name = match written.or_else(|| unnamed.next())?.to_ascii_lowercase().as_str() {
            "normally" => continue,
            "selected" if contact == Contact::Switch => continue,
            "label" | "input" | "press" if written.is_none() => String::new(),
            "input" | "press" => format!("{}: ", input.name()),
            other => format!("{other}: "),
        };
        let gap = if std::mem::take(&mut is_first) { gap.trim_start_matches([',', ' ']) } else { gap };
        text += &format!("{gap}{name}{}", &source[argument.value.span.range()]);
    }
    if contact == Contact::NormallyClosed {
        text += ", normally: \"closed\"";
    }
    Some(text + &source[end..])
}

fn single_element(element: &Element, span: Span) -> Option<&Element> {
    match element {
        _ if !element.repeats.is_empty() => None,
        _ if element.span == span => Some(element),
        _ => single_element(element.children.iter().find(|child| child.span.contains(span))?, span),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fbd::syntax::parse_element;

    fn changed(widget: &str, contact: Contact) -> Option<String> {
        let panel = parse_element(widget).unwrap();
        with_contact(widget, &panel, panel.children.first().unwrap_or(&panel).span, contact)
    }

    #[test]
    fn what_both_kinds_take_is_kept() {
        for (old, contact, new) in [
            (r#"switch("A", a, "X")"#, Contact::NormallyClosed, r#"button("A", a, key: "X", normally: "closed")"#),
            (r#"button(normally: "closed", press: a, label: "A")"#, Contact::Switch, r#"switch(input: a, label: "A")"#),
            ("latch(\"A\", // Why.\n  a, x: 3)", Contact::NormallyOpen, "button(\"A\", // Why.\n  a, x: 3)"),
        ] {
            assert_eq!(changed(old, contact).as_deref(), Some(new));
        }
    }

    #[test]
    fn a_widget_that_stands_for_several_inputs_is_left_alone() {
        assert_eq!(changed(r#"row[n < 2] { switch("A", a[n]) }"#, Contact::NormallyOpen), None);
    }
}
