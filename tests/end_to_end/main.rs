//! The real binary, as its users run it: against real Chromium, real SMTP and small apps on loopback.

mod adversarial;
mod agent;
#[cfg(unix)]
mod browsers;
mod dashboard;
#[cfg(unix)]
mod faults;
mod finishing;
mod formats;
mod holes;
mod install;
mod language;
mod mail_counts;
#[cfg(unix)]
mod manual;
mod mcp;
mod pages;
mod probes;
mod properties;
mod reading;
mod recorder;
mod repairs;
mod rules;
mod running;
mod score;
mod secrets;
#[cfg(unix)]
mod shards;
mod sign_in;
mod staging;
mod suites;
mod support;
mod thrift;
mod typed;
mod watch;
