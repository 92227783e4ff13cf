//! Cameras and their keys.
