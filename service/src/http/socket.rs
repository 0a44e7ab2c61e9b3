//! A TCP stream with a write timeout, for clients that stop reading, and a lingering close as nginx has.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::{Sleep, sleep};

use super::state::HttpState;

/// Closing a socket with unread input resets it, and the client never sees why its upload was refused. So
/// the input is read and dropped for up to this long.
const LINGER: Duration = Duration::from_secs(2);
/// The same while the server stops, when idle clients must not hold it up.
const SHUTDOWN_LINGER: Duration = Duration::from_millis(20);

pub struct Socket {
    http: &'static HttpState,
    stream: TcpStream,
    /// The write timeout, while a write is pending.
    stalled: Option<Pin<Box<Sleep>>>,
    /// The end of the lingering close, once that has begun.
    lingering: Option<Pin<Box<Sleep>>>,
}

impl Socket {
    pub fn new(http: &'static HttpState, stream: TcpStream) -> Self {
        Self { http, stream, stalled: None, lingering: None }
    }

    fn unless_stalled(
        &mut self,
        context: &mut Context,
        written: Poll<io::Result<usize>>,
    ) -> Poll<io::Result<usize>> {
        if written.is_ready() {
            self.stalled = None;
            return written;
        }
        let timeout = self.http.limits.client_timeout;
        ready!(self.stalled.get_or_insert_with(|| Box::pin(sleep(timeout))).as_mut().poll(context));
        Poll::Ready(Err(io::ErrorKind::TimedOut.into()))
    }
}

impl AsyncRead for Socket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        into: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, into)
    }
}

impl AsyncWrite for Socket {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.stream).poll_write(context, bytes);
        self.unless_stalled(context, written)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        parts: &[IoSlice],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.stream).poll_write_vectored(context, parts);
        self.unless_stalled(context, written)
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        let Self { http, stream, lingering, .. } = self.get_mut();
        let timer = match lingering {
            Some(timer) => timer,
            None => {
                ready!(Pin::new(&mut *stream).poll_shutdown(context))?;
                lingering.insert(Box::pin(sleep(if http.is_stopping() { SHUTDOWN_LINGER } else { LINGER })))
            }
        };
        let mut dropped = [0; 16 * 1024];
        while timer.as_mut().poll(context).is_pending() {
            let mut input = ReadBuf::new(&mut dropped);
            if ready!(Pin::new(&mut *stream).poll_read(context, &mut input)).is_err()
                || input.filled().is_empty()
            {
                break;
            }
        }
        Poll::Ready(Ok(()))
    }
}
