//! Embeddings, from a column or from the encoder.

use super::items::{Items, Words};
use crate::{Error, HealthSpec};

/// An item without a text or an embedding gets an empty vector.
pub(super) fn of_items(
    items: &Items,
    words: &Words,
    settings: &HealthSpec,
) -> Result<Option<Vec<Vec<f32>>>, Error> {
    match (&settings.encoder, &words.texts, &words.embeddings) {
        (Some(source), Some(texts), _) => encoder::encode(source, texts).map(Some),
        (Some(_), None, _) => {
            Err(Error::usage("--encoder needs a text column; name it with --text")
                .blaming("encoder"))
        }
        (None, _, Some(cells)) => parse(items, cells).map(Some),
        (None, _, None) => Ok(None),
    }
}

fn parse(items: &Items, cells: &[&str]) -> Result<Vec<Vec<f32>>, Error> {
    let parse_one = |(cell, row): (&&str, u32)| {
        serde_json::from_str(if cell.is_empty() { "[]" } else { cell }).map_err(|error| {
            let problem = "the embedding is not a list of numbers; write it as [0.1, -0.2, …]";
            items.frame.fault(row as usize, problem.into()).caused_by(error)
        })
    };
    cells.iter().zip(items.item.first_rows()).map(parse_one).collect()
}

#[cfg(feature = "encoder")]
mod encoder {
    use std::io::{self, Read};
    use std::path::Path;

    use ai_benchmark::Encoder;

    use crate::Error;
    use crate::error::quoted;

    pub fn encode(source: &str, texts: &[&str]) -> Result<Vec<Vec<f32>>, Error> {
        let file = |name| read(source, name).map_err(|error| unusable(source, error));
        let encoder = Encoder::from_bytes(
            &file("config.json")?,
            &file("tokenizer.json")?,
            file("model.safetensors")?,
        );
        let mut vectors = encoder
            .and_then(|encoder| encoder.encode(texts))
            .map_err(|error| unusable(source, error))?;
        for (vector, text) in vectors.iter_mut().zip(texts) {
            if text.is_empty() {
                vector.clear();
            }
        }
        Ok(vectors)
    }

    /// One file of a model in a folder, or else on the hub.
    fn read(source: &str, name: &str) -> io::Result<Vec<u8>> {
        if Path::new(source).is_dir() {
            return std::fs::read(Path::new(source).join(name));
        }
        let address = format!("https://huggingface.co/{source}/resolve/main/{name}");
        let mut bytes = Vec::new();
        ureq::get(&address)
            .call()
            .map_err(io::Error::other)?
            .into_reader()
            .read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn unusable(source: &str, error: impl std::error::Error + Send + Sync + 'static) -> Error {
        let remedy = "give a folder with config.json, tokenizer.json and model.safetensors";
        let problem = format!("cannot use {}: {error}; {remedy}", quoted(source));
        Error::of_option("encoder", problem).caused_by(error)
    }
}

#[cfg(not(feature = "encoder"))]
mod encoder {
    use crate::Error;

    pub fn encode(_: &str, _: &[&str]) -> Result<Vec<Vec<f32>>, Error> {
        let remedy = "install with `--features encoder`, or give an `embedding` column";
        Err(Error::of_option("encoder", format!("this build has none; {remedy}")))
    }
}
