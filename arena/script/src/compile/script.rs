//! What the compiler reads of a script whose top level has run: its functions and constants.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use rhai::{AST, Dynamic, ImmutableString, Module, Position, Shared, Stmt, Token};

use super::table::{Table, TableRef};
use crate::engine::Api;
use crate::instance::Instance;
use crate::{constants, engine, game, trace};

/// The methods of arrays, written in Rhai.
const LIBRARY: &str = include_str!("library.rhai");

pub struct FunctionBody {
    pub name: ImmutableString,
    /// The type of `this`, for a method of one type.
    pub this_type: Option<ImmutableString>,
    pub parameters: Vec<ImmutableString>,
    pub statements: Vec<Stmt>,
    pub position: Position,
    pub is_library: bool,
}

type Functions = HashMap<ImmutableString, Vec<FunctionBody>>;

pub struct Script {
    functions: Functions,
    library: OnceCell<Functions>,
    pub api: Api,
    pub reads_the_time: bool,
    /// Whether the interpreter looks constants up with a callback, which marks them as read-only.
    pub resolves_constants: bool,
    constants: Shared<Module>,
    tokens: Rc<[Token]>,
    case_values: OnceCell<HashMap<u64, Dynamic>>,
    /// Each table once, with the address of the top-level constant that it was made from.
    tables: RefCell<Vec<(Option<usize>, TableRef)>>,
}

impl Script {
    pub fn new(instance: &Instance) -> Self {
        Self {
            functions: functions(&instance.functions, false),
            library: OnceCell::new(),
            api: instance.api,
            reads_the_time: instance.source().mentions("timestamp"),
            resolves_constants: constants::are_resolved(&instance.functions, &instance.constants),
            constants: instance.constants.clone(),
            tokens: instance.source().tokens.clone(),
            case_values: OnceCell::new(),
            tables: RefCell::default(),
        }
    }

    /// All that have this name.
    pub fn functions(&self, name: &str) -> &[FunctionBody] {
        self.functions.get(name).map_or(&[], Vec::as_slice)
    }

    /// The one that takes any type of `this`.
    pub fn function(&self, name: &str, parameters: usize) -> Option<&FunctionBody> {
        self.functions(name)
            .iter()
            .find(|it| it.parameters.len() == parameters && it.this_type.is_none())
    }

    pub fn library_function(&self, name: &str, parameters: usize) -> Option<&FunctionBody> {
        let parse = || engine::parser().compile(LIBRARY).expect("the library is valid Rhai");
        let library = self.library.get_or_init(|| functions(&parse(), true));
        library.get(name)?.iter().find(|it| it.parameters.len() == parameters)
    }

    /// A constant by its name, which may have a namespace.
    pub fn constant(&self, path: &str) -> Option<Dynamic> {
        let name = path.strip_prefix("global::").unwrap_or(path);
        self.constants.get_var(name).or_else(|| game::move_named(path).map(Dynamic::from))
    }

    /// `array` is the content of `value`.
    pub fn table(&self, value: &Dynamic, array: &[Dynamic]) -> Option<TableRef> {
        let address = value.is_shared().then(|| array.as_ptr().addr());
        let mut tables = self.tables.borrow_mut();
        if let Some((_, table)) =
            tables.iter().find(|known| address.is_some() && known.0 == address)
        {
            return Some(table.clone());
        }
        let table = Table::from_array(array)?;
        let known = tables.iter().find(|known| *known.1.0 == table).map(|known| known.1.clone());
        let table = known.unwrap_or_else(|| TableRef(Rc::new(table)));
        tables.push((address, table.clone()));
        Some(table)
    }

    /// The literal of a `switch` case. Rhai keeps only its hash.
    pub fn case_value(&self, hash: u64) -> Option<Dynamic> {
        self.case_values.get_or_init(|| hashes_of_literals(&self.tokens)).get(&hash).cloned()
    }
}

fn functions(ast: &AST, is_library: bool) -> Functions {
    let mut all = Functions::new();
    for function in ast.iter_fn_def() {
        all.entry(function.name.clone()).or_default().push(FunctionBody {
            name: function.name.clone(),
            this_type: function.this_type.clone(),
            parameters: function.params.to_vec(),
            statements: trace::statements(function),
            position: function.body.start_position(),
            is_library,
        });
    }
    all
}

/// Rhai's hash function is private, so this parses a `switch` with a case for each literal.
fn hashes_of_literals(tokens: &[Token]) -> HashMap<u64, Dynamic> {
    let parser = engine::parser();
    let mut literals: Vec<Dynamic> = vec![true.into(), false.into(), Dynamic::UNIT];
    for token in tokens {
        match token {
            Token::IntegerConstant(number) => {
                literals.extend([*number, number.wrapping_neg()].map(Dynamic::from));
            }
            Token::StringConstant(text) => literals.push(text.as_str().into()),
            Token::CharConstant(letter) => literals.push((*letter).into()),
            _ => {}
        }
    }
    let hash = |literal: Dynamic| {
        let ast = parser.compile(format!("switch 0 {{ {literal:?} => 0 }}")).ok()?;
        let [Stmt::Switch(parts, _)] = ast.statements() else { return None };
        Some((*parts.1.cases.keys().next()?, literal))
    };
    let mut seen = std::collections::HashSet::new();
    literals
        .into_iter()
        .filter(|literal| seen.insert(format!("{literal:?}")))
        .filter_map(hash)
        .collect()
}
