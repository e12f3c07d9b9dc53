//! Writes levels as a constant table, followed by a diagram that is the same for every table.

use super::{Layer, Level};
use crate::value::quote;

const TITLE_BYTES: usize = 40;
const MOVES_IN_A_LINE: usize = 8;

pub fn diagram(levels: &[Level]) -> String {
    let count = levels.len();
    let height = levels.iter().map(Level::rows).max().unwrap_or(0);
    let width = levels.iter().map(|level| level.columns).max().unwrap_or(0);
    let numbered = || (1..).zip(levels);
    let table: String = numbered().map(|(number, level)| entry(number, level, height)).collect();
    let tests: String = numbered().filter_map(|(number, level)| Some(test(number, level.solution.as_ref()?))).collect();
    let diagram = include_str!("diagram.txt");
    format!(
        r#"format 1
// Made by `fbdsim sokoban`. To change a level, edit the level file and run that again.
use "games/moves"
use "games/sokoban"
use "games/sokoban_pictures"

const LEVEL_COUNT = {count}
const HEIGHT = {height}
const WIDTH = {width}

/// A word for each row, whose lowest bit is the first column.
type Squares = LWORD[HEIGHT]
type Plan = struct {{
    title: STRING[{TITLE_BYTES}], rows: INT, columns: INT, start: Place,
    walls: Squares, floor: Squares, goals: Squares, boxes: Squares, coins: Squares,
}}

const LEVELS: Plan[1..LEVEL_COUNT] = [
{table}]

{diagram}{tests}"#
    )
}

fn entry(number: usize, level: &Level, height: usize) -> String {
    let Level { columns, start: (row, column), walls, goals, boxes, coins, .. } = level;
    let title = if level.title == number.to_string() { "" } else { &level.title };
    let title = title.replace(char::is_control, " ");
    let title = quote(&title[..title.floor_char_boundary(TITLE_BYTES)]);
    let layers = [("walls", walls), ("floor", &floor(level)), ("goals", goals), ("boxes", boxes), ("coins", coins)];
    let layers: String = (layers.iter().filter(|(_, layer)| layer.iter().any(|bits| *bits != 0)))
        .map(|(name, layer)| format!("        {name}: [{}],\n", words(layer, height)))
        .collect();
    let rows = level.rows();
    let outline = format!("rows: {rows}, columns: {columns}, start: {{ row: {row}, column: {column} }}");
    format!("    {{ // Level {number}\n        title: {title}, {outline},\n{layers}    }},\n")
}

fn words(layer: &Layer, height: usize) -> String {
    let word = |row| layer.get(row).filter(|bits| **bits != 0).map_or("0".into(), |bits| format!("16#{bits:X}"));
    (0..height).map(word).collect::<Vec<_>>().join(", ")
}

/// The squares that are drawn as floor: those on the player's side of the walls.
fn floor(level: &Level) -> Layer {
    let mut floor = vec![0; level.rows()];
    let mut pending = vec![level.start];
    while let Some((row, column)) = pending.pop() {
        if row < level.rows() && column < level.columns && (level.walls[row] | floor[row]) >> column & 1 == 0 {
            floor[row] |= 1 << column;
            let (above, left) = (row.wrapping_sub(1), column.wrapping_sub(1));
            pending.extend([(above, column), (row + 1, column), (row, left), (row, column + 1)]);
        }
    }
    floor
}

fn test(number: usize, solution: &str) -> String {
    let send = |letter: char| match letter.to_ascii_lowercase() {
        'l' => "send left",
        'u' => "send up",
        'r' => "send right",
        _ => "send down",
    };
    let sends: Vec<_> = solution.chars().map(send).collect();
    let steps: String = sends.chunks(MOVES_IN_A_LINE).map(|line| format!("    {}\n", line.join("  "))).collect();
    let end = format!("    expect solved and moves = {}\n", sends.len());
    format!("\ntest \"the solution of level {number}\" {{\n    send level = {number}\n{steps}{end}}}\n")
}
