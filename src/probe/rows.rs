//! What a query gave, and how two readings of it differ.

use std::collections::HashMap;
use std::fmt::{self, Display, Formatter};

/// `None` is NULL.
pub type Row = Vec<Option<String>>;

#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Rows {
    /// Unknown when there are no rows.
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
}

/// A row that was altered is in both.
pub struct Difference {
    pub added: Rows,
    pub removed: Rows,
}

impl Rows {
    /// Order does not count, and equal rows count each time.
    pub fn since(&self, before: &Self) -> Difference {
        Difference {
            added: self.without(before),
            removed: before.without(self),
        }
    }

    fn without(&self, other: &Self) -> Self {
        let mut left: HashMap<&Row, usize> = HashMap::new();
        for row in &other.rows {
            *left.entry(row).or_default() += 1;
        }
        let mut is_unmatched = |row: &Row| match left.get_mut(row) {
            Some(count @ 1..) => {
                *count -= 1;
                false
            }
            _ => true,
        };
        Self {
            columns: self.columns.clone(),
            rows: self
                .rows
                .iter()
                .filter(|row| is_unmatched(row))
                .cloned()
                .collect(),
        }
    }

    /// The values alone, a row to a line. Bars keep a phrase from running across cells unless it has them too.
    pub fn values(&self) -> String {
        let line = |row: &Row| {
            let cells: Vec<&str> = row
                .iter()
                .map(|cell| cell.as_deref().unwrap_or("NULL"))
                .collect();
            format!("| {} |\n", cells.join(" | "))
        };
        self.rows.iter().map(line).collect()
    }
}

impl Display for Rows {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if self.rows.is_empty() {
            return writeln!(f, "(no rows)");
        }
        write!(f, "| {} |\n{}", self.columns.join(" | "), self.values())
    }
}

impl Difference {
    pub fn is_empty(&self) -> bool {
        self.added.rows.is_empty() && self.removed.rows.is_empty()
    }
}

impl Display for Difference {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if self.is_empty() {
            return f.write_str("no row differs");
        }
        let told = |(rows, verb): (&Rows, &str)| match rows.rows.len() {
            0 => None,
            1 => Some(format!("1 row is {verb}:\n{}", rows.values())),
            count => Some(format!("{count} rows are {verb}:\n{}", rows.values())),
        };
        let parts: Vec<String> = [(&self.added, "new"), (&self.removed, "gone")]
            .into_iter()
            .filter_map(told)
            .collect();
        f.write_str(parts.join("and ").trim_end())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(cells: &[Option<&str>]) -> Rows {
        Rows {
            columns: vec!["a".into()],
            rows: cells
                .iter()
                .map(|cell| vec![cell.map(str::to_owned)])
                .collect(),
        }
    }

    #[test]
    fn duplicates_and_nulls_count_but_order_does_not() {
        let before = rows(&[Some("x"), None]);
        assert!(rows(&[None, Some("x")]).since(&before).is_empty());
        let difference = rows(&[Some("x"), Some("NULL"), Some("x")]).since(&before);
        assert_eq!(difference.added, rows(&[Some("NULL"), Some("x")]));
        assert_eq!(difference.removed, rows(&[None]));
    }
}
