//! The operator panel, drawn from a diagram's panel declaration and from nothing else.
//!
//! A frame takes three steps: [`fitting`] finds sizes in panel units and a scale, [`Frame::paint`] draws at that scale
//! and notes what can be pressed, and [`input`] turns the frame's raw events into actions, in order.

mod arrange;
mod brush;
mod controls;
mod displays;
mod fitting;
mod holding;
mod images;
mod input;
mod metrics;
mod pointing;
mod process;
mod props;
mod segments;
mod shapes;
mod squares;

use eframe::egui::{Id, Rect, ScrollArea, Sense, Ui, UiBuilder, Vec2, style::ScrollStyle, vec2};

use super::theme::Palette;
use crate::circuit::NodeId;
use crate::compile::Engine;
use crate::model::panel::{Contacts, Property, Widget, WidgetKind};
use crate::model::{ActionKind, NodeValues, Target};
use crate::simulator::{Action, Session};
use crate::source::Span;
use crate::value::Value;
use crate::workbench::ContactChoice;
use arrange::arrange;
use brush::Brush;
use fitting::Fitted;
pub use fitting::PanelSize;
use metrics::Arranged;
pub use pointing::Pointing;
use props::{Arguments, Props};
pub use squares::{first_grid_cell, grid_cells};

const BLINK_SECONDS: f64 = 0.25;

/// What a panel remembers between frames: only what the operator is in the middle of.
#[derive(Default)]
pub struct OperatorPanel {
    holds: holding::Holds,
    /// Whether it has been drawn in this frame.
    is_shown: bool,
    fitter: fitting::Fitter,
    /// When the last long press began, so that it counts once.
    long_press: Option<f64>,
    click: Option<squares::Click>,
    typing: Option<controls::Typing>,
    process: process::Memory,
    textures: images::Textures,
    /// The widgets of the last frame, in the order painted.
    pub placed: Vec<Placed>,
    pub pointing: Pointing,
}

pub struct PanelView<'a> {
    pub engine: &'a Engine,
    /// A panel to draw in place of the diagram's, which holds a symbol that is being edited.
    pub symbol: Option<&'a Widget>,
    /// For the past that trends and alarm lists show.
    pub session: &'a Session,
    /// Actions that have not reached the diagram yet. A switch shows them at once, even while paused.
    pub waiting: &'a [&'a Action],
    pub contacts: &'a Contacts,
    /// The node that a grid's square shows, if the logic of that square is on the sheet.
    pub marked: Option<NodeId>,
    /// Whether a click inspects a widget, and does not operate it.
    pub is_picking: bool,
    pub takes_clicks: bool,
    pub takes_keys: bool,
}

/// Where a widget has been drawn.
#[derive(Clone, Copy)]
pub struct Placed {
    pub span: Span,
    pub kind: WidgetKind,
    pub rect: Rect,
    /// Points for each panel unit.
    pub scale: f32,
}

pub enum PanelEvent {
    Act(Action),
    ChooseContact(ContactChoice),
    /// The user asked for the logic behind a widget, which shows this node.
    Inspect(NodeId),
    /// The user clicked a widget that shows this node. A grid's square counts only once the click has changed its look.
    Touched(NodeId),
    /// The user asked why the signal with this path had its value in that scan.
    Explain(String, u64),
    ExportAlarms,
}

impl OperatorPanel {
    pub fn show(&mut self, ui: &mut Ui, view: &PanelView) -> Vec<PanelEvent> {
        let (area, _) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
        self.placed.clear();
        self.textures.begin_frame();
        let widget = view.symbol.unwrap_or(&view.engine.program().panel);
        let root = Props { widget, wires: view.engine, contacts: view.contacts };
        let palette = root.colour(Property::Fill).map_or_else(|| Palette::of(ui), Palette::on_top_of);
        ui.painter().rect_filled(area, 0.0, root.colour(Property::Fill).unwrap_or(palette.background));
        let Some(fitted) = self.fitter.fit(ui, root, area.size()) else { return Vec::new() };
        self.is_shown = true;
        let mut pane = ui.new_child(UiBuilder::new().max_rect(area));
        pane.shrink_clip_rect(area);
        if !fitted.scrolls {
            return self.paint_in(&mut pane, area, &fitted, view, palette);
        }
        pane.spacing_mut().scroll = ScrollStyle { foreground_color: true, ..ScrollStyle::solid() };
        let scrolled = ScrollArea::both().auto_shrink(false).show(&mut pane, |ui| {
            let size = (fitted.arranged.size * fitted.scale).floor().max(vec2(ui.available_width(), 0.0));
            let (whole, _) = ui.allocate_exact_size(size, Sense::hover());
            self.paint_in(ui, whole, &fitted, view, palette)
        });
        scrolled.inner
    }

    /// Call it at the end of each frame. A panel that is not drawn would not notice that a button has been let go.
    pub fn let_go_if_hidden(&mut self, engine: &Engine) -> Vec<Action> {
        let is_hidden = !std::mem::take(&mut self.is_shown);
        self.holds.let_go(engine.program(), |_| is_hidden)
    }

    fn paint_in(
        &mut self,
        ui: &mut Ui,
        area: Rect,
        fitted: &Fitted,
        view: &PanelView,
        palette: Palette,
    ) -> Vec<PanelEvent> {
        let Fitted { arranged, scale, .. } = fitted;
        let brush = Brush::new(ui.painter().clone(), area.center() - arranged.size * *scale / 2.0, *scale);
        let (events, hotspots, triggers) = Default::default();
        let mut frame = Frame { panel: self, ui, view, palette, events, hotspots, triggers, focused: None };
        let context = Context { id: Id::unique("panel"), is_enabled: true, is_picture: false };
        frame.paint(arranged, view.engine, &brush, context);
        frame.mark_square();
        frame.follow_click();
        frame.dispatch_input();
        frame.panel.pointing.paint(frame.ui, view.engine.program());
        frame.events
    }
}

/// One frame of one panel.
struct Frame<'a> {
    panel: &'a mut OperatorPanel,
    ui: &'a mut Ui,
    view: &'a PanelView<'a>,
    palette: Palette,
    events: Vec<PanelEvent>,
    /// In the order painted, so the last that holds a point is on top.
    hotspots: Vec<input::Hotspot>,
    triggers: Vec<(holding::Trigger, holding::Press)>,
    /// The press of the push button that has the focus, which Space and Enter hold.
    focused: Option<holding::Press>,
}

/// What a widget inherits from those around it.
#[derive(Clone, Copy)]
struct Context {
    id: Id,
    is_enabled: bool,
    /// Inside a symbol nothing can be operated or inspected.
    is_picture: bool,
}

/// A widget that is about to be drawn, from (0, 0) to `size` in the brush's units.
struct Drawn<'a> {
    props: Props<'a>,
    brush: &'a Brush,
    size: Vec2,
    context: Context,
    touch: input::Touch,
}

impl Drawn<'_> {
    fn rect(&self) -> Rect {
        Rect::from_min_size(Default::default(), self.size)
    }
}

impl Frame<'_> {
    fn paint(&mut self, arranged: &Arranged, wires: &dyn NodeValues, outer: &Brush, mut context: Context) {
        let (widget, size) = (arranged.widget, arranged.size - vec2(arranged.address_width, 0.0));
        let props = Props { widget, wires, contacts: self.view.contacts };
        context.id = context.id.with(arranged.position);
        let is_enabled = props.flag(Property::Enabled).unwrap_or(true);
        context.is_enabled &= is_enabled;
        let opacity = props.number(Property::Opacity).unwrap_or(1.0)
            * self.blink_opacity(props)
            * if is_enabled { 1.0 } else { 0.55 };
        let stretch =
            vec2(props.number(Property::ScaleX).unwrap_or(1.0), props.number(Property::ScaleY).unwrap_or(1.0));
        let turn = props.number(Property::Rotation).unwrap_or(0.0).to_radians();
        let brush = &outer
            .moved(arranged.offset + self.position(props, context.id))
            .warped(size / 2.0, stretch, turn)
            .faded(opacity);

        let mut drawn = Drawn { props, brush, size, context, touch: input::Touch::default() };
        if !context.is_picture {
            drawn.touch = self.make_operable(&drawn);
        }
        if !context.is_picture || self.view.symbol.is_some() {
            let (rect, scale) = (brush.on_screen(drawn.rect()), brush.scale());
            self.panel.pointing.note(widget, rect);
            self.panel.placed.push(Placed { span: widget.span, kind: widget.kind, rect, scale });
        }
        self.draw(&drawn);
        if arranged.address_width > 0.0 {
            displays::address(&drawn, &self.palette);
        }
        let page = self.navigate(&drawn, &arranged.children);
        let shown = arranged.children.iter().filter(|child| page.is_none_or(|page| page == child.position));
        shown.for_each(|child| self.paint(child, wires, brush, context));
        if !context.is_picture {
            self.decorate(&drawn);
        }
    }

    fn draw(&mut self, drawn: &Drawn) {
        use WidgetKind::*;
        match drawn.props.kind() {
            Panel | Key | FocusLost => {}
            Row | Column | Group | Grid | Stack | Canvas => shapes::container(drawn, &self.palette),
            Rect | Ellipse | Line | Polygon => shapes::shape(drawn, &self.palette),
            Symbol => self.symbol(drawn),
            Image => self.image(drawn),
            Process(kind) => self.process(drawn, kind),
            Button => controls::button(drawn, &self.palette),
            Switch => self.switch(drawn),
            Entry => self.entry(drawn),
            Lamp => displays::lamp(drawn, &self.palette),
            Readout => displays::readout(self.ui, drawn, &self.palette),
            Text => displays::text(drawn, &self.palette),
            Stopwatch | Digits => segments::display(drawn, &self.palette),
        }
    }

    fn image(&mut self, drawn: &Drawn) {
        let Some((image, rect)) = images::chosen(drawn.props, drawn.rect()) else { return };
        let points = rect.size().max_elem() * drawn.brush.scale();
        if let Some(texture) = self.panel.textures.of(self.ui.ctx(), image, points) {
            drawn.brush.image(rect, texture);
        }
    }

    fn symbol(&mut self, drawn: &Drawn) {
        let Some((picture, arguments)) = &drawn.props.widget.picture else { return };
        let wires = Arguments::new(arguments, drawn.props.wires);
        let brush = drawn.brush.warped(Vec2::ZERO, drawn.size / Vec2::from(picture.size).max(Vec2::splat(1e-3)), 0.0);
        for (position, widget) in picture.shapes.iter().enumerate() {
            if let Some(shape) = arrange(self.ui, Props { widget, wires: &wires, ..drawn.props }, None) {
                self.paint(
                    &Arranged { position, ..shape },
                    &wires,
                    &brush,
                    Context { is_picture: true, ..drawn.context },
                );
            }
        }
    }

    /// The widget's own `x` and `y`, on its way there if it glides.
    fn position(&self, props: Props, id: Id) -> Vec2 {
        let wanted = vec2(props.number(Property::X).unwrap_or(0.0), props.number(Property::Y).unwrap_or(0.0));
        let Some(millis) = props.number(Property::Glide) else { return wanted };
        let glide = |axis: usize| {
            self.ui.ctx().animate_value_with_time(id.with(("glide", axis)), wanted[axis], millis / 1000.0)
        };
        vec2(glide(0), glide(1))
    }

    /// It follows simulated time, so a paused window stays still.
    fn blink_opacity(&self, props: Props) -> f32 {
        let engine = self.view.engine;
        let is_dark = || (engine.time_at(engine.scans()).as_seconds() / BLINK_SECONDS) as u64 % 2 == 1;
        if props.flag(Property::Blink) == Some(true) && is_dark() { 0.2 } else { 1.0 }
    }

    /// An input's value, or the one that is on its way to it.
    fn latest_value(&self, input: &Target) -> Value {
        let waiting = self
            .view
            .waiting
            .iter()
            .rfind(|action| action.verb() == ActionKind::Set && action.target().nodes == input.nodes);
        waiting.and_then(|action| action.value().cloned()).unwrap_or_else(|| input.probe().read(self.view.engine).value)
    }
}
