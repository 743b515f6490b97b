//! A temporary project, the demo app, a page server and a scripted model.

mod demo;
mod model;
mod project;
mod server;

pub use demo::Demo;
pub use model::{ScriptedModel, act, call};
pub use project::{BINARY, Outcome, Project, exact};
pub use server::{Server, free_port};
