//! The watch table, and the list of what is forced.

use std::sync::Arc;

use eframe::egui::{Button, Grid, RichText, Ui};

use super::{scrolling, value_text};
use crate::compile::Program;
use crate::model::{ActionKind, Role, Target};
use crate::simulator::{Action, Session, Watch};
use crate::source::DiagnosticResult;
use crate::ui::command::Command;
use crate::ui::icons::{self, Icon};
use crate::ui::theme::Palette;

/// The outputs that are watched when a diagram is opened.
const MOST_OUTPUTS: usize = 8;
const MOST_FORCES: usize = 100;

#[derive(Default)]
pub struct WatchTable(Vec<Watch>);

impl WatchTable {
    pub fn add(&mut self, text: &str, program: &Arc<Program>) -> DiagnosticResult<()> {
        let watch = Watch::found(text, program, program.probe(text)?);
        self.remove(text);
        self.0.insert(0, watch);
        Ok(())
    }

    pub fn add_outputs(&mut self, program: &Program) {
        let simple = program
            .top
            .pins(Role::Output)
            .filter(|output| output.signal.as_ref().is_some_and(|signal| signal.wires.len() == 1));
        self.0.extend(simple.take(MOST_OUTPUTS).map(|output| Watch::new(&output.name.to_string())));
    }

    pub fn restore(&mut self, texts: &[String]) {
        self.0 = texts.iter().map(|text| Watch::new(text)).collect();
    }

    pub fn remove(&mut self, text: &str) {
        self.0.retain(|watch| watch.text() != text);
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(Watch::text)
    }

    pub fn show(&mut self, ui: &mut Ui, session: &Session, commands: &mut Vec<Command>) {
        scrolling().show(ui, |ui| {
            Grid::new("watch").striped(true).spacing([12.0, 2.0]).min_col_width(0.0).show(ui, |ui| {
                for (target, value, is_bad) in session.imposed().into_iter().take(MOST_FORCES) {
                    let what = value
                        .map(|value| format!("forced to {value}"))
                        .into_iter()
                        .chain(is_bad.then(|| "marked bad".to_owned()));
                    imposed_row(ui, &target, &what.collect::<Vec<_>>().join(", "), commands);
                }
                self.0.iter_mut().for_each(|watch| watch_row(ui, watch, session, commands));
            });
            ui.weak(
                "Right-click a wire or a pin on the diagram to watch, trend or force it, ask why, or find its uses.",
            );
        });
    }
}

fn imposed_row(ui: &mut Ui, target: &Target, what: &str, commands: &mut Vec<Command>) {
    let caution = Palette::of(ui).caution;
    if icons::button(ui, Icon::Remove, &format!("Release {}", target.path)).on_hover_text("Release").clicked() {
        commands.extend(
            [ActionKind::Release, ActionKind::MarkGood]
                .into_iter()
                .flat_map(|verb| Action::new(verb, target.clone(), None))
                .map(Command::Act),
        );
    }
    ui.label(RichText::new(target.path.to_string()).monospace().color(caution));
    ui.label(RichText::new(what).monospace().color(caution));
    ui.end_row();
}

fn watch_row(ui: &mut Ui, watch: &mut Watch, session: &Session, commands: &mut Vec<Command>) {
    let (text, engine) = (watch.text().to_owned(), session.engine());
    commands.extend(
        icons::button(ui, Icon::Remove, &format!("Stop watching {text}"))
            .clicked()
            .then(|| Command::Unwatch(text.clone())),
    );
    let name = ui
        .add(Button::new(RichText::new(&text).monospace()).small().frame(false))
        .on_hover_text("Show it on the diagram");
    let Some(probe) = watch.probe(engine.program()) else {
        ui.weak("is not in the diagram now");
        return ui.end_row();
    };
    commands.extend(probe.sources().next().filter(|_| name.clicked()).map(Command::Reveal));
    let reading = probe.read(engine);
    ui.horizontal(|ui| {
        ui.set_min_width(150.0);
        let shown = ui.label(value_text(ui, &reading.value, reading.is_bad));
        ui.ctx().accesskit_node_builder(shown.id, |node| node.set_description(format!("value of {text}")));
    });
    ui.weak(reading.value.ty.to_string());
    ui.horizontal(|ui| {
        for (label, command) in [
            ("Why?", Command::Why as fn(_) -> _),
            ("Trend", Command::Trend),
            ("Uses", Command::FindUses),
            ("Force", Command::AskForce),
        ] {
            let button = ui.add(
                Button::new(RichText::new(label).color(Palette::of(ui).accent)).small().frame_when_inactive(false),
            );
            ui.ctx().accesskit_node_builder(button.id, |node| node.set_label(format!("{label} {text}")));
            commands.extend(button.clicked().then(|| command(text.clone())));
        }
    });
    ui.end_row();
}
