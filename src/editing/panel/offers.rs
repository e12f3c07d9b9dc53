//! What can be put on a panel, and the text that each widget starts with.

use super::settings::{Slot, Takes};
use super::text::WidgetText;
use super::{Signal, WidgetPath};
use crate::compile::{self, library};
use crate::editing::EditedBlock;
use crate::editing::edited_block::capitalised;
use crate::fbd::Workspace;
use crate::fbd::panel::automatic::fitting_widget;
use crate::fbd::syntax::ast::Symbol;
use crate::fbd::syntax::parse_expression;
use crate::model::Access;
use crate::model::panel::{ProcessKind, Property, PropertyType, WIDGETS, WidgetKind, WidgetSpec};
use crate::source::{FileId, Source};
use crate::value::{Bounds, Kind, Name, Type, Value, quote};

/// The properties that say what a widget is about. The first that a widget has is the one that a signal is asked for.
pub(super) const MAIN: [Property; 10] = {
    use Property::*;
    [Press, Input, Command, Signal, Of, On, Value, Time, Flowing, Choice]
};
/// The side of a grid's cell, in panel units.
const CELL: &str = "40";
const MOST_IN_A_ROW: usize = 8;

#[derive(Clone, Debug)]
pub struct WidgetOffer {
    /// What the list calls it.
    pub title: String,
    pub help: String,
    /// What has to be brought in with `use`.
    pub library: Option<String>,
    /// The word that it begins with in the source.
    pub(super) element: String,
    /// A symbol has none.
    spec: Option<&'static WidgetSpec>,
    pub(super) slots: Vec<Slot>,
    is_normally_closed: bool,
}

/// A widget that is ready to be written into a panel.
#[derive(Clone, Debug, PartialEq)]
pub struct NewWidget {
    pub text: String,
    /// What has to be brought in with `use`.
    pub library: Option<String>,
}

/// The built-in widgets, then the symbols that are in sight of `container`, then those of the other libraries.
pub fn widget_offers(edited: EditedBlock, container: &WidgetPath) -> Vec<WidgetOffer> {
    let built_in = WIDGETS.iter().filter(|spec| spec.kind != WidgetKind::Panel).map(WidgetOffer::of_widget);
    let mut offers: Vec<_> = built_in.collect();
    let help = "A push button for a BOOL input that is TRUE at rest and FALSE while it is held, as a Stop is.".into();
    let title = "button, normally closed".into();
    let after_button = offers.iter().position(|offer| offer.element == "button").map_or(0, |position| position + 1);
    offers.insert(after_button, WidgetOffer { title, help, is_normally_closed: true, ..WidgetOffer::named("button") });
    let file = edited.file_of(container);
    offers.extend(edited.workspace.symbols(file).map(|symbol| WidgetOffer::of_symbol(edited.workspace, symbol, None)));
    if let Some(open) = &container.symbol {
        // A symbol is only a picture, so nothing in it can be operated.
        offers.retain(|offer| !offer.needs_signal() && !open.name.is(&offer.element));
        return offers;
    }
    // The libraries for plants come last in the index, and are the ones that are wanted most.
    for library in library::index().iter().rev().filter(|library| library.source.text.contains("\nsymbol ")) {
        let user = Source::new("", &format!("use {}", quote(library.name())));
        let Ok(workspace) = compile::load(user, &|_, _| Ok(None)) else { continue };
        for symbol in workspace.symbols(FileId::MAIN) {
            if !offers.iter().any(|offer| symbol.name.name.is(&offer.element)) {
                offers.push(WidgetOffer::of_symbol(&workspace, symbol, Some(library.name())));
            }
        }
    }
    offers
}

impl WidgetOffer {
    fn of_widget(spec: &'static WidgetSpec) -> Self {
        let (name, help, slots) = (spec.name.to_owned(), spec.help.to_owned(), Slot::of_widget(spec));
        Self {
            title: name.clone(),
            help,
            library: None,
            element: name,
            spec: Some(spec),
            slots,
            is_normally_closed: false,
        }
    }

    /// A built-in widget.
    pub(super) fn named(name: &str) -> Self {
        Self::of_widget(WIDGETS.iter().find(|spec| spec.name == name).expect("the catalogue has it"))
    }

    fn of_symbol(workspace: &Workspace, symbol: &Symbol, library: Option<&str>) -> Self {
        let parameters = Slot::of_parameters(workspace.parameters_of(symbol));
        Self {
            title: symbol.name.name.as_str().to_owned(),
            help: symbol.doc.clone(),
            library: library.map(str::to_owned),
            element: symbol.name.name.to_string(),
            spec: None,
            slots: parameters.into_iter().flat_map(|slot| [vec![slot.clone()], slot.fields()].concat()).collect(),
            is_normally_closed: false,
        }
    }

    /// The widget that suits a signal best.
    pub fn fitting(edited: EditedBlock, signal: &Signal) -> Self {
        let Some(ty) = &signal.ty else { return Self::named("faceplate") };
        let symbol = || widget_offers(edited, &WidgetPath::default()).into_iter().find(|offer| offer.fits(signal));
        match (ty.kind(), signal.access) {
            (Kind::Struct(..), _) => symbol().unwrap_or_else(|| Self::named("readout")),
            (Kind::Enum(_), Access::Input) => Self::named("selector"),
            (_, Access::Input) if *ty == Type::BOOL && !signal.dimensions.is_empty() => Self::named("latch"),
            _ => Self::named(fitting_widget(signal.access, ty)),
        }
    }

    pub fn kind(&self) -> WidgetKind {
        self.spec.map_or(WidgetKind::Symbol, |spec| spec.kind)
    }

    /// The kind of container that it belongs in, if it belongs in only one.
    pub fn container(&self) -> Option<WidgetKind> {
        match self.element.as_str() {
            "pen" => Some(WidgetKind::Process(ProcessKind::Trend)),
            "page" => Some(WidgetKind::Process(ProcessKind::Pages)),
            _ => None,
        }
    }

    pub(super) fn is_trend(&self) -> bool {
        self.kind() == WidgetKind::Process(ProcessKind::Trend)
    }

    /// The slots that its signal may go to. A trend's goes to its first pen.
    fn main_slots(&self) -> Vec<Slot> {
        if self.is_trend() {
            return Self::named("pen").main_slots();
        }
        let is_main = |slot: &&Slot| slot.property().map_or(slot.form() != PropertyType::Text, |it| MAIN.contains(&it));
        self.slots.iter().filter(is_main).take(if self.spec.is_some() { 1 } else { usize::MAX }).cloned().collect()
    }

    pub fn takes_signal(&self) -> bool {
        !self.main_slots().is_empty()
    }

    /// Whether a constant will not do in place of its signal.
    pub fn needs_signal(&self) -> bool {
        use PropertyType::*;
        self.main_slots().iter().any(|slot| matches!(slot.form(), Action | Input | Signal | Instance))
    }

    pub fn fits(&self, signal: &Signal) -> bool {
        self.slot_for(signal).is_some()
    }

    fn slot_for(&self, signal: &Signal) -> Option<Slot> {
        let can_be_held = !self.is_normally_closed || signal.access != Access::Command;
        self.main_slots().into_iter().find(|slot| can_be_held && slot.fits(signal))
    }

    /// For an array it is a grid of such widgets.
    pub fn widget(&self, signal: Option<&Signal>) -> NewWidget {
        let text = match signal {
            Some(array) if !array.dimensions.is_empty() => self.for_array(array),
            Some(one) => self.text(WidgetText::new(&self.element), Some((one, &one.text(&[]))), &quote(&one.label())),
            None => {
                self.text(WidgetText::new(&self.element), None, &quote(&capitalised(&self.title.replace('_', " "))))
            }
        };
        NewWidget { text: text.to_string(), library: self.library.clone() }
    }

    fn for_array(&self, array: &Signal) -> WidgetText {
        if self.is_trend() {
            let mut trend = self.text(WidgetText::new(&self.element), None, "");
            let pen = |element: &Signal| Self::named("pen").widget(Some(element)).text;
            trend.hold(&array.elements().iter().map(pen).collect::<Vec<_>>());
            return trend;
        }
        let indices = index_names(array);
        let repeat = |(index, bounds): (&Name, &Bounds)| match bounds.first {
            0 => format!("[{index} < {}]", bounds.count),
            first => format!("[{index} in {first}..{}]", bounds.last()),
        };
        let mut cell = WidgetText::new(&self.element);
        cell.repeats = indices.iter().zip(&array.dimensions).map(repeat).collect();
        let mut cell = self.text(cell, Some((array, &array.text(&Vec::from_iter(&indices)))), "\"\"");
        if self.container().is_some() {
            return cell;
        }
        if matches!(self.kind(), WidgetKind::Button | WidgetKind::Process(ProcessKind::Latch)) {
            cell.set("width", CELL);
            cell.set("height", CELL);
        }
        let last = array.dimensions.last().map_or(1, |bounds| bounds.count);
        let mut grid = WidgetText::new("grid");
        grid.set("columns", &if array.dimensions.len() > 1 { last } else { last.min(MOST_IN_A_ROW) }.to_string());
        grid.set("gap", "4");
        grid.hold(&[cell.to_string()]);
        grid
    }

    /// Completes `text` with the signal, which is given with its source, and with all else that the widget needs.
    pub(super) fn text(&self, mut text: WidgetText, signal: Option<(&Signal, &str)>, label: &str) -> WidgetText {
        let slot =
            signal.and_then(|(signal, _)| self.slot_for(signal)).or_else(|| self.main_slots().into_iter().next());
        let bound = slot.zip(signal);
        let is_bound = |slot: &Slot| {
            let whole = slot.name.split_once('.').map(|(whole, _)| whole);
            bound.as_ref().is_some_and(|(bound, _)| Some(&*bound.name) == whole)
        };
        let is_caption = |slot: &&Slot| match slot.takes {
            Takes::Property(_, property) => property == Property::Label,
            Takes::Parameter(_) => slot.form() == PropertyType::Text && !is_bound(slot),
        };
        if let Some(caption) = self.slots.iter().find(is_caption) {
            text.set_if_absent(&caption.name, &cut_to_fit(label, caption));
        }
        match &bound {
            Some((_, (signal, source))) if self.is_trend() => {
                text.hold(&[Self::named("pen")
                    .text(WidgetText::new("pen"), Some((signal, source)), label)
                    .to_string()]);
            }
            Some((slot, (signal, source))) => {
                text.set(&slot.name, source);
                if let Some(Kind::Command(carried)) = signal.ty.as_ref().map(Type::kind) {
                    text.set_if_absent("value", &Value::default_of(carried).to_string());
                }
            }
            None => {}
        }
        if self.is_normally_closed {
            text.set("normally", "\"closed\"");
        }
        if let Some(spec) = self.spec {
            complete(&mut text, spec);
        }
        text.tidied()
    }
}

/// Gives a new widget what it needs to compile, to be seen, and to be taken hold of.
fn complete(text: &mut WidgetText, spec: &WidgetSpec) {
    let own: &[_] = match spec.name {
        "row" | "column" | "stack" => &[("padding", "10")],
        "grid" => &[("columns", "2"), ("gap", "4"), ("padding", "10")],
        "canvas" => &[("width", "200"), ("height", "150")],
        "text" => &[("value", "\"Text\"")],
        "polygon" => &[("points", "[[0, 40], [25, 0], [50, 40]]")],
        "trend" => &[("width", "320"), ("height", "160")],
        "alarm_banner" => &[("width", "600")],
        "alarm_list" | "alarm_history" => &[("width", "600"), ("height", "130")],
        _ => &[],
    };
    let required = spec.properties[..spec.required].iter().map(|property| (property.name(), first_value(*property)));
    for (name, value) in own.iter().copied().chain(required) {
        text.set_if_absent(name, value);
    }
    let page = |label: &str| WidgetOffer::named("page").text(WidgetText::new("page"), None, &quote(label)).to_string();
    match spec.name {
        "pages" => text.hold(&[page("First"), page("Second")]),
        "page" => text.hold(&[WidgetOffer::named("canvas").widget(None).text]),
        "link" => text.hold(&["text(\"Link\")".to_owned()]),
        _ => {}
    }
}

fn first_value(property: Property) -> &'static str {
    match property {
        Property::Max => "100",
        Property::Width => "60",
        Property::Height => "40",
        Property::Span => "T#1m",
        Property::Time => "T#0s",
        Property::On => "FALSE",
        Property::Key => "\"Space\"",
        Property::Opens => "\"First\"",
        Property::Points => "[[0, 0], [60, 0]]",
        _ => "0",
    }
}

/// A symbol's parameter holds only so many letters.
fn cut_to_fit(label: &str, slot: &Slot) -> String {
    let words = parse_expression(label).ok().and_then(|expr| expr.as_quoted_names()?.pop());
    match (&slot.takes, words) {
        (Takes::Parameter(ty), Some(words)) if let Kind::String(capacity) = ty.kind() => {
            Value::string_cut_to(words.name.as_str(), *capacity).to_string()
        }
        _ => label.to_owned(),
    }
}

/// An index would hide a signal of the same name.
fn index_names(array: &Signal) -> Vec<Name> {
    let usual: &[&str] = if array.dimensions.len() == 2 { &["r", "c"] } else { &["n"] };
    let names = usual.iter().map(|name| Name::new(name)).chain((1..).map(|number| Name::new(&format!("n{number}"))));
    names.filter(|name| array.path.names().next() != Some(name)).take(array.dimensions.len()).collect()
}
