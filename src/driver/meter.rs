//! Counts calls and tokens, and holds them to their budgets.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::config::{Budget, ModelSettings};
use crate::model::Reply;
use crate::outcome::{TestResult, Tokens};
use crate::walk::Stop;

/// The tokens that a whole run has spent.
#[derive(Default)]
pub struct Purse(AtomicU64);

#[derive(Default)]
pub struct Meter {
    actor_calls: usize,
    referee_calls: usize,
    tokens: Tokens,
    /// What was spent before the budget was last renewed.
    earlier_calls: usize,
    earlier_steps: usize,
}

impl Meter {
    /// Starts the budgets of calls and steps anew, and keeps the totals.
    pub fn renew(&mut self, steps: usize) {
        self.earlier_calls = self.actor_calls;
        self.earlier_steps = steps;
    }

    pub fn count(&mut self, reply: &Reply, by_referee: bool, purse: &Purse) {
        *(if by_referee {
            &mut self.referee_calls
        } else {
            &mut self.actor_calls
        }) += 1;
        self.tokens.input += reply.tokens.input;
        self.tokens.cached += reply.tokens.cached;
        self.tokens.output += reply.tokens.output;
        purse
            .0
            .fetch_add(reply.tokens.input + reply.tokens.output, Ordering::Relaxed);
    }

    pub fn is_out_of_steps(&self, budget: Budget, steps: usize) -> bool {
        steps.saturating_sub(self.earlier_steps) >= budget.steps_per_test
    }

    /// Refuses another call once a budget is spent.
    pub fn allow_call(&self, budget: Budget, steps: usize, purse: &Purse) -> Result<(), Stop> {
        let spent = if self.actor_calls - self.earlier_calls >= budget.calls_per_test {
            format!("{} calls (--max-calls)", budget.calls_per_test)
        } else if self.is_out_of_steps(budget, steps) {
            format!("{} steps (--max-steps)", budget.steps_per_test)
        } else {
            return purse.allow_call(budget);
        };
        Err(Stop::Refused(format!(
            "the model used up its budget of {spent}"
        )))
    }

    pub fn enter_in(&self, result: &mut TestResult, prices: &ModelSettings) {
        result.model_calls = self.actor_calls + self.referee_calls;
        result.referee_calls = self.referee_calls;
        result.tokens = self.tokens;
        let cost =
            |tokens: u64, price: Option<f64>| tokens as f64 * price.unwrap_or_default() / 1e6;
        let priced = prices.input_price.or(prices.output_price).is_some() && result.model_calls > 0;
        result.cost = priced.then(|| {
            cost(self.tokens.input, prices.input_price)
                + cost(self.tokens.output, prices.output_price)
        });
    }
}

impl Purse {
    pub fn allow_call(&self, budget: Budget) -> Result<(), Stop> {
        match budget
            .tokens_per_run
            .filter(|most| self.0.load(Ordering::Relaxed) >= *most)
        {
            Some(most) => Err(Stop::Refused(format!(
                "the run used up its budget of {most} tokens (--max-tokens)"
            ))),
            None => Ok(()),
        }
    }
}
