//! Writing a file so that a failure never costs the one that was there.

use crate::files::FileError;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

/// How many names are tried for a draft. Earlier ones may be in use, or left by killed runs.
const MAX_DRAFT_NAMES: u32 = 1000;
/// How much of a file's name its draft repeats, so that the draft's name is not too long.
const MAX_STEM_BYTES: usize = 200;

/// Puts `bytes` at `path` whole, or leaves what was there.
pub fn write_atomically(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), FileError> {
    let write = || {
        let mut file = Replacement::create(path)?;
        file.write_all(bytes.as_ref())?;
        file.commit()
    };
    write().map_err(|error| FileError::new(path.display(), error))
}

/// A buffered file that takes the place of another only once it is whole.
///
/// Until [`Replacement::commit`], the bytes for `match.rtk` go to `match.partial.rtk` beside it.
/// Dropping it removes that draft. A device or a pipe has nothing to lose, and is written directly.
#[derive(Debug)]
pub struct Replacement {
    file: BufWriter<File>,
    target: PathBuf,
    draft: Option<PathBuf>,
    keeps_draft: bool,
}

impl Replacement {
    /// Starts a new file for `path`. If that is a link, the file it leads to is replaced.
    pub fn create(path: &Path) -> io::Result<Self> {
        let existing = match fs::metadata(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            other => Some(other?),
        };
        let open = |file, target, draft| Replacement {
            file: BufWriter::new(file),
            target,
            draft,
            keeps_draft: false,
        };
        let target = match &existing {
            None => path.to_owned(),
            Some(old) if !old.is_file() => {
                return Ok(open(File::options().write(true).open(path)?, path.to_owned(), None));
            }
            // A rename would get past the protection that a plain write respects.
            Some(old) if old.permissions().readonly() => {
                return Err(io::Error::new(ErrorKind::PermissionDenied, "the file is read-only"));
            }
            Some(_) => fs::canonicalize(path)?,
        };
        let (file, draft) = create_draft(&target)?;
        let replacement = open(file, target, Some(draft));
        if let Some(old) = existing {
            replacement.file.get_ref().set_permissions(old.permissions())?;
        }
        Ok(replacement)
    }

    /// Leaves the draft in place if it is never committed, for data of which a part is worth having.
    pub fn keeping_draft(mut self) -> Self {
        self.keeps_draft = true;
        self
    }

    /// Makes sure that the bytes are on the disk, and gives them the file's name.
    pub fn commit(mut self) -> io::Result<()> {
        self.file.flush()?;
        if let Some(draft) = &self.draft {
            self.file.get_ref().sync_all()?;
            fs::rename(draft, &self.target)?;
        }
        self.draft = None;
        Ok(())
    }
}

fn create_draft(target: &Path) -> io::Result<(File, PathBuf)> {
    let stem = target.file_stem().ok_or_else(|| io::Error::other("that is not a file's name"))?;
    let stem = stem.to_string_lossy();
    let stem = &stem[..stem.floor_char_boundary(MAX_STEM_BYTES)];
    for attempt in 1..=MAX_DRAFT_NAMES {
        let mut name = OsString::from(match attempt {
            1 => format!("{stem}.partial"),
            _ => format!("{stem}.partial{attempt}"),
        });
        if let Some(extension) = target.extension() {
            name.extend([".".as_ref(), extension]);
        }
        let draft = target.with_file_name(name);
        match File::create_new(&draft) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            file => return Ok((file?, draft)),
        }
    }
    Err(io::Error::other(format!("{MAX_DRAFT_NAMES} partial files of this name are in the way")))
}

impl Write for Replacement {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Drop for Replacement {
    fn drop(&mut self) {
        if let Some(draft) = self.draft.as_ref().filter(|_| !self.keeps_draft) {
            // Whatever made the write fail has been reported, and matters more than this.
            let _ = fs::remove_file(draft);
        }
    }
}
