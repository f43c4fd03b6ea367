//! What a reader says of the choices that it made.

/// A sentence for each choice that was made in reading a graph.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Notes {
    /// Every sentence, in order.
    pub all: Vec<String>,
    /// Those of them that a person must see, since the graph may not be the one that was meant.
    pub warnings: Vec<String>,
}

impl Notes {
    /// Records a choice.
    pub fn note(&mut self, sentence: impl Into<String>) {
        self.all.push(sentence.into());
    }

    /// Records a choice that a person must see.
    pub fn warn(&mut self, sentence: impl Into<String>) {
        let sentence = sentence.into();
        self.all.push(sentence.clone());
        self.warnings.push(sentence);
    }
}
