//! Changing one rung, which is then written afresh.

use super::boxes::BoxOffer;
use super::variables::{VariableKind, Wanted};
use super::{Change, Selected, WrittenBody, plain_name};
use crate::drawing::figure::Subject;
use crate::editing::Refusal;
use crate::editing::patch::unindented;
use crate::iec::print_rung;
use crate::model::network::{
    Element, Item, Modifiers, PinWire, Rung, RungPin, Series, Symbol, elements_of, start_of_outputs,
};
use crate::source::Span;

#[derive(Clone, Debug, PartialEq)]
pub enum RungEdit {
    /// After an element, before a coil, on a pin, or where it belongs in a rung. A coil goes below the coils.
    Insert(NewElement),
    InsertBefore(NewElement),
    /// In a branch around the subject, and around all from there to the element at this position.
    Branch(NewElement, Option<usize>),
    /// The variable of a contact or a coil, the instance of a box, what is on a pin, or the comment of a rung.
    SetText(String),
    /// With the type that a new variable gets.
    SetPin(String, String),
    SetModifiers(Modifiers),
    SetLabel(String),
    Delete,
    AddRung,
    /// The rung changes places with the one below or, if FALSE, above.
    Move(bool),
    /// Rungs as text, below this one.
    Paste(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum NewElement {
    Contact(String, Modifiers),
    Coil(String, Modifiers),
    Box(BoxOffer),
    /// To a label or, with none, out of the body.
    Jump(String),
}

/// The way to an element: its item, or an item and a position among the series inside that, and so on.
type Way = Vec<usize>;

impl Subject {
    /// The position of the rung that it is in.
    pub fn rung(self) -> Option<usize> {
        if let Self::Rung(rung) | Self::Element(rung, _) | Self::Pin(rung, ..) = self { Some(rung) } else { None }
    }

    pub fn element(self) -> Option<usize> {
        if let Self::Element(_, element) | Self::Pin(_, element, _) = self { Some(element) } else { None }
    }
}

impl WrittenBody {
    /// The text of the rung that something is in.
    pub fn copy_rung(&self, subject: Subject) -> Option<String> {
        self.pou.drawing.rungs.get(subject.rung()?).map(|rung| print_rung(rung) + "\n")
    }

    pub fn element(&self, subject: Subject) -> Option<&Element> {
        self.pou.drawing.rungs.get(subject.rung()?)?.elements().get(subject.element()?).copied()
    }
}

impl RungEdit {
    pub(super) fn apply(&self, body: &WrittenBody, subject: Subject, change: &mut Change) -> Result<Selected, Refusal> {
        let (rungs, text) = (&body.pou.drawing.rungs, body.text());
        let at = subject.rung().filter(|at| *at < rungs.len()).ok_or(Refusal::SelectFirst("a rung"))?;
        let (old, mut rung) = (&rungs[at], rungs[at].clone());
        let beside =
            |other: Option<usize>| other.filter(|other| rungs.get(*other).is_some_and(|it| it.action == old.action));
        let (above, below) = (beside(at.checked_sub(1)), beside(Some(at + 1)));
        match (self, subject) {
            (Self::AddRung, _) => change.splices.insert_after(text, old.span.range(), "RUNG;"),
            (Self::Paste(pasted), _) if pasted.to_uppercase().contains("RUNG") => {
                change.splices.insert_after(text, old.span.range(), &unindented(pasted.trim(), ""));
            }
            (Self::Paste(_), _) => return Err(Refusal::NoRungsToPaste),
            (Self::Move(is_down), _) => {
                let other = if *is_down { below } else { above }.unwrap_or(at);
                for (place, moved) in [(at, other), (other, at)].into_iter().filter(|_| other != at) {
                    change.splices.replace(text, rungs[place].span.range(), &print_rung(&rungs[moved]));
                }
                return Ok(Selected::At(Subject::Rung(other)));
            }
            (Self::Delete, Subject::Rung(_)) if above.or(below).is_some() => {
                change.splices.remove(text, old.span.range());
                return Ok(Selected::At(Subject::Rung(below.map_or(at.saturating_sub(1), |_| at))));
            }
            _ => {
                let selected = self.change(body, &mut rung, subject, change)?;
                // A comment reads better with a blank line above it.
                let is_crowded = text[..old.span.range().start].trim_end_matches([' ', '\t']).ends_with(";\n");
                let new = print_rung(&rung);
                match is_crowded && old.comment.is_empty() && !rung.comment.is_empty() {
                    true => {
                        change.splices.remove(text, old.span.range());
                        change.splices.insert_after(text, old.span.range(), &format!("\n{new}"));
                    }
                    false => change.splices.replace(text, old.span.range(), &new),
                }
                let added = rung.elements().iter().position(|element| element.span == Span::NOWHERE);
                return Ok(Selected::At(added.map_or(selected, |element| Subject::Element(at, element))));
            }
        }
        Ok(Selected::At(Subject::Rung(at + 1)))
    }

    /// Gives what is to be selected, unless something new is.
    fn change(
        &self,
        body: &WrittenBody,
        rung: &mut Rung,
        subject: Subject,
        change: &mut Change,
    ) -> Result<Subject, Refusal> {
        let way_to = |rung: &Rung, element| {
            way_to(&rung.series, element).ok_or(Refusal::SelectFirst("a contact, a coil or a box"))
        };
        let (way, whole) =
            (subject.element().map(|it| way_to(rung, it)).transpose()?, Subject::Rung(subject.rung().unwrap_or(0)));
        match (self, way, subject) {
            (Self::SetLabel(label), ..) => {
                rung.label = (!label.trim().is_empty()).then(|| plain_name(label)).transpose()?
            }
            (Self::SetText(comment), None, _) => rung.comment = comment.trim().to_owned(),
            (Self::Delete, None, _) => *rung = Rung::default(),
            (Self::Insert(new) | Self::InsertBefore(new) | Self::Branch(new, _), None, _) => {
                append(&mut rung.series, new.item(body, change)?)
            }
            (_, Some(way), Subject::Pin(.., pin)) => {
                self.change_pin(body, pin_at(&mut rung.series, &way, pin)?, change)?
            }
            (Self::Insert(new) | Self::InsertBefore(new), Some(way), _) => {
                let item = new.item(body, change)?;
                insert(&mut rung.series, way, item, matches!(self, Self::InsertBefore(_)));
            }
            (Self::Branch(new, other), Some(way), _) => {
                let other = other.map(|other| way_to(rung, other)).transpose()?;
                branch(&mut rung.series, &way, other.as_ref().unwrap_or(&way), new.item(body, change)?);
            }
            (Self::Delete, Some(way), _) => {
                remove(&mut rung.series, &way);
                let before = subject.element().unwrap_or(0).saturating_sub(1);
                return Ok(if before < rung.elements().len() {
                    Subject::Element(subject.rung().unwrap_or(0), before)
                } else {
                    whole
                });
            }
            (Self::SetText(text), Some(way), _) => {
                set_text(body, element_at(&mut rung.series, &way)?, text.trim(), change)?
            }
            (Self::SetModifiers(new), Some(way), _) => match &mut element_at(&mut rung.series, &way)?.symbol {
                Symbol::Contact(_, old) if new.latching.is_none() => *old = *new,
                Symbol::Coil(_, old) | Symbol::Write(_, old) => *old = *new,
                _ => return Err(Refusal::SelectFirst("a contact or a coil")),
            },
            _ => return Err(Refusal::SelectFirst("a contact or a coil")),
        }
        Ok(subject)
    }

    fn change_pin(
        &self,
        body: &WrittenBody,
        (pin, is_input): (&mut RungPin, bool),
        change: &mut Change,
    ) -> Result<(), Refusal> {
        match (self, &mut pin.wire) {
            (Self::SetModifiers(new), _) => pin.modifiers = *new,
            (_, PinWire::Power) => return Err(Refusal::PinHasPower),
            (Self::SetPin(text, _), wire) if text.trim().is_empty() => *wire = PinWire::Open,
            (Self::SetPin(text, ty), wire) => {
                change.uses(body, text, ty, !is_input);
                *wire = PinWire::Text(text.trim().to_owned());
            }
            (Self::Delete, wire) => *wire = PinWire::Open,
            (Self::Insert(new) | Self::InsertBefore(new), PinWire::Series(line)) => {
                append(line, new.item(body, change)?)
            }
            (Self::Insert(new) | Self::InsertBefore(new), wire) => {
                *wire = PinWire::Series(vec![new.item(body, change)?])
            }
            _ => return Err(Refusal::SelectFirst("a contact or a coil")),
        }
        Ok(())
    }
}

impl NewElement {
    fn item(&self, body: &WrittenBody, change: &mut Change) -> Result<Item, Refusal> {
        Ok(Item::from(match self {
            Self::Contact(text, _) | Self::Coil(text, _) if text.trim().is_empty() => return Err(Refusal::EmptyName),
            Self::Contact(text, modifiers) => {
                change.uses(body, text, "BOOL", false);
                Symbol::Contact(text.trim().to_owned(), *modifiers)
            }
            Self::Coil(text, modifiers) => {
                change.uses(body, text, "BOOL", true);
                Symbol::Coil(text.trim().to_owned(), *modifiers)
            }
            Self::Jump(label) if label.trim().is_empty() => Symbol::Return,
            Self::Jump(label) => Symbol::Jump(plain_name(label)?),
            Self::Box(offer) => {
                let instance = offer.has_instance.then(|| body.numbered_name(&offer.name.as_str().to_lowercase()));
                let declared = |name: &_| Wanted {
                    name: Clone::clone(name),
                    ty: offer.name.as_str().to_owned(),
                    kind: VariableKind::Local,
                };
                change.wanted.extend(instance.as_ref().map(declared));
                Symbol::Box(offer.wired(instance).into())
            }
        }))
    }
}

fn set_text(body: &WrittenBody, element: &mut Element, text: &str, change: &mut Change) -> Result<(), Refusal> {
    let is_written = element.symbol.is_output();
    match &mut element.symbol {
        _ if text.is_empty() => return Err(Refusal::EmptyName),
        Symbol::Contact(old, _) | Symbol::Coil(old, _) | Symbol::Read(old, _) | Symbol::Write(old, _) => {
            change.uses(body, text, "BOOL", is_written);
            text.clone_into(old);
        }
        Symbol::Jump(name) | Symbol::Connector(name) | Symbol::Continuation(name) => *name = plain_name(text)?,
        Symbol::Box(call) if let Some(old) = call.instance.clone() => {
            let name = plain_name(text)?;
            change.renamed = (!body.is_taken(&name)).then(|| (old, name.clone()));
            change.wanted.push(Wanted {
                name: name.clone(),
                ty: call.callee.as_str().to_owned(),
                kind: VariableKind::Local,
            });
            call.instance = Some(name);
        }
        _ => return Err(Refusal::SelectFirst("something that has a name")),
    }
    Ok(())
}

fn way_to(series: &[Item], mut element: usize) -> Option<Way> {
    for (at, item) in series.iter().enumerate() {
        if matches!(item, Item::Element(_)) {
            let Some(rest) = element.checked_sub(1) else { return Some(vec![at]) };
            element = rest;
        }
        for (inner, series) in item.inner().into_iter().enumerate() {
            match element.checked_sub(elements_of(series).len()) {
                Some(rest) => element = rest,
                None => return Some([vec![at, inner], way_to(series, element)?].concat()),
            }
        }
    }
    None
}

/// The series in which a way ends, and the position there.
fn end_of<'a>(series: &'a mut Series, way: &[usize]) -> (&'a mut Series, usize) {
    let inner = way.chunks_exact(2).fold(series, |series, step| series[step[0]].inner_mut().swap_remove(step[1]));
    (inner, way[way.len() - 1])
}

fn element_at<'a>(series: &'a mut Series, way: &[usize]) -> Result<&'a mut Element, Refusal> {
    let (series, at) = end_of(series, way);
    if let Item::Element(element) = &mut series[at] { Ok(element) } else { Err(Refusal::CannotBeWritten) }
}

/// With whether it is an input.
fn pin_at<'a>(series: &'a mut Series, way: &[usize], pin: usize) -> Result<(&'a mut RungPin, bool), Refusal> {
    let Symbol::Box(call) = &mut element_at(series, way)?.symbol else { return Err(Refusal::SelectFirst("a pin")) };
    let is_input = pin < call.inputs.len();
    call.inputs
        .iter_mut()
        .chain(&mut call.outputs)
        .nth(pin)
        .map(|pin| (pin, is_input))
        .ok_or(Refusal::SelectFirst("a pin"))
}

/// A contact goes before the coils at the end, and a coil below them.
fn append(series: &mut Series, item: Item) {
    let outputs = start_of_outputs(series);
    match item.is_output() && outputs < series.len() {
        true => beside(series, outputs..series.len(), item),
        false => series.insert(outputs, item),
    }
}

fn insert(rung: &mut Series, mut way: Way, item: Item, is_before: bool) {
    let is_output = |rung: &mut Series, way: &[usize]| {
        let (series, at) = end_of(rung, way);
        series[at].is_output()
    };
    match (item.is_output(), is_output(rung, &way)) {
        (true, false) => return append(rung, item),
        (true, true) => return branch(rung, &way, &way, item),
        // What goes before a coil goes before all that are beside it.
        (false, true) if !is_before => {
            while way.len() > 1 && is_output(rung, &way[..way.len() - 2]) {
                way.truncate(way.len() - 2);
            }
        }
        _ => {}
    }
    let (series, at) = end_of(rung, &way);
    series.insert(at + usize::from(!is_before && !series[at].is_output()), item);
}

/// Around the items, in the innermost series that holds both, from one way's to the other's.
fn branch(rung: &mut Series, one: &[usize], other: &[usize], item: Item) {
    let shared = one.chunks_exact(2).zip(other.chunks_exact(2)).take_while(|(one, other)| one == other).count() * 2;
    let range = one[shared].min(other[shared])..one[shared].max(other[shared]) + 1;
    let is_whole = end_of(rung, &one[..=shared]).0.len() == range.len();
    if let Some(outer) = shared.checked_sub(1).filter(|_| is_whole) {
        let (series, at) = end_of(rung, &one[..outer]);
        if let Item::Parallel(branches) = &mut series[at] {
            return branches.insert(one[outer] + 1, vec![item]);
        }
    }
    beside(end_of(rung, &one[..=shared]).0, range, item);
}

fn beside(series: &mut Series, range: std::ops::Range<usize>, item: Item) {
    if let [Item::Parallel(branches)] = &mut series[range.clone()] {
        return branches.push(vec![item]);
    }
    let around = series.drain(range.clone()).collect();
    series.insert(range.start, Item::Parallel(vec![around, vec![item]]));
}

/// A branch or a pin's line goes with its last element.
fn remove(series: &mut Series, way: &[usize]) {
    let [at, inner, rest @ ..] = way else { return drop(series.remove(way[0])) };
    let own = series[*at].inner_mut().swap_remove(*inner);
    remove(own, rest);
    if !own.is_empty() {
        return;
    }
    match &mut series[*at] {
        Item::Parallel(branches) if branches.len() > 2 => drop(branches.remove(*inner)),
        Item::Parallel(branches) => {
            let other = branches.swap_remove(1 - *inner);
            series.splice(*at..=*at, other);
        }
        Item::Element(Element { symbol: Symbol::Box(call), .. }) => {
            let mut lines =
                call.inputs.iter_mut().chain(&mut call.outputs).filter(|pin| matches!(pin.wire, PinWire::Series(_)));
            if let Some(pin) = lines.nth(*inner) {
                pin.wire = PinWire::Open;
            }
        }
        Item::Element(_) => {}
    }
}
