//! Puts Rhai's errors in the author's terms: the place, the cause and the likely fix.

use rhai::{Dynamic, Engine, EvalAltResult, LexError, ParseError, ParseErrorType, Position};
use tetris_common::problem::{Page, Place};
use tetris_common::text;
use tetris_sdk::{Feature, Move};

use super::engine::MAX_CALL_LEVELS;
use super::memory::Excess;

/// The most characters of a wrong answer that are shown.
const MAX_SHOWN: usize = 60;
pub const CASES: &str = "a case of `switch` must be a literal, a move or a top-level constant";

/// A broken limit, and where. It travels as the token of `ErrorTerminated`, which no script catches.
#[derive(Clone, Debug)]
pub struct Traced(pub String, pub Position);

impl Traced {
    pub fn find(error: &EvalAltResult) -> Option<Self> {
        let EvalAltResult::ErrorTerminated(token, _) = error else { return None };
        token.clone().try_cast()
    }
}

pub fn of_parse_error(file: &str, source: &str, error: &ParseError) -> String {
    let ParseError(kind, position) = error;
    let cause = match &**kind {
        _ if super::cases::is_refused_case(error) => CASES.into(),
        ParseErrorType::Reserved(word)
        | ParseErrorType::BadInput(LexError::ImproperSymbol(word, _))
            if word == "import" || word == "eval" =>
        {
            format!("`{word}` is not available to a contestant; a script is one file")
        }
        ParseErrorType::MissingToken(token, _)
            if token == ";" && source.matches('{').count() > source.matches('}').count() =>
        {
            format!("{kind}, or '}}' to close a block")
        }
        ParseErrorType::ExprTooDeep => "this is nested too deeply; split it up with `let`".into(),
        other => other.to_string(),
    };
    with_line(file, source, *position, &cause)
}

/// The message, and below it the line with a mark, as for a mistake in a manifest.
pub fn with_line(file: &str, source: &str, position: Position, message: &str) -> String {
    let last = source.trim_end().lines().count().max(1);
    let line = position.line().unwrap_or(usize::MAX).min(last);
    let end = source.lines().nth(line - 1).unwrap_or_default().chars().count();
    let column = position.position().filter(|_| position.line() == Some(line));
    let place = Place { line, column: column.map_or(end, |it| (it - 1).min(end)), length: 1 };
    Page { name: file.into(), text: source.into() }.show(Some(place), message)
}

/// The innermost error, and the innermost position that is known.
pub fn innermost(error: &EvalAltResult) -> (&EvalAltResult, Position) {
    match error {
        EvalAltResult::ErrorInFunctionCall(_, _, inner, call) => {
            let (error, position) = innermost(inner);
            (error, position.or_else(*call))
        }
        _ => (error, Traced::find(error).map_or(error.position(), |Traced(_, position)| position)),
    }
}

/// What went wrong, without the place.
pub fn cause(error: &EvalAltResult) -> String {
    if let Some(Traced(cause, _)) = Traced::find(error) {
        return cause;
    }
    if let EvalAltResult::ErrorDotExpr(cause, _) = error
        && let Some((name, kind)) = unknown_property(cause)
    {
        return format!("`{kind}` has no property `{name}`");
    }
    match error {
        EvalAltResult::ErrorTerminated(token, _) if token.is::<Excess>() => {
            token.clone_cast::<Excess>().to_string()
        }
        EvalAltResult::ErrorDataTooLarge(excess, _) => excess.clone(),
        EvalAltResult::ErrorStackOverflow(_) => {
            format!("stack overflow: calls are nested too deeply (the limit is {MAX_CALL_LEVELS})")
        }
        EvalAltResult::ErrorRuntime(thrown, _) if !thrown.is_unit() => thrown.to_string(),
        EvalAltResult::ErrorUnboundThis(_) => {
            "this function was called without `this`; call it as `this.name(...)`".into()
        }
        EvalAltResult::ErrorFunctionNotFound(call, _) => {
            let call = call.replace("&str | ImmutableString | String", "string");
            format!("there is no function `{call}`")
        }
        _ => {
            let text = error.to_string();
            text.strip_suffix(&format!(" ({})", error.position())).unwrap_or(&text).to_owned()
        }
    }
}

/// The property and the type that Rhai's message names.
fn unknown_property(cause: &str) -> Option<(&str, &str)> {
    let mut quoted = cause.strip_prefix("Unknown property '")?.split('\'').step_by(2);
    quoted.next().zip(quoted.next())
}

/// The likely fix for a common mistake.
pub fn hint(engine: &Engine, error: &EvalAltResult) -> Option<String> {
    const OF_UNIT: &str =
        "`()` is the value of a missing param or field, or of a hidden next piece";
    const OF_PIECE: &str = "a Piece is not turned yet, so take its `.shape(turns)`";
    let properties = engine.collect_fn_metadata(
        None,
        |function| function.metadata.name.strip_prefix("get$").map(str::to_owned),
        false,
    );
    let is_property = |name: &str| properties.iter().any(|property| property == name);
    match error {
        EvalAltResult::ErrorDotExpr(cause, _) => match unknown_property(cause)? {
            (_, "()") => Some(OF_UNIT.into()),
            (_, "Piece") => Some(OF_PIECE.into()),
            (name, "Candidate") if name.parse::<Feature>().is_ok() => {
                Some(format!("did you mean `.after.{name}`?"))
            }
            (name @ ("width" | "height"), "Game") => Some(format!("did you mean `.board.{name}`?")),
            (name, _) if is_property(name) => None,
            (name, _) => text::nearest(name, properties.iter().map(String::as_str))
                .map(|nearest| format!("did you mean `{nearest}`?")),
        },
        EvalAltResult::ErrorFunctionNotFound(call, _) => match call.split_once(" (")? {
            (_, arguments) if arguments.contains("()") => Some(OF_UNIT.into()),
            (name, arguments) if is_property(name) && !arguments.contains(',') => {
                Some(format!("a property such as `.{name}` takes no brackets"))
            }
            (_, arguments) => arguments.contains("Piece").then(|| OF_PIECE.into()),
        },
        EvalAltResult::ErrorDataRace(..) => Some(
            "a closure cannot use the variable whose method calls it, so copy the array with `let` first"
                .into(),
        ),
        EvalAltResult::ErrorVariableNotFound(name, _) if name.starts_with("Move::") => {
            Some(format!("the moves are {:?}", Move::ALL))
        }
        _ => None,
    }
}

/// A value that a function should not have returned.
pub fn describe(engine: &Engine, value: &Dynamic) -> String {
    if value.is_unit() {
        return "nothing".into();
    }
    let kind = engine.map_type_name(value.type_name());
    if value.is_variant() {
        return format!("a {kind}");
    }
    let shown = format!("{value:?}");
    match shown.char_indices().nth(MAX_SHOWN) {
        Some((cut, _)) => format!("the {kind} {}...", &shown[..cut]),
        None => format!("the {kind} {shown}"),
    }
}
