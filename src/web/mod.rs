//! The dashboard and its JSON API. The project's files are the only store.

mod api;
mod assets;
mod form;
mod guard;
mod hints;
mod history;
mod lookout;
mod marks;
mod near_miss;
mod problem;
mod record;
mod recorder;
mod runner;

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, bail};
use tokio::net::TcpListener;
use tokio::sync::broadcast;
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::config::{Settings, SettingsError};
use crate::mail::{self, MAILBOXES_FOLDER, MailService};
use crate::store;
use guard::Guard;
use history::History;
use runner::Runner;

const PRUNE_EVERY: Duration = Duration::from_secs(3600);

/// Called for each use, so that a change to the settings file needs no restart.
type ReadSettings = Box<dyn Fn() -> Result<Settings, SettingsError> + Send + Sync>;

pub struct Options {
    pub address: SocketAddr,
    pub token: Option<String>,
    /// Names beside `localhost` that requests may be addressed to.
    pub hosts: Vec<String>,
    pub settings: ReadSettings,
}

/// What the routes share.
struct App {
    settings: ReadSettings,
    post: MailService,
    runner: Runner,
    recorder: recorder::Recorder,
    history: History,
    last_check: Mutex<api::LastCheck>,
    /// What has changed, for open pages to fetch again.
    changes: broadcast::Sender<&'static str>,
}

impl App {
    fn announce(&self, topic: &'static str) {
        // It fails only when no page is open.
        let _ = self.changes.send(topic);
    }
}

pub struct Server {
    listener: TcpListener,
    url: Url,
    guard: Guard,
    app: Arc<App>,
    _offer: Option<mail::Posted>,
}

impl Server {
    pub async fn start(options: Options) -> anyhow::Result<Self> {
        let Options {
            address,
            token,
            hosts,
            settings,
        } = options;
        let guard = Guard::new(address.ip(), token.clone(), &hosts)?;
        let mail_settings = settings()?.mail;
        let folder = Path::new(MAILBOXES_FOLDER);
        if let Some(url) = mail::running_server(folder) {
            bail!(
                "this project's dashboard is already running at {url}; open that, or stop it first"
            );
        }
        let listener = TcpListener::bind(address)
            .await
            .with_context(|| format!("cannot listen on {address} (--port chooses another port)"))?;
        let post = MailService::open(&mail_settings, folder)
            .await
            .map_err(io::Error::other)?;
        let url = Url::parse(&format!("http://{}", reachable(listener.local_addr()?)))?;
        let mut with_login = url.clone();
        if let Some(token) = &token {
            let escaped =
                percent_encoding::utf8_percent_encode(token, percent_encoding::NON_ALPHANUMERIC);
            let _ = with_login.set_password(Some(&escaped.to_string()));
        }
        Ok(Self {
            _offer: post.offer(&with_login, folder).map_err(io::Error::other)?,
            app: Arc::new(App {
                settings,
                post,
                runner: Runner::default(),
                recorder: Default::default(),
                history: History::default(),
                last_check: Mutex::default(),
                changes: broadcast::Sender::new(16),
            }),
            listener,
            url,
            guard,
        })
    }

    pub fn url(&self) -> &Url {
        &self.url
    }

    pub fn mail_advice(&self) -> String {
        self.app.post.advice()
    }

    /// Until `stop`; a run under way is then stopped, and its results are written.
    pub async fn serve(self, stop: CancellationToken) -> io::Result<()> {
        let routes = api::routes()
            .merge(assets::routes())
            .with_state(self.app.clone())
            .merge(self.app.post.routes())
            .fallback(async || {
                problem::Problem::missing("there is no such route; see /api/openapi.json")
            })
            .layer(axum::middleware::from_fn_with_state(
                Arc::new(self.guard),
                guard::admit,
            ));
        let served = tokio::select! {
            served = axum::serve(self.listener, routes).into_future() => served,
            () = keep_pruning(&self.app) => Ok(()),
            () = lookout::keep_looking(&self.app) => Ok(()),
            () = stop.cancelled() => Ok(()),
        };
        self.app.recorder.discard().await;
        self.app.runner.shut_down().await;
        served
    }
}

fn reachable(mut address: SocketAddr) -> SocketAddr {
    match address {
        _ if !address.ip().is_unspecified() => {}
        SocketAddr::V4(_) => address.set_ip(Ipv4Addr::LOCALHOST.into()),
        SocketAddr::V6(_) => address.set_ip(Ipv6Addr::LOCALHOST.into()),
    }
    address
}

async fn keep_pruning(app: &App) {
    loop {
        tokio::time::sleep(PRUNE_EVERY).await;
        let archive = app.post.archive();
        tokio::task::spawn_blocking(move || {
            store::prune_runs();
            if let Err(error) = archive.prune() {
                tracing::warn!("old mail was not pruned: {error}");
            }
        });
    }
}
