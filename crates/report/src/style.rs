//! Plain text and Markdown, written by the same code. Users' words stay text in both.

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Style {
    Text,
    Markdown,
}

impl Style {
    /// Words of the user's, on one line and with no meaning as markup.
    pub(crate) fn quote(self, words: &str) -> String {
        let words = words.replace(char::is_control, " ");
        match self {
            Self::Text => words,
            Self::Markdown => {
                let longest_run = words.split(|c| c != '`').map(str::len).max().unwrap_or(0);
                let (fence, gap) =
                    ("`".repeat(longest_run + 1), if longest_run > 0 || words.is_empty() { " " } else { "" });
                format!("{fence}{gap}{words}{gap}{fence}")
            }
        }
    }

    pub(crate) fn heading(self, words: &str) -> String {
        match self {
            Self::Text => format!("\n{words}:\n"),
            Self::Markdown => format!("\n#### {words}\n\n"),
        }
    }

    pub(crate) fn strong(self, words: &str) -> String {
        match self {
            Self::Text => words.to_owned(),
            Self::Markdown => format!("**{words}**"),
        }
    }

    pub(crate) fn item(self, depth: usize, words: &str) -> String {
        format!("{}{}{words}\n", "  ".repeat(depth), if self == Self::Text { "  " } else { "- " })
    }

    /// Aligned columns under the first row. The first `text_columns` are set to the left, and the rest to the right.
    pub fn table(self, rows: &[Vec<String>], text_columns: usize) -> String {
        let columns = 0..rows.first().map_or(0, Vec::len);
        if self == Self::Markdown {
            let rule = columns.map(|column| if column < text_columns { "---" } else { "--:" }.to_owned()).collect();
            let line = |row: &Vec<String>| {
                row.iter().map(|cell| format!("| {} ", cell.replace('|', "\\|"))).collect::<String>() + "|\n"
            };
            return rows.iter().take(1).chain([&rule]).chain(rows.iter().skip(1)).map(line).collect();
        }
        let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let widths: Vec<_> = columns.map(width).collect();
        let cell = |(column, (cell, &width)): (usize, (&String, &usize))| {
            let padding = " ".repeat(width - cell.chars().count());
            if column < text_columns { format!("{cell}{padding}") } else { padding + cell }
        };
        let line = |row: &Vec<String>| row.iter().zip(&widths).enumerate().map(cell).collect::<Vec<_>>().join("  ");
        rows.iter().map(|row| line(row).trim_end().to_owned() + "\n").collect()
    }
}

#[cfg(test)]
mod tests {
    use super::Style::*;

    #[test]
    fn words_cannot_leave_their_code_span_or_their_cell() {
        assert_eq!(Markdown.quote("<b>*a*"), "`<b>*a*`");
        assert_eq!(Markdown.quote("``a`\n# b"), "``` ``a` # b ```");
        assert_eq!(Text.quote("a\x1b[2Jb"), "a [2Jb");
        let rows = [vec!["name".into(), "n".into()], vec![Markdown.quote("a|b"), "1".into()]];
        assert_eq!(Markdown.table(&rows, 1), "| name | n |\n| --- | --: |\n| `a\\|b` | 1 |\n");
    }
}
