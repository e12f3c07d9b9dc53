//! Starting from a link to the web page, and making one.

use std::path::{Path, PathBuf};

use super::command::FileCommand;
use super::state::{Setup, Workbench};
use crate::compile::library;
use crate::editing::Document;
use crate::formats::given;
use crate::formats::page_link::PageLink;
use crate::host::Page;
use crate::source::Report;

/// Where the diagram of a link is kept, so that it takes the place of none of the user's own.
const LINKED_FOLDER: &str = "/from a link";

impl Workbench {
    /// Also says whether the link asks for the panel alone. A link that fails leaves an empty diagram and the cause.
    #[cfg_attr(not(target_family = "wasm"), allow(dead_code, reason = "only the web page starts from a link"))]
    pub fn from_link(setup: Setup, page: &dyn Page, fragment: &str) -> (Self, bool) {
        let link = PageLink::read(fragment).map_err(Report::message);
        let (is_panel_only, file) = (link.as_ref().is_ok_and(|it| it.is_panel_only), link.map(|it| file_of(page, it)));
        if let Some(Ok(workbench)) = file.as_ref().ok().map(|file| Self::open(setup.clone(), file, Default::default()))
        {
            return (workbench, is_panel_only);
        }
        let mut workbench = Self::new(setup.clone(), Document::new(setup.host), false);
        let question = workbench.question.take();
        match file {
            Ok(file) => workbench.apply(FileCommand::Open(file)),
            Err(report) => workbench.fail(report),
        }
        workbench.question = question;
        (workbench, false)
    }

    /// What opens the document again in this browser, without its unsaved changes.
    pub fn own_link(&self) -> PageLink {
        let main = self.document.main();
        let built_in = || Some(Path::new(library::diagram_name(main))).filter(|_| !self.document.is_untitled());
        main.path.as_deref().or_else(built_in).map_or_else(PageLink::default, PageLink::to)
    }

    /// A whole link that opens the document, as it is now, in anybody's browser. It is for the clipboard.
    pub fn share(&mut self, is_panel_only: bool) -> Option<String> {
        let link = self.shared_link(self.host().page()?, is_panel_only).map_err(|report| self.fail(report)).ok()?;
        self.notice = Some(format!("Copied a link of {} characters", link.len()));
        Some(link)
    }

    /// Keeps what has been dropped on the page, and gives the file to open.
    pub fn take_dropped(&mut self) -> Option<PathBuf> {
        let (host, page) = (self.host(), self.host().page()?);
        given::keep(host, page, page.take_dropped()).map_err(|cause| self.fail(Report::message(cause))).ok()?
    }

    fn shared_link(&self, page: &dyn Page, is_panel_only: bool) -> Result<String, Report> {
        let main = self.document.main();
        let mut others = self.document.draft().workspace.iter().flat_map(|it| it.sources.iter().skip(1));
        if let Some((_, other)) = others.find(|(_, source)| source.path.is_some()) {
            let cause = format!("a link carries one file, and this diagram also needs {}", other.name);
            return Err(Report::message(cause));
        }
        let built_in = library::diagram(library::diagram_name(main)).filter(|it| it.text == main.text);
        let link = match built_in {
            Some(built_in) => PageLink::to(Path::new(library::diagram_name(&built_in))),
            None => {
                let name = Path::new(Path::new(&main.name).file_name().unwrap_or_default());
                let name = if main.language.is_diagram() { name.with_extension("fbd") } else { name.to_owned() };
                PageLink { text: Some(main.text.as_bytes().to_vec()), ..PageLink::to(&name) }
            }
        };
        Ok(page.address() + &PageLink { is_panel_only, ..link }.fragment().map_err(Report::message)?)
    }
}

fn file_of(page: &dyn Page, link: PageLink) -> PathBuf {
    let Some(text) = link.text else { return link.name.unwrap_or_else(|| "minesweeper".into()) };
    let name = link.name.as_deref().and_then(Path::file_name).unwrap_or("diagram.fbd".as_ref());
    let file = Path::new(LINKED_FOLDER).join(name);
    page.keep(&file, &text);
    file
}
