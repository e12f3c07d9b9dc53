//! An XML element as a value.

use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use crate::export::st::comment_lines;

#[derive(Clone)]
pub struct Tag {
    name: String,
    attributes: Vec<(&'static str, String)>,
    children: Vec<Tag>,
    text: Option<String>,
}

impl Tag {
    pub fn new(name: &str) -> Self {
        Self { name: name.to_owned(), attributes: Vec::new(), children: Vec::new(), text: None }
    }

    pub fn text(name: &str, text: &str) -> Self {
        Self { text: Some(text.to_owned()), ..Self::new(name) }
    }

    /// The schema wants any longer text inside an element of XHTML.
    pub fn formatted(name: &str, text: &str) -> Self {
        Self::new(name).child(Self::text("xhtml:p", text))
    }

    /// None for help that says nothing.
    pub fn documentation(help: &str) -> Option<Self> {
        Some(comment_lines(help).join("\n"))
            .filter(|text| !text.is_empty())
            .map(|text| Self::formatted("documentation", &text))
    }

    pub fn with(mut self, attribute: &'static str, value: impl ToString) -> Self {
        self.attributes.push((attribute, value.to_string()));
        self
    }

    pub fn with_any(self, attribute: &'static str, value: Option<impl ToString>) -> Self {
        if let Some(value) = value { self.with(attribute, value) } else { self }
    }

    pub fn flag(self, attribute: &'static str, is_so: bool) -> Self {
        self.with_any(attribute, is_so.then_some(true))
    }

    pub fn child(self, child: Self) -> Self {
        self.children([child])
    }

    pub fn children(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        self.children.extend(children);
        self
    }

    pub fn document(&self) -> io::Result<String> {
        let mut xml = Writer::new_with_indent(Vec::new(), b' ', 1);
        xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
        self.write(&mut xml)?;
        String::from_utf8(xml.into_inner()).map(|text| text + "\n").map_err(io::Error::other)
    }

    fn write(&self, xml: &mut Writer<Vec<u8>>) -> io::Result<()> {
        let element = xml
            .create_element(&self.name)
            .with_attributes(self.attributes.iter().map(|(name, value)| (*name, &**value)));
        match &self.text {
            Some(text) => element.write_text_content(BytesText::from_escaped(quick_xml::escape::partial_escape(text))),
            None if self.children.is_empty() => element.write_empty(),
            None => element.write_inner_content(|xml| self.children.iter().try_for_each(|child| child.write(xml))),
        }
        .map(drop)
    }
}
