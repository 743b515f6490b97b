//! SMTP's framing over any stream: bounded lines, dot-stuffed data and batched replies.

use std::io::{self, ErrorKind};

use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::time::timeout;

use super::Limits;

const TLS_HANDSHAKE: u8 = 0x16;
const PIECE_BYTES: usize = 64 << 10;
/// Senders read no reply until they have sent everything, so this many times the limit is discarded.
const OVERSIZE_PATIENCE: usize = 4;

/// Why a session cannot go on.
pub enum Hangup {
    Closed,
    Idle,
    LongLine,
    EndlessMail,
    SpokeTls,
}

impl From<io::Error> for Hangup {
    fn from(error: io::Error) -> Self {
        if error.kind() == ErrorKind::TimedOut {
            Self::Idle
        } else {
            Self::Closed
        }
    }
}

pub struct Wire<S> {
    stream: BufReader<S>,
    replies: Vec<u8>,
    limits: Limits,
    /// The last command ended in a bare line feed, as when a person types it.
    bare_line_feeds: bool,
}

impl<S: AsyncRead + AsyncWrite + Unpin> Wire<S> {
    pub fn new(stream: S, limits: Limits) -> Self {
        Self {
            stream: BufReader::new(stream),
            replies: Vec::new(),
            limits,
            bare_line_feeds: false,
        }
    }

    /// Drops unread input, which must not pass for part of an encrypted session.
    pub fn into_stream(self) -> S {
        self.stream.into_inner()
    }

    /// Queued until the input runs dry, so pipelined commands get their replies in one packet.
    pub fn reply(&mut self, line: &str) {
        self.replies.extend_from_slice(line.as_bytes());
        self.replies.extend_from_slice(b"\r\n");
    }

    pub async fn flush(&mut self) -> io::Result<()> {
        let replies = std::mem::take(&mut self.replies);
        let sent = async {
            self.stream.write_all(&replies).await?;
            self.stream.flush().await
        };
        timeout(self.limits.idle, sent).await?
    }

    async fn input(&mut self) -> io::Result<&[u8]> {
        if self.stream.buffer().is_empty() {
            self.flush().await?;
            if timeout(self.limits.idle, self.stream.fill_buf())
                .await??
                .is_empty()
            {
                return Err(ErrorKind::UnexpectedEof.into());
            }
        }
        Ok(self.stream.buffer())
    }

    /// Replaces `piece` with the input up to and including a line feed, but at most `limit` bytes.
    async fn read_piece(&mut self, piece: &mut Vec<u8>, limit: usize) -> io::Result<()> {
        piece.clear();
        while piece.len() < limit && !piece.ends_with(b"\n") {
            let input = self.input().await?;
            let mut allowed = &input[..input.len().min(limit - piece.len())];
            let taken = io::BufRead::read_until(&mut allowed, b'\n', piece)?;
            self.stream.consume(taken);
        }
        Ok(())
    }

    pub async fn read_command(&mut self) -> Result<String, Hangup> {
        if self.input().await?.starts_with(&[TLS_HANDSHAKE]) {
            return Err(Hangup::SpokeTls);
        }
        let mut line = Vec::new();
        self.read_piece(&mut line, self.limits.command_bytes)
            .await?;
        if !line.ends_with(b"\n") {
            return Err(Hangup::LongLine);
        }
        self.bare_line_feeds = !line.ends_with(b"\r\n");
        Ok(String::from_utf8_lossy(&line).trim().to_owned())
    }

    /// The mail up to its closing dot, or `None` if it was too large.
    pub async fn read_data(&mut self) -> Result<Option<Vec<u8>>, Hangup> {
        let (mut data, mut piece) = (Vec::new(), Vec::new());
        let mut size = 0;
        let mut last_two = *b"\r\n";
        loop {
            self.read_piece(&mut piece, PIECE_BYTES).await?;
            let after_line_feed = last_two[1] == b'\n';
            let starts_line = last_two == *b"\r\n" || (after_line_feed && self.bare_line_feeds);
            if starts_line && (piece == b".\r\n" || (self.bare_line_feeds && piece == b".\n")) {
                return Ok((size <= self.limits.mail_bytes).then_some(data));
            }
            // After a bare line feed some senders double a dot and some do not.
            let stuffed = (starts_line && piece.starts_with(b"."))
                || (after_line_feed && piece.starts_with(b".."));
            let content = &piece[usize::from(stuffed)..];
            size += content.len();
            if size <= self.limits.mail_bytes {
                data.extend_from_slice(content);
            } else if size > self.limits.mail_bytes * OVERSIZE_PATIENCE {
                return Err(Hangup::EndlessMail);
            }
            for &byte in &piece[piece.len().saturating_sub(2)..] {
                last_two = [last_two[1], byte];
            }
        }
    }
}
