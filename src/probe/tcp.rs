//! A plain TCP connection to a listed address.

use std::io::{self, ErrorKind};
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::{Instant, timeout};

use super::{Capped, ProbeError, from_environment};

/// A reply is taken to be whole once nothing has come for this long.
const QUIET: Duration = Duration::from_millis(150);

pub struct Connection {
    stream: TcpStream,
    /// What has come since the last sending.
    reply: Capped,
    limit: Duration,
}

/// The `HOST:PORT` that a listed address stands for.
pub fn tcp_address(listed: &str) -> Result<String, ProbeError> {
    from_environment(listed)
}

async fn connect(address: &str, limit: Duration) -> io::Result<TcpStream> {
    timeout(limit, TcpStream::connect(address)).await?
}

fn out_of_reach(address: &str, error: io::Error) -> ProbeError {
    ProbeError::Unavailable(format!("{address} cannot be reached ({error})"))
}

/// False only for a plain refusal: silence or an unknown host proves nothing.
pub async fn accepts_connections(listed: &str, limit: Duration) -> Result<bool, ProbeError> {
    let address = tcp_address(listed)?;
    match connect(&address, limit).await {
        Ok(_) => Ok(true),
        Err(error) if error.kind() == ErrorKind::ConnectionRefused => Ok(false),
        Err(error) => Err(out_of_reach(&address, error)),
    }
}

impl Connection {
    pub async fn open(listed: &str, limit: Duration) -> Result<Self, ProbeError> {
        let address = tcp_address(listed)?;
        let stream = connect(&address, limit)
            .await
            .map_err(|error| out_of_reach(&address, error))?;
        Ok(Self {
            stream,
            reply: Capped::default(),
            limit,
        })
    }

    pub async fn send(&mut self, text: &str) -> Result<(), ProbeError> {
        // What came before is no answer to this.
        self.read(false).await;
        self.reply = Capped::default();
        async { timeout(self.limit, self.stream.write_all(text.as_bytes())).await? }
            .await
            .map_err(|error| ProbeError::Refused(format!("it could not be sent ({error})")))
    }

    /// The reply so far. With `wait`, an empty one is given the whole time limit to begin.
    pub async fn read(&mut self, wait: bool) -> &Capped {
        let deadline = Instant::now() + self.limit;
        let mut buffer = vec![0; 16 << 10];
        while !self.reply.is_cut && Instant::now() < deadline {
            let patience = if wait && self.reply.bytes.is_empty() {
                self.limit
            } else {
                QUIET
            };
            let Ok(Ok(length @ 1..)) = timeout(patience, self.stream.read(&mut buffer)).await
            else {
                break;
            };
            self.reply.push(&buffer[..length]);
        }
        &self.reply
    }
}
