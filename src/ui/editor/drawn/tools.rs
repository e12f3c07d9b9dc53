//! The tools for rungs and charts, as the tool bar, the context menu and the keys offer them.

use eframe::egui::{Event, Key};

use crate::drawing::figure::Subject;
use crate::editing::{BodyEdit, ChartEdit, NewElement, RungEdit, WrittenBody, box_offers};
use crate::model::network::{Edge, Latching, Modifiers, PinWire, Symbol};
use crate::ui::canvas::FigureKind;
use crate::ui::editor::EditContext;
use crate::ui::editor::prompt::BodyQuestion;
use Tool::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Contact,
    NegatedContact,
    RisingContact,
    FallingContact,
    ContactBefore,
    Branch,
    Coil,
    SetCoil,
    ResetCoil,
    AddBox,
    Jump,
    AddRung,
    Invert,
    MoveUp,
    MoveDown,
    AddStep,
    AddParallel,
    AddTransition,
    AddAction,
    Comment,
    Change,
    Delete,
}

/// What using a tool comes to.
pub enum Use {
    Edit(BodyEdit),
    /// With the text that the field starts with.
    Ask(BodyQuestion, String),
    ChooseBox,
}

const FOR_RUNGS: [Tool; 18] = [
    Contact,
    NegatedContact,
    Branch,
    Coil,
    SetCoil,
    ResetCoil,
    AddBox,
    AddRung,
    RisingContact,
    FallingContact,
    ContactBefore,
    Jump,
    Invert,
    MoveUp,
    MoveDown,
    Comment,
    Change,
    Delete,
];
const FOR_CHARTS: [Tool; 7] = [AddStep, AddTransition, AddParallel, AddAction, Comment, Change, Delete];

impl Tool {
    /// Its words, what its button says, and its key.
    fn texts(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Contact => ("Add a contact", "-| |-", "C"),
            NegatedContact => ("Add a normally closed contact", "-|/|-", "N"),
            RisingContact => ("Add a rising edge", "", "P"),
            FallingContact => ("Add a falling edge", "", "F"),
            ContactBefore => ("Add a contact before it", "", "I"),
            Branch => ("Add a branch around it", "Branch", "B"),
            Coil => ("Add a coil", "-( )-", "O"),
            SetCoil => ("Add a set coil", "(S)", "S"),
            ResetCoil => ("Add a reset coil", "(R)", "R"),
            AddBox => ("Add a box", "Box", "X"),
            Jump => ("Add a jump", "", "J"),
            AddRung => ("Add a rung below", "Rung", "+"),
            Invert => ("Invert", "", "/"),
            MoveUp => ("Move the rung up", "", "Ctrl+Up"),
            MoveDown => ("Move the rung down", "", "Ctrl+Down"),
            AddStep => ("Add a step after it", "Step", "S"),
            AddParallel => ("Add a parallel step", "Parallel", "P"),
            AddTransition => ("Add a transition to another step", "Transition", "T"),
            AddAction => ("Add an action", "Action", "A"),
            Comment => ("Comment", "", "#"),
            Change => ("Change the text", "", "Enter"),
            Delete => ("Delete", "", "Del"),
        }
    }

    pub fn label(self) -> &'static str {
        self.texts().0
    }

    pub fn sign(self) -> &'static str {
        self.texts().1
    }

    pub fn keys(self) -> &'static str {
        self.texts().2
    }

    fn all(kind: FigureKind) -> &'static [Self] {
        if kind == FigureKind::Chart { &FOR_CHARTS } else { &FOR_RUNGS }
    }

    pub fn on_bar(kind: FigureKind) -> impl Iterator<Item = &'static Self> {
        Self::all(kind).iter().filter(|tool| !tool.sign().is_empty())
    }

    pub fn in_menu(subject: Subject) -> impl Iterator<Item = &'static Self> {
        let needs_element = move |tool: &Self| {
            matches!(subject, Subject::Rung(_)) && [Branch, ContactBefore, Invert, Change].contains(tool)
        };
        Self::all(if subject.rung().is_some() { FigureKind::Ladder } else { FigureKind::Chart })
            .iter()
            .filter(move |tool| !needs_element(tool))
    }

    pub fn of_event(event: &Event, kind: FigureKind) -> Option<Self> {
        let keys = match event {
            Event::Text(letter) => letter,
            Event::Key { key, pressed: true, modifiers, .. } => match key {
                Key::Enter | Key::F2 => Change.keys(),
                Key::Delete | Key::Backspace => Delete.keys(),
                Key::Insert => AddRung.keys(),
                Key::ArrowUp if modifiers.command => MoveUp.keys(),
                Key::ArrowDown if modifiers.command => MoveDown.keys(),
                _ => return None,
            },
            _ => return None,
        };
        Self::all(kind).iter().copied().find(|tool| tool.keys().eq_ignore_ascii_case(keys))
    }

    /// `from` is the element at the far end of the selection.
    pub fn used_on(self, subject: Subject, from: Option<usize>, body: &WrittenBody, editing: &EditContext) -> Use {
        let ask = |label, choices, edit: Box<dyn Fn(String) -> BodyEdit>| BodyQuestion { label, choices, edit };
        let in_rung = |edit: Box<dyn Fn(String) -> RungEdit>| -> Box<dyn Fn(String) -> BodyEdit> {
            Box::new(move |text| BodyEdit::Rung(subject, edit(text)))
        };
        let in_chart = |label, choices, edit: fn(String) -> ChartEdit| {
            ask(label, choices, Box::new(move |text| BodyEdit::Chart(subject, edit(text))))
        };
        let add = |label, new: fn(String, Modifiers) -> NewElement, modifiers, edit: fn(NewElement) -> RungEdit| {
            Use::Ask(ask(label, truths(body), in_rung(Box::new(move |text| edit(new(text, modifiers))))), String::new())
        };
        let contact = |modifiers, edit| add("The contact's variable", NewElement::Contact, modifiers, edit);
        let (coil, plain) = (
            |modifiers| add("The coil's variable", NewElement::Coil, modifiers, RungEdit::Insert),
            Modifiers::default(),
        );
        let (symbol, rung_edit) =
            (body.element(subject).map(|it| &it.symbol), |edit| Use::Edit(BodyEdit::Rung(subject, edit)));
        let steps = || {
            body.pou.drawing.chart.iter().flat_map(|it| &it.steps).map(|step| step.name.as_str().to_owned()).collect()
        };
        let blank = |question| Use::Ask(question, String::new());
        match self {
            Contact => contact(plain, RungEdit::Insert),
            NegatedContact => contact(Modifiers::NEGATED, RungEdit::Insert),
            RisingContact => contact(Modifiers::of_edge(Edge::Rising), RungEdit::Insert),
            FallingContact => contact(Modifiers::of_edge(Edge::Falling), RungEdit::Insert),
            ContactBefore => contact(plain, RungEdit::InsertBefore),
            Branch if symbol.is_some_and(Symbol::is_output) => coil(plain),
            Branch => {
                let edit = in_rung(Box::new(move |text| RungEdit::Branch(NewElement::Contact(text, plain), from)));
                blank(ask("The variable of the branch's contact", truths(body), edit))
            }
            Coil => coil(plain),
            SetCoil => coil(Modifiers::of_latching(Latching::Set)),
            ResetCoil => coil(Modifiers::of_latching(Latching::Reset)),
            AddBox => Use::ChooseBox,
            Jump => {
                let labels = body
                    .pou
                    .drawing
                    .rungs
                    .iter()
                    .flat_map(|rung| &rung.label)
                    .map(|it| it.as_str().to_owned())
                    .collect();
                blank(ask(
                    "The label of a rung, or none to return",
                    labels,
                    in_rung(Box::new(|text| RungEdit::Insert(NewElement::Jump(text)))),
                ))
            }
            AddRung => rung_edit(RungEdit::AddRung),
            Invert => {
                let old = modifiers_of(subject, body).unwrap_or_default();
                rung_edit(RungEdit::SetModifiers(Modifiers { is_negated: !old.is_negated, ..old }))
            }
            MoveUp | MoveDown => rung_edit(RungEdit::Move(self == MoveDown)),
            AddStep => blank(in_chart("The new step's name", Vec::new(), ChartEdit::AddStep)),
            AddParallel => blank(in_chart("The parallel step's name", Vec::new(), ChartEdit::AddParallel)),
            AddTransition => {
                blank(in_chart("The step that it leads to, old or new", steps(), ChartEdit::AddTransition))
            }
            AddAction => {
                blank(in_chart("A BOOL variable, or statements such as n := n + 1", truths(body), ChartEdit::AddAction))
            }
            Comment => match (subject, subject.rung()) {
                (_, Some(rung)) => Change.used_on(Subject::Rung(rung), None, body, editing),
                (Subject::Step(step), _) if let Some(chart) = &body.pou.drawing.chart => Use::Ask(
                    in_chart("Comment", Vec::new(), ChartEdit::SetComment),
                    chart.steps[step].comment.replace('\n', " "),
                ),
                _ => blank(in_chart("A comment on the step", Vec::new(), ChartEdit::SetComment)),
            },
            Change => {
                let (label, text, edit) = main_text(subject, body, editing);
                let choices = if matches!(subject, Subject::Rung(_) | Subject::Step(_)) {
                    Vec::new()
                } else {
                    variables(body, |_| true)
                };
                Use::Ask(ask(label, choices, edit), text.replace('\n', " "))
            }
            Delete if subject.rung().is_some() => rung_edit(RungEdit::Delete),
            Delete => Use::Edit(BodyEdit::Chart(subject, ChartEdit::Delete)),
        }
    }
}

/// What the text on something is called, that text, and what changes it.
pub fn main_text(
    subject: Subject,
    body: &WrittenBody,
    editing: &EditContext,
) -> (&'static str, String, Box<dyn Fn(String) -> BodyEdit>) {
    let (drawing, symbol) = (&body.pou.drawing, body.element(subject).map(|it| &it.symbol));
    let chart = drawing.chart.as_ref();
    let (label, text) = match (subject, symbol) {
        (Subject::Pin(.., position), Some(Symbol::Box(call))) if let Some(pin) = call.pins().nth(position) => {
            let offers = box_offers(editing.document.draft(), &editing.view.unit.name);
            let ty = offers
                .iter()
                .find(|it| it.name == call.callee)
                .and_then(|it| it.type_of(&pin.name))
                .unwrap_or("INT")
                .to_owned();
            let text = if let PinWire::Text(text) = &pin.wire { text.clone() } else { String::new() };
            return (
                "A value or a variable",
                text,
                Box::new(move |text| BodyEdit::Rung(subject, RungEdit::SetPin(text, ty.clone()))),
            );
        }
        (_, Some(Symbol::Box(call))) => ("Instance", call.instance.as_ref().map(|it| it.as_str().to_owned())),
        (_, Some(Symbol::Jump(name) | Symbol::Connector(name) | Symbol::Continuation(name))) => {
            ("Name", Some(name.as_str().to_owned()))
        }
        (_, Some(symbol)) => ("Variable", symbol.operand().map(str::to_owned)),
        (Subject::Rung(rung), _) => ("Comment", drawing.rungs.get(rung).map(|it| it.comment.clone())),
        (Subject::Step(step), _) => ("Name", chart.and_then(|it| Some(it.steps.get(step)?.name.as_str().to_owned()))),
        (Subject::Association(step, at), _) => {
            ("Action", chart.and_then(|it| Some(it.steps.get(step)?.associations.get(at)?.action.as_str().to_owned())))
        }
        (Subject::Transition(at), _) => ("Condition", chart.and_then(|it| Some(it.transitions.get(at)?.condition()))),
        _ => ("Text", None),
    };
    let edit = move |text| match subject.rung() {
        Some(_) => BodyEdit::Rung(subject, RungEdit::SetText(text)),
        None => BodyEdit::Chart(subject, ChartEdit::SetText(text)),
    };
    (label, text.unwrap_or_default(), Box::new(edit))
}

pub fn modifiers_of(subject: Subject, body: &WrittenBody) -> Option<Modifiers> {
    match (subject, &body.element(subject)?.symbol) {
        (Subject::Pin(.., pin), Symbol::Box(call)) => call.pins().nth(pin).map(|pin| pin.modifiers),
        (_, Symbol::Contact(_, modifiers) | Symbol::Coil(_, modifiers) | Symbol::Write(_, modifiers)) => {
            Some(*modifiers)
        }
        _ => None,
    }
}

fn variables(body: &WrittenBody, is_wanted: fn(&str) -> bool) -> Vec<String> {
    let declared = body.declarations().filter(|(_, it)| is_wanted(&it.ty)).flat_map(|(_, it)| &it.names);
    declared.map(|name| name.as_str().to_owned()).collect()
}

/// The BOOL variables, and the Q of each timer or counter.
fn truths(body: &WrittenBody) -> Vec<String> {
    let instances =
        variables(body, |ty| ["TON", "TOF", "TP", "CTU", "CTD"].iter().any(|it| it.eq_ignore_ascii_case(ty)));
    variables(body, |ty| ty.eq_ignore_ascii_case("BOOL"))
        .into_iter()
        .chain(instances.into_iter().map(|it| it + ".Q"))
        .collect()
}
