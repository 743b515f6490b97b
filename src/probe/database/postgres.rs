//! PostgreSQL: one statement in a read-only transaction.
//!
//! It goes through `PREPARE` and `EXECUTE`, where the server works out each parameter's type and answers in text.

use std::str::FromStr;
use std::time::Duration;

use sqlx::postgres::PgConnectOptions;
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
    if values.iter().any(|value| value.contains('\0')) {
        return Err(ProbeError::Refused(
            "PostgreSQL takes no NUL character in a value".into(),
        ));
    }
    let options = PgConnectOptions::from_str(url).map_err(out_of_reach)?;
    let mut connection = options.connect().await.map_err(out_of_reach)?;
    let begin = format!(
        "BEGIN READ ONLY; SET LOCAL statement_timeout = {}",
        limit.as_millis()
    );
    connection
        .execute(AssertSqlSafe(begin))
        .await
        .map_err(refused)?;
    // A pooler may hand the same server connection to a later reading.
    let name = format!("proofwalk_{:x}", rand::random::<u64>());
    let prepare = format!(
        "PREPARE {name} AS {}",
        sql.spell(|index| format!("${}", index + 1))
    );
    // Sent as a prepared statement itself, of which the server takes only one.
    let prepare = sqlx::query(AssertSqlSafe(prepare)).persistent(false);
    connection.execute(prepare).await.map_err(refused)?;
    let literals: Vec<String> = values
        .iter()
        .map(|value| format!("E'{}'", value.replace('\\', r"\\").replace('\'', "''")))
        .collect();
    let execute = match literals.join(", ") {
        listed if listed.is_empty() => format!("EXECUTE {name}"),
        listed => format!("EXECUTE {name}({listed})"),
    };
    let rows = collect(connection.fetch(AssertSqlSafe(execute)), |row, index| {
        Ok(row
            .try_get_unchecked::<Option<String>, _>(index)?
            .map(String::into_bytes))
    })
    .await?;
    let _ = connection
        .execute(AssertSqlSafe(format!("DEALLOCATE {name}; ROLLBACK")))
        .await;
    let _ = connection.close().await;
    Ok(rows)
}
