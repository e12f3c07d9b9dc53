//! The file's tests with their results, and what is said of the one that is being replayed.

use eframe::egui::{
    Align, Button, Color32, Frame, Label, Layout, ProgressBar, RichText, Role, ScrollArea, Sense, TextStyle, Ui,
    UiBuilder, WidgetInfo, vec2,
};

use crate::simulator::testing::{Ending, TestResult};
use crate::source::{Diagnostic, Sources, Span};
use crate::ui::command::Command;
use crate::ui::icons::{self, Icon};
use crate::ui::theme::Palette;
use crate::workbench::{ReplayedTest, TestList, TestRow, TestState, Workbench};

#[derive(Default)]
pub struct TestsView {
    /// The test that the cross-reference or a failure has pointed to, and whether it is still to be scrolled to.
    marked: Option<(Span, bool)>,
    was_running: bool,
}

/// What a row says of a test.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    Failed,
    Broken,
    ExpectsNothing,
    Unknown,
    Passed,
    Proved,
    Due,
    Outdated,
    NotRun,
}

impl Standing {
    const ALL: [Self; 9] = [
        Self::Failed,
        Self::Broken,
        Self::ExpectsNothing,
        Self::Unknown,
        Self::Passed,
        Self::Proved,
        Self::Due,
        Self::Outdated,
        Self::NotRun,
    ];

    fn of(state: &TestState) -> Self {
        match state {
            TestState::NotRun => Self::NotRun,
            TestState::Due => Self::Due,
            TestState::Broken(_) => Self::Broken,
            TestState::Outdated => Self::Outdated,
            TestState::Ran(result) => Self::of_ending(&result.ending),
        }
    }

    fn of_ending(ending: &Ending) -> Self {
        match ending {
            Ending::Passed => Self::Passed,
            Ending::ExpectedNothing => Self::ExpectsNothing,
            Ending::Proved => Self::Proved,
            Ending::Unknown(_) => Self::Unknown,
            Ending::Failed(_) => Self::Failed,
        }
    }

    fn words(self) -> &'static str {
        match self {
            Self::Failed => "failed",
            Self::Broken => "cannot run",
            Self::ExpectsNothing => "expects nothing",
            Self::Unknown => "unknown",
            Self::Passed => "passed",
            Self::Proved => "proved",
            Self::Due => "to run",
            Self::Outdated => "outdated",
            Self::NotRun => "not run",
        }
    }

    /// Only a result has a sign and a colour.
    fn sign(self, palette: &Palette) -> Option<(Icon, Color32)> {
        match self {
            Self::Failed | Self::Broken => Some((Icon::Cross, palette.fault)),
            Self::ExpectsNothing | Self::Unknown => Some((Icon::Dash, palette.caution)),
            Self::Passed | Self::Proved => Some((Icon::Tick, palette.on)),
            Self::Due | Self::Outdated | Self::NotRun => None,
        }
    }
}

impl TestsView {
    pub fn mark(&mut self, test: Span) {
        self.marked = Some((test, true));
    }

    pub fn show(&mut self, ui: &mut Ui, workbench: &Workbench, commands: &mut Vec<Command>) {
        let (tests, rows) = (&workbench.tests, workbench.tests.rows());
        if rows.is_empty() {
            super::scrolling().show(ui, |ui| {
                ui.weak("This file has no tests. Write one in its source, or save a run as one from the File menu.")
            });
            return;
        }
        ui.horizontal(|ui| {
            let (label, command) = if tests.is_running() {
                ("Stop the tests", Command::StopTests)
            } else {
                ("Run the tests", Command::RunTests)
            };
            let button =
                ui.add_enabled(tests.can_run(), Button::new(label)).on_disabled_hover_text("The source has errors");
            commands.extend(button.clicked().then_some(command));
            if let Some((row, gone)) = tests.proof_progress(workbench.host()) {
                let hint = format!("Proving \"{}\". It ends as unknown when the bar is full.", rows[row].case.name);
                ui.add(ProgressBar::new(gone).desired_width(120.0).text("Proving")).on_hover_text(hint);
                ui.ctx().request_repaint_after_secs(0.2);
            }
            ui.add(Label::new(summary(rows)).truncate());
        });
        if std::mem::replace(&mut self.was_running, tests.is_running()) && !tests.is_running() {
            self.marked = rows.iter().find(|row| row.state.is_failure()).map(|row| (row.case.span, true));
        }

        ui.spacing_mut().item_spacing.y = 2.0;
        let height = ui.text_style_height(&TextStyle::Body) + 6.0;
        let mut area = ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0);
        if let Some((test, is_due)) = &mut self.marked
            && std::mem::take(is_due)
            && let Some(position) = rows.iter().position(|row| row.case.span == *test)
        {
            area = area.vertical_scroll_offset(position.saturating_sub(1) as f32 * (height + 2.0));
        }
        let has_several_blocks = rows.iter().any(|row| row.case.block_name() != rows[0].case.block_name());
        area.show_rows(ui, height, rows.len(), |ui, shown| {
            for position in shown {
                let is_marked = self.marked.is_some_and(|(test, _)| test == rows[position].case.span);
                if row(ui, &rows[position], height, has_several_blocks, is_marked) {
                    commands.push(Command::ReplayTest(position));
                }
            }
        });
    }
}

/// None until a test has been run.
pub fn test_summary(tests: &TestList) -> Option<String> {
    tests.rows().iter().any(|row| !matches!(row.state, TestState::NotRun)).then(|| summary(tests.rows()))
}

fn summary(rows: &[TestRow]) -> String {
    let part = |standing: Standing| match rows.iter().filter(|row| Standing::of(&row.state) == standing).count() {
        0 => None,
        count if count > 1 && standing == Standing::ExpectsNothing => Some(format!("{count} expect nothing")),
        count if standing == Standing::Outdated => Some(format!("{count} outdated by an edit")),
        count => Some(format!("{count} {}", standing.words())),
    };
    Standing::ALL.into_iter().filter_map(part).collect::<Vec<_>>().join(", ")
}

/// Says whether it was clicked.
fn row(ui: &mut Ui, row: &TestRow, height: f32, names_block: bool, is_marked: bool) -> bool {
    let (palette, standing) = (Palette::of(ui), Standing::of(&row.state));
    let has_run = |result: &TestResult| result.scenario.recorded_scans.is_some();
    let can_replay = matches!(&row.state, TestState::Ran(result) if has_run(result));
    let block = row.case.block_name().filter(|_| names_block).map(|block| format!("{}: ", block.as_str()));
    let name = block.unwrap_or_default() + &row.case.name;
    let cause = match &row.state {
        TestState::Ran(result) => match &result.ending {
            Ending::Unknown(how_far) => Some(how_far.clone()),
            ending => failure_of(ending).map(|failure| failure.message.clone()),
        },
        TestState::Broken(report) => report.diagnostics.iter().find(|it| it.is_error()).map(|first| {
            line_of(&report.sources, first.span)
                .map_or_else(|| first.to_string(), |line| format!("line {line}: {first}"))
        }),
        _ => None,
    };

    let sense = if can_replay { Sense::click() } else { Sense::hover() };
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), height), sense);
    response.widget_info(|| WidgetInfo::labeled(Role::Button, can_replay, format!("{name}: {}", standing.words())));
    let (sign, is_pointed) = (standing.sign(&palette), can_replay && (response.hovered() || response.has_focus()));
    let tint = sign.map_or(palette.control, |(_, colour)| colour);
    ui.painter().rect_filled(rect, 3.0, palette.surface.lerp_to_gamma(tint, if is_pointed { 0.36 } else { 0.22 }));
    if is_marked {
        ui.painter().rect_stroke(rect, 3.0, (1.5, palette.text), eframe::egui::StrokeKind::Inside);
    }
    if let Some((icon, colour)) = sign {
        icons::paint_sign(ui.painter(), icon, rect.left_center() + vec2(height / 2.0 + 2.0, 0.0), colour);
    }
    let inside = rect.with_min_x(rect.left() + height + 4.0).with_max_x(rect.right() - 12.0);
    let ui = &mut ui.new_child(UiBuilder::new().max_rect(inside).layout(Layout::right_to_left(Align::Center)));
    ui.label(standing.words());
    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
        let text =
            cause.as_ref().map_or_else(|| name.clone(), |cause| format!("{name}  -  {}", cause.replace('`', "")));
        ui.add(Label::new(text).truncate().show_tooltip_when_elided(false));
    });
    let hint = [Some(name), cause, can_replay.then(|| "Click to replay it.".to_owned())];
    response.on_hover_text_at_pointer(hint.into_iter().flatten().collect::<Vec<_>>().join("\n")).clicked()
}

/// Says which test is shown in place of the user's run and, if it failed, at which step.
pub fn banner(ui: &mut Ui, test: &ReplayedTest, tests: &TestList, commands: &mut Vec<Command>) {
    let is_current =
        tests.rows().iter().any(|row| test.is_result_of(&row.state) || matches!(row.state, TestState::Due));
    let (palette, standing) = (Palette::of(ui), Standing::of_ending(&test.result.ending));
    let tint = standing.sign(&palette).filter(|_| is_current).map_or(palette.control, |(_, colour)| colour);
    Frame::new().fill(palette.surface.lerp_to_gamma(tint, 0.22)).corner_radius(3).inner_margin(vec2(6.0, 3.0)).show(
        ui,
        |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            ui.horizontal(|ui| {
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    commands.extend(ui.button("Back to my run").clicked().then_some(Command::Restart));
                    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                        let when = if is_current { "" } else { " in an earlier run" };
                        ui.add(Label::new(format!("Test \"{}\" {}{when}", test.name, standing.words())).truncate());
                    });
                });
            });
            if let Some(failure) = failure_of(&test.result.ending) {
                let sources = &test.result.scenario.program.workspace.sources;
                if let Some(line) = line_of(sources, failure.span) {
                    let step = sources.text(failure.span).split_whitespace().collect::<Vec<_>>().join(" ");
                    ui.add(Label::new(RichText::new(format!("line {line}: {step}")).monospace()).truncate());
                }
                ui.add(Label::new(failure.to_string().replace('`', "")).truncate());
            }
        },
    );
}

fn failure_of(ending: &Ending) -> Option<&Diagnostic> {
    if let Ending::Failed(failure) = ending { Some(failure) } else { None }
}

fn line_of(sources: &Sources, span: Span) -> Option<usize> {
    Some(sources.get(span.file)?.line_of(span.start))
}
