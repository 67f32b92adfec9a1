//! Newton's method with step halving, for any smooth likelihood.
//!
//! ```
//! use ai_core::newton::{Direction, Limits, Point, maximise};
//!
//! /// The log of a Poisson rate, given one count of 5.
//! struct LogRate(f64);
//!
//! impl Point for LogRate {
//!     type Derivatives = ();
//!
//!     fn log_likelihood(&self) -> f64 {
//!         5.0 * self.0 - self.0.exp()
//!     }
//!     fn direction(&self) -> Option<Direction<()>> {
//!         let (gradient, information) = (5.0 - self.0.exp(), self.0.exp());
//!         Some(Direction::new(vec![gradient / information], &[gradient], ()))
//!     }
//!     fn moved(&self, step: &[f64], share: f64) -> Self {
//!         Self(self.0 + share * step[0])
//!     }
//! }
//!
//! let ascent = maximise(LogRate(0.0), Limits { steps: 50, halvings: 20, tolerance: 1e-14 });
//! assert!(ascent.converged.is_some() && (ascent.point.0.exp() - 5.0).abs() < 1e-6);
//! ```

use crate::control;
use crate::vector::dot;

/// A step may lose this share of the log-likelihood, since rounding alone can.
const ROUNDING: f64 = 1e-13;

/// A model at one set of parameters, with its data.
pub trait Point: Sized {
    /// What finding a direction yields that the caller wants at the maximum, such as the information.
    type Derivatives;

    /// The log-likelihood here.
    fn log_likelihood(&self) -> f64;

    /// Newton's step from here, or `None` if there is none.
    fn direction(&self) -> Option<Direction<Self::Derivatives>>;

    /// The point a `share` of `step` away.
    fn moved(&self, step: &[f64], share: f64) -> Self;
}

/// A full Newton step.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Direction<Derivatives> {
    /// The change in each parameter.
    pub step: Vec<f64>,
    /// What it would add to a quadratic log-likelihood.
    pub gain: f64,
    /// See [`Point::Derivatives`].
    pub derivatives: Derivatives,
}

impl<Derivatives> Direction<Derivatives> {
    /// `step` is the inverse of the information times `gradient`.
    pub fn new(step: Vec<f64>, gradient: &[f64], derivatives: Derivatives) -> Self {
        Self { gain: dot(&step, gradient) / 2.0, step, derivatives }
    }

    /// Whether any parameter would move by more than `length`. Near a true maximum the steps shrink
    /// with the gain. Where an estimate runs off to infinity, they stay long.
    pub fn is_longer_than(&self, length: f64) -> bool {
        self.step.iter().any(|step| step.abs() > length)
    }
}

/// When to stop.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The most directions to seek.
    pub steps: usize,
    /// The most lengths to try along each.
    pub halvings: usize,
    /// A step that gains less than this shows the maximum.
    pub tolerance: f64,
}

/// The record of one run of [`maximise`].
#[non_exhaustive]
pub struct Ascent<P: Point> {
    /// The last point reached.
    pub point: P,
    /// The directions sought, the last included.
    pub steps: usize,
    /// If the point is a maximum, the step from it that was too small to take.
    pub converged: Option<Direction<P::Derivatives>>,
}

/// Climbs from `point` until it converges, finds no way up, or has used its steps.
pub fn maximise<P: Point>(mut point: P, limits: Limits) -> Ascent<P> {
    let mut steps = 0;
    while steps < limits.steps {
        control::checkpoint();
        steps += 1;
        let Some(direction) = point.direction() else { break };
        if direction.gain < limits.tolerance {
            return Ascent { point, steps, converged: Some(direction) };
        }
        let least = point.log_likelihood() - ROUNDING * point.log_likelihood().abs();
        let next = halve_step(limits.halvings, |share| {
            let next = point.moved(&direction.step, share);
            (next.log_likelihood() >= least).then_some(next)
        });
        let Some(next) = next else { break };
        point = next;
    }
    Ascent { point, steps, converged: None }
}

/// Tries all of a step, then half, and so on up to `tries` lengths, until `attempt` accepts a share.
pub fn halve_step<T>(tries: usize, mut attempt: impl FnMut(f64) -> Option<T>) -> Option<T> {
    let mut share = 1.0;
    for _ in 0..tries {
        control::checkpoint();
        if let Some(accepted) = attempt(share) {
            return Some(accepted);
        }
        share /= 2.0;
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIMITS: Limits = Limits { steps: 100, halvings: 20, tolerance: 1e-12 };

    /// The log odds of a coin, with its heads and tails.
    struct Coin {
        log_odds: f64,
        heads: f64,
        tails: f64,
    }

    impl Point for Coin {
        type Derivatives = ();

        fn log_likelihood(&self) -> f64 {
            -self.heads * (-self.log_odds).exp().ln_1p() - self.tails * self.log_odds.exp().ln_1p()
        }

        fn direction(&self) -> Option<Direction<()>> {
            let p = 1.0 / (1.0 + (-self.log_odds).exp());
            let gradient = self.heads * (1.0 - p) - self.tails * p;
            let information = (self.heads + self.tails) * p * (1.0 - p);
            Some(Direction::new(vec![gradient / information], &[gradient], ()))
        }

        fn moved(&self, step: &[f64], share: f64) -> Self {
            Self { log_odds: self.log_odds + share * step[0], ..*self }
        }
    }

    #[test]
    fn halving_rescues_a_start_from_which_full_steps_overshoot() {
        let far = || Coin { log_odds: 6.0, heads: 3.0, tails: 1.0 };
        assert!(maximise(far(), Limits { halvings: 1, ..LIMITS }).converged.is_none());
        let ascent = maximise(far(), LIMITS);
        assert!((ascent.point.log_odds - 3f64.ln()).abs() < 1e-5);
        assert!(!ascent.converged.unwrap().is_longer_than(1e-5));
    }

    #[test]
    fn an_infinite_estimate_leaves_a_long_step_or_uses_every_step() {
        let all_heads = || Coin { log_odds: 0.0, heads: 4.0, tails: 0.0 };
        assert!(maximise(all_heads(), LIMITS).converged.unwrap().is_longer_than(0.5));
        let cut_short = maximise(all_heads(), Limits { steps: 3, ..LIMITS });
        assert!(cut_short.converged.is_none() && cut_short.steps == 3);
    }
}
