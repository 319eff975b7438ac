//! The code's ratios to ACO's for each subset, as an SVG picture.

use std::fmt::Write;

use super::Row;
use super::report::{self, CODE_BYTES, CYCLES, INSTRUCTIONS, Ratio};

const SERIES: [(&str, Ratio, &str); 3] = [
    ("instructions", INSTRUCTIONS, "#0072b2"),
    ("bytes", CODE_BYTES, "#56b4e9"),
    ("estimated cycles", CYCLES, "#e69f00"),
];

// In pixels.
const LEFT: f64 = 140.0;
const TOP: f64 = 64.0;
const UNIT: f64 = 340.0;
const BAR: f64 = 11.0;
const ROW: f64 = 4.0 * BAR;
/// Longer bars are cut off.
const LONGEST: f64 = 1.5;

pub fn draw(rows: &[Row], gpu: &str) -> Result<String, std::fmt::Error> {
    let [subsets, _, wholes] = report::groups(&report::pairs(rows));
    let groups = [subsets, wholes].concat();
    let (width, bottom) = (LEFT + LONGEST * UNIT + 50.0, TOP + ROW * groups.len() as f64);
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {}" font-family="sans-serif" font-size="12">
<rect width="100%" height="100%" fill="#fff"/>
<text x="12" y="22" font-size="15">wavesmith's code over ACO's on {gpu}: shorter is better</text>
"##,
        bottom + 22.0
    );
    for (index, (name, _, colour)) in (0..).zip(SERIES) {
        let x = LEFT + 110.0 * f64::from(index);
        writeln!(svg, r#"<rect x="{x}" y="36" width="{BAR}" height="{BAR}" fill="{colour}"/>"#)?;
        writeln!(svg, r#"<text x="{}" y="46">{name}</text>"#, x + 16.0)?;
    }
    let level = LEFT + UNIT;
    writeln!(svg, r##"<path d="M{level} {} V{bottom}" stroke="#888"/>"##, TOP - 6.0)?;
    writeln!(svg, r#"<text x="{level}" y="{}" text-anchor="middle">ACO</text>"#, bottom + 14.0)?;
    for (row, (name, group)) in (0..).zip(&groups) {
        let (top, name) = (TOP + ROW * f64::from(row), name.replace('&', "&amp;").replace('<', "&lt;"));
        writeln!(svg, r#"<text x="{}" y="{}" text-anchor="end">{name}</text>"#, LEFT - 8.0, top + 20.0)?;
        for (index, (_, ratio, colour)) in (0..).zip(SERIES) {
            let (mean, y) = (report::mean(group, ratio), top + BAR * f64::from(index));
            let length = (mean.min(LONGEST) * UNIT).round();
            writeln!(svg, r#"<rect x="{LEFT}" y="{y}" width="{length}" height="{}" fill="{colour}"/>"#, BAR - 1.0)?;
            let x = LEFT + length.max(UNIT) + 5.0;
            writeln!(svg, r#"<text x="{x}" y="{}" font-size="10">{mean:.2}</text>"#, y + 9.0)?;
        }
    }
    Ok(svg + "</svg>\n")
}
