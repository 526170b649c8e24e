//! A table as an SVG bar chart. To compare libraries, each row has its own scale, since rows
//! differ by orders of size. A library by itself has one scale for each unit.

use crate::table::{Table, rounded};

const LABELS: usize = 400;
const BARS: usize = 300;
const WIDTH: usize = LABELS + BARS + 150;
const BAR: usize = 14;
const GAP: usize = 10;

pub fn draw(table: &Table) -> String {
    let row_height = table.libraries.len() * BAR + GAP;
    let mut shapes = Vec::new();
    for (index, row) in table.rows.iter().enumerate() {
        let top = GAP + index * row_height;
        let peers = table
            .rows
            .iter()
            .filter(|other| match table.libraries.len() {
                1 => other.unit == row.unit,
                _ => other.label == row.label,
            });
        let largest = peers
            .flat_map(|row| row.values.iter().flatten())
            .fold(f64::MIN_POSITIVE, |a, b| a.max(*b));
        shapes.push(text(
            LABELS - GAP,
            top + (row_height - GAP) / 2,
            "end",
            &row.label,
        ));
        for (column, (value, library)) in row.values.iter().zip(&table.libraries).enumerate() {
            let Some(value) = value else { continue };
            let (y, width) = (top + column * BAR, (value / largest * BARS as f64) as usize);
            let colour = if column + 1 == table.libraries.len() {
                "#1f6fb2"
            } else {
                "#aab2ba"
            };
            shapes.push(format!(
                r#"<rect x="{LABELS}" y="{y}" width="{width}" height="{}" fill="{colour}"/>"#,
                BAR - 2
            ));
            let figure = format!("{library} {} {}", rounded(*value), row.unit);
            shapes.push(text(LABELS + width + 4, y + BAR / 2, "start", &figure));
        }
    }
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{}\" font-family=\"sans-serif\" \
         font-size=\"12\">\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{}\n</svg>\n",
        GAP + table.rows.len() * row_height,
        shapes.join("\n")
    )
}

/// `y` is the middle of the line.
fn text(x: usize, y: usize, anchor: &str, words: &str) -> String {
    let words = words.replace('&', "&amp;").replace('<', "&lt;");
    format!(
        r#"<text x="{x}" y="{}" text-anchor="{anchor}">{words}</text>"#,
        y + 3
    )
}
