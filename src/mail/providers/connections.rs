//! Hands the listener's connections to axum, which by itself neither limits nor ends them.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream};
use tokio::net::TcpStream;
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::timeout;

const BUFFER_BYTES: usize = 64 << 10;

/// The HTTP server runs until this is dropped.
pub struct Connections {
    new: mpsc::UnboundedSender<DuplexStream>,
    _server: JoinSet<io::Result<()>>,
}

struct Queue(mpsc::UnboundedReceiver<DuplexStream>);

impl axum::serve::Listener for Queue {
    type Io = DuplexStream;
    type Addr = ();

    async fn accept(&mut self) -> (DuplexStream, ()) {
        match self.0.recv().await {
            Some(stream) => (stream, ()),
            None => std::future::pending().await,
        }
    }

    fn local_addr(&self) -> io::Result<()> {
        Ok(())
    }
}

impl Connections {
    pub fn served_by(routes: Router) -> Arc<Self> {
        let (new, queue) = mpsc::unbounded_channel();
        let mut server = JoinSet::new();
        server.spawn(axum::serve(Queue(queue), routes).into_future());
        Arc::new(Self {
            new,
            _server: server,
        })
    }
}

/// Lasts as long as the connection, and ends one on which the sender has been silent for `idle`.
pub async fn carry(mut stream: TcpStream, connections: Arc<Connections>, idle: Duration) {
    let (ours, servers) = tokio::io::duplex(BUFFER_BYTES);
    let _ = connections.new.send(servers);
    let (mut from_sender, mut to_sender) = stream.split();
    let (mut from_server, mut to_server) = tokio::io::split(ours);
    let inward = async {
        let mut buffer = vec![0; BUFFER_BYTES];
        while let Ok(Ok(length @ 1..)) = timeout(idle, from_sender.read(&mut buffer)).await
            && to_server.write_all(&buffer[..length]).await.is_ok()
        {}
        let _ = to_server.shutdown().await;
        // An answer may still be on its way.
        tokio::time::sleep(idle).await;
    };
    tokio::select! {
        () = inward => {}
        _ = tokio::io::copy(&mut from_server, &mut to_sender) => {}
    }
}
