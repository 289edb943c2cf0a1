//! A mean with its 95% interval, by Student's t.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// What is unknown is `None`, and never NaN.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Estimate {
    /// `None` without a game.
    pub mean: Option<f64>,
    /// The interval's half-width. `None` without two games.
    pub ci95: Option<f64>,
}

impl Estimate {
    /// Of independent values.
    pub fn from_values(values: &[f64]) -> Self {
        let count = values.len() as f64;
        let mean = (!values.is_empty()).then(|| values.iter().sum::<f64>() / count);
        let ci95 = mean.zip(t95(values.len())).map(|(mean, t)| {
            let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
            t * (squares / (count - 1.0) / count).sqrt()
        });
        Self { mean, ci95 }
    }

    /// The interval's low end, the mean and the high end, for drawing. What is unknown is zero.
    pub fn bounds(self) -> [f64; 3] {
        let (mean, ci95) = (self.mean.unwrap_or(0.0), self.ci95.unwrap_or(0.0));
        [mean - ci95, mean, mean + ci95]
    }

    /// Whether the interval is known and leaves out zero.
    pub fn is_significant(self) -> bool {
        self.mean.zip(self.ci95).is_some_and(|(mean, ci95)| mean.abs() > ci95)
    }
}

/// The factor from a standard error to the interval's half-width, for this many values.
pub fn t95(values: usize) -> Option<f64> {
    const Z: f64 = 1.959_963_984_540_054;
    let freedom = values.checked_sub(1)? as f64;
    // The library's inverse loses accuracy where the series about the normal's has all it needs.
    if freedom > 5000.0 {
        let first = (Z.powi(3) + Z) / 4.0;
        let second = (5.0 * Z.powi(5) + 16.0 * Z.powi(3) + 3.0 * Z) / 96.0;
        return Some(Z + first / freedom + second / freedom.powi(2));
    }
    Some(StudentsT::new(0.0, 1.0, freedom).ok()?.inverse_cdf(0.975))
}
