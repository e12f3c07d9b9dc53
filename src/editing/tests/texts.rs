use super::*;

const MIXED: &str = "block Pass {
    in  a: BOOL
    out b = a
}

block Twice {
    st {
        FUNCTION Twice : INT VAR_INPUT x : INT; END_VAR Twice := 2 * x; (* Twice *) END_FUNCTION
    }
}

block User {
    st {
        VAR_OUTPUT n : INT; END_VAR VAR pass : Pass; END_VAR
        pass(a := TRUE); n := Twice(1);
    }
}

diagram D {
    out user = User()
    out two = Twice(1)
}
";

#[test]
fn a_new_text_macro_compiles_and_undo_takes_it_away() {
    let text = "diagram D {\n    in a: BOOL\n}\n";
    let mut desk = Desk::of(text);
    let add = |name: &str| Edit::AddTextMacro {
        name: name.into(),
        language: crate::iec::BodyLanguage::Text,
        at: Point::default(),
    };
    assert!(desk.apply(add("Belt")).contains("belt1 = Belt()") && desk.program().probe("belt1.done").is_ok());
    assert_eq!(desk.try_apply(add("belt")), Err(Refusal::BlockNameTaken("Belt".into())));
    desk.document.undo();
    assert_eq!(desk.text(), text);
}

#[test]
fn a_renamed_macro_is_followed_in_text_but_not_in_variables_and_comments() {
    let mut desk = Desk::of(MIXED).inside("two");
    let expected = MIXED.replace("Twice", "Double").replace("(* Double", "(* Twice");
    assert_eq!(desk.apply(Edit::RenameBlock("Double".into())), expected);
    let mut desk = Desk::of(MIXED).inside("user.pass");
    assert_eq!(desk.apply(Edit::RenameBlock("Echo".into())), MIXED.replace("Pass", "Echo"));
    assert!(desk.compiles());
}

#[test]
fn what_would_break_a_text_is_refused() {
    let mut desk = Desk::of(MIXED).inside("user.pass");
    assert!(matches!(desk.try_apply(rename("a", "c")), Err(Refusal::NewError(_))));
    assert_eq!(desk.try_apply(Edit::RenameBlock("two words".into())), Err(Refusal::NoNameForText));
    let mut desk = desk.inside("user");
    let add = Edit::AddTerminal { terminal: Terminal::Input, at: Point::default() };
    assert_eq!((desk.try_apply(add), desk.text()), (Err(Refusal::Text), MIXED));
}

#[test]
fn saving_elsewhere_brings_used_text_along_and_renames_what_clashes() {
    let folder = tempfile::tempdir().unwrap();
    let main = "use \"lib\"\nuse \"plant\"\nblock Pass { out b = FALSE }
        diagram Top {\n out u = User()\n out p = Pass()\n out three = Three()\n}";
    std::fs::create_dir_all(folder.path().join("here/plant")).unwrap();
    let three = "FUNCTION Three : INT Three := 3; END_FUNCTION";
    for (name, text) in [("main.fbd", main), ("lib.fbd", MIXED), ("plant/three.st", three)] {
        std::fs::write(folder.path().join("here").join(name), text).unwrap();
    }
    Desk::open(folder.path().join("here/main.fbd")).document.save_as(&folder.path().join("copy.fbd")).unwrap();
    let copy = Desk::open(folder.path().join("copy.fbd"));
    assert!(copy.text().contains("VAR pass : Pass_2; END_VAR") && copy.text().contains(three), "{}", copy.text());
}
