//! The Rhai engine that scripts run on: its limits, and where it differs from the standard one.

use rhai::packages::{
    BasicArrayPackage, BasicMapPackage, BasicMathPackage, BasicTimePackage, BitFieldPackage,
    CorePackage, LogicPackage, MoreStringPackage, Package,
};
use rhai::{
    Array, Dynamic, Engine, FnPtr, ImmutableString, Module, NativeCallContext, OptimizationLevel,
    Shared,
};
use tetris_sdk::Rules;

use super::comparison::Comparison;
use super::memory::{Allowance, Excess, MAX_ELEMENTS, MAX_STRING_BYTES};
use super::output::print;
use super::values::{RhaiResult, changing};
use super::{board, game};

// Rhai's defaults differ between debug and release builds.
pub const MAX_CALL_LEVELS: usize = 128;
const MAX_EXPRESSION_LEVELS: usize = 256;

/// What a script may call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    Whole(Rules),
    /// Nothing that moves a piece or collapses a row, as a student is to write that.
    Homework,
    /// Rhai's own functions: `weights()` sees no board, and its games should start quickly.
    Weights,
}

/// An engine that can compile a script, but not run it. It does not optimise.
pub fn parser() -> Engine {
    let mut engine = Engine::new_raw();
    engine
        .set_max_strings_interned(256)
        .set_max_call_levels(MAX_CALL_LEVELS)
        .set_max_expr_depths(MAX_EXPRESSION_LEVELS, MAX_EXPRESSION_LEVELS)
        .set_optimization_level(OptimizationLevel::None)
        .disable_symbol("import")
        .disable_symbol("eval");
    engine
}

pub fn new(api: Api, allowance: Allowance) -> Engine {
    thread_local! {
        static LAZY: Shared<Module> = standard_library().into();
        // A lazy library is searched through at every call that is not cached, and in a closure none
        // is. Registering it all takes longer once, off the clock.
        static REGISTERED: Shared<Module> = {
            let mut library = standard_library();
            library.register_lazy_functions().build_index();
            library.into()
        };
    }
    let mut engine = parser();
    let library = if api == Api::Weights { &LAZY } else { &REGISTERED };
    engine.register_global_module(library.with(Shared::clone));
    engine.on_progress(move |_| allowance.excess().map(Dynamic::from));
    print_to_stderr(&mut engine);
    register_exact_floats(&mut engine);
    patch_standard_library(&mut engine);
    if api != Api::Weights {
        board::register(&mut engine);
    }
    if let Api::Whole(rules) = api {
        board::register_moves(&mut engine);
        game::register(&mut engine, rules);
    }
    engine
}

/// All but BLOBs, which the memory limit could not tell from strings.
fn standard_library() -> Module {
    let mut library = Module::new();
    CorePackage::init(&mut library);
    BitFieldPackage::init(&mut library);
    LogicPackage::init(&mut library);
    BasicMathPackage::init(&mut library);
    BasicArrayPackage::init(&mut library);
    BasicMapPackage::init(&mut library);
    BasicTimePackage::init(&mut library);
    MoreStringPackage::init(&mut library);
    library.build_index();
    library
}

fn print_to_stderr(engine: &mut Engine) -> &mut Engine {
    engine.on_print(print).on_debug(|text, _, position| {
        print(&format!("line {}: {text}", position.line().unwrap_or_default()));
    })
}

pub fn mute(engine: &mut Engine) -> &mut Engine {
    engine.on_print(|_| {}).on_debug(|_, _, _| {})
}

/// Rhai compares floats with a tolerance, by which nothing is above minus infinity.
fn register_exact_floats(engine: &mut Engine) {
    // The fast path for operators never looks at registered ones.
    engine.set_fast_operators(false);
    for (symbol, test) in Comparison::ALL {
        engine.register_fn(symbol, move |a: f64, b: f64| test.holds(a, b));
        engine.register_fn(symbol, move |a: i64, b: f64| test.holds(a as f64, b));
        engine.register_fn(symbol, move |a: f64, b: i64| test.holds(a, b as f64));
    }
    // A square is one multiplication in compiled code, and libm need not round it the same way.
    let power = |a: f64, b: f64| if b == 2.0 { a * a } else { a.powf(b) };
    engine.register_fn("**", power);
    engine.register_fn("**", move |a: i64, b: f64| power(a as f64, b));
    engine.register_fn("**", move |a: f64, b: i64| power(a, b as f64));
    engine.register_fn("**=", move |a: &mut f64, b: f64| *a = power(*a, b));
    engine.register_fn("**=", move |a: &mut f64, b: i64| *a = power(*a, b as f64));
}

fn patch_standard_library(engine: &mut Engine) {
    let no_sleep = || -> RhaiResult<()> { Err("`sleep` is not available to a contestant".into()) };
    engine.register_fn("sleep", move |_: i64| no_sleep());
    engine.register_fn("sleep", move |_: f64| no_sleep());

    for name in ["sort", "sort_by"] {
        changing(name).register_into_engine(
            engine,
            |context: NativeCallContext, array: &mut Array, comparator: FnPtr| -> RhaiResult<()> {
                *array = sorted(&context, array, &comparator)?;
                Ok(())
            },
        );
    }
    for name in ["order", "order_by"] {
        engine.register_fn(name, |context: NativeCallContext, array: &mut Array, by: FnPtr| {
            sorted(&context, array, &by)
        });
    }

    // Rhai's own keeps the mark of a constant such as `Move::Left`, and then the element cannot change.
    changing("push").register_into_engine(engine, |array: &mut Array, item: Dynamic| {
        array.push(if item.is_read_only() { item.clone() } else { item });
    });

    // These could take all memory in one step, before the engine next looks at the count.
    changing("pad").register_into_engine(engine, pad_array);
    changing("pad").register_into_engine(engine, pad_string);
    changing("pad").register_into_engine(
        engine,
        |text: &mut ImmutableString, length: i64, with: char| {
            pad_string(text, length, with.to_string().into())
        },
    );
    changing("replace").register_into_engine(engine, replace);
    changing("replace").register_into_engine(
        engine,
        |text: &mut ImmutableString, old: char, new: ImmutableString| {
            replace(text, old.to_string().into(), new)
        },
    );
}

/// Rhai's own sort ignores a comparator's floats and its errors. This one is a stable merge sort,
/// which unlike the one of `std` never panics on a comparator that contradicts itself.
fn sorted(context: &NativeCallContext, items: &[Dynamic], comparator: &FnPtr) -> RhaiResult<Array> {
    let precedes = |a: &Dynamic, b: &Dynamic| -> RhaiResult<bool> {
        let order = comparator.call_raw(context, None, [a.clone(), b.clone()])?;
        let precedes =
            order.as_bool().or_else(|_| crate::values::number(order).map(|sign| sign < 0.0));
        precedes.map_err(|_| "a comparator must return a number or a boolean".into())
    };
    let (mut sorted, mut run) = (Vec::from_iter(items), 1);
    while run < items.len() {
        let mut merged = Vec::with_capacity(items.len());
        for pair in sorted.chunks(2 * run) {
            let (left, right) = pair.split_at(run.min(pair.len()));
            let mut right = right.iter().peekable();
            for item in left {
                while right.peek().map_or(Ok(false), |other| precedes(other, item))? {
                    merged.extend(right.next());
                }
                merged.push(*item);
            }
            merged.extend(right);
        }
        (sorted, run) = (merged, 2 * run);
    }
    Ok(sorted.into_iter().cloned().collect())
}

fn pad_array(array: &mut Array, length: i64, item: Dynamic) -> RhaiResult<()> {
    let length = within(length, MAX_ELEMENTS, Excess::Array)?;
    array.resize(length.max(array.len()), item);
    Ok(())
}

fn pad_string(text: &mut ImmutableString, length: i64, with: ImmutableString) -> RhaiResult<()> {
    let length = within(length, MAX_STRING_BYTES, Excess::String)?;
    let missing = length.saturating_sub(text.chars().count());
    *text += with.chars().cycle().take(missing).collect::<String>();
    Ok(())
}

fn replace(
    text: &mut ImmutableString,
    old: ImmutableString,
    new: ImmutableString,
) -> RhaiResult<()> {
    if !text.is_empty() {
        let found = text.matches(old.as_str()).count();
        let length = text.len() - found * old.len() + found * new.len();
        within(length as i64, MAX_STRING_BYTES, Excess::String)?;
        *text = text.replace(old.as_str(), &new).into();
    }
    Ok(())
}

fn within(length: i64, max: usize, excess: Excess) -> RhaiResult<usize> {
    let length = usize::try_from(length).unwrap_or(0);
    if length > max {
        return Err(excess.into());
    }
    Ok(length)
}
