//! The kinds of file that fbdsim writes, and how each is known when it is found again.

use quick_xml::events::Event;

use super::stamp::without_mark;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Aiger,
    Alarms,
    Diagram,
    Export,
    HandOver,
    Junit,
    Marks,
    MarkSheet,
    Picture,
    Recording,
    Store,
    Trace,
    Vcd,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Aiger => "an AIGER file",
            Self::MarkSheet => "a mark sheet",
            Self::Alarms => "an alarm history",
            Self::Diagram => "a diagram",
            Self::Export => "an export of fbdsim's",
            Self::HandOver => "a report of fbdsim's",
            Self::Junit => "a JUnit report",
            Self::Marks => "a table of test results",
            Self::Picture => "an SVG picture",
            Self::Recording => "a recording",
            Self::Store => "a store of retained values",
            Self::Trace => "a trace",
            Self::Vcd => "a VCD file",
        }
    }

    /// Whether a file that starts with this text may be of this kind.
    pub fn could_start_with(self, text: &str) -> bool {
        let text = without_mark(text).trim_start();
        let has_format = |format: &str| text.starts_with('{') && text.contains(&format!("\"{format}\""));
        match self {
            Self::Aiger => text.starts_with("aig "),
            Self::MarkSheet => text.starts_with("student,file,"),
            Self::Alarms => text.starts_with("scan,seconds,alarm,"),
            Self::Diagram => true,
            Self::Export => text.contains(crate::export::MARK),
            Self::HandOver => text.contains(super::hand_over::MARK),
            Self::Junit => has_root(text, &["testsuites", "testsuite"]),
            Self::Marks => text.starts_with("file,test,result,"),
            Self::Picture => has_root(text, &["svg"]),
            Self::Recording => has_format("fbdsim recording"),
            Self::Store => has_format("fbdsim retained values") && !has_format("fbdsim recording"),
            Self::Trace => text.split([',', '\r', '\n']).next() == Some("scan"),
            Self::Vcd => ["$timescale", "$date", "$version", "$comment"].iter().any(|word| text.starts_with(word)),
        }
    }

    /// People edit diagrams, exports and mark sheets, and a trace cannot be told from a stimulus that someone typed.
    pub fn needs_backup(self) -> bool {
        matches!(self, Self::Diagram | Self::Export | Self::MarkSheet | Self::Trace)
    }
}

fn has_root(xml: &str, names: &[&str]) -> bool {
    let mut reader = quick_xml::Reader::from_str(xml);
    while xml.starts_with('<') {
        match reader.read_event() {
            Ok(Event::Start(root) | Event::Empty(root)) => {
                return names.iter().any(|name| root.local_name().as_ref() == name.as_bytes());
            }
            Ok(Event::Eof) | Err(_) => break,
            Ok(_) => {}
        }
    }
    false
}
