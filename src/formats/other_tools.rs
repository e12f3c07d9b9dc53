//! The files of PLC tools that fbdsim cannot open, each with the way to get something that it can.

use std::path::Path;

use quick_xml::events::Event;

use crate::source::{Code, Diagnostic, Span};

const FROM_CODESYS: &str = "in CODESYS choose Project > Export PLCopenXML, and open that file";
const FROM_ROCKWELL: &str = "Rockwell's tools write no PLCopen XML; copy a routine's Structured Text into a .st file with its tags declared, or draw its rungs here";
const FROM_TIA: &str = "TIA Portal writes no PLCopen XML; choose Generate source from blocks, and save the SCL as a .st file \
                        without BEGIN, quotes and the # before names";
const FROM_LOGO: &str = "LOGO! Soft Comfort writes no open format; draw the circuit here, starting with `fbdsim --new`";

/// The extensions, what such a file is, and what to do. A version number may follow an extension.
const BY_EXTENSION: [(&str, &str, &str); 8] = [
    ("project projectarchive library", "a CODESYS project", FROM_CODESYS),
    ("export", "an export in CODESYS's own format", FROM_CODESYS),
    (
        "pro",
        "a CODESYS 2 or TwinCAT 2 project",
        "open it in CODESYS 3 or TwinCAT 3, export it as PLCopen XML, and open that file",
    ),
    ("l5x l5k acd", "a Rockwell Studio 5000 project", FROM_ROCKWELL),
    ("rss", "a Rockwell RSLogix 500 project", FROM_ROCKWELL),
    ("ap zap al zal s7p", "a Siemens TIA Portal or STEP 7 project", FROM_TIA),
    ("scl awl", "a source file of Siemens TIA Portal or STEP 7", FROM_TIA),
    ("lsc lld lma mnp", "a Siemens LOGO! program", FROM_LOGO),
];

/// None unless its name says that it is such a file.
pub fn refusal_by_name(path: &Path) -> Option<Diagnostic> {
    let extension = path.extension()?.to_str()?.to_lowercase();
    let stem = extension.trim_end_matches(|it: char| it.is_ascii_digit() || it == '_');
    let (_, what, advice) = BY_EXTENSION.iter().find(|(known, ..)| known.split(' ').any(|it| it == stem))?;
    Some(refusal(path, what, advice))
}

/// None unless its outermost element says that it is such a file.
pub fn refusal_of_xml(path: &Path, text: &str) -> Option<Diagnostic> {
    let mut reader = quick_xml::Reader::from_str(text);
    let root = loop {
        match reader.read_event().ok()? {
            Event::Start(root) | Event::Empty(root) => break root,
            Event::Eof => return None,
            _ => {}
        }
    };
    let (what, advice) = match root.local_name().as_ref() {
        b"RSLogix5000Content" => (BY_EXTENSION[3].1, FROM_ROCKWELL),
        b"ExportFile" => (BY_EXTENSION[1].1, FROM_CODESYS),
        b"Document" if text.contains("<Engineering") => ("an export of Siemens TIA Portal", FROM_TIA),
        b"Project" if String::from_utf8_lossy(&root).contains("iec.ch") => (
            "in the XML format of IEC 61131-10",
            "export it as PLCopen XML 2.01, which is the older format, or as Structured Text",
        ),
        _ => return None,
    };
    Some(refusal(path, what, advice))
}

fn refusal(path: &Path, what: &str, advice: &str) -> Diagnostic {
    Diagnostic::error(Code::BadFile, Span::NOWHERE, format!("{} is {what}, which fbdsim cannot read", path.display()))
        .hint(advice)
}
