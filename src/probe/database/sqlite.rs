//! SQLite: the file is opened read-only, and never created.

use std::str::FromStr;
use std::time::{Duration, Instant};

use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, Row};

use super::{collect, out_of_reach, refused};
use crate::config::Template;
use crate::probe::{ProbeError, Rows};

const STEPS_BETWEEN_LOOKS_AT_THE_CLOCK: i32 = 10_000;

pub async fn read(
    url: &str,
    sql: &Template,
    values: &[String],
    limit: Duration,
) -> Result<Rows, ProbeError> {
    let options = SqliteConnectOptions::from_str(url)
        .map_err(out_of_reach)?
        .read_only(true)
        .create_if_missing(false)
        .pragma("query_only", "ON")
        .busy_timeout(limit);
    if !options.get_filename().is_file() {
        let file = options.get_filename().display();
        return Err(ProbeError::Unavailable(format!(
            "there is no database file at {file}"
        )));
    }
    let mut connection = options.connect().await.map_err(out_of_reach)?;
    // The query runs on a thread of its own, which a dropped future would not stop.
    let deadline = Instant::now() + limit;
    connection
        .lock_handle()
        .await
        .map_err(refused)?
        .set_progress_handler(STEPS_BETWEEN_LOOKS_AT_THE_CLOCK, move || {
            Instant::now() < deadline
        });
    let mut query = sqlx::query(AssertSqlSafe(sql.spell(|index| format!("?{}", index + 1))));
    for value in values {
        query = query.bind(value);
    }
    let rows = collect(query.fetch(&mut connection), |row, index| {
        row.try_get_unchecked(index)
    })
    .await?;
    let _ = connection.close().await;
    Ok(rows)
}
