//! The bar at the top, with menus, run control and the timeline, and the status bar at the bottom.

use eframe::egui::{
    Align, Align2, Area, Button, ComboBox, Label, Layout, MenuBar, RichText, Role, ThemePreference, Ui, WidgetInfo,
};

use super::command::{Command, Entry};
use super::dialogs::export_title;
use super::icons::{self, Icon};
use super::panes::Panes;
use super::settings::{Settings, Tab};
use super::theme::Palette;
use super::timeline;
use crate::export::Format;
use crate::link::{DeviceState, Permission};
use crate::source::Dialect;
use crate::source::Report;
use crate::workbench::{Export, FileCommand, Speed, Workbench};

const SPEEDS: [(Speed, &str); 7] = [
    (Speed::Times(0.01), "1/100 speed"),
    (Speed::Times(0.1), "1/10 speed"),
    (Speed::Times(0.5), "Half speed"),
    (Speed::Times(1.0), "Real time"),
    (Speed::Times(10.0), "10 times"),
    (Speed::Times(100.0), "100 times"),
    (Speed::FlatOut, "Flat out"),
];

const TEXT_SIZES: [f32; 5] = [1.0, 1.2, 1.4, 1.7, 2.0];

pub fn top(ui: &mut Ui, workbench: &Workbench, settings: &Settings, commands: &mut Vec<Command>) {
    ui.add_space(2.0);
    MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 6.0;
        menus(ui, workbench, settings, commands);
        ui.separator();
        ui.reset_style();
        run_control(ui, workbench, commands);
        timeline::show(ui, workbench.session(), commands);
    });
    ui.add_space(1.0);
}

/// A tablet has no key to bring the menus back.
pub fn way_out_of_panel(ui: &Ui, commands: &mut Vec<Command>) {
    Area::new(ui.scope_id().with("way out")).anchor(Align2::RIGHT_TOP, [-4.0, 4.0]).show(ui.ctx(), |ui| {
        commands.extend(ui.button("Show the logic").clicked().then_some(Command::ToggleOnly(Panes::PanelOnly)));
    });
}

fn keys_of(ui: &Ui, entry: &Entry, workbench: &Workbench) -> Option<String> {
    let is_taken = workbench.host().page().is_some() && entry.is_kept_by_browsers();
    (!is_taken).then(|| ui.ctx().format_shortcut(&entry.shortcut))
}

fn menus(ui: &mut Ui, workbench: &Workbench, settings: &Settings, commands: &mut Vec<Command>) {
    let is_page = workbench.host().page().is_some();
    let mut items = |ui: &mut Ui, items: &[Command]| {
        for entry in items.iter().filter_map(Command::entry) {
            let keys = keys_of(ui, entry, workbench).unwrap_or_default();
            if ui.add(Button::new(entry.label).shortcut_text(keys)).clicked() {
                commands.push(entry.command.clone());
            }
        }
    };
    let mut chosen = None;
    let mut item = |ui: &mut Ui, label: &str, command: Command| {
        chosen = ui.button(label).clicked().then_some(command).or(chosen.take())
    };
    ui.menu_button("File", |ui| {
        items(ui, &[Command::File(FileCommand::New), Command::ShowGallery]);
        item(ui, "Exercises...", Command::ShowCourse);
        ui.add_enabled_ui(!settings.recent.is_empty(), |ui| {
            ui.menu_button("Open recent", |ui| {
                settings.recent.iter().for_each(|file| {
                    item(ui, &file.display().to_string(), Command::File(FileCommand::Open(file.clone())))
                });
            });
        });
        items(
            ui,
            &[
                Command::File(FileCommand::Reload),
                Command::File(FileCommand::Save),
                Command::File(FileCommand::AskSaveAs),
            ],
        );
        ui.separator();
        items(ui, &[Command::AskExport(Export::Recording)]);
        let for_controller = Export::Controller(Format::Text, Dialect::Openplc);
        for export in [Export::Test, Export::Csv, Export::Vcd, Export::Svg, for_controller, Export::HandOver] {
            item(ui, &format!("{}...", export_title(export)), Command::AskExport(export));
        }
        ui.separator();
        if is_page {
            item(ui, "Copy a link", Command::CopyLink { is_panel_only: false });
            item(ui, "Copy a link to the panel alone", Command::CopyLink { is_panel_only: true });
        } else {
            items(ui, &[Command::File(FileCommand::Quit)]);
        }
    });
    ui.menu_button("Edit", |ui| {
        items(ui, &[Command::ToggleEditing]);
        ui.add_enabled_ui(workbench.document().can_undo(), |ui| items(ui, &[Command::Undo]));
        ui.add_enabled_ui(workbench.document().can_redo(), |ui| items(ui, &[Command::Redo]));
    });
    ui.menu_button("Run", |ui| {
        items(ui, &[Command::RunOrPause, Command::Step, Command::StepBack]);
        ui.add_enabled_ui(workbench.session().is_rewound(), |ui| items(ui, &[Command::ReturnToPresent]));
        items(ui, &[Command::Restart, Command::ReleaseAll]);
        ui.separator();
        ui.add_enabled_ui(workbench.tests.can_run(), |ui| item(ui, "Run all tests", Command::RunTests));
        if !is_page {
            let has_devices = !workbench.devices().is_empty();
            ui.add_enabled_ui(has_devices, |ui| item(ui, "Link to devices...", Command::ShowLink));
        }
    });
    ui.menu_button("View", |ui| {
        items(ui, &[Command::Pick, Command::Search, Command::GoUp, Command::Fit]);
        ui.separator();
        items(ui, &[Command::ToggleTree, Command::ToggleInspector]);
        items(ui, &[Panes::DiagramOnly, Panes::PanelOnly].map(Command::ToggleOnly));
        ui.separator();
        ui.menu_button("Text size", |ui| {
            for size in TEXT_SIZES {
                if ui.radio(ui.ctx().zoom_factor() == size, format!("{:.0}%", size * 100.0)).clicked() {
                    ui.ctx().set_zoom_factor(size);
                }
            }
        });
        ui.separator();
        let present = ui.options(|options| options.theme_preference);
        for (theme, name) in [
            (ThemePreference::Light, "Light"),
            (ThemePreference::Dark, "Dark"),
            (ThemePreference::System, "As the system"),
        ] {
            if ui.radio(theme == present, name).clicked() {
                ui.ctx().set_theme(theme);
            }
        }
    });
    item(ui, "Help", Command::ShowHelp);
    commands.extend(chosen);
}

fn run_control(ui: &mut Ui, workbench: &Workbench, commands: &mut Vec<Command>) {
    let run_or_pause = match (workbench.runner.is_running(), workbench.session().is_rewound()) {
        (true, _) => (Icon::Pause, "Pause"),
        (false, true) => (Icon::Run, "Run on from this scan, and discard what came after"),
        (false, false) => (Icon::Run, "Start scanning"),
    };
    let buttons = [
        ((Icon::Restart, "Restart"), Command::Restart),
        ((Icon::StepBack, "One scan back"), Command::StepBack),
        (run_or_pause, Command::RunOrPause),
        ((Icon::Step, "One scan"), Command::Step),
    ];
    ui.spacing_mut().item_spacing.x = 3.0;
    for ((icon, label), command) in buttons {
        let keys = command.entry().and_then(|entry| keys_of(ui, entry, workbench));
        let hint = keys.map_or_else(|| label.to_owned(), |keys| format!("{label} ({keys})"));
        if icons::button(ui, icon, label).on_hover_text(hint).clicked() {
            commands.push(command);
        }
    }
    ui.spacing_mut().item_spacing.x = 8.0;
    let present = SPEEDS.iter().find(|(speed, _)| *speed == workbench.runner.speed).map_or("", |(_, name)| name);
    let choices = ComboBox::from_id_salt("speed").width(96.0).selected_text(present).show_ui(ui, |ui| {
        let chosen = SPEEDS
            .iter()
            .filter(|(speed, name)| ui.selectable_label(*speed == workbench.runner.speed, *name).clicked());
        commands.extend(chosen.map(|(speed, _)| Command::SetSpeed(*speed)));
    });
    choices.response.widget_info(|| WidgetInfo::labeled(Role::ComboBox, true, "Speed"));
}

pub struct Status<'a> {
    workbench: &'a Workbench,
    /// The most pressing one.
    problem: Option<Report>,
}

impl<'a> Status<'a> {
    pub fn of(workbench: &'a Workbench) -> Self {
        Self { workbench, problem: workbench.problems().into_iter().next() }
    }

    /// Whether the panel or the diagram alone would mislead.
    pub fn needs_attention(&self) -> bool {
        !self.workbench.runner.is_running()
            || self.workbench.runner.replayed_test().is_some()
            || self.problem.is_some()
            || !self.workbench.devices().is_empty()
            || !self.workbench.session().faults().is_empty()
            || !self.workbench.document().draft().open_pins().is_empty()
            || !self.workbench.engine().overrides().is_empty()
    }

    pub fn show(&self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let (workbench, palette, mut shown_fault) = (self.workbench, Palette::of(ui), None);
        let mut button =
            |ui: &mut Ui, label: &str, command| commands.extend(ui.small_button(label).clicked().then_some(command));
        ui.horizontal(|ui| {
            ui.colored_label(
                if workbench.runner.is_running() { palette.faint_text } else { palette.caution },
                self.state(),
            );
            match workbench.document().draft().open_pins().len() {
                0 => {}
                1 => _ = ui.colored_label(palette.caution, "1 pin needs a wire"),
                count => _ = ui.colored_label(palette.caution, format!("{count} pins need a wire")),
            }
            if workbench.runner.replayed_test().is_some() {
                ui.colored_label(palette.caution, "This is a test's run");
            }
            if let Some((state, is_failing)) = self.link().filter(|_| workbench.host().page().is_none()) {
                let text = RichText::new(state).color(if is_failing { palette.fault } else { palette.caution });
                ui.label(text);
                button(ui, "Link...", Command::ShowLink);
            }
            if workbench.session().is_rewound() {
                button(ui, "Return to the present", Command::ReturnToPresent);
                button(ui, "Go on from here", Command::RunOrPause);
            }
            if !workbench.engine().overrides().is_empty() {
                let imposed = workbench.session().imposed();
                let forced = imposed.iter().filter(|(_, value, _)| value.is_some()).count();
                for (count, what) in [(forced, "FORCED"), (imposed.len() - forced, "MARKED BAD")] {
                    if count > 0 {
                        let text = RichText::new(format!(" {count} {what} "));
                        ui.label(text.color(palette.well).background_color(palette.caution));
                    }
                }
                button(ui, "Release all", Command::ReleaseAll);
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let period = workbench.engine().program().period.as_millis();
                ui.weak(format!(
                    "period {period} ms    scan time {:.0} µs    overruns {}",
                    workbench.runner.pace().scan_time * 1e6,
                    workbench.runner.pace().overruns
                ));
                ui.separator();
                let problem =
                    self.problem.as_ref().and_then(|report| report.diagnostics.first()).map(|first| &first.message);
                if let Some(message) = problem {
                    button(ui, "Details", Command::ShowTab(Tab::Messages));
                    if let Some(file) = workbench.refused() {
                        button(ui, "Open it to edit", Command::File(FileCommand::OpenToEdit(file.into())));
                    }
                    ui.add(Label::new(RichText::new(message).color(palette.fault)).truncate());
                } else if let Some(fault) =
                    workbench.session().faults().iter().min_by_key(|it| !it.diagnostic.is_error())
                {
                    shown_fault = ui.small_button("Go there").clicked().then_some(fault);
                    let message = RichText::new(&fault.diagnostic.message).color(palette.fault);
                    ui.add(Label::new(message).truncate())
                        .on_hover_text(fault.diagnostic.hint.clone().unwrap_or_default());
                } else if let Some(notice) = workbench.notice() {
                    ui.add(Label::new(notice).truncate());
                }
            });
        });
        if let Some(fault) = shown_fault {
            commands.extend([Command::Seek(fault.scan), Command::Enter(fault.instance.clone())]);
        }
    }

    /// Its state in words, and whether it is failing. None for a diagram with no devices.
    fn link(&self) -> Option<(String, bool)> {
        let Some(client) = self.workbench.client() else {
            return (!self.workbench.devices().is_empty()).then(|| ("Not linked".to_owned(), false));
        };
        let (device, address, state) = client.states().min_by_key(|(.., state)| *state == DeviceState::Connected)?;
        let is_live = self.workbench.runner.is_running() && !self.workbench.session().is_replay();
        let doing = match state {
            DeviceState::Connecting => "connecting",
            DeviceState::Failing(_) => "failing",
            DeviceState::Connected if !is_live => "idle",
            DeviceState::Connected if client.permission() == Permission::Read => "reading",
            DeviceState::Connected => "reading and writing",
        };
        Some((format!("{} at {address}: {doing}", device.name), matches!(state, DeviceState::Failing(_))))
    }

    fn state(&self) -> String {
        let session = self.workbench.session();
        let state = match self.workbench.runner.stopped_by() {
            _ if self.workbench.unstarted_project().is_some() => return "Not started".to_owned(),
            _ if self.workbench.is_replaying() => return "Replaying...".to_owned(),
            _ if self.workbench.runner.is_running() => return "Running".to_owned(),
            _ if session.is_rewound() => format!("In the past: scan {} of {}", session.viewed(), session.present()),
            Some(breakpoint) => format!("Paused by {breakpoint}"),
            None => "Paused".to_owned(),
        };
        match session.waiting().count() {
            0 => state,
            1 => format!("{state}; 1 action waits for the next scan"),
            count => format!("{state}; {count} actions wait for the next scans"),
        }
    }
}
