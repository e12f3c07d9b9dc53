use super::*;
use crate::host::Host;
use crate::model::panel::Contact;
use crate::source::SignalPath;
use crate::value::Value;
use crate::workbench::{ContactChoice, Export};

const CONVEYOR: &str = "/work/conveyor.fbd";
const LOGIC: &str = "diagram Conveyor {
    in  start: BOOL
    in  stop: BOOL
    in  jog: BOOL
    out has_stopped = SR(S1: not stop, R: FALSE)
}
";

fn conveyor(text: &str) -> (&'static MemoryHost, Workbench) {
    let host = host();
    host.put(CONVEYOR, text);
    (host, open(host, CONVEYOR))
}

fn store(host: &MemoryHost) -> String {
    host.list(Path::new("/data/contacts")).unwrap()[0].display().to_string()
}

impl Workbench {
    fn choose(&mut self, input: &str, contact: Contact) {
        let program = self.engine().program().clone();
        let input = program.target(input).unwrap().path;
        let works_it = |widget: &&_| self.contacts().of(widget).is_some_and(|(its, _)| its.path == input);
        let widget = program.panel.all().find(works_it).unwrap().span;
        self.choose_contact(&ContactChoice { widget, input, contact });
    }

    fn set(&mut self, input: &str, value: bool) {
        let input = self.engine().program().target(input).unwrap();
        self.runner.session.push(Action::new(ActionKind::Set, input, Some(Value::boolean(value))).unwrap());
        self.runner.step();
    }

    fn holds(&self, condition: &str) -> bool {
        self.engine().program().probe(condition).unwrap().is_true(self.engine())
    }
}

#[test]
fn a_chosen_button_is_remembered_and_is_at_rest_from_the_first_scan() {
    let (host, mut workbench) = conveyor(LOGIC);
    workbench.choose("stop", Contact::NormallyClosed);
    workbench.runner.step();
    assert!(workbench.holds("stop and has_stopped"));
    assert!(!workbench.document.has_changes());

    workbench.restart();
    assert!(workbench.holds("stop and not has_stopped"));
    assert!(open(host, CONVEYOR).holds("stop and not has_stopped"));

    host.put("/work/other.fbd", LOGIC);
    assert!(open(host, "/work/other.fbd").holds("not stop"));
}

#[test]
fn the_choices_are_stored_as_the_sample_is() {
    let (host, mut workbench) = conveyor(LOGIC);
    workbench.choose("start", Contact::NormallyOpen);
    workbench.choose("stop", Contact::NormallyClosed);
    workbench.choose("jog", Contact::Switch);
    assert_eq!(host.text(&store(host)), include_str!("../../../tests/formats/contacts-1.json"));
    assert_eq!(open(host, CONVEYOR).contacts(), workbench.contacts());
}

#[test]
fn a_damaged_store_is_reported_and_left_as_it_is() {
    let (host, mut workbench) = conveyor(LOGIC);
    workbench.choose("stop", Contact::NormallyClosed);
    host.put(&store(host), "{");

    let mut workbench = open(host, CONVEYOR);
    workbench.choose("start", Contact::NormallyOpen);
    assert!(workbench.problems()[0].to_string().contains("is not remembered"));
    assert_eq!((host.text(&store(host)).as_str(), workbench.contacts().0.len()), ("{", 1));
}

#[test]
fn a_widget_of_the_users_own_panel_is_changed_in_the_text() {
    let (_, mut workbench) = conveyor(&LOGIC.replace("}", "panel { switch(\"Stop\", stop) }\n}"));
    workbench.choose("stop", Contact::NormallyClosed);
    workbench.runner.step();
    assert!(workbench.document.main().text.contains("button(\"Stop\", stop, normally: \"closed\")"));
    assert!(workbench.holds("stop") && workbench.contacts().0.is_empty());
}

#[test]
fn a_recording_replays_its_presses_where_no_button_was_chosen() {
    let (host, mut workbench) = conveyor(LOGIC);
    workbench.choose("stop", Contact::NormallyClosed);
    workbench.restart();
    workbench.set("stop", false);
    workbench.set("stop", true);
    workbench.export(Export::Recording, Path::new("/work/run.jsonl"), None, &SignalPath::TOP);
    workbench.settle();

    let (other_host, mut other) = conveyor(LOGIC);
    other_host.put("/work/run.jsonl", &host.text("/work/run.jsonl"));
    other.replay_to_the_end("/work/run.jsonl");
    let stop_in = |scan| {
        other.runner.session.seek(scan);
        other.holds("stop")
    };
    assert_eq!([0, 1, 2].map(stop_in), [true, false, true]);
}

#[test]
fn going_on_from_a_scan_in_which_a_button_was_down_lets_it_go() {
    let (_, mut workbench) = conveyor(LOGIC);
    workbench.choose("start", Contact::NormallyOpen);
    workbench.set("start", true);
    workbench.set("start", false);
    workbench.runner.session.seek(1);
    assert!(workbench.holds("start"));
    workbench.runner.resume();
    workbench.runner.step();
    assert!(workbench.holds("not start"));
}
