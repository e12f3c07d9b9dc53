//! What is saved under one name holds all of the user's changes.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use tempfile::TempDir;

use super::*;
use crate::compile::{Engine, Program, library};
use crate::fbd::Library;
use crate::formats::open;

const FLOOD: &str = "out open_neighbours = EQ(status, 0)";
const NO_FLOOD: &str = "out open_neighbours = EQ(status, 77)";

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| fs::write(folder.path(name), text).unwrap());
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Compiles a copy of this file that has nothing beside it.
    #[track_caller]
    fn alone(&self, name: &str) -> Arc<Program> {
        let elsewhere = Self::with(&[("sent.fbd", &self.read(name))]);
        Arc::new(
            open::program(&crate::host::Desktop, &elsewhere.path("sent.fbd"), &Options::default())
                .unwrap_or_else(|it| panic!("{it}")),
        )
    }
}

impl Desk {
    /// Types into the used file whose name ends so.
    pub(super) fn replace(&mut self, file: &str, from: &str, to: &str) {
        let mut sources = self.document.draft().sources().iter().map(|(_, source)| source);
        let source = sources.find(|source| Path::new(&source.name).ends_with(file)).unwrap().clone();
        drop(sources);
        assert!(source.text.contains(from));
        self.document.set_text(&source, &source.text.replacen(from, to, 1)).unwrap();
        self.document.compile();
    }
}

fn value(program: &Arc<Program>, expression: &str) -> String {
    let mut engine = Engine::new(program.clone(), 0);
    engine.scan();
    program.probe(expression).unwrap().read(&engine).value.to_string()
}

fn floods(program: &Program) -> bool {
    let cell = program.workspace.sources.iter().find(|(_, source)| source.text.contains("block MemoryCell"));
    !cell.unwrap().1.text.contains(NO_FLOOD)
}

#[test]
fn a_change_to_a_built_in_library_goes_wherever_the_file_goes() {
    let (folder, mut desk) = (Folder::with(&[]), Desk::open("minesweeper"));
    desk.replace("games/minesweeper.fbd", FLOOD, NO_FLOOD);
    assert!(matches!(desk.document.save(), Err(SaveFault::NeedsName)) && desk.document.copies().count() == 1);
    for name in ["mine/noflood.fbd", "other/noflood.fbd"] {
        desk.document.save_as(&folder.path(name)).unwrap();
        assert_eq!(fs::read_dir(folder.path(name).parent().unwrap()).unwrap().count(), 1);
        assert!(!floods(&folder.alone(name)) && !floods(&desk.program()) && !desk.document.has_changes());
    }
    assert!(desk.text().contains("use \"games/field\"\n") && !desk.text().contains("use \"games/minesweeper"));

    desk.document.undo();
    assert!(floods(&desk.program()) && desk.document.has_changes());
    desk.document.redo();
    assert!(!floods(&desk.program()) && !desk.document.has_changes());
}

/// Saving compares the logic before and after, and refuses if it differs.
#[test]
fn every_library_can_be_brought_into_every_built_in_diagram_that_uses_it() {
    let folder = Folder::with(&[]);
    for diagram in library::diagrams() {
        let name = library::diagram_name(&diagram);
        let program = Desk::open(name).program();
        for (_, used) in program.workspace.sources.iter().skip(1 + library::standard().len()) {
            let mut desk = Desk::open(name);
            desk.replace(&used.name, "format 1", "format 1 ");
            desk.document.save_as(&folder.path("saved.fbd")).unwrap_or_else(|fault| panic!("{name}: {fault}"));
            assert!(!desk.text().contains(&format!("use \"{}\"", Library::name_of(used))));
            assert_eq!((desk.program().warnings.len(), desk.program().tests().len()), (0, program.tests().len()));
        }
    }
}

#[test]
fn a_copy_of_a_library_beside_the_diagram_is_used_and_goes_into_a_new_file() {
    let copy = library::library("games/minesweeper.fbd").unwrap().text.replace(FLOOD, NO_FLOOD);
    let main = library::diagram("minesweeper").unwrap().text;
    let folder = Folder::with(&[("mine/noflood.fbd", &main), ("mine/games/minesweeper.fbd", &copy)]);
    for name in ["mine/again.fbd", "other/again.fbd"] {
        let mut desk = Desk::open(folder.path("mine/noflood.fbd"));
        assert!(!floods(&desk.program()));
        desk.document.save_as(&folder.path(name)).unwrap();
        assert!(!floods(&folder.alone(name)) && !floods(&desk.program()));
    }

    // Nor does the copy get into another diagram that is saved beside it.
    let mut stock = Desk::open("minesweeper");
    stock.document.save_as(&folder.path("mine/stock.fbd")).unwrap();
    assert!(floods(&stock.program()));
}

const MAIN: &str = "use \"parts/gain\"\ndiagram D { out y = Gain(2) }";
const GAIN: &str = "format 1\r\nuse \"factor\"\r\nblock Gain { in x: INT\r\n out y = x * FACTOR + 0 }\r\ntest \"own\" { expect y = 0 }";

fn project() -> (Folder, Desk) {
    let folder =
        Folder::with(&[("a/main.fbd", MAIN), ("a/parts/gain.fbd", GAIN), ("a/parts/factor.fbd", "const FACTOR = 3")]);
    let desk = Desk::open(folder.path("a/main.fbd"));
    (folder, desk)
}

#[test]
fn the_users_own_files_come_along_to_another_folder_and_stay_as_they_were() {
    for (change, expected) in [("+ 0", "6"), ("+ 100", "106")] {
        let (folder, mut desk) = project();
        desk.replace("gain.fbd", "+ 0", change);
        desk.document.save_as(&folder.path("b/main.fbd")).unwrap();
        assert_eq!([value(&folder.alone("b/main.fbd"), "y"), value(&desk.program(), "y")], [expected; 2]);
        assert!(desk.program().tests().is_empty() && !desk.text().contains('\r') && !desk.document.has_changes());
        assert_eq!([folder.read("a/main.fbd"), folder.read("a/parts/gain.fbd")], [MAIN, GAIN]);
    }
}

#[test]
fn the_users_own_files_stay_apart_while_the_diagram_stays_with_them() {
    let (folder, mut desk) = project();
    desk.replace("gain.fbd", "+ 0", "+ 1");
    desk.document.save().unwrap();
    desk.document.save_as(&folder.path("a/second.fbd")).unwrap();
    assert_eq!([folder.read("a/second.fbd"), folder.read("a/parts/gain.fbd")], [MAIN, &GAIN.replace("+ 0", "+ 1")]);
}

#[test]
fn saving_over_a_used_file_keeps_what_was_in_it() {
    let (folder, mut desk) = project();
    desk.document.save_as(&folder.path("a/parts/factor.fbd")).unwrap();
    assert_eq!(value(&folder.alone("a/parts/factor.fbd"), "y"), "6");
}

#[test]
fn names_that_would_clash_keep_their_meanings() {
    let main = r#"
        const K = 1
        use "left"
        use "games/moves"
        type State = enum { Idle, Busy }
        block Main {
            out sum = K + left.y + EAST
            out state: State = Idle
            timer = TON(TRUE, T#0s)
            left = Left()
            panel { row { readout("Sum", sum) } }
        }"#;
    let left = r#"
        use "deep"
        use "process/symbols"
        const K = K + 10
        type State = enum { Busy, Done }
        block Left {
            const OWN = K
            in  state: State = Busy
            out y: DINT = OWN + deep.y + SEL(state = State#Busy and held = Busy and IDLE <> 0, 0, 1000)
            held = HOLD(T: State, state, TRUE)
            deep = Main()
        }"#;
    let deep = r#"
        const K = 100
        const EAST = 10000
        symbol row { size K, 1 }
        block TON { out y: DINT = EAST }
        block Main { out y: DINT = ADD(each)
            each[K < 2] = K * inner.y
            inner = TON() }"#;
    let folder = Folder::with(&[("a/main.fbd", main), ("a/left.fbd", left), ("a/deep.fbd", deep)]);
    let mut desk = Desk::open(folder.path("a/main.fbd"));
    let east: i32 = value(&desk.program(), "EAST").parse().unwrap();
    desk.document.save_as(&folder.path("b/main.fbd")).unwrap_or_else(|fault| panic!("{fault}"));
    let program = folder.alone("b/main.fbd");
    let expected = (1 + 110 + 10_000 + 1000 + east).to_string();
    assert_eq!(["sum", "state", "timer.Q"].map(|it| value(&program, it)), [&expected, "State#Idle", "TRUE"]);
    assert!(program.name().is("Main") && program.panel.children[0].picture.is_none());
}

#[test]
fn a_library_that_cannot_be_read_is_not_dropped_from_a_save() {
    let (folder, mut desk) = (Folder::with(&[]), Desk::open("minesweeper"));
    desk.replace("games/minesweeper.fbd", FLOOD, "out open_neighbours = = 1");
    let fault = desk.document.save_as(&folder.path("broken.fbd")).unwrap_err();
    assert!(fault.to_string().contains("first mend blocks/games/minesweeper.fbd:44"), "{fault}");
    assert!(desk.document.has_changes() && !folder.path("broken.fbd").exists());
}

#[test]
fn pictures_of_the_same_name_stay_apart_when_their_files_become_one() {
    use crate::model::panel::image::tests::plain;

    let tile =
        |side| crate::fbd::image_declaration("tile", &plain(image::ImageFormat::Png, [side; 2], [9; 3])).unwrap();
    let library = format!("symbol Tile {{\n    size 9, 9\n    image([\"tile\"])\n}}\n{}\n", tile(3));
    let main = format!("use \"tiles\"\ndiagram D {{\n    panel {{ image(\"tile\") Tile }}\n}}\n{}\n", tile(7));
    assert_eq!(crate::fbd::syntax::format(&main), main);
    let folder = Folder::with(&[("main.fbd", &main), ("tiles.fbd", &library)]);
    let mut document = Document::open(&crate::host::Desktop, &folder.path("main.fbd"), Options::default()).unwrap();
    document.save_as(&folder.path("elsewhere/sent.fbd")).unwrap();

    let program = folder.alone("elsewhere/sent.fbd");
    let [own, symbol] = &program.panel.children[..] else { panic!("a widget is missing") };
    assert_eq!(own.images[0].size, [7.0; 2]);
    assert_eq!(symbol.picture.as_ref().unwrap().0.shapes[0].images[0].size, [3.0; 2]);
}
