//! Seeing to it that a result never takes the place of someone's work.

use std::path::{Path, PathBuf};

use crate::exchange::{files, open};

/// Refuses to put a picture, a trace or a report over a diagram, or over a file that the command reads.
pub fn check_place<'a>(output: Option<&Path>, inputs: impl IntoIterator<Item = &'a Path>) -> Result<(), String> {
    match output {
        Some(output) if open::has_extension(output, "fbd") => {
            Err(format!("{} is a diagram's name; name another file for the result", output.display()))
        }
        Some(output) => check_is_no_input(output, inputs),
        None => Ok(()),
    }
}

/// A diagram that is there already may have been edited, so it is kept under another name.
pub fn write_diagram(output: &Path, text: &str, made_from: &Path) -> Result<(), String> {
    check_is_no_input(output, [made_from])?;
    if output.is_file() && files::read_text(output).ok().as_deref() != Some(text) {
        let mut names = (1..).map(|number| output.with_added_extension(format!("{number}.bak")));
        let copy: PathBuf = names.find(|name| !name.exists()).unwrap_or_default();
        std::fs::copy(output, &copy).map_err(|cause| format!("cannot write {}: {cause}", copy.display()))?;
        anstream::eprintln!("note: what {} held is kept as {}", output.display(), copy.display());
    }
    files::write(output, text)
}

fn check_is_no_input<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> Result<(), String> {
    let place = output.canonicalize().ok();
    let is_output = |input: &Path| input.is_file() && input.canonicalize().ok() == place;
    if inputs.into_iter().any(|input| is_output(input) || is_output(&input.join("plc.xml"))) {
        return Err(format!("this command reads {}; name another file for the result", output.display()));
    }
    Ok(())
}
