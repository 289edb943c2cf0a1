//! The events of libyaml, the parser under serde_yaml, with the places that serde_yaml drops.

#![allow(unsafe_code)]

use std::ffi::CStr;
use std::mem::MaybeUninit;

use super::problem::Place;

/// An anchor, where there is one, names the value that starts here.
pub enum Event {
    Document,
    Text { text: String, is_bare: bool, anchor: Option<String> },
    Start { anchor: Option<String> },
    EndOfList,
    EndOfMap,
    Alias(String),
}

/// Hands each event to `take` until that fails. A syntax error is made by `complain`.
pub fn parse<E>(
    text: &str,
    mut take: impl FnMut(Event, Place) -> Result<(), E>,
    complain: impl FnOnce(Place, &str) -> E,
) -> Result<(), E> {
    let (mut parser, mut event) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    let (parser, event) = (parser.as_mut_ptr(), event.as_mut_ptr());
    // SAFETY: the parser is initialised first and deleted last, it does not move, and `text`
    // outlives it. Each event is read only after a parse has filled it, and is deleted once. After
    // a failed parse, `problem` is a static C string.
    unsafe {
        assert!(unsafe_libyaml::yaml_parser_initialize(parser).ok, "it only allocates");
        unsafe_libyaml::yaml_parser_set_input_string(parser, text.as_ptr(), text.len() as u64);
        let result = loop {
            if !unsafe_libyaml::yaml_parser_parse(parser, event).ok {
                let failed = &*parser;
                let problem = c_text(failed.problem.cast()).unwrap_or_default();
                break Err(complain(place(failed.problem_mark, failed.problem_mark), &problem));
            }
            let is_last = (*event).type_ == unsafe_libyaml::YAML_STREAM_END_EVENT;
            let (copy, place) = (copy(&*event), place((*event).start_mark, (*event).end_mark));
            unsafe_libyaml::yaml_event_delete(event);
            let taken = copy.map_or(Ok(()), |copy| take(copy, place));
            if is_last || taken.is_err() {
                break taken;
            }
        };
        unsafe_libyaml::yaml_parser_delete(parser);
        result
    }
}

/// # Safety
/// The parser has filled `event`, and it has not been deleted.
unsafe fn copy(event: &unsafe_libyaml::yaml_event_t) -> Option<Event> {
    let data = &event.data;
    // SAFETY: the type says which member of the union is filled, and its pointers are live.
    unsafe {
        Some(match event.type_ {
            unsafe_libyaml::YAML_DOCUMENT_START_EVENT => Event::Document,
            unsafe_libyaml::YAML_SCALAR_EVENT => {
                let bytes =
                    std::slice::from_raw_parts(data.scalar.value, data.scalar.length as usize);
                Event::Text {
                    text: String::from_utf8_lossy(bytes).into_owned(),
                    is_bare: data.scalar.style == unsafe_libyaml::YAML_PLAIN_SCALAR_STYLE,
                    anchor: c_text(data.scalar.anchor),
                }
            }
            unsafe_libyaml::YAML_SEQUENCE_START_EVENT => {
                Event::Start { anchor: c_text(data.sequence_start.anchor) }
            }
            unsafe_libyaml::YAML_MAPPING_START_EVENT => {
                Event::Start { anchor: c_text(data.mapping_start.anchor) }
            }
            unsafe_libyaml::YAML_SEQUENCE_END_EVENT => Event::EndOfList,
            unsafe_libyaml::YAML_MAPPING_END_EVENT => Event::EndOfMap,
            unsafe_libyaml::YAML_ALIAS_EVENT => Event::Alias(c_text(data.alias.anchor)?),
            _ => return None,
        })
    }
}

/// # Safety
/// `text` is null or a C string.
unsafe fn c_text(text: *const u8) -> Option<String> {
    // SAFETY: by this function's contract.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text.cast()) }.to_string_lossy().into_owned())
}

fn place(start: unsafe_libyaml::yaml_mark_t, end: unsafe_libyaml::yaml_mark_t) -> Place {
    let length = match end.line == start.line {
        true => end.column.saturating_sub(start.column).max(1) as usize,
        false => usize::MAX,
    };
    Place { line: start.line as usize + 1, column: start.column as usize, length }
}
