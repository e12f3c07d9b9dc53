use std::fs;

use tempfile::TempDir;

use super::*;
use crate::editing::recovery::{self, RecoveryCopy};

const UNTIDY: &str = "\u{feff}diagram  Pump {\r\n\tin go:BOOL // é\r\n  out on=NOT( go )}";

fn on_disk(text: &str) -> (TempDir, std::path::PathBuf, Desk) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("pump.fbd");
    fs::write(&file, text).unwrap();
    let desk = Desk::open(&file);
    (folder, file, desk)
}

#[test]
fn opening_and_saving_changes_no_byte() {
    let (folder, file, mut desk) = on_disk(UNTIDY);
    desk.document.save_as(&folder.path().join("copy.fbd")).unwrap();
    assert_eq!(fs::read(folder.path().join("copy.fbd")).unwrap(), fs::read(file).unwrap());
}

#[test]
fn a_file_that_has_changed_on_disk_too_is_not_overwritten_unasked() {
    let (_folder, file, mut desk) = on_disk(UNTIDY);
    let (mine, theirs) = (desk.apply(rename("on", "mine")).to_owned(), UNTIDY.replace("on=", "theirs="));
    fs::write(&file, &theirs).unwrap();
    assert!(matches!(desk.document.save(), Err(SaveFault::Conflict(_))) && desk.document.refresh().is_some());
    assert_eq!((desk.text(), fs::read_to_string(&file).unwrap()), (mine.as_str(), theirs.clone()));

    desk.document.resolve(true);
    assert!(desk.text() == theirs && !desk.document.has_changes());
    desk.document.undo();
    desk.document.save().unwrap();
    assert_eq!(fs::read_to_string(&file).unwrap(), mine);
}

#[test]
fn typing_leaves_the_ends_of_other_lines_alone() {
    let mut desk = Desk::of("diagram D {\r\nin a: BOOL\nin b: BOOL\r\n}\n");
    let main = desk.document.main().clone();
    desk.document.set_typed_text(&main, "diagram D {\nin a: BOOL\nin b: BOOL\nin c: INT\n}\n").unwrap();
    assert_eq!(desk.text(), "diagram D {\r\nin a: BOOL\nin b: BOOL\r\nin c: INT\r\n}\n");
}

#[cfg(unix)]
#[test]
fn a_link_that_now_leads_elsewhere_is_followed() {
    let folder = tempfile::tempdir().unwrap();
    let link = folder.path().join("current");
    let publish = |version: &str| {
        fs::create_dir(folder.path().join(version)).unwrap();
        fs::write(folder.path().join(version).join("d.fbd"), format!("diagram {version} {{}}")).unwrap();
        _ = fs::remove_file(&link);
        std::os::unix::fs::symlink(version, &link).unwrap();
    };
    publish("Old");
    let mut desk = Desk::open(link.join("d.fbd"));
    publish("New");
    assert_eq!((desk.document.refresh(), desk.text()), (None, "diagram New {}"));
}

#[test]
fn unsaved_work_is_found_only_once_its_owner_has_gone() {
    let (folder, file, mut desk) = on_disk(UNTIDY);
    let changed = desk.apply(rename("on", "lit")).to_owned();
    let copy = RecoveryCopy::new(&Desktop, folder.path()).unwrap();
    copy.keep(&desk.document).unwrap();
    assert!(RecoveryCopy::abandoned(&Desktop, folder.path()).is_none());
    drop(copy);

    // A process that another test starts holds the lock too, from its fork to its exec.
    let (copy, mut found) = (0..100_000).find_map(|_| RecoveryCopy::abandoned(&Desktop, folder.path())).unwrap();
    found.save().unwrap();
    copy.discard();
    assert!(fs::read_to_string(file).unwrap() == changed && RecoveryCopy::abandoned(&Desktop, folder.path()).is_none());
}

#[test]
fn unsaved_work_of_format_1_opens() {
    let found = recovery::read(&Desktop, include_str!("../../../tests/formats/unsaved-1.json")).unwrap();
    assert!(found.has_changes() && found.draft().is_only_incomplete());
    assert!(found.main().text.contains("command start"));
}

#[test]
fn unsaved_work_of_format_1_on_a_project_opens_as_the_diagram_that_it_holds() {
    let found = recovery::read(&Desktop, include_str!("../../../tests/formats/unsaved-project-1.json")).unwrap();
    assert!(found.has_changes() && found.draft().errors().is_empty());
    assert!(found.main().text.contains("out x: INT = x_1 * 100"));
    assert!(found.main().is_generated, "it must never be saved over the project");
}
