//! JSON taken apart one level at a time. A value stays a slice of the file, so it knows its line, a number keeps its
//! spelling, and what nobody asks for is never built.

use crate::records::Records;
use crate::text::{MAX_DEPTH, at, offset_of};
use cablefield_numerics::{Error, Result, invalid};
use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;
use std::borrow::Cow;

/// Refuses deep nesting, and puts quotes around the `NaN` and `Infinity` that Python writes, which JSON lacks.
pub fn prepare(text: &str) -> Result<Cow<'_, str>> {
    let mut depth = 0usize;
    let mut in_string = false;
    let mut escaped = false;
    let mut mended = String::new();
    // How much of the text is in `mended`.
    let mut copied = 0;
    for (offset, byte) in text.bytes().enumerate() {
        match byte {
            _ if escaped => escaped = false,
            b'"' => in_string = !in_string,
            _ if in_string => escaped = byte == b'\\',
            b'[' | b'{' if depth == MAX_DEPTH => {
                return Err(at(text, offset)(Error::TooLarge(format!("values nest more than {MAX_DEPTH} deep"))));
            }
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            b'N' | b'I' | b'-' if offset >= copied => {
                if let Some(word) = ["NaN", "Infinity", "-Infinity"].into_iter().find(|w| text[offset..].starts_with(w))
                {
                    mended.extend([&text[copied..offset], "\"", word, "\""]);
                    copied = offset + word.len();
                }
            }
            _ => {}
        }
    }
    Ok(if copied == 0 { text.into() } else { (mended + &text[copied..]).into() })
}

/// Fails unless a text is well-formed.
pub fn check(text: &str) -> Result<()> {
    match serde_json::from_str::<IgnoredAny>(text) {
        Ok(_) => Ok(()),
        Err(cause) => Err(invalid!("this is not valid JSON: {cause}")),
    }
}

/// A value in a file.
#[derive(Clone, Copy)]
pub struct Json<'a> {
    raw: &'a str,
    file: &'a str,
}

/// The members of an object that are not null, in order.
pub struct Object<'a>(Vec<(Cow<'a, str>, Json<'a>)>);

impl<'a> Json<'a> {
    /// The value that a file is. That it is well-formed shows only when it is taken apart, which saves a pass.
    pub fn root(file: &'a str) -> Self {
        Self { raw: file.trim_ascii(), file }
    }

    pub fn offset(self) -> usize {
        offset_of(self.raw, self.file)
    }

    /// An error at the line of this value.
    pub fn fault(self, cause: impl std::fmt::Display) -> Error {
        at(self.file, self.offset())(invalid!("{cause}"))
    }

    pub fn is_array(self) -> bool {
        self.raw.starts_with('[')
    }

    pub fn is_object(self) -> bool {
        self.raw.starts_with('{')
    }

    fn is_string(self) -> bool {
        self.raw.starts_with('"')
    }

    /// The value as a `T`. `what` names it in an error.
    pub fn parse<T: Deserialize<'a>>(self, what: &str) -> Result<T> {
        serde_json::from_str(self.raw).map_err(|cause| {
            // The parser counts lines from the start of this value, not of the file.
            let cause = cause.to_string();
            self.fault(format_args!(
                "cannot read {what}: {}",
                cause.rsplit_once(" at line ").map_or(&*cause, |cut| cut.0)
            ))
        })
    }

    pub fn items(self, what: &str) -> Result<impl Iterator<Item = Self> + use<'a>> {
        Ok(self.parse::<Vec<&RawValue>>(what)?.into_iter().map(move |item| Self { raw: item.get(), ..self }))
    }

    pub fn object(self, what: &str) -> Result<Object<'a>> {
        let members = self.parse::<Members>(what)?.0.into_iter().filter(|(_, value)| value.get() != "null");
        Ok(Object(members.map(|(name, value)| (name.0, Self { raw: value.get(), ..self })).collect()))
    }

    /// The value as the text of a cell. A list, as Python writes a tuple, is its items with commas between.
    pub fn text(self) -> Result<Cow<'a, str>> {
        Ok(match self.raw {
            _ if self.is_string() => self.parse::<Text>("a string")?.0,
            _ if self.is_array() => {
                let items =
                    self.items("a list")?.map(|item| if item.is_string() { item.text() } else { Ok(item.raw.into()) });
                items.collect::<Result<Vec<_>>>()?.join(",").into()
            }
            raw => raw.into(),
        })
    }
}

impl<'a> Object<'a> {
    /// The member of this name, in any letter case.
    pub fn get(&self, name: &str) -> Option<Json<'a>> {
        self.0.iter().find(|member| member.0.eq_ignore_ascii_case(name)).map(|member| member.1)
    }

    /// Makes the members the cells of the latest record. Cytoscape, Graphology and others keep some or all of them in
    /// an object of their own.
    pub fn fill(&self, records: &mut Records) -> Result<()> {
        let mut nested = None;
        for (name, value) in &self.0 {
            if value.is_object() && matches!(&**name, "data" | "attributes" | "properties" | "metadata") {
                nested = nested.or(Some(value));
            } else {
                records.set_named(name, &value.text()?);
            }
        }
        // A record's first cell in a column counts, so the outer members win.
        nested.map_or(Ok(()), |inner| inner.object("the attributes")?.fill(records))
    }
}

/// A string that is borrowed unless it has escapes.
#[derive(serde::Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

#[derive(Default)]
struct Members<'a>(Vec<(Text<'a>, &'a RawValue)>);

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
