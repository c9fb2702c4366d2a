//! The grid as one page. It holds each step once, and its script unfolds them when a cell is chosen.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::Coverage;

impl Coverage<'_> {
    /// A page that needs no other file, and whose cells open their explanations.
    pub fn to_html(&self) -> String {
        let title = escaped(&format!("Coverage for {}", self.explainer.machine_name()));
        let legend = self.totals().map(|(outcome, count)| {
            format!("<li><b class=o{}>{}</b> {} ({count})", outcome as u8, outcome.mark(), outcome.meaning())
        });
        let [steps, rules] = self.steps_and_rules();
        format!(
            "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n\
             <meta name=viewport content=\"width=device-width, initial-scale=1\">\n\
             <title>{title}</title>\n<style>\n{style}</style>\n\
             <header><h1>{title}</h1><ul>{legend}</ul>\
             <input type=search aria-label=\"Filter operations\" placeholder=\"Filter operations\"></header>\n\
             <main><table>\n{table}</table></main>\n\
             <aside aria-live=polite></aside>\n\
             <div hidden id=steps>{steps}</div>\n<div hidden id=rules>{rules}</div>\n\
             <script>\n{script}</script>\n</html>\n",
            style = include_str!("coverage.css"),
            legend = legend.concat(),
            table = self.table(),
            script = include_str!("coverage.js"),
        )
    }

    fn table(&self) -> String {
        let mut html = String::from("<thead><tr><th>");
        self.columns.iter().for_each(|column| _ = write!(html, "<th scope=col>{}", escaped(column)));
        html += "</thead>\n<tbody>\n";
        for row in &self.rows {
            let (spelling, source) =
                (self.explainer.tables.name(row.op), &self.explainer.target.operation_sources[row.op.index()]);
            let in_ir =
                escaped(if source.read_from.is_empty() { spelling } else { &source.read_from }).replace('"', "&quot;");
            _ = write!(html, "<tr><th scope=row title=\"{in_ir}\">{}", escaped(&self.label(row)));
            for cell in &row.cells {
                html += "<td>";
                if let Some(outcome) = self.outcome(cell) {
                    let steps = cell.iter().map(usize::to_string).collect::<Vec<_>>().join(",");
                    _ = write!(html, "<button class=o{} value={steps}>{}</button>", outcome as u8, outcome.mark());
                }
            }
            html += "</tr>\n";
        }
        html
    }

    /// Lines of fields between tabs. A step has its outcome, query, rule and next steps, and a rule its place and
    /// action.
    fn steps_and_rules(&self) -> [String; 2] {
        let (mut steps, mut rules, mut numbers) = (String::new(), String::new(), FxHashMap::default());
        for step in &self.explainer.steps {
            let [place, query, action] = self.explainer.describe(step).map(|text| escaped(&text));
            let count = numbers.len();
            let rule = numbers.entry(format!("{place}\t{action}\n")).or_insert_with_key(|line| {
                rules += line;
                count
            });
            let next: Vec<String> = step.next.iter().map(|(next, count)| format!("{next}*{count}")).collect();
            _ = writeln!(steps, "{}\t{query}\t{rule}\t{}", step.outcome as u8, next.join(","));
        }
        [steps, rules]
    }
}

/// As the text of an element, on one line.
fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace(char::is_control, " ")
}
