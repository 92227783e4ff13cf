//! Finding the table in a sheet: its separator, its header, and the rows that hold data.

use anyhow::{Context, Result, ensure};

use super::plain;
use crate::health::collar::FIGURES;

const SEPARATORS: [u8; 4] = *b",;\t|";
/// Titles and export notes above the header take up fewer rows than this.
const HEADER_WITHIN: usize = 50;
/// `dog`, `date` and the four counts.
const REQUIRED: usize = 6;
const COLUMNS: usize = 2 + FIGURES.len();
/// What a row under the data begins with when it sums the data up.
const SUMMARIES: [&str; 7] = ["total", "grand total", "sum", "average", "avg", "mean", "median"];

pub(super) struct Cells {
    pub line: u64,
    cells: Vec<String>,
}

pub(super) struct Table {
    /// Where `dog`, `date` and each of [`FIGURES`] are.
    columns: [Option<usize>; COLUMNS],
    /// Up to the header's last title.
    width: usize,
    pub rows: Vec<Cells>,
}

impl Table {
    pub fn find(text: &str) -> Result<Self> {
        ensure!(!text.trim().is_empty(), "the file is empty");
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let candidates = SEPARATORS.into_iter().flat_map(|separator| {
            rows(&text, separator).take(HEADER_WITHIN).map(move |row| (separator, row))
        });
        let missing = |row: &Cells| -> Vec<_> {
            names().take(REQUIRED).filter(|name| row.columns_of(name).next().is_none()).collect()
        };
        let (separator, header) = candidates
            .min_by_key(|(_, row)| missing(row).len())
            .filter(|(_, row)| missing(row).len() < REQUIRED)
            .with_context(|| {
                format!(
                    "no row names the columns {}",
                    Vec::from_iter(names().take(REQUIRED)).join(", ")
                )
            })?;
        let (line, lacking) = (header.line, missing(&header).join(", "));
        ensure!(lacking.is_empty(), "line {line}: the header has no column for {lacking}");

        let mut columns = [None; COLUMNS];
        for (column, name) in columns.iter_mut().zip(names()) {
            let mut found = header.columns_of(name);
            *column = found.next();
            ensure!(found.next().is_none(), "line {line}: the header has two columns for {name}");
        }
        let mut table = Self { columns, width: header.width(), rows: Vec::new() };
        table.rows = rows(&text, separator)
            .filter(|row| row.line > line && row.cells != header.cells && table.holds_data(row))
            .collect();
        ensure!(!table.rows.is_empty(), "there are no rows under the header on line {line}");
        Ok(table)
    }

    pub fn dog<'a>(&self, row: &'a Cells) -> &'a str {
        row.get(self.columns[0])
    }

    pub fn date<'a>(&self, row: &'a Cells) -> &'a str {
        row.get(self.columns[1])
    }

    /// Each with its place in [`FIGURES`].
    pub fn figures<'a>(&self, row: &'a Cells) -> impl Iterator<Item = (usize, &'a str)> {
        self.columns[2..].iter().map(|column| row.get(*column)).enumerate()
    }

    /// A cell too many or too few would put figures under the wrong titles.
    pub fn check_width(&self, row: &Cells) -> Result<()> {
        let (cells, width) = (row.cells.len(), self.width);
        ensure!(
            row.width() <= width,
            "it has {} cells and the header {width}: write 9.5 for 9,5, and quote text with a separator in it",
            row.width()
        );
        let mut required = self.columns[..REQUIRED].iter().flatten();
        ensure!(
            required.all(|column| *column < cells),
            "it has only {cells} of the header's {width} cells"
        );
        Ok(())
    }

    /// False for blank rows, comments, a row of units, and totals.
    fn holds_data(&self, row: &Cells) -> bool {
        let Some(first) = row.cells.iter().find(|cell| !cell.is_empty()) else { return false };
        let has_digit = |cell: &str| cell.contains(char::is_numeric);
        if has_digit(self.date(row)) && row.width() > 1 && !first.starts_with("# ") {
            return true;
        }
        let is_summary = |cell: &String| {
            let label = plain(cell);
            SUMMARIES.contains(&label.trim_end_matches([':', 's']))
        };
        let is_units = self.dog(row).is_empty()
            && !self.figures(row).any(|(_, cell)| cell.starts_with(char::is_numeric));
        !(first.starts_with(['#', '`']) || is_units || row.cells.iter().any(is_summary))
    }
}

impl Cells {
    fn get(&self, column: Option<usize>) -> &str {
        column.and_then(|column| self.cells.get(column)).map_or("", String::as_str)
    }

    /// Up to the last cell that holds anything.
    fn width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    fn columns_of(&self, name: &str) -> impl Iterator<Item = usize> {
        let wanted = key(name);
        (0..self.cells.len()).filter(move |column| key(&self.cells[*column]) == wanted)
    }
}

fn names() -> impl Iterator<Item = &'static str> {
    ["dog", "date"].into_iter().chain(FIGURES.map(|figure| figure.name))
}

/// The same for "sleep_hours", "Sleep (h)" and "SleepHours", and for "licks_per_hour" and "Licks/hr".
fn key(title: &str) -> String {
    let letters: String =
        title.to_lowercase().replace('/', "per").matches(char::is_alphanumeric).collect();
    let stem = ["hours", "hour", "hrs", "hr"].iter().find_map(|unit| letters.strip_suffix(unit));
    stem.map_or(letters.clone(), |stem| format!("{stem}h"))
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = Cells> {
    let mut builder = csv::ReaderBuilder::new();
    let reader =
        builder.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    // Reading text from memory, with rows of any width, cannot fail.
    reader.into_records().flatten().map(move |record| {
        // A record's position is that of any blank lines before it.
        let (line, byte) = record.position().map_or((0, 0), |at| (at.line(), at.byte() as usize));
        let blank = text.as_bytes()[byte..].iter().take_while(|byte| **byte == b'\n').count();
        Cells { line: line + blank as u64, cells: record.iter().map(unquoted).collect() }
    })
}

/// After a space, a CSV reader takes quotes for text.
fn unquoted(cell: &str) -> String {
    let inner =
        cell.strip_prefix(' ').and_then(|cell| cell.trim().strip_prefix('"')?.strip_suffix('"'));
    inner.unwrap_or(cell).trim().into()
}
