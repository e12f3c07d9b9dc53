//! One HTML page that needs no other file. Whatever is given as text stays text.

use quick_xml::escape::escape;

use crate::source::printable_lines;

/// By which a file is known to be a report.
pub const MARK: &str = r#"<meta name="generator" content="fbdsim">"#;

#[derive(Default)]
pub struct Page {
    chapters: Vec<&'static str>,
    body: String,
}

fn text(text: &str) -> String {
    escape(printable_lines(text)).into_owned()
}

impl Page {
    pub fn chapter(&mut self, title: &'static str) {
        self.chapters.push(title);
        self.body += &format!("<h2 id=\"chapter{0}\">{0}. {title}</h2>\n", self.chapters.len());
    }

    pub fn heading(&mut self, title: &str) {
        self.body += &format!("<h3>{}</h3>\n", text(title));
    }

    pub fn paragraph(&mut self, words: &str) {
        self.body += &format!("<p>{}</p>\n", text(words));
    }

    /// A column that is empty all the way down is left out, and with no rows `otherwise` stands in its place.
    pub fn table<const N: usize>(&mut self, head: [&str; N], rows: &[[String; N]], otherwise: &str) {
        if rows.is_empty() {
            return self.paragraph(otherwise);
        }
        let columns: Vec<_> = (0..N).filter(|column| rows.iter().any(|row| !row[*column].is_empty())).collect();
        let line = |tag: &str, cells: [&str; N]| {
            let cells: String =
                columns.iter().map(|column| format!("<{tag}>{}</{tag}>", text(cells[*column]))).collect();
            format!("<tr>{cells}</tr>\n")
        };
        let rows: String = rows.iter().map(|row| line("td", row.each_ref().map(String::as_str))).collect();
        self.body += &format!("<table>\n<thead>{}</thead>\n<tbody>\n{rows}</tbody>\n</table>\n", line("th", head));
    }

    /// What is added by `inside` is kept on one printed page, if it fits.
    pub fn together<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        self.body += "<section>\n";
        let result = inside(self);
        self.body += "</section>\n";
        result
    }

    pub fn listing(&mut self, source: &str) {
        self.body += &format!("<pre>{}</pre>\n", text(&source.replace('\t', "    ").replace('\r', "")));
    }

    /// One that fbdsim has drawn, whose text is escaped already.
    pub fn picture(&mut self, svg: &[u8]) {
        self.body += &String::from_utf8_lossy(svg);
    }

    pub fn finish(self, title: &str, lead: &[String]) -> String {
        let lead: String = lead.iter().filter(|it| !it.is_empty()).map(|it| format!("<p>{}</p>\n", text(it))).collect();
        let contents: String =
            (1..).zip(self.chapters).map(|(at, it)| format!("<li><a href=\"#chapter{at}\">{it}</a></li>\n")).collect();
        let (title, style, body) = (text(title), include_str!("style.css"), self.body);
        format!(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n{MARK}\n<title>{title}</title>\n\
             <style>\n{style}</style>\n</head>\n<body>\n<h1>{title}</h1>\n{lead}<ol>\n{contents}</ol>\n{body}</body>\n</html>\n"
        )
    }
}
