//! The answer to "why?", as a list of causes that lead to the diagram and the timeline.

use std::sync::Arc;

use eframe::egui::{Label, RichText, Role, Ui, WidgetInfo};
use rustc_hash::FxHashSet;

use super::{link, scrolling, value_text};
use crate::circuit::NodeId;
use crate::compile::Engine;
use crate::host::{Job, JobFailure};
use crate::model::OpenBoxes;
use crate::simulator::why::{Step, Why, why};
use crate::simulator::{History, Session};
use crate::source::{Diagnostic, DiagnosticResult, SignalPath, Span};
use crate::ui::command::Command;
use crate::ui::theme::Palette;
use crate::workbench::Workbench;

#[derive(Default)]
pub struct WhyView {
    job: Job<DiagnosticResult<Answer>>,
    answer: Option<Result<Answer, NoAnswer>>,
    /// The scan that the question is about.
    asked: u64,
}

#[derive(Debug, thiserror::Error)]
enum NoAnswer {
    #[error(transparent)]
    Question(#[from] Box<Diagnostic>),
    #[error(transparent)]
    Job(#[from] JobFailure),
}

struct Answer {
    why: Why,
    /// The run as it was when the question was asked.
    history: History,
    nodes: FxHashSet<NodeId>,
}

/// A change to an answer that the user asks for.
enum Request {
    Expand(usize),
    Open(SignalPath),
    Close(SignalPath),
}

impl Answer {
    fn new(why: Why, history: History) -> Self {
        let asked_of = history.program_at(why.steps()[0].scan);
        let nodes = why.nodes().filter(|(scan, _)| Arc::ptr_eq(history.program_at(*scan), asked_of));
        Self { nodes: nodes.map(|(_, node)| node).collect(), why, history }
    }

    /// After an edit the same numbers stand for other nodes.
    fn is_about(&self, engine: &Engine) -> bool {
        Arc::ptr_eq(self.history.program_at(self.why.steps()[0].scan), engine.program())
    }
}

impl WhyView {
    pub fn ask(&mut self, workbench: &Workbench, text: String, scan: u64, open: OpenBoxes) {
        let history = workbench.session().history().clone();
        (self.answer, self.asked) = (None, scan);
        self.start(workbench, history, move |history| why(history, &text, scan, open));
    }

    fn start(
        &mut self,
        workbench: &Workbench,
        history: History,
        search: impl FnOnce(&History) -> DiagnosticResult<Why> + Send + 'static,
    ) {
        let answer = |history, why: DiagnosticResult<Why>| Ok(Answer::new(why?, history));
        self.job = Job::start_long(workbench.host(), workbench.waker(), history, |it, _| search(it), answer);
    }

    /// For when the run goes on from this scan, and what came after it is discarded.
    pub fn forget_after(&mut self, scan: u64) {
        if self.asked > scan {
            *self = Self::default();
        }
    }

    pub fn highlighted(&self, engine: &Engine) -> Option<&FxHashSet<NodeId>> {
        self.answer.as_ref()?.as_ref().ok().filter(|answer| answer.is_about(engine)).map(|answer| &answer.nodes)
    }

    /// The elements that the summary means, if the answer is about this program.
    pub fn explained(&self, engine: &Engine) -> Option<&[Span]> {
        let answer = self.answer.as_ref()?.as_ref().ok().filter(|answer| answer.is_about(engine))?;
        Some(&answer.why.summary.as_ref()?.elements)
    }

    pub fn show(&mut self, ui: &mut Ui, workbench: &Workbench, commands: &mut Vec<Command>) {
        if let Some(answer) = self.job.finished() {
            self.answer = Some(answer.map_err(NoAnswer::from).and_then(|answer| Ok(answer?)));
            ui.ctx().request_repaint();
        }
        let request = scrolling().show(ui, |ui| match &self.answer {
            Some(Ok(answer)) => rows(ui, answer, workbench.session(), commands),
            Some(Err(cause)) => {
                ui.colored_label(Palette::of(ui).fault, cause.to_string());
                None
            }
            None => {
                ui.weak(if self.job.is_busy() {
                    "Looking back through the run..."
                } else {
                    "Ask why any signal has its value in the scan in view."
                });
                None
            }
        });
        if let (Some(request), Some(Ok(answer))) = (request.inner, &self.answer) {
            let (mut why, history) = (answer.why.clone(), answer.history.clone());
            self.start(workbench, history, move |history| {
                match request {
                    Request::Expand(step) => why.expand(history, step),
                    Request::Open(library_box) => why.open(history, library_box),
                    Request::Close(library_box) => why.close(history, &library_box),
                }
                Ok(why)
            });
        }
    }
}

fn rows(ui: &mut Ui, answer: &Answer, session: &Session, commands: &mut Vec<Command>) -> Option<Request> {
    let (steps, mut request) = (answer.why.steps(), None);
    let is_in_this_run =
        |step: &Step| Arc::ptr_eq(answer.history.program_at(step.scan), session.history().program_at(step.scan));
    ui.spacing_mut().item_spacing.y = 0.0;
    if let Some(summary) = &answer.why.summary {
        ui.add(Label::new(RichText::new(summary.sentence.replace('`', "")).strong()).wrap());
        ui.add_space(4.0);
    }
    for row in answer.why.rows() {
        let step = &steps[row.step];
        ui.horizontal(|ui| {
            ui.add_space(40.0 * row.depth as f32);
            let lead_in = match (row.step, row.rank) {
                (0, _) => format!("In scan {}", step.scan),
                (_, 0) => "because".to_owned(),
                _ => "    and".to_owned(),
            };
            ui.label(RichText::new(lead_in + &step.gap()).monospace().weak());
            if link(ui, RichText::new(&step.path).monospace())
                .on_hover_text("Show it on the diagram, in the scan that it tells of")
                .clicked()
            {
                commands.push(Command::Seek(
                    step.since.scan().filter(|_| row.step > 0 && row.rank == 0).unwrap_or(step.scan),
                ));
                commands.extend(showing(step).filter(|_| is_in_this_run(step)));
            }
            if let Some(origin) = step.origin() {
                ui.weak(origin);
            }
            if let Some(value) = &step.value {
                ui.label(value_text(ui, value, step.is_bad));
            }
            ui.label(step.remark(steps[0].scan).trim_start_matches([',', ' ']));
            request = requests(ui, step, row.step).or(request.take());
        });
    }
    request
}

/// A closed box is shown where it is placed.
fn showing(step: &Step) -> Option<Command> {
    match step.closed_box.as_ref().and_then(SignalPath::split_last) {
        Some((instance, member)) => Some(Command::ShowMember(instance, member)),
        None => step.nodes.last().copied().map(Command::Reveal),
    }
}

/// The links at the end of a row.
fn requests(ui: &mut Ui, step: &Step, position: usize) -> Option<Request> {
    let mut is_clicked = |word: &str, hint: String| {
        let response = link(ui, RichText::new(word));
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &hint));
        response.on_hover_text(&hint).clicked()
    };
    let expand = step.is_folded() && is_clicked("why?", format!("Explain {} too", step.path));
    let closed = step.closed_box.clone().filter(|_| step.hidden > 0);
    let open = closed.filter(|path| is_clicked("open", format!("Show the steps inside {path}")));
    let close = step.open_box.clone().filter(|path| is_clicked("close", format!("Show {path} as one step")));
    expand.then_some(Request::Expand(position)).or(open.map(Request::Open)).or(close.map(Request::Close))
}
