use std::iter::Peekable;
use std::str::FromStr;

use crate::Error;

/// The parser recurses into brackets, so their depth must have a limit.
const DEEPEST: usize = 32;

/// A design in Brennan's notation, such as `person x (rater:task)`.
///
/// `x`, `×` or `*` crosses; `a:b` nests `a` within `b` and binds tighter. The object is the first
/// name outside every nesting's left side, so it is `person` in `item:person` too.
///
/// ```
/// let design: ai_gtheory::Notation = "person x (rater:task)".parse()?;
/// assert_eq!(design.object, "person");
/// assert_eq!(design.facets, ["rater", "task"]);
/// assert_eq!(design.nested, [("rater".to_owned(), "task".to_owned())]);
/// # Ok::<(), ai_gtheory::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Notation {
    /// The object of measurement.
    pub object: String,
    /// The other factors.
    pub facets: Vec<String>,
    /// Each inner factor with a factor that holds it.
    pub nested: Vec<(String, String)>,
}

#[derive(Debug, PartialEq)]
enum Token {
    Name(String),
    Cross,
    Within,
    Open,
    Close,
}

fn tokens(text: &str) -> Vec<Token> {
    let mut spaced = text.to_owned();
    for mark in ['(', ')', ':', '*', '×'] {
        spaced = spaced.replace(mark, &format!(" {mark} "));
    }
    let mut tokens = Vec::new();
    for word in spaced.split_whitespace() {
        match (word, tokens.last_mut()) {
            ("(", _) => tokens.push(Token::Open),
            (")", _) => tokens.push(Token::Close),
            (":", _) => tokens.push(Token::Within),
            ("x" | "X" | "*" | "×", Some(Token::Name(_) | Token::Close)) => {
                tokens.push(Token::Cross)
            }
            (_, Some(Token::Name(name))) => *name = format!("{name} {word}"),
            _ => tokens.push(Token::Name(word.to_owned())),
        }
    }
    tokens
}

struct Parser {
    tokens: Peekable<std::vec::IntoIter<Token>>,
    nested: Vec<(String, String)>,
}

impl Parser {
    fn crossing(&mut self, depth: usize) -> Option<Vec<String>> {
        let mut names = self.nesting(depth)?;
        while self.tokens.next_if_eq(&Token::Cross).is_some() {
            names.extend(self.nesting(depth)?);
        }
        Some(names)
    }

    fn nesting(&mut self, depth: usize) -> Option<Vec<String>> {
        let mut names = self.atom(depth)?;
        while self.tokens.next_if_eq(&Token::Within).is_some() {
            let outers = self.atom(depth)?;
            for inner in &names {
                self.nested.extend(outers.iter().map(|outer| (inner.clone(), outer.clone())));
            }
            names.extend(outers);
        }
        Some(names)
    }

    fn atom(&mut self, depth: usize) -> Option<Vec<String>> {
        match self.tokens.next()? {
            Token::Name(name) => Some(vec![name]),
            Token::Open if depth < DEEPEST => {
                let names = self.crossing(depth + 1)?;
                self.tokens.next_if_eq(&Token::Close).map(|_| names)
            }
            _ => None,
        }
    }
}

impl FromStr for Notation {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut parser = Parser { tokens: tokens(text).into_iter().peekable(), nested: Vec::new() };
        let names =
            parser.crossing(0).filter(|names| names.len() > 1 && parser.tokens.peek().is_none());
        let mut facets = names.ok_or_else(|| {
            Error::Invalid(format!(
                "`{text}` is not a design; join two or more column names with ` x ` (crossed) or \
                 `:` (nested within), as in `person x (rater:task)`"
            ))
        })?;
        let is_inner = |name: &String| parser.nested.iter().any(|(inner, _)| inner == name);
        let object = facets.remove(facets.iter().position(|name| !is_inner(name)).unwrap_or(0));
        Ok(Self { object, facets, nested: parser.nested })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> String {
        let design: Notation = text.parse().unwrap();
        let nested: Vec<_> =
            design.nested.iter().map(|(inner, outer)| format!("{inner}<{outer}")).collect();
        format!("{} | {} | {}", design.object, design.facets.join(","), nested.join(","))
    }

    #[test]
    fn reads_the_designs_of_the_book() {
        assert_eq!(read("p x i X o"), "p | i,o | ");
        assert_eq!(read("i:p"), "p | i | i<p");
        assert_eq!(read("(i:p) × h"), "p | i,h | i<p");
        assert_eq!(read("i:(p*h)"), "p | i,h | i<p,i<h");
        assert_eq!(read("(i x h):p"), "p | i,h | i<p,h<p");
        assert_eq!(read("i:h:p"), "p | i,h | i<h,i<p,h<p");
        assert_eq!(read("test case x x"), "test case | x | ");
    }

    #[test]
    fn refuses_what_is_not_a_design() {
        for text in ["", "p", "p x", "p x (i", "p x i)", "p :: i", &"(".repeat(100_000)] {
            assert!(text.parse::<Notation>().is_err(), "{text}");
        }
    }
}
