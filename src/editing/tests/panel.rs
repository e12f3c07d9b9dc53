//! Building a panel: widgets, their signals, and pictures.

use super::*;
use crate::model::panel::{Property, WidgetKind};

const PLANT: &str = "use \"process/equipment\"

type Choice = enum { Hand, Off, Auto }

diagram Plant {
    command press[r < 2][c < 3]
    in  stop: BOOL
    in  level: REAL
    in  limit: TIME
    in  choice: Choice
    out lit[r < 2][c < 3] = TOGGLE(press[r][c])

    pump = Motor()

    panel {
        canvas(width: 300, height: 300)
    }
}
";

fn widget(steps: &[usize]) -> WidgetPath {
    WidgetPath { symbol: None, steps: steps.to_vec() }
}

fn picture(name: &str, colour: &str) -> PictureSource {
    let svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 8 8\"><circle r=\"4\" fill=\"{colour}\"/></svg>"
    );
    PictureSource::File { name: name.into(), bytes: svg.as_bytes().into() }
}

impl Desk {
    fn signals(&self) -> Vec<Signal> {
        Signal::all_in(&self.program())
    }

    fn signal(&self, path: &str) -> Signal {
        self.signals().into_iter().find(|signal| signal.path.to_string() == path).unwrap()
    }

    fn offer(&self, title: &str) -> WidgetOffer {
        widget_offers(self.edited(), &widget(&[])).into_iter().find(|offer| offer.title == title).unwrap()
    }

    fn end_of(&self, container: &[usize]) -> WidgetPlace {
        let container = widget(container);
        WidgetPlace { path: container.child(self.edited().children(&container).len()), at: None }
    }

    #[track_caller]
    fn add(&mut self, offer: &WidgetOffer, signal: &str) -> &str {
        self.apply(Edit::AddWidget { new: offer.widget(Some(&self.signal(signal))), place: self.end_of(&[0]) })
    }
}

#[test]
fn every_widget_and_symbol_that_is_offered_compiles_with_the_first_signal_that_fits() {
    let mut desk = Desk::of(PLANT);
    let mut signals = desk.signals();
    signals.retain(|signal| signal.dimensions.is_empty());
    signals.extend(desk.signal("press[*][*]").elements());
    let offers = widget_offers(desk.edited(), &widget(&[]));
    assert!(["Tank", "trend", "alarm_list"].iter().all(|title| offers.iter().any(|offer| offer.title == *title)));
    for title in ["trend", "pages"] {
        desk.apply(Edit::AddWidget { new: desk.offer(title).widget(None), place: desk.end_of(&[]) });
    }
    for offer in offers.iter().filter(|offer| offer.kind() != WidgetKind::Image) {
        let container = (1..3).find(|at| desk.edited().widget_kind(&widget(&[*at])) == offer.container());
        let new = offer.widget(signals.iter().find(|signal| offer.fits(signal)));
        let outcome =
            desk.try_apply(Edit::AddWidget { new: new.clone(), place: desk.end_of(&[container.unwrap_or(0)]) });
        assert!(outcome.is_ok() && desk.compiles(), "{}: {outcome:?}", new.text);
        desk.document.undo();
    }
}

#[test]
fn a_signal_gets_the_widget_that_suits_it() {
    for (signal, written) in
        [("choice", "selector(\"Choice\", choice)"), ("limit", "entry(\"Limit\", limit)"), ("pump", "faceplate(pump)")]
    {
        let mut desk = Desk::of(PLANT);
        let offer = WidgetOffer::fitting(desk.edited(), &desk.signal(signal));
        assert!(desk.add(&offer, signal).contains(written), "{}", desk.text());
    }
}

#[test]
fn a_normally_closed_button_makes_its_input_start_true() {
    let mut desk = Desk::of(PLANT);
    let text = desk.add(&desk.offer("button, normally closed"), "stop");
    assert!(text.contains("stop: BOOL = TRUE") && text.contains("(\"Stop\", stop, normally: \"closed\")"), "{text}");
}

#[test]
fn a_widget_becomes_another_kind_and_keeps_its_signal_caption_and_place() {
    let mut desk = Desk::of(PLANT);
    let new = NewWidget { text: "readout(\"Wet well\", level)".into(), library: None };
    desk.apply(Edit::AddWidget { new, place: WidgetPlace { at: Some([5.0, 10.0]), ..desk.end_of(&[0]) } });
    let path = widget(&[0, 0]);
    let bound = desk.edited().bound_signals(&path, &desk.signals());
    assert_eq!(desk.edited().shown_as(&path, &desk.offer("lamp"), &bound), None);
    let edit = desk.edited().shown_as(&path, &desk.offer("Tank"), &bound).unwrap();
    assert!(desk.apply(edit).contains("Tank(x: 5, y: 10, tag: \"Wet well\", level: level)"), "{}", desk.text());
}

#[test]
fn an_array_becomes_a_grid_whose_cells_show_a_second_array_in_pictures() {
    let mut desk = Desk::of(PLANT);
    let offer = WidgetOffer::fitting(desk.edited(), &desk.signal("press[*][*]"));
    assert!(desk.add(&offer, "press[*][*]").contains("button[r < 2][c < 3](\"\", press[r][c],"), "{}", desk.text());
    let cell = widget(&[0, 0, 0]);
    desk.apply(desk.edited().dropped_on(&cell, &desk.signal("lit[*][*]")).unwrap());
    for source in [picture("off", "grey"), picture("on", "gold")] {
        desk.apply(Edit::ShowPicture { source, used: PictureUse::In(cell.clone(), usize::MAX) });
    }
    let written = [Property::Pictures, Property::Choice, Property::Press];
    let written = written.map(|property| desk.edited().setting_of(&cell, property).unwrap().source);
    assert_eq!(written, ["[\"off\", \"on\"]", "lit[r][c]", "press[r][c]"]);
    assert_eq!(desk.program().panel.children[0].children[0].children.len(), 6);
}

#[test]
fn a_picture_is_stored_once_and_another_of_its_name_gets_a_number() {
    let mut desk = Desk::of(PLANT);
    for colour in ["red", "red", "blue"] {
        desk.apply(Edit::ShowPicture { source: picture("dot", colour), used: PictureUse::New(desk.end_of(&[0])) });
    }
    assert_eq!(desk.edited().pictures_in_sight(&widget(&[])), [Name::new("dot"), Name::new("dot 2")]);
    assert_eq!(desk.text().matches("image(\"dot\",").count(), 2);
}

#[test]
fn a_file_that_is_no_picture_is_refused_by_its_name() {
    let mut desk = Desk::of(PLANT);
    let source = PictureSource::File { name: "notes".into(), bytes: b"plain words".as_slice().into() };
    let refusal = desk.try_apply(Edit::ShowPicture { source, used: PictureUse::New(desk.end_of(&[0])) }).unwrap_err();
    assert!(refusal.to_string().contains("\"notes\"") && desk.text() == PLANT, "{refusal}");
}

#[test]
fn a_picture_stands_in_for_the_shapes_of_a_library_s_symbol_and_is_saved_with_the_diagram() {
    let mut desk = Desk::of("use \"process/symbols\"\ndiagram D { panel { Tank(\"T\", 50.0) } }");
    let symbol = desk.edited().symbol_of(desk.edited().element(&widget(&[0])).unwrap());
    let root = WidgetPath { symbol, steps: Vec::new() };
    desk.apply(Edit::ShowPicture { source: picture("vat", "teal"), used: PictureUse::In(root, 0) });
    let folder = tempfile::tempdir().unwrap();
    desk.document.save_as(&folder.path().join("plant.fbd")).unwrap();
    let saved = Desk::open(folder.path().join("plant.fbd")).program();
    let (tank, _) = saved.panel.children[0].picture.as_ref().unwrap();
    assert_eq!(Vec::from_iter(tank.shapes.iter().map(|shape| shape.kind)), [WidgetKind::Image]);
}
