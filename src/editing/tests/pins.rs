//! Constants, neighbours and enumerations at a pin, and finding a block to add.

use super::*;

const GRID: &str = "diagram Grid {
    command press[r < 3][c < 3]
    in  mode: BOOL
    out lit[r < 3][c < 3] = TOGGLE(hit[r][c])
    hit[r < 3][c < 3] = OR(press[r][c], press[r][c])
    late = TON(IN: mode, PT: T#1s)
    same = EQ(mode, mode)
}
";

fn feed(to: &str, text: &str) -> Edit {
    Edit::Feed { to: pin(to), text: text.into() }
}

fn neighbour(offset: [i32; 2], edge: Edge) -> Edit {
    Edit::Neighbour { to: pin("hit.IN2"), offset, edge }
}

#[test]
fn a_time_needs_no_prefix() {
    for (typed, written) in [("2s", "T#2s"), ("1m 30s", "T#1m30s"), ("T#5ms", "T#5ms")] {
        assert!(Desk::of(GRID).apply(feed("late.PT", typed)).contains(&format!("PT: {written})")), "{typed}");
    }
    assert!(Desk::of(GRID).try_apply(feed("late.PT", "2")).unwrap_err().to_string().contains("TIME"));
}

#[test]
fn a_long_constant_moves_no_other_box_and_is_one_step_to_undo() {
    let mut desk = Desk::of(GRID);
    let others = |desk: &Desk| {
        let mut places = Patch::new(desk.edited()).drawn_positions();
        places.retain(|(name, _)| !name.is("late"));
        places
    };
    let before = others(&desk);
    desk.apply(feed("late.PT", "1h 20m 30s 400ms"));
    assert_eq!(others(&desk), before);
    desk.document.undo();
    assert_eq!(desk.text(), GRID);
}

#[test]
fn a_pin_in_an_array_reads_a_neighbour_with_a_rule_for_the_edge() {
    let mut desk = Desk::of(GRID);
    for (offset, edge, written) in [
        ([-1, 0], Edge::Off, "press[r - 1][c] else FALSE"),
        ([0, 1], Edge::On, "press[r][c + 1] else TRUE"),
        ([1, -1], Edge::Wrap, "press[wrap r + 1][wrap c - 1]"),
        ([0, 0], Edge::Off, "press[r][c]"),
    ] {
        assert_eq!(desk.apply(neighbour(offset, edge)), GRID.replace(", press[r][c])", &format!(", {written})")));
        let reach = desk.edited().reach(&pin("hit.IN2")).unwrap();
        assert_eq!((reach.offset, reach.edge), (Some(offset), edge));
    }
    assert_eq!(desk.edited().reach(&pin("late.IN")), None);
}

#[test]
fn feedback_stays_with_a_neighbour_and_cannot_be_taken_out_of_a_loop() {
    let mut desk = Desk::of(GRID);
    desk.apply(connect("lit.Q", "hit.IN2"));
    assert!(desk.apply(neighbour([0, 1], Edge::Wrap)).contains("prev lit[r][wrap c + 1])"), "{}", desk.text());
    assert!(desk.try_apply(Edit::ToggleFeedback(pin("hit.IN2"))).is_err());
    assert!(desk.apply(Edit::ToggleFeedback(pin("late.IN"))).contains("IN: prev mode,"));
    assert!(desk.apply(Edit::ToggleFeedback(pin("late.IN"))).contains("IN: mode,"));
}

#[test]
fn an_enumeration_is_declared_offered_at_a_comparison_and_changed() {
    let mut desk = Desk::of("diagram D {\n    in  mode: BOOL\n    same = EQ(mode, mode)\n}\n");
    let declare = |name: &str, values: &str| Edit::AddEnumeration {
        name: name.into(),
        values: values.into(),
        statement: Name::new("mode"),
    };
    assert_eq!(desk.try_apply(declare("Int", "A")), Err(Refusal::TypeNameTaken(Name::new("Int"))));
    assert_eq!(desk.try_apply(declare("Choice", " , ")), Err(Refusal::NoValues));
    let text = desk.apply(declare("Choice", "Hand, Off,Auto"));
    assert!(text.starts_with("type Choice = enum { Hand, Off, Auto }\n") && text.contains("mode: Choice"), "{text}");

    let (_, auto) = desk.edited().enumeration_values(&pin("same.IN2")).pop().unwrap();
    assert!(desk.apply(feed("same.IN2", &auto)).contains("EQ(mode, Choice#Auto)"));
    let change = |values: &str| Edit::SetEnumeration { name: Name::new("Choice"), values: values.into() };
    assert!(desk.try_apply(change("Hand, Off")).unwrap_err().to_string().contains("Auto"));
    assert!(desk.apply(change("Off, Auto = 5")).contains("enum { Off, Auto = 5 }"));
}

#[test]
fn a_block_is_found_by_its_everyday_names() {
    let desk = Desk::of(GRID);
    let offers = offers(desk.edited());
    for (query, name) in [
        ("latching relay", "RS"),
        ("on delay", "TON"),
        ("Off-Delay", "TOF"),
        ("one shot", "R_TRIG"),
        ("pump", "Motor"),
        ("push button", "Input"),
        ("or", "OR"),
    ] {
        let best = offers.iter().filter_map(|offer| Some((offer.rank(query)?, offer))).min_by_key(|(rank, _)| *rank);
        assert_eq!(best.unwrap().1.entry.name, name, "{query}");
    }
}
