//! proofwalk tests a web app from plain-language tests: a model proposes, the program proves.
//!
//! The command line is the interface; this library exposes only its entry point.
//! `docs/architecture.md` gives the job of each module and the order in which they may import each other.

mod basics;
mod browser;
mod cli;
mod config;
mod demo;
mod driver;
mod mail;
mod mcp;
mod model;
mod outcome;
mod probe;
mod report;
mod rules;
mod run;
mod score;
mod spec;
mod steps;
mod store;
mod text;
mod walk;
mod web;

pub use cli::main;
