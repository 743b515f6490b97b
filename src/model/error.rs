//! Why a model could not be asked, in sentences that name the fix. None holds a key.

use thiserror::Error;

/// `model` reads "NAME at ADDRESS"; `said` is the provider's own text, made safe to print.
#[derive(Clone, Debug, Error)]
pub enum ModelError {
    #[error(
        "The test and its page are too long for the model. Split the test, choose a model with a \
         larger context, or give a local server more context. The provider said: {0}"
    )]
    ContextOverflow(String),

    #[error(
        "It is not clear who provides the model \"{name}\". Write it as PROVIDER/NAME, where \
         PROVIDER is one of {providers}, or give its address with {flag}."
    )]
    UnknownProvider {
        name: String,
        providers: String,
        flag: &'static str,
    },

    #[error(
        "The model's address in {setting} cannot be used: {why}. Give one like \
         https://models.example.test/v1."
    )]
    BadAddress {
        setting: &'static str,
        why: &'static str,
    },

    #[error(
        "{model} needs the environment variable {variable}, which is not set. Set it, or choose \
         another model."
    )]
    MissingVariable {
        model: String,
        variable: &'static str,
    },

    #[error(
        "The model that was connected in {file} cannot be used: {why}. Connect it again in the dashboard's Settings, or delete that file."
    )]
    BadConnection { file: String, why: String },

    #[error(
        "{variable} holds a space, a line break or an unusual character. Copy its value again, \
         on one line."
    )]
    BadVariable { variable: &'static str },

    #[error(
        "{model} did not let us in. Check that {variable} holds a key that may use this model. \
         The provider said: {said}"
    )]
    KeyRefused {
        model: String,
        variable: &'static str,
        said: String,
    },

    #[error(
        "{model} has no credit left in its account, or has reached its spending limit. Add \
         credit or raise the limit, then run again. The provider said: {said}"
    )]
    NoCredit { model: String, said: String },

    #[error(
        "{model} has used up its quota for today. Run again tomorrow, move to a paid plan, or \
         choose another model. The provider said: {said}"
    )]
    DailyQuota { model: String, said: String },

    #[error(
        "{model} reached the limit on its output before it had answered. Raise that limit on its \
         server or plan, or choose a model that thinks less. The provider said: {said}"
    )]
    CutShort { model: String, said: String },

    #[error(
        "{model} has a context of only {tokens} tokens, and Ollama drops what does not fit without \
         saying so. Start Ollama with OLLAMA_CONTEXT_LENGTH=64000."
    )]
    SmallContext { model: String, tokens: u64 },

    #[error(
        "{model} gets more requests than it allows. Wait {wait}, or run fewer tests at once with \
         --jobs 1. The provider said: {said}"
    )]
    RateLimited {
        model: String,
        wait: String,
        said: String,
    },

    #[error("{model} is out of order or overloaded. Try again later. The provider said: {said}")]
    Unavailable { model: String, said: String },

    #[error(
        "{model} did not answer within {seconds} seconds. Allow more time with --model-timeout, \
         or choose a faster model."
    )]
    TimedOut { model: String, seconds: f64 },

    #[error(
        "{model} cannot be reached ({why}). Check the address and the network; for a local \
         model, check that its server is running."
    )]
    Unreachable { model: String, why: String },

    #[error(
        "{model} redirects to {to}. Redirects are not followed, so that a key cannot go astray. \
         If you trust that address, give it with --model-url."
    )]
    Redirected { model: String, to: String },

    #[error(
        "{model} was not found. Check the name in --model, and the address, which usually ends \
         in /v1. The provider said: {said}"
    )]
    NotFound { model: String, said: String },

    #[error(
        "{model} cannot call tools, which is how it acts on a page. Choose a model that can, or \
         start the server with tools on (llama.cpp: --jinja; vLLM: --enable-auto-tool-choice \
         --tool-call-parser NAME). The provider said: {said}"
    )]
    NoTools { model: String, said: String },

    #[error(
        "{model} keeps writing tool calls that its own server cannot read. Choose a stronger \
         model. The provider said: {said}"
    )]
    BrokenToolCalls { model: String, said: String },

    #[error(
        "The content filter of {model} blocked the request; such filters can mistake a test for \
         an attack. Relax the filter (on Azure, the jailbreak shield), or choose another model. \
         The provider said: {said}"
    )]
    Filtered { model: String, said: String },

    #[error(
        "{model} refused the request. Check the model's name, or choose another model. The \
         provider said: {said}"
    )]
    Refused { model: String, said: String },

    #[error(
        "{model} did not answer like a model. Check that the address is an OpenAI-compatible \
         one; it usually ends in /v1. The answer began: {said}"
    )]
    NotAModel { model: String, said: String },
}
