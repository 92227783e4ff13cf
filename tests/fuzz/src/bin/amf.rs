//! Decoding stays within its limits, and what it yields can be encoded and decoded again.

#![no_main]

use barkline_fuzz::media::amf::{self, MAX_DEPTH, MAX_VALUES, Value};

/// The number of values in a tree, and its depth.
fn measure(value: &Value) -> (usize, usize) {
    let children: Vec<_> = match value {
        Value::Object(properties) => properties.values().collect(),
        Value::StrictArray(items) => items.iter().collect(),
        _ => Vec::new(),
    };
    let sizes = children.into_iter().map(measure);
    sizes.fold((1, 0), |(count, depth), child| (count + child.0, depth.max(child.1 + 1)))
}

libfuzzer_sys::fuzz_target!(|message: &[u8]| {
    let Ok(values) = amf::decode(message) else { return };
    let sizes: Vec<_> = values.iter().map(measure).collect();
    assert!(sizes.iter().map(|size| size.0).sum::<usize>() <= MAX_VALUES);
    assert!(sizes.iter().all(|size| size.1 <= MAX_DEPTH));
    let again = amf::decode(&amf::encode(values)).unwrap();
    assert_eq!(again.iter().map(measure).collect::<Vec<_>>(), sizes);
});
