//! What the compiler reads of a script whose top level has run: its functions and constants.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use rhai::{AST, Dynamic, ImmutableString, Module, Position, Shared, Stmt, Token};

use super::typed::{Table, TableRef};
use crate::{constants, engine, game, trace};

/// The methods of arrays, written in Rhai.
const LIBRARY: &str = include_str!("library.rhai");

pub struct FunctionBody {
    pub parameters: Vec<ImmutableString>,
    pub statements: Vec<Stmt>,
    pub position: Position,
    pub is_library: bool,
}

type Functions = HashMap<(ImmutableString, usize), FunctionBody>;

pub struct Script {
    functions: Functions,
    library: OnceCell<Functions>,
    /// The first function that is declared for one type of `this`.
    pub typed_method: Option<Position>,
    /// Whether the interpreter looks constants up with a callback, which marks them as read-only.
    pub resolves_constants: bool,
    constants: Shared<Module>,
    tokens: Rc<[Token]>,
    case_values: OnceCell<HashMap<u64, Dynamic>>,
    /// Each table once, with the address of the top-level constant that it was made from.
    tables: RefCell<Vec<(Option<usize>, TableRef)>>,
}

impl Script {
    pub fn new(ast: &AST, constants: Shared<Module>, tokens: Rc<[Token]>) -> Self {
        let typed = ast.iter_fn_def().find(|function| function.this_type.is_some());
        Self {
            functions: functions(ast, false),
            library: OnceCell::new(),
            typed_method: typed.map(|function| function.body.start_position()),
            resolves_constants: constants::are_resolved(ast, &constants),
            constants,
            tokens,
            case_values: OnceCell::new(),
            tables: RefCell::default(),
        }
    }

    pub fn function(&self, name: &str, parameters: usize) -> Option<&FunctionBody> {
        self.functions.get(&(name.into(), parameters))
    }

    pub fn library_function(&self, name: &str, parameters: usize) -> Option<&FunctionBody> {
        let parse = || engine::parser().compile(LIBRARY).expect("the library is valid Rhai");
        self.library.get_or_init(|| functions(&parse(), true)).get(&(name.into(), parameters))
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
    let body = |function: &Shared<rhai::ScriptFuncDef>| {
        let body = FunctionBody {
            parameters: function.params.to_vec(),
            statements: trace::statements(function),
            position: function.body.start_position(),
            is_library,
        };
        ((function.name.clone(), function.params.len()), body)
    };
    ast.iter_fn_def().map(body).collect()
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
