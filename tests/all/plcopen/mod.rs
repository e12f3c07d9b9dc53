//! Importing PLCopen XML.

mod addresses;
mod arithmetic;
mod bodies;
mod charts;
mod declarations;
mod errors;
mod files;
mod instances;
mod jumps;
mod kept_rungs;
mod projects;
mod rungs;
mod stored;
mod strings;
mod warnings;
pub mod xml;

use crate::support::Folder;

const OPENPLC: &[&str] = &["--dialect", "openplc"];
const OPENPLC_4: &[&str] = &["--dialect", "openplc4"];
const CODESYS: &[&str] = &["--dialect", "codesys"];

/// The watched values in each scan, as in `"0,1 0,2"`, for the caller to compare with the right ones. What
/// `fbdsim import` prints has to give them too. `stimulus` is CSV after `scan`, with a space for each line break.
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
    assert_eq!(direct, run("p.fbd", &[]), "the import differs:\n{}", folder.read("p.fbd"));
    direct
}

#[track_caller]
fn refusal(project: &str) -> String {
    let ran = Folder::with(&[("p.xml", project)]).run(&["check", "p.xml"]);
    assert!(ran.code == 1 && ran.err.contains("p.xml"), "{ran:?}");
    ran.err
}
