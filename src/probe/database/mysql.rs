//! MySQL and MariaDB: one statement in a read-only session.
//!
//! It goes through `PREPARE` and `EXECUTE`, where the server answers in text.

use std::str::FromStr;
use std::time::Duration;

use sqlx::mysql::MySqlConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, Executor, Row};

use super::{collect, out_of_reach, refused};
use crate::config::Template;
use crate::probe::{ProbeError, Rows};

pub async fn read(
    url: &str,
    sql: &Template,
    values: &[String],
    limit: Duration,
) -> Result<Rows, ProbeError> {
    // By default sqlx would make `||` join text, unlike the server's own client.
    let options = MySqlConnectOptions::from_str(url)
        .map_err(out_of_reach)?
        .pipes_as_concat(false);
    let mut connection = options.connect().await.map_err(out_of_reach)?;
    // Each server knows only one of these.
    for setting in [
        format!("SET max_statement_time = {}", limit.as_secs_f64()),
        format!("SET max_execution_time = {}", limit.as_millis()),
    ] {
        let _ = connection.execute(AssertSqlSafe(setting)).await;
    }
    let mut used = Vec::new();
    let statement = sql.spell(|index| {
        used.push(format!("@value{index}"));
        "?".to_owned()
    });
    let variables = values
        .iter()
        .enumerate()
        .map(|(index, value)| (format!("value{index}"), value));
    for (name, value) in variables.chain([("statement".to_owned(), &statement)]) {
        let set = sqlx::query(AssertSqlSafe(format!("SET @{name} = ?"))).bind(value);
        connection.execute(set).await.map_err(refused)?;
    }
    connection
        .execute("SET SESSION TRANSACTION READ ONLY; START TRANSACTION READ ONLY; PREPARE observer FROM @statement")
        .await
        .map_err(refused)?;
    let execute = match used.join(", ") {
        listed if listed.is_empty() => "EXECUTE observer".to_owned(),
        listed => format!("EXECUTE observer USING {listed}"),
    };
    let rows = collect(connection.fetch(AssertSqlSafe(execute)), |row, index| {
        row.try_get_unchecked(index)
    })
    .await?;
    let _ = connection.close().await;
    Ok(rows)
}
