//! Test results as JUnit XML, which CI servers read.

use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use rustc_hash::FxHashSet;

pub struct Suite<'a> {
    pub name: &'a str,
    pub cases: Vec<Case<'a>>,
}

pub struct Case<'a> {
    pub name: &'a str,
    pub fault: Option<Fault>,
}

pub struct Fault {
    /// Whether the test could not be run at all, as opposed to having run and failed.
    pub is_error: bool,
    /// One line.
    pub message: String,
    pub report: String,
}

/// The names of suites and tests that have been written. GitLab shows only the last test of each name.
type Names = FxHashSet<(String, String)>;

pub fn document(suites: &[Suite]) -> io::Result<Vec<u8>> {
    let (mut xml, mut names) = (Writer::new_with_indent(Vec::new(), b' ', 2), Names::default());
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites")
        .write_inner_content(|xml| suites.iter().try_for_each(|suite| write_suite(xml, suite, &mut names)))?;
    xml.get_mut().push(b'\n');
    Ok(xml.into_inner())
}

fn write_suite(xml: &mut Writer<Vec<u8>>, suite: &Suite, names: &mut Names) -> io::Result<()> {
    let (name, tests) = (attribute(suite.name), suite.cases.len().to_string());
    let faults = || suite.cases.iter().filter_map(|case| case.fault.as_ref());
    let [failures, errors] = [false, true].map(|kind| faults().filter(|it| it.is_error == kind).count().to_string());
    let counts = [("name", &*name), ("tests", &tests), ("failures", &failures), ("errors", &errors)];
    xml.create_element("testsuite").with_attributes(counts).write_inner_content(|xml| {
        for case in &suite.cases {
            let unique = unique_name(&name, &attribute(case.name), names);
            let element = xml.create_element("testcase").with_attributes([("classname", &*name), ("name", &unique)]);
            match &case.fault {
                None => element.write_empty()?,
                Some(Fault { is_error, message, report }) => element.write_inner_content(|xml| {
                    let fault = xml.create_element(if *is_error { "error" } else { "failure" });
                    let fault = fault.with_attribute(("message", &*attribute(message)));
                    fault.write_text_content(BytesText::new(&xml_text(report))).map(drop)
                })?,
            };
        }
        Ok(())
    })?;
    Ok(())
}

fn unique_name(suite: &str, name: &str, names: &mut Names) -> String {
    let mut choices = std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name} ({number})")));
    choices.find(|choice| names.insert((suite.to_owned(), choice.clone()))).unwrap_or_default()
}

/// As a reader will have it, which turns line breaks and tabs in an attribute into spaces.
fn attribute(text: &str) -> String {
    xml_text(text).replace(['\t', '\n', '\r'], " ")
}

/// XML cannot hold most control characters, even escaped.
pub fn xml_text(text: &str) -> String {
    text.replace(
        |c: char| (c.is_control() && !matches!(c, '\t' | '\n' | '\r')) || matches!(c, '\u{fffe}' | '\u{ffff}'),
        "\u{fffd}",
    )
}
