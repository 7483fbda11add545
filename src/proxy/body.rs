//! Bodies on their way in and out.

use std::{
    io,
    pin::Pin,
    task::{Context, Poll},
};

use async_compression::tokio::bufread::{BrotliDecoder, GzipDecoder, ZlibDecoder, ZstdDecoder};
use bytes::Bytes;
use hyper::{
    HeaderMap,
    body::{Body, Frame, SizeHint},
    header::CONTENT_ENCODING,
};
use tokio::{
    io::{AsyncBufRead, AsyncRead, AsyncReadExt},
    sync::mpsc::Receiver,
};

/// The most bytes of a request, or of a reply that is no stream, also after decompression.
pub const LIMIT: usize = 64 << 20;

/// What a client gets.
pub enum Outgoing {
    Whole(Option<Bytes>),
    Stream(Receiver<Bytes>),
}

impl Body for Outgoing {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(self: Pin<&mut Self>, context: &mut Context) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        match self.get_mut() {
            Self::Whole(bytes) => Poll::Ready(bytes.take().map(|bytes| Ok(Frame::data(bytes)))),
            Self::Stream(pieces) => pieces.poll_recv(context).map(|piece| piece.map(|piece| Ok(Frame::data(piece)))),
        }
    }

    fn size_hint(&self) -> SizeHint {
        match self {
            Self::Whole(bytes) => SizeHint::with_exact(bytes.as_ref().map_or(0, |bytes| bytes.len() as u64)),
            Self::Stream(_) => SizeHint::default(),
        }
    }
}

/// A body's bytes as they were before any compression.
pub type Decoded<'a> = Pin<Box<dyn AsyncRead + Send + 'a>>;

/// A body without its `Content-Encoding`.
pub fn decoded<'a>(headers: &HeaderMap, body: impl AsyncBufRead + Send + 'a) -> io::Result<Decoded<'a>> {
    let codings: Vec<_> =
        headers.get_all(CONTENT_ENCODING).iter().map(|coding| coding.as_bytes().to_ascii_lowercase()).collect();
    Ok(match &codings.join(&b',')[..] {
        b"" | b"identity" => Box::pin(body),
        b"gzip" | b"x-gzip" => {
            let mut decoder = GzipDecoder::new(body);
            decoder.multiple_members(true);
            Box::pin(decoder)
        }
        b"deflate" => Box::pin(ZlibDecoder::new(body)),
        b"br" => Box::pin(BrotliDecoder::new(body)),
        b"zstd" => {
            let mut decoder = ZstdDecoder::new(body);
            decoder.multiple_members(true);
            Box::pin(decoder)
        }
        _ => return Err(io::Error::other("its Content-Encoding is none of gzip, deflate, br and zstd")),
    })
}

/// All of a body, unless that is past the [`LIMIT`]. `expected` is about its size.
pub async fn read_whole(body: Decoded<'_>, expected: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(expected + 64);
    body.take(LIMIT as u64 + 1).read_to_end(&mut bytes).await?;
    if bytes.len() > LIMIT { Err(io::Error::new(io::ErrorKind::FileTooLarge, "it is over 64 MB")) } else { Ok(bytes) }
}
