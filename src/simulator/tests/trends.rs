use super::{program, session};
use crate::simulator::Session;

const PULSES: &str = "diagram D {\n command go\n in list: INT[2]\n out count: INT = prev count + SEL(go, 0, 1) }";

fn pulsed() -> Session {
    let mut session = session(PULSES);
    session.act_in(13, "send go");
    session.act_in(700, "send go");
    session.run_to(999);
    session
}

fn points(session: &Session, trend: usize) -> Vec<(u64, f64)> {
    session.trends()[trend].points(0..u64::MAX).map(|point| (point.scan, point.value)).collect()
}

#[test]
fn a_new_trend_is_filled_in_newest_first_while_the_run_goes_on() {
    let mut session = pulsed();
    session.add_trend("count").unwrap();
    assert!(session.fill_trends(3));
    assert_eq!(session.trends()[0].known(), 980..1000);
    session.add_trend("go").unwrap();
    session.act_in(1005, "send go");
    while session.fill_trends(1) {}
    assert_eq!(points(&session, 0), [(0, 0.0), (13, 1.0), (700, 2.0), (1005, 3.0)]);
    assert_eq!(points(&session, 1), [(0, 0.0), (13, 1.0), (14, 0.0), (700, 1.0), (701, 0.0), (1005, 1.0)]);
    assert!(session.add_trend("list").unwrap_err().message.contains("cannot be plotted"));
}

#[test]
fn no_pulse_disappears_at_any_zoom() {
    let mut session = pulsed();
    session.add_trend("go").unwrap();
    session.fill_trends(usize::MAX);
    for count in [2, 3, 64, 999, 1000] {
        let high = session.trends()[0].columns(0..1000, count).filter(|column| column.unwrap().max == 1.0);
        assert_eq!(high.count(), 2, "{count} columns");
    }
    let close_up: Vec<_> = session.trends()[0].columns(12..15, 6).map(|column| column.unwrap().max).collect();
    assert_eq!(close_up, [0.0, 0.0, 1.0, 1.0, 0.0, 0.0]);
    assert_eq!(session.trends()[0].extent(1000..1010), None);
}

#[test]
fn a_trend_loses_a_discarded_future() {
    let mut session = pulsed();
    session.add_trend("count").unwrap();
    session.fill_trends(5);
    session.seek(500);
    session.run_to(800);
    session.fill_trends(usize::MAX);
    assert_eq!(points(&session, 0), [(0, 0.0), (13, 1.0)]);
    session.restart(0);
    assert_eq!(points(&session, 0), [(0, 0.0)]);
}

#[test]
fn a_signal_has_a_gap_while_it_is_edited_away() {
    let mut session = pulsed();
    session.edit(program(&PULSES.replace("count", "other")));
    session.edit(program(PULSES));
    session.add_trend("count").unwrap();
    session.fill_trends(usize::MAX);
    let values = [999, 1000, 1001].map(|scan| session.trends()[0].extent(scan..scan + 1).map(|it| it.last));
    assert_eq!(values, [Some(2.0), None, Some(0.0)]);
}
