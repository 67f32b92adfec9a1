//! A BERT sentence encoder, on the CPU.

use ai_core::control;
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
    /// Builds a BERT model from the contents of its `config.json`, `tokenizer.json` and
    /// `model.safetensors`.
    ///
    /// # Errors
    ///
    /// Fails if they are not those of a BERT model.
    pub fn from_bytes(config: &[u8], tokenizer: &[u8], weights: Vec<u8>) -> Result<Self, Error> {
        Self::parse(config, tokenizer, weights).map_err(|error| {
            Error::Invalid(format!(
                "cannot load the encoder: {error}; give the files of a BERT model"
            ))
        })
    }

    fn parse(config: &[u8], tokenizer: &[u8], weights: Vec<u8>) -> Attempt<Self> {
        let config = serde_json::from_slice(config)?;
        let mut tokenizer = Tokenizer::from_bytes(tokenizer)?;
        let truncation = TruncationParams { max_length: MOST_TOKENS, ..Default::default() };
        tokenizer.with_padding(None).with_truncation(Some(truncation))?;
        let weights = VarBuilder::from_buffered_safetensors(weights, DType::F32, &Device::Cpu)?;
        Ok(Self { model: BertModel::load(weights, &config)?, tokenizer })
    }

    /// The mean of the states of each text's first 256 tokens.
    ///
    /// # Errors
    ///
    /// Fails if the tokenizer does not fit the model.
    pub fn encode(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Error> {
        let encode = |text: &&str| -> Attempt<Vec<f32>> {
            control::checkpoint();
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
