//! What every request shares: the database, the mailer and the site's address.

use std::sync::{Arc, Mutex, MutexGuard};

use anyhow::Context;
use rusqlite::Connection;
use url::Url;

use super::{Lab, Options, mailer::Mailer};
use crate::basics::lock;

pub type Shared = axum::extract::State<Arc<App>>;

pub struct App {
    database: Mutex<Connection>,
    pub mailer: Mailer,
    pub url: Url,
    pub lab: Lab,
}

impl App {
    pub fn open(options: &Options, url: Url) -> anyhow::Result<Self> {
        let database = match &options.database {
            Some(path) => Connection::open(path)
                .and_then(with_schema)
                .with_context(|| format!("cannot use {} as the demo's database", path.display()))?,
            None => with_schema(Connection::open_in_memory()?)?,
        };
        Ok(Self {
            database: Mutex::new(database),
            mailer: Mailer::new(options.smtp_port, options.lab.mail_template()),
            url,
            lab: options.lab,
        })
    }

    /// Holding the guard from a check to its write is what stops a double booking.
    pub fn database(&self) -> MutexGuard<'_, Connection> {
        lock(&self.database)
    }
}

fn with_schema(database: Connection) -> rusqlite::Result<Connection> {
    database.execute_batch(include_str!("schema.sql"))?;
    Ok(database)
}
