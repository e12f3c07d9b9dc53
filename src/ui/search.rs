//! Finding a signal or a box by a part of its path, or boxes by their type.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use eframe::egui::{Button, Key, Popup, PopupCloseBehavior, RichText, ScrollArea, TextEdit, TextWrapMode, Ui};

use super::command::Command;
use crate::compile::Program;
use crate::model::{Member, Unit};
use crate::source::SignalPath;
use crate::value::Name;

const MOST_MATCHES: usize = 50;
/// The members that one search looks at.
const EFFORT: usize = 50_000;

#[derive(Default)]
pub struct Search {
    query: String,
    wants_focus: bool,
    found: Vec<Match>,
    /// The query and the program that `found` is for.
    searched: (String, Weak<Program>),
}

struct Match {
    path: SignalPath,
    /// Its type, if it is a box.
    block: Option<Name>,
    command: Command,
}

impl Search {
    pub fn focus(&mut self) {
        self.wants_focus = true;
    }

    pub fn show(&mut self, ui: &mut Ui, program: &Arc<Program>, width: f32) -> Option<Command> {
        let field = ui.add(TextEdit::singleline(&mut self.query).hint_text("Find a name or type").desired_width(width));
        ui.ctx().accesskit_node_builder(field.id, |node| node.set_label("Search"));
        if std::mem::take(&mut self.wants_focus) {
            field.request_focus();
        }
        let query = self.query.trim();
        if query.is_empty() {
            return None;
        }
        if self.searched.0 != query || self.searched.1.as_ptr() != Arc::as_ptr(program) {
            (self.found, self.searched) = (matches(program, query), (query.to_owned(), Arc::downgrade(program)));
        }
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        let (mut chosen, mut is_open) = (self.found.first().filter(|_| is_entered), !is_entered);
        let closing =
            if field.hovered() { PopupCloseBehavior::IgnoreClicks } else { PopupCloseBehavior::CloseOnClickOutside };
        Popup::from_response(&field).open_bool(&mut is_open).close_behavior(closing).show(|ui| {
            ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);
            chosen = list(ui, &self.found).or(chosen);
        });
        if chosen.is_some() || !is_open {
            self.query.clear();
        }
        chosen.map(|it| it.command.clone())
    }
}

fn list<'a>(ui: &mut Ui, found: &'a [Match]) -> Option<&'a Match> {
    let (mut chosen, height) = (None, ui.ctx().content_rect().height() / 2.0);
    ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for each in found {
            let block = RichText::new(each.block.as_ref().map_or("", Name::as_str)).weak();
            if ui.add(Button::new((each.path.to_string(), block)).frame_when_inactive(false)).clicked() {
                chosen = Some(each);
            }
        }
        if found.is_empty() {
            ui.weak("Nothing has such a name or type.");
        } else if found.len() == MOST_MATCHES {
            ui.weak("There may be more.");
        }
    });
    chosen
}

/// The query itself if it is a path, then the boxes of just that type, then the paths and the types that hold it. Each
/// of those has the shallowest first, and an array's first element stands for them all.
fn matches(program: &Program, query: &str) -> Vec<Match> {
    let typed = program.target(query).ok().map(|target| target.path).or_else(|| program.observer().path(query));
    let typed = typed.filter(|path| match_at(program, path).is_some());
    let (wanted, mut of_type, mut others) = (query.to_lowercase(), Vec::new(), Vec::new());
    let (mut units, mut effort) = (VecDeque::from([(SignalPath::TOP, &*program.top)]), 0..EFFORT);
    while let Some((outer, unit)) = units.pop_front() {
        let outer_length = outer.to_string().len();
        for member in unit.members.iter().filter(|member| !member.is_enable()).take_while(|_| effort.next().is_some()) {
            let (path, inner) = (member.element_path(&outer, 0), unit_of(member));
            let (text, block) = (path.to_string(), inner.map(|it| it.name.as_str().to_lowercase()).unwrap_or_default());
            // What matches only in the path of the macro around it has been found as that macro.
            let tail = &text[text.floor_char_boundary((outer_length + 1).saturating_sub(wanted.len()))..];
            if block == wanted {
                of_type.push(path.clone());
            } else if tail.to_lowercase().contains(&wanted) || block.contains(&wanted) {
                others.push(path.clone());
            }
            units.extend(inner.filter(|it| it.is_macro()).map(|it| (path, it)));
        }
    }
    let found = of_type.iter().chain(&others).filter(|path| typed.as_ref() != Some(path));
    typed.iter().chain(found).filter_map(|path| match_at(program, path)).take(MOST_MATCHES).collect()
}

fn unit_of(member: &Member) -> Option<&Unit> {
    member.instances.first().map(|instance| &*instance.unit)
}

/// One of the user's macros is gone into. Any other box is shown where it is placed.
fn match_at(program: &Program, path: &SignalPath) -> Option<Match> {
    let (Some(inside), Some((outer, member))) = (program.instance(path), path.split_last()) else {
        let command = Command::Reveal(program.target_at(path)?.nodes[0]);
        return Some(Match { path: path.clone(), block: None, command });
    };
    let is_own_macro = inside.unit.is_macro() && !inside.unit.is_library_block_in(&program.instance(&outer)?.unit);
    let command = if is_own_macro { Command::Enter(path.clone()) } else { Command::ShowMember(outer, member) };
    Some(Match { path: path.clone(), block: Some(inside.unit.name.clone()), command })
}
