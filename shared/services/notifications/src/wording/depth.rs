//! The engine limits how deep brackets and blocks go. It has no limit for a chain, such as `1 + 1 + …` or a row of
//! `elif`, though it takes a frame of the stack for each link.

use farebox_contract::Invalid;
use minijinja::machinery::{Token, tokenize};
use minijinja::syntax::SyntaxConfig;

const MOST_LINKS: usize = 200;
/// Each of them may wrap an earlier value in one more list.
const MOST_OPERATORS_IN_ASSIGNMENTS: usize = 1000;
const OPERATOR_WORDS: [&str; 6] = ["and", "or", "not", "if", "in", "is"];

/// It leaves errors of syntax to the engine.
pub(super) fn check(source: &str) -> Result<(), Invalid> {
    let mut operators = 0;
    // One count for each `if` block that is open.
    let mut branches: Vec<usize> = Vec::new();
    let mut starts_a_block = false;
    let mut is_an_assignment = false;
    let mut operators_in_assignments = 0;
    for (token, span) in tokenize(source, false, SyntaxConfig::default()).map_while(Result::ok) {
        match token {
            Token::VariableStart | Token::BlockStart => {
                operators = 0;
                is_an_assignment = false;
            }
            Token::Ident("set" | "with") if starts_a_block => is_an_assignment = true,
            // A namespace can be made to hold itself, and printing it would never end.
            Token::Ident("namespace") => {
                let line = span.start_line;
                return Err(Invalid::whole(format!(
                    "line {line} uses `namespace`; a plain `set` will do, as no variable is a list"
                )));
            }
            Token::BlockEnd if is_an_assignment => operators_in_assignments += operators,
            Token::Ident("if") if starts_a_block => branches.push(0),
            Token::Ident("endif") if starts_a_block => _ = branches.pop(),
            Token::Ident("elif") if starts_a_block => branches.last_mut().into_iter().for_each(|count| *count += 1),
            _ if is_an_operator(&token) => operators += 1,
            _ => {}
        }
        starts_a_block = matches!(token, Token::BlockStart);
        let line = span.start_line;
        if operators > MOST_LINKS {
            return Err(Invalid::whole(format!(
                "the tag in line {line} has more than {MOST_LINKS} operators; split it with `set`"
            )));
        }
        if operators_in_assignments > MOST_OPERATORS_IN_ASSIGNMENTS {
            return Err(Invalid::whole(format!(
                "the `set` and `with` tags up to line {line} have more than {MOST_OPERATORS_IN_ASSIGNMENTS} operators; \
                 use fewer"
            )));
        }
        if branches.iter().sum::<usize>() > MOST_LINKS {
            return Err(Invalid::whole(format!(
                "line {line} comes after more than {MOST_LINKS} `elif`; look the text up in a map instead"
            )));
        }
    }
    Ok(())
}

/// The items of a list or a map stand side by side, so they add no depth.
fn is_an_operator(token: &Token) -> bool {
    match token {
        Token::Ident(word) => OPERATOR_WORDS.contains(word),
        Token::Str(_) | Token::String(_) | Token::Int(_) | Token::Int128(_) | Token::Float(_) => false,
        Token::Comma | Token::Colon | Token::BracketClose | Token::ParenClose | Token::BraceClose => false,
        Token::TemplateData(_) | Token::VariableEnd | Token::BlockEnd => false,
        _ => true,
    }
}
