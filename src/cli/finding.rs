//! Finding the programs in and below the folders that the user names.

use std::path::PathBuf;

use super::failure::{CommandError, Failure};
use crate::formats::folder::{self, Cohesion};
use crate::formats::{files, open};
use crate::host::Desktop;

/// Each of `paths`, or for a folder every `.fbd` file below it.
pub fn files_in(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Failure> {
    files_of_kinds(paths, &["fbd"])
}

/// The same, but a folder that holds Structured Text and no diagram is one project.
pub fn programs_in(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Failure> {
    let programs = |path: &PathBuf| match files_in(std::slice::from_ref(path)) {
        Err(_) if folder::holds_text(&Desktop, path) => Ok(vec![path.clone()]),
        found => found,
    };
    Ok(paths.iter().map(programs).collect::<Result<Vec<_>, _>>()?.concat())
}

pub fn files_of_kinds(paths: &[PathBuf], extensions: &'static [&'static str]) -> Result<Vec<PathBuf>, Failure> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() || open::is_project_folder(&Desktop, path) {
            files.push(path.clone());
            continue;
        }
        let (before, mut text_project) = (files.len(), None);
        let mut entries = walkdir::WalkDir::new(path).sort_by_file_name().into_iter();
        while let Some(entry) = entries.next() {
            let entry = entry.map_err(CommandError::Search)?;
            let (found, is_folder) = (entry.path(), entry.file_type().is_dir() || entry.depth() == 0);
            let is_part = text_project.as_ref().is_some_and(|project| found.starts_with(project));
            // The folder that is named may be a whole class's, so it takes more to make that one project.
            let enough = if entry.depth() == 0 { Cohesion::Whole } else { Cohesion::Partly };
            if extensions.contains(&"xml") && is_folder && open::is_project_folder(&Desktop, found) {
                // Its other XML files are the editor's settings.
                entries.skip_current_dir();
                files.push(found.to_owned());
            } else if is_part && (is_folder || folder::is_text(found)) {
                continue;
            } else if extensions.contains(&"st") && is_folder && folder::cohesion(&Desktop, found) >= enough {
                files.push(text_project.insert(found.to_owned()).clone());
            } else if extensions.iter().any(|extension| files::has_extension(found, extension)) {
                files.push(found.to_owned());
            }
        }
        if files.len() == before {
            return Err(CommandError::NoFiles { folder: path.clone(), extensions }.into());
        }
    }
    Ok(files)
}
