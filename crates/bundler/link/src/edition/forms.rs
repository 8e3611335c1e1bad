//! The expressions whose meaning depends on the edition.
//!
//! They are found in tokens, so that a macro's body counts too. A wrong reading does no harm, since
//! whatever is rewritten is compiled and compared.

use ninebit_syntax::{Kind, Spot, Token, flatten};

/// An `if` or a `while` with a `let` in its condition.
pub struct IfLet<'t> {
    pub tokens: &'t [Token],
    pub condition: &'t [Token],
    pub then: &'t Token,
    /// From `else` to the end of the last branch. It may be empty.
    pub otherwise: &'t [Token],
}

impl<'t> IfLet<'t> {
    pub fn at(tokens: &'t [Token]) -> Option<IfLet<'t>> {
        let then = first_branch(tokens)?;
        let length = length_of_if(tokens)?;
        let condition = &tokens[1..then];
        let otherwise = &tokens[then + 1..length];
        let found = IfLet { tokens: &tokens[..length], condition, then: &tokens[then], otherwise };
        condition.iter().any(|token| token.is("let")).then_some(found)
    }

    /// The `&&`s that join the parts of a let chain. One that is two references, as in
    /// `let &&x = &&y`, is not among them.
    pub fn links(&self) -> impl Iterator<Item = &'t Token> + use<'t> {
        let follows_operand = |pair: &&[Token]| !["let", "=", "&&"].iter().any(|it| pair[0].is(it));
        let pairs = self.condition.windows(2).filter(follows_operand);
        pairs.map(|pair| &pair[1]).filter(|token| token.is("&&"))
    }

    /// The pattern and the value, if the condition is one `let`.
    pub fn sides(&self) -> Option<(&'t [Token], &'t [Token])> {
        let equals = self.condition.iter().position(|token| token.is("="))?;
        let pattern = self.condition.get(1..equals)?;
        let value = &self.condition[equals + 1..];
        let is_whole = self.links().next().is_none() && !pattern.is_empty() && !value.is_empty();
        is_whole.then_some((pattern, value))
    }

    pub fn is_loop(&self) -> bool {
        self.tokens[0].is("while")
    }
}

const LOOPS: [&str; 3] = ["for", "while", "loop"];

/// The `break`s and `continue`s among the tokens that belong to a loop around them: they have no
/// label, and are in no loop within the tokens.
pub fn bare_jumps(tokens: &[Token]) -> Vec<&Token> {
    let mut jumps = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let has_label = tokens.get(index + 1).is_some_and(|next| next.kind == Kind::Lifetime);
        if (token.is("break") || token.is("continue")) && !has_label {
            jumps.push(token);
        } else if loop_keyword(Spot { siblings: tokens, index, parent: None }).is_none() {
            jumps.extend(bare_jumps(&token.children));
        }
    }
    jumps
}

/// The keyword of the loop whose body this is.
pub fn loop_keyword<'a, 't>(body: Spot<'a, 't>) -> Option<Spot<'a, 't>> {
    let before = (1..).map_while(|steps| body.back(steps));
    let mut head = before.take_while(|it| !it.token().is(";") && !it.token().is("{"));
    if body.token().is("{") { head.find(|it| LOOPS.contains(&&*it.token().text)) } else { None }
}

/// The index of the block that an `if` or a `while` runs when its condition holds.
fn first_branch(tokens: &[Token]) -> Option<usize> {
    tokens.first().filter(|first| first.is("if") || first.is("while"))?;
    let mut in_pattern = false;
    // How many blocks are still to come that belong to the condition, as in `if match x { .. } { .. }`.
    let mut awaited = 0;
    for (index, token) in tokens.iter().enumerate().skip(1) {
        let before = &tokens[index - 1];
        let is_operand = before.kind == Kind::Punct && !["?", ">", ".."].contains(&&*before.text);
        match token.text.as_str() {
            "=>" | ";" => return None,
            "let" => in_pattern = true,
            "=" => in_pattern = false,
            "match" | "unsafe" | "const" | "loop" | "if" | "else" if !in_pattern => awaited += 1,
            "{" if in_pattern || is_operand => {}
            "{" if awaited > 0 => awaited -= 1,
            "{" => return Some(index),
            _ => {}
        }
    }
    None
}

fn length_of_if(tokens: &[Token]) -> Option<usize> {
    let length = first_branch(tokens)? + 1;
    match &tokens[length..] {
        [keyword, block, ..] if keyword.is("else") && block.is("{") => Some(length + 2),
        [keyword, rest @ ..] if keyword.is("else") => Some(length + 1 + length_of_if(rest)?),
        _ => Some(length),
    }
}

/// The tokens from `spot` on, if they are the last expression of a block that has a `let`, and may
/// make a temporary. Edition 2024 drops such temporaries before the block's variables, and older
/// ones after.
pub fn tail<'t>(spot: Spot<'_, 't>) -> Option<&'t [Token]> {
    let starts_statement = |it: Spot| {
        let goes_on = it.token().kind == Kind::Punct
            || ["else", "as", "in", "{"].contains(&&*it.token().text);
        it.follows(&[";"]) || (it.follows(&["{"]) && !goes_on)
    };
    let mut rest = (spot.index + 1..spot.siblings.len()).map(|index| Spot { index, ..spot });
    let is_last =
        starts_statement(spot) && !rest.any(|it| starts_statement(it) || it.token().is(";"));
    let is_in_block = spot.parent.is_some_and(|it| it.token().is("{") && it.callee().is_none());
    let has_locals = || spot.siblings[..spot.index].iter().any(|token| token.is("let"));
    let has_call = || flatten(spot.rest()).any(|token| token.is("(") || token.is("{"));
    let is_loop = LOOPS.contains(&&*spot.token().text);
    (is_last && is_in_block && !is_loop && has_locals() && has_call()).then_some(spot.rest())
}

/// The body of the closure that starts here, unless the closure names its result's type.
pub fn closure_body<'t>(spot: Spot<'_, 't>) -> Option<&'t [Token]> {
    let starts_value = spot.index == 0 || [",", "=", "move"].iter().any(|it| spot.follows(&[it]));
    let rest = match spot.rest() {
        [bars, rest @ ..] if starts_value && bars.is("||") => rest,
        [bar, rest @ ..] if starts_value && bar.is("|") => {
            &rest[rest.iter().position(|token| token.is("|"))? + 1..]
        }
        _ => return None,
    };
    let body = rest.split(|token| token.is(",") || token.is(";")).next()?;
    (!body.first()?.is("->")).then_some(body)
}
