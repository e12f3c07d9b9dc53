//! Choosing a widget from a list, and then the signal for it.

use eframe::egui::{Id, Label, Popup, PopupCloseBehavior, Pos2, Ui};

use super::PanelCommand;
use super::stage::Stage;
use crate::editing::{Edit, PictureUse, Refusal, Signal, WidgetOffer, WidgetPath, WidgetPlace, rank, widget_offers};
use crate::model::panel::{WIDGETS, WidgetKind};
use crate::ui::command::Command;
use crate::ui::editor::search::{Choice, Listed, SearchList};
use crate::ui::editor::{EditContext, Editor};

pub struct Adding {
    /// Where its popup is.
    at: Pos2,
    step: Step,
}

enum Step {
    /// The new widget goes in or beside `near`, and at `pos` if there is one.
    Widget { list: SearchList<WidgetOffer>, near: WidgetPath, pos: Option<Pos2> },
    /// Each choice is a finished edit.
    Edit { question: String, list: SearchList<Choice<Edit>> },
}

impl Adding {
    pub fn new(stage: &Stage, near: WidgetPath, pos: Option<Pos2>, at: Pos2, query: String) -> Self {
        let list = SearchList::new(widget_offers(stage.block, &stage.root), query).with_help(help);
        Self { at, step: Step::Widget { list, near, pos } }
    }

    /// Offers each other kind of widget that could show the signal of the one at `path`.
    pub fn replacing(stage: &Stage, editing: &EditContext, path: &WidgetPath, at: Pos2) -> Self {
        let signals = stage.block.signals_for(editing.program, path);
        let bound = stage.block.bound_signals(path, &signals);
        let choice = |offer: WidgetOffer| {
            let edit = stage.block.shown_as(path, &offer, &bound).filter(|_| offer.container().is_none())?;
            Some(Choice::new(&offer.title, offer.library.as_deref().unwrap_or_default(), edit))
        };
        let choices: Vec<_> = widget_offers(stage.block, &stage.root).into_iter().filter_map(choice).collect();
        let question = if choices.is_empty() { "It has no signal for another widget to show." } else { "Show it as:" };
        Self { at, step: Step::Edit { question: question.to_owned(), list: SearchList::new(choices, String::new()) } }
    }
}

/// Where a widget of this kind goes. A pen goes into the nearest trend, and a page among the nearest pages.
fn place_for(stage: &Stage, offer: &WidgetOffer, near: &WidgetPath, pos: Option<Pos2>) -> Result<WidgetPlace, Refusal> {
    let Some(kind) = offer.container() else { return Ok(stage.place_by(near, pos)) };
    let container = near.outwards().find(|path| stage.block.widget_kind(path) == Some(kind)).ok_or_else(|| {
        Refusal::NeedsContainer(offer.title.clone(), WIDGETS.iter().find(|it| it.kind == kind).map_or("", |it| it.name))
    })?;
    Ok(WidgetPlace { path: container.child(stage.block.children(&container).len()), at: None })
}

fn signal_step(signals: Vec<Signal>, offer: &WidgetOffer, place: &WidgetPlace) -> Step {
    let edit = |signal| Edit::AddWidget { new: offer.widget(signal), place: place.clone() };
    let mut choices = Vec::new();
    for signal in signals.iter().filter(|signal| offer.fits(signal)) {
        if !signal.dimensions.is_empty() {
            choices.push(Choice::new(&signal.path.to_string(), "one for each", edit(Some(signal))));
        }
        for one in signal.elements() {
            let edit = Edit::AddWidget { new: offer.widget(Some(&one)), place: place.clone() };
            choices.push(Choice::new(&one.path.to_string(), &one.description(), edit));
        }
    }
    if !offer.needs_signal() {
        choices.insert(0, Choice::new("No signal", "", edit(None)));
    }
    let question = match choices.is_empty() {
        true => format!("No signal fits a {} yet, so add one on the sheet first. {}", offer.title, offer.help),
        false => format!("The signal for the {}:", offer.title),
    };
    Step::Edit { question, list: SearchList::new(choices, String::new()) }
}

impl Editor {
    pub(super) fn show_adding(&mut self, ui: &Ui, editing: &EditContext, commands: &mut Vec<Command>) {
        let Some(Adding { at, mut step }) = self.arranger.adding.take() else { return };
        let Some(stage) = self.arranger.stage(editing) else { return };
        let (mut is_open, mut offer, mut edit) = (true, None, None);
        let popup =
            Popup::new(Id::unique(("adding", std::mem::discriminant(&step))), ui.ctx().clone(), at, ui.layer_id());
        popup.close_behavior(PopupCloseBehavior::CloseOnClickOutside).open_bool(&mut is_open).show(
            |ui| match &mut step {
                Step::Widget { list, near, pos } => {
                    offer =
                        list.show(ui, "Search the widgets").map(|it| (it.clone(), place_for(&stage, it, near, *pos)));
                }
                Step::Edit { question, list } => {
                    ui.set_max_width(270.0);
                    ui.add(Label::new(&*question).wrap());
                    edit = list.show(ui, "Search").map(|choice| choice.value.clone());
                }
            },
        );
        match offer {
            Some((_, Err(refusal))) => self.refusal = Some(refusal),
            Some((offer, Ok(place))) if offer.kind() == WidgetKind::Image => {
                self.arranger.wanted = Some(PanelCommand::AskForPicture(PictureUse::New(place)));
            }
            Some((offer, Ok(place))) if offer.takes_signal() => {
                let step = signal_step(stage.block.signals_for(editing.program, &place.path), &offer, &place);
                self.arranger.adding = Some(Adding { at, step });
            }
            Some((offer, Ok(place))) => edit = Some(Edit::AddWidget { new: offer.widget(None), place }),
            None if is_open && edit.is_none() => self.arranger.adding = Some(Adding { at, step }),
            None => {}
        }
        commands.extend(edit.map(Command::EditPanel));
    }
}

impl Listed for WidgetOffer {
    fn name(&self) -> &str {
        &self.title
    }

    fn detail(&self) -> &str {
        if self.kind() == WidgetKind::Symbol { "symbol" } else { "" }
    }

    fn rank(&self, query: &str) -> Option<usize> {
        rank(query, &self.title, std::iter::empty(), &self.help)
    }
}

fn help(ui: &mut Ui, offer: &WidgetOffer) {
    if let Some(library) = &offer.library {
        ui.weak(format!("use \"{library}\""));
    }
    ui.add(Label::new(offer.help.replace('\n', " ").replace('`', "")).wrap());
}
