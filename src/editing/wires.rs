//! Changing what is written at a pin.

use super::patch::Patch;
use super::{EditedBlock, Pin, Refusal};
use crate::fbd::syntax::ast::{Expr, Statement};
use crate::model::Role;
use crate::source::Span;
use crate::value::{Duration, Name, quote};

/// Each way to write a wire. One that would close a loop compiles only with `prev`.
pub fn connections<'a>(edited: EditedBlock<'a>, from: &Pin, to: &Pin) -> Result<Vec<Patch<'a>>, Refusal> {
    let (source, reader) = (edited.statement(&from.statement)?, edited.statement(&to.statement)?);
    let is_only = |pin: &Name| edited.pins(source).is_some_and(|pins| pins.callee.outputs() == [pin.clone()]);
    let pin = from.name.as_ref().filter(|pin| !is_only(pin)).map_or_else(String::new, |pin| format!(".{pin}"));
    let not = if edited.written(to)?.is_some_and(|old| old.inverted().is_some()) { "not " } else { "" };
    let mut patches = Vec::new();
    for subscripts in subscripts(edited, source, reader, !pin.is_empty()) {
        for prev in ["", "prev "] {
            let mut patch = Patch::new(edited);
            patch.feed(to, &format!("{not}{prev}{}{subscripts}{pin}", source.name.name))?;
            patches.push(patch);
        }
    }
    Ok(patches)
}

/// Each way to read what was typed for a pin. Words for a pin that takes a text need no quotes.
pub fn constants<'a>(edited: EditedBlock<'a>, to: &Pin, typed: &str) -> Result<Vec<Patch<'a>>, Refusal> {
    let as_text = (!typed.is_empty() && edited.takes_text(to)).then(|| quote(typed));
    let patch = |text: String| {
        let mut patch = Patch::new(edited);
        patch.feed(to, &text).map(|()| patch)
    };
    [with_time_prefix(typed)].into_iter().chain(as_text).map(patch).collect()
}

/// Turns a time as people write it, such as `2s` or `1m 30s`, into a literal. Any other text stays as it is.
pub fn with_time_prefix(typed: &str) -> String {
    let is_bare = typed.trim_start_matches('-').starts_with(|letter: char| letter.is_ascii_digit());
    if is_bare && typed.parse::<Duration>().is_ok() {
        format!("T#{}", typed.replace(' ', ""))
    } else {
        typed.to_owned()
    }
}

/// What could be meant of an array: the element with the reader's own indices, all of it, or its first element.
fn subscripts(edited: EditedBlock, source: &Statement, reader: &Statement, has_pin: bool) -> Vec<String> {
    let member = edited.unit.members.get(&source.name.name);
    let mut bounds: Vec<_> = member.iter().flat_map(|member| member.dimensions.clone()).collect();
    if let Some(signal) = member.and_then(|member| member.signal.as_ref()).filter(|_| bounds.is_empty() && !has_pin) {
        bounds
            .extend(std::iter::successors(signal.ty.element(), |(_, inner)| inner.element()).map(|(bounds, _)| bounds));
    }
    let count = bounds.len().max(source.repeats.len());
    let own = reader.repeats.iter().flat_map(|repeat| &repeat.index).map(|index| format!("[{}]", index.name));
    let like = Some(own.take(count).collect::<Vec<_>>()).filter(|own| own.len() == count).map(|own| own.concat());
    let all = if has_pin { "[*]".repeat(count) } else { String::new() };
    let first = (0..count).map(|axis| format!("[{}]", bounds.get(axis).map_or(0, |bounds| bounds.first))).collect();
    let mut choices: Vec<_> = like.into_iter().chain([all, first]).collect();
    choices.dedup();
    choices
}

impl<'a> EditedBlock<'a> {
    /// None if the pin is left out.
    pub fn written(self, pin: &Pin) -> Result<Option<&'a Expr>, Refusal> {
        let statement = self.statement(&pin.statement)?;
        let Some(name) = &pin.name else { return Ok(statement.value.as_ref()) };
        let pins = self.pins(statement).ok_or_else(|| Refusal::NotABox(pin.statement.clone()))?;
        Ok(pins.input(name).and_then(|pin| pin.written))
    }
}

impl<'a> Patch<'a> {
    pub(super) fn feed(&mut self, pin: &Pin, text: &str) -> Result<(), Refusal> {
        let (edited, statement) = (self.edited, self.edited.statement(&pin.statement)?);
        if statement.role == Role::Input {
            return Err(Refusal::FeedsInput(pin.statement.clone()));
        }
        match (edited.written(pin)?, statement.call().zip(pin.name.as_ref())) {
            (Some(old), Some((_, name))) if text.is_empty() => self.disconnect(statement, name, old),
            (Some(old), _) => self.replace(old.span, if text.is_empty() { "?" } else { text }),
            (None, Some((call, name))) if !text.is_empty() => {
                self.append_arguments(call.list, call.arguments.last(), &format!("{name}: {text}"));
            }
            (None, _) => {}
        }
        Ok(())
    }

    /// A pin that needs a wire is left open. Doing so again takes a gate's spare input away.
    fn disconnect(&mut self, statement: &'a Statement, name: &Name, old: &Expr) {
        let Some((call, pins)) = statement.call().zip(self.edited.pins(statement)) else { return };
        let is_positional = call.arguments.iter().all(|argument| argument.name.is_none());
        let is_last = pins.inputs.last().is_some_and(|pin| pin.name == *name);
        let is_spare =
            old.is_open() && pins.callee.is_extensible() && call.arguments.len() > 1 && (is_positional || is_last);
        if pins.input(name).is_some_and(|pin| pin.is_required) && !is_spare {
            return self.replace(old.span, "?");
        }
        self.remove_arguments(call.list, &call.arguments, |argument| argument.value.span == old.span);
        // Those behind it would move up to other pins, so they are given their names.
        let mut unnamed = call.arguments.iter().filter(|argument| argument.name.is_none()).map(|it| it.value.span);
        if !is_spare && unnamed.any(|span| span == old.span) {
            for span in unnamed {
                let pin = pins.inputs.iter().find(|pin| pin.written.is_some_and(|written| written.span == span));
                if let Some(pin) = pin {
                    self.replace(Span { end: span.start, ..span }, format!("{}: ", pin.name));
                }
            }
        }
    }

    pub(super) fn invert(&mut self, pin: &Pin) -> Result<(), Refusal> {
        let old = self.edited.written(pin)?.ok_or(Refusal::PinNotWired)?;
        let text = match old.inverted() {
            Some(inner) => self.edited.text(inner.span).to_owned(),
            None if old.as_read().is_some() || old.is_open() => format!("not {}", self.edited.text(old.span)),
            None => format!("not ({})", self.edited.text(old.span)),
        };
        self.feed(pin, &text)
    }

    pub(super) fn add_input(&mut self, name: &Name) -> Result<(), Refusal> {
        let statement = self.edited.statement(name)?;
        let pins = self.edited.pins(statement).filter(|pins| pins.callee.is_extensible());
        let (call, pins) = statement.call().zip(pins).ok_or_else(|| Refusal::NoMoreInputs(name.clone()))?;
        let count = pins.inputs.iter().filter(|pin| !pin.name.is("EN")).count();
        let is_positional = call.arguments.iter().filter(|argument| argument.name.is_none()).count() == count;
        let next = pins.callee.inputs(count + 1).pop().filter(|_| !is_positional);
        self.append_arguments(
            call.list,
            call.arguments.last(),
            &next.map_or("?".into(), |(pin, _)| format!("{pin}: ?")),
        );
        Ok(())
    }
}
