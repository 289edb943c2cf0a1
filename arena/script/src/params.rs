//! A contestant's params, as the map that its script reads, and which of them it reads.

use rhai::{ASTFlags, Dynamic, Expr, Map, Module, Stmt, Token};
use tetris_common::numbers;
use tetris_player::Params;

/// The constant that holds them.
pub const NAME: &str = "params";

pub fn map(params: &Params) -> Map {
    params.iter().map(|(key, text)| (key.into(), value(text))).collect()
}

/// Whatever reads as a number or a boolean is one; the rest is text.
fn value(text: &str) -> Dynamic {
    let word = text.trim();
    let int = word.parse::<i64>().ok().map(Dynamic::from);
    let float = || word.parse().ok().filter(|number: &f64| number.is_finite()).map(Dynamic::from);
    // A single letter stays text: `axis: y` is no boolean.
    let truth = || numbers::boolean(word).ok().filter(|_| word.len() > 1).map(Dynamic::from);
    int.or_else(float).or_else(truth).unwrap_or(text.into())
}

/// Calls `visit` with each number that is written in a top-level constant map, and with its name,
/// such as `WEIGHTS.holes`.
fn each_number(statements: &mut [Stmt], visit: &mut dyn FnMut(String, &mut Expr)) {
    fn fields(name: &str, map: &mut Expr, visit: &mut dyn FnMut(String, &mut Expr)) {
        let Expr::Map(map, _) = map else { return };
        for (key, value) in &mut map.0 {
            let name = format!("{name}.{}", key.name);
            match value {
                Expr::IntegerConstant(..) | Expr::FloatConstant(..) => visit(name, value),
                _ => fields(&name, value, visit),
            }
        }
    }
    for statement in statements {
        if let Stmt::Var(parts, flags, _) = statement
            && flags.contains(ASTFlags::CONSTANT)
        {
            fields(&parts.0.name, &mut parts.1, visit);
        }
    }
}

/// The numbers in the constant maps of a top level, as params.
pub fn constants(statements: &[Stmt]) -> Params {
    let mut all = Params::new();
    each_number(&mut statements.to_vec(), &mut |name, number| {
        all.extend(number.get_literal_value(None).map(|number| (name, number.to_string())));
    });
    all
}

/// A top level with the params in place of those numbers.
pub fn overrule(statements: &[Stmt], params: &Map) -> Vec<Stmt> {
    let mut statements = statements.to_vec();
    each_number(&mut statements, &mut |name, number| {
        if let Some(value) = params.get(name.as_str()) {
            *number = Expr::from_dynamic(value.clone(), number.position());
        }
    });
    statements
}

/// The params that a script reads, each with its default if it has one.
pub type Read = Option<Vec<(String, Option<String>)>>;

/// `None` if the script uses `params` as a whole, or with a key that it computes.
pub fn read_by(tokens: &[Token], constants: &Module) -> Read {
    use Token::*;
    let mut read = Vec::<(String, Option<String>)>::new();
    for (at, token) in tokens.iter().enumerate() {
        let is_field = matches!(tokens[..at], [.., Period | Elvis]);
        if is_field || !matches!(token, Identifier(name) if name.as_str() == NAME) {
            continue;
        }
        let (key, rest) = match (&tokens[..at], &tokens[at + 1..]) {
            (
                _,
                [Period, Identifier(method), LeftParen, StringConstant(key), RightParen, rest @ ..],
            ) if ["get", "contains"].contains(&method.as_str()) => (key, rest),
            (_, [Period | Elvis, Identifier(_), LeftParen | Unit, ..]) => return None,
            (_, [Period | Elvis, Identifier(key), rest @ ..])
            | (_, [LeftBracket | QuestionBracket, StringConstant(key), RightBracket, rest @ ..]) => {
                (key, rest)
            }
            ([.., StringConstant(key), In | NotIn], _) => (key, &[][..]),
            _ => return None,
        };
        let default = default(rest, constants);
        match read.iter_mut().find(|(known, _)| known == key.as_str()) {
            Some((_, known)) => *known = known.take().or(default),
            None => read.push((key.to_string(), default)),
        }
    }
    Some(read)
}

/// The literal or the constant after `??`, as it would be typed for a param.
fn default(tokens: &[Token], constants: &Module) -> Option<String> {
    use Token::*;
    let [DoubleQuestion, tokens @ ..] = tokens else { return None };
    let (sign, tokens) = match tokens {
        [LeftParen, inner @ ..] if matches!(inner, [_, RightParen, ..]) => ("", inner),
        [UnaryMinus | Minus, rest @ ..] => ("-", rest),
        _ => ("", tokens),
    };
    let value: Dynamic = match tokens {
        // `??` binds more tightly than comparisons and less tightly than arithmetic.
        [
            _,
            Plus | Minus | Multiply | Divide | Modulo | PowerOf | Period | LeftParen | Unit
            | LeftBracket,
            ..,
        ] => return None,
        [IntegerConstant(number), ..] => (*number).into(),
        [FloatConstant(number), ..] => (*number.0).into(),
        [truth @ (True | False), ..] => (*truth == True).into(),
        [StringConstant(text), ..] => text.as_str().into(),
        [Identifier(name), ..] => constants.get_var(name).filter(|value| !value.is_shared())?,
        _ => return None,
    };
    Some(format!("{sign}{value}").trim_start_matches("--").into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_booleans_are_usable_as_such() {
        for (typed, expected) in [
            ("7", "7"),
            ("+007", "7"),
            ("-4.5", "-4.5"),
            (".5", "0.5"),
            ("1E3", "1000.0"),
            ("True", "true"),
            ("no", "false"),
            ("y", "\"y\""),
            ("nan", "\"nan\""),
            ("Deep ", "\"Deep \""),
            ("", "\"\""),
        ] {
            assert_eq!(format!("{:?}", value(typed)), expected);
        }
    }
}
