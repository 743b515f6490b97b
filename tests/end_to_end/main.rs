//! The real binary, as its users run it: against real Chromium, real SMTP and small apps on loopback.

mod agent;
mod dashboard;
mod formats;
mod healing;
mod install;
mod pages;
mod probes;
mod rules;
mod running;
mod score;
mod staging;
mod support;
mod watch;
