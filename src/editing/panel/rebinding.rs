//! Changing what a widget is, or what it is bound to, and keeping the rest.

use super::offers::MAIN;
use super::text::WidgetText;
use super::{NewWidget, Signal, WidgetOffer, WidgetPath, WidgetPlace};
use crate::editing::{Edit, EditedBlock};
use crate::fbd::syntax::ast::Step;
use crate::model::Access;
use crate::model::panel::{COMMON, Property, PropertyType, WidgetKind};
use crate::value::quote;

impl EditedBlock<'_> {
    /// The signals that a widget is bound to, each with its source. `all` are those that it can see.
    pub fn bound_signals(self, path: &WidgetPath, all: &[Signal]) -> Vec<(Signal, String)> {
        let Some(element) = self.element(path) else { return Vec::new() };
        let is_main = |it: Property| MAIN.contains(&it) || it == Property::Selected;
        let settings = self.settings(element).into_iter().filter(|it| it.slot.property().is_none_or(is_main));
        let bound = settings.filter_map(|setting| {
            let read = setting.value?.as_read()?;
            let fields = read
                .steps
                .iter()
                .filter_map(|step| if let Step::Field(field) = step { Some(&field.name) } else { None });
            let names: Vec<_> = [&read.root.name].into_iter().chain(fields).collect();
            let signal = all.iter().find(|it| it.path.names().eq(names.iter().copied()))?;
            Some((signal.clone(), setting.source.to_owned()))
        });
        bound.collect()
    }

    /// Another kind of widget in the place of one, with its signal, its caption and its position. None if none of the
    /// signals that it is `bound` to fits.
    pub fn shown_as(self, path: &WidgetPath, offer: &WidgetOffer, bound: &[(Signal, String)]) -> Option<Edit> {
        let (signal, source) = bound.iter().rfind(|(signal, _)| offer.fits(signal))?;
        let is_cell = !self.element(path)?.repeats.is_empty();
        let (mut text, label) = self.kept_of(path, offer, is_cell)?;
        let label = label.unwrap_or_else(|| quote(&if is_cell { String::new() } else { signal.label() }));
        if offer.is_trend() {
            text.repeats.clear();
        }
        let text = offer.text(text, Some((signal, source)), &label).to_string();
        Some(Edit::ReplaceWidget { widget: path.clone(), new: NewWidget { text, library: offer.library.clone() } })
    }

    /// What a widget hands on to one of another kind, and its caption.
    pub(super) fn kept_of(
        self,
        path: &WidgetPath,
        offer: &WidgetOffer,
        keeps_size: bool,
    ) -> Option<(WidgetText, Option<String>)> {
        let element = self.element(path)?;
        let (mut text, mut label) = (WidgetText::new(&offer.element), None);
        text.repeats = WidgetText::parse(self.text(element.span)).ok()?.repeats;
        let is_picture = matches!(offer.kind(), WidgetKind::Symbol | WidgetKind::Image);
        for setting in self.settings(element).into_iter().filter(|setting| setting.value.is_some()) {
            let is_kept = match setting.slot.property() {
                Some(Property::Label) | None if setting.slot.form() == PropertyType::Text => {
                    label.get_or_insert(setting.source.to_owned());
                    false
                }
                Some(Property::Width | Property::Height) => keeps_size,
                Some(Property::Press | Property::Normally) => is_picture,
                Some(property) if MAIN.contains(&property) => false,
                Some(property) => {
                    COMMON.contains(&property) || offer.slots.iter().any(|it| it.property() == Some(property))
                }
                None => false,
            };
            if is_kept {
                text.set(&setting.slot.name, setting.source);
            }
        }
        Some((text, label))
    }

    /// What it means to drop a signal on a widget, if that is more than to put another beside it: a pen for a trend, or
    /// a second array for the cells of a grid to show or to work.
    pub fn dropped_on(self, path: &WidgetPath, signal: &Signal) -> Option<Edit> {
        let pen = WidgetOffer::named("pen");
        if self.widget_kind(path) == pen.container() && pen.fits(signal) {
            let place = WidgetPlace { path: path.child(self.children(path).len()), at: None };
            return Some(Edit::AddWidget { new: pen.widget(Some(signal)), place });
        }
        let cell = if self.widget_kind(path)? == WidgetKind::Grid { &path.child(0) } else { path };
        let indices = self.widget_indices(cell);
        if indices.is_empty() || indices.len() != signal.dimensions.len() {
            return None;
        }
        let shows = [Property::Selected, Property::On, Property::Choice];
        let wanted = if signal.access == Access::Command { &[Property::Press][..] } else { &shows };
        let mut settings = self.settings(self.element(cell)?).into_iter().filter(|setting| setting.slot.fits(signal));
        let is_parameter_for_it = signal.access != Access::Command;
        let setting = settings.find(|it| it.slot.property().map_or(is_parameter_for_it, |it| wanted.contains(&it)))?;
        Some(Edit::SetProperties { widget: cell.clone(), values: vec![(setting.slot.name, signal.text(&indices))] })
    }
}
