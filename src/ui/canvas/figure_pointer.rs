//! What pointing at rungs or a chart and clicking on them do.

use eframe::egui::{Response, RichText, Ui};

use super::figure::{FigurePage, FigureSurface, faults_of, is_about};
use super::pointer::signal_menu;
use super::{CanvasEvent, CanvasView};
use crate::circuit::Op;
use crate::compile::Engine;
use crate::drawing::figure::{Figure, Subject, Target};
use crate::model::network::{Symbol, Term};
use crate::model::{Access, ActionKind};
use crate::simulator::Action;
use crate::source::SignalPath;
use crate::ui::theme::Palette;
use crate::value::{Type, Value};

impl FigureSurface<'_> {
    /// The entries for watching, forcing and so on.
    pub fn menu(&self, ui: &mut Ui, target: &Target, engine: &Engine) -> Vec<CanvasEvent> {
        let mut events = Vec::new();
        self.page.menu(ui, target, engine, &mut events);
        events
    }

    /// What turns the input of a contact over.
    pub fn operation(&self, target: &Target, engine: &Engine) -> Option<Action> {
        self.page.operation(target, engine)
    }
}

impl FigurePage {
    pub(super) fn interact(
        &mut self,
        response: &Response,
        pointed: Option<&Target>,
        figure: &Figure,
        view: &CanvasView,
    ) -> Vec<CanvasEvent> {
        let (mut events, is_busy) = (Vec::new(), response.context_menu_opened() || response.ctx.text_edit_focused());
        if let Some(target) =
            pointed.filter(|it| !is_busy && !matches!(it.subject, Subject::Rung(_) | Subject::Question(_)))
        {
            response.clone().on_hover_ui_at_pointer(|ui| self.explain(ui, target, view));
        }
        if let Some(target) = pointed.filter(|it| response.clicked() && matches!(it.subject, Subject::Question(_))) {
            events.extend(self.question(target).map(CanvasEvent::Why));
        }
        if view.is_editing {
            return events;
        }
        if response.clicked() || response.secondary_clicked() {
            self.selected = pointed
                .map(|target| target.subject)
                .filter(|it| !matches!(it, Subject::Rung(_) | Subject::Question(_)));
        }
        if let Some(target) = pointed.filter(|_| response.clicked()) {
            events.extend(self.paths(target).into_iter().next().map(CanvasEvent::Selected));
            events.extend(self.operation(target, view.engine).map(CanvasEvent::Act));
            events.extend(
                self.macro_at(target, view.engine).filter(|_| response.double_clicked()).map(CanvasEvent::Enter),
            );
        }
        if let Some(target) =
            self.selected.filter(|_| self.network().is_some()).and_then(|subject| figure.target(subject))
        {
            response.context_menu(|ui| self.menu(ui, target, view.engine, &mut events));
        }
        events
    }

    fn explain(&self, ui: &mut Ui, target: &Target, view: &CanvasView) {
        ui.set_max_width(420.0);
        ui.label(RichText::new(&target.label).strong());
        if !target.doc.is_empty() {
            ui.label(&target.doc);
        }
        let warnings = self.network().into_iter().flat_map(|network| &network.diagnostics);
        for message in faults_of(view).into_iter().chain(warnings).filter(|it| is_about(it, target)) {
            ui.colored_label(
                if message.is_error() { Palette::of(ui).fault } else { Palette::of(ui).caution },
                message.to_string(),
            );
        }
        if self.input_of(target, view.engine).is_some() {
            ui.weak(if view.is_editing { "Select it and press Space to operate it." } else { "Click to operate it." });
        }
    }

    fn menu(&self, ui: &mut Ui, target: &Target, engine: &Engine, events: &mut Vec<CanvasEvent>) {
        let mut item =
            |label: &str, event: Option<CanvasEvent>| events.extend(event.filter(|_| ui.button(label).clicked()));
        item("Look inside", self.macro_at(target, engine).map(CanvasEvent::Enter));
        item("Operate", self.operation(target, engine).map(CanvasEvent::Act));
        if matches!(target.subject, Subject::Step(_) | Subject::Transition(_)) {
            item("Why has it not moved on?", self.question(target).map(CanvasEvent::Why));
        }
        match &self.paths(target)[..] {
            [path] => signal_menu(ui, path, events),
            paths => {
                for path in paths {
                    ui.menu_button(path.rsplit('.').next().unwrap_or(path), |ui| signal_menu(ui, path, events));
                }
            }
        }
    }

    fn within(&self, own: &str) -> String {
        if self.path.is_top() { own.to_owned() } else { format!("{}.{own}", self.path) }
    }

    fn path_of(&self, term: &Term) -> Option<String> {
        Some(self.within(&self.network()?.show_path(term.as_read()?)))
    }

    /// A variable goes by its name in the network, which differs from what is written for an address or a global's list.
    fn paths(&self, target: &Target) -> Vec<String> {
        let Some(network) = self.network() else { return Vec::new() };
        let is_own = |signal: &String| {
            network.nodes.iter().any(|node| signal.split(['.', '[']).next().is_some_and(|root| node.name.is(root)))
        };
        match &target.signals[..] {
            [] => Vec::from_iter(target.term.as_ref().and_then(|term| self.path_of(term))),
            [only] if !is_own(only) || only.contains([' ', '(']) => match target.term.as_ref() {
                Some(term) => {
                    Vec::from_iter(self.path_of(term).or_else(|| self.path.is_top().then(|| network.show(term))))
                }
                None => Vec::new(),
            },
            signals => signals.iter().map(|signal| self.within(&signal.replace(',', "]["))).collect(),
        }
    }

    /// The condition of a transition, or of the first that leaves a step.
    fn question(&self, target: &Target) -> Option<String> {
        let (network, chart) = (self.network()?, self.drawing().chart.as_ref()?);
        let transition = match target.subject {
            Subject::Transition(at) | Subject::Question(at) => at,
            Subject::Step(step) => chart.leaving(&chart.steps[step].name).next()?,
            _ => return None,
        };
        self.path_of(&network.chart_wires.transitions.get(transition)?.condition)
    }

    fn macro_at(&self, target: &Target, engine: &Engine) -> Option<SignalPath> {
        let callee =
            self.values.as_ref()?.callee(target.term.as_ref()?.as_read().filter(|read| read.steps.is_empty())?);
        engine.program().instance(&callee).is_some_and(|it| it.unit.is_macro()).then_some(callee)
    }

    /// The input of the diagram that a contact reads, through any number of pins.
    pub(super) fn input_of(&self, target: &Target, engine: &Engine) -> Option<crate::model::Target> {
        let Subject::Element(rung, element) = target.subject else { return None };
        let Symbol::Contact(..) = self.drawing().rungs.get(rung)?.elements().get(element)?.symbol else { return None };
        let (program, term) = (engine.program(), target.term.as_ref()?);
        let probe = self
            .network()?
            .probe(term, &program.instance(&self.path)?, program.dataflow.len())
            .filter(|it| it.is_signal())?;
        let passes_on =
            |node: &_| (program.dataflow.node(*node).op == Op::Copy).then(|| program.dataflow.operand(*node, 0));
        let source = std::iter::successors(probe.sources().next(), passes_on).last()?;
        let (path, ..) = program.top.site(source).signal()?;
        program
            .target_at(&path)
            .filter(|it| it.ty == Type::BOOL && matches!(it.access, Access::Input | Access::Command))
    }

    fn operation(&self, target: &Target, engine: &Engine) -> Option<Action> {
        let input = self.input_of(target, engine)?;
        let turned = Value::boolean(!input.probe().is_true(engine));
        match input.access {
            Access::Command => Action::new(ActionKind::Send, input, None).ok(),
            _ => Action::new(ActionKind::Set, input, Some(turned)).ok(),
        }
    }
}
