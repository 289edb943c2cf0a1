//! What all the bindings share.

use rhai::{Dynamic, EvalAltResult, FuncRegistration};

pub type RhaiResult<T> = Result<T, Box<EvalAltResult>>;

/// Starts to register a method that changes its object, and so is refused on a constant.
pub fn changing(name: &str) -> FuncRegistration {
    FuncRegistration::new(name).with_purity(false)
}

/// An integer or a float.
pub fn number(value: Dynamic) -> Result<f64, Dynamic> {
    value.as_float().or(value.as_int().map(|whole| whole as f64)).map_err(|_| value)
}
