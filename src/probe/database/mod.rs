//! Reads a listed query on a fresh connection that the database itself keeps from writing.
//!
//! Every value comes back as the database's own text for it, so any column type can be compared.

mod mysql;
mod postgres;
mod sqlite;

use std::time::Duration;

use futures::stream::BoxStream;
use futures::{FutureExt, TryStreamExt};
use sqlx::{Column, Row};
use url::Url;

use super::{ProbeError, Rows, from_environment};
use crate::config::Template;

/// A short step time-out is about how long a check waits, not about how slow a login may be.
const SHORTEST_LIMIT: Duration = Duration::from_secs(10);
const MOST_ROWS: usize = 10_000;
const MOST_BYTES: usize = 16 << 20;

/// `values` are those of the query's parameters, one each.
pub async fn read_rows(
    database: &str,
    sql: &Template,
    values: &[String],
    limit: Duration,
) -> Result<Rows, ProbeError> {
    let (url, limit) = (from_environment(database)?, limit.max(SHORTEST_LIMIT));
    let reading = async {
        match url.split_once(':').map(|(scheme, _)| scheme) {
            Some("sqlite") => sqlite::read(&url, sql, values, limit).await,
            Some("postgres" | "postgresql") => postgres::read(&url, sql, values, limit).await,
            Some("mysql" | "mariadb") => mysql::read(&url, sql, values, limit).await,
            _ => Err(ProbeError::Unavailable(
                "its database's address begins with none of sqlite:, postgres: and mysql:".into(),
            )),
        }
    };
    tokio::time::timeout(limit, reading.boxed())
        .await
        .unwrap_or_else(|_| {
            Err(ProbeError::Unavailable(format!(
                "the database gave no answer in {limit:?}"
            )))
        })
}

/// The database's address without its login and options, and its host if it has one.
pub fn database_place(database: &str) -> Result<(String, Option<String>), ProbeError> {
    let address = from_environment(database)?;
    if address.starts_with("sqlite:") {
        return Ok((address, None));
    }
    let url = Url::parse(&address)
        .map_err(|_| ProbeError::Unavailable("its database's address cannot be read".into()))?;
    let option = url.query_pairs().find(|(name, _)| name == "host");
    let host = option
        .map(|(_, host)| host.into_owned())
        .or(url.host_str().map(str::to_owned));
    let port = url
        .port()
        .map(|port| format!(":{port}"))
        .unwrap_or_default();
    let place = format!(
        "{}://{}{port}{}",
        url.scheme(),
        host.as_deref().unwrap_or_default(),
        url.path()
    );
    Ok((place, host))
}

fn out_of_reach(error: sqlx::Error) -> ProbeError {
    ProbeError::Unavailable(format!(
        "the database cannot be opened: {}",
        cause_of(&error)
    ))
}

fn refused(error: sqlx::Error) -> ProbeError {
    match error {
        sqlx::Error::Database(_) => {
            ProbeError::Refused(format!("the database refused it: {}", cause_of(&error)))
        }
        _ => ProbeError::Unavailable(format!("the database stopped answering: {error}")),
    }
}

fn cause_of(error: &sqlx::Error) -> String {
    error
        .as_database_error()
        .map_or_else(|| error.to_string(), |error| error.message().to_owned())
}

/// Too much is an error, since part of the rows would prove nothing about the rest.
async fn collect<R: Row>(
    mut stream: BoxStream<'_, sqlx::Result<R>>,
    cell: fn(&R, usize) -> sqlx::Result<Option<Vec<u8>>>,
) -> Result<Rows, ProbeError> {
    let (mut rows, mut size) = (Rows::default(), 0);
    while let Some(row) = stream.try_next().await.map_err(refused)? {
        if rows.rows.is_empty() {
            rows.columns = row
                .columns()
                .iter()
                .map(|column| column.name().to_owned())
                .collect();
        }
        let cells = (0..row.len())
            .map(|index| Ok(cell(&row, index)?.map(text_of)))
            .collect::<sqlx::Result<Vec<_>>>()
            .map_err(refused)?;
        size += cells.iter().flatten().map(String::len).sum::<usize>();
        rows.rows.push(cells);
        if rows.rows.len() > MOST_ROWS || size > MOST_BYTES {
            return Err(ProbeError::Refused(format!(
                "it gives more than {MOST_ROWS} rows or {} MB; narrow it, or count in SQL",
                MOST_BYTES >> 20
            )));
        }
    }
    Ok(rows)
}

fn text_of(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|error| format!("\\x{}", hex::encode(error.as_bytes())))
}
