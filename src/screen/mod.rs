//! What the dog is shown.
