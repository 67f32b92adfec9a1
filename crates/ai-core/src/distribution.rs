//! Tail probabilities and quantiles. Each is NaN for arguments out of range, and none panics.

use statrs::distribution::{ContinuousCDF, Normal};
use statrs::function::beta::{checked_beta_reg, ln_beta};
use statrs::function::gamma::checked_gamma_ur;

/// P(Z ≤ z) for a standard normal Z.
pub fn normal_cdf(z: f64) -> f64 {
    if z.is_nan() { z } else { Normal::standard().cdf(z) }
}

/// The standard normal quantile at probability `p`.
pub fn normal_quantile(p: f64) -> f64 {
    if (0.0..=1.0).contains(&p) { Normal::standard().inverse_cdf(p) } else { f64::NAN }
}

/// P(F > f) on `df1` and `df2` degrees of freedom.
pub fn f_tail(f: f64, df1: f64, df2: f64) -> f64 {
    checked_beta_reg(df2 / 2.0, df1 / 2.0, df2 / (df2 + df1 * f)).unwrap_or(f64::NAN)
}

/// P(χ² > x) on `df` degrees of freedom.
pub fn chi_square_tail(x: f64, df: f64) -> f64 {
    if x <= 0.0 {
        1.0
    } else if x == f64::INFINITY {
        0.0
    } else {
        checked_gamma_ur(df / 2.0, x / 2.0).unwrap_or(f64::NAN)
    }
}

/// The chi-square quantile at probability `p`, to about six digits.
pub fn chi_square_quantile(p: f64, df: f64) -> f64 {
    // Wilson and Hilferty's cube is that good from here on, where the exact tail grows slow.
    if df > 2000.0 {
        let variance = 2.0 / (9.0 * df);
        return df * (1.0 - variance + normal_quantile(p) * variance.sqrt()).powi(3);
    }
    invert_tail(p, 30, |x| chi_square_tail(x, df))
}

/// The F quantile at probability `p`.
pub fn f_quantile(p: f64, df1: f64, df2: f64) -> f64 {
    invert_tail(p, 60, |f| f_tail(f, df1, df2))
}

/// statrs's own inverses have no bound on their iterations, and fractional degrees of freedom
/// near zero do occur. Bisection on the logarithm always ends.
fn invert_tail(p: f64, halvings: usize, tail: impl Fn(f64) -> f64) -> f64 {
    let (mut low, mut high) = (-256.0f64, 255.0f64);
    for _ in 0..halvings {
        let middle = (low + high) / 2.0;
        let tail = tail(middle.exp());
        if tail.is_nan() || !(0.0..=1.0).contains(&p) {
            return f64::NAN;
        }
        if tail > 1.0 - p {
            low = middle;
        } else {
            high = middle;
        }
    }
    high.exp()
}

/// The quantile of Student's t at probability `p`.
pub fn t_quantile(p: f64, df: f64) -> f64 {
    let z = normal_quantile(p);
    let square = z * z;
    // From here on, Fisher's expansion is exact to about twelve digits.
    if df >= 300.0 * square.max(1.0) {
        let terms = [
            (square + 1.0) / 4.0,
            ((5.0 * square + 16.0) * square + 3.0) / 96.0,
            (((3.0 * square + 19.0) * square + 17.0) * square - 15.0) / 384.0,
        ];
        return z * (1.0 + terms.iter().rev().fold(0.0, |sum, term| (sum + term) / df));
    }
    let signed = 2.0 * p - 1.0;
    if !(df >= 2.0 && (0.5..=5.0).contains(&z.abs())) {
        return f_quantile(signed.abs(), 1.0, df).sqrt().copysign(signed);
    }
    // The tail is convex, so Newton's steps from the normal quantile never overshoot.
    let (mut t, peak) = (z.abs(), -ln_beta(df / 2.0, 0.5) - df.ln() / 2.0);
    for _ in 0..100 {
        let density = (peak - (df + 1.0) / 2.0 * (t * t / df).ln_1p()).exp();
        let step = (t_p_value(t, df) / 2.0 - p.min(1.0 - p)) / density;
        t += step;
        if step < 1e-8 * t {
            break;
        }
    }
    t.copysign(signed)
}

/// The exact two-sided p-value of so many heads and tails from a fair coin.
pub fn binomial_p_value(heads: f64, tails: f64) -> f64 {
    let (fewer, more) = (heads.min(tails), heads.max(tails));
    if more - fewer <= 1.0 {
        return 1.0;
    }
    // The continued fraction is cut short before it converges on counts this large.
    if fewer > 1e4 {
        return normal_p_value((more - fewer - 1.0) / (more + fewer).sqrt());
    }
    checked_beta_reg(more, fewer + 1.0, 0.5).map_or(f64::NAN, |tail| 2.0 * tail)
}

/// The two-sided p-value of a standard normal statistic.
pub fn normal_p_value(z: f64) -> f64 {
    2.0 * normal_cdf(-z.abs())
}

/// The two-sided p-value of a t statistic.
pub fn t_p_value(t: f64, df: f64) -> f64 {
    if df == f64::INFINITY { normal_p_value(t) } else { f_tail(t * t, 1.0, df) }
}
