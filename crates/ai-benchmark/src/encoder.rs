//! A BERT sentence encoder, on the CPU.

use std::io::Read;
use std::path::Path;

use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::bert::BertModel;
use rayon::prelude::*;
use tokenizers::{Tokenizer, TruncationParams};

use crate::Error;

const MOST_TOKENS: usize = 256;

type Attempt<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Turns texts into vectors whose cosine measures likeness of meaning.
pub struct Encoder {
    model: BertModel,
    tokenizer: Tokenizer,
}

impl Encoder {
    /// Loads a BERT model from a folder, or else by its name on the Hugging Face hub.
    ///
    /// # Errors
    ///
    /// Fails without its `config.json`, `tokenizer.json` and `model.safetensors`.
    pub fn load(source: &str) -> Result<Self, Error> {
        let file = |name: &str| -> Attempt<Vec<u8>> {
            if Path::new(source).is_dir() {
                return Ok(std::fs::read(Path::new(source).join(name))?);
            }
            let mut bytes = Vec::new();
            ureq::get(&format!("https://huggingface.co/{source}/resolve/main/{name}"))
                .call()?
                .into_reader()
                .read_to_end(&mut bytes)?;
            Ok(bytes)
        };
        let load = || -> Attempt<Self> {
            let config = serde_json::from_slice(&file("config.json")?)?;
            let mut tokenizer = Tokenizer::from_bytes(file("tokenizer.json")?)?;
            let truncation = TruncationParams { max_length: MOST_TOKENS, ..Default::default() };
            tokenizer.with_padding(None).with_truncation(Some(truncation))?;
            let weights = file("model.safetensors")?;
            let weights = VarBuilder::from_buffered_safetensors(weights, DType::F32, &Device::Cpu)?;
            Ok(Self { model: BertModel::load(weights, &config)?, tokenizer })
        };
        load().map_err(|error| Error::Invalid(format!("cannot load the encoder `{source}`: {error}; give a folder with config.json, tokenizer.json and model.safetensors")))
    }

    /// The mean of the states of each text's first 256 tokens.
    ///
    /// # Errors
    ///
    /// Fails if the tokenizer does not fit the model.
    pub fn encode(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Error> {
        let encode = |text: &&str| -> Attempt<Vec<f32>> {
            let tokens = Tensor::new(self.tokenizer.encode(*text, true)?.get_ids(), &Device::Cpu)?
                .unsqueeze(0)?;
            Ok(self
                .model
                .forward(&tokens, &tokens.zeros_like()?, None)?
                .squeeze(0)?
                .mean(0)?
                .to_vec1()?)
        };
        texts
            .par_iter()
            .map(encode)
            .collect::<Attempt<_>>()
            .map_err(|error| Error::Invalid(format!("the encoder failed: {error}")))
    }
}
