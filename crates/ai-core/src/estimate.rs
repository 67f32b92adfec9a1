use serde::{Deserialize, Serialize};

/// A statistic with its uncertainty, or the reason why it has no value.
///
/// No field is ever NaN or infinite.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The point estimate; `None` exactly when `undefined` is set.
    pub value: Option<f64>,
    /// The standard error.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub se: Option<f64>,
    /// The lower confidence limit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lower: Option<f64>,
    /// The upper confidence limit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub upper: Option<f64>,
    /// How the limits were found.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    /// Why there is no value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undefined: Option<String>,
}

impl Estimate {
    /// A point estimate. One that is not finite becomes undefined.
    pub fn new(value: f64) -> Self {
        Self::or_undefined(value, "it divides by zero or overflows on this data")
    }

    /// A point estimate, or undefined for `reason` if `value` is not finite.
    pub fn or_undefined(value: f64, reason: &str) -> Self {
        let undefined = (!value.is_finite()).then(|| reason.to_owned());
        Self { value: finite(value), se: None, lower: None, upper: None, method: None, undefined }
    }

    /// A statistic that has no value on this data.
    pub fn undefined(reason: &str) -> Self {
        Self::or_undefined(f64::NAN, reason)
    }

    /// Adds confidence limits. A limit that is not finite is left out, and so are both if the
    /// estimate is undefined.
    #[must_use]
    pub fn with_interval(mut self, (lower, upper): (f64, f64), method: &str) -> Self {
        if self.value.is_some() && (lower.is_finite() || upper.is_finite()) {
            (self.lower, self.upper) = (finite(lower), finite(upper));
            self.method = Some(method.to_owned());
        }
        self
    }

    /// Adds a standard error, unless it is not finite or the estimate is undefined.
    #[must_use]
    pub fn with_se(mut self, se: f64) -> Self {
        self.se = self.value.and(finite(se));
        self
    }

    /// Gives a better reason, if the estimate is undefined.
    #[must_use]
    pub fn or_reason(self, reason: &str) -> Self {
        if self.value.is_some() { self } else { Self::undefined(reason) }
    }

    /// Keeps the limits inside the range that the statistic can take.
    #[must_use]
    pub fn within(self, least: f64, most: f64) -> Self {
        Self {
            lower: self.lower.map(|lower| lower.max(least)),
            upper: self.upper.map(|upper| upper.min(most)),
            ..self
        }
        .covering_value()
    }

    /// Stretches the limits to reach the estimate, which they can miss at a boundary.
    #[must_use]
    pub fn covering_value(mut self) -> Self {
        self.lower = self.lower.zip(self.value).map(|(lower, value)| lower.min(value));
        self.upper = self.upper.zip(self.value).map(|(upper, value)| upper.max(value));
        self
    }

    /// Carries the value and its limits through an increasing function.
    #[must_use]
    pub fn map(&self, increasing: impl Fn(f64) -> f64) -> Self {
        let Some(value) = self.value else { return self.clone() };
        let limit = |limit: Option<f64>| limit.map_or(f64::NAN, &increasing);
        Self::new(increasing(value)).with_interval(
            (limit(self.lower), limit(self.upper)),
            self.method.as_deref().unwrap_or(""),
        )
    }

    /// The estimate of minus the statistic.
    #[must_use]
    pub fn negated(&self) -> Self {
        let [value, lower, upper] =
            [self.value, self.upper, self.lower].map(|part| part.and_then(|part| finite(-part)));
        Self { value, lower, upper, ..self.clone() }
    }

    /// The estimate of `origin + unit × x`, for a positive unit.
    #[must_use]
    pub fn rescaled(&self, origin: f64, unit: f64) -> Self {
        self.map(|value| origin + unit * value).with_se(self.se.map_or(f64::NAN, |se| unit * se))
    }

    /// Both confidence limits, if there are two.
    pub fn interval(&self) -> Option<(f64, f64)> {
        self.lower.zip(self.upper)
    }
}

fn finite(value: f64) -> Option<f64> {
    // Adding zero turns a negative zero into a plain one.
    value.is_finite().then_some(value + 0.0)
}

/// The value with its interval, to three decimals unless a precision is given.
///
/// ```
/// let estimate = ai_core::Estimate::new(0.5).with_interval((0.25, 0.75), "t");
/// assert_eq!(format!("{estimate:.2}"), "0.50 (0.25 to 0.75)");
/// ```
impl std::fmt::Display for Estimate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let digits = f.precision().unwrap_or(3);
        let Some(value) = self.value else {
            return write!(f, "undefined: {}", self.undefined.as_deref().unwrap_or_default());
        };
        write!(f, "{value:.digits$}")?;
        if let Some((lower, upper)) = self.interval() {
            write!(f, " ({lower:.digits$} to {upper:.digits$})")?;
        }
        Ok(())
    }
}

/// A reason to read a result with care. It is present only when it applies to the data.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Caveat {
    /// A stable name for scripts, such as `identical_repeats`.
    pub code: String,
    /// The caveat in plain words.
    pub message: String,
}

impl Caveat {
    /// A caveat with its stable `code` and its wording.
    pub fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.to_owned(), message: message.into() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_that_is_not_finite_reaches_json() {
        let undefined =
            Estimate::or_undefined(f64::NAN, "no variance").with_interval((0., 1.), "x");
        let json = serde_json::to_string(&undefined.with_se(1.0)).unwrap();
        assert_eq!(json, r#"{"value":null,"undefined":"no variance"}"#);

        let open = Estimate::new(-0.0).with_interval((f64::NEG_INFINITY, 1.0), "x");
        let json = serde_json::to_string(&open).unwrap();
        assert_eq!(json, r#"{"value":0.0,"upper":1.0,"method":"x"}"#);
    }

    #[test]
    fn limits_follow_an_increasing_function() {
        let root = Estimate::new(4.0).with_interval((1.0, 9.0), "x").map(f64::sqrt);
        assert_eq!((root.value, root.interval()), (Some(2.0), Some((1.0, 3.0))));
    }
}
