//! Showing the symbol that is open in place of the panel.

use super::Arranger;
use crate::circuit::Signal;
use crate::model::Probe;
use crate::model::panel::{Property, Widget, WidgetKind};
use crate::source::Span;
use crate::ui::editor::{EditContext, Editor, Pane};
use crate::value::{Scalar, Value};

/// The longer side of the symbol, in panel units. The margin around it is the panel's own.
const SIDE: f32 = 260.0;

impl Editor {
    /// A panel that holds only the open symbol. One that is itself on the panel has the live values of its first use.
    pub fn open_symbol(&self, editing: &EditContext) -> Option<Widget> {
        let name = self.arranger.symbols.last().filter(|_| self.pane == Pane::Arrange)?;
        let (span, panel) = (editing.running()?.symbol(name)?.span, &editing.program.panel);
        let (used, is_on_panel) = first_use(panel, span, true)?;
        let (picture, live) = used.picture.clone()?;
        let constant = |value: Value| Probe::of_signal(Signal::constant(&value));
        let defaults = || picture.parameters.iter().map(|(_, ty)| constant(Value::default_of(ty))).collect();
        let scale = SIDE / picture.size[0].max(picture.size[1]).max(1.0);
        let length =
            |axis: usize| constant(Value::scalar(Scalar::Lreal, f64::from(picture.size[axis] * scale).to_bits()));
        let values = vec![(Property::Width, length(0)), (Property::Height, length(1))];
        let arguments = if is_on_panel { live } else { defaults() };
        let symbol =
            Widget { kind: WidgetKind::Symbol, span, values, picture: Some((picture, arguments)), ..Widget::default() };
        let fill = panel.value(Property::Fill).map(|fill| (Property::Fill, fill.clone()));
        Some(Widget { values: Vec::from_iter(fill), children: vec![symbol], ..Widget::default() })
    }
}

impl Arranger {
    /// The shapes of the open symbol lie in it as in a canvas, at the scale of its own units.
    pub(super) fn see_symbol_as_canvas(&mut self, editing: &EditContext) {
        let Some(symbol) = self.symbols.last().and_then(|name| editing.running()?.symbol(name)) else { return };
        let picture = first_use(&editing.program.panel, symbol.span, true).and_then(|(used, _)| used.picture.as_ref());
        if let Some((placed, (picture, _))) = self.placed.iter_mut().find(|it| it.span == symbol.span).zip(picture) {
            (placed.kind, placed.scale) = (WidgetKind::Canvas, placed.rect.width() / picture.size[0].max(f32::EPSILON));
        }
    }
}

/// The first widget that shows the symbol with this span, and whether that is outside every other symbol.
fn first_use(widget: &Widget, symbol: Span, is_on_panel: bool) -> Option<(&Widget, bool)> {
    match &widget.picture {
        Some((picture, _)) if picture.span == symbol => Some((widget, is_on_panel)),
        Some((picture, _)) => picture.shapes.iter().find_map(|shape| first_use(shape, symbol, false)),
        None => widget.children.iter().find_map(|child| first_use(child, symbol, is_on_panel)),
    }
}
