use std::sync::Arc;

/// A list of labels, held in one buffer that its clones and selections share.
///
/// ```
/// let names: ai_core::Names = ["al", "bo"].into_iter().collect();
/// assert_eq!((names.len(), names.get(1)), (2, "bo"));
/// ```
#[derive(Clone, Debug)]
pub struct Names {
    buffer: Arc<Buffer>,
    /// Which of the buffer's labels these are; `None` for all of them in turn.
    selection: Option<Arc<[u32]>>,
}

#[derive(Debug)]
struct Buffer {
    text: String,
    /// Where each label starts, and where the last one ends.
    bounds: Vec<usize>,
}

impl Names {
    /// The number of labels.
    pub fn len(&self) -> usize {
        self.selection.as_ref().map_or(self.buffer.bounds.len() - 1, |selection| selection.len())
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The label at a position.
    ///
    /// # Panics
    ///
    /// Panics if the position is out of range, as indexing does.
    pub fn get(&self, position: usize) -> &str {
        let (entry, Buffer { text, bounds }) = (self.entry(position) as usize, &*self.buffer);
        &text[bounds[entry]..bounds[entry + 1]]
    }

    /// Each label in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|position| self.get(position))
    }

    pub(super) fn select(&self, positions: impl Iterator<Item = u32>) -> Self {
        let selection = positions.map(|position| self.entry(position as usize)).collect();
        Self { buffer: Arc::clone(&self.buffer), selection: Some(selection) }
    }

    fn entry(&self, position: usize) -> u32 {
        self.selection.as_ref().map_or(position as u32, |selection| selection[position])
    }

    /// Gathers labels into a buffer that starts with room for `bytes` of text.
    pub fn with_room<S: AsRef<str>>(bytes: usize, labels: impl IntoIterator<Item = S>) -> Self {
        let mut buffer = Buffer { text: String::with_capacity(bytes), bounds: vec![0] };
        for label in labels {
            buffer.text.push_str(label.as_ref());
            buffer.bounds.push(buffer.text.len());
        }
        Self { buffer: Arc::new(buffer), selection: None }
    }
}

impl<S: AsRef<str>> FromIterator<S> for Names {
    fn from_iter<I: IntoIterator<Item = S>>(labels: I) -> Self {
        Self::with_room(0, labels)
    }
}

impl PartialEq for Names {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl Eq for Names {}

/// One label from several, as in `math / 17`. Different parts always give different labels.
///
/// ```
/// use ai_core::joined_label;
///
/// assert_eq!(joined_label(&["math", "17"]), "math / 17");
/// assert_ne!(joined_label(&["a / b", "c"]), joined_label(&["a", "b / c"]));
/// ```
pub fn joined_label(parts: &[&str]) -> String {
    if let [only] = parts {
        return (*only).to_owned();
    }
    let is_confusable =
        |part: &str| part.starts_with('"') || part.split(' ').any(|word| word == "/");
    let mut label = String::new();
    for (index, part) in parts.iter().enumerate() {
        if index > 0 {
            label.push_str(" / ");
        }
        if is_confusable(part) {
            label.push_str(&format!("\"{}\"", part.replace('"', "\"\"")));
        } else {
            label.push_str(part);
        }
    }
    label
}
