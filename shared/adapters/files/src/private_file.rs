//! Files with customers' data: only their owner can read them, and they appear whole or not at all.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// It has no name until it is finished, so a process that is killed leaves nothing behind.
pub struct PrivateFile {
    file: File,
    /// `None` for a device or a pipe, which is written to as it is.
    path: Option<PathBuf>,
}

impl PrivateFile {
    pub fn create(path: &Path) -> io::Result<Self> {
        let path = match path.metadata() {
            Ok(existing) if !existing.is_file() => return Ok(Self { file: File::create(path)?, path: None }),
            // A symbolic link stays one.
            Ok(_) => path.canonicalize()?,
            Err(_) => std::path::absolute(path)?,
        };
        let file = tempfile::tempfile_in(folder_of(&path))?;
        #[cfg(unix)]
        file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
        Ok(Self { file, path: Some(path) })
    }

    /// Gives the file its name, in place of any file that has it.
    pub fn finish(self) -> io::Result<()> {
        let Some(path) = &self.path else { return Ok(()) };
        if link(&self.file, path).is_ok() {
            return Ok(());
        }
        // Only renaming replaces a file in one step.
        match tempfile::Builder::new().make_in(folder_of(path), |name| link(&self.file, name)) {
            Ok(linked) => Ok(linked.persist(path)?),
            Err(_) => Ok(named_copy(&self.file, path)?.into_temp_path().persist(path)?),
        }
    }

    /// For a file that cannot be made again: it is on the disk before it has its name, and replaces no other.
    pub fn finish_as_new(self) -> io::Result<()> {
        let Some(path) = &self.path else { return Ok(()) };
        self.file.sync_all()?;
        if link(&self.file, path).is_ok() {
            return Ok(());
        }
        let copy = named_copy(&self.file, path)?;
        copy.as_file().sync_all()?;
        Ok(copy.into_temp_path().persist_noclobber(path)?)
    }
}

impl Write for PrivateFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// Names a file that was opened with `O_TMPFILE`, in the way that open(2) describes.
#[cfg(target_os = "linux")]
fn link(file: &File, name: &Path) -> io::Result<()> {
    use rustix::fs::{AtFlags, CWD, linkat};

    let open_file = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file));
    Ok(linkat(CWD, open_file, CWD, name, AtFlags::SYMLINK_FOLLOW)?)
}

#[cfg(not(target_os = "linux"))]
fn link(_file: &File, _name: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// For a file system that cannot name a file later. The copy is hidden, beside `path`.
fn named_copy(mut file: &File, path: &Path) -> io::Result<NamedTempFile> {
    let mut copy = NamedTempFile::new_in(folder_of(path))?;
    file.rewind()?;
    io::copy(&mut file, copy.as_file_mut())?;
    Ok(copy)
}
