//! Reads and decompresses a request's body, within `--max-body`, `--client-timeout` and the budget that all
//! bodies share.

use std::io::Read;

use axum::body::{Body, HttpBody};
use axum::http::HeaderMap;
use axum::http::header::CONTENT_ENCODING;
use bytes::Bytes;
use flate2::bufread::{DeflateDecoder, MultiGzDecoder, ZlibDecoder};
use http_body_util::BodyExt;

use super::budget::{Reservation, UNCOUNTED_BYTES};
use super::state::HttpState;
use crate::error::{Code, Problem, excerpt};

/// A compressed body up to this size is tried on the HTTP worker, until it outgrows [`UNCOUNTED_BYTES`].
const MAX_INLINE_INFLATE: usize = 16 * 1024;

/// The limits on a body that is being read, and the memory reserved for it so far.
struct IncomingBody {
    reservation: Reservation,
    max_body: usize,
}

impl IncomingBody {
    fn check_size(&self, bytes: usize, what: &str) -> Result<(), Problem> {
        let limit = self.max_body;
        let too_large = || format!("{what} is over the limit of {limit} bytes (--max-body)");
        if bytes <= limit { Ok(()) } else { Err(Problem::new(Code::BodyTooLarge, too_large())) }
    }

    fn grow_to(&self, bytes: usize, what: &str) -> Result<(), Problem> {
        self.check_size(bytes, what).and_then(|()| self.reservation.grow_to(bytes))
    }
}

#[derive(Clone, Copy)]
enum Encoding {
    Gzip,
    Deflate,
}

/// The whole body, decompressed, and its reservation if it is large enough to need one.
pub async fn read(
    http: &'static HttpState,
    headers: &HeaderMap,
    body: Body,
) -> Result<(Bytes, Option<Reservation>), Problem> {
    let encoding = encoding(headers)?;
    let mut incoming =
        IncomingBody { reservation: http.bodies.reservation(), max_body: http.limits.max_body };
    let timeout = http.limits.client_timeout;
    let mut bytes = tokio::time::timeout(timeout, collect(body, &incoming)).await.map_err(|_| {
        Problem::new(
            Code::SlowClient,
            format!("the body did not arrive within {timeout:?} (--client-timeout)"),
        )
    })??;
    if let Some(encoding) = encoding.filter(|_| !bytes.is_empty()) {
        let small = (bytes.len() <= MAX_INLINE_INFLATE)
            .then(|| inflate(&bytes, encoding, UNCOUNTED_BYTES, &incoming))
            .transpose()?;
        (bytes, incoming) = match small.filter(|plain| plain.len() <= UNCOUNTED_BYTES) {
            Some(plain) => (plain, incoming),
            None => {
                let inflating = move || Ok((inflate(&bytes, encoding, usize::MAX, &incoming)?, incoming));
                http.bulk.admit()?.run(None, inflating).await?
            }
        };
    }
    Ok((bytes, Some(incoming.reservation).filter(|reservation| !reservation.is_empty())))
}

fn encoding(headers: &HeaderMap) -> Result<Option<Encoding>, Problem> {
    let Some(name) = headers.get(CONTENT_ENCODING) else { return Ok(None) };
    match String::from_utf8_lossy(name.as_bytes()).trim().to_ascii_lowercase().as_str() {
        "" | "identity" => Ok(None),
        "gzip" | "x-gzip" => Ok(Some(Encoding::Gzip)),
        "deflate" => Ok(Some(Encoding::Deflate)),
        other => {
            let detail = format!("Content-Encoding is {}, but must be gzip or deflate", excerpt(other));
            Err(Problem::new(Code::UnsupportedEncoding, detail))
        }
    }
}

async fn collect(mut body: Body, incoming: &IncomingBody) -> Result<Bytes, Problem> {
    // Too large a Content-Length is refused at once. Only bytes that have arrived are reserved, so that a client
    // cannot take the budget by declaring a body that it never sends.
    let declared = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
    if declared > incoming.max_body {
        incoming.check_size(declared, &format!("the body of {declared} bytes"))?;
    }
    let mut whole = Vec::new();
    while let Some(frame) = body.frame().await {
        let broken = |error| Problem::new(Code::MalformedBody, format!("the body broke off: {error}"));
        let Ok(piece) = frame.map_err(broken)?.into_data() else { continue };
        incoming.grow_to(whole.len() + piece.len(), "the body")?;
        if whole.is_empty() && body.is_end_stream() {
            return Ok(piece);
        }
        whole.extend_from_slice(&piece);
    }
    Ok(whole.into())
}

/// Stops once it has more than `enough` bytes.
fn inflate(
    packed: &[u8],
    encoding: Encoding,
    enough: usize,
    incoming: &IncomingBody,
) -> Result<Bytes, Problem> {
    // HTTP's "deflate" means zlib, but some clients send the bare stream.
    let is_zlib =
        matches!(*packed, [a, b, ..] if a & 0x0F == 8 && u16::from_be_bytes([a, b]).is_multiple_of(31));
    let (name, mut reader): (_, Box<dyn Read>) = match encoding {
        Encoding::Gzip => ("gzip", Box::new(MultiGzDecoder::new(packed))),
        Encoding::Deflate if is_zlib => ("deflate", Box::new(ZlibDecoder::new(packed))),
        Encoding::Deflate => ("deflate", Box::new(DeflateDecoder::new(packed))),
    };
    let damaged = |error| Problem::new(Code::MalformedBody, format!("the body is not valid {name}: {error}"));
    let mut plain = Vec::new();
    while plain.len() <= enough
        && reader.by_ref().take(UNCOUNTED_BYTES as u64).read_to_end(&mut plain).map_err(damaged)? > 0
    {
        incoming.grow_to(plain.len(), "the decompressed body")?;
    }
    Ok(plain.into())
}
