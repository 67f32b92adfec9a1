//! Texts as sets of tokens, without the templates that they share.

use std::hash::{BuildHasher, Hasher};

use ai_core::control;
use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// A sentence in this many different texts is a template.
const TEMPLATE_USES: usize = 10;
/// So is a sentence or a token in nine tenths of them, if that is at least this many.
const FEWEST_TEXTS: usize = 5;
/// A thread takes at least this many texts, since its vocabulary must be merged with the others.
const TEXTS_PER_TASK: usize = 256;
/// No token has this hash, and every piece gives it this number.
const END_OF_SENTENCE: u32 = 0;

pub(crate) fn normalised(text: &str) -> String {
    if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        text.nfkc().collect::<String>().to_lowercase()
    }
}

/// Whether a letter is of a script that puts no space between words.
pub(crate) fn is_unspaced(letter: char) -> bool {
    matches!(
        letter as u32,
        0xe00..=0x109f // Thai, Lao, Tibetan and Burmese
            | 0x1780..=0x17ff // Khmer
            | 0x3040..=0x30ff // Kana
            | 0x3400..=0x9fff // Han
            | 0x20000..=0x323af // Rare Han
    )
}

fn hash(value: impl std::hash::Hash) -> u64 {
    FixedState::with_seed(1).hash_one(value) | 1
}

/// Emits the hashes of a text's words and operators, or of pairs of letters in an unspaced script.
fn tokenise(text: &str, mut emit: impl FnMut(u64)) {
    let (text, mut start, mut previous) = (normalised(text), 0, ' ');
    for (at, letter) in text.char_indices() {
        let in_word = letter.is_alphanumeric() || (!letter.is_ascii() && is_combining_mark(letter));
        if !in_word || (!letter.is_ascii() && is_unspaced(letter)) {
            if start < at {
                emit(hash_word(&text.as_bytes()[start..at]));
            }
            start = at + letter.len_utf8();
            match letter {
                ' ' if previous != '.' => {}
                _ if in_word => emit(hash((is_unspaced(previous).then_some(previous), letter))),
                '+' | '-' | '*' | '/' | '=' | '<' | '>' | '^' | '×' | '÷' | '−' => {
                    emit(hash(letter))
                }
                ' ' | '\n' | ':' | '?' | '!' | '。' => emit(END_OF_SENTENCE.into()),
                _ => {}
            }
        }
        previous = letter;
    }
    if start < text.len() {
        emit(hash_word(&text.as_bytes()[start..]));
    }
}

#[inline]
fn hash_word(word: &[u8]) -> u64 {
    let mut hasher = foldhash::fast::FixedState::with_seed(1).build_hasher();
    hasher.write(word);
    hasher.finish() | 1
}

/// Consecutive texts, with their tokens numbered as they arrive.
struct Piece {
    /// The hash of each number's token.
    vocabulary: Vec<u64>,
    texts: Vec<Vec<u32>>,
}

impl Piece {
    fn new(texts: &[&str]) -> Self {
        let mut vocabulary = vec![END_OF_SENTENCE.into()];
        let mut numbers = HashMap::from_iter([(vocabulary[0], END_OF_SENTENCE)]);
        let mut hashes = Vec::new();
        let numbered = |text: &&str| {
            control::checkpoint();
            hashes.clear();
            tokenise(text, |token| hashes.push(token));
            let number = |&token: &u64| {
                *numbers.entry(token).or_insert_with(|| {
                    vocabulary.push(token);
                    vocabulary.len() as u32 - 1
                })
            };
            hashes.iter().map(number).collect()
        };
        let texts = texts.iter().map(numbered).collect();
        Self { vocabulary, texts }
    }
}

/// Each text's tokens as numbers, and how many numbers there are.
fn numbered(texts: &[&str]) -> (Vec<Vec<u32>>, usize) {
    let pieces: Vec<Piece> = texts.par_chunks(share(texts.len())).map(Piece::new).collect();
    let (mut numbers, mut all) = (HashMap::default(), Vec::with_capacity(texts.len()));
    for mut piece in pieces {
        let shared = |&token: &u64| {
            let next = numbers.len() as u32;
            *numbers.entry(token).or_insert(next)
        };
        let shared: Vec<u32> = piece.vocabulary.iter().map(shared).collect();
        // The first piece's numbers are the shared ones already.
        if !all.is_empty() {
            piece.texts.par_iter_mut().for_each(|text| renumber(text, &shared));
        }
        all.append(&mut piece.texts);
    }
    (all, numbers.len())
}

fn renumber(tokens: &mut [u32], new: &[u32]) {
    for token in tokens {
        *token = new[*token as usize];
    }
}

fn share(texts: usize) -> usize {
    texts.div_ceil(rayon::current_num_threads()).max(TEXTS_PER_TASK)
}

fn sentences(tokens: &[u32]) -> impl Iterator<Item = &[u32]> {
    tokens.split(|&token| token == END_OF_SENTENCE).filter(|sentence| !sentence.is_empty())
}

/// The hashes of the sentences that are in at least `least` of the texts.
fn templates(texts: &[Vec<u32>], counted: &[bool], least: usize) -> HashSet<u64> {
    let of_text = |(tokens, _): (&Vec<u32>, _)| {
        let mut own: Vec<u64> = sentences(tokens).map(hash).collect();
        own.sort_unstable();
        own.dedup();
        own
    };
    let mut all: Vec<u64> = texts
        .par_iter()
        .zip(counted)
        .filter(|(_, counted)| **counted)
        .flat_map_iter(of_text)
        .collect();
    all.par_sort_unstable();
    all.chunk_by(u64::eq).filter(|same| same.len() >= least).map(|same| same[0]).collect()
}

/// Each text's tokens, numbered from the rarest up and sorted.
pub(crate) fn token_sets(texts: &[&str]) -> Vec<Vec<u32>> {
    let (mut sets, tokens) = numbered(texts);
    // Copies of one item must not make a template of it.
    let (hashes, mut seen): (Vec<u64>, _) =
        (sets.par_iter().map(hash).collect(), HashSet::default());
    let is_first: Vec<bool> =
        sets.iter().zip(hashes).map(|(set, hash)| !set.is_empty() && seen.insert(hash)).collect();
    let nearly_all = (seen.len() * 9).div_ceil(10).max(FEWEST_TEXTS);
    let templates = templates(&sets, &is_first, TEMPLATE_USES.min(nearly_all));
    let reduce_and_count = |(sets, is_first): (&mut [Vec<u32>], &[bool])| {
        // The last text that held each token, and how many did.
        let mut counts = vec![(u32::MAX, 0u32); tokens];
        for ((set, &is_first), text) in sets.iter_mut().zip(is_first).zip(0..) {
            control::checkpoint();
            let own = || sentences(set).filter(|sentence| !templates.contains(&hash(sentence)));
            if !templates.is_empty() && own().next().is_some() {
                *set = own().flatten().copied().collect();
            }
            // Keeps the first use of each token, without a branch, which could not be foreseen.
            let mut kept = 0;
            for at in 0..set.len() {
                let (token, (last, count)) = (set[at], &mut counts[set[at] as usize]);
                let is_new = (std::mem::replace(last, text) != text) & (token != END_OF_SENTENCE);
                *count += u32::from(is_new & is_first);
                (set[kept], kept) = (token, kept + usize::from(is_new));
            }
            set.truncate(kept);
        }
        counts
    };
    let share = share(sets.len());
    let counts: Vec<_> =
        sets.par_chunks_mut(share).zip(is_first.par_chunks(share)).map(reduce_and_count).collect();
    let count = |token: usize| counts.iter().map(|piece| piece[token].1 as usize).sum::<usize>();
    let mut by_rarity: Vec<(usize, usize)> =
        (0..tokens).map(|token| (count(token), token)).collect();
    by_rarity.par_sort_unstable();
    let mut rank = vec![0; tokens];
    for (&(_, token), place) in by_rarity.iter().zip(0..) {
        rank[token] = place;
    }
    let template = by_rarity.partition_point(|&(count, _)| count < nearly_all) as u32;
    sets.par_iter_mut().for_each(|set| {
        renumber(set, &rank);
        set.sort_unstable();
        if set.first().is_some_and(|&rarest| rarest < template) {
            set.truncate(set.partition_point(|&token| token < template));
        }
    });
    sets
}
