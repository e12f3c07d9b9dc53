//! Which macro instance is in view, and the ways to another: breadcrumbs and the instance tree.

use eframe::egui::collapsing_header::CollapsingState;
use eframe::egui::{Align, Button, Id, Layout, RichText, ScrollArea, TextWrapMode, Ui};

use super::command::Command;
use super::search::Search;
use crate::circuit::{NodeId, Op};
use crate::compile::Program;
use crate::model::{Member, OpenBoxes, Unit};
use crate::source::SignalPath;
use crate::value::Name;
use crate::workbench::Workbench;

/// The tree lists this many elements of an array. Search reaches the rest.
const MOST_ELEMENTS: usize = 200;
/// The instances that are looked at to find one of a macro.
const SEARCH_EFFORT: usize = 50_000;
/// In a narrower one, the breadcrumbs get a row of their own.
const NARROWEST_BAR: f32 = 560.0;

#[derive(Default)]
pub struct Navigator {
    instance: SignalPath,
    pub search: Search,
    /// Whether the tree still has to open its way to the instance.
    has_moved: bool,
}

impl Navigator {
    pub fn instance(&self) -> &SignalPath {
        &self.instance
    }

    pub fn enter(&mut self, path: SignalPath) {
        (self.instance, self.has_moved) = (path, true);
    }

    /// Gives the box that was left.
    pub fn go_up(&mut self) -> Option<SignalPath> {
        let (outer, left) = self.instance.split_last()?;
        self.enter(outer);
        Some(left)
    }

    /// Goes to the macro in which a node is drawn, and gives the member there that holds it.
    pub fn reveal(&mut self, program: &Program, node: NodeId) -> Option<SignalPath> {
        let (instance, member) = place_of(program, node)?;
        self.enter(instance);
        Some(member)
    }

    /// While one cell of a grid is in view, operating another brings that one into view.
    pub fn follow(&self, program: &Program, node: NodeId) -> Option<Command> {
        let (inmost, _) = place_of(program, logic_behind(program, node))?;
        let segments = inmost.segments().take(self.instance.segments().count());
        let instance = segments.fold(SignalPath::TOP, |outer, segment| outer.join(&segment));
        (instance != self.instance && instance.names().eq(self.instance.names())).then_some(Command::Enter(instance))
    }

    /// Backs out of an instance that an edit has removed.
    pub fn keep_valid(&mut self, program: &Program) {
        while program.instance(&self.instance).is_none() && self.go_up().is_some() {}
    }

    /// The user is looking into the library boxes around the sheet in view, so explanations may too.
    pub fn open_boxes(&self) -> OpenBoxes {
        OpenBoxes::These(vec![self.instance.clone()])
    }

    pub fn bar(
        &mut self,
        ui: &mut Ui,
        workbench: &Workbench,
        is_picking: bool,
        shows_tree: bool,
        is_editing: bool,
        commands: &mut Vec<Command>,
    ) {
        let mut toggle = |ui: &mut Ui, label: &str, is_on: bool, hint: &str, command: Command| {
            commands
                .extend(ui.add(Button::new(label).selected(is_on)).on_hover_text(hint).clicked().then_some(command));
        };
        let (mut chosen, is_narrow) = (None, ui.available_width() < NARROWEST_BAR);
        let breadcrumbs = |ui: &mut Ui, instance: &SignalPath| {
            ScrollArea::horizontal().stick_to_right(true).show(ui, |ui| breadcrumbs(ui, workbench, instance)).inner
        };
        ui.horizontal(|ui| {
            toggle(ui, "Tree", shows_tree, "Show the instance tree", Command::ToggleTree);
            toggle(ui, "Draw", is_editing, "Edit the diagram and its panel", Command::ToggleEditing);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                toggle(ui, "Fit", false, "Fit the diagram into view", Command::Fit);
                toggle(
                    ui,
                    "Inspect",
                    is_picking,
                    "Then click a widget to see the logic behind it. Ctrl+click does the same.",
                    Command::Pick,
                );
                chosen = self.search.show(ui, workbench.engine().program(), ui.available_width().min(130.0));
                if !is_narrow {
                    let left = Layout::left_to_right(Align::Center);
                    chosen = ui.with_layout(left, |ui| breadcrumbs(ui, &self.instance)).inner.or(chosen.take());
                }
            });
        });
        if is_narrow && !self.instance.is_top() {
            chosen = ui.horizontal(|ui| breadcrumbs(ui, &self.instance)).inner.or(chosen);
        }
        commands.extend(chosen);
    }

    pub fn tree(&mut self, ui: &mut Ui, program: &Program, commands: &mut Vec<Command>) {
        ScrollArea::both().auto_shrink(false).show(ui, |ui| {
            ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);
            (ui.spacing_mut().indent, ui.spacing_mut().item_spacing.y, ui.spacing_mut().button_padding.y) =
                (14.0, 1.0, 1.0);
            self.branch(ui, &program.top, &SignalPath::TOP, program.name().as_str(), commands);
        });
        self.has_moved = false;
    }

    fn branch(&self, ui: &mut Ui, unit: &Unit, path: &SignalPath, name: &str, commands: &mut Vec<Command>) {
        let mut is_chosen = false;
        let mut label = |ui: &mut Ui| {
            let response = ui
                .selectable_label(*path == self.instance, name)
                .on_hover_text(format!("{}\n{}", unit.name, unit.help()).trim());
            is_chosen = response.clicked();
            if self.has_moved && *path == self.instance {
                response.scroll_to_me(None);
            }
        };
        if unit.members.iter().any(holds_macros) {
            self.fold(ui, path).show_header(ui, label).body(|ui| {
                unit.members
                    .iter()
                    .filter(|member| holds_macros(member))
                    .for_each(|member| self.member(ui, member, path, commands));
            });
        } else {
            ui.horizontal(|ui| {
                ui.add_space(ui.spacing().indent);
                label(ui);
            });
        }
        commands.extend(is_chosen.then(|| Command::Enter(path.clone())));
    }

    fn member(&self, ui: &mut Ui, member: &Member, outer: &SignalPath, commands: &mut Vec<Command>) {
        let mut elements = |ui: &mut Ui| {
            for (position, instance) in member.instances.iter().enumerate().take(MOST_ELEMENTS) {
                let name = member.element_path(&SignalPath::TOP, position);
                self.branch(ui, &instance.unit, &outer.join(&name), &name.to_string(), commands);
            }
            if member.instances.len() > MOST_ELEMENTS {
                ui.weak(format!("and {} more; search by path", member.instances.len() - MOST_ELEMENTS));
            }
        };
        if member.dimensions.is_empty() {
            return elements(ui);
        }
        let path = outer.child(&member.name);
        let title = RichText::new(format!("{} ({})", member.name, member.instances.len())).weak();
        self.fold(ui, &path).show_header(ui, |ui| ui.label(title)).body(elements);
    }

    /// The state of a branch, opened if the view has just moved to somewhere inside it.
    fn fold(&self, ui: &Ui, path: &SignalPath) -> CollapsingState {
        let mut state = CollapsingState::load_with_default_open(ui.ctx(), Id::unique(("tree", path)), path.is_top());
        if self.has_moved && self.instance.starts_with(path) && self.instance != *path {
            state.set_open(true);
        }
        state
    }
}

fn breadcrumbs(ui: &mut Ui, workbench: &Workbench, instance: &SignalPath) -> Option<Command> {
    ui.spacing_mut().item_spacing.x = 0.0;
    ui.spacing_mut().button_padding.x = 4.0;
    let crumb = |ui: &mut Ui, name: String| ui.add(Button::new(name).frame_when_inactive(false)).clicked();
    let mut path = SignalPath::TOP;
    let mut chosen = crumb(ui, workbench.name().as_str().to_owned()).then_some(Command::Enter(SignalPath::TOP));
    for segment in instance.segments() {
        ui.weak("/");
        path = path.join(&segment);
        if crumb(ui, segment.to_string()) {
            chosen = Some(Command::Enter(path.clone()));
        }
    }
    if let Some(inside) = workbench.engine().program().instance(instance).filter(|_| !instance.is_top()) {
        ui.weak(format!(" {}", inside.unit.name)).on_hover_text(inside.unit.help());
    }
    chosen
}

/// The path of the shallowest instance of a macro.
pub fn first_instance_of(program: &Program, block: &Name) -> Option<SignalPath> {
    let mut units = std::collections::VecDeque::from([(SignalPath::TOP, &*program.top)]);
    for _ in 0..SEARCH_EFFORT {
        let (path, unit) = units.pop_front()?;
        if unit.name == *block {
            return Some(path);
        }
        units.extend(
            unit.members
                .iter()
                .filter(|member| holds_macros(member))
                .map(|member| (member.element_path(&path, 0), &*member.instances[0].unit)),
        );
    }
    None
}

fn holds_macros(member: &Member) -> bool {
    member.instances.first().is_some_and(|instance| instance.unit.is_macro())
}

/// The box that best explains what a widget shows. A choice may only be passing on the value of an element of some
/// array, such as one cell of a field, and then it is that element which is of interest.
pub fn logic_behind(program: &Program, shown: NodeId) -> NodeId {
    let flow = &program.dataflow;
    let driver = flow.driver(shown);
    let choices = flow.operands(driver).skip(1).filter(|_| flow.node(driver).op == Op::Select);
    let arrays_around = |node: &NodeId| place_of(program, *node).map_or(0, |(instance, _)| instance.indices().count());
    choices.map(|choice| flow.driver(choice)).chain([driver]).max_by_key(arrays_around).unwrap_or(driver)
}

/// The macro instance and the member there that explain what a widget shows. A standard block counts as one box.
pub fn place_behind(program: &Program, shown: NodeId) -> Option<(SignalPath, SignalPath)> {
    let site = program.top.site(logic_behind(program, shown));
    let is_sheet = |unit: &Unit| unit.is_macro() && !program.workspace.is_standard(unit);
    let depth = site.places.iter().rposition(|place| is_sheet(place.unit))?;
    Some((site.instance_path(depth), site.places[depth].path_in(&SignalPath::TOP)))
}

/// The innermost macro instance around a node, and the member there that holds it.
pub fn place_of(program: &Program, node: NodeId) -> Option<(SignalPath, SignalPath)> {
    let site = program.top.site(node);
    let depth = site.places.iter().rposition(|place| place.unit.is_macro())?;
    Some((site.instance_path(depth), site.places[depth].path_in(&SignalPath::TOP)))
}
