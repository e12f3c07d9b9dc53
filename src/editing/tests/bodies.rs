//! Drawing rungs and charts.

use super::*;
use crate::drawing::figure::{Figure, Subject};
use crate::iec::BodyLanguage;
use crate::model::network::Modifiers;

fn contact(name: &str) -> NewElement {
    NewElement::Contact(name.into(), Modifiers::default())
}

fn coil(name: &str) -> NewElement {
    NewElement::Coil(name.into(), Modifiers::default())
}

impl Desk {
    fn drawing(language: BodyLanguage) -> Self {
        let mut desk = Self::with(Document::new(&Desktop));
        desk.apply(Edit::SetLanguage(language));
        desk
    }

    #[track_caller]
    fn draw(&mut self, subject: Subject, edit: RungEdit) -> Subject {
        self.document.edit_body(&self.view, &BodyEdit::Rung(subject, edit)).unwrap().unwrap()
    }

    #[track_caller]
    fn chart(&mut self, subject: Subject, edit: ChartEdit) -> Subject {
        self.document.edit_body(&self.view, &BodyEdit::Chart(subject, edit)).unwrap().unwrap()
    }

    /// Its words, with single spaces between them.
    fn body(&mut self) -> String {
        self.document.compile();
        self.program();
        let inside = self.text().rsplit_once('{').unwrap().1.split('}').next().unwrap();
        inside.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn new_box(&self, name: &str) -> NewElement {
        NewElement::Box(
            box_offers(self.document.draft(), &self.view.unit.name).into_iter().find(|it| it.name.is(name)).unwrap(),
        )
    }
}

#[test]
fn variables_are_declared_as_they_are_drawn_and_go_with_their_last_use() {
    let mut desk = Desk::drawing(BodyLanguage::Ladder);
    let start = desk.draw(Subject::Rung(0), RungEdit::Insert(contact("start")));
    desk.draw(start, RungEdit::Branch(contact("motor"), None));
    let typo = desk.draw(Subject::Rung(0), RungEdit::Insert(contact("level > 2.5 AND stpo")));
    desk.draw(typo, RungEdit::Insert(coil("motor")));
    desk.draw(typo, RungEdit::SetText("level > 2.5".into()));
    let expected = "VAR_INPUT start : BOOL; level : REAL; END_VAR VAR_OUTPUT motor : BOOL; END_VAR RUNG <[start] | [motor]> [level > 2.5] (motor);";
    assert_eq!(desk.body(), expected);
}

#[test]
fn a_branch_goes_round_a_stretch_and_goes_with_its_last_element() {
    let mut desk = Desk::drawing(BodyLanguage::Ladder);
    [contact("a"), contact("b"), coil("x"), coil("y"), contact("c")]
        .into_iter()
        .for_each(|it| _ = desk.draw(Subject::Rung(0), RungEdit::Insert(it)));
    let added = desk.draw(Subject::Element(0, 0), RungEdit::Branch(contact("d"), Some(1)));
    assert!(desk.body().ends_with("RUNG <[a] [b] | [d]> [c] <(x) | (y)>;"), "{}", desk.text());
    desk.draw(added, RungEdit::Delete);
    assert!(desk.body().ends_with("RUNG [a] [b] [c] <(x) | (y)>;") && !desk.text().contains("d :"));
}

#[test]
fn a_box_gets_an_instance_and_its_pins_take_values_and_lines() {
    let mut desk = Desk::drawing(BodyLanguage::Ladder);
    desk.draw(Subject::Rung(0), RungEdit::Insert(desk.new_box("CTU")));
    desk.draw(Subject::Pin(0, 0, 1), RungEdit::Insert(contact("clear")));
    desk.draw(Subject::Pin(0, 0, 4), RungEdit::SetPin("parts".into(), "INT".into()));
    desk.draw(Subject::Element(0, 0), RungEdit::SetText("batch".into()));
    let expected = "VAR_OUTPUT parts : INT; END_VAR VAR batch : CTU; END_VAR RUNG CTU batch(-CU, R := <[clear]>, PV := 10, Q-, CV => parts);";
    assert!(desk.body().ends_with(expected), "{}", desk.text());
}

#[test]
fn an_edit_leaves_the_other_lines_and_what_a_test_names_alone() {
    let text = "diagram Main {\r\n    ladder {\r\n        VAR_INPUT a, b : BOOL; END_VAR VAR_OUTPUT x : BOOL; END_VAR\r\n        RUNG   [a](x); // kept\r\n        \
                RUNG [b] (* why *) (S x);\r\n    }\r\n    test \"t\" { set b = TRUE }\r\n}\r\n";
    let mut desk = Desk::of(text);
    desk.draw(Subject::Element(1, 0), RungEdit::SetText("a".into()));
    assert_eq!(desk.text(), text.replace("RUNG [b] (* why *)", "// why\r\n        RUNG [a]"));
    let refused =
        desk.document.edit_body(&desk.view, &BodyEdit::Rung(Subject::Rung(0), RungEdit::Insert(contact("a +"))));
    assert!(matches!(refused, Err(Refusal::NewError(_))));
    desk.document.undo();
    assert_eq!(desk.text(), text);
}

#[test]
fn steps_branches_and_actions_are_added_renamed_and_deleted() {
    let mut desk = Desk::drawing(BodyLanguage::Chart);
    let fill = desk.chart(Subject::Step(0), ChartEdit::AddStep("Fill".into()));
    let count = desk.chart(fill, ChartEdit::AddAction("n := n + 1".into()));
    desk.chart(count, ChartEdit::SetText("Count".into()));
    desk.chart(fill, ChartEdit::AddParallel("Heat".into()));
    let abort = desk.chart(Subject::Step(0), ChartEdit::AddTransition("Alarm".into()));
    desk.chart(abort, ChartEdit::SetText("Fill.T > T#1s AND hot".into()));
    desk.chart(Subject::Step(2), ChartEdit::SetText("Pour".into()));
    let body = desk.body();
    for part in [
        "VAR_INPUT hot : BOOL; END_VAR VAR_OUTPUT n : INT; END_VAR INITIAL_STEP",
        "(PRIORITY := 1) FROM Idle TO (Pour, Heat) := FALSE;",
        "(PRIORITY := 2) FROM Idle TO Alarm := Pour.T > T#1s AND hot;",
        "STEP Pour: Count(N); END_STEP TRANSITION FROM (Pour, Heat) TO Idle",
        "ACTION Count: n := n + 1; END_ACTION",
    ] {
        assert!(body.contains(part), "{part} is not in {}", desk.text());
    }
    desk.chart(Subject::Step(1), ChartEdit::Delete);
    desk.chart(Subject::Step(1), ChartEdit::Delete);
    let expected = "INITIAL_STEP Idle: END_STEP TRANSITION (PRIORITY := 1) FROM Idle TO Heat := FALSE; END_TRANSITION \
                    TRANSITION FROM Heat TO Idle := FALSE; END_TRANSITION STEP Heat: END_STEP";
    assert_eq!(desk.body(), expected);
}

#[test]
fn any_edits_give_a_body_that_compiles_and_can_all_be_undone() {
    for (seed, language) in (0..40).zip([BodyLanguage::Ladder, BodyLanguage::Chart].into_iter().cycle()) {
        let (mut desk, mut random) = (Desk::drawing(language), fastrand::Rng::with_seed(seed));
        let first = desk.text().to_owned();
        for count in 0..40 {
            let drawing = desk.document.written_body(&desk.view).unwrap().pou.drawing.clone();
            let figure = drawing
                .chart
                .map_or_else(|| Figure::of_rungs(&drawing.rungs, None, 40.0), |it| Figure::of_chart(&it, None));
            let subject = random.choice(figure.targets().collect::<Vec<_>>()).unwrap().subject;
            let (name, step) = (random.choice(["a", "b", "c"]).unwrap(), format!("s{}", random.usize(..=count)));
            let in_rung = [
                RungEdit::Insert(contact(name)),
                RungEdit::Insert(coil(name)),
                RungEdit::Insert(desk.new_box("RS")),
                RungEdit::Branch(contact(name), Some(random.usize(..4))),
                RungEdit::AddRung,
                RungEdit::Move(random.bool()),
                RungEdit::Delete,
            ];
            let in_chart = [
                ChartEdit::AddStep(step.clone()),
                ChartEdit::AddParallel(step.clone()),
                ChartEdit::AddTransition(step),
                ChartEdit::AddAction(name.into()),
                ChartEdit::AddAction("n := n + 1".into()),
                ChartEdit::Delete,
            ];
            let edit = match language {
                BodyLanguage::Ladder => BodyEdit::Rung(subject, random.choice(in_rung).unwrap()),
                _ => BodyEdit::Chart(subject, random.choice(in_chart).unwrap()),
            };
            let outcome = desk.document.edit_body(&desk.view, &edit);
            assert!(
                !matches!(outcome, Err(Refusal::NewError(_) | Refusal::CannotBeWritten)),
                "{edit:?}: {outcome:?} in {}",
                desk.text()
            );
        }
        desk.body();
        while desk.text() != first {
            assert!(desk.document.can_undo());
            desk.document.undo();
        }
    }
}
