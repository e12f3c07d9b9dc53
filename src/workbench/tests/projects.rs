//! PLCopen projects in the window.

use super::*;

const PROJECT: &str = "/work/relay.xml";

/// One rung, from a contact on `contact` to a coil on `lamp`.
pub fn relay(contact: &str) -> String {
    format!(
        r#"<project xmlns="http://www.plcopen.org/xml/tc6_0201"><types><pous><pou name="Relay" pouType="program">
        <interface><localVars>
          <variable name="button" address="%IX0.0"><type><BOOL/></type></variable>
          <variable name="lamp" address="%QX0.0"><type><BOOL/></type></variable>
        </localVars></interface>
        <body><LD>
          <leftPowerRail localId="1"/>
          <contact localId="2" negated="true">
            <connectionPointIn><connection refLocalId="1"/></connectionPointIn><variable>{contact}</variable>
          </contact>
          <coil localId="3"><connectionPointIn><connection refLocalId="2"/></connectionPointIn><variable>lamp</variable></coil>
        </LD></body></pou></pous></types></project>"#
    )
}

fn is_lamp_on(workbench: &mut Workbench) -> bool {
    workbench.runner.step();
    let engine = workbench.engine();
    engine.program().probe("lamp").unwrap().read(engine).value.to_string() == "TRUE"
}

#[test]
fn a_project_with_an_error_opens_and_runs_once_it_is_mended() {
    let host = host();
    host.put(PROJECT, &relay("buton"));
    let mut workbench = open(host, PROJECT);
    assert!(workbench.document().is_drawn_project());
    assert!(workbench.problem_text().contains("`buton` is not declared"), "{}", workbench.problem_text());

    host.put(PROJECT, &relay("button"));
    workbench.apply(FileCommand::Reload);
    assert!(is_lamp_on(&mut workbench) && workbench.problem_text().is_empty());
}

#[test]
fn editing_a_project_works_on_a_copy_and_never_writes_the_project() {
    let host = host();
    host.put(PROJECT, &relay("button"));
    let mut workbench = open(host, PROJECT);
    workbench.start_editing();
    assert!(is_lamp_on(&mut workbench));
    workbench.retype("[/button]", "[button]");
    assert!(!is_lamp_on(&mut workbench));

    workbench.apply(FileCommand::Save);
    assert_eq!(host.text(PROJECT), relay("button"));
    workbench.apply(FileCommand::SaveAs("/work/relay.fbd".into()));
    drop(workbench);
    assert!(!is_lamp_on(&mut open(host, "/work/relay.fbd")));
}
