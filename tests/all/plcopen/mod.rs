//! Importing PLCopen XML.

mod bodies;
mod files;
mod projects;
pub mod xml;

use crate::support::Folder;

/// The watched values in each scan, as in `"0,1 0,2"`. The saved translation has to give the same.
#[track_caller]
fn trace(project: &str, flags: &[&str], stimulus: &str, watch: &str, scans: u32) -> String {
    let folder = Folder::with(&[("p.xml", project), ("in.csv", &format!("scan{}\n", stimulus.replace(' ', "\n")))]);
    let run = |file: &str, flags: &[&str]| {
        let scans = scans.to_string();
        let out =
            folder.run(&[&["run", file, "--inputs", "in.csv", "--watch", watch, "--scans", &scans], flags].concat());
        out.ok().lines().skip(1).map(|row| row.split_once(',').unwrap().1).collect::<Vec<_>>().join(" ")
    };
    let direct = run("p.xml", flags);
    folder.run(&[&["import", "p.xml", "-o", "p.fbd"], flags].concat()).ok();
    assert_eq!(direct, run("p.fbd", &[]));
    direct
}

#[track_caller]
fn refusal(project: &str) -> String {
    let ran = Folder::with(&[("p.xml", project)]).run(&["check", "p.xml"]);
    assert!(ran.code == 1 && ran.err.contains("p.xml"), "{ran:?}");
    ran.err
}
