//! Reads files' contents, as far as they are text.

use anyhow::Result;
use gix_hash::ObjectId;

use crate::history::repository::ObjectReader;

/// A larger file is taken for binary, without being read.
const LARGEST_TEXT: u64 = 64 << 20;
/// Like git, take a file for binary if there is a zero among this many of its first bytes.
const BINARY_TEST_BYTES: usize = 8000;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum BlobKind {
    #[default]
    Text,
    Binary,
    /// The clone lacks it.
    Missing,
}

/// One version of a file. That of a file which is not there is an empty text.
#[derive(Default)]
pub struct Blob {
    pub id: Option<ObjectId>,
    pub kind: BlobKind,
    pub bytes: Vec<u8>,
}

impl Blob {
    pub fn read(objects: &ObjectReader, id: Option<ObjectId>) -> Result<Self> {
        let mut blob = Self::default();
        blob.replace(objects, id)?;
        Ok(blob)
    }

    /// Reads another version into the same memory, unless it is there already.
    pub fn replace(&mut self, objects: &ObjectReader, id: Option<ObjectId>) -> Result<()> {
        if self.id == id {
            return Ok(());
        }
        self.bytes.clear();
        self.id = id;
        self.kind = match id {
            Some(id) => read_into(objects, id, &mut self.bytes)?,
            None => BlobKind::Text,
        };
        Ok(())
    }
}

fn read_into(objects: &ObjectReader, id: ObjectId, bytes: &mut Vec<u8>) -> Result<BlobKind> {
    let Some(size) = objects.size(id)? else {
        return Ok(BlobKind::Missing);
    };
    if size > LARGEST_TEXT {
        return Ok(BlobKind::Binary);
    }
    if objects.read(id, bytes)?.is_none() {
        return Ok(BlobKind::Missing);
    }
    let start = &bytes[..bytes.len().min(BINARY_TEST_BYTES)];
    match memchr::memchr(0, start) {
        Some(_) => Ok(BlobKind::Binary),
        None => Ok(BlobKind::Text),
    }
}

/// Whether a file is binary by its name. This only decides where its contents are missing, as the
/// largest files are in a clone made with `--filter=blob:limit=SIZE`.
pub fn has_binary_extension(path: &str) -> bool {
    const EXTENSIONS: &str = "7z a aar apk avi avif bin bmp bz2 class dll dmg docx dylib eot exe \
        flac gif gz heic icns ico iso jar jpeg jpg lib m4a mkv mov mp3 mp4 npy npz o ogg onnx otf \
        parquet pdf png pptx psd pt rar so sqlite tar tgz tif tiff ttc ttf war wasm wav webm webp \
        whl woff woff2 xlsx xz zip zst";
    let Some((_, extension)) = path.rsplit_once('.') else {
        return false;
    };
    let mut known = EXTENSIONS.split(' ');
    known.any(|known| known.eq_ignore_ascii_case(extension))
}
