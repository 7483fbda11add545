//! Bodies on their way in and out.

use std::{
    io::{self, Read},
    pin::Pin,
    task::{Context, Poll},
};

use bytes::Bytes;
use hyper::{
    HeaderMap,
    body::{Body, Frame, SizeHint},
    header::CONTENT_ENCODING,
};
use tokio::sync::mpsc::Receiver;

/// The most bytes of a request, or of a reply that is no stream, also after decompression.
pub const LIMIT: usize = 64 << 20;

/// What a client gets.
pub enum Outgoing {
    Whole(Option<Bytes>),
    /// An error breaks the connection, so that the client knows that the reply is not whole.
    Stream(Receiver<io::Result<Bytes>>),
}

impl Body for Outgoing {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(self: Pin<&mut Self>, context: &mut Context) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        match self.get_mut() {
            Self::Whole(bytes) => Poll::Ready(bytes.take().map(|bytes| Ok(Frame::data(bytes)))),
            Self::Stream(pieces) => pieces.poll_recv(context).map(|piece| piece.map(|piece| piece.map(Frame::data))),
        }
    }

    fn size_hint(&self) -> SizeHint {
        match self {
            Self::Whole(bytes) => SizeHint::with_exact(bytes.as_ref().map_or(0, |bytes| bytes.len() as u64)),
            Self::Stream(_) => SizeHint::default(),
        }
    }
}

/// A body without its `Content-Encoding`.
pub fn decoded<'a>(headers: &HeaderMap, body: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let codings: Vec<_> =
        headers.get_all(CONTENT_ENCODING).iter().map(|coding| coding.as_bytes().to_ascii_lowercase()).collect();
    Ok(match &codings.join(&b',')[..] {
        b"" | b"identity" => Box::new(body),
        b"gzip" | b"x-gzip" => Box::new(flate2::read::MultiGzDecoder::new(body)),
        b"deflate" => Box::new(flate2::read::ZlibDecoder::new(body)),
        b"br" => Box::new(brotli_decompressor::Decompressor::new(body, 1 << 14)),
        b"zstd" => Box::new(zstd::Decoder::new(body)?),
        _ => return Err(io::Error::other("its Content-Encoding is none of gzip, deflate, br and zstd")),
    })
}

/// All of a body, unless that is past the [`LIMIT`]. `expected` is about its size.
pub fn read_whole(body: impl Read, expected: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(expected + 1);
    body.take(LIMIT as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > LIMIT { Err(io::Error::new(io::ErrorKind::FileTooLarge, "it is over 64 MB")) } else { Ok(bytes) }
}
