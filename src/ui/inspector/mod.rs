//! The tabs below the diagram: watch and force, trends, why, uses, breakpoints, tests and messages.

mod tests_tab;
mod trends;
mod uses;
mod watch;
mod why;

use std::sync::LazyLock;

use eframe::egui::{
    Align, Button, Key, Label, Layout, Rangef, Response, RichText, ScrollArea, TextEdit, TextStyle, Ui,
};
use rustc_hash::FxHashSet;
pub use tests_tab::test_summary;

use super::command::Command;
use super::icons::{self, Icon};
use super::settings::Tab;
use super::theme::Palette;
use crate::circuit::NodeId;
use crate::compile::{Engine, Program};
use crate::simulator::{BreakOn, Session};
use crate::source::Report;
use crate::value::{Type, Value};
use crate::workbench::Workbench;

const TABS: [(Tab, &str); 8] = [
    (Tab::Properties, "Properties"),
    (Tab::Watch, "Watch"),
    (Tab::Trends, "Trends"),
    (Tab::Why, "Why?"),
    (Tab::Uses, "Uses"),
    (Tab::Breakpoints, "Breakpoints"),
    (Tab::Tests, "Tests"),
    (Tab::Messages, "Messages"),
];

/// With less room than this beside the tabs, the field for a signal goes below them.
const NARROWEST_FIELD: f32 = 190.0;

#[derive(Default)]
pub struct Inspector {
    pub watch: watch::WatchTable,
    pub why: why::WhyView,
    pub trends: trends::TrendView,
    pub uses: uses::UsesView,
    pub tests: tests_tab::TestsView,
    /// A replayed test has a view of its own, so that the user's plots and zoom stay as they are.
    test_trends: trends::TrendView,
    /// The signal or expression that is being typed, or was last clicked on the diagram.
    text: String,
    refusal: Option<String>,
}

impl Inspector {
    pub fn offer(&mut self, path: String) {
        (self.text, self.refusal) = (path, None);
    }

    /// For when a test's run has taken the place of the user's.
    pub fn follow_test(&mut self, replay: &Session) {
        let scans = replay.present() + 1;
        (self.why, self.test_trends) = (why::WhyView::default(), trends::TrendView::spanning(scans + scans / 20 + 1));
    }

    /// How high it may be, of `room`. A replayed test needs more, for its failure and its trends together.
    pub fn heights(workbench: &Workbench, room: f32) -> Rangef {
        let (least, most) =
            (if workbench.runner.replayed_test().is_some() { 280.0 } else { 90.0 }, (room - 120.0).max(90.0));
        Rangef::new(most.min(least), most)
    }

    /// All that is watched or trended, as a list for a trace.
    pub fn watched(&self, session: &Session) -> Option<String> {
        let mut texts: Vec<_> = self.watch.texts().collect();
        let trended: Vec<_> =
            session.trends().iter().map(|trend| trend.text()).filter(|text| !texts.contains(text)).collect();
        texts.extend(trended);
        (!texts.is_empty()).then(|| texts.join(","))
    }

    pub fn highlighted(&self, tab: Tab, engine: &Engine) -> &FxHashSet<NodeId> {
        static NONE: LazyLock<FxHashSet<NodeId>> = LazyLock::new(FxHashSet::default);
        self.why.highlighted(engine).filter(|_| tab == Tab::Why).unwrap_or(&NONE)
    }

    /// The properties are the editor's to show, and have a tab only while editing.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        workbench: &Workbench,
        tab: Tab,
        is_editing: bool,
        commands: &mut Vec<Command>,
    ) {
        let program = workbench.engine().program();
        let problems = workbench.problems();
        let message_count =
            problems.iter().map(|report| report.diagnostics.len()).sum::<usize>() + program.warnings.len();
        ui.add_space(2.0);
        let mut needs_field = !matches!(tab, Tab::Messages | Tab::Properties | Tab::Tests);
        let mut field = |ui: &mut Ui, commands: &mut Vec<Command>| {
            ui.spacing_mut().item_spacing.x = 5.0;
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                commands.extend(self.signal_field(ui, program, tab))
            });
        };
        ui.horizontal_wrapped(|ui| {
            (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (1.0, 6.0);
            for (each, name) in TABS.into_iter().filter(|(each, _)| is_editing || *each != Tab::Properties) {
                let title = if each == Tab::Messages && message_count > 0 {
                    format!("{name} ({message_count})")
                } else {
                    name.to_owned()
                };
                commands.extend(ui.selectable_label(each == tab, title).clicked().then_some(Command::ShowTab(each)));
            }
            if needs_field && ui.available_size_before_wrap().x >= NARROWEST_FIELD {
                field(ui, commands);
                needs_field = false;
            }
        });
        if needs_field {
            ui.horizontal(|ui| field(ui, commands));
        }
        if let Some(refusal) = &self.refusal {
            ui.colored_label(Palette::of(ui).fault, refusal);
        }
        let replayed_test = workbench.runner.replayed_test();
        match replayed_test {
            Some(test) => tests_tab::banner(ui, test, &workbench.tests, commands),
            None => _ = ui.add(eframe::egui::Separator::default().spacing(0.0)),
        }
        match tab {
            Tab::Watch => self.watch.show(ui, workbench.session(), commands),
            Tab::Trends if replayed_test.is_some() => self.test_trends.show(ui, workbench.session(), commands),
            Tab::Trends => self.trends.show(ui, workbench.session(), commands),
            Tab::Uses => self.uses.show(ui, workbench, commands),
            Tab::Tests => self.tests.show(ui, workbench, commands),
            Tab::Why => self.why.show(ui, workbench, commands),
            Tab::Breakpoints => breakpoints(ui, workbench, commands),
            Tab::Messages => messages(ui, program, &problems),
            Tab::Properties => {}
        }
    }

    fn signal_field(&mut self, ui: &mut Ui, program: &Program, tab: Tab) -> Option<Command> {
        let (label, hint) = match tab {
            Tab::Why => ("Ask", "Signal or expression"),
            Tab::Uses => ("Find", "A signal"),
            Tab::Breakpoints => ("Add", "A signal, or a condition"),
            _ => ("Add", "Signal or expression"),
        };
        let is_clicked = ui.button(label).clicked();
        let field = ui.add(
            TextEdit::singleline(&mut self.text)
                .hint_text(hint)
                .desired_width((ui.available_width() - 16.0).clamp(40.0, 300.0)),
        );
        ui.ctx().accesskit_node_builder(field.id, |node| node.set_label("Signal"));
        if field.changed() {
            self.refusal = None;
        }
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if !is_clicked && !is_entered {
            return None;
        }
        let text = self.text.trim().to_owned();
        let probe = if tab == Tab::Uses { program.target(&text).map(|it| it.probe()) } else { program.probe(&text) };
        let probe =
            probe.map_err(
                |error| {
                    if text.is_empty() { format!("Type {}.", hint.to_lowercase()) } else { error.to_string() }
                },
            );
        self.refusal = probe.as_ref().err().cloned();
        let is_condition = *probe.ok()?.ty() == Type::BOOL && program.target(&text).is_err();
        self.text.clear();
        Some(match tab {
            Tab::Trends => Command::Trend(text),
            Tab::Why => Command::Why(text),
            Tab::Breakpoints => Command::Break(text, if is_condition { BreakOn::Condition } else { BreakOn::Change }),
            Tab::Uses => Command::FindUses(text),
            Tab::Watch | Tab::Tests | Tab::Messages | Tab::Properties => Command::Watch(text),
        })
    }
}

/// A value as every tab shows it. Bad quality is a word, and not only a colour.
fn value_text(ui: &Ui, value: &Value, is_bad: bool) -> RichText {
    const LONGEST: usize = 60;
    let (palette, mut text) = (Palette::of(ui), value.to_string());
    if text.len() > LONGEST {
        text.replace_range(text.floor_char_boundary(LONGEST).., "...");
    }
    match (is_bad, value.ty == Type::BOOL && value.is_true()) {
        (true, _) => RichText::new(format!("{text} BAD")).color(palette.fault),
        (false, is_on) => RichText::new(text).color(if is_on { palette.on } else { palette.text }),
    }
    .monospace()
}

/// Text that leads somewhere when it is clicked.
fn link(ui: &mut Ui, text: RichText) -> Response {
    ui.add(Button::new(text.color(Palette::of(ui).accent)).small().frame(false))
        .on_hover_cursor(eframe::egui::CursorIcon::PointingHand)
}

/// Fills the pane, so that it keeps the height that the user gave it.
fn scrolling() -> ScrollArea {
    ScrollArea::both().auto_shrink(false)
}

fn breakpoints(ui: &mut Ui, workbench: &Workbench, commands: &mut Vec<Command>) {
    scrolling().show(ui, |ui| {
        if workbench.runner.breakpoints().is_empty() {
            ui.weak("The run pauses when a signal changes, or when a condition such as level > 80.0 turns TRUE.");
        }
        for (position, breakpoint) in workbench.runner.breakpoints().iter().enumerate() {
            ui.horizontal(|ui| {
                let remove = icons::button(ui, Icon::Remove, &format!("Remove the breakpoint {}", breakpoint.text()));
                commands.extend(remove.clicked().then_some(Command::Unbreak(position)));
                ui.monospace(breakpoint.text());
                ui.weak(match breakpoint.on() {
                    _ if breakpoint.is_lost() => "is not in the diagram now",
                    BreakOn::Change => "changes",
                    BreakOn::Condition => "turns TRUE",
                });
            });
        }
    });
}

fn messages(ui: &mut Ui, program: &Program, problems: &[Report]) {
    let (width, font) = (ui.available_width() - ui.spacing().icon_width, TextStyle::Monospace.resolve(ui.style()));
    scrolling().show(ui, |ui| {
        let (palette, warnings) = (Palette::of(ui), program.report());
        let errors = problems.iter().map(|report| (report.to_string(), palette.fault));
        let texts: Vec<_> =
            errors.chain([(warnings.to_string(), palette.text)]).filter(|(text, _)| !text.is_empty()).collect();
        if texts.is_empty() {
            ui.weak("No errors, and no warnings.");
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        for (line, colour) in texts.iter().flat_map(|(text, colour)| text.lines().map(|line| (line, *colour))) {
            // A line of the source has to stay whole, or the caret below it would point elsewhere.
            let is_quoted = line.trim_start_matches(|it: char| it == ' ' || it.is_ascii_digit()).starts_with('|');
            let width = if is_quoted { f32::INFINITY } else { width };
            ui.add(Label::new(ui.painter().layout(line.to_owned(), font.clone(), colour, width)).selectable(true));
        }
    });
}
