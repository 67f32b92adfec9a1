//! Asks an OpenAI-compatible endpoint for a rating.

use std::time::Duration;

use serde_json::{Value, json};

use crate::Attempt;

const RUBRIC: &str = "Rate how coherent this summary is, from 1 (jumbled) to 5 (well ordered). \
                      Reply with the number only.";

pub struct Endpoint {
    agent: ureq::Agent,
    url: String,
    key: Option<String>,
}

impl Endpoint {
    pub fn new(base_url: &str, key: Option<String>) -> Self {
        let agent = ureq::builder().timeout(Duration::from_secs(120)).redirects(0).build();
        Self { agent, url: format!("{}/chat/completions", base_url.trim_end_matches('/')), key }
    }

    /// `None` unless the first number in the reply is from 1 to 5.
    pub fn rate(&self, model: &str, summary: &str) -> Attempt<Option<f64>> {
        let message = json!({ "role": "user", "content": format!("{RUBRIC}\n\n{summary}") });
        let body = json!({ "model": model, "temperature": 0, "messages": [message] });
        let mut request = self.agent.post(&self.url).set("Content-Type", "application/json");
        if let Some(key) = &self.key {
            request = request.set("Authorization", &format!("Bearer {key}"));
        }
        let response = request
            .send_string(&body.to_string())
            .map_err(|error| format!("asking {model} failed: {error}"))?;
        let reply: Value = serde_json::from_reader(response.into_reader())?;
        let text = reply["choices"][0]["message"]["content"].as_str().unwrap_or_default();
        let mut numbers = text
            .split(|letter: char| !letter.is_ascii_digit() && letter != '.')
            .filter_map(|part| part.trim_matches('.').parse().ok());
        Ok(numbers.next().filter(|score| (1.0..=5.0).contains(score)))
    }
}
