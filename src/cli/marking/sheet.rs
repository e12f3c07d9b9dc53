//! The mark sheet: a row for each student, with the points for each test.

use std::io;

use super::exam::Exam;
use super::hand_in::HandIn;
use crate::formats::table::{self, as_text};

pub struct Marked<'a> {
    pub hand_in: &'a HandIn,
    /// For each of the exam's tests.
    pub passes: Vec<bool>,
    /// Why some could not be run or decided.
    pub remark: Option<String>,
}

/// Of a student's several files, the one with the most points counts.
pub fn sheet(exam: &Exam, marked: &[Marked]) -> io::Result<Vec<u8>> {
    // Excel reads a CSV file as UTF-8 only if it starts with this.
    let mut table = table::writer("\u{feff}".as_bytes().to_vec());
    let mut row = |cells: Vec<String>| table.write_record(cells.iter().map(|cell| as_text(cell).into_owned()));
    let names = exam.questions.iter().map(|question| question.name.clone());
    row(["student", "file"]
        .map(String::from)
        .into_iter()
        .chain(names)
        .chain(["total", "out of", "remark"].map(String::from))
        .collect())?;

    let points = |it: &Marked| -> Vec<_> {
        exam.questions.iter().zip(&it.passes).map(|(it, passes)| u64::from(it.points) * u64::from(*passes)).collect()
    };
    let shut_gate = |it: &Marked| {
        exam.questions.iter().zip(&it.passes).find(|(it, passes)| it.is_gate && !**passes).map(|(it, _)| it)
    };
    let total = |it: &Marked| if shut_gate(it).is_some() { 0 } else { points(it).iter().sum::<u64>() };
    let most = exam.questions.iter().map(|question| u64::from(question.points)).sum::<u64>();
    for files in marked.chunk_by(|a, b| a.hand_in.owner == b.hand_in.owner) {
        let Some(best) = files.iter().rev().max_by_key(|it| (total(it), it.remark.is_none())) else { continue };
        let remarks = [
            best.remark.clone().or_else(|| shut_gate(best).map(|gate| format!("no points without \"{}\"", gate.name))),
            (files.len() > 1).then(|| format!("the best of {} files", files.len())),
        ];
        let numbers = points(best).into_iter().chain([total(best), most]).map(|number| number.to_string());
        let remark = remarks.into_iter().flatten().collect::<Vec<_>>().join(". ");
        row([best.hand_in.student(), best.hand_in.name.display().to_string()]
            .into_iter()
            .chain(numbers)
            .chain([remark])
            .collect())?;
    }
    table.into_inner().map_err(|error| error.into_error())
}
