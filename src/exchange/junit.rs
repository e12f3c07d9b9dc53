//! Test results as JUnit XML, which CI servers read.

use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

pub struct Suite<'a> {
    pub name: &'a str,
    pub cases: Vec<Case<'a>>,
}

pub struct Case<'a> {
    pub name: &'a str,
    /// One line, and the whole report.
    pub failure: Option<(String, String)>,
}

pub fn document(suites: &[Suite]) -> io::Result<Vec<u8>> {
    let mut xml = Writer::new_with_indent(Vec::new(), b' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites")
        .write_inner_content(|xml| suites.iter().try_for_each(|suite| write_suite(xml, suite)))?;
    Ok(xml.into_inner())
}

fn write_suite(xml: &mut Writer<Vec<u8>>, suite: &Suite) -> io::Result<()> {
    let name = xml_text(suite.name);
    let failures = suite.cases.iter().filter(|case| case.failure.is_some()).count().to_string();
    let counts = [("name", &*name), ("tests", &suite.cases.len().to_string()), ("failures", &failures)];
    xml.create_element("testsuite").with_attributes(counts).write_inner_content(|xml| {
        for case in &suite.cases {
            let element =
                xml.create_element("testcase").with_attributes([("classname", &*name), ("name", &xml_text(case.name))]);
            match &case.failure {
                None => element.write_empty()?,
                Some((message, report)) => element.write_inner_content(|xml| {
                    let failure = xml.create_element("failure").with_attribute(("message", &*xml_text(message)));
                    failure.write_text_content(BytesText::new(&xml_text(report))).map(drop)
                })?,
            };
        }
        Ok(())
    })?;
    Ok(())
}

/// XML cannot hold most control characters, even escaped.
pub fn xml_text(text: &str) -> String {
    text.replace(
        |c: char| (c < ' ' && !matches!(c, '\t' | '\n' | '\r')) || matches!(c, '\u{fffe}' | '\u{ffff}'),
        "\u{fffd}",
    )
}
