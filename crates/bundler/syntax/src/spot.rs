//! A walk over token trees that knows the surroundings of each token.

use crate::{Attribute, Item, Kind, Span, Token, span_of, starts_with};

/// A token with its siblings and the groups around it.
#[derive(Clone, Copy)]
pub struct Spot<'a, 't> {
    pub siblings: &'t [Token],
    pub index: usize,
    pub parent: Option<&'a Spot<'a, 't>>,
}

/// Visits every token in order, a group before its children.
pub fn walk<'t>(tokens: &'t [Token], mut visit: impl FnMut(Spot<'_, 't>)) {
    fn within<'t>(
        siblings: &'t [Token],
        parent: Option<&Spot<'_, 't>>,
        visit: &mut dyn FnMut(Spot<'_, 't>),
    ) {
        for (index, token) in siblings.iter().enumerate() {
            let spot = Spot { siblings, index, parent };
            visit(spot);
            if token.kind == Kind::Group {
                within(&token.children, Some(&spot), visit);
            }
        }
    }
    within(tokens, None, &mut visit);
}

impl<'a, 't> Spot<'a, 't> {
    pub fn token(self) -> &'t Token {
        &self.siblings[self.index]
    }

    /// This token and the siblings after it.
    pub fn rest(self) -> &'t [Token] {
        &self.siblings[self.index..]
    }

    pub fn back(self, steps: usize) -> Option<Self> {
        Some(Spot { index: self.index.checked_sub(steps)?, ..self })
    }

    /// Whether the siblings just before this token have these texts.
    pub fn follows(self, texts: &[&str]) -> bool {
        self.back(texts.len()).is_some_and(|start| starts_with(start.rest(), texts))
    }

    /// Where the token before this one ends. For the first in a group, that is the opening bracket,
    /// and for the first of all, its own start.
    pub fn previous_end(self) -> usize {
        let opening = self.parent.map(|group| group.token().span.start + 1);
        self.back(1).map(|it| it.token().span.end).or(opening).unwrap_or(self.token().span.start)
    }

    fn follows_repetition(self) -> bool {
        ["*", "+", "?"].iter().any(|operator| self.follows(&["$", "(", operator]))
    }

    /// The first of the outer attributes that stand just before this token, or else this token.
    pub fn attributes_start(mut self) -> Self {
        while self.follows(&["#", "["]) {
            self.index -= 2;
        }
        self
    }

    /// The attributes that stand just before this token.
    pub fn attributes(self) -> Vec<Attribute<'t>> {
        crate::attributes(&self.siblings[self.attributes_start().index..self.index])
    }

    /// The groups around this token, innermost first.
    pub fn ancestors(self) -> impl Iterator<Item = Spot<'a, 't>> {
        std::iter::successors(self.parent.copied(), |group| group.parent.copied())
    }

    /// The macro's name, if this group is the arguments of a call.
    pub fn callee(self) -> Option<&'t str> {
        let name = self.back(2)?.token();
        (self.follows(&["!"]) && name.is_name()).then(|| name.name())
    }

    /// The `macro_rules` token, if this group is the body of a definition.
    pub fn definition(self) -> Option<Self> {
        // The name is one token, or two if it is `$name`.
        [3, 4].into_iter().find_map(|steps| {
            let start = self.back(steps)?;
            let is_definition = starts_with(start.rest(), &["macro_rules", "!"]);
            (is_definition && start.rest()[2].is("$") == (steps == 4)).then_some(start)
        })
    }

    /// Whether this group is a macro call's arguments, a part of a macro's rule, or a `$(..)`.
    /// Those may hold items even if their brackets are not braces.
    fn holds_macro_code(self) -> bool {
        self.callee().is_some()
            || self.follows(&["$"])
            || self.parent.is_some_and(|body| body.definition().is_some())
    }

    /// The module's name, if this group is its body.
    pub fn module_name(self) -> Option<&'t Token> {
        (self.token().is("{") && self.back(2)?.token().is("mod"))
            .then(|| &self.siblings[self.index - 1])
    }

    /// The attributes of the module whose body this group is. They stand two to four tokens back,
    /// before `mod name`, `pub mod name` or `pub(..) mod name`.
    pub fn module_attributes(self) -> impl Iterator<Item = Attribute<'t>> {
        (2..=4).filter_map(move |steps| self.back(steps)).flat_map(Spot::attributes)
    }

    /// The outermost `macro_rules!` definition around this token.
    pub fn enclosing_definition(self) -> Option<Spot<'a, 't>> {
        self.ancestors().filter_map(Spot::definition).last()
    }

    /// Whether a macro will read this token, so that it may not be code at all.
    pub fn is_macro_argument(self) -> bool {
        self.ancestors().any(|group| group.callee().is_some())
    }

    /// Whether it stands in a macro's arguments or in its definition.
    pub fn is_in_macro(self) -> bool {
        self.is_macro_argument() || self.enclosing_definition().is_some()
    }

    /// Whether the token is data that must stay as it is: in `stringify!` or in a macro's pattern.
    pub fn is_quoted(self) -> bool {
        self.ancestors().any(|group| {
            let is_pattern = starts_with(&group.rest()[1..], &["=>"])
                && group.parent.is_some_and(|body| body.definition().is_some());
            is_pattern || group.callee() == Some("stringify")
        })
    }

    pub fn is_exported_definition(self) -> bool {
        self.attributes().iter().any(|attribute| attribute.is("macro_export"))
    }

    /// Whether this is a `::` that starts a path.
    pub fn is_leading_colons(self) -> bool {
        let continues_path = self.back(1).is_some_and(|previous| {
            let token = previous.token();
            // `<T>::NAME` is far more common than `a > ::NAME`, which has a space.
            let closes_generics = token.text.ends_with('>') && !token.is("->") && !token.is("=>");
            token.is_name() || (closes_generics && token.span.end == self.token().span.start)
        });
        self.token().is("::") && !continues_path
    }

    /// The macro call whose path starts here.
    pub fn call(self) -> Option<Call<'t>> {
        let inside_path = self.follows(&["::"]) || self.follows(&["$"]);
        if inside_path || (self.token().is("::") && !self.is_leading_colons()) {
            return None;
        }
        Call::at(self.rest())
    }

    /// The item that starts here, with its first attribute.
    pub fn item(self) -> Option<Item<'t>> {
        let starts = !self.follows(&["#", "["]) && self.starts_statement();
        if !starts {
            return None;
        }
        let item = Item::at(self.rest())?;
        (!self.is_quoted()).then_some(item)
    }

    /// Whether this stands directly in a module, perhaps wrapped in a macro call such as `cfg_if!`.
    pub fn is_at_module_level(self) -> bool {
        let groups: Vec<Spot> =
            self.ancestors().take_while(|group| group.module_name().is_none()).collect();
        let is_code =
            |group: &Spot| group.is_headed_by(&["fn", "impl", "trait", "=", "macro_rules"]);
        groups.last().is_none_or(|outermost| outermost.callee().is_some())
            && !groups.iter().any(is_code)
    }

    /// Whether one of the words stands between the previous item or statement and this token.
    pub fn is_headed_by(self, words: &[&str]) -> bool {
        let mut header = self.siblings[..self.index]
            .iter()
            .rev()
            .take_while(|token| !token.is(";") && !token.is("{"));
        header.any(|token| words.contains(&token.text.as_str()))
    }

    /// Whether a statement or an item may start here.
    pub fn starts_statement(self) -> bool {
        let start = self.attributes_start();
        let in_block = self.parent.is_none_or(|group| {
            group.token().is("{") || group.token().is_fragment() || group.holds_macro_code()
        });
        in_block
            && (start.index == 0
                || start.follows(&[";"])
                || start.follows(&["{"])
                || start.follows(&["#", "!", "["])
                || start.follows_repetition())
    }
}

/// `path::to::name!(arguments)`.
#[derive(Clone, Copy)]
pub struct Call<'t> {
    pub tokens: &'t [Token],
}

impl<'t> Call<'t> {
    pub fn at(tokens: &'t [Token]) -> Option<Call<'t>> {
        let mut name = usize::from(matches!(tokens.first()?.text.as_str(), "::" | "$"));
        while tokens.get(name + 1)?.is("::") && tokens[name].is_name() {
            name += 2;
        }
        let is_call = tokens[name + 1].is("!")
            && tokens[name].is_name()
            && tokens.get(name + 2)?.kind == Kind::Group;
        is_call.then(|| Call { tokens: &tokens[..name + 3] })
    }

    pub fn name(self) -> &'t str {
        self.tokens[self.tokens.len() - 3].name()
    }

    pub fn group(self) -> &'t Token {
        &self.tokens[self.tokens.len() - 1]
    }

    pub fn arguments(self) -> &'t [Token] {
        &self.group().children
    }

    pub fn has_path(self) -> bool {
        self.tokens.len() > 3
    }

    /// Whether the path leaves it open that the macro is the standard library's.
    pub fn may_be_standard(self) -> bool {
        !self.has_path() || self.tokens.iter().any(|token| token.is("std") || token.is("core"))
    }

    pub fn span(self) -> Span {
        span_of(self.tokens)
    }
}
