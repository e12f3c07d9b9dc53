//! Drawing rungs and charts: what the pointer and the keys do on them.

mod tools;

use eframe::egui::{Button, Event, Id, Key, Popup, PopupCloseBehavior, Pos2, Ui, pos2};

pub use tools::{Tool, main_text, modifiers_of};

use super::prompt::{Prompt, Question};
use super::search::{Choice, SearchList};
use super::{EditContext, Editor, Place, Selection};
use crate::compile::Engine;
use crate::drawing::Point;
use crate::drawing::figure::{Figure, Subject, Target};
use crate::editing::{BodyEdit, BoxOffer, Edit, NewElement, RungEdit, WrittenBody, box_offers};
use crate::ui::canvas::FigureSurface;
use crate::ui::command::Command;
use tools::Use;

/// The list from which a box is chosen.
pub struct BoxList {
    list: SearchList<Choice<BoxOffer>>,
    pos: Pos2,
}

impl Editor {
    /// The last is the one that tools work on. Any other is the far end of a stretch of its rung.
    pub fn selected_subjects(&self) -> Vec<Subject> {
        if let Selection::Drawn { subject, from } = self.selection {
            from.into_iter().chain([subject]).collect()
        } else {
            Vec::new()
        }
    }

    pub fn select_subject(&mut self, subject: Option<Subject>) {
        self.selection = subject.map_or(Selection::Nothing, |subject| Selection::Drawn { subject, from: None });
    }

    pub(super) fn figure_tools(&mut self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing.x = 3.0;
        for tool in Tool::on_bar(self.figure_kind) {
            let button = ui.button(tool.sign()).on_hover_text(format!("{} ({})", tool.label(), tool.keys()));
            ui.ctx().accesskit_node_builder(button.id, |node| node.set_label(tool.label()));
            if button.clicked() {
                self.wanted_tool = Some(*tool);
            }
        }
    }

    pub fn draw_on_figure(
        &mut self,
        ui: &mut Ui,
        surface: &FigureSurface,
        editing: &EditContext,
        engine: &Engine,
        commands: &mut Vec<Command>,
    ) {
        self.figure_kind = surface.kind;
        let Some(body) = editing.written_body() else { return };
        let clicked = self.click_on_figure(ui, surface);
        let target = self.selected_subjects().last().and_then(|subject| surface.figure.target(*subject));
        // With nothing selected, drawing goes on at the end.
        let is_whole = |it: &&Target| matches!(it.subject, Subject::Rung(_) | Subject::Step(_));
        let Some(target) = target.or_else(|| surface.figure.targets().rfind(is_whole)) else { return };
        let mut chosen = None;
        surface.response.context_menu(|ui| {
            for tool in Tool::in_menu(target.subject) {
                if ui.add(Button::new(tool.label()).shortcut_text(tool.keys())).clicked() {
                    chosen = Some(*tool);
                }
            }
            ui.separator();
            ui.menu_button("Inspect", |ui| {
                commands.extend(surface.menu(ui, target, engine).into_iter().map(Command::from))
            });
        });
        let typed = self.typed_on_figure(ui, surface, target, &body, engine, commands);
        let area = surface.lens.rect(target.area).intersect(surface.response.rect);
        let pos = if matches!(target.subject, Subject::Rung(_)) {
            pos2(area.left() + 60.0, area.bottom())
        } else {
            area.left_bottom()
        };
        if let Some(tool) = self.wanted_tool.take().or(clicked).or(chosen).or(typed) {
            let from = self.selected_subjects().first().and_then(|it| it.element());
            self.refusal = None;
            self.select_if_nothing_is(target.subject);
            match tool.used_on(target.subject, from, &body, editing) {
                Use::Edit(edit) => commands.push(Command::Edit(Edit::Body(edit))),
                Use::Ask(question, text) => {
                    self.prompt =
                        Some(Prompt::new(Question::Body(question), &text, Place { pos, at: Point::default() }));
                }
                Use::ChooseBox => {
                    let offers = box_offers(editing.document.draft(), &editing.view.unit.name).into_iter();
                    let choices = offers.map(|it| {
                        Choice::new(it.name.as_str(), it.help.lines().next().unwrap_or_default(), it.clone())
                    });
                    self.box_list = Some(BoxList { list: SearchList::new(choices.collect(), String::new()), pos });
                }
            }
            ui.ctx().request_repaint();
        }
        self.show_box_list(ui, target.subject, commands);
        self.show_popups(ui, commands);
        self.show_refusal(ui, surface.response.rect);
    }

    fn select_if_nothing_is(&mut self, subject: Subject) {
        if !self.selected_subjects().contains(&subject) {
            self.select_subject(Some(subject));
        }
    }

    /// A click selects, with Shift a stretch of a rung. A double click changes the text.
    fn click_on_figure(&mut self, ui: &Ui, surface: &FigureSurface) -> Option<Tool> {
        let response = &surface.response;
        let pos = response.interact_pointer_pos().filter(|_| response.clicked() || response.secondary_clicked())?;
        let subject = surface
            .figure
            .target_at(surface.lens.spot(pos))
            .map(|it| it.subject)
            .filter(|it| !matches!(it, Subject::Question(_)));
        if !response.secondary_clicked() || subject.is_none_or(|it| !self.selected_subjects().contains(&it)) {
            self.move_selection(subject, ui.input(|input| input.modifiers.shift));
        }
        self.refusal = None;
        subject.and(response.double_clicked().then_some(Tool::Change))
    }

    fn move_selection(&mut self, to: Option<Subject>, extends: bool) {
        let is_beside = |from: &Subject| matches!((from, to), (Subject::Element(rung, _), Some(Subject::Element(other, _))) if *rung == other);
        let from = self.selected_subjects().first().copied().filter(|from| extends && is_beside(from));
        self.selection = to.map_or(Selection::Nothing, |subject| Selection::Drawn { subject, from });
    }

    fn typed_on_figure(
        &mut self,
        ui: &Ui,
        surface: &FigureSurface,
        target: &Target,
        body: &WrittenBody,
        engine: &Engine,
        commands: &mut Vec<Command>,
    ) -> Option<Tool> {
        if !self.takes_keys(ui) {
            return None;
        }
        for event in ui.input(|input| input.events.clone()) {
            let rung_edit = |edit| Command::Edit(Edit::Body(BodyEdit::Rung(target.subject, edit)));
            match event {
                Event::Copy | Event::Cut if let Some(text) = body.copy_rung(target.subject) => {
                    ui.ctx().copy_text(text);
                    let whole = target.subject.rung().map(Subject::Rung).filter(|_| event == Event::Cut);
                    commands
                        .extend(whole.map(|rung| Command::Edit(Edit::Body(BodyEdit::Rung(rung, RungEdit::Delete)))));
                }
                Event::Paste(text) => commands.push(rung_edit(RungEdit::Paste(text))),
                Event::Key { key: Key::Space, pressed: true, .. } => {
                    commands.extend(surface.operation(target, engine).map(Command::Act))
                }
                Event::Key { key: Key::Escape, pressed: true, .. } => {
                    self.select_subject(target.subject.rung().map(Subject::Rung))
                }
                Event::Key { key, pressed: true, modifiers, .. }
                    if !modifiers.command
                        && let Some(way) = way_of(key) =>
                {
                    let next = neighbour(surface.figure, target, way).unwrap_or(target);
                    self.move_selection(Some(next.subject), modifiers.shift);
                    ui.ctx().request_repaint();
                }
                event if let Some(tool) = Tool::of_event(&event, surface.kind) => return Some(tool),
                _ => {}
            }
        }
        None
    }

    fn show_box_list(&mut self, ui: &Ui, subject: Subject, commands: &mut Vec<Command>) {
        let (Some(BoxList { list, pos }), mut is_open) = (&mut self.box_list, true) else { return };
        let popup = Popup::new(Id::unique("boxes"), ui.ctx().clone(), *pos, ui.layer_id()).open_bool(&mut is_open);
        let shown = popup
            .close_behavior(PopupCloseBehavior::CloseOnClickOutside)
            .show(|ui| list.show(ui, "A box, such as TON or CTU").map(|it| it.value.clone()));
        let chosen = shown.and_then(|shown| shown.inner);
        self.box_list.take_if(|_| !is_open || chosen.is_some());
        commands.extend(
            chosen.map(|offer| {
                Command::Edit(Edit::Body(BodyEdit::Rung(subject, RungEdit::Insert(NewElement::Box(offer)))))
            }),
        );
    }
}

fn way_of(key: Key) -> Option<[f32; 2]> {
    let ways = [
        (Key::ArrowLeft, [-1.0, 0.0]),
        (Key::ArrowRight, [1.0, 0.0]),
        (Key::ArrowUp, [0.0, -1.0]),
        (Key::ArrowDown, [0.0, 1.0]),
    ];
    ways.into_iter().find(|(each, _)| *each == key).map(|(_, way)| way)
}

/// The nearest target that way. Sideways it stays in its rung, which itself counts as standing at its number.
fn neighbour<'a>(figure: &'a Figure, from: &Target, [across, down]: [f32; 2]) -> Option<&'a Target> {
    let middle = |Target { area: [min, max], subject, .. }: &Target| {
        [if matches!(subject, Subject::Rung(_)) { min[0] } else { min[0].midpoint(max[0]) }, min[1].midpoint(max[1])]
    };
    let is_rung = |it: &Target| matches!(it.subject, Subject::Rung(_));
    let is_near = |it: &&Target| match down == 0.0 {
        true => it.subject.rung() == from.subject.rung(),
        false => is_rung(it) == is_rung(from) || (is_rung(it) && it.subject.rung() != from.subject.rung()),
    };
    let cost = |target: &'a Target| {
        let ([x, y], [from_x, from_y]) = (middle(target), middle(from));
        let (along, aside) =
            ((x - from_x) * across + (y - from_y) * down, ((x - from_x) * down).abs() + ((y - from_y) * across).abs());
        let is_off_line = down == 0.0 && (target.area[1][1] <= from.area[0][1] || from.area[1][1] <= target.area[0][1]);
        (along > 0.8).then_some((
            along + aside * if down == 0.0 { 3.0 } else { 0.3 } + if is_off_line { 100.0 } else { 0.0 },
            target,
        ))
    };
    let candidates =
        figure.targets().filter(|it| !matches!(it.subject, Subject::Question(_))).filter(is_near).filter_map(cost);
    candidates.min_by(|(one, _), (other, _)| one.total_cmp(other)).map(|(_, target)| target)
}
