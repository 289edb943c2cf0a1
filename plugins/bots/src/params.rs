//! Declares a contestant's numeric params, each with its default.

macro_rules! params {
    ($($(#[$doc:meta])* $name:ident = $default:literal,)*) => {
        #[derive(Clone, Debug)]
        pub struct Params {
            $($(#[$doc])* pub $name: f32,)*
        }

        impl Default for Params {
            fn default() -> Self {
                Self { $($name: $default,)* }
            }
        }

        impl Params {
            pub fn by_name(&mut self, name: &str) -> Option<&mut f32> {
                match name {
                    $(stringify!($name) => Some(&mut self.$name),)*
                    _ => None,
                }
            }
        }

        impl Params {
            pub fn configure(&mut self, key: &str, value: &str) -> Result<(), String> {
                let unknown = || {
                    let names: Vec<_> = default_params().into_iter().map(|(name, _)| name).collect();
                    format!("the params are {}", names.join(", "))
                };
                let param = self.by_name(&key.to_ascii_lowercase()).ok_or_else(unknown)?;
                *param = tetris_sdk::Weights::parse_weight(value)?.clamp(-1e9, 1e9);
                Ok(())
            }
        }

        pub(crate) fn default_params() -> Vec<(&'static str, f64)> {
            vec![$((stringify!($name), $default),)*]
        }
    };
}

pub(crate) use params;
