//! The target of `.ci/fuzz`. An input's first byte picks a reader, and the rest is its content.

#![no_main]

use samebits_tests::readers::Readers;
use std::sync::LazyLock;

static READERS: LazyLock<Readers> = LazyLock::new(|| Readers::new().expect("a temporary folder"));

libfuzzer_sys::fuzz_target!(
    // The samples seed the corpus, which is the working folder.
    init: for (index, reader) in (0u8..).zip(&READERS.each) {
        std::fs::write(reader.name, [&[index], &reader.sample[..]].concat()).expect("a seed");
    },
    |input: &[u8]| {
        if let Some((&first, content)) = input.split_first() {
            let reader = &READERS.each[usize::from(first) % READERS.each.len()];
            READERS.run(reader, content).expect("a result or a refusal");
        }
    }
);
