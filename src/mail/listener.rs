//! Listens on one port, on both loopback addresses unless told otherwise, and serves each connection.

use std::future::poll_fn;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::{Arc, Mutex};
use std::task::Poll;
use std::time::Duration;

use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::task::{JoinHandle, JoinSet};

use super::MailError;
use super::sorter::Sorter;
use crate::basics::lock;

const BACKLOG: u32 = 1024;
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

#[derive(Clone, Copy)]
pub struct Service {
    /// The flag that chooses its port.
    pub flag: &'static str,
    pub most_connections: usize,
    /// What a connection beyond those is told, given the reason.
    pub busy_answer: fn(&str) -> String,
}

pub struct Listener {
    address: SocketAddr,
    /// Shared with the task, so that dropping the listener frees the port at once.
    sockets: Arc<Mutex<Vec<TcpListener>>>,
    task: JoinHandle<()>,
}

impl Listener {
    pub fn start<Served: Future<Output = ()> + Send + 'static>(
        bind: Option<IpAddr>,
        port: u16,
        service: Service,
        sorter: Arc<Sorter>,
        serve: impl Fn(TcpStream) -> Served + Send + 'static,
    ) -> Result<Self, MailError> {
        let (address, sockets) = listen(bind, port, service.flag)?;
        let sockets = Arc::new(Mutex::new(sockets));
        let task = tokio::spawn(accept_all(sockets.clone(), service, sorter, serve));
        Ok(Self {
            address,
            sockets,
            task,
        })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        lock(&self.sockets).clear();
        self.task.abort();
    }
}

fn listen(
    bind: Option<IpAddr>,
    port: u16,
    flag: &'static str,
) -> Result<(SocketAddr, Vec<TcpListener>), MailError> {
    let refusal = |address: SocketAddr, cause: io::Error| match cause.kind() {
        ErrorKind::AddrInUse => MailError::PortInUse {
            port: address.port(),
            flag,
        },
        _ => MailError::Listen {
            address,
            cause,
            flag,
        },
    };
    let wanted = SocketAddr::new(bind.unwrap_or(Ipv4Addr::LOCALHOST.into()), port);
    // Held, so that the system does not offer the same port again.
    let mut half_free = Vec::new();
    loop {
        let first = listen_on(wanted).map_err(|cause| refusal(wanted, cause))?;
        let address = first.local_addr().map_err(|cause| refusal(wanted, cause))?;
        if bind.is_some() {
            return Ok((address, vec![first]));
        }
        // Senders resolve "localhost" to either address, so a stranger on ::1 would get some mail.
        let twin = SocketAddr::new(Ipv6Addr::LOCALHOST.into(), address.port());
        match listen_on(twin) {
            Ok(second) => return Ok((address, vec![first, second])),
            // This machine has no IPv6.
            Err(cause) if cause.kind() != ErrorKind::AddrInUse => {
                return Ok((address, vec![first]));
            }
            Err(_) if port == 0 => half_free.push(first),
            Err(cause) => return Err(refusal(twin, cause)),
        }
    }
}

fn listen_on(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() {
        TcpSocket::new_v4()
    } else {
        TcpSocket::new_v6()
    }?;
    // On Windows this option would let us take a port that is in use.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

async fn accept_all<Served: Future<Output = ()> + Send + 'static>(
    sockets: Arc<Mutex<Vec<TcpListener>>>,
    service: Service,
    sorter: Arc<Sorter>,
    serve: impl Fn(TcpStream) -> Served,
) {
    let mut connections = JoinSet::new();
    loop {
        let accepted = poll_fn(|context| {
            let sockets = lock(&sockets);
            let mut polls = sockets.iter().map(|socket| socket.poll_accept(context));
            polls.find(Poll::is_ready).unwrap_or(Poll::Pending)
        });
        let mut stream = match accepted.await {
            Ok((stream, _)) => stream,
            Err(cause) => {
                sorter.note_trouble(&format!("the sink could not accept a connection: {cause}"));
                tokio::time::sleep(ACCEPT_PAUSE).await;
                continue;
            }
        };
        sorter.note_connection();
        while connections.try_join_next().is_some() {}
        if connections.len() < service.most_connections {
            let _ = stream.set_nodelay(true);
            connections.spawn(serve(stream));
        } else {
            let trouble = format!("more than {} connections at once", service.most_connections);
            sorter.note_trouble(&trouble);
            let _ = stream
                .write_all((service.busy_answer)(&trouble).as_bytes())
                .await;
        }
    }
}
