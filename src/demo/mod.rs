//! The demo app: a studio booking site that keeps the rules of `fixtures/rules.md`.

mod accounts;
mod api;
mod app;
mod bookings;
mod lab;
mod mailer;
mod policy;
mod problem;
mod site;
mod templates;
#[cfg(test)]
mod tests;

use std::{net::Ipv4Addr, path::PathBuf, sync::Arc};

use anyhow::Context;
use axum::Router;
use tokio::net::TcpListener;
use url::Url;

pub use lab::{Change, Fault, Lab};

pub struct Options {
    /// Zero takes any free port.
    pub port: u16,
    pub smtp_port: u16,
    /// `None` keeps the data in memory.
    pub database: Option<PathBuf>,
    pub lab: Lab,
}

/// The app with its port bound. Requests wait until [`Running::serve`] is polled.
pub struct Running {
    pub url: Url,
    listener: TcpListener,
    router: Router,
}

/// Binds a loopback port and opens the database, with the demo accounts in it.
pub async fn start(options: Options) -> anyhow::Result<Running> {
    let port = options.port;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .await
        .with_context(|| {
            format!("the demo cannot listen on port {port}; pick another with --port")
        })?;
    let url = Url::parse(&format!("http://{}/", listener.local_addr()?))?;
    let app = app::App::open(&options, url.clone())?;
    accounts::seed(&app)?;
    let router = site::routes()
        .nest("/api", api::routes())
        .with_state(Arc::new(app));
    Ok(Running {
        url,
        listener,
        router: lab::alter_pages(router, options.lab),
    })
}

impl Running {
    /// Answers requests until the future is dropped.
    pub async fn serve(self) -> anyhow::Result<()> {
        Ok(axum::serve(self.listener, self.router).await?)
    }
}
