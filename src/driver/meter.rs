//! Counts and logs the calls to a model, and holds them to their budgets.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use tracing::Instrument;

use crate::config::{Budget, ModelSettings};
use crate::model::{ModelError, Reply};
use crate::outcome::{TestResult, Tokens};
use crate::walk::Stop;

/// Shares of the input price, as OpenAI and Anthropic charge them.
const CACHE_READ: f64 = 0.1;
const CACHE_WRITE: f64 = 1.25;

/// The tokens that a whole run has spent.
#[derive(Default)]
pub struct RunTokens(AtomicU64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Agent,
    Referee,
}

/// Of one role in one test.
pub struct Meter {
    role: Role,
    calls: usize,
    tokens: Tokens,
    run_tokens: Arc<RunTokens>,
    /// What was spent before the budget was last renewed.
    earlier_calls: usize,
    earlier_steps: usize,
}

impl Meter {
    pub fn new(role: Role, run_tokens: Arc<RunTokens>) -> Self {
        Self {
            role,
            calls: 0,
            tokens: Tokens::default(),
            run_tokens,
            earlier_calls: 0,
            earlier_steps: 0,
        }
    }

    /// Starts the budgets of calls and steps anew, and keeps the totals.
    pub fn renew(&mut self, steps: usize) {
        self.earlier_calls = self.calls;
        self.earlier_steps = steps;
    }

    /// Makes the call under a span of its own, and counts it if it is answered.
    pub async fn count<E>(
        &mut self,
        model: &str,
        call: impl Future<Output = Result<Reply, E>>,
    ) -> Result<Reply, E> {
        let number = self.calls + 1;
        let span = tracing::info_span!("model_call", who = ?self.role, model, number);
        let began = Instant::now();
        let reply = call.instrument(span.clone()).await;
        let duration_ms = began.elapsed().as_millis() as u64;
        let Ok(Reply { tokens, calls, .. }) = &reply else {
            tracing::info!(parent: &span, duration_ms, "the model did not answer");
            return reply;
        };
        let tools: Vec<&str> = calls.iter().map(|call| call.name.as_str()).collect();
        tracing::info!(
            parent: &span,
            tokens.input, tokens.cached, tokens.output, duration_ms, ?tools,
            "the model answered"
        );
        self.calls = number;
        add(&mut self.tokens, *tokens);
        let spent = tokens.input + tokens.output;
        self.run_tokens.0.fetch_add(spent, Ordering::Relaxed);
        reply
    }

    pub fn is_out_of_steps(&self, budget: Budget, steps: usize) -> bool {
        steps.saturating_sub(self.earlier_steps) >= budget.steps_per_test
    }

    /// Refuses another call of the agent once a budget of the test or the run is spent.
    pub fn check_budgets(&self, budget: Budget, steps: usize) -> Result<(), Stop> {
        let spent = if self.calls - self.earlier_calls >= budget.calls_per_test {
            format!("{} calls (--max-calls)", budget.calls_per_test)
        } else if self.is_out_of_steps(budget, steps) {
            format!("{} steps (--max-steps)", budget.steps_per_test)
        } else {
            return self.check_tokens(budget);
        };
        Err(Stop::Refused(format!(
            "the model used up its budget of {spent}"
        )))
    }

    pub fn check_tokens(&self, budget: Budget) -> Result<(), Stop> {
        let spent = self.run_tokens.0.load(Ordering::Relaxed);
        match budget.tokens_per_run.filter(|most| spent >= *most) {
            Some(most) => Err(Stop::Refused(format!(
                "the run used up its budget of {most} tokens (--max-tokens)"
            ))),
            None => Ok(()),
        }
    }

    /// Adds to what the result has counted so far.
    pub fn enter_in(&self, result: &mut TestResult, prices: &ModelSettings) {
        result.model_calls += self.calls;
        if self.role == Role::Referee {
            result.referee_calls += self.calls;
        }
        add(&mut result.tokens, self.tokens);
        result.cost = cost(result.tokens, prices).filter(|_| result.model_calls > 0);
    }
}

/// `None` if no price is set.
fn cost(tokens: Tokens, prices: &ModelSettings) -> Option<f64> {
    prices.input_price.or(prices.output_price)?;
    let input = prices.input_price.unwrap_or_default();
    let plain = tokens
        .input
        .saturating_sub(tokens.cached + tokens.cache_writes);
    let parts = [
        (plain, input),
        (
            tokens.cached,
            prices.cached_price.unwrap_or(input * CACHE_READ),
        ),
        (tokens.cache_writes, input * CACHE_WRITE),
        (tokens.output, prices.output_price.unwrap_or_default()),
    ];
    Some(
        parts
            .iter()
            .map(|(tokens, price)| *tokens as f64 * price / 1e6)
            .sum(),
    )
}

fn add(total: &mut Tokens, more: Tokens) {
    total.input += more.input;
    total.cached += more.cached;
    total.cache_writes += more.cache_writes;
    total.output += more.output;
}

pub fn out_of_reach(error: ModelError) -> Stop {
    Stop::CouldNotRun(error.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Settings;

    #[test]
    fn cached_tokens_have_their_own_prices() {
        let tokens = Tokens {
            input: 8_000_000,
            cached: 5_000_000,
            cache_writes: 2_000_000,
            output: 1_000_000,
        };
        let mut prices = Settings::default().model;
        assert_eq!(cost(tokens, &prices), None);
        (prices.input_price, prices.output_price) = (Some(10.0), Some(40.0));
        assert_eq!(cost(tokens, &prices), Some(10.0 + 5.0 + 25.0 + 40.0));
        prices.cached_price = Some(5.0);
        assert_eq!(cost(tokens, &prices), Some(10.0 + 25.0 + 25.0 + 40.0));
    }
}
