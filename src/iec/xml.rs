//! Small conveniences over the XML tree. Namespaces are ignored, since three are in use for the same elements.

use quick_xml::events::Event;
use roxmltree::{Document, Node, ParsingOptions};

use crate::iec::problem::{Checked, Problem};
use crate::iec::written_text::WrittenText;
use crate::limits;
use crate::source::{Code, FileId, Span};
use crate::value::Name;

pub fn parse(file: FileId, text: &str) -> Checked<Document<'_>> {
    let too_many = || too_large(format!("it has more than {} tags, texts and attributes", limits::XML_PARTS));
    // The parser makes room for each of these signs before it starts.
    if text.bytes().filter(|byte| b"<=".contains(byte)).count() > limits::XML_PARTS {
        return Err(too_many());
    }
    check_nesting(text)?;
    let options = ParsingOptions { nodes_limit: limits::XML_PARTS as u32, ..ParsingOptions::default() };
    Document::parse_with_options(text, options).map_err(|error| match error {
        roxmltree::Error::NodesLimitReached => too_many(),
        roxmltree::Error::DtdDetected => Problem::new(Code::BadXml, "it has a DOCTYPE, which PLCopen XML does not use"),
        error => {
            let (row, column) = (error.pos().row as usize - 1, error.pos().col as usize - 1);
            let line: usize = text.split_inclusive('\n').take(row).map(str::len).sum();
            let at = line + text[line..].chars().take(column).map(char::len_utf8).sum::<usize>();
            Problem::new(Code::BadXml, format!("it is not well-formed XML: {error}")).at(Span::new(file, at..at))
        }
    })
}

fn too_large(cause: String) -> Problem {
    Problem::too_large(format!("{cause}, which is the limit"))
}

pub fn name_of(file: FileId, node: Node) -> Checked<Name> {
    node.name("name")
        .or_else(|| node.name("Name"))
        .ok_or_else(|| Problem::new(Code::BadXml, format!("this <{}> has no name", node.tag())).at(node.span(file)))
}

/// All the text in an element.
pub fn written(file: FileId, element: Node) -> WrittenText {
    let text: String = element.descendants().filter(Node::is_text).filter_map(|node| node.text()).collect();
    WrittenText { offsets: offsets(&text, element), text, file: Some(file) }
}

/// Where in the file each byte of an element's text was written, and where the last one ends.
fn offsets(text: &str, element: Node) -> Vec<u32> {
    let (xml, end) = (element.document().input_text(), element.range().end);
    let (mut rest, mut is_verbatim, mut offsets) = (&xml[element.range()], false, Vec::with_capacity(text.len() + 1));
    let past = |rest: &'_ str, mark: &str| rest.find(mark).map_or(rest.len(), |at| at + mark.len());
    for letter in text.chars() {
        while let Some(markup) = match is_verbatim {
            true => rest.starts_with("]]>").then_some("]]>".len()),
            false if rest.starts_with("<![CDATA[") => Some("<![CDATA[".len()),
            false => rest.starts_with('<').then(|| past(rest, if rest.starts_with("<!--") { "-->" } else { ">" })),
        } {
            is_verbatim = !is_verbatim && rest.starts_with("<![CDATA[");
            rest = &rest[markup..];
        }
        offsets.extend(std::iter::repeat_n((end - rest.len()) as u32, letter.len_utf8()));
        rest = &rest[match rest.chars().next() {
            Some('&') if !is_verbatim => past(rest, ";"),
            Some('\r') if rest.starts_with("\r\n") => 2,
            written => written.map_or(0, char::len_utf8),
        }..];
    }
    offsets.push((end - rest.len()) as u32);
    offsets
}

/// The tree is built by recursion, so its depth is measured first by a reader that has none.
fn check_nesting(text: &str) -> Checked<()> {
    let (mut reader, mut depth) = (quick_xml::Reader::from_str(text), 0_usize);
    reader.config_mut().check_end_names = false;
    while depth <= limits::NESTING {
        match reader.read_event() {
            Ok(Event::Start(_)) => depth += 1,
            Ok(Event::End(_)) => depth = depth.saturating_sub(1),
            Ok(Event::Eof) | Err(_) => return Ok(()),
            Ok(_) => {}
        }
    }
    Err(too_large(format!("its elements are nested more than {} deep", limits::NESTING)))
}

pub trait Xml<'a>: Sized {
    fn tag(self) -> &'a str;
    /// Where its opening tag stands.
    fn span(self, file: FileId) -> Span;
    fn elements(self) -> impl Iterator<Item = Self>;
    fn all(self, tag: &'static str) -> impl Iterator<Item = Self>;
    fn child(self, tag: &'static str) -> Option<Self>;
    /// At any depth.
    fn below(self, tag: &'static str) -> impl Iterator<Item = Self>;
    /// An attribute that is not blank.
    fn value(self, attribute: &str) -> Option<&'a str>;
    fn flag(self, attribute: &str) -> bool;
    fn name(self, attribute: &str) -> Option<Name>;
    /// All the text in the child with this tag.
    fn text_in(self, tag: &'static str) -> String;
}

impl<'a> Xml<'a> for Node<'a, 'a> {
    fn tag(self) -> &'a str {
        self.tag_name().name()
    }

    fn span(self, file: FileId) -> Span {
        let whole = self.range();
        let length = self.document().input_text()[whole.clone()].find('>').map_or(0, |end| end + 1);
        Span::new(file, whole.start..whole.start + length)
    }

    fn elements(self) -> impl Iterator<Item = Self> {
        self.children().filter(Node::is_element)
    }

    fn all(self, tag: &'static str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.tag() == tag)
    }

    fn child(self, tag: &'static str) -> Option<Self> {
        self.all(tag).next()
    }

    fn below(self, tag: &'static str) -> impl Iterator<Item = Self> {
        self.descendants().filter(move |node| node.tag() == tag)
    }

    fn value(self, attribute: &str) -> Option<&'a str> {
        self.attribute(attribute).map(str::trim).filter(|value| !value.is_empty())
    }

    fn flag(self, attribute: &str) -> bool {
        self.value(attribute).is_some_and(|value| value == "1" || value.eq_ignore_ascii_case("true"))
    }

    fn name(self, attribute: &str) -> Option<Name> {
        // No name in the diagram language can hold these, even in quotes.
        self.value(attribute).map(|name| Name::new(&name.replace(|c: char| c == '`' || c.is_control(), "_")))
    }

    fn text_in(self, tag: &'static str) -> String {
        let texts = self.child(tag).into_iter().flat_map(|child| child.descendants()).filter(Node::is_text);
        texts.filter_map(|node| node.text()).collect::<String>().trim().to_owned()
    }
}
