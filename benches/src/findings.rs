//! Named figures, printed as a table or as JSON.

use serde_json::{Value, json};

use crate::timing::{Stopwatch, Times};

#[derive(Clone, Copy)]
pub enum Unit {
    Seconds,
    Bytes,
    /// A length or a ratio.
    Plain,
    Count,
    Share,
}

impl Unit {
    pub fn show(self, value: f64) -> String {
        match (self, value) {
            (Self::Seconds, 1.0..) => format!("{value:.2} s"),
            (Self::Seconds, 1e-3..) => format!("{:.2} ms", value * 1e3),
            (Self::Seconds, _) => format!("{:.1} µs", value * 1e6),
            (Self::Bytes, 1e6..) => format!("{:.1} MB", value / 1e6),
            (Self::Bytes, _) => format!("{:.1} KB", value / 1e3),
            (Self::Plain, _) => format!("{value:.2}"),
            (Self::Count, _) => format!("{value:.0}"),
            (Self::Share, _) => format!("{:.1}%", value * 100.0),
        }
    }
}

/// Figures in groups, in the order in which they were added.
#[derive(Default)]
pub struct Findings(Vec<Finding>);

struct Finding {
    group: &'static str,
    name: String,
    value: f64,
    unit: Unit,
}

impl Findings {
    pub fn add(&mut self, group: &'static str, name: &str, value: f64, unit: Unit) {
        self.0.push(Finding { group, name: name.to_owned(), value, unit });
    }

    pub fn count(&mut self, group: &'static str, name: &str, count: usize) {
        self.add(group, name, count as f64, Unit::Count);
    }

    pub fn percentiles(&mut self, group: &'static str, times: &Times) {
        self.count(group, "count", times.count());
        if times.count() > 0 {
            for (name, share) in [("p50", 0.5), ("p90", 0.9), ("p99", 0.99), ("max", 1.0)] {
                self.add(group, name, times.quantile(share), Unit::Seconds);
            }
        }
    }

    pub fn stopwatch(&mut self, group: &'static str, stopwatch: &Stopwatch) {
        self.percentiles(group, &stopwatch.times);
        if let Some(mean) = stopwatch.processor_time() {
            self.add(group, "processorTime", mean, Unit::Seconds);
        }
    }

    pub fn print(&self, as_json: bool) {
        println!("{}", if as_json { format!("{:#}", self.json()) } else { self.table() });
    }

    fn json(&self) -> Value {
        let mut groups = json!({});
        for Finding { group, name, value, unit } in &self.0 {
            groups[group][name] =
                if let Unit::Count = unit { json!(value.round() as u64) } else { json!(value) };
        }
        groups
    }

    fn table(&self) -> String {
        let row = |group: &[Finding]| {
            let figures: Vec<_> = group
                .iter()
                .map(|Finding { name, value, unit, .. }| format!("{name} {}", unit.show(*value)))
                .collect();
            format!("{:<22}{}", group[0].group, figures.join(", "))
        };
        self.0.chunk_by(|a, b| a.group == b.group).map(row).collect::<Vec<_>>().join("\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_has_units_and_json_has_seconds_and_bytes() {
        let mut findings = Findings::default();
        findings.add("ticks", "p99", 0.0042, Unit::Seconds);
        findings.count("ticks", "refused", 3);
        findings.add("memory", "peak", 2.5e6, Unit::Bytes);
        assert_eq!(
            findings.table(),
            format!("{:<22}p99 4.20 ms, refused 3\n{:<22}peak 2.5 MB", "ticks", "memory")
        );
        assert_eq!(
            findings.json(),
            json!({"ticks": {"p99": 0.0042, "refused": 3}, "memory": {"peak": 2.5e6}})
        );
    }
}
