use super::{forgetful_session, session};
use crate::simulator::{BreakOn, Breakpoint, History, Session};

const COUNTER: &str = "diagram D {
    command add
    command load: INT
    in step: INT = 1
    in name: STRING[20]
    out total: INT = prev total + SEL(add, 0, step)
}";

#[test]
fn going_on_from_the_past_discards_the_future() {
    let mut session = session(COUNTER);
    [10, 20, 30].into_iter().for_each(|scan| session.act_in(scan, "send add"));
    let before = session.history().clone();
    session.seek(15);
    assert_eq!((session.is_rewound(), session.present(), session.shows("total")), (true, 30, "1".into()));
    session.return_to_present();
    assert_eq!((session.is_rewound(), session.shows("total")), (false, "3".into()));

    session.seek(15);
    session.scan();
    assert_eq!((session.is_rewound(), session.present(), session.actions().count()), (false, 16, 1));
    session.run_to(40);
    assert_eq!(session.shows("total"), "1");
    assert_eq!((before.present(), before.events().len()), (30, 3));
}

#[test]
fn a_command_after_a_rewind_still_gets_its_idle_scan() {
    let mut session = session(COUNTER);
    session.act_in(5, "send add");
    session.run_to(20);
    session.seek(5);
    session.queue("send add");
    session.run_to(10);
    assert_eq!(session.actions().map(|(scan, _)| scan).collect::<Vec<_>>(), [5, 7]);
}

#[test]
fn past_the_bound_the_oldest_scans_go() {
    let mut session = forgetful_session(COUNTER, 2000, 5000);
    (1..=200).for_each(|n| session.act_in(n * 5, "send add"));
    let oldest = session.oldest();
    assert!((800..1000).contains(&oldest) && session.history_bytes() < 8000, "{oldest}");
    session.seek(0);
    assert_eq!((session.viewed(), session.shows("total")), (oldest, (oldest / 5).to_string()));
}

#[test]
fn forces_are_listed_and_end_together() {
    let mut session = session(COUNTER);
    for step in ["force total = 9", "bad total", "force name = \"a longer name\"", "bad step", "bad load"] {
        session.queue(step);
    }
    session.run_to(5);
    let listed = session
        .imposed()
        .into_iter()
        .map(|(it, value, is_bad)| (it.path.to_string(), value.map(|v| v.to_string()), is_bad));
    let mut listed: Vec<_> =
        listed.map(|(path, value, is_bad)| format!("{path} {} {is_bad}", value.unwrap_or_default())).collect();
    listed.sort();
    assert_eq!(
        listed,
        ["load.present  true", "load.value  true", "name \"a longer name\" false", "step  true", "total 9 true"]
    );

    session.queue("force step = 2");
    session.release_all();
    session.scan();
    assert!(session.engine().overrides().is_empty() && session.waiting().next().is_none());
    session.seek(5);
    assert_eq!(session.imposed().len(), 5);
}

#[test]
fn a_breakpoint_is_hit_once_for_each_change_and_outlives_an_edit() {
    let mut session = session(COUNTER);
    let mut points = [("total", BreakOn::Change), ("total >= 2", BreakOn::Condition)]
        .map(|(text, on)| (Breakpoint::new(text, on, session.engine()).unwrap(), Vec::new()));
    assert!(Breakpoint::new("total", BreakOn::Condition, session.engine()).is_err());
    (0..3).for_each(|_| session.queue("send add"));
    for scan in 1..10 {
        match scan {
            2 => session.edit(super::program(&COUNTER.replace("command add", "in first: REAL\ncommand add"))),
            _ => session.scan(),
        }
        points.iter_mut().for_each(|(point, hits)| hits.extend(point.hit(session.engine()).then_some(scan)));
    }
    assert_eq!(points.map(|(_, hits)| hits), [vec![1, 3, 5], vec![3]]);
}

#[test]
fn a_session_and_its_history_can_go_to_another_thread() {
    let mut session = session(COUNTER);
    session.act_in(9, "send add");
    let history: History = session.history().clone();
    let moved = std::thread::spawn(move || (session, history.engine_at(4).scans()));
    let (session, scans): (Session, u64) = moved.join().unwrap();
    assert_eq!((session.present(), scans), (9, 5));
}
