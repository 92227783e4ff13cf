//! Where the dog is and how it looks.
