//! Drawing diagrams and panels. These views only turn gestures into [`Edit`]s; `editing` carries them out.

mod arrange;
mod commands;
mod drawn;
mod gestures;
mod handles;
mod indent;
mod palette;
mod pin_menu;
mod prompt;
mod properties;
mod search;
mod source;
mod text_field;

use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui::{Align, Button, Context, Label, Layout, Pos2, RichText, Ui};

use super::canvas::FigureKind;
use super::command::Command;
use super::settings::Tab;
use super::theme::Palette;
use crate::compile::Program;
use crate::drawing::Point;
use crate::drawing::figure::Subject;
use crate::editing::{Document, Edit, EditedBlock, Pin, Refusal, View, WidgetPath, WrittenBody};
use crate::iec::BodyLanguage;
use crate::source::{Language, SignalPath};
use crate::value::Name;
use crate::workbench::FileCommand;
use crate::workbench::Workbench;
use arrange::PanelCommand;
pub use arrange::is_picture;
use commands::EditorCommand;
use prompt::{Prompt, Question};

#[derive(Default)]
pub struct Editor {
    pub is_on: bool,
    pub pane: Pane,
    selection: Selection,
    /// The macro that the selection is in.
    block: Option<Name>,
    /// What the tool bar asked for, until the sheet is at hand.
    wanted: Option<EditorCommand>,
    wanted_tool: Option<drawn::Tool>,
    /// What was last in view, of a body that has both a chart and rungs.
    figure_kind: FigureKind,
    box_list: Option<drawn::BoxList>,
    drag: Option<gestures::Drag>,
    menu: Option<(handles::Target, Place)>,
    palette: Option<palette::Palette>,
    prompt: Option<Prompt>,
    refusal: Option<Refusal>,
    arranger: arrange::Arranger,
    /// Where the last picture came from.
    picture_folder: String,
    form: properties::Form,
    source: source::SourceView,
}

/// The tabs of the pane beside the sheet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pane {
    #[default]
    Operate,
    Arrange,
    Source,
}

#[derive(Clone, Debug, Default, PartialEq)]
enum Selection {
    #[default]
    Nothing,
    Statements(Vec<Name>),
    /// A wire, named by the pin that it feeds.
    Wire(Pin),
    Note(usize),
    Widget(WidgetPath),
    /// A part of a rung or a chart, and the far end of a stretch of its rung.
    Drawn {
        subject: Subject,
        from: Option<Subject>,
    },
}

/// The same place on the screen and on the sheet.
#[derive(Clone, Copy)]
struct Place {
    pos: Pos2,
    at: Point,
}

/// The document, the program that runs and the macro in view: all that the editor reads.
pub struct EditContext<'a> {
    document: &'a Document,
    /// The last version of the document that compiled.
    program: &'a Program,
    /// The path of the instance in view.
    instance: &'a SignalPath,
    pub view: View,
    pub top: View,
}

impl<'a> EditContext<'a> {
    pub fn new(workbench: &'a Workbench, instance: &'a SignalPath) -> Self {
        let program = workbench.session().present_engine().program();
        let top = View { unit: program.top.clone(), is_top: true };
        let inner = program.instance(instance).filter(|_| !instance.is_top());
        let view = inner.map_or_else(|| top.clone(), |inner| View { unit: inner.unit, is_top: false });
        Self { document: workbench.document(), program, instance, view, top }
    }

    pub fn edited_block(&self) -> Option<EditedBlock<'_>> {
        self.document.draft().edited_block(&self.view)
    }

    /// None unless the body in view is ladder or a chart.
    pub fn written_body(&self) -> Option<Arc<WrittenBody>> {
        self.is_text().then(|| self.document.written_body(&self.view))?
    }

    /// The block that has the panel, as the text now has it.
    fn top_block(&self) -> Option<EditedBlock<'_>> {
        self.document.draft().edited_block(&self.top)
    }

    /// The same block as it runs.
    fn running(&self) -> Option<EditedBlock<'_>> {
        let Program { workspace, top, .. } = self.program;
        Some(EditedBlock { workspace, block: workspace.block_of(top)?, unit: top })
    }

    /// Whether the body in view is in an IEC language, and so has no sheet to draw on.
    pub fn is_text(&self) -> bool {
        self.document.main().language == Language::St
            || self.view.unit.network().is_some_and(|network| network.listing.is_some() || !network.drawing.is_empty())
            || self.edited_block().is_some_and(|edited| edited.block.text.is_some())
    }

    /// Whether the text as it is now is what runs.
    fn is_live(&self) -> bool {
        self.document.draft().outcome.is_ok()
    }
}

impl Selection {
    fn of(statements: Vec<Name>) -> Self {
        if statements.is_empty() { Self::Nothing } else { Self::Statements(statements) }
    }

    fn widget(&self) -> Option<&WidgetPath> {
        if let Self::Widget(path) = self { Some(path) } else { None }
    }

    fn statements(&self) -> &[Name] {
        if let Self::Statements(names) = self { names } else { &[] }
    }
}

impl Editor {
    /// Takes note of how an edit went. A prompt stays open on a refusal, so that what was typed can be mended.
    pub fn conclude(&mut self, edit: &Edit, outcome: Result<Vec<Name>, Refusal>) {
        self.refusal = outcome.as_ref().err().cloned();
        self.form.conclude(outcome.is_ok());
        let Ok(made) = outcome else { return };
        let place = self.palette.take().map(|palette| palette.place).or(self.menu.take().map(|(_, place)| place));
        self.prompt = None;
        match (edit, &made[..]) {
            (Edit::AddTerminal { .. }, [name]) => {
                self.prompt = place.map(|place| Prompt::new(Question::Rename(name.clone()), name.as_str(), place));
            }
            (Edit::AddTextMacro { name, language: BodyLanguage::Text, .. }, _) => {
                (self.pane, self.source.new_macro) = (Pane::Source, Some(Name::new(name.trim())));
            }
            (Edit::Delete(_) | Edit::DeleteWidget(_), _) => self.selection = Selection::Nothing,
            (Edit::Note { text, .. }, _) if text.trim().is_empty() => self.selection = Selection::Nothing,
            _ => {}
        }
        if !made.is_empty() {
            self.selection = Selection::of(made);
        }
        if let Some(widget) = self.arranger.conclude(edit) {
            self.selection = Selection::Widget(widget);
        }
    }

    /// They are placed once the panel has been drawn.
    pub fn drop_pictures(&mut self, files: Vec<PathBuf>) {
        (self.pane, self.arranger.dropped_pictures) = (Pane::Arrange, files);
    }

    pub fn selected_widget(&self) -> Option<&WidgetPath> {
        self.selection.widget()
    }

    /// The edit that has been typed into a property or a prompt, once the user has left it.
    pub fn finish_typing(&mut self, context: &Context, is_interrupted: bool) -> Option<Command> {
        let answer = || self.prompt.as_mut()?.finish_typing(context, is_interrupted).map(Command::Edit);
        self.form.finish_typing(context, is_interrupted).or_else(answer)
    }

    /// Drops from the selection what an undo, or a step to another macro, has left behind.
    pub fn keep_valid(&mut self, editing: &EditContext) {
        let Some(EditedBlock { block, .. }) = editing.edited_block() else { return };
        let has_left = self.block.replace(block.name.name.clone()).is_some_and(|old| old != block.name.name);
        match &mut self.selection {
            Selection::Widget(_) => {}
            Selection::Statements(names) if !has_left => names.retain(|name| block.statement(name).is_some()),
            _ if has_left => self.selection = Selection::Nothing,
            _ => {}
        }
    }

    pub fn tool_bar(&mut self, ui: &mut Ui, editing: &EditContext, commands: &mut Vec<Command>) {
        ui.horizontal_wrapped(|ui| {
            match editing.written_body() {
                Some(_) => _ = ui.scope(|ui| self.figure_tools(ui)),
                None => self.sheet_tools(ui, editing, commands),
            }
            ui.separator();
            let document = editing.document;
            let can_save = document.has_changes() || document.needs_name();
            for (is_enabled, command) in [
                (document.can_undo(), Command::Undo),
                (document.can_redo(), Command::Redo),
                (can_save, Command::File(FileCommand::Save)),
            ] {
                let label = command.entry().map_or("", |entry| entry.label);
                commands.extend(ui.add_enabled(is_enabled, Button::new(label)).clicked().then_some(command));
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let (state, colour) = match editing.is_live() {
                    true => ("Changes are live", Palette::of(ui).faint_text),
                    false if document.draft().is_only_incomplete() => {
                        ("Incomplete: wire each ? to run it", Palette::of(ui).faint_text)
                    }
                    false => ("Incomplete: the last good version runs", Palette::of(ui).caution),
                };
                ui.add(Label::new(RichText::new(state).color(colour)).truncate());
            });
        });
    }

    fn sheet_tools(&mut self, ui: &mut Ui, editing: &EditContext, commands: &mut Vec<Command>) {
        let mut offer = |ui: &mut Ui, label: &str, is_enabled: bool, hint: &str, request| {
            if ui.add_enabled(is_enabled && !editing.is_text(), Button::new(label)).on_hover_text(hint).clicked() {
                self.wanted = Some(request);
            }
        };
        offer(ui, "Add...", true, "Or point at the sheet and type a block's name", EditorCommand::Add(String::new()));
        if editing.edited_block().is_some_and(|edited| edited.is_empty()) {
            for (label, language) in [("Ladder", BodyLanguage::Ladder), ("SFC", BodyLanguage::Chart)] {
                let button = ui
                    .button(label)
                    .on_hover_text(format!("Draw this body in {}, and not with boxes", language.name()));
                commands.extend(button.clicked().then_some(Command::Edit(Edit::SetLanguage(language))));
            }
        } else {
            let has_boxes = !self.selection.statements().is_empty();
            offer(
                ui,
                "Make macro...",
                has_boxes,
                "Put the selected boxes into a macro of their own",
                EditorCommand::MakeMacro,
            );
        }
        ui.menu_button("New macro", |ui| {
            for (label, language) in
                ["ST macro...", "Ladder macro...", "SFC macro..."].into_iter().zip(BodyLanguage::ALL)
            {
                offer(
                    ui,
                    label,
                    true,
                    &format!("Add a macro whose body is {}", language.name()),
                    EditorCommand::AddTextMacro(language),
                );
            }
        });
        offer(ui, "Tidy", true, "Lay the sheet out afresh", EditorCommand::Edit(Edit::Tidy));
    }

    pub fn pane_tabs(&mut self, ui: &mut Ui, editing: &EditContext, commands: &mut Vec<Command>) {
        ui.horizontal(|ui| {
            ui.selectable_value(&mut self.pane, Pane::Operate, "Operate");
            if ui.selectable_value(&mut self.pane, Pane::Arrange, "Arrange").clicked() {
                commands.push(Command::ShowTab(Tab::Properties));
            }
            ui.selectable_value(&mut self.pane, Pane::Source, "Source");
            ui.separator();
            let is_declared =
                editing.program.workspace.block_of(&editing.program.top).is_some_and(|block| block.panel.is_some());
            let hint = match self.pane {
                Pane::Source => return self.source.title(ui, editing),
                _ if editing.document.main().language == Language::St => "The panel is made from the variables.",
                _ if !editing.is_live() => "The panel follows when the diagram is complete.",
                Pane::Operate => "Drag a box or a pin here to give it a widget.",
                Pane::Arrange if is_declared => return self.panel_tools(ui, editing),
                Pane::Arrange => {
                    let write = ui.button("Write this automatic panel into the file").clicked();
                    return commands.extend(write.then_some(Command::EditPanel(Edit::WritePanel)));
                }
            };
            ui.add(Label::new(RichText::new(hint).weak()).truncate());
        });
    }
}
