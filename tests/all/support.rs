use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

/// A scratch folder in which `fbdsim` runs.
pub struct Folder(TempDir);

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            std::fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
            std::fs::write(folder.path(name), text).unwrap();
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        Ran::of(self.command("").args(arguments))
    }

    /// `line` has spaces between its arguments.
    pub fn run_line(&self, line: &str) -> Ran {
        Ran::of(&mut self.command(line))
    }

    /// The user's data folder is in here too, so that no test touches real retained values.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_fbdsim"));
        command.args(line.split_whitespace()).current_dir(self.0.path());
        command.env("HOME", self.path("home")).env("XDG_DATA_HOME", self.path("home"));
        command
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let (done, text) = (command.output().unwrap(), |bytes| String::from_utf8(bytes).unwrap());
        Self { code: done.status.code().unwrap(), out: text(done.stdout), err: text(done.stderr) }
    }

    #[track_caller]
    pub fn fails_with(&self, message: &str) {
        assert!(self.code == 1 && self.err.contains(message), "expected `{message}`: {self:?}");
    }

    /// Standard output, if the command succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, 0, "{}{}", self.out, self.err);
        self.out
    }
}

pub fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn run_in(folder: &Path, arguments: &[&str]) -> Ran {
    Ran::of(Command::new(env!("CARGO_BIN_EXE_fbdsim")).args(arguments).current_dir(folder))
}
