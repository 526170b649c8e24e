//! The best figure of each library for each row, and its Markdown.

use std::collections::BTreeSet;
use std::fmt;

use anyhow::Result;

use crate::measure::Measurement;

pub struct Table {
    pub name: String,
    pub libraries: Vec<String>,
    pub rows: Vec<Row>,
    devices: BTreeSet<String>,
    /// The column, the case and the cause.
    failures: BTreeSet<(usize, String, String)>,
}

pub struct Row {
    case: String,
    pub label: String,
    pub unit: String,
    pub values: Vec<Option<f64>>,
}

impl Row {
    /// How many times lower the second of two figures is.
    fn ratio(&self) -> Option<f64> {
        match self.values[..] {
            [Some(first), Some(second)] if first > 0.0 && second > 0.0 => Some(first / second),
            _ => None,
        }
    }
}

/// Three significant digits, and no fraction for a whole number.
pub fn rounded(value: f64) -> String {
    let decimals = if value.fract() == 0.0 {
        0.0
    } else {
        (2.0 - value.abs().log10().floor()).clamp(0.0, 3.0)
    };
    format!("{value:.0$}", decimals as usize)
}

impl Table {
    pub fn new(name: &str, libraries: &[String]) -> Self {
        Self {
            name: name.into(),
            libraries: libraries.to_vec(),
            rows: Vec::new(),
            devices: BTreeSet::new(),
            failures: BTreeSet::new(),
        }
    }

    /// A case that fails in any round has no figure for that library.
    pub fn add(&mut self, case: &str, column: usize, outcome: Result<Measurement>) {
        match outcome {
            Ok(measurement) => self.keep_best(case, column, measurement),
            Err(cause) => drop(
                self.failures
                    .insert((column, case.into(), cause.to_string())),
            ),
        }
        if self
            .failures
            .iter()
            .any(|failure| failure.0 == column && failure.1 == case)
        {
            self.rows
                .iter_mut()
                .filter(|row| row.case == case)
                .for_each(|row| row.values[column] = None);
        }
    }

    pub fn last_library_failed(&self) -> bool {
        self.failures
            .iter()
            .any(|(column, ..)| column + 1 == self.libraries.len())
    }

    fn keep_best(&mut self, case: &str, column: usize, measurement: Measurement) {
        self.devices.insert(measurement.device);
        for figure in measurement.figures {
            let label = if figure.what.is_empty() {
                case.into()
            } else {
                format!("{case}: {}", figure.what)
            };
            let at = self
                .rows
                .iter()
                .position(|row| row.label == label)
                .unwrap_or_else(|| {
                    let values = vec![None; self.libraries.len()];
                    self.rows.push(Row {
                        case: case.into(),
                        label,
                        unit: figure.unit,
                        values,
                    });
                    self.rows.len() - 1
                });
            let best = &mut self.rows[at].values[column];
            *best = Some(best.map_or(figure.value, |best| best.min(figure.value)));
        }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut ratios: Vec<_> = self.rows.iter().filter_map(Row::ratio).collect();
        let headings: Vec<_> = self
            .libraries
            .iter()
            .map(String::as_str)
            .chain(ratios.first().map(|_| "ratio"))
            .collect();
        writeln!(f, "| {} | {} |", self.name, headings.join(" | "))?;
        writeln!(f, "|---|{}", "--:|".repeat(headings.len()))?;
        for row in &self.rows {
            let cell = |value: &Option<f64>| {
                value.map_or("-".into(), |value| {
                    format!("{} {}", rounded(value), row.unit)
                })
            };
            let ratio = ratios.first().map(|_| {
                row.ratio()
                    .map_or("-".into(), |ratio| format!("{ratio:.2}x"))
            });
            let cells: Vec<_> = row.values.iter().map(cell).chain(ratio).collect();
            writeln!(f, "| {} | {} |", row.label, cells.join(" | "))?;
        }
        write!(
            f,
            "\nDevice: {}.",
            Vec::from_iter(self.devices.clone()).join(", ")
        )?;
        ratios.sort_by(f64::total_cmp);
        if let Some(worst) = ratios.first() {
            let median = ratios[ratios.len() / 2].midpoint(ratios[(ratios.len() - 1) / 2]);
            write!(f, " Median ratio {median:.2}x, lowest {worst:.2}x.")?;
        }
        writeln!(f)?;
        self.failures.iter().try_for_each(|(column, case, cause)| {
            writeln!(
                f,
                "- {} failed \"{case}\": {cause}",
                self.libraries[*column]
            )
        })
    }
}
