//! A comparison in words, short enough for a log or a pull request.

use super::comparison::{Changed, Comparison};
use super::{Edit, Verdict};
use crate::metric::{NAMES, percentage};
use crate::row::excerpt;
use crate::{Report, Style};

/// How many entries each list shows.
const SHOWN: usize = 10;
const SHOWN_EDITS: usize = 3;

impl Comparison<'_> {
    pub fn summary(&self, style: Style) -> String {
        let has_failed = self.failure().is_some() || !self.errors.is_empty();
        let verdict = style.strong(if has_failed { "Shader costs: failed." } else { "Shader costs: passed." });
        let mut text = format!("{verdict} {}\n", self.counts());
        if self.compared > 0 {
            text += &format!("\n{}", self.totals_table(style));
        }
        let worse = self.changes.iter().filter(|changed| changed.change.verdict == Verdict::Worse);
        let errors = self.errors.iter().map(|error| {
            style.item(0, &format!("{}: {}", style.quote(&error.file), style.quote(&excerpt(Some(&error.message)))))
        });
        text += &list(style, "Worst changes", self.worse, worse.map(|changed| changed.describe(style)));
        text += &list(style, "Not compiled", self.errors.len(), errors);
        for (heading, names) in [("Added", &self.added), ("Removed", &self.removed)] {
            text += &list(style, heading, names.len(), names.iter().map(|name| style.item(0, &name.describe(style))));
        }
        text + &format!("\nABI: {}. Cycles are an estimate.\n", Report::ABI.name())
    }

    pub(crate) fn counts(&self) -> String {
        let Self { compared, better, worse, failed, .. } = self;
        let (same, added, removed) = (compared - better - worse, self.added.len(), self.removed.len());
        format!(
            "{compared} compared: {worse} worse ({failed} over a threshold), {better} better, {same} the same; \
             {added} added, {removed} removed."
        )
    }

    fn totals_table(&self, style: Style) -> String {
        let mut rows = vec![["total", "before", "after", "change", "better", "worse"].map(String::from).to_vec()];
        for &name in NAMES {
            let total = self.totals[name];
            if total.better + total.worse > 0 || ["instructions", "cycles"].contains(&name) {
                let [before, after] = [total.before, total.after].map(|sum| sum.to_string());
                let [better, worse] = [total.better, total.worse].map(|count| count.to_string());
                rows.push(vec![name.to_owned(), before, after, percentage(total.before, total.after), better, worse]);
            }
        }
        style.table(&rows, 1)
    }
}

fn list(style: Style, heading: &str, count: usize, items: impl Iterator<Item = String>) -> String {
    if count == 0 {
        return String::new();
    }
    let rest = (count > SHOWN).then(|| style.item(0, &format!("and {} more", count - SHOWN)));
    [style.heading(heading)].into_iter().chain(items.take(SHOWN)).chain(rest).collect()
}

impl Changed<'_> {
    fn describe(&self, style: Style) -> String {
        let (mut points, mut others) = (Vec::new(), Vec::new());
        for (at, (before, after)) in self.differences() {
            let figures = format!("{} {before} -> {after}", NAMES[at]);
            match self.change.over.get(NAMES[at]) {
                Some(limit) => points.push(format!("{}, over the threshold of {limit}", style.strong(&figures))),
                None => others.push(figures),
            }
        }
        points.extend((!others.is_empty()).then(|| others.join(", ")));
        let edits = &self.change.edits;
        points.extend(edits.iter().take(SHOWN_EDITS).map(|edit| edit.describe(style)));
        points.extend((edits.len() > SHOWN_EDITS).then(|| "and more edits".to_owned()));
        let peak = &self.row.peak;
        points.extend(peak.place.as_ref().map(|place| {
            format!("the peak of {} live VGPRs is at {}", peak.live_vgprs, cite(style, place, &peak.text))
        }));
        let cost = &self.row.cost;
        points.extend(cost.next_wave.map(|next| format!("limited by {}: {next}", cost.limited_by)));
        let new_warnings = self.row.warnings.iter().filter(|warning| !self.change.had_warning(warning.kind));
        points.extend(new_warnings.take(SHOWN_EDITS).map(|warning| {
            let place = warning.place.as_deref().unwrap_or(&self.name.file);
            format!("new warning at {}", cite(style, place, &warning.message))
        }));
        style.item(0, &self.name.describe(style)) + &points.iter().map(|point| style.item(1, point)).collect::<String>()
    }
}

impl Edit {
    fn describe(&self, style: Style) -> String {
        let place = format!("{}:{}", self.file, self.line);
        match self.lines {
            0 => format!("lines were removed before {}", style.quote(&place)),
            1 => format!("edited: {}", cite(style, &place, &self.text)),
            lines => format!("edited: {lines} lines from {}", cite(style, &place, &self.text)),
        }
    }
}

fn cite(style: Style, place: &str, text: &str) -> String {
    if text.is_empty() { style.quote(place) } else { format!("{}: {}", style.quote(place), style.quote(text)) }
}
