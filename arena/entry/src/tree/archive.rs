//! Unpacks `.zip` and `.tar.gz` archives, within limits.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, BufReader, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use flate2::read::MultiGzDecoder;
use tetris_common::error::HostFailure;
use tetris_common::{bad_input, text};

use super::junk::is_junk_name;
use super::{MAX_MEMBERS, list, stays_inside, too_many_members};
use crate::shortage::read_error;
use crate::sources::{MAX_BYTES, below, file_name};

const MAX_LINK_BYTES: u64 = 4096;

/// How much an archive may unpack to.
#[derive(Clone, Copy, Debug)]
pub struct ArchiveLimits {
    /// Files, folders and links.
    pub members: usize,
    pub bytes: u64,
}

impl ArchiveLimits {
    pub const ONE_ENTRY: Self = Self { members: MAX_MEMBERS, bytes: MAX_BYTES };
}

#[derive(Clone, Copy)]
enum Format {
    Zip,
    Tar,
    GzippedTar,
}

const EXTENSIONS: [(&str, Format); 4] = [
    (".zip", Format::Zip),
    (".tar.gz", Format::GzippedTar),
    (".tgz", Format::GzippedTar),
    (".tar", Format::Tar),
];

fn split(name: &str) -> Option<(&str, Format)> {
    EXTENSIONS.iter().find_map(|&(extension, format)| {
        let (stem, own) = name.split_at_checked(name.len().checked_sub(extension.len())?)?;
        own.eq_ignore_ascii_case(extension).then_some((stem, format))
    })
}

/// Whether the path has an archive's extension, in any letter case.
pub fn is_archive(path: &Path) -> bool {
    split(&file_name(path)).is_some()
}

/// An archive's name without its extension.
pub(super) fn stem(name: &str) -> Option<&str> {
    split(name).map(|(stem, _)| stem)
}

/// Unpacks one archive into an empty folder as it is, but for the metadata that macOS adds.
pub fn unpack_archive(archive: &Path, into: &Path, limits: ArchiveLimits) -> Result<()> {
    unpack(archive, archive, into, limits, |name| name == "__MACOSX" || name.starts_with("._"))?;
    list(into, archive, &|_| false, limits.members).map(drop)
}

/// Leaves out the files and folders whose name `is_skipped`. The caller checks where links lead.
pub(super) fn unpack(
    archive: &Path,
    shown: &Path,
    into: &Path,
    limits: ArchiveLimits,
    is_skipped: fn(&str) -> bool,
) -> Result<()> {
    let file = fs::File::open(archive).map_err(|error| read_error(shown, &error))?;
    let mut unpacker =
        Unpacker { shown, into, limits, is_skipped, members: 0, bytes: 0, links: Vec::new() };
    let file = BufReader::new(file);
    let unpacked = match split(&file_name(archive)).expect("the caller checked the name").1 {
        Format::Zip => unpacker.zip(file),
        Format::Tar => unpacker.tar(file),
        Format::GzippedTar => unpacker.tar(MultiGzDecoder::new(file)),
    };
    unpacked.and_then(|()| unpacker.create_links()).map_err(|error| {
        match error.downcast_ref::<io::Error>() {
            Some(cause) if HostFailure::explains(cause) => read_error(shown, cause),
            Some(cause) => bad_input!(
                "{} cannot be unpacked: {cause}; pack it again as a .zip or .tar.gz with no password",
                shown.display()
            ),
            None => error,
        }
    })
}

struct Unpacker<'a> {
    shown: &'a Path,
    into: &'a Path,
    limits: ArchiveLimits,
    is_skipped: fn(&str) -> bool,
    members: usize,
    bytes: u64,
    /// Each link's path and target. They are created last, so that nothing is written through one.
    links: Vec<(PathBuf, PathBuf)>,
}

impl Unpacker<'_> {
    fn zip(&mut self, file: BufReader<fs::File>) -> Result<()> {
        let described = |error: zip::result::ZipError| match error {
            zip::result::ZipError::Io(error) => error,
            other => io::Error::other(other.to_string()),
        };
        let mut archive = zip::ZipArchive::new(file).map_err(described)?;
        if archive.len() > self.limits.members {
            return Err(too_many_members(self.shown, self.limits.members));
        }
        for index in 0..archive.len() {
            let mut member = archive.by_index(index).map_err(described)?;
            let Some(path) = self.place(member.name_raw())?.filter(|_| !member.is_dir()) else {
                continue;
            };
            if member.is_symlink() {
                let mut target = Vec::new();
                member.take(MAX_LINK_BYTES).read_to_end(&mut target)?;
                self.links.push((path, OsStr::from_bytes(&target).into()));
            } else {
                self.write(&path, member.size(), &mut member)?;
            }
        }
        Ok(())
    }

    fn tar(&mut self, stream: impl Read) -> Result<()> {
        // The stream also holds headers, and the junk that is skipped.
        let mut stream = stream.take(2 * self.limits.bytes);
        let unpacked = self.tar_members(&mut stream).and_then(|()| {
            // The checksum of a gzip stream comes at its very end.
            Ok(io::copy(&mut stream, &mut io::sink()).map(drop)?)
        });
        if stream.limit() == 0 { Err(self.too_large()) } else { unpacked }
    }

    fn tar_members(&mut self, stream: impl Read) -> Result<()> {
        for member in tar::Archive::new(stream).entries()? {
            let mut member = member?;
            let Some(path) = self.place(&member.path_bytes())? else { continue };
            let kind = member.header().entry_type();
            let target = member.link_name_bytes().unwrap_or_default().into_owned();
            if kind.is_symlink() {
                self.links.push((path, OsStr::from_bytes(&target).into()));
            } else if kind.is_hard_link() {
                if let Some(original) = self.place(&target)? {
                    let bytes = fs::read(original)?;
                    self.write(&path, bytes.len() as u64, &bytes[..])?;
                }
            } else if kind.is_file() || kind.is_contiguous() || kind.is_gnu_sparse() {
                self.write(&path, member.size(), &mut member)?;
            }
        }
        Ok(())
    }

    /// Where a member goes; `None` if it is skipped.
    fn place(&mut self, name: &[u8]) -> Result<Option<PathBuf>> {
        self.count(usize::from(!name.ends_with(b"/")))?;
        // Some Windows tools separate folders with backslashes.
        let name = text::decode(name).replace('\\', "/");
        if !stays_inside(name.as_ref()) || name.get(1..3) == Some(":/") {
            return Err(bad_input!(
                "{} holds `{}`, a path that leads outside the archive; pack the entry again from \
                 inside its folder",
                self.shown.display(),
                text::printable(&name)
            ));
        }
        let is_skipped = name.split('/').any(|part| part != "." && (self.is_skipped)(part));
        Ok((!is_skipped && !name.ends_with('/')).then(|| self.into.join(name)))
    }

    /// `declared` is the size that the archive states, which may be false.
    fn write(&mut self, path: &Path, declared: u64, content: impl Read) -> Result<()> {
        let room = self.limits.bytes - self.bytes;
        if declared > room {
            return Err(self.too_large());
        }
        self.create_folder_of(path)?;
        self.bytes += io::copy(&mut content.take(room + 1), &mut fs::File::create(path)?)?;
        if self.bytes > self.limits.bytes { Err(self.too_large()) } else { Ok(()) }
    }

    fn count(&mut self, members: usize) -> Result<()> {
        self.members += members;
        if self.members > self.limits.members {
            return Err(too_many_members(self.shown, self.limits.members));
        }
        Ok(())
    }

    /// An archive need not list its folders, so they are counted here.
    fn create_folder_of(&mut self, path: &Path) -> Result<()> {
        self.count(path.ancestors().skip(1).take_while(|folder| !folder.exists()).count())?;
        Ok(fs::create_dir_all(path.parent().unwrap_or(self.into))?)
    }

    fn create_links(&mut self) -> Result<()> {
        let mut links = std::mem::take(&mut self.links);
        // Nothing checks where a link among junk leads.
        links.retain(|(path, _)| !below(self.into, path).split('/').any(is_junk_name));
        // With every folder made first, a link cannot take the place of another link's folder.
        for (path, _) in &links {
            self.create_folder_of(path)?;
        }
        for (path, target) in &links {
            std::os::unix::fs::symlink(target, path)?;
        }
        Ok(())
    }

    fn too_large(&self) -> anyhow::Error {
        bad_input!(
            "{} unpacks to more than the limit of {} MiB; pack only the entry's source and data",
            self.shown.display(),
            self.limits.bytes >> 20
        )
    }
}
