//! Maps whose keys are known. A field that only some paths add may be absent.

use rhai::ImmutableString;

use super::super::typed::{Type, Typed};
use super::{Flow, Lowerer};

impl Lowerer<'_, '_> {
    /// Rhai reads a field that is absent as `()`.
    pub(super) fn field(&mut self, map: &Typed, name: &str) -> Flow {
        let part = map.field(name);
        if !part.may_be_absent() {
            return Ok(part);
        }
        self.each(&part, &mut |_, it| {
            Ok(if it.ty == Type::Absent { Typed::unit() } else { it.clone() })
        })
    }

    pub(super) fn with_field(
        &mut self,
        map: &Typed,
        name: &ImmutableString,
        value: &Typed,
    ) -> Flow {
        let value = self.without_drafts(value)?;
        Ok(Typed::record(
            map.fields().filter(|(key, _)| key != name).chain([(name.clone(), value)]),
        ))
    }

    pub(super) fn is_present(&mut self, part: &Typed) -> Flow {
        self.each(part, &mut |this, it| Ok(this.bool(it.ty != Type::Absent)))
    }

    pub(super) fn map_function(&mut self, name: &str, arguments: &[Typed]) -> Flow {
        let (map, types) = (&arguments[0], Vec::from_iter(arguments[1..].iter().map(|it| &it.ty)));
        let is_whole = !map.parts.iter().any(Typed::may_be_absent);
        match (name, &types[..]) {
            ("contains", [Type::Text(key)]) => self.is_present(&map.field(key)),
            ("get", [Type::Text(key)]) => self.field(map, key).and_then(|it| self.copied(&it)),
            ("len" | "is_empty", []) => {
                self.array_function(name, &[Typed::tuple(map.parts.clone())])
            }
            ("keys", []) if is_whole => {
                Ok(Typed::tuple(map.fields().map(|it| Typed::new(Type::Text(it.0), &[])).collect()))
            }
            ("values", []) if is_whole => self.copied(&Typed::tuple(map.parts.clone())),
            _ => self.no_function(name, arguments),
        }
    }

    /// `None` for a method that is left to Rhai.
    pub(super) fn change_map(
        &mut self,
        variable: usize,
        name: &str,
        arguments: &[Typed],
    ) -> Option<Flow> {
        let map = self.value(variable);
        let Type::Text(key) = &arguments.first()?.ty else { return None };
        let (result, new) = match (name, &arguments[1..]) {
            ("set", [value]) => (Ok(Typed::unit()), value.clone()),
            ("remove", []) => (self.field(&map, key), Typed::new(Type::Absent, &[])),
            _ => return None,
        };
        Some(
            self.with_field(&map, key, &new)
                .and_then(|map| self.set_value(variable, map))
                .and(result),
        )
    }
}
