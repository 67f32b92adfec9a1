//! Each kind of plot, as one HTML page on standard output.

use ai_report::{Axis, Chart, Document, Estimate, Mark, Plot, Point, Section, Series};

fn estimate(x: f64, value: f64, margin: f64) -> Point {
    Point::of(x, &Estimate::new(value).with_interval((value - margin, value + margin), "t"))
}

fn names(labels: &[&str]) -> Vec<String> {
    labels.iter().map(|&label| label.to_owned()).collect()
}

fn judges() -> Plot {
    let series = |name, values: [f64; 3]| {
        let points = (0..3).map(|row| estimate(row as f64, values[row], 0.07));
        Series::new(name, Mark::Dots, points)
    };
    Plot::Rows {
        labels: names(&["coherence", "<b>fluency</b> & style", "relevance to the source document"]),
        axis: Axis::new("Agreement with people").marking(0.8, "good enough"),
        series: vec![
            series("strict", [0.62, 0.41, 0.85]),
            series("kind", [0.55, 0.3, 0.7]),
            series("terse", [0.7, 0.52, 0.66]),
            series("random", [0.02, -0.05, 0.1]),
        ],
    }
}

fn changes() -> Plot {
    let bar = |row, change: f64| Point::new(row, change).noted(format!("{:+}%", 100.0 * change));
    Plot::Rows {
        labels: names(&["typos", "paraphrase", "upper case"]),
        axis: Axis::of_shares("Change in accuracy"),
        series: vec![Series::new(
            "",
            Mark::Bars,
            [bar(0.0, -0.12), bar(1.0, 0.25), bar(2.0, 0.05)],
        )],
    }
}

fn calibration() -> Plot {
    let bins = [(0.15, 0.2, 0.1), (0.4, 0.33, 0.3), (0.65, 0.5, 0.6), (0.9, 0.71, 1.0)];
    let points = bins.map(|(stated, right, size)| {
        estimate(stated, right, 0.06).weighing(size).noted(format!("n = {}", 400.0 * size))
    });
    Plot::Plane {
        x: Axis::of_shares("Confidence").including(1.0),
        y: Axis::of_shares("Accuracy").including(1.0),
        series: vec![Series::new("bins", Mark::Line, points)],
        diagonal: Some("calibrated".into()),
    }
}

fn panel_sizes() -> Plot {
    let curve = |name, single: f64| {
        let point = |raters: f64| {
            estimate(raters, raters * single / (1.0 + (raters - 1.0) * single), 0.1 / raters.sqrt())
        };
        Series::new(name, Mark::Band, (1..=8).map(f64::from).map(point))
    };
    Plot::Plane {
        x: Axis::of_counts("Raters"),
        y: Axis::new("Reliability").marking(0.8, "target"),
        series: vec![curve("experts", 0.55), curve("crowd", 0.25)],
        diagonal: None,
    }
}

fn confusion(labels: &[&str]) -> Plot {
    let cell = |row: usize, column: usize| {
        let share = 0.8 / 4f64.powi(row.abs_diff(column) as i32);
        (share, format!("{:.0}", 100.0 * share))
    };
    let row = |row| (0..labels.len()).map(|column| cell(row, column)).collect();
    Plot::Grid {
        columns: ("Judge".into(), names(labels)),
        rows: ("People".into(), names(labels)),
        cells: (0..labels.len()).map(row).collect(),
    }
}

fn main() {
    let scale = ["very poor", "rather poor", "middling", "rather good", "very good"];
    let section = Section::new("Plots")
        .chart(Chart::new("Judges", "Lines are 95% intervals.", judges()))
        .chart(Chart::new("Perturbations", "Bars start at zero.", changes()))
        .chart(Chart::new("Calibration", "A dot's area is its count.", calibration()))
        .chart(Chart::new("Panel size", "Bands are 95% intervals.", panel_sizes()))
        .chart(Chart::new("Three labels", "Darker is more.", confusion(&["no", "partly", "yes"])))
        .chart(Chart::new("Five labels", "Darker is more.", confusion(&scale)));
    print!("{}", Document::new("Gallery").section(section).to_html());
}
