//! Draws speed-up against input size as SVG.

use super::geometric_mean;

const WIDTH: f64 = 640.0;
const HEIGHT: f64 = 340.0;
const LEFT: f64 = 52.0;
const RIGHT: f64 = WIDTH - 32.0;
const TOP: f64 = 48.0;
const BOTTOM: f64 = HEIGHT - 52.0;

const INK: &str = "#24292f";
const GRID: &str = "#e1e4e8";
const BLUE: &str = "#0969da";

pub struct Dot<'a> {
    pub name: &'a str,
    pub bytes: f64,
    pub speed_up: f64,
}

/// Sizes are on a logarithmic axis of whole decades, and speed-ups on a linear one from zero.
pub fn draw(dots: &[Dot]) -> String {
    let decades = dots.iter().map(|dot| dot.bytes.max(1.0).log10().floor() as i32);
    let (first, last) = (decades.clone().min().unwrap_or(0), decades.max().unwrap_or(0) + 1);
    let fastest = dots.iter().map(|dot| dot.speed_up).fold(1.0, f64::max);
    let step = tick_step(fastest);
    let ticks = (fastest / step).ceil();
    let x = |decade: f64| LEFT + (RIGHT - LEFT) * (decade - f64::from(first)) / f64::from(last - first);
    let y = |speed_up: f64| BOTTOM - (BOTTOM - TOP) * speed_up / (ticks * step);

    // The background keeps it legible on a dark page.
    let mut parts = vec![format!(r#"<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>"#)];
    parts.push(text([LEFT, 26.0], r#"font-size="15" font-weight="bold""#, "Speed-up over llc -O2, whole process"));
    for speed_up in (0..=ticks as u32).map(|tick| f64::from(tick) * step) {
        parts.push(line([LEFT, y(speed_up)], [RIGHT, y(speed_up)], &format!(r#"stroke="{GRID}""#)));
        parts.push(text([LEFT - 8.0, y(speed_up) + 4.0], r#"text-anchor="end""#, &format!("{speed_up}x")));
    }
    for decade in first..=last {
        let (at, unit) = (x(decade.into()), ["B", "kB", "MB", "GB"][decade as usize / 3]);
        parts.push(line([at, TOP], [at, BOTTOM], &format!(r#"stroke="{GRID}""#)));
        parts.push(text([at, BOTTOM + 18.0], r#"text-anchor="middle""#, &format!("{} {unit}", 10f64.powi(decade % 3))));
    }
    parts.push(text(
        [(LEFT + RIGHT) / 2.0, HEIGHT - 12.0],
        r#"text-anchor="middle""#,
        "Size of the IR, one dot a file",
    ));

    let (mean, dashed) = (geometric_mean(dots.iter().map(|dot| dot.speed_up)), r#"stroke-dasharray="5 4""#);
    parts.push(line([LEFT, y(mean)], [RIGHT, y(mean)], &format!(r#"stroke="{INK}" {dashed}"#)));
    parts.push(line([RIGHT - 172.0, 22.0], [RIGHT - 149.0, 22.0], &format!(r#"stroke="{INK}" {dashed}"#)));
    parts.push(text([RIGHT - 142.0, 26.0], r#"text-anchor="start""#, &format!("geometric mean {mean:.1}x")));
    for Dot { name, bytes, speed_up } in dots {
        let (cx, cy, name) = (x(bytes.log10()), y(*speed_up), name.replace('&', "&amp;").replace('<', "&lt;"));
        parts.push(format!(
            r#"<circle cx="{cx:.1}" cy="{cy:.1}" r="4" fill="{BLUE}" opacity=".7"><title>{name}: {speed_up:.1}x</title></circle>"#
        ));
    }
    let size = format!(r#"width="{WIDTH}" height="{HEIGHT}" viewBox="0 0 {WIDTH} {HEIGHT}""#);
    let style = format!(r#"font-family="sans-serif" font-size="12" fill="{INK}""#);
    format!("<svg xmlns=\"http://www.w3.org/2000/svg\" {size} {style}>\n{}\n</svg>\n", parts.join("\n"))
}

/// The least of 1, 2, 5, 10, 20 and so on that reaches `top` in seven steps.
fn tick_step(top: f64) -> f64 {
    let mut steps = (0..).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powi(power)));
    steps.find(|step| 7.0 * step >= top).expect("the steps never end")
}

fn line([x1, y1]: [f64; 2], [x2, y2]: [f64; 2], style: &str) -> String {
    format!(r#"<line x1="{x1:.1}" y1="{y1:.1}" x2="{x2:.1}" y2="{y2:.1}" {style}/>"#)
}

fn text([x, y]: [f64; 2], style: &str, words: &str) -> String {
    format!(r#"<text x="{x:.1}" y="{y:.1}" {style}>{words}</text>"#)
}
