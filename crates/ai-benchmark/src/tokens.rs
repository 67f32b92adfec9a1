//! Texts as sets of tokens, without the templates that they share.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// A sentence in this many different texts is a template.
const TEMPLATE_USES: usize = 10;
/// So is a sentence or a token in nine tenths of them, if that is at least this many.
const FEWEST_TEXTS: usize = 5;
const END_OF_SENTENCE: u64 = 0;

pub(crate) fn normalised(text: &str) -> String {
    if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        text.nfkc().collect::<String>().to_lowercase()
    }
}

/// Whether a letter is of a script that puts no space between words.
pub(crate) fn is_unspaced(letter: char) -> bool {
    matches!(letter as u32, 0xe00..=0x109f | 0x1780..=0x17ff | 0x3040..=0x30ff | 0x3400..=0x9fff | 0x20000..=0x323af)
}

fn hash(value: impl std::hash::Hash) -> u64 {
    FixedState::with_seed(1).hash_one(value) | 1
}

/// The hashes of a text's words and operators, or of pairs of letters in an unspaced script.
fn tokenise(text: &str) -> Vec<u64> {
    let text = normalised(text) + " ";
    let (mut tokens, mut start, mut previous) = (Vec::with_capacity(text.len() / 4), 0, ' ');
    for (at, letter) in text.char_indices() {
        let in_word = letter.is_alphanumeric() || (!letter.is_ascii() && is_combining_mark(letter));
        if !in_word || (!letter.is_ascii() && is_unspaced(letter)) {
            tokens.extend((start < at).then(|| hash(&text.as_bytes()[start..at])));
            start = at + letter.len_utf8();
            match letter {
                _ if in_word => {
                    tokens.push(hash((is_unspaced(previous).then_some(previous), letter)))
                }
                '+' | '-' | '*' | '/' | '=' | '<' | '>' | '^' | '×' | '÷' | '−' => {
                    tokens.push(hash(letter))
                }
                '\n' | ':' | '?' | '!' | '。' => tokens.push(END_OF_SENTENCE),
                ' ' if previous == '.' => tokens.push(END_OF_SENTENCE),
                _ => {}
            }
        }
        previous = letter;
    }
    tokens
}

fn sentences(tokens: &[u64]) -> impl Iterator<Item = &[u64]> {
    tokens.split(|&token| token == END_OF_SENTENCE).filter(|sentence| !sentence.is_empty())
}

/// Each text's tokens, numbered from the rarest up and sorted.
pub(crate) fn token_sets(texts: &[&str]) -> Vec<Vec<u32>> {
    let mut texts: Vec<Vec<u64>> = texts.par_iter().map(|text| tokenise(text)).collect();
    // Copies of one item must not make a template of it.
    let mut seen = HashSet::default();
    let is_first: Vec<bool> =
        texts.iter().map(|tokens| !tokens.is_empty() && seen.insert(hash(tokens))).collect();
    let nearly_all = (seen.len() * 9).div_ceil(10).max(FEWEST_TEXTS);

    let mut uses: HashMap<u64, (usize, usize)> = HashMap::default();
    for (text, tokens) in texts.iter().enumerate().filter(|(text, _)| is_first[*text]) {
        for sentence in sentences(tokens) {
            let (count, last) = uses.entry(hash(sentence)).or_insert((0, usize::MAX));
            *count += usize::from(std::mem::replace(last, text) != text);
        }
    }
    uses.retain(|_, (count, _)| *count >= TEMPLATE_USES.min(nearly_all));
    texts.par_iter_mut().filter(|_| !uses.is_empty()).for_each(|tokens| {
        let own: Vec<u64> = sentences(tokens)
            .filter(|sentence| !uses.contains_key(&hash(sentence)))
            .flatten()
            .copied()
            .collect();
        if !own.is_empty() {
            *tokens = own;
        }
    });

    let (mut numbers, mut counts) = (HashMap::<u64, u32>::default(), Vec::<(u32, u32)>::new());
    let numbered = |(tokens, text): (Vec<u64>, u32)| {
        let mut set = Vec::with_capacity(tokens.len());
        for token in tokens.into_iter().filter(|&token| token != END_OF_SENTENCE) {
            let number = *numbers.entry(token).or_insert_with(|| {
                counts.push((0, u32::MAX));
                counts.len() as u32 - 1
            });
            let (count, last) = &mut counts[number as usize];
            if std::mem::replace(last, text) != text {
                *count += u32::from(is_first[text as usize]);
                set.push(number);
            }
        }
        set
    };
    let mut sets: Vec<Vec<u32>> = texts.into_iter().zip(0..).map(numbered).collect();
    let mut by_rarity: Vec<u32> = (0..counts.len() as u32).collect();
    by_rarity.sort_by_key(|&number| counts[number as usize].0);
    let mut rank = vec![0; counts.len()];
    by_rarity.iter().zip(0..).for_each(|(&number, place)| rank[number as usize] = place);
    let template = by_rarity
        .partition_point(|&number| (counts[number as usize].0 as usize) < nearly_all)
        as u32;
    sets.par_iter_mut().for_each(|set| {
        set.iter_mut().for_each(|token| *token = rank[*token as usize]);
        set.sort_unstable();
        if set.first().is_some_and(|&rarest| rarest < template) {
            set.truncate(set.partition_point(|&token| token < template));
        }
    });
    sets
}
