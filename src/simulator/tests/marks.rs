use super::{forgetful_session, session};
use crate::simulator::{MarkKind, Session};

const TANK: &str = "use \"process/alarm\"
diagram Tank {
    in level: INT
    high = Alarm(level > 80, \"T-1\", \"Level high\")
}";

/// The first scan of each group, and how many scans it has.
fn groups(session: &Session, kind: MarkKind, width: u64) -> Vec<(u64, usize)> {
    session.marks().groups(kind, width).map(|group| (group.scan, group.count())).collect()
}

#[test]
fn operations_forces_and_alarms_are_marked_and_described() {
    let mut session = session(TANK);
    for (scan, step) in
        [(5, "set level = 90"), (7, "send high.acknowledge"), (20, "force level = 1"), (30, "release level")]
    {
        session.act_in(scan, step);
    }
    assert_eq!(groups(&session, MarkKind::Operation, 0), [(5, 1), (7, 1)]);
    assert_eq!(groups(&session, MarkKind::Alarm, 0), [(5, 1), (30, 1)], "acknowledging raises nothing");

    let told = MarkKind::ALL.map(|kind| {
        let group = session.marks().groups(kind, 10).next().unwrap();
        let lines = session.marks().describe(&group, session.history(), session.alarms());
        lines.map(|(scan, text)| format!("{scan} {text}")).collect::<Vec<_>>().join("; ")
    });
    assert_eq!(
        told,
        [
            "5 set level = 90; 7 send high.acknowledge",
            "20 force level = 1; 30 release level",
            "5 alarm T-1: Level high"
        ]
    );

    session.seek(6);
    session.run_to(40);
    assert_eq!(MarkKind::ALL.map(|kind| groups(&session, kind, 0)), [vec![(5, 1)], vec![], vec![(5, 1)]]);
}

#[test]
fn the_width_bounds_the_groups_and_none_is_lost() {
    let mut session = session("diagram D { in level: INT }");
    (1..=2000).for_each(|scan| session.act_in(scan, "set level = 1"));
    assert_eq!(groups(&session, MarkKind::Operation, 499), [(1, 500), (501, 500), (1001, 500), (1501, 500)]);
}

#[test]
fn marks_go_with_the_scans_that_are_forgotten() {
    let mut session = forgetful_session("diagram D { in level: INT }", 2000, 5000);
    (1..=500).for_each(|scan| session.act_in(scan, "set level = 1"));
    assert!(session.oldest() > 1);
    assert_eq!(groups(&session, MarkKind::Operation, 0)[0].0, session.oldest());
}
