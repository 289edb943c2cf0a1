//! Turns a script's function into a [`Program`], by running it on types in place of values.
//!
//! Calls are inlined, so a helper is specialised for the arguments of each call. The board's size,
//! the params and the constants are known, and are folded into the code.

mod arrays;
mod boards;
mod entry;
mod expressions;
mod flow;
mod library;
mod maps;
mod numbers;
mod statements;

use std::collections::HashMap;

use rhai::{ImmutableString, Position};
use tetris_sdk::Setup;

pub use self::entry::{Form, lower};
use self::flow::OpenLabel;
use super::builder::Builder;
use super::ir::{Kind, Step, Value};
use super::typed::{Tags, Type, Typed};
use crate::compile::script::Script;

/// These bound the time and the stack that lowering takes.
const MAX_WORK: usize = 400_000;
const MAX_VALUES: usize = 60_000;
const MAX_NESTING: usize = 400;
const MAX_PARTS: usize = 1_000;

/// Why a script is not compiled.
#[derive(Debug)]
pub struct Unsupported {
    pub position: Position,
    /// The cause, and how to rewrite it.
    pub reason: String,
}

impl Unsupported {
    pub const TOO_LARGE: &str = "the function is too large to compile once its helpers are \
        written out; use loops and constant tables in place of repeated code";
}

/// Why lowering does not go on to the next statement.
enum Stop {
    /// No path leads there.
    Unreachable,
    Unsupported(Unsupported),
}

type Flow<T = Typed> = Result<T, Stop>;

#[derive(Clone)]
struct Variable {
    name: ImmutableString,
    value: Typed,
    is_constant: bool,
}

/// One call of a script's function. Labels are indexes in `Lowerer::labels`.
#[derive(Default)]
struct Frame {
    variables: Vec<Variable>,
    this: Option<Typed>,
    /// The function is the library's, so messages name the line that called it.
    is_library: bool,
    return_label: usize,
    /// The labels of `break` and `continue` in each loop.
    loops: Vec<(usize, usize)>,
    /// How many variables were declared before the innermost loop that is not unrolled.
    before_loop: usize,
    /// How many variables and labels there were when the innermost operand began.
    before_operand: (usize, usize),
}

struct Lowerer<'a> {
    script: &'a Script,
    setup: &'a Setup,
    b: Builder,
    tags: Tags,
    frame: Frame,
    labels: Vec<OpenLabel>,
    label_count: usize,
    loop_depth: usize,
    call_depth: usize,
    nesting: usize,
    work: usize,
    position: Position,
    /// For each loop, by its address and the number of variables before it: the indexes of those
    /// that it was last seen to change. An outer loop has one variable fewer when it is unrolled.
    changed_by: HashMap<(usize, usize), Vec<usize>>,
    constants: HashMap<ImmutableString, Typed>,
    /// How many times a board or a candidate has been stored in a runtime array.
    stored_lists: usize,
}

impl Lowerer<'_> {
    fn unsupported<T>(&self, reason: impl Into<String>) -> Flow<T> {
        Err(Stop::Unsupported(Unsupported { position: self.position, reason: reason.into() }))
    }

    /// The interpreter raises an error here.
    fn bail<T>(&mut self) -> Flow<T> {
        self.b.program.body.push(Step::Bail);
        Err(Stop::Unreachable)
    }

    fn spend(&mut self, work: usize) -> Flow<()> {
        self.work += work;
        if self.work > MAX_WORK || self.b.next_value().0 > MAX_VALUES || self.nesting > MAX_NESTING
        {
            return self.unsupported(Unsupported::TOO_LARGE);
        }
        Ok(())
    }

    /// Lowers one node of the syntax tree.
    fn node(&mut self, position: Position, lower: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let outer = self.position;
        if !self.frame.is_library {
            self.position = position.or_else(outer);
        }
        self.nesting += 1;
        let value = self.spend(1).and_then(|()| lower(self)).and_then(|value| {
            if value.size() > MAX_PARTS {
                return self.unsupported(Unsupported::TOO_LARGE);
            }
            Ok(value)
        });
        self.nesting -= 1;
        self.position = outer;
        value
    }

    /// A boolean, an integer or a float.
    fn scalar(&self, value: Value) -> Typed {
        let ty = match self.b.kind(value) {
            Kind::Bool => Type::Bool,
            Kind::Int | Kind::List => Type::Int,
            Kind::Float => Type::Float,
        };
        Typed::new(ty, &[value])
    }

    fn int(&mut self, number: usize) -> Typed {
        Typed::new(Type::Int, &[self.b.int(number as i64)])
    }

    fn bool(&mut self, truth: bool) -> Typed {
        Typed::new(Type::Bool, &[self.b.bool(truth)])
    }

    /// The slot of a value that the interpreter requires to be a boolean, or an integer.
    fn expect(&mut self, ty: Type, value: &Typed) -> Flow<Value> {
        let checked = self.each(value, &mut |this, case| match case.ty == ty {
            true => Ok(case.clone()),
            false => this.bail(),
        })?;
        Ok(checked.slots[0])
    }
}
