//! The tabs below the diagram: watch and force, trends, why, breakpoints and messages.

mod trends;
mod watch;
mod why;

use std::sync::LazyLock;

use eframe::egui::{Align, Key, Label, Layout, RichText, ScrollArea, TextEdit, Ui};
use rustc_hash::FxHashSet;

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

const TABS: [(Tab, &str); 6] = [
    (Tab::Properties, "Properties"),
    (Tab::Watch, "Watch"),
    (Tab::Trends, "Trends"),
    (Tab::Why, "Why?"),
    (Tab::Breakpoints, "Breakpoints"),
    (Tab::Messages, "Messages"),
];

#[derive(Default)]
pub struct Inspector {
    pub watch: watch::WatchTable,
    pub why: why::WhyView,
    trends: trends::TrendView,
    /// The signal or expression that is being typed, or was last clicked on the diagram.
    text: String,
    refusal: Option<String>,
}

impl Inspector {
    pub fn offer(&mut self, path: String) {
        (self.text, self.refusal) = (path, None);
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
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            for (each, name) in TABS.into_iter().filter(|(each, _)| is_editing || *each != Tab::Properties) {
                let title = if each == Tab::Messages && message_count > 0 {
                    format!("{name} ({message_count})")
                } else {
                    name.to_owned()
                };
                commands.extend(ui.selectable_label(each == tab, title).clicked().then_some(Command::ShowTab(each)));
            }
            ui.spacing_mut().item_spacing.x = 5.0;
            if !matches!(tab, Tab::Messages | Tab::Properties) {
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    commands.extend(self.signal_field(ui, program, tab))
                });
            }
        });
        self.refusal.iter().for_each(|refusal| _ = ui.colored_label(Palette::of(ui).fault, refusal));
        ui.separator();
        match tab {
            Tab::Watch => self.watch.show(ui, workbench.session(), commands),
            Tab::Trends => self.trends.show(ui, workbench.session(), commands),
            Tab::Why => self.why.show(ui, workbench, commands),
            Tab::Breakpoints => breakpoints(ui, workbench, commands),
            Tab::Messages => messages(ui, program, &problems),
            Tab::Properties => {}
        }
    }

    fn signal_field(&mut self, ui: &mut Ui, program: &Program, tab: Tab) -> Option<Command> {
        let is_clicked = ui.button(if tab == Tab::Why { "Ask" } else { "Add" }).clicked();
        let hint = if tab == Tab::Breakpoints { "A signal, or a condition" } else { "A signal, or an expression" };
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
        let probe = program.probe(&text).map_err(|error| {
            if text.is_empty() { format!("Type {}.", hint.to_lowercase()) } else { error.to_string() }
        });
        self.refusal = probe.as_ref().err().cloned();
        let is_condition = *probe.ok()?.ty() == Type::BOOL && program.target(&text).is_err();
        self.text.clear();
        Some(match tab {
            Tab::Trends => Command::Trend(text),
            Tab::Why => Command::Why(text),
            Tab::Breakpoints => Command::Break(text, if is_condition { BreakOn::Condition } else { BreakOn::Change }),
            Tab::Watch | Tab::Messages | Tab::Properties => Command::Watch(text),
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
    scrolling().show(ui, |ui| {
        let (palette, warnings) = (Palette::of(ui), program.report());
        let errors = problems.iter().map(|report| (report.to_string(), palette.fault));
        let texts: Vec<_> =
            errors.chain([(warnings.to_string(), palette.text)]).filter(|(text, _)| !text.is_empty()).collect();
        if texts.is_empty() {
            ui.weak("No errors, and no warnings.");
        }
        for (text, colour) in texts {
            ui.add(Label::new(RichText::new(text).monospace().color(colour)).selectable(true).extend());
        }
    });
}
