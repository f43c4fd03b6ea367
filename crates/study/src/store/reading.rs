//! Reading a store's files, so that a failure of the file system is never taken for damage.

use cablefield_numerics::{Error, Result};
use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufReader, ErrorKind, Read, Seek, SeekFrom};
use std::path::Path;

/// On a network file system, a file goes stale when another process replaces it. It is opened this often at most.
const ATTEMPTS: usize = 3;

/// A file that keeps the error of a read, whatever a parser then makes of it.
pub(super) struct Watched<'a, F> {
    file: F,
    failure: &'a Cell<Option<io::Error>>,
}

impl<F: Read> Read for Watched<'_, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.read(buffer).map_err(|cause| {
            let kind = cause.kind();
            if kind != ErrorKind::Interrupted {
                self.failure.set(Some(cause));
            }
            kind.into()
        })
    }
}

impl<F: Seek> Seek for Watched<'_, F> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to).map_err(|cause| {
            let kind = cause.kind();
            // A place before the start was asked for by a damaged file.
            if kind != ErrorKind::InvalidInput {
                self.failure.set(Some(cause));
            }
            kind.into()
        })
    }
}

/// What `parse` makes of a file, if it exists.
pub(super) fn read<T>(path: &Path, parse: impl Fn(BufReader<Watched<File>>) -> Result<T>) -> Result<Option<T>> {
    read_from(path, || File::open(path), parse)
}

fn read_from<F: Read, T>(
    path: &Path,
    open: impl Fn() -> io::Result<F>,
    parse: impl Fn(BufReader<Watched<F>>) -> Result<T>,
) -> Result<Option<T>> {
    let attempt = || {
        let failure = Cell::new(None);
        let parsed = parse(BufReader::new(Watched { file: open()?, failure: &failure }));
        failure.take().map_or(Ok(parsed), Err)
    };
    let mut attempts = 1;
    loop {
        match attempt() {
            Ok(parsed) => return parsed.map(Some).map_err(|error| error.within(path.display())),
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
            Err(cause) if cause.kind() == ErrorKind::StaleNetworkFileHandle && attempts < ATTEMPTS => attempts += 1,
            Err(cause) => {
                let advice = "The file may well be intact: keep it, and try again";
                return Err(Error::Io(format!("cannot read {}: {cause}. {advice}", path.display())));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::archive::{Reader, Writer};
    use super::*;
    use serde_json::{Value, json};

    /// A file whose reads fail, if it has a kind of error.
    struct Failing(io::Cursor<Vec<u8>>, Option<ErrorKind>);

    impl Read for Failing {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.1.map_or_else(|| self.0.read(buffer), |kind| Err(kind.into()))
        }
    }

    impl Seek for Failing {
        fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
            self.0.seek(to)
        }
    }

    #[test]
    fn a_failed_read_is_tried_again_or_reported_as_such() {
        let bytes = Writer::new(&json!({"answer": 42})).and_then(Writer::finish).unwrap();
        let read_with = |kind, failures: usize| {
            let opened = Cell::new(0);
            let open = || {
                opened.set(opened.get() + 1);
                Ok(Failing(io::Cursor::new(bytes.clone()), (opened.get() <= failures).then_some(kind)))
            };
            read_from(Path::new("a.npz"), open, |file| Ok(Reader::open::<Value>(file)?.1["answer"].clone()))
        };
        assert_eq!(read_with(ErrorKind::StaleNetworkFileHandle, 2), Ok(Some(json!(42))));
        for kind in [ErrorKind::StaleNetworkFileHandle, ErrorKind::TimedOut, ErrorKind::Other] {
            let Err(Error::Io(message)) = read_with(kind, usize::MAX) else { panic!("{kind} is no error of reading") };
            assert!(!message.contains("damaged") && !message.contains("delete"), "{message}");
        }
    }
}
