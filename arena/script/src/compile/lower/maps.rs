//! Functions of maps, whose keys are always known.

use super::super::typed::{Type, Typed};
use super::{Flow, Lowerer};

impl Lowerer<'_> {
    pub(super) fn map_function(&mut self, name: &str, arguments: &[Typed]) -> Flow {
        let Type::Record(keys) = &arguments[0].ty else { unreachable!("it is a map") };
        let types: Vec<_> = arguments[1..].iter().map(|argument| &argument.ty).collect();
        match (name, &types[..]) {
            ("len", []) => Ok(self.int(keys.len())),
            ("is_empty", []) => Ok(self.bool(keys.is_empty())),
            ("contains", [Type::Text(key)]) => Ok(self.bool(keys.contains(key))),
            ("get", [Type::Text(key)]) => self.property(&arguments[0], key),
            ("keys", []) => Ok(Typed::tuple(
                keys.iter().map(|key| Typed::new(Type::Text(key.clone()), &[])).collect(),
            )),
            ("values", []) => Ok(Typed::tuple(arguments[0].parts.clone())),
            _ => self.no_function(name, arguments),
        }
    }
}
