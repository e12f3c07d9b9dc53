//! Files that the user gives to a web page: where they are kept, and which of them is opened.

use std::path::{Path, PathBuf};

use super::archive::{self, ArchiveError};
use super::{folder, open};
use crate::fbd::syntax::parse_file;
use crate::host::{GivenFile, Host, Page};
use crate::source::{FileId, Language};

#[derive(Debug, thiserror::Error)]
pub enum GivenError {
    #[error("{name}: {cause}")]
    Archive { name: String, cause: ArchiveError },
    #[error("there is no diagram, project or Structured Text in {0}")]
    NothingToOpen(String),
}

/// Keeps the files, and gives the one to open. Several files, or those of a zip file, get a folder of their own.
pub fn keep(host: &dyn Host, page: &dyn Page, mut files: Vec<GivenFile>) -> Result<Option<PathBuf>, GivenError> {
    files.retain(|file| !file.path.ancestors().any(archive::is_clutter));
    let Some(first) = files.first().and_then(|first| first.path.iter().next()).map(PathBuf::from) else {
        return Ok(None);
    };
    let (root, name) = (Path::new("/"), first.display().to_string());
    let files = match &files[..] {
        [only] if archive::is_archive(&only.path) => {
            archive::unpack(&only.contents).map_err(|cause| GivenError::Archive { name: name.clone(), cause })?
        }
        [only] if only.path == first => {
            page.keep(&root.join(&first), &only.contents);
            return Ok(Some(root.join(first)));
        }
        _ => {
            let is_one_folder = files.iter().all(|file| file.path.starts_with(&first));
            let inner = |path: &Path| path.iter().skip(is_one_folder.into()).collect();
            files.into_iter().map(|file| (inner(&file.path), file.contents)).collect()
        }
    };
    let place = root.join(first.with_extension(""));
    // A file that an earlier version of the folder had would count as a part of this one.
    for old in folder::Contents::of(host, &place).map(|it| it.files).unwrap_or_default() {
        _ = host.remove(&old);
    }
    files.iter().for_each(|(path, contents)| page.keep(&place.join(path), contents));
    let first_of = |suits: &dyn Fn(&Path, &[u8]) -> bool| {
        let suited = files.iter().filter(|(path, contents)| suits(path, contents));
        suited.map(|(path, _)| place.join(path)).min_by_key(|path| (path.iter().count(), path.clone()))
    };
    let main = Some(place.clone())
        .filter(|place| open::is_project_folder(host, place))
        .or_else(|| first_of(&holds_diagram))
        .or_else(|| Some(place.clone()).filter(|place| folder::holds_text(host, place)))
        .or_else(|| first_of(&|path, _| open::language_of(path) != Language::Diagram));
    main.map(Some).ok_or(GivenError::NothingToOpen(name))
}

fn holds_diagram(path: &Path, contents: &[u8]) -> bool {
    let tree = || parse_file(FileId::NONE, &String::from_utf8_lossy(contents)).0;
    super::files::has_extension(path, "fbd") && tree().diagram().is_some()
}
