//! What only the networks show. `tests/all/plcopen` tests how projects run.

use super::*;

#[test]
fn a_located_variable_shows_its_address_in_a_called_pou_and_under_a_second_name() {
    let text = r#"<project><pou name="Belt" pouType="functionBlock"><interface><localVars>
        <variable name="start" address="%IX0.0"><type><BOOL/></type></variable>
        <variable name="motor" address="%QX0.1"><type><BOOL/></type></variable>
        <variable name="lamp" address="%QX0.1"><type><BOOL/></type></variable>
        <variable name="spare"><type><BOOL/></type></variable>
      </localVars></interface><body><FBD>
        <inVariable localId="1"><expression>start</expression></inVariable>
        <outVariable localId="2"><expression>motor</expression>
          <connectionPointIn><connection refLocalId="1"/></connectionPointIn></outVariable>
      </FBD></body></pou></project>"#;
    let source = Source { language: Language::Plcopen, ..Source::new("p.xml", text) };
    let file = IecFile::read(&source, &[(FileId::MAIN, &source)], |_| None).unwrap();
    for network in [file.diagram(None).unwrap(), file.blocks()[&Name::new("Belt")].clone()] {
        let found: Vec<_> = network.nodes.iter().map(|node| (node.name.as_str(), node.address.as_deref())).collect();
        let output = Some("%QX0.1");
        assert_eq!(found, [("start", Some("%IX0.0")), ("spare", None), ("motor", output), ("lamp", output)]);
    }
}
