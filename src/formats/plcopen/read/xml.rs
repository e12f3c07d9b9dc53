//! Small conveniences over the XML tree. Namespaces are ignored, since three are in use for the same elements.

use quick_xml::events::Event;
use roxmltree::{Document, Node, ParsingOptions};

use crate::formats::plcopen::Outcome;
use crate::limits;
use crate::value::Name;

pub fn parse(text: &str) -> Outcome<Document<'_>> {
    let too_many = || format!("it has more than {} tags, texts and attributes, which is the limit", limits::XML_PARTS);
    // The parser makes room for each of these signs before it starts.
    if text.bytes().filter(|byte| b"<=".contains(byte)).count() > limits::XML_PARTS {
        return Err(too_many());
    }
    check_nesting(text)?;
    let options = ParsingOptions { nodes_limit: limits::XML_PARTS as u32, ..ParsingOptions::default() };
    Document::parse_with_options(text, options).map_err(|error| match error {
        roxmltree::Error::NodesLimitReached => too_many(),
        roxmltree::Error::DtdDetected => "it has a DOCTYPE, which PLCopen XML does not use".to_owned(),
        error => format!("it is not well-formed XML: {error}"),
    })
}

/// The tree is built by recursion, so its depth is measured first by a reader that has none.
fn check_nesting(text: &str) -> Outcome<()> {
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
    Err(format!("its elements are nested more than {} deep", limits::NESTING))
}

pub trait Xml<'a>: Sized {
    fn tag(self) -> &'a str;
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
