//! Notices a prompt that the server cut without saying so.
//!
//! Ollama drops the start of a prompt that does not fit, instructions first, and answers as usual. It then
//! reports as many prompt tokens as its context holds. llama-server and the hosted APIs refuse instead.

use super::Completed;
use crate::model::http::Endpoint;
use crate::wire::{Failure, FailureCode, Question};
use serde::Deserialize;
use std::time::Instant;

/// Nobody runs a model in a smaller context. A lower count is a gateway's placeholder, not a measurement.
const SMALLEST_CONTEXT: usize = 256;
/// The same, for a context whose size is not a power of two.
const SMALLEST_ODD_CONTEXT: usize = 500;
/// More than tokenizers achieve on a question, whose prose takes about four bytes a token.
const BYTES_PER_TEN_TOKENS: usize = 45;

/// Fails if the model did not have the whole question before it. `context` asks Ollama for its size.
pub(super) fn check(
    question: &Question,
    answer: &Completed,
    context: impl FnOnce() -> Option<usize>,
) -> Result<(), Failure> {
    let Some(read) = answer.input_tokens.map(|tokens| tokens as usize) else {
        return Ok(());
    };
    let parts = [&question.system, &question.user];
    let bytes: usize = parts.iter().map(|part| part.len()).sum();
    // No token spans two words, so this many is the least that a whole question takes.
    let words: usize = parts
        .iter()
        .map(|part| part.split_ascii_whitespace().count())
        .sum();
    let cut = match answer.from_ollama.then(context) {
        // A reply that fills the context pushes the start of the prompt out too.
        Some(Some(size)) => {
            read + answer.output_tokens.unwrap_or(0) as usize >= size || read < words
        }
        Some(None) => read < words || is_context_size(read),
        None => {
            (SMALLEST_ODD_CONTEXT..words).contains(&read)
                || (is_context_size(read) && read / 10 * BYTES_PER_TEN_TOKENS < bytes)
        }
    };
    if cut {
        let detail = format!(
            "the server kept only {read} tokens of the question; give the model a larger context"
        );
        return Err(FailureCode::PromptTruncated.because(detail));
    }
    Ok(())
}

fn is_context_size(tokens: usize) -> bool {
    tokens >= SMALLEST_CONTEXT && (tokens.is_power_of_two() || (tokens + 1).is_power_of_two())
}

/// The size of the context with which Ollama has loaded `model`.
pub(super) fn ollama_context(endpoint: &Endpoint, model: &str, deadline: Instant) -> Option<usize> {
    #[derive(Deserialize)]
    struct Running {
        models: Vec<Loaded>,
    }
    #[derive(Deserialize)]
    struct Loaded {
        name: String,
        context_length: usize,
    }
    let Running { models } = serde_json::from_slice(&endpoint.get("/api/ps", deadline)?).ok()?;
    let plain = |name: &str| name.trim_end_matches(":latest").to_lowercase();
    let loaded = models
        .into_iter()
        .find(|loaded| plain(&loaded.name) == plain(model))?;
    Some(loaded.context_length).filter(|size| *size > 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_cut(words: usize, read: u32, from_ollama: bool, context: Option<usize>) -> bool {
        let question = Question {
            system: String::new(),
            user: "quest ".repeat(words),
            schema: String::new(),
        };
        let answer = Completed {
            input_tokens: Some(read),
            output_tokens: Some(30),
            from_ollama,
            ..Completed::default()
        };
        check(&question, &answer, || context).is_err()
    }

    #[test]
    fn ollama_is_held_to_the_context_that_it_reports() {
        assert!(is_cut(2000, 3000, true, Some(3000)));
        assert!(is_cut(2000, 2980, true, Some(3000)));
        assert!(!is_cut(2000, 2900, true, Some(3000)));
        assert!(!is_cut(1500, 2048, true, Some(4096)));
        assert!(is_cut(1500, 2048, true, None));
        assert!(is_cut(450, 100, true, None));
    }

    #[test]
    fn another_server_is_doubted_only_for_a_count_that_looks_like_a_full_context() {
        for placeholder in [0, 1, 10, 100, 128, 300] {
            assert!(!is_cut(450, placeholder, false, None), "{placeholder}");
        }
        assert!(!is_cut(700, 1024, false, None));
        assert!(is_cut(450, 512, false, None));
        assert!(is_cut(2000, 2047, false, None));
        assert!(is_cut(4000, 3000, false, None));
    }
}
