//! Rungs or a chart with the values of the scan in view, on a page that scrolls.

use std::sync::Arc;

use eframe::egui::{
    Color32, CursorIcon, Rect, Response, Role, ScrollArea, Sense, Shape as Painted, Stroke, StrokeKind, Ui, Vec2,
    WidgetInfo,
};

use super::camera::Lens;
use super::palette::Palette;
use super::pen::Pen;
use super::{CanvasEvent, CanvasView, readout};
use crate::compile::{Engine, Program};
use crate::drawing::TextSize;
use crate::drawing::figure::{Band, Figure, Shape, Subject, Target};
use crate::drawing::marks::{Anchor, Mark};
use crate::editing::WrittenBody;
use crate::model::network::{Drawing, Network};
use crate::simulator::{Moment, TextValues};
use crate::source::{Diagnostic, SignalPath, Span};
use crate::value::Type;

/// In points to a grid unit, at which the text is as large as that of the menus.
const SCALE: f32 = 16.7;
const SMALLEST_SCALE: f32 = 4.0;
const LARGEST_SCALE: f32 = 48.0;
/// In grid units. A wider page has a margin at the right.
const WIDEST_RUNG: f32 = 72.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FigureKind {
    Chart,
    #[default]
    Ladder,
}

/// Where a drawn body comes from.
#[derive(Clone)]
pub enum Origin {
    Running(Arc<Program>, Arc<Network>),
    /// One that has errors.
    Faulty(Arc<Network>),
    /// Text that is being edited, and does not run yet.
    Written(Arc<WrittenBody>),
}

/// The rungs or the chart of one instance.
pub struct FigurePage {
    origin: Origin,
    pub(super) path: SignalPath,
    /// It is laid out again when the kind or the width changes.
    figure: Option<(FigureKind, f32, Figure)>,
    pub(super) values: Option<TextValues>,
    scale: f32,
    /// What was last marked, so that something new is brought into sight.
    marked: Option<Subject>,
    pub(super) selected: Option<Subject>,
}

/// The page as it has just been drawn, for the editor to work on.
pub struct FigureSurface<'a> {
    pub response: Response,
    pub lens: Lens,
    pub figure: &'a Figure,
    pub kind: FigureKind,
    pub(super) page: &'a FigurePage,
}

impl Origin {
    pub fn drawing(&self) -> &Drawing {
        match self {
            Self::Running(_, network) | Self::Faulty(network) => &network.drawing,
            Self::Written(body) => &body.pou.drawing,
        }
    }

    fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Running(one, _), Self::Running(other, _)) => Arc::ptr_eq(one, other),
            (Self::Faulty(one), Self::Faulty(other)) => Arc::ptr_eq(one, other),
            (Self::Written(one), Self::Written(other)) => Arc::ptr_eq(one, other),
            _ => false,
        }
    }
}

impl FigurePage {
    /// It takes over from the `former` page, or is that.
    pub fn of(origin: Origin, path: &SignalPath, former: Option<Self>) -> Self {
        match former {
            Some(same) if same.origin.is(&origin) && same.path == *path => same,
            former => {
                let values =
                    if let Origin::Running(program, _) = &origin { TextValues::of(program, path) } else { None };
                let scale = former.as_ref().map_or(SCALE, |it| it.scale);
                let (marked, selected) =
                    former.filter(|it| it.path == *path).map_or((None, None), |it| (it.marked, it.selected));
                Self { origin, path: path.clone(), figure: None, values, scale, marked, selected }
            }
        }
    }

    pub fn drawing(&self) -> &Drawing {
        self.origin.drawing()
    }

    pub(super) fn network(&self) -> Option<&Network> {
        if let Origin::Running(_, network) = &self.origin { Some(network) } else { None }
    }

    /// Marks what a member was made for or, for an input, first read by. Says on which page that is.
    pub fn select(&mut self, member: &SignalPath) -> Option<FigureKind> {
        let (network, name) = (self.network()?, member.names().next()?);
        let made = network.nodes.iter().find(|node| node.name == *name)?.declaration.span;
        let used = network.variable_uses.iter().filter(|it| it.variable == *name).map(|it| it.span);
        let subject = [made].into_iter().chain(used).find_map(|span| subject_at(&network.drawing, span))?;
        (self.selected, self.marked) = (Some(subject), None);
        Some(if matches!(subject, Subject::Element(..)) { FigureKind::Ladder } else { FigureKind::Chart })
    }

    /// Makes all of it as wide as the page, or else as large as it was at first.
    pub fn fit(&mut self, page: Vec2) {
        let whole = self.figure.as_ref().map(|(.., figure)| (page / Vec2::from(figure.size)).min_elem());
        self.scale = whole.filter(|_| self.scale == SCALE).map_or(SCALE, |it| it.clamp(SMALLEST_SCALE, SCALE));
    }

    /// Fills the rest of `ui`.
    pub fn show(&mut self, ui: &mut Ui, kind: FigureKind, view: &CanvasView) -> (Vec<CanvasEvent>, FigureSurface<'_>) {
        let (palette, page) = (Palette::of(ui.visuals()), ui.available_rect_before_wrap());
        ui.painter().rect_filled(page, 0, palette.paper);
        if ui.rect_contains_pointer(page) {
            self.scale = (self.scale * ui.input(|input| input.zoom_delta())).clamp(SMALLEST_SCALE, LARGEST_SCALE);
        }
        let width = ((page.width() - ui.spacing().scroll.bar_width) / self.scale).floor().min(WIDEST_RUNG);
        let figure = self
            .figure
            .take()
            .filter(|(old, old_width, _)| *old == kind && (*old_width == width || kind == FigureKind::Chart));
        let figure = figure.map_or_else(|| self.lay_out(kind, width), |(.., figure)| figure);
        let selected = if view.is_editing { view.selected } else { self.selected.as_slice() }.to_vec();
        let is_new = std::mem::replace(&mut self.marked, selected.last().copied()) != self.marked;

        let scrolling =
            ScrollArea::both().id_salt((self.path.to_string(), kind == FigureKind::Chart)).auto_shrink(false);
        let (response, lens) = scrolling
            .show(ui, |ui| {
                let size = (Vec2::from(figure.size) * self.scale).max(ui.available_size());
                let (rect, mut response) = ui.allocate_exact_size(size, Sense::click());
                response.widget_info(|| {
                    WidgetInfo::labeled(Role::Canvas, true, if kind == FigureKind::Chart { "chart" } else { "ladder" })
                });
                let pen = Pen::new(ui.painter().clone(), Lens::new(rect.min, self.scale), palette);
                if let Some(target) = self.marked.filter(|_| is_new).and_then(|subject| figure.target(subject)) {
                    ui.scroll_to_rect(pen.lens.rect(target.area).expand(self.scale), None);
                }
                self.paint(ui, &pen, &figure, view, &selected);
                response.rect = ui.clip_rect();
                (response, pen.lens)
            })
            .inner;

        let pointed =
            response.interact_pointer_pos().or(response.hover_pos()).and_then(|at| figure.target_at(lens.spot(at)));
        let events = self.interact(&response, pointed, &figure, view);
        if pointed.is_some_and(|target| !view.is_editing && self.input_of(target, view.engine).is_some()) {
            ui.ctx().set_cursor_icon(CursorIcon::PointingHand);
        }
        self.figure = Some((kind, width, figure));
        let page = &*self;
        let Some((.., figure)) = &page.figure else { unreachable!("it has just been put back") };
        (events, FigureSurface { response, lens, figure, kind, page })
    }

    fn lay_out(&self, kind: FigureKind, width: f32) -> Figure {
        match (kind, &self.drawing().chart) {
            (FigureKind::Chart, Some(chart)) => Figure::of_chart(chart, self.network().map(|it| &it.chart_wires)),
            _ => Figure::of_rungs(&self.drawing().rungs, self.network(), width),
        }
    }

    fn paint(&mut self, ui: &Ui, pen: &Pen, figure: &Figure, view: &CanvasView, selected: &[Subject]) {
        let (seen, faults) = (pen.lens.seen_in(ui.clip_rect()), faults_of(view));
        self.values.iter_mut().for_each(TextValues::next_scan);
        for band in figure.bands_between(seen.top(), seen.bottom()) {
            for target in
                band.targets.iter().filter(|target| view.explained.contains(&target.span) && !is_a_part(target))
            {
                pen.painter.rect_filled(pen.lens.rect(target.area), 4, pen.palette.highlight.gamma_multiply(0.28));
            }
            self.paint_band(pen, band, view.engine);
            for target in &band.targets {
                let is_faulty = !is_a_part(target) && faults.iter().any(|fault| is_about(fault, target));
                let colour = match () {
                    () if selected.contains(&target.subject) => Some(pen.palette.selection),
                    () if is_faulty => Some(pen.palette.bad),
                    () => self.is_forced(target, view.engine).then_some(pen.palette.forced),
                };
                let rect = pen.lens.rect(target.area);
                colour.map(|colour| pen.painter.rect_stroke(rect, 3, Stroke::new(2.0, colour), StrokeKind::Inside));
                // For screen readers. It takes no clicks, which go to the page beneath.
                let named = ui.interact(rect, ui.scope_id().with(target.subject), Sense::hover());
                named.widget_info(|| WidgetInfo::labeled(Role::Image, true, &target.label));
            }
        }
    }

    fn is_forced(&mut self, target: &Target, engine: &Engine) -> bool {
        let (Some(values), Some(term)) = (&mut self.values, &target.term) else { return false };
        !engine.overrides().is_empty() && values.sources(term).iter().any(|node| engine.overrides().contains_key(node))
    }

    fn paint_band(&mut self, pen: &Pen, band: &Band, engine: &Engine) {
        let (palette, values) = (pen.palette, &mut self.values);
        let moment: Option<Moment> = values.as_mut().and_then(|it| it.last_moment(band.in_loop, &band.ran, engine));
        let mut read = |term: &_| values.as_mut()?.read(term, moment.as_ref()?, engine);
        let lit = band
            .lit(moment.is_some(), |term| read(term).is_some_and(|it| it.value.ty == Type::BOOL && it.value.is_true()));
        let text = |at, text: String, size, anchor, colour: Color32| {
            if pen.is_detailed() {
                pen.text(at, text, size, anchor, colour);
            }
        };
        for shape in &band.shapes {
            match shape {
                Shape::Mark(Mark::Text { .. }) if !pen.is_detailed() => {}
                Shape::Mark(mark) => pen.mark(mark.clone(), None),
                Shape::Line { points, light, is_heavy } => {
                    let colour = if lit[*light] {
                        palette.lit
                    } else if *is_heavy {
                        palette.text
                    } else {
                        palette.wire
                    };
                    pen.polyline(
                        points,
                        Stroke::new(pen.width(if *is_heavy || lit[*light] { 0.13 } else { 0.07 }), colour),
                    );
                }
                Shape::Lamp { is_on, .. } if !lit[*is_on] => {}
                Shape::Lamp { area, is_round, has_power, .. } => {
                    let (rect, colour): (Rect, _) = (
                        pen.lens.rect(*area),
                        match lit[*has_power] {
                            // Text stands on a step or an action, so that is filled more faintly.
                            true if area[1][0] - area[0][0] > 1.5 => palette.lit_fill,
                            true => palette.powered,
                            false => palette.closed,
                        },
                    );
                    pen.painter.add(match is_round {
                        true => Painted::circle_filled(rect.center(), rect.width() / 2.0, colour),
                        false => Painted::rect_filled(rect, 0, colour),
                    });
                }
                Shape::Value { at, anchor, term, letters } => match read(term) {
                    Some(reading) if reading.is_bad => {
                        text(*at, "BAD".to_owned(), TextSize::Small, *anchor, palette.bad)
                    }
                    reading => {
                        let value = reading.and_then(|it| readout::short(&it.value, *letters));
                        value.into_iter().for_each(|value| text(*at, value, TextSize::Small, *anchor, palette.data));
                    }
                },
                Shape::Term { at, text: words, is_true, is_waiting } => {
                    let colour = if !lit[*is_waiting] {
                        palette.text
                    } else if lit[*is_true] {
                        palette.lit
                    } else {
                        palette.bad
                    };
                    text(*at, words.clone(), TextSize::Normal, Anchor::Start, colour);
                }
                Shape::Question { at, is_waiting } if lit[*is_waiting] => {
                    text(*at, "why?".to_owned(), TextSize::Normal, Anchor::Start, palette.selection);
                }
                Shape::Question { .. } => {}
            }
        }
    }
}

/// Whether it has the span of what it belongs to.
fn is_a_part(target: &Target) -> bool {
    matches!(target.subject, Subject::Pin(..) | Subject::Question(_) | Subject::Rung(_))
}

pub(super) fn faults_of<'a>(view: &CanvasView<'a>) -> Vec<&'a Diagnostic> {
    view.draft.into_iter().flat_map(|draft| draft.faults()).collect()
}

pub(super) fn is_about(message: &Diagnostic, target: &Target) -> bool {
    target.span != Span::NOWHERE && target.span.contains(message.span)
}

fn subject_at(drawing: &Drawing, span: Span) -> Option<Subject> {
    let in_rungs = drawing.rungs.iter().enumerate().find_map(|(at, rung)| {
        rung.elements().iter().position(|element| element.span == span).map(|element| Subject::Element(at, element))
    });
    let chart = drawing.chart.as_ref();
    let step = || chart?.steps.iter().position(|step| step.span.contains(span)).map(Subject::Step);
    in_rungs
        .or_else(step)
        .or_else(|| chart?.transitions.iter().position(|it| it.span.contains(span)).map(Subject::Transition))
}
