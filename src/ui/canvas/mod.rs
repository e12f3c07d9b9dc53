//! The live diagram: one macro instance as a sheet, with the values of the last scan on it.

mod camera;
mod far;
mod faulty_text;
mod figure;
mod figure_pointer;
mod glow;
mod help;
mod hit;
mod listing;
mod map;
mod paint;
mod palette;
mod pen;
mod picker;
mod pointer;
mod readout;
mod taps;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use eframe::egui::{Align2, Panel, Pos2, Rect, Response, Role, Sense, TextStyle, Ui, Vec2, WidgetInfo};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::circuit::NodeId;
use crate::compile::{Engine, Program};
use crate::drawing::Sheet;
use crate::drawing::figure::Subject;
use crate::drawing::marks::Spot;
use crate::editing::{Draft, View, WrittenBody};
use crate::fbd::{Top, Workspace};
use crate::model::network::Network;
use crate::simulator::{Action, BreakOn};
use crate::source::{Diagnostic, SignalPath, Span};
use crate::ui::command::Command;
use crate::value::{Name, NameMap};
use camera::Camera;
use faulty_text::FaultyText;
pub use figure::{FigureKind, FigureSurface};
use figure::{FigurePage, Origin};
use glow::Glow;
pub use hit::{Hit, hit};
use listing::TextPage;
use palette::Palette;
use pen::Pen;
use picker::Picks;
use taps::Taps;

#[derive(Default)]
pub struct Canvas {
    page: Option<Page>,
    /// The instance in view, if it has statements, and if it has rungs or a chart.
    text: Option<TextPage>,
    drawn: Option<FigurePage>,
    /// The one that the user has chosen. It holds for each body that has it.
    tab: Option<Tab>,
    /// The size of what was last shown.
    size: Vec2,
    faulty: Option<FaultyText>,
    /// By the address of their unit, which `page` keeps alive through its program.
    sheets: FxHashMap<usize, Arc<Sheet>>,
    /// By macro, so that they outlast a reload and serve all its instances.
    viewpoints: NameMap<Viewpoint>,
    /// A member to select once the next view is known.
    wanted: Option<SignalPath>,
}

/// The ways in which a body in an IEC language can be shown.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Tab {
    Drawn(FigureKind),
    Text,
    Boxes,
}

/// What has just been drawn, for the editor to work on.
pub enum Editable<'a> {
    Sheet(Surface<'a>),
    Figure(FigureSurface<'a>),
}

pub struct CanvasView<'a> {
    pub engine: &'a Engine,
    /// The path of the macro instance in view, such as `field.row[3]`.
    pub instance: &'a SignalPath,
    /// The nodes that a "why" mentions.
    pub highlighted: &'a FxHashSet<NodeId>,
    /// The contacts, coils and transitions that its summary means.
    pub explained: &'a [Span],
    /// The rungs or the chart in view as they are now written, while that is not what runs.
    pub written: Option<&'a Arc<WrittenBody>>,
    /// What the editor has selected in those.
    pub selected: &'a [Subject],
    /// If it does not compile, it is drawn in place of what runs, with the values that still have a place.
    pub draft: Option<&'a Draft>,
    pub is_editing: bool,
    /// While it is not, a wire shows the scan in view and has no afterglow.
    pub is_running: bool,
}

/// The sheet as it has just been drawn, for the editor to work on.
pub struct Surface<'a> {
    pub response: Response,
    pub pen: Pen,
    page: &'a Page,
}

/// `Enter` carries the full path of an instance, and the others that of a signal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CanvasEvent {
    Enter(SignalPath),
    Selected(String),
    Watch(String),
    Trend(String),
    Why(String),
    Uses(String),
    Force(String),
    BreakOn(String),
    Act(Action),
}

impl From<CanvasEvent> for Command {
    fn from(event: CanvasEvent) -> Self {
        match event {
            CanvasEvent::Enter(path) => Self::Enter(path),
            CanvasEvent::Act(action) => Self::Act(action),
            CanvasEvent::Selected(path) => Self::Select(path),
            CanvasEvent::Watch(path) => Self::Watch(path),
            CanvasEvent::Trend(path) => Self::Trend(path),
            CanvasEvent::Why(path) => Self::Why(path),
            CanvasEvent::Uses(path) => Self::FindUses(path),
            CanvasEvent::Force(path) => Self::AskForce(path),
            CanvasEvent::BreakOn(path) => Self::Break(path, BreakOn::Change),
        }
    }
}

#[derive(Default)]
struct Viewpoint {
    camera: Camera,
    picks: Picks,
}

/// The instance in view.
struct Page {
    program: Arc<Program>,
    /// What the sheet was made from.
    workspace: Arc<Workspace>,
    faults: Vec<Diagnostic>,
    /// The span of each pin that is still to be wired, which is no fault.
    open_pins: Vec<Span>,
    path: SignalPath,
    sheet: Arc<Sheet>,
    taps: Taps,
    glow: Glow,
    selected: Option<Hit>,
    /// What the open menu is about.
    menu: Option<Hit>,
}

impl Canvas {
    /// Fills the rest of `ui`.
    pub fn show(&mut self, ui: &mut Ui, view: &CanvasView) -> (Vec<CanvasEvent>, Option<Editable<'_>>) {
        if !self.text.as_ref().is_some_and(|text| text.is_of(view.engine.program(), view.instance)) {
            let former = std::mem::replace(&mut self.text, TextPage::of(view.engine.program(), view.instance));
            if let Some((text, former)) = self.text.as_mut().zip(former) {
                text.follow(&former);
            }
        }
        self.drawn = drawn_body(view).map(|origin| FigurePage::of(origin, view.instance, self.drawn.take()));
        let Some(tab) = self.choose_tab(ui) else {
            let broken = view.draft.filter(|draft| draft.outcome.is_err() && view.instance.is_top());
            self.faulty =
                broken.and_then(|it| self.faulty.take().filter(|old| old.is_of(it)).or_else(|| FaultyText::of(it)));
            if self.faulty.as_mut().is_some_and(|faulty| faulty.show(ui)) {
                return (Vec::new(), None);
            }
            let (events, surface) = self.show_sheet(ui, view);
            return (events, surface.map(Editable::Sheet));
        };
        self.size = ui.available_size();
        match tab {
            // These boxes are made from the body, so they are looked at and not edited.
            Tab::Boxes => (self.show_sheet(ui, &CanvasView { draft: None, is_editing: false, ..*view }).0, None),
            Tab::Text => (self.text.as_mut().map(|text| text.show(ui, view.engine)).unwrap_or_default(), None),
            Tab::Drawn(kind) => self.drawn.as_mut().map_or((Vec::new(), None), |page| {
                let (events, surface) = page.show(ui, kind, view);
                (events, Some(Editable::Figure(surface)))
            }),
        }
    }

    /// Offers the ways to show the body in view. None if it is nothing but boxes.
    fn choose_tab(&mut self, ui: &mut Ui) -> Option<Tab> {
        let drawing = self.drawn.as_ref().map(FigurePage::drawing);
        let (has_chart, rungs) =
            (drawing.is_some_and(|it| it.chart.is_some()), drawing.map_or(&[][..], |it| &it.rungs));
        let is_ladder = rungs.first().is_some_and(|rung| rung.action.is_none());
        // The body's own language comes first, and those of its actions after it.
        let offered = [
            (Tab::Drawn(FigureKind::Chart), "Chart", has_chart),
            (Tab::Drawn(FigureKind::Ladder), "Ladder", is_ladder),
            (Tab::Text, "Text", self.text.is_some()),
            (Tab::Boxes, "Boxes", drawing.is_some() || self.text.is_some()),
            (Tab::Drawn(FigureKind::Ladder), "Ladder actions", !is_ladder && !rungs.is_empty()),
        ];
        let offered: Vec<_> = offered.into_iter().filter(|(.., is_there)| *is_there).collect();
        let first = offered.first()?.0;
        let mut tab = self.tab.filter(|chosen| offered.iter().any(|(tab, ..)| tab == chosen)).unwrap_or(first);
        if let Some(member) = self.wanted.take_if(|_| tab != Tab::Boxes) {
            let in_text = self.text.as_mut().and_then(|text| text.select(&member)).map(|()| Tab::Text);
            tab = in_text.or_else(|| self.drawn.as_mut()?.select(&member).map(Tab::Drawn)).unwrap_or(tab);
        }
        Panel::bottom("text or boxes").show(ui, |ui| {
            ui.horizontal(|ui| {
                for (each, label, _) in offered {
                    let button = ui.selectable_value(&mut tab, each, label);
                    if each == Tab::Boxes {
                        button.on_hover_text("The logic that the body becomes");
                    }
                }
            })
        });
        self.tab = Some(tab).filter(|tab| *tab != first);
        Some(tab)
    }

    fn show_sheet(&mut self, ui: &mut Ui, view: &CanvasView) -> (Vec<CanvasEvent>, Option<Surface<'_>>) {
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "diagram"));
        let (painter, palette) = (ui.painter_at(rect), Palette::of(ui.visuals()));
        painter.rect_filled(rect, 0, palette.paper);
        let is_found = self.turn_to(view);
        let Some(page) = self.page.as_mut().filter(|_| is_found) else {
            let (message, font) =
                (format!("There is no macro at {}", view.instance), TextStyle::Body.resolve(ui.style()));
            painter.text(rect.center(), Align2::CENTER_CENTER, message, font, palette.faint);
            return (Vec::new(), None);
        };

        let viewpoint = self.viewpoints.entry(page.name().clone()).or_default();
        viewpoint.camera.steer(ui, &response, &page.sheet, view.is_editing);
        if let Some(member) = self.wanted.take() {
            page.select(&member, viewpoint, rect);
        }
        let room = map::show(ui, rect, &page.sheet, &mut viewpoint.camera, palette);
        let pen = Pen::new(painter.with_clip_rect(room), viewpoint.camera.lens(rect), palette);
        picker::interact(ui, &pen, &page.sheet, &mut viewpoint.picks);
        if *page.taps.picks() != viewpoint.picks {
            page.taps =
                Taps::new(&page.program, page.taps.instance().clone(), &page.path, &page.sheet, &viewpoint.picks);
            page.glow = Glow::default();
        }

        let hovered = response.hover_pos().and_then(|at| hit(&page.sheet, pen.lens.spot(at)));
        pointer::explain(ui, &response, &pen, page, view.engine);
        let events = if view.is_editing { Vec::new() } else { pointer::interact(&response, &pen, page) };
        page.selected.take_if(|_| view.is_editing);
        if let Some(source) = page.selected.and_then(|hit| page.source_at(hit)).filter(|_| response.double_clicked()) {
            viewpoint.camera.reveal(page.sheet.parts[source].frame(), &page.sheet, rect);
            page.selected = Some(Hit::Part(source));
            ui.request_repaint();
        }
        if !view.is_running {
            page.glow = Glow::default();
        } else if page.glow.update(ui.input(|input| input.time), &pen, &page.sheet, &page.taps, view.engine) {
            ui.request_repaint();
        }
        paint::paint(&pen, page, view, hovered);
        (events, Some(Surface { response, pen, page }))
    }

    /// To be called after every scan, so that a pulse between two frames is seen.
    pub fn observe(&mut self, engine: &Engine) {
        if let Some(page) = self.page.as_mut().filter(|page| Arc::ptr_eq(&page.program, engine.program())) {
            page.glow.observe(engine);
        }
    }

    /// Shows the whole sheet, and goes on doing so until the user moves it. A second call undoes the first.
    pub fn fit(&mut self) {
        if let Some(page) = self.drawn.as_mut().filter(|_| self.tab != Some(Tab::Boxes)) {
            page.fit(self.size);
        } else if let Some(camera) = self.camera() {
            camera.fit();
        }
    }

    /// Shows the sheet as it opens.
    pub fn reopen(&mut self) {
        if let Some(camera) = self.camera() {
            *camera = Camera::default();
        }
    }

    fn camera(&mut self) -> Option<&mut Camera> {
        Some(&mut self.viewpoints.get_mut(self.page.as_ref()?.name())?.camera)
    }

    /// Selects a member such as `closed` or `cell[4]` in the next view that is shown, and brings it into sight.
    pub fn select(&mut self, member: &SignalPath) {
        self.wanted = Some(member.to_owned());
    }

    /// Says whether the view names a macro.
    fn turn_to(&mut self, view: &CanvasView) -> bool {
        let program = view.engine.program();
        let broken = view.draft.filter(|draft| draft.outcome.is_err() && draft.workspace.is_some());
        let workspace = broken.and_then(|draft| draft.workspace.as_ref()).unwrap_or(&program.workspace);
        let former_name = self.page.as_ref().filter(|page| page.path == *view.instance).map(|page| page.name().clone());
        match &self.page {
            Some(page) if !Arc::ptr_eq(&page.program, program) || !Arc::ptr_eq(&page.workspace, workspace) => {
                (self.page, self.sheets) = Default::default();
            }
            Some(page) if page.path == *view.instance => return true,
            _ => {}
        }
        let Some(instance) = program.instance(view.instance).filter(|it| it.unit.is_macro()) else {
            return false;
        };
        let sheet = self.sheets.entry(Arc::as_ptr(&instance.unit).addr());
        let seen = View { unit: instance.unit.clone(), is_top: view.instance.is_top() };
        let draw = || match broken {
            Some(draft) if let Some(Top::Network(network)) = draft.top() => match seen.is_top {
                true => Sheet::of_network(&network, &instance.unit),
                false => Sheet::of(&instance.unit, &program.workspace),
            },
            Some(draft) => draft.edited_block(&seen).map(|edited| edited.sheet()).unwrap_or_default(),
            None => Sheet::of(&instance.unit, workspace),
        };
        let sheet = sheet.or_insert_with(|| Arc::new(draw())).clone();
        // A macro that has been renamed stays where it was on the screen.
        let former = former_name.and_then(|name| self.viewpoints.remove(&name)).unwrap_or_default();
        let picks = &self.viewpoints.entry(instance.unit.name.clone()).or_insert(former).picks;
        self.page = Some(Page {
            taps: Taps::new(program, instance, view.instance, &sheet, picks),
            program: program.clone(),
            workspace: workspace.clone(),
            faults: broken.iter().flat_map(|draft| draft.faults()).cloned().collect(),
            open_pins: broken.iter().flat_map(|draft| draft.open_pins()).collect(),
            path: view.instance.to_owned(),
            sheet,
            glow: Glow::default(),
            selected: None,
            menu: None,
        });
        true
    }
}

/// The rungs or the chart of the instance in view, if it has any.
fn drawn_body(view: &CanvasView) -> Option<Origin> {
    let program = view.engine.program();
    let broken = view.draft.filter(|draft| draft.outcome.is_err() && view.instance.is_top());
    let origin = match (view.written, broken.and_then(Draft::top)) {
        (Some(body), _) => Origin::Written(body.clone()),
        (None, Some(Top::Network(top))) => {
            // The first POU that has an error is the one to look at.
            let is_faulty = |it: &&Arc<Network>| it.diagnostics.iter().any(Diagnostic::is_error);
            Origin::Faulty(top.callees().into_iter().find(is_faulty).unwrap_or(&top).clone())
        }
        _ => Origin::Running(program.clone(), program.instance(view.instance)?.unit.network()?.clone()),
    };
    (!origin.drawing().is_empty()).then_some(origin)
}

impl Surface<'_> {
    pub fn sheet(&self) -> &Sheet {
        &self.page.sheet
    }

    pub fn spot(&self, pos: Pos2) -> Spot {
        self.pen.lens.spot(pos)
    }

    pub fn hit(&self, pos: Pos2) -> Option<Hit> {
        hit(self.sheet(), self.spot(pos))
    }

    pub fn paths(&self, hit: Hit) -> Vec<&str> {
        self.page.paths(hit)
    }

    pub fn macro_at(&self, hit: Hit) -> Option<&SignalPath> {
        self.page.macro_at(hit)
    }

    /// The entries for watching, forcing and so on.
    pub fn menu(&self, ui: &mut Ui, hit: Hit) -> Vec<CanvasEvent> {
        let mut events = Vec::new();
        pointer::menu(ui, self.page, hit, &mut events);
        events
    }
}

impl Page {
    fn faults_in(&self, part: usize) -> impl Iterator<Item = &Diagnostic> {
        self.faults.iter().filter(move |fault| self.sheet.parts[part].span.contains(fault.span))
    }

    fn name(&self) -> &Name {
        &self.taps.instance().unit.name
    }

    fn select(&mut self, member: &SignalPath, viewpoint: &mut Viewpoint, screen: Rect) -> Option<()> {
        let name = member.names().next()?;
        let position = self.sheet.parts.iter().position(|part| part.owner == *name)?;
        let part = &self.sheet.parts[position];
        for (dimension, index) in member.indices().take(part.indices.len()).enumerate() {
            viewpoint.picks.set(part, dimension, part.indices[dimension].bounds.position(index.into())?);
        }
        viewpoint.camera.reveal(part.frame(), &self.sheet, screen);
        self.selected = Some(Hit::Part(position));
        Some(())
    }
}
