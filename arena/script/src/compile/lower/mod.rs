//! Turns a script's functions into programs, by running them on types in place of values.
//!
//! Calls are inlined, so a helper is specialised for the arguments of each call. The board's size,
//! the params and the constants are known, and are folded into the code.

mod arrays;
mod boards;
mod calls;
mod chains;
mod entry;
mod expressions;
mod fallbacks;
mod flow;
mod loops;
mod maps;
mod memory;
mod methods;
mod numbers;
mod statements;
mod variables;

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use rhai::{ImmutableString, Position};
use tetris_sdk::Setup;

use self::calls::Callee;
pub use self::calls::MAX_CALL_DEPTH;
pub use self::entry::{Entry, Lowered, NO_ROW, lower};
use self::flow::OpenLabel;
use self::variables::Variable;
use super::builder::{Builder, Width};
use super::fallback::Fallback;
use super::inference::Inference;
use super::ir::{Kind, Register, Step, Value};
use super::script::Script;
use super::typed::{Site, Type, Typed};

/// These bound the time and the stack that lowering takes.
const MAX_WORK: usize = 400_000;
const MAX_VALUES: usize = 60_000;
const MAX_NESTING: usize = 400;
const MAX_PARTS: usize = 2_000;

/// Why a call is left to the interpreter.
#[derive(Clone, Debug)]
pub struct Unsupported {
    pub position: Position,
    pub reason: String,
}

impl Unsupported {
    pub const TOO_LARGE: &str = "the script is too large to compile; \
        use loops and constant tables in place of repeated code";
    pub const STATE: &str = "`this` holds the game, or a closure that shares a variable; \
        keep the values that you need in their place";
    pub const REPEATED: &str = "the interpreter repeats a call that raises an error, even one that \
        `try` catches, or that has very large data or about 100 nested calls";

    pub fn new(reason: impl Into<String>) -> Self {
        Self { position: Position::NONE, reason: reason.into() }
    }
}

/// Why lowering does not go on to the next statement.
enum Stop {
    /// No path leads there.
    Unreachable,
    TooLarge,
    /// It has learned something that makes the rest of this pass useless.
    Restart,
}

type Flow<T = Typed> = Result<T, Stop>;

/// One call of a script's function. Labels are indexes in `Lowerer::labels`.
#[derive(Default)]
struct Frame {
    /// `this` is the first, if the function has it.
    variables: Vec<Variable>,
    /// The function is the library's, so messages name the line that called it.
    is_library: bool,
    return_label: usize,
    /// The labels of `break` and `continue` in each loop.
    loops: Vec<(usize, usize)>,
    /// How many variables were declared before the innermost loop that is not unrolled.
    before_loop: usize,
    /// The site of the call, and the place in this function that is being lowered.
    path: Site,
    position: Position,
}

/// What the programs of one pass have in common.
#[derive(Default)]
struct Shared<'a> {
    callees: Vec<Callee<'a>>,
    fallbacks: Vec<Fallback>,
    reasons: Vec<Unsupported>,
}

/// How often each of these has been lowered. A loop looks at what its body adds.
#[derive(Clone, Copy, Default)]
struct Counts {
    allocations: usize,
    /// Stores that can make an old object refer to a new one.
    references: usize,
    changes: usize,
    /// Changes to the length of an array that is not in memory.
    growth: usize,
}

struct Lowerer<'a, 's> {
    script: &'s Script,
    setup: &'s Setup,
    inference: &'a mut Inference,
    shared: &'a mut Shared<'s>,
    b: Builder,
    frame: Frame,
    /// The functions that are being inlined, each with those of its arguments that are constants.
    stack: Vec<(ImmutableString, Vec<Option<i64>>)>,
    labels: Vec<OpenLabel>,
    label_count: usize,
    loop_depth: usize,
    nesting: usize,
    work: usize,
    /// The place in the script's own code.
    position: Position,
    constants: HashMap<ImmutableString, Typed>,
    counts: Counts,
}

pub(super) fn site(parts: impl Hash) -> Site {
    let mut hasher = DefaultHasher::new();
    parts.hash(&mut hasher);
    hasher.finish()
}

impl<'a, 's> Lowerer<'a, 's> {
    fn new(
        script: &'s Script,
        setup: &'s Setup,
        inference: &'a mut Inference,
        shared: &'a mut Shared<'s>,
        width: Width,
    ) -> Self {
        Self {
            script,
            setup,
            inference,
            shared,
            b: Builder::new(width),
            frame: Frame::default(),
            stack: Vec::new(),
            labels: Vec::new(),
            label_count: 0,
            loop_depth: 0,
            nesting: 0,
            work: 0,
            position: Position::NONE,
            constants: HashMap::new(),
            counts: Counts::default(),
        }
    }

    fn is_vector(&self) -> bool {
        self.b.width == Width::Narrow
    }

    fn site(&self) -> Site {
        site((self.frame.path, self.frame.position))
    }

    /// A call that gets here is left to the interpreter, although it is no error.
    fn unsupported<T>(&mut self, reason: impl Into<String>) -> Flow<T> {
        if !self.is_vector() {
            self.shared
                .reasons
                .push(Unsupported { position: self.position, reason: reason.into() });
            let number = self.b.int(self.shared.reasons.len() as i64);
            self.set_registers(Register::REASON, &[number])?;
        }
        self.bail()
    }

    /// The interpreter raises an error here.
    fn bail<T>(&mut self) -> Flow<T> {
        self.b.program.body.push(Step::Bail);
        Err(Stop::Unreachable)
    }

    /// Vector code leaves whatever needs memory or the interpreter to scalar code.
    fn require_scalar(&mut self) -> Flow<()> {
        if self.is_vector() { self.bail() } else { Ok(()) }
    }

    fn spend(&mut self, work: usize) -> Flow<()> {
        self.work += work;
        if self.work > MAX_WORK || self.b.next_value().0 > MAX_VALUES || self.nesting > MAX_NESTING
        {
            return Err(Stop::TooLarge);
        }
        Ok(())
    }

    /// Lowers one node of the syntax tree.
    fn node(&mut self, position: Position, lower: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let outer = (self.position, self.frame.position);
        self.frame.position = position.or_else(outer.1);
        if !self.frame.is_library {
            self.position = position.or_else(outer.0);
        }
        self.nesting += 1;
        let value = self.spend(1).and_then(|()| lower(self));
        self.nesting -= 1;
        (self.position, self.frame.position) = outer;
        value.and_then(
            |value| if value.size() > MAX_PARTS { Err(Stop::TooLarge) } else { Ok(value) },
        )
    }

    /// Lowers one more level of something that is nested without being a node.
    fn nested(&mut self, lower: impl FnOnce(&mut Self) -> Flow) -> Flow {
        self.node(Position::NONE, lower)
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
