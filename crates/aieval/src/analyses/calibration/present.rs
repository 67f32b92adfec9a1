use ai_calibration::{Bin, Calibration};
use ai_report::format::{count, counted, fixed, interval, p_value, percent, value};
use ai_report::{Axis, Chart, Mark, Plot, Point, Section, Series, Table};

use super::INFO;
use crate::present::methods::{Source, WILSON};
use crate::present::words::Measure;
use crate::present::{Methods, Present, Words};

const MOST_BINS: usize = 12;
const MOST_POINTS: usize = 100;

const BRIER: Source = Source {
    cited: "Brier, 1950",
    rest: "Verification of forecasts expressed in terms of probability. Monthly Weather Review, \
        78(1), 1–3.",
};
const NAEINI: Source = Source {
    cited: "Naeini, Cooper and Hauskrecht, 2015",
    rest: "Obtaining well calibrated probabilities using Bayesian binning. Proceedings of the \
        AAAI Conference on Artificial Intelligence, 29.",
};

impl Present for Calibration {
    fn question(&self, _: &Words) -> String {
        INFO.question.into()
    }

    fn body(&self, words: &Words) -> Section {
        let measures = [
            Measure::new("ECE", &self.binned.ece, "mean gap between confidence and accuracy"),
            Measure::new("Largest gap", &self.binned.max_error, "the same in the worst bin"),
            Measure::new("Brier score", &self.brier, "mean squared error; 0 is perfect"),
            Measure::new("Log loss", &self.log_loss, "punishes confident mistakes; 0 is perfect"),
            Measure::new("AUROC", &self.auroc, "right answers are surer; 0.5 is chance, 1 always"),
        ];
        let row = |bin: &Bin| {
            [
                format!("{} to {}", fixed(bin.low, 2), fixed(bin.high, 2)),
                count(bin.n),
                percent(bin.confidence),
                value(&bin.accuracy, percent),
                interval(&bin.accuracy, percent),
            ]
        };
        let curve = Table::new(["Confidence"])
            .numeric("Count")
            .numeric("Stated")
            .numeric("Right")
            .numeric(&words.interval)
            .first_rows(self.binned.curve.iter().map(row), MOST_BINS, "bins");
        let (predictions, p) = (counted(self.n, "prediction"), p_value(self.binned.p));
        Section::new("")
            .table(words.measures(measures))
            .table(curve)
            .paragraph(format!("From {predictions}. Against perfect calibration, {p}."))
    }

    fn charts(&self, words: &Words) -> Vec<Chart> {
        let bins = &self.binned.curve;
        let largest = bins.iter().map(|bin| bin.n).max().unwrap_or(1) as f64;
        let point = |bin: &Bin| {
            Point::of(bin.confidence, &bin.accuracy)
                .weighing(bin.n as f64 / largest)
                .noted(count(bin.n))
        };
        let points = bins.iter().step_by(bins.len().div_ceil(MOST_POINTS).max(1)).map(point);
        let plot = Plot::Plane {
            x: Axis::of_shares("Stated confidence").including(1.0),
            y: Axis::of_shares("Share that was right").including(1.0),
            series: vec![Series::new("", Mark::Line, points)],
            diagonal: Some("Perfect calibration".into()),
        };
        let caption =
            "Points below the dashes are overconfident. Numbers count the predictions in each bin.";
        vec![Chart::new("Reliability diagram", format!("{caption} {}", words.whiskers()), plot)]
    }

    fn methods(&self, _: &Words) -> Option<Methods> {
        let text = format!(
            "Calibration of {} was summarised by the expected calibration error over {} {NAEINI} and by the \
             Brier score {BRIER}. The error was tested against its simulated distribution under perfect \
             calibration. Accuracy in each bin has a score interval {WILSON}.",
            counted(self.n, "prediction"),
            counted(self.binned.curve.len(), "non-empty bin")
        );
        Some(Methods::new(text, &[BRIER, NAEINI]))
    }
}
