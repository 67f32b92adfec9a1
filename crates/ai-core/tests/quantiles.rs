//! Quantiles against scipy, up to millions of degrees of freedom.

use ai_core::distribution::{chi_square_quantile, f_quantile, t_quantile};
use serde_json::Value;

#[test]
fn quantiles_match_scipy() {
    let fixture: Value =
        serde_json::from_str(include_str!("../../../fixtures/quantiles.json")).unwrap();
    for case in fixture["cases"].as_array().unwrap() {
        let number = |pointer: &str| case.pointer(pointer).and_then(Value::as_f64).unwrap();
        let (p, df1, df2) = (number("/p"), number("/df1"), number("/df2"));
        assert!(
            (chi_square_quantile(p, df1) / number("/scipy/chi_square") - 1.0).abs() < 2e-6,
            "{case}"
        );
        for (found, wanted) in [
            (f_quantile(p, df1, df2), number("/scipy/f")),
            (t_quantile(p, df2), number("/scipy/t")),
        ] {
            assert!((found / wanted - 1.0).abs() < 1e-7, "{found} in {case}");
        }
    }
}
