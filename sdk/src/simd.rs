//! Which vector instructions the SDK uses, and the environment variable that caps them.

use std::ffi::OsStr;
use std::sync::OnceLock;

use crate::UnknownName;
use crate::rules::named;

/// A set of vector instructions. Every set gives the same results; only the speed differs.
///
/// The SDK uses the widest set that the processor has, unless the environment variable
/// `ARENA_SIMD` names a narrower one.
///
/// ```
/// use tetris_sdk::Simd;
///
/// assert_eq!("AVX2".parse(), Ok(Simd::Avx2));
/// assert!(Simd::current() <= Simd::available());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Simd {
    /// Only the instructions that the code was compiled for.
    Portable,
    /// AVX2, with the bit instructions that came with it.
    Avx2,
    /// AVX-512 with its BW, VL and BITALG extensions.
    Avx512,
}

named!(Simd, "an instruction set");

impl Simd {
    /// Every set, from the narrowest to the widest.
    pub const ALL: &[Self] = &[Self::Portable, Self::Avx2, Self::Avx512];

    /// The environment variable that caps the set.
    pub const VARIABLE: &str = "ARENA_SIMD";

    /// The name that `ARENA_SIMD` takes.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Portable => "portable",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
        }
    }

    /// The set in use: the [available](Self::available) one, or the [cap](Self::cap) if that is
    /// narrower. The variable is read once, and a value that names no set is ignored here.
    #[inline]
    pub fn current() -> Self {
        static CURRENT: OnceLock<Simd> = OnceLock::new();
        *CURRENT.get_or_init(|| {
            let available = Self::available();
            Self::cap().ok().flatten().map_or(available, |cap| cap.min(available))
        })
    }

    /// Whether `ARENA_SIMD` keeps the SDK from using instructions that the processor has.
    pub fn is_capped() -> bool {
        Self::current() < Self::available()
    }

    /// The widest set that this processor has.
    pub fn available() -> Self {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt")
        {
            let has_avx512 = is_x86_feature_detected!("avx512bw")
                && is_x86_feature_detected!("avx512vl")
                && is_x86_feature_detected!("avx512bitalg");
            return if has_avx512 { Self::Avx512 } else { Self::Avx2 };
        }
        Self::Portable
    }

    /// The set that `ARENA_SIMD` names; `None` if the variable is unset or empty.
    ///
    /// # Errors
    /// If its value is not the name of a set.
    pub fn cap() -> Result<Option<Self>, UnknownName> {
        Self::parse_cap(&std::env::var_os(Self::VARIABLE).unwrap_or_default())
    }

    fn parse_cap(value: &OsStr) -> Result<Option<Self>, UnknownName> {
        match value.to_string_lossy().trim() {
            "" => Ok(None),
            name => name.parse().map(Some),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cap_is_a_name_or_nothing() {
        let cap = |value: &str| Simd::parse_cap(value.as_ref()).map_err(|why| why.to_string());
        assert_eq!(cap(""), Ok(None));
        assert_eq!(cap(" Portable\r"), Ok(Some(Simd::Portable)));
        assert_eq!(cap("avx512"), Ok(Some(Simd::Avx512)));
        let refusal = "`sse` is not an instruction set; use one of portable, avx2, avx512";
        assert_eq!(cap("sse"), Err(refusal.into()));
    }
}
