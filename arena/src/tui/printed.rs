//! What a contestant printed for each piece, in a bounded amount of memory.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

const MAX_BYTES_PER_PIECE: usize = 4 << 10;
const MAX_BYTES: usize = 16 << 20;
/// Roughly what the map needs for an entry besides its text.
const ENTRY_BYTES: usize = 64;

/// Text that was printed for one piece, or for one of several if it is not known which.
#[derive(Clone, Debug, PartialEq)]
pub struct Output {
    pub pieces: RangeInclusive<u64>,
    pub text: String,
}

#[derive(Default)]
pub struct OutputLog {
    by_last_piece: BTreeMap<u64, Output>,
    bytes: usize,
}

impl OutputLog {
    /// The earliest pieces are forgotten first.
    pub fn push(&mut self, mut output: Output) {
        let last = *output.pieces.end();
        if let Some(Output { pieces, text }) = self.remove(last) {
            let first = *pieces.start().min(output.pieces.start());
            output = Output { pieces: first..=last, text: text + output.text.as_str() };
        }
        let excess = output.text.len().saturating_sub(MAX_BYTES_PER_PIECE);
        output.text = output.text[output.text.ceil_char_boundary(excess)..].into();
        self.bytes += output.text.len() + ENTRY_BYTES;
        self.by_last_piece.insert(last, output);
        while self.bytes > MAX_BYTES
            && let Some(&earliest) = self.by_last_piece.keys().next()
        {
            self.remove(earliest);
        }
    }

    pub fn get(&self, piece: u64) -> Option<&Output> {
        let (_, output) = self.by_last_piece.range(piece..).next()?;
        output.pieces.contains(&piece).then_some(output)
    }

    /// Forgets this piece and all later ones.
    pub fn truncate(&mut self, piece: u64) {
        while let Some((&later, _)) = self.by_last_piece.range(piece..).next() {
            self.remove(later);
        }
    }

    fn remove(&mut self, piece: u64) -> Option<Output> {
        let removed = self.by_last_piece.remove(&piece);
        removed.inspect(|output| self.bytes -= output.text.len() + ENTRY_BYTES)
    }
}

/// Gathers what a runner prints, which may be cut anywhere, even within a character.
#[derive(Default)]
pub struct OutputBuffer(Vec<u8>);

impl OutputBuffer {
    pub fn push(&mut self, bytes: &[u8]) {
        self.0.extend(bytes);
        self.0.drain(..self.0.len().saturating_sub(MAX_BYTES_PER_PIECE));
    }

    /// Empties it. `None` if nothing was printed.
    pub fn take(&mut self, pieces: RangeInclusive<u64>) -> Option<Output> {
        let text = String::from_utf8_lossy(&std::mem::take(&mut self.0)).into_owned();
        (!text.is_empty()).then_some(Output { pieces, text })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_leaves_the_last_words_of_the_latest_pieces() {
        let (mut log, flood) = (OutputLog::default(), "é".repeat(3000));
        for piece in 0..5000 {
            log.push(Output { pieces: piece..=piece, text: flood.clone() });
            log.push(Output { pieces: piece..=piece, text: "end".into() });
        }
        let last = &log.get(4999).unwrap().text;
        assert!(last.len() <= MAX_BYTES_PER_PIECE && last.ends_with("éend"));
        assert!(log.bytes <= MAX_BYTES && log.get(0).is_none());
        log.truncate(4999);
        assert!(log.get(4999).is_none() && log.get(4998).is_some());
    }

    #[test]
    fn the_output_of_a_batch_belongs_to_all_its_pieces() {
        let mut log = OutputLog::default();
        log.push(Output { pieces: 3..=5, text: "a".into() });
        assert_eq!([2, 3, 5, 6].map(|piece| log.get(piece).is_some()), [false, true, true, false]);
    }
}
